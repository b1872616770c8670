//! `asf uninstall`.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use asf_hosts::install::{self, Record, prepare_uninstall};
use asf_hosts::{HOSTS, Host, Places, remove_copies, remove_views, store};

use super::{Target, for_each_host, report};
use crate::cli::print::{output, warn};

const EXAMPLES: &str = "Examples:
  asf uninstall
  asf uninstall claude
  asf uninstall codex --project --dry-run";

/// Undo `asf install`: in one host, or in all hosts and projects
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Has no effect: uninstall asks nothing
    #[arg(long = "yes", short = 'y', hide = true)]
    _yes: bool,
}

pub fn run(Args { target, .. }: Args) -> anyhow::Result<ExitCode> {
    let project = target.project()?;
    let Some(host) = target.host else { return uninstall_everywhere(project, target.dry_run) };
    if !uninstall_from(host, project.as_deref(), target.dry_run)? {
        let scope = if project.is_some() { "this project" } else { "this user; for a project, add --project" };
        output(format_args!("asf is not installed in {} for {scope}.", host.title()))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn uninstall_everywhere(only: Option<PathBuf>, is_dry_run: bool) -> anyhow::Result<ExitCode> {
    let was_installed = Cell::new(false);
    let code = for_each_host(&HOSTS, |host| {
        let scopes = if only.is_some() { vec![only.clone()] } else { all_scopes(&Places::here(host)?) };
        for project in scopes {
            if let Some(gone) = project.as_ref().filter(|project| !project.is_dir()) {
                let (title, gone) = (host.title(), gone.display());
                warn(format_args!(
                    "asf was installed in {title} for {gone}, which is gone; if it was moved, run `asf uninstall` there"
                ));
            } else if uninstall_from(host, project.as_deref(), is_dry_run)? {
                was_installed.set(true);
            }
        }
        Ok(())
    })?;
    if !was_installed.get() && code == ExitCode::SUCCESS {
        output("asf is not installed in any host.")?;
    }
    Ok(code)
}

/// The working directory, each project that has a record, and then the user.
fn all_scopes(places: &Places) -> Vec<Option<PathBuf>> {
    // The working directory may be a moved project, whose old record goes with its uninstall.
    let here = places.project.clone().filter(|project| !places.config.starts_with(project));
    let moved = here.as_ref().and_then(|project| Record::load(places, Some(project)).ok()??.moved_from);
    let others = Record::projects(places).into_iter().map(Some).filter(|project| *project != here && *project != moved);
    here.iter().cloned().map(Some).chain(others).chain([None]).collect()
}

/// Says whether there was anything to remove.
fn uninstall_from(host: &dyn Host, project: Option<&Path>, is_dry_run: bool) -> anyhow::Result<bool> {
    let dir = store::default_index_dir()?;
    let places = project.map_or_else(|| Places::here(host), |project| Places::new(host, Some(project.to_owned())))?;
    let _lock = (!is_dry_run).then(|| install::lock(&dir));
    let mut prepared = prepare_uninstall(host, &places, &dir, project)?;
    prepared.spare_shared_files(&places).into_iter().for_each(warn);
    let was_installed = prepared.has_record() || !prepared.changes.is_empty();
    if let Some(setting) = host.installer().trimming_setting().filter(|_| was_installed && !prepared.has_record()) {
        warn(format_args!(
            "there is no install record, so asf removes what it recognises as its own; if {} still lists too few \
             skills, look at {setting}",
            host.title()
        ));
    }
    if was_installed || project.is_none() {
        report::unclear_settings(host, &places);
    }
    if is_dry_run {
        return if was_installed { report::diff(&prepared).map(|()| true) } else { Ok(false) };
    }
    if project.is_none() {
        remove_copies(host, &places, Duration::ZERO);
    }
    prepared.commit()?;
    if was_installed {
        remove_views(host, &places, &dir, project);
        output(format_args!("Removed asf from {}.", host.title()))?;
        report::changes(&prepared, "Its files were already as they would be without asf.")?;
    }
    Ok(was_installed)
}
