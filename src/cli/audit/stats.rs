//! `asf stats`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use asf_audit::usage::{Replay, Uptake, Usage, usage};
use asf_hosts::store::expand_tilde;
use asf_hosts::transcript::{self, Queried};
use asf_hosts::{HOSTS, Places};

use super::first_few;
use crate::cli::catalog_args::CatalogArgs;
use crate::cli::print::{count, message};

const SHOWN: usize = 20;

/// Show which skills past conversations used, and how often the model took asf's hints
#[derive(clap::Args)]
#[command(after_help = "Transcripts are read only now, and nothing is stored or sent.\n\nExample:\n  asf stats")]
pub struct Args {
    /// A transcript, or a folder of them [default: those of --host, or of every host]
    #[arg(long, value_name = "PATH")]
    transcripts: Option<PathBuf>,
    #[command(flatten)]
    catalog: CatalogArgs,
    /// Print everything as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    let (files, queried) = transcripts(&args)?;
    let usage = usage(&files, queried, &args.catalog.routing()?);
    usage.unreadable_files.iter().for_each(|problem| message(format_args!("skipped: {problem}")));
    if usage.unreadable_rows > 0 {
        message(format_args!("skipped: {} that could not be read as JSON", count(usage.unreadable_rows, "row")));
    }
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&usage)?)?;
    } else {
        skills(out, &usage)?;
        uptake(out, &usage.uptake)?;
        replay(out, &usage.replay)?;
    }
    Ok(if usage.unreadable_files.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The oldest first, so that a turn which a resumed conversation repeats counts where it first stood.
fn transcripts(args: &Args) -> anyhow::Result<(Vec<PathBuf>, Vec<Queried>)> {
    let mut queried = Vec::new();
    let mut places: Vec<PathBuf> = args.transcripts.iter().map(|path| expand_tilde(path)).collect();
    if places.is_empty() {
        for host in args.catalog.host().map_or(HOSTS.to_vec(), |host| vec![host]) {
            let here = Places::here(host)?;
            places.extend(host.transcripts().map(|format| (format.folder)(&here)));
            let found = host.query_conversations(&here);
            queried.extend(found.inspect_err(|error| message(format_args!("skipped: {error:#}"))).unwrap_or_default());
        }
    }
    let under = |place: &PathBuf| transcript::under(place).into_iter().rev().map(|stored| stored.path);
    let named = places.iter().filter(|place| place.is_file()).cloned();
    let files: Vec<PathBuf> = named.chain(places.iter().flat_map(under)).collect();
    let searched: Vec<_> = places.iter().map(|place| place.display().to_string()).collect();
    let searched = if searched.is_empty() { String::new() } else { searched.join(", ") + ": " };
    ensure!(
        !files.is_empty() || !queried.is_empty(),
        "{searched}no transcripts; use a host first, or pass --transcripts"
    );
    Ok((files, queried))
}

fn uptake(out: &mut impl Write, uptake: &Uptake) -> std::io::Result<()> {
    let Uptake { suggested, suggested_and_loaded, background, background_and_loaded, loads, missed, .. } = uptake;
    writeln!(out, "\nAt the time")?;
    writeln!(out, "  asf suggested {}, and the model loaded {suggested_and_loaded}", count(*suggested, "skill"))?;
    writeln!(out, "  asf described {background} as background, and the model loaded {background_and_loaded}")?;
    let listed = uptake.loads_from_listing;
    writeln!(
        out,
        "Of {}, {listed} came from the listing and {} had no description",
        count(*loads, "load"),
        missed.len()
    )?;
    first_few(out, SHOWN, missed.iter().map(|miss| format!("{}: \"{}\"", miss.skill, miss.prompt)))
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
