//! `asf install` and `asf uninstall`.

use std::io::{self, IsTerminal, Write, stderr, stdin, stdout};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use asf_core::route::Router;
use asf_hosts::install::{
    Change, Listing, Options, Plan, Prepared, Setup, copy_executable, executable, hook_executable, lasting_place, lock,
};
use asf_hosts::store::{self, Routing, View};
use asf_hosts::{Host, Places, Saving, Synced, remove_views, sync};
use similar::TextDiff;

use super::flags::HostFlags;
use super::host_parser;
use crate::cli::indexing::list_problems;
use crate::cli::print::{count, message, warn};

/// Index a host's skills and wire asf into its hooks
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  asf install claude\n  asf install gemini --listing names --dry-run")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// How much of the host's own skill listing to keep
    #[arg(long, value_enum, default_value_t)]
    listing: Listing,
    #[command(flatten)]
    flags: HostFlags,
}

/// Undo `asf install`
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  asf uninstall claude\n  asf uninstall codex --project --dry-run")]
pub struct UninstallArgs {
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
struct Target {
    /// The AI coding CLI; cursor is experimental
    #[arg(value_parser = host_parser())]
    host: &'static dyn Host,
    /// For the project in the working directory alone
    #[arg(long)]
    project: bool,
    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Target { host, dry_run, .. } = args.target;
    let (places, dir) = (Places::here(host)?, store::default_index_dir()?);
    let options = Options { listing: args.listing, flags: args.flags.for_host(host), ..args.target.options(&places)? };
    let _lock = (!dry_run).then(|| lock(&dir));
    let Synced { routing, problems } =
        sync(host, &places, &dir, if dry_run { Saving::Nothing } else { Saving::ToDisk })?;
    problems.iter().for_each(warn);
    routing.router.layers().for_each(|layer| list_problems(&layer.report(), false));

    let running = executable().context("cannot tell where this executable is")?;
    let running_hook = hook_executable(&running);
    let executable = lasting_place(&running, &dir);
    let hook = running_hook.as_ref().map(|hook| lasting_place(hook, &dir));
    let setup = Setup {
        host,
        places: &places,
        options: &options,
        executable: &executable,
        hook_executable: hook.as_deref(),
        dir: &dir,
        routing: &routing,
        is_removal: false,
        confirm: &confirm,
    };
    let mut plan = Plan::new(&setup)?;
    host.plan(&setup, &mut plan)?;
    let prepared = plan.prepare()?;
    if dry_run {
        return print_diff(&prepared);
    }
    if executable != running {
        copy_executable(&running, &executable)?;
        running_hook.iter().zip(&hook).try_for_each(|(from, to)| copy_executable(from, to))?;
    }
    prepared.commit()?;
    // The view says what has been installed.
    sync(host, &places, &dir, Saving::ToDisk)?;

    let mut out = stdout().lock();
    let skills: usize = routing.router.layers().map(|layer| layer.len()).sum();
    writeln!(out, "Indexed {} for {}.", count(skills, "skill"), host.title())?;
    print_changes(&mut out, &prepared, "Its files are up to date; nothing changed.")?;
    if skills == 0 {
        writeln!(out, "Skills that you add are found at the next start; `asf ingest --add PATH` adds other folders.")?;
    }
    prepared.notes.iter().try_for_each(|note| writeln!(out, "{note}"))?;
    if !prepared.changes.is_empty() {
        writeln!(
            out,
            "Restart {} to load this. `asf doctor` checks it, and `{}` undoes it.",
            host.title(),
            options.uninstall_command(host)
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn uninstall(UninstallArgs { target }: UninstallArgs) -> anyhow::Result<ExitCode> {
    let host = target.host;
    let (places, dir, executable) = (Places::here(host)?, store::default_index_dir()?, executable()?);
    let options = target.options(&places)?;
    let _lock = (!target.dry_run).then(|| lock(&dir));
    let setup = Setup {
        host,
        places: &places,
        options: &options,
        executable: &executable,
        hook_executable: None,
        dir: &dir,
        routing: &Routing { router: Router::layered(Vec::new()), view: View::default() },
        is_removal: true,
        confirm: &|_| false,
    };
    let mut plan = Plan::new(&setup)?;
    // Without a record, what each kind of install would write shows where to look.
    for flag in [None].into_iter().chain(host.flags().iter().map(|flag| Some(flag.name.to_owned()))) {
        let options = &Options { flags: flag.into_iter().collect(), ..options.clone() };
        _ = host.plan(&Setup { options, ..setup }, &mut plan);
    }
    let has_record = plan.previous().is_some();
    let prepared = plan.prepare_removal()?;
    if let Some(setting) = host.trimming_setting().filter(|_| !has_record && !prepared.changes.is_empty()) {
        warn(format_args!(
            "the install record is gone, so if asf trimmed {}'s listing, undo {setting} by hand",
            host.title()
        ));
    }
    if target.dry_run {
        return print_diff(&prepared);
    }
    if !target.project {
        host.clean_up(&places);
    }
    prepared.commit()?;
    remove_views(host, &places, &dir, options.project.as_deref());
    let scope = if target.project { "this project" } else { "this user; for a project, add --project" };
    print_changes(&mut stdout().lock(), &prepared, &format!("asf is not installed in {} for {scope}.", host.title()))?;
    Ok(ExitCode::SUCCESS)
}

impl Target {
    fn options(&self, places: &Places) -> anyhow::Result<Options> {
        let project =
            self.project.then(|| places.project.clone().context("the working directory is gone")).transpose()?;
        anyhow::ensure!(
            project.as_ref() != Some(&places.home),
            "the home folder is not a project; leave out --project"
        );
        Ok(Options { project, ..Options::default() })
    }
}

fn confirm(question: &str) -> bool {
    let mut answer = String::new();
    stdin().is_terminal()
        && stderr().is_terminal()
        && write!(stderr(), "{question} [y/N] ").and_then(|()| stdin().read_line(&mut answer)).is_ok()
        && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

fn print_changes(out: &mut impl Write, prepared: &Prepared, if_none: &str) -> io::Result<()> {
    if prepared.changes.is_empty() {
        return writeln!(out, "{if_none}");
    }
    prepared.changes.iter().try_for_each(|Change { path, before, after }| {
        let verb = match (before, after) {
            (None, _) => "created",
            (_, None) => "removed",
            _ => "edited ",
        };
        writeln!(out, "  {verb} {}", path.display())
    })
}

fn print_diff(prepared: &Prepared) -> anyhow::Result<ExitCode> {
    let mut out = stdout().lock();
    for Change { path, before, after } in &prepared.changes {
        let name = |contents: &Option<String>| {
            contents.as_ref().map_or(Path::new("/dev/null"), |_| path).display().to_string()
        };
        let diff = TextDiff::from_lines(before.as_deref().unwrap_or_default(), after.as_deref().unwrap_or_default());
        write!(out, "{}", diff.unified_diff().header(&name(before), &name(after)))?;
    }
    prepared.notes.iter().for_each(message);
    message(format_args!("Dry run: {} would change.", count(prepared.changes.len(), "file")));
    Ok(ExitCode::SUCCESS)
}
