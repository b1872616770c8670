//! `asf sync`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{bail, ensure};
use asf_hosts::store;
use asf_hosts::store::config::{Approval, ConfigFile, Lockfile, Package, Trust};
use asf_packages::{State, collect_garbage, restore, state};

use super::config_here;
use super::report::{line, listed};
use crate::cli::print::{count, message};

/// Fetch exactly the skills that your lockfile and the project's pin
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  asf sync\n  asf sync --check")]
pub struct Args {
    /// Fetch nothing, and fail if a config, its lockfile and the fetched skills differ
    #[arg(long)]
    check: bool,
}

/// A source that fails does not stop the others.
pub fn run(Args { check }: Args) -> anyhow::Result<ExitCode> {
    let dir = store::default_index_dir()?;
    let config = config_here(&dir)?;
    let project = config.project.as_ref().map(|project| (&project.file, true));
    let mut outcomes = Vec::new();
    for (file, is_project) in [(&config.user, false)].into_iter().chain(project) {
        match pinned(&dir, file, is_project && !check) {
            Ok(packages) => outcomes.extend(packages.into_iter().map(|package| sync(&dir, file, &package?, check))),
            Err(error) => outcomes.push(Err(error)),
        }
    }
    if outcomes.is_empty() {
        line("There are no git sources; `asf add URL` adds one.")?;
    }
    let mut code = ExitCode::SUCCESS;
    for outcome in outcomes {
        match outcome {
            Ok(report) => line(report)?,
            Err(error) => {
                message(format_args!("error: {error:#}"));
                code = ExitCode::FAILURE;
            }
        }
    }
    if !check {
        collect_garbage(&dir);
    }
    Ok(code)
}

/// The package of each git source of `file`, and an error for each difference between the file and its lockfile.
fn pinned(dir: &Path, file: &ConfigFile, needs_trust: bool) -> anyhow::Result<Vec<anyhow::Result<Package>>> {
    let (path, lockfile) = (file.path.display(), Lockfile::read(&file.lockfile_path())?);
    let entries: Vec<_> = file.git_sources().collect();
    if needs_trust && !entries.is_empty() {
        // Judged on the very lockfile that is about to be used.
        let approval = Approval::load(dir, &file.folder().canonicalize()?);
        match Trust::of(approval.as_ref(), file, &lockfile) {
            Trust::Trusted => {}
            Trust::Untrusted => bail!("{path} is not trusted; read it, then run `asf trust`"),
            Trust::Lapsed => {
                bail!("{path} or its lockfile changed after you trusted it; read it, then run `asf trust`")
            }
        }
    }
    let mut packages: Vec<_> = file.problems.iter().map(|problem| Err(anyhow::anyhow!("{problem}"))).collect();
    packages.extend(entries.iter().map(|(remote, entry)| {
        match lockfile.packages.iter().find(|package| package.pins(entry)) {
            Some(package) => Ok(package.clone()),
            None => bail!("the lockfile does not pin {remote} as {path} has it; run `asf update`"),
        }
    }));
    let is_named = |url: &str| entries.iter().any(|(remote, _)| remote.url == url);
    let unnamed = lockfile.packages.iter().filter(|package| !is_named(&package.remote.url));
    packages
        .extend(unnamed.map(|package| {
            bail!("the lockfile pins {}, which {path} does not name; run `asf update`", package.remote)
        }));
    Ok(packages)
}

fn sync(dir: &Path, file: &ConfigFile, package: &Package, check: bool) -> anyhow::Result<String> {
    let name = format!("{} at {}", package.remote, package.short_commit());
    let skills = count(package.skills.len(), "skill");
    let done = match state(dir, package) {
        State::Intact => return Ok(format!("{name}: {skills}, up to date")),
        State::Missing => {
            ensure!(!check, "{name} has not been fetched; run `asf sync`");
            format!("fetched {skills}")
        }
        State::Altered(paths) => {
            ensure!(!check, "{name} differs from the lockfile in {}; run `asf sync`", listed(paths));
            format!("restored {}", listed(paths))
        }
    };
    restore(dir, file, package)?;
    Ok(format!("{name}: {done}"))
}
