//! `asf measure`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use asf_audit::measure::measure;
use asf_core::Error;
use asf_hosts::store::expand_tilde;

use super::scope::ScopeArgs;
use super::{page, summary};
use crate::cli::print::message;

/// Report how well a repository's skills and tools can be found, and what they cost
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  asf measure\n  asf measure --host claude --html report.html")]
pub struct Args {
    #[command(flatten)]
    scope: ScopeArgs,
    /// Print everything as JSON
    #[arg(long)]
    json: bool,
    /// Also write one self-contained page, with the graph and sortable findings
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(args: Args, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    let measurement = measure(args.scope.resolve()?)?;
    if let Some(file) = args.html.as_deref().map(expand_tilde) {
        std::fs::write(&file, page::render(&measurement)?).map_err(Error::at(&file))?;
        message(format_args!("Wrote {}", file.display()));
    }
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&measurement)?)?;
    } else {
        summary::write(out, &measurement)?;
    }
    Ok(ExitCode::SUCCESS)
}
