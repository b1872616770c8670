//! `asf install`.

use std::cell::OnceCell;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use asf_hosts::install::{
    self, Listing, Options, Record, Setup, copy_executable, hook_executable, lasting_place, prepare_install,
};
use asf_hosts::{HOSTS, Host, Places, Saving, Synced, mcp, store, sync};

use super::flags::HostFlags;
use super::{Target, for_each_host, report};
use crate::cli::indexing::list_problems;
use crate::cli::print::{confirm, output, warn};

const EXAMPLES: &str = "Examples:
  asf install
  asf install --yes
  asf install gemini --listing names --dry-run";

/// Set asf up in the AI coding CLIs on this machine, or in one of them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// How much of the host's own skill listing to keep [default: auto]
    #[arg(long, value_enum)]
    listing: Option<Listing>,
    /// Ask nothing: install, and agree to hide skills where a host's listing is trimmed that way
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    flags: HostFlags,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// Print a diff.
    DryRun,
    /// Say what would be done if the user agreed to everything.
    Preview,
    Write,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let flags = args.flags.for_host(args.target.host);
    let mode = if args.target.dry_run { Mode::DryRun } else { Mode::Write };
    let Some(host) = args.target.host else { return install_everywhere(&args, mode) };
    let options = Options { project: args.target.project()?, listing: args.listing.unwrap_or_default(), flags };
    install_in(host, &options, mode, args.yes)?;
    Ok(ExitCode::SUCCESS)
}

fn install_everywhere(args: &Args, mode: Mode) -> anyhow::Result<ExitCode> {
    let project = args.target.project()?;
    let mut hosts = Vec::new();
    for host in HOSTS {
        hosts.extend(install::is_present(host, &Places::here(host)?).then_some(host));
    }
    ensure!(
        !hosts.is_empty(),
        "found none of {} on this machine; to install anyway, name one, as in `asf install {}`",
        titles(&HOSTS),
        HOSTS[0].name()
    );
    output(format_args!("Found {}.", titles(&hosts)))?;
    let install_all = |mode| {
        for_each_host(&hosts, |host| {
            // An earlier install keeps its options.
            let earlier = Record::load(&Places::here(host)?, project.as_deref())?.map(|record| record.options);
            let Options { listing, flags, .. } = earlier.unwrap_or_default();
            let options = Options { project: project.clone(), listing: args.listing.unwrap_or(listing), flags };
            output("")?;
            install_in(host, &options, mode, args.yes)
        })
    };
    if mode == Mode::Write && !args.yes {
        install_all(Mode::Preview)?;
        output("")?;
        if !confirm(&format!("Install asf in {}?", titles(&hosts))) {
            bail!("nothing was installed; `asf install --yes` asks nothing, and `asf install HOST` installs in one");
        }
    }
    install_all(mode)
}

fn install_in(host: &dyn Host, options: &Options, mode: Mode, agrees: bool) -> anyhow::Result<()> {
    let (places, dir) = (Places::here(host)?, store::default_index_dir()?);
    let saving = if mode == Mode::Write { Saving::ToDisk } else { Saving::Nothing };
    let Synced { routing, problems } = sync(host, &places, &dir, saving)?;
    if mode != Mode::Preview {
        problems.iter().for_each(warn);
        routing.router.layers().for_each(|layer| list_problems(&layer.report(), false));
    }

    let asf = install::executable().context("cannot tell where this executable is")?;
    let asf_hook = hook_executable(&asf);
    let (lasting, lasting_hook) = (lasting_place(&asf, &dir), asf_hook.as_ref().map(|hook| lasting_place(hook, &dir)));
    let answer = if agrees || mode == Mode::Preview { OnceCell::from(true) } else { OnceCell::new() };
    let setup = Setup {
        host,
        places: &places,
        options,
        executable: &lasting,
        hook_executable: lasting_hook.as_deref(),
        dir: &dir,
        routing: &routing,
        is_removal: false,
        confirm: &|question| *answer.get_or_init(|| confirm(question)),
    };
    let mut prepared = prepare_install(&setup)?;
    let inventory = install::inventory(&routing);
    match mode {
        Mode::DryRun => return report::diff(&prepared),
        Mode::Preview => output(format_args!("{} has {inventory}. These files would be:", host.title()))?,
        Mode::Write => {
            let _lock = install::lock(&dir);
            if !prepared.is_current() {
                // The files changed while the user was asked, or while another install held the lock.
                prepared = prepare_install(&Setup { confirm: &|_| answer.get() == Some(&true), ..setup })?;
            }
            let copies = [(&asf, &lasting)].into_iter().chain(asf_hook.iter().zip(&lasting_hook));
            copies.filter(|(from, to)| from != to).try_for_each(|(from, to)| copy_executable(from, to))?;
            report::unclear_settings(host, &places);
            prepared.commit()?;
        }
    }
    if mode == Mode::Write {
        // The saved view says what is installed. The next conversation's start would also write it.
        _ = sync(host, &places, &dir, Saving::ToDisk).inspect_err(|error| warn(error));
        output(format_args!("Indexed {inventory} for {}.", host.title()))?;
    }
    report::changes(&prepared, "Its files are up to date; nothing changed.")?;
    if routing.skills().next().is_none() {
        output("Skills that you add are found at the next start; `asf ingest --add PATH` adds other folders.")?;
    }
    prepared.notes.iter().try_for_each(output)?;
    for file in mcp::files_with_servers(host, &places) {
        let path = host.shell().quote(&file.to_string_lossy());
        output(format_args!("It has MCP servers. To start them once and index their tools: asf ingest --mcp {path}"))?;
    }
    if mode == Mode::Write && !prepared.changes.is_empty() {
        let undo = options.uninstall_command(host);
        output(format_args!("Restart {} to load this. `asf doctor` checks it, and `{undo}` undoes it.", host.title()))?;
    }
    Ok(())
}

/// `A, B and C`.
fn titles(hosts: &[&dyn Host]) -> String {
    match &hosts.iter().map(|host| host.title()).collect::<Vec<_>>()[..] {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        titles => titles.concat(),
    }
}
