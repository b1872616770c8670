//! `asf stats`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use asf_audit::usage::{Replay, Usage, transcripts, usage};
use asf_hosts::store::{Routing, expand_tilde};
use asf_hosts::{Places, by_name};

use super::first_few;
use crate::cli::catalog_args::CatalogArgs;
use crate::cli::print::{count, message};

const SHOWN: usize = 20;

/// Show which skills Claude Code has used, and replay past prompts through asf
#[derive(clap::Args)]
#[command(after_help = "Transcripts are read only now, and nothing is stored or sent.\n\nExample:\n  asf stats")]
pub struct Args {
    /// A transcript, or a folder of them [default: Claude Code's `projects` folder]
    #[arg(long, value_name = "PATH")]
    transcripts: Option<PathBuf>,
    #[command(flatten)]
    catalog: CatalogArgs,
    /// Print everything as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    let place = args.transcripts.as_deref().map_or_else(claude_transcripts, |path| Ok(expand_tilde(path)))?;
    let files = transcripts(&place);
    ensure!(!files.is_empty(), "{}: no transcripts; use Claude Code first, or pass --transcripts", place.display());
    let Routing { router, view } = args.catalog.routing()?;
    let usage = usage(&files, &router, |prompt| router.find(view.settings.prompt(prompt)));
    usage.unreadable_files.iter().for_each(|problem| message(format_args!("skipped: {problem}")));
    if usage.unreadable_rows > 0 {
        message(format_args!("skipped: {} that could not be read as JSON", count(usage.unreadable_rows, "row")));
    }
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&usage)?)?;
    } else {
        skills(out, &usage)?;
        replay(out, &usage.replay)?;
    }
    Ok(if usage.unreadable_files.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn claude_transcripts() -> anyhow::Result<PathBuf> {
    let host = by_name("claude").context("this build does not know Claude Code")?;
    host.transcripts(&Places::here(host)?).context("Claude Code's transcripts were not found; pass --transcripts")
}

fn skills(out: &mut impl Write, usage: &Usage) -> std::io::Result<()> {
    writeln!(out, "Used in {}: {}", count(usage.transcripts, "transcript"), count(usage.used.len(), "skill"))?;
    let used =
        usage.used.iter().map(|it| format!("{:>4} by the model {:>4} by you  {}", it.by_model, it.by_user, it.id));
    first_few(out, SHOWN, used)?;
    writeln!(out, "\nNever used: {}", count(usage.never_used.len(), "skill"))?;
    first_few(out, SHOWN, usage.never_used.iter().cloned())?;
    if !usage.not_in_catalog.is_empty() {
        writeln!(out, "\nLoaded, but not in this catalog: {}", count(usage.not_in_catalog.len(), "skill"))?;
    }
    first_few(out, SHOWN, usage.not_in_catalog.iter().map(|(name, times)| format!("{times:>4}  {name}")))
}

fn replay(out: &mut impl Write, replay: &Replay) -> std::io::Result<()> {
    let Replay { prompts, spoken, loads, suggested, missed } = replay;
    let share = (spoken * 100).checked_div(*prompts).unwrap_or(0);
    writeln!(out, "\nReplay of {}: asf would have spoken on {spoken} ({share}%)", count(*prompts, "prompt"))?;
    writeln!(
        out,
        "The model loaded {}: asf would have suggested {suggested} and missed {}",
        count(*loads, "skill"),
        missed.len()
    )?;
    let lines = missed.iter().map(|miss| {
        let rank = miss.rank.map_or("unranked".to_owned(), |rank| format!("ranked {rank}"));
        let instead = miss.instead.first().map_or("silent".to_owned(), |id| format!("suggested {id}"));
        format!("{} ({rank}; {instead}): \"{}\"", miss.skill, miss.prompt)
    });
    first_few(out, SHOWN, lines)
}
