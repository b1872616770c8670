//! `asf eval`.

use std::io::{self, Write, stdout};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use asf_audit::eval::{self, Miss, Scores};
use asf_core::catalog::Report;
use asf_core::route::Sensitivity;
use asf_core::text::{one_line, shorten};
use asf_hosts::store::{Routing, Settings};

use super::catalog_args::CatalogArgs;
use super::print::{count, message};

/// Score a catalog against labelled prompts
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  asf eval\n  asf eval prompts.jsonl --sources ./skills --min 80 --min silent=95")]
pub struct Args {
    /// JSON Lines of {"query", "gold"}, or a skill's id for its examples alone [default: every skill's evals/*.json]
    #[arg(value_name = "FILE|ID")]
    cases: Option<String>,
    #[command(flatten)]
    catalog: CatalogArgs,
    /// Exit 1 if a share is under this percentage: hit@1 (the default), recall@5, delivered, silent or kept_out
    #[arg(long, value_name = "[METRIC=]PERCENT", value_parser = minimum)]
    min: Vec<(&'static str, f64)>,
    /// How sure asf has to be before it suggests anything [default: normal, or the config's]
    #[arg(long, value_enum)]
    sensitivity: Option<Sensitivity>,
    /// Score the first N prompts only
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Print the scores as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let routing = args.catalog.routing()?;
    let (Routing { router, view }, context) = (&routing, routing.context());
    let sensitivity = args.sensitivity.unwrap_or(view.settings.sensitivity);
    // A pin comes with every prompt, so it says nothing about any.
    let settings = Settings { sensitivity, pin: Vec::new(), ..view.settings.clone() };
    let mut report = Report::default();
    let mut cases = match args.cases.as_deref() {
        Some(file) if Path::new(file).is_file() => eval::from_file(Path::new(file), router)?,
        Some(id) => {
            let skill = router
                .skill(id)
                .with_context(|| format!("{id}: neither a file nor a skill; `asf list` shows the ids"))?;
            eval::from_examples([skill].into_iter(), &mut report)
        }
        None => eval::from_examples(router.skills(), &mut report),
    };
    report.skipped.iter().for_each(|skipped| message(format_args!("skipped: {skipped}")));
    cases.truncate(args.limit.unwrap_or(usize::MAX));
    ensure!(
        !cases.is_empty(),
        "no prompts to score; pass a JSON Lines file of {{\"query\", \"gold\"}}, or give skills an evals/*.json of {{\"query\", \"should_trigger\"}}"
    );
    let scores =
        eval::score(&cases, |task| routing.answer(settings.prompt(task).context(&context)), router.listing_tokens());
    if args.json {
        writeln!(stdout(), "{}", serde_json::to_string(&scores)?)?;
    } else {
        render(&mut stdout().lock(), &scores)?;
    }
    for (metric, least) in args.min {
        let (_, share) = scores
            .shares()
            .find(|&(name, _)| name == metric)
            .with_context(|| format!("no prompt tests {metric}; add some, or drop that --min"))?;
        ensure!(share >= least, "{metric} is {share:.1}, under the minimum of {least}");
    }
    Ok(ExitCode::SUCCESS)
}

fn minimum(text: &str) -> Result<(&'static str, f64), String> {
    let (metric, percent) = text.split_once('=').unwrap_or((Scores::SHARES[0], text));
    let metric = Scores::SHARES
        .into_iter()
        .find(|&known| known == metric)
        .ok_or_else(|| format!("the metrics are {}", Scores::SHARES.join(", ")))?;
    match percent.trim_end_matches('%').parse::<f64>() {
        // 0.9 is far likelier a mistake for 90 than a check that cannot fail.
        Ok(percent) if percent == 0.0 || (1.0..=100.0).contains(&percent) => Ok((metric, percent)),
        _ => Err("give a percentage from 1 to 100".to_owned()),
    }
}

fn render(out: &mut impl Write, scores: &Scores) -> io::Result<()> {
    for Miss { query, missing, unwanted, bundle } in &scores.misses {
        let (fault, ids) = if missing.is_empty() { ("unwanted", unwanted) } else { ("missing", missing) };
        let got = if bundle.is_empty() { "silence".to_owned() } else { bundle.join(", ") };
        writeln!(out, "{:?}\n    {fault}: {}; got: {got}", shorten(&one_line(query), 110), ids.join(", "))?;
    }
    let gap = if scores.misses.is_empty() { "" } else { "\n" };
    writeln!(out, "{gap}{}, {} missed", count(scores.prompts, "prompt"), scores.misses.len())?;
    scores.shares().try_for_each(|(name, share)| writeln!(out, "{name:10} {share:.1}%"))?;
    let (latency, tokens) = (&scores.latency_ms, &scores.tokens);
    writeln!(out, "latency    p50 {:.3} ms, p95 {:.3} ms, p99 {:.3} ms", latency.p50, latency.p95, latency.p99)?;
    writeln!(out, "tokens     about {} for each prompt, against {} to list every skill", tokens.routed, tokens.listing)
}
