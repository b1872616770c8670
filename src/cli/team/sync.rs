//! `asf sync`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use asf_hosts::store;
use asf_hosts::store::config::{Approval, ConfigFile, Location, Lockfile, Package, SourceEntry, Trust};
use asf_packages::{State, collect_garbage, restore, state};

use super::config_here;
use super::report::{line, listed};
use crate::cli::print::{count, message, warn};

/// Fetch exactly the skills that your lockfile and the project's pin
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  asf sync\n  asf sync --check")]
pub struct Args {
    /// Fetch nothing, and fail if a config, its lockfile and the fetched skills differ
    #[arg(long)]
    check: bool,
}

/// One run of the command. A source that fails does not stop the others.
struct Run<'a> {
    /// asf's folder.
    dir: &'a Path,
    only_checks: bool,
    has_failed: bool,
}

pub fn run(Args { check }: Args) -> anyhow::Result<ExitCode> {
    let dir = store::default_index_dir()?;
    let config = config_here(&dir)?;
    let mut run = Run { dir: &dir, only_checks: check, has_failed: false };
    let project = config.project.as_ref().map(|project| (&project.file, true));
    let files: Vec<_> = [(&config.user, false)].into_iter().chain(project).collect();
    for &(file, is_project) in &files {
        let outcome = run.file(file, is_project);
        run.record(outcome);
    }
    if !run.has_failed && files.iter().all(|(file, _)| file.git_sources().next().is_none()) {
        line("There are no git sources; `asf add URL` adds one.")?;
    }
    if !check {
        collect_garbage(&dir);
    }
    Ok(if run.has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

impl Run<'_> {
    fn file(&mut self, file: &ConfigFile, is_project: bool) -> anyhow::Result<()> {
        let (path, lockfile) = (file.path.display(), Lockfile::read(&file.lockfile_path())?);
        if is_project && !self.only_checks && file.git_sources().next().is_some() {
            ensure_trusted(self.dir, file, &lockfile)?;
        }
        file.problems.iter().for_each(warn);
        for entry in &file.sources {
            let outcome = self.source(file, entry, &lockfile);
            self.record(outcome);
        }
        ensure!(file.problems.is_empty(), "{path} has mistakes, so a source may be missing; fix them");
        for Package { remote, .. } in &lockfile.packages {
            let is_named = file.git_sources().any(|(named, _)| named.url == remote.url);
            ensure!(is_named, "the lockfile pins {remote}, which {path} does not name; run `asf update`");
        }
        Ok(())
    }

    fn source(&self, file: &ConfigFile, entry: &SourceEntry, lockfile: &Lockfile) -> anyhow::Result<()> {
        let (source, path) = (&entry.location, file.path.display());
        if let Location::Path(written) = source {
            ensure!(
                file.resolve(written).exists(),
                "{path} names {source}, which does not exist; restore or remove it"
            );
            return Ok(());
        }
        let package = lockfile.packages.iter().find(|package| package.pins(entry));
        let package = package
            .with_context(|| format!("the lockfile does not pin {source} as {path} has it; run `asf update`"))?;
        let (name, skills) = (format!("{source} at {}", package.short_commit()), count(package.skills.len(), "skill"));
        let done = match state(self.dir, package) {
            State::Intact => return Ok(line(format_args!("{name}: {skills}, up to date"))?),
            State::Missing if self.only_checks => bail!("{name} has not been fetched; run `asf sync`"),
            State::Altered(paths) if self.only_checks => {
                bail!("{name} differs from the lockfile in {}; run `asf sync`", listed(paths))
            }
            State::Missing => format!("fetched {skills}"),
            State::Altered(paths) => format!("restored {}", listed(paths)),
        };
        restore(self.dir, file, package)?;
        Ok(line(format_args!("{name}: {done}"))?)
    }

    fn record(&mut self, outcome: anyhow::Result<()>) {
        if let Err(error) = outcome {
            message(format_args!("error: {error:#}"));
            self.has_failed = true;
        }
    }
}

/// Judges the very lockfile that is about to be used.
fn ensure_trusted(dir: &Path, file: &ConfigFile, lockfile: &Lockfile) -> anyhow::Result<()> {
    let (approval, path) = (Approval::load(dir, &file.folder().canonicalize()?), file.path.display());
    match Trust::of(approval.as_ref(), file, lockfile) {
        Trust::Trusted => Ok(()),
        Trust::Untrusted => bail!("{path} is not trusted; read it, then run `asf trust`"),
        Trust::Lapsed => bail!("{path} or its lockfile changed after you trusted it; read it, then run `asf trust`"),
    }
}
