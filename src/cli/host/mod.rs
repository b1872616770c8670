//! The commands that wire asf into a host.

mod doctor;
mod flags;
mod install;
mod report;
mod uninstall;

use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, io};

use anyhow::{Context, ensure};
use asf_hosts::install::is_same_file;
use asf_hosts::{HOSTS, Host, by_name, hook};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::print::message;

#[derive(clap::Subcommand)]
pub enum Command {
    Install(install::Args),
    Uninstall(uninstall::Args),
    Doctor(doctor::Args),
    /// Answer a host's event, read from stdin. Hosts run this; it always exits 0
    #[command(after_help = "Examples:\n  asf hook claude < event.json")]
    Hook {
        /// The AI coding CLI that sent the event
        #[arg(value_parser = host_parser())]
        host: &'static dyn Host,
    },
}

/// What `asf install` and `asf uninstall` work on.
#[derive(clap::Args)]
struct Target {
    /// The AI coding CLI; cursor is experimental [default: all that are found]
    #[arg(value_parser = host_parser())]
    host: Option<&'static dyn Host>,
    /// For the project in the working directory alone
    #[arg(long)]
    project: bool,
    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Target {
    fn project(&self) -> anyhow::Result<Option<PathBuf>> {
        let project = self.project.then(env::current_dir).transpose().context("the working directory is gone")?;
        let is_home = project.as_ref().zip(env::home_dir()).is_some_and(|(project, home)| is_same_file(project, &home));
        ensure!(!is_home, "the home folder is not a project; leave out --project");
        Ok(project)
    }
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Install(args) => install::run(args),
        Command::Uninstall(args) => uninstall::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Hook { host } => Ok(hook::run(host)),
    }
}

/// A failure in one host is reported and changes the exit code, but the other hosts still get their turn.
fn for_each_host(hosts: &[&dyn Host], step: impl Fn(&dyn Host) -> anyhow::Result<()>) -> anyhow::Result<ExitCode> {
    let mut code = ExitCode::SUCCESS;
    for &host in hosts {
        match step(host) {
            Ok(()) => {}
            Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => {
                return Err(error);
            }
            Err(error) => {
                message(format_args!("error: {}: {error:#}", host.title()));
                code = ExitCode::FAILURE;
            }
        }
    }
    Ok(code)
}

pub fn host_parser() -> impl TypedValueParser<Value = &'static dyn Host> {
    PossibleValuesParser::new(HOSTS.map(Host::name)).map(|name| by_name(&name).expect("a possible value is a host"))
}
