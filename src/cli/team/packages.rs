//! `asf add`, `asf remove` and `asf update`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{bail, ensure};
use asf_hosts::store;
use asf_hosts::store::config::{Draft, Remote};
use asf_packages::{Fetch, Plan, add_source, find_source, is_portable, remove_source};

use super::report::{self, line};
use super::{Scope, config_here, known_skills};
use crate::cli::print::{confirm, warn};

/// Route over the skills of a folder, a file or a git repository
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  asf add ~/notes\n  asf add https://example.com/team/skills.git#v2 --skill deploy --project"
)]
pub struct AddArgs {
    /// A folder, a file, or a git URL with an optional #branch, #tag or #commit
    source: String,
    /// Take only these skills, with their prerequisites
    #[arg(long = "skill", value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    skills: Vec<String>,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    consent: Consent,
}

/// Undo `asf add`
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  asf remove ~/notes\n  asf remove skills --skill deploy --project")]
pub struct RemoveArgs {
    /// Its URL or path, or the last part of either
    source: String,
    /// Remove only these of the skills that `asf add --skill` named
    #[arg(long = "skill", value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    skills: Vec<String>,
    #[command(flatten)]
    scope: Scope,
}

/// Move git sources to their latest commits, and show which skills that changes
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  asf update --dry-run\n  asf update skills --project")]
pub struct UpdateArgs {
    /// Its URL, or the last part of it [default: every git source]
    source: Option<String>,
    /// Update only the project's sources, and not your own too
    #[arg(long)]
    project: bool,
    #[command(flatten)]
    consent: Consent,
}

#[derive(clap::Args, Clone, Copy, Default)]
struct Consent {
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Show what would change, and change nothing
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
}

pub fn add(args: AddArgs) -> anyhow::Result<ExitCode> {
    let dir = store::default_index_dir()?;
    let mut draft = args.scope.open(&dir)?;
    ensure_trusted(&draft)?;
    let location = add_source(&mut draft, &args.source, &args.skills)?;
    if args.scope.project && !is_portable(&location) {
        warn(format_args!("{location} is a place on this machine; a teammate needs a URL or a relative path"));
    }
    let plan = plan(&dir, draft, Fetch::Needed)?;
    let question = (!plan.sources.is_empty()).then_some("Add these?");
    finish(plan, question, args.consent)?;
    Ok(ExitCode::SUCCESS)
}

pub fn remove(RemoveArgs { source, skills, scope }: RemoveArgs) -> anyhow::Result<ExitCode> {
    let dir = store::default_index_dir()?;
    let mut draft = scope.open(&dir)?;
    let Some(entry) = find_source(&source, draft.original())?.cloned() else {
        let config = config_here(&dir)?;
        let (other, remedy) = match config.project {
            _ if scope.project => (config.user, "it is one of your own, so leave out --project"),
            project => {
                (project.map(|project| project.file).unwrap_or_default(), "it is the project's, so add --project")
            }
        };
        let remedy = if find_source(&source, &other)?.is_some() { remedy } else { "`asf config` lists them" };
        bail!("`{source}` is not a source in {}; {remedy}", draft.original().path.display());
    };
    remove_source(&mut draft, &entry, &skills)?;
    finish(plan(&dir, draft, Fetch::Nothing)?, None, Consent::default())?;
    Ok(ExitCode::SUCCESS)
}

pub fn update(args: UpdateArgs) -> anyhow::Result<ExitCode> {
    let dir = store::default_index_dir()?;
    let scopes = [(!args.project).then_some(false), config_here(&dir)?.project.map(|_| true)];
    let mut has_updated = false;
    for project in scopes.into_iter().flatten() {
        let draft = Scope { project }.open(&dir)?;
        let entries = match &args.source {
            Some(source) => find_source(source, draft.original())?.into_iter().collect(),
            None => Vec::from_iter(&draft.original().sources),
        };
        let remotes: Vec<Remote> = entries.iter().filter_map(|entry| entry.location.remote().cloned()).collect();
        if remotes.is_empty() && (args.source.is_some() || draft.lockfile().packages.is_empty()) {
            continue;
        }
        ensure_trusted(&draft)?;
        let plan = plan(&dir, draft, Fetch::Latest(&remotes))?;
        let is_doubtful = !plan.findings.is_empty() || !plan.broken.is_empty();
        finish(plan, is_doubtful.then_some("Update all the same?"), args.consent)?;
        has_updated = true;
    }
    match args.source {
        Some(source) => ensure!(has_updated, "`{source}` is not a git source; `asf config` lists them"),
        None if !has_updated => line("There are no git sources; `asf add URL` adds one.")?,
        None => {}
    }
    Ok(ExitCode::SUCCESS)
}

/// A plan may fetch any source of its file, and git is not run for a stranger.
fn ensure_trusted(draft: &Draft) -> anyhow::Result<()> {
    ensure!(draft.is_trusted(), "{} is not trusted; read it, then run `asf trust`", draft.original().path.display());
    Ok(())
}

fn plan(dir: &Path, draft: Draft, fetch: Fetch<'_>) -> anyhow::Result<Plan> {
    draft.original().problems.iter().for_each(warn);
    Plan::new(dir, draft, fetch, known_skills(dir).skills().collect())
}

/// Shows the plan, asks `question` if there is one, and applies it.
fn finish(plan: Plan, question: Option<&str>, consent: Consent) -> anyhow::Result<()> {
    report::plan(&plan)?;
    plan.ensure_no_conflicts()?;
    if consent.dry_run {
        return Ok(line("Dry run: nothing was changed.")?);
    }
    let is_agreed = consent.yes || question.is_none_or(confirm);
    ensure!(is_agreed, "nothing was changed; to go ahead without being asked, add --yes");
    let config = plan.config().path.clone();
    let written = plan.apply()?;
    if written.is_empty() {
        line(format_args!("The sources of {} are up to date.", config.display()))?;
    }
    written.iter().try_for_each(|path| {
        line(format_args!("{} {}", if path.exists() { "Wrote" } else { "Removed" }, path.display()))
    })?;
    Ok(())
}
