//! `asf trust`.

use std::process::ExitCode;

use anyhow::ensure;
use asf_hosts::store::config::{Approval, ConfigFile, Lockfile, lock_configs};
use asf_hosts::store::{self, Config};
use asf_packages::{State, state};

use super::report::line;
use super::show::limit_rows;
use super::working_dir;
use crate::cli::print::{count, warn};

/// Let this project's .asf.toml pin skills, add triggers and name git sources
#[derive(clap::Args)]
#[command(
    after_help = "Trust lapses when those keys or the lockfile change.\n\nExamples:\n  asf trust\n  asf trust --remove"
)]
pub struct Args {
    /// Take the trust back
    #[arg(long)]
    remove: bool,
}

pub fn run(Args { remove }: Args) -> anyhow::Result<ExitCode> {
    let dir = store::default_index_dir()?;
    let file = ConfigFile::read(&Config::project_file(&working_dir()?));
    let path = file.path.display();
    let _lock = lock_configs(&dir);
    if remove {
        let was_trusted = Approval::remove(&dir, &file.folder().canonicalize()?)?;
        line(format_args!("{path} {}.", if was_trusted { "is no longer trusted" } else { "was not trusted" }))?;
        return Ok(ExitCode::SUCCESS);
    }
    ensure!(file.path.exists(), "there is no {path} to trust");
    file.problems.iter().for_each(warn);
    let lockfile = Lockfile::read(&file.lockfile_path())?;
    Approval::new(&file, &lockfile)?.save(&dir)?;

    line(format_args!("Trusted {path}."))?;
    grants(&file, &lockfile).iter().try_for_each(|(key, value)| line(format_args!("  {key:7}  {value}")))?;
    if lockfile.packages.iter().any(|package| state(&dir, package) != State::Intact) {
        line("Run `asf sync` to fetch its skills.")?;
    }
    Ok(ExitCode::SUCCESS)
}

/// All that the trust allows, so that nothing is approved unseen.
fn grants(file: &ConfigFile, lockfile: &Lockfile) -> Vec<(&'static str, String)> {
    let mut rows = Vec::new();
    for (remote, _) in file.git_sources() {
        let pinned = lockfile.package(&remote.url).map_or(", not pinned yet".to_owned(), |package| {
            format!(" at {}, {}", package.short_commit(), count(package.skills.len(), "skill"))
        });
        rows.push(("source", format!("{remote}{pinned}")));
    }
    let lists = [("pin", &file.pin), ("mute", &file.mute)].into_iter().filter(|(_, names)| !names.is_empty());
    rows.extend(lists.map(|(key, names)| (key, names.join(", "))));
    rows.extend(file.triggers.iter().map(|(skill, phrases)| ("trigger", format!("{skill}: {phrases:?}"))));
    rows.extend(
        limit_rows(file.limits).into_iter().filter_map(|(key, limit)| Some(("limit", format!("{key} = {}", limit?)))),
    );
    rows
}
