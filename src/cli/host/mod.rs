//! The commands that wire asf into a host.

mod doctor;
mod flags;
mod install;

use std::process::ExitCode;

use asf_hosts::{HOSTS, Host, by_name, hook};
use clap::builder::{PossibleValuesParser, TypedValueParser};

#[derive(clap::Subcommand)]
pub enum Command {
    Install(install::Args),
    Uninstall(install::UninstallArgs),
    Doctor(doctor::Args),
    /// Answer a host's event, read from stdin. Hosts run this; it always exits 0
    #[command(after_help = "Examples:\n  asf hook claude < event.json")]
    Hook {
        /// The AI coding CLI that sent the event
        #[arg(value_parser = host_parser())]
        host: &'static dyn Host,
    },
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Install(args) => install::run(args),
        Command::Uninstall(args) => install::uninstall(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Hook { host } => Ok(hook::run(host)),
    }
}

pub fn host_parser() -> impl TypedValueParser<Value = &'static dyn Host> {
    PossibleValuesParser::new(HOSTS.map(Host::name)).map(|name| by_name(&name).expect("a possible value is a host"))
}
