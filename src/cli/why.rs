//! `asf why`.

use std::cmp::Reverse;
use std::io::{self, Write, stdout};
use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::ensure;
use asf_audit::why::{Account, Correction, account};
use asf_core::text::{one_line, shorten};
use asf_hosts::install::Shell;
use asf_hosts::store::config::{Config, ConfigFile};
use asf_hosts::transcript::{Queried, Seen, Turn, turns};
use asf_hosts::{HOSTS, Host, Places, Saving, store, sync};

use super::host::host_parser;
use super::print::message;

const PROMPT_CHARS: usize = 100;

/// Show what asf did for the latest prompts in this project, and how to change that
#[derive(clap::Args)]
#[command(
    after_help = "The prompts are read from the host's transcripts.\n\nExamples:\n  asf why\n  asf why --last 10"
)]
pub struct Args {
    /// How many prompts to show
    #[arg(long, value_name = "N", default_value = "3")]
    last: NonZeroUsize,
    /// This host's conversations [default: the host of the latest one]
    #[arg(long, value_parser = host_parser())]
    host: Option<&'static dyn Host>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut latest = Vec::new();
    for host in args.host.map_or(HOSTS.to_vec(), |host| vec![host]) {
        let here = Places::here(host)?;
        let found = host.query_conversations(&here);
        let mut queried = found.inspect_err(|error| message(format_args!("skipped: {error:#}"))).unwrap_or_default();
        // The conversation may have been started further up in the repository.
        for project in here.project.iter().flat_map(|folder| store::up_to_repository(folder)) {
            let places = Places::new(host, Some(project.to_owned()))?;
            let stored = host.transcripts().map(|format| (format.of_project)(&places, project)).unwrap_or_default();
            let queried: Vec<Queried> = queried.extract_if(.., |it| it.project == project).collect();
            let modified = stored.first().map(|first| first.modified).or(queried.first().map(|first| first.modified));
            latest.extend(modified.map(|at| (at, host, places, stored, queried)));
        }
    }
    latest.sort_by_key(|(modified, ..)| Reverse(*modified));
    ensure!(
        !latest.is_empty(),
        "no host has a transcript for this folder; run this where you started the conversation"
    );
    let (_, host, places, stored, queried) = latest.swap_remove(0);

    let mut prompts: Vec<Turn> = Vec::new();
    let read = stored.iter().filter_map(|stored| {
        let found = host.transcripts()?.read(&stored.path, 0, None);
        Some(found.map(|found| found.rows).map_err(asf_core::Error::at(&stored.path)))
    });
    for rows in read.chain(queried.into_iter().map(|conversation| Ok(conversation.rows))) {
        for turn in turns(rows?).into_iter().rev().filter(|turn| turn.prompt.is_some()) {
            if turn.id.is_none() || !prompts.iter().any(|later| later.id == turn.id) {
                prompts.push(turn);
            }
        }
        if prompts.len() >= args.last.get() {
            break;
        }
    }
    ensure!(!prompts.is_empty(), "{}'s transcripts for this folder have no prompt yet", host.title());

    let dir = store::default_index_dir()?;
    let (routing, config) = (sync(host, &places, &dir, Saving::ToDisk)?.routing, Config::of_user(&dir));
    let mut out = stdout().lock();
    writeln!(out, "The latest prompts in {}, the newest last", host.title())?;
    for turn in prompts.iter().take(args.last.get()).rev() {
        print(&mut out, turn, &account(turn, &routing), &config.user)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// `own` is the user's config file.
fn print(out: &mut impl Write, turn: &Turn, account: &Account, own: &ConfigFile) -> io::Result<()> {
    writeln!(out, "\n\"{}\"", shorten(&one_line(turn.prompt.as_deref().unwrap_or_default()), PROMPT_CHARS))?;
    let list = |names: &[String]| if names.is_empty() { "nothing".to_owned() } else { names.join(", ") };
    let loads = turn.loads.iter().map(|load| match load.seen {
        Seen::Suggested => load.name.clone(),
        Seen::Background => format!("{} (from background)", load.name),
        Seen::Listed => format!("{} (from the listing)", load.name),
        Seen::Undescribed => format!("{} (with no description)", load.name),
    });
    rows(out, "suggested", [list(&turn.suggested)])?;
    rows(out, "described", [list(&turn.background)])?;
    rows(out, "came close", account.near_misses.iter().map(|miss| format!("{}: {}", miss.id, miss.reason)))?;
    rows(out, "loaded", [list(&loads.collect::<Vec<_>>())])?;
    account.corrections.iter().try_for_each(|correction| {
        let (label, words) = match correction {
            Correction::Trigger { id, phrase } => ("to suggest", vec!["trigger", id, phrase]),
            Correction::Unmute { id } => ("to suggest", vec!["unmute", id]),
            Correction::Mute { id } => ("to stop", vec!["mute", id]),
            Correction::Unpin { id } => ("to stop", vec!["unpin", id]),
            Correction::RemoveTrigger { id, phrase } => ("to stop", vec!["trigger", id, phrase]),
        };
        let flags = match correction {
            Correction::RemoveTrigger { phrase, .. } if own.triggers.values().flatten().any(|it| it == phrase) => {
                " --remove"
            }
            Correction::RemoveTrigger { .. } => " --remove --project",
            _ => "",
        };
        let end_of_flags = if words.iter().any(|word| word.starts_with('-')) { " --" } else { "" };
        let arguments: Vec<String> = words[1..].iter().map(|word| Shell::NATIVE.quote(word)).collect();
        rows(out, label, [format!("asf {}{flags}{end_of_flags} {}", words[0], arguments.join(" "))])
    })
}

fn rows(out: &mut impl Write, label: &str, texts: impl IntoIterator<Item = String>) -> io::Result<()> {
    let labels = [label].into_iter().chain(std::iter::repeat(""));
    labels.zip(texts).try_for_each(|(label, text)| writeln!(out, "  {label:12}{}", one_line(&text)))
}
