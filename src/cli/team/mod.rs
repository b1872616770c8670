//! The commands that edit a config or act on its packages.

mod correct;
mod packages;
mod report;
mod show;
mod sync;
mod trust;

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use asf_core::route::Router;
use asf_hosts::store::Config;
use asf_hosts::store::config::Draft;
use asf_hosts::{Saving, general};

use self::correct::{Correction, Names};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Stop suggesting skills
    #[command(after_help = "Examples:\n  asf mute old-deploy\n  asf mute 'django-*' 'some-plugin:*' --project")]
    Mute(Names),
    /// Undo `asf mute`, or exempt skills from a glob or from a project's mute
    #[command(after_help = "Examples:\n  asf unmute old-deploy\n  asf unmute 'django-*' --project")]
    Unmute(Names),
    /// Have skills come with every task
    #[command(after_help = "Examples:\n  asf pin house-style\n  asf pin commit-messages --project")]
    Pin(Names),
    /// Undo `asf pin`, or exempt skills from a glob or from a project's pin
    #[command(after_help = "Examples:\n  asf unpin house-style")]
    Unpin(Names),
    Trigger(correct::TriggerArgs),
    Config(show::Args),
    Trust(trust::Args),
    Add(packages::AddArgs),
    Remove(packages::RemoveArgs),
    Sync(sync::Args),
    Update(packages::UpdateArgs),
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Mute(names) => correct::run(Correction::Mute, names),
        Command::Unmute(names) => correct::run(Correction::Unmute, names),
        Command::Pin(names) => correct::run(Correction::Pin, names),
        Command::Unpin(names) => correct::run(Correction::Unpin, names),
        Command::Trigger(args) => correct::trigger(args),
        Command::Config(args) => show::run(args),
        Command::Trust(args) => trust::run(args),
        Command::Add(args) => packages::add(args),
        Command::Remove(args) => packages::remove(args),
        Command::Sync(args) => sync::run(args),
        Command::Update(args) => packages::update(args),
    }
}

/// Which config file a command edits.
#[derive(clap::Args, Clone, Copy)]
struct Scope {
    /// Edit the project's .asf.toml, which a team can commit, instead of your own config
    #[arg(long)]
    project: bool,
}

impl Scope {
    /// `dir` is asf's folder.
    fn open(self, dir: &Path) -> anyhow::Result<Draft> {
        if !self.project {
            return Draft::of_user(dir);
        }
        let file = Config::project_file(&working_dir()?);
        let home = env::home_dir().and_then(|home| home.canonicalize().ok());
        ensure!(
            file.exists() || file.parent() != home.as_deref(),
            "the home folder is not a project; leave out --project"
        );
        Draft::of_project(dir, &file)
    }
}

fn working_dir() -> anyhow::Result<PathBuf> {
    env::current_dir().context("the working directory is gone")
}

fn config_here(dir: &Path) -> anyhow::Result<Config> {
    Ok(Config::of_user(dir).in_project(&working_dir()?))
}

/// Every skill that a hook or a query would see in the working directory. Hosts may name one skill differently.
fn known_skills(dir: &Path) -> Router {
    let of_hosts =
        general::installed().filter_map(|(host, places)| asf_hosts::sync(host, &places, dir, Saving::ToDisk).ok());
    let catalogs: Vec<_> = of_hosts.chain(general::open(dir)).collect();
    Router::layered(catalogs.iter().flat_map(|catalog| catalog.routing.router.layers().cloned()).collect())
}
