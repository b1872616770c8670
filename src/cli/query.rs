//! `asf query`.

use std::io::{BufRead, Write, stdin, stdout};
use std::process::ExitCode;

use serde::Deserialize;

use super::catalog_args::CatalogArgs;
use super::print::message;
use super::render;
use crate::route::{Answer, Query, Router, Sensitivity};

/// Show what a hook would suggest for a task, silence included
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  asf query \"review this pull request\" --explain\n  asf query \"pdf\" --search --json"
)]
pub struct Args {
    /// The prompt to route
    #[arg(required_unless_present = "batch", conflicts_with = "batch")]
    task: Option<String>,
    #[command(flatten)]
    catalog: CatalogArgs,
    /// The estimated tokens that the bundle may take
    #[arg(long, value_name = "TOKENS", default_value_t = Query::DEFAULT_BUDGET)]
    budget: usize,
    /// The most skills to suggest, not counting their prerequisites
    #[arg(long, value_name = "N", default_value_t = Query::DEFAULT_MAX_SKILLS)]
    max_skills: usize,
    /// Give the best matches even where a hook would stay silent
    #[arg(long)]
    search: bool,
    /// How sure asf has to be before it suggests anything
    #[arg(long, value_enum, default_value_t, conflicts_with = "search")]
    sensitivity: Sensitivity,
    /// Print the answer as JSON
    #[arg(long, group = "output")]
    json: bool,
    /// Show which words earned each score, and why asf spoke or stayed silent
    #[arg(long, group = "output", conflicts_with = "batch")]
    explain: bool,
    /// Read {"query": …} on each line of stdin, and print one JSON answer for each
    #[arg(long)]
    batch: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let router = args.catalog.open()?;
    let Some(task) = &args.task else { return batch(&args, &router) };
    let answer = router.find(args.query(task));
    let mut out = stdout().lock();
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&answer)?)?;
    } else {
        render::answer(&mut out, &answer)?;
        answer.warnings.iter().for_each(|warning| message(format_args!("warning: {warning}")));
    }
    Ok(ExitCode::SUCCESS)
}

/// A line that cannot be read gets an empty answer with an `error`, so that answers stay in step.
fn batch(args: &Args, router: &Router) -> anyhow::Result<ExitCode> {
    #[derive(Deserialize)]
    struct Line {
        query: String,
    }
    let mut code = ExitCode::SUCCESS;
    let mut out = stdout().lock();
    for (number, line) in (1..).zip(stdin().lock().split(b'\n')) {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        let line = line.trim_start_matches('\u{FEFF}').trim();
        match serde_json::from_str::<Line>(line) {
            Ok(line) => writeln!(out, "{}", serde_json::to_string(&router.find(args.query(&line.query)))?)?,
            Err(_) if line.is_empty() => {}
            Err(_) => {
                let error = format!("line {number} of stdin is not a JSON object with a \"query\" string");
                message(format_args!("error: {error}"));
                let mut answer = serde_json::to_value(Answer::default())?;
                answer["error"] = error.into();
                writeln!(out, "{answer}")?;
                code = ExitCode::FAILURE;
            }
        }
    }
    Ok(code)
}

impl Args {
    fn query<'a>(&self, task: &'a str) -> Query<'a> {
        let query = Query::new(task).budget(self.budget).max_skills(self.max_skills);
        let query = if self.search { query } else { query.sensitivity(self.sensitivity) };
        if self.explain { query.explained() } else { query }
    }
}
