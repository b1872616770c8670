//! The commands that examine a catalog.

mod graph;
mod measure;
mod page;
mod sarif;
mod scope;
mod stats;
mod summary;
mod validate;

use std::io::{BufWriter, Write, stdout};
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    Validate(validate::Args),
    Measure(measure::Args),
    Graph(graph::Args),
    Stats(stats::Args),
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    let mut out = BufWriter::new(stdout().lock());
    let code = match command {
        Command::Validate(args) => validate::run(args, &mut out),
        Command::Measure(args) => measure::run(args, &mut out),
        Command::Graph(args) => graph::run(args, &mut out),
        Command::Stats(args) => stats::run(args, &mut out),
    }?;
    out.flush()?;
    Ok(code)
}

const LINT_ONLY: &str = "The safety rules are a lint and no guarantee: read a stranger's skill before you install it.";

/// The first `shown` lines, indented, and how many were left out.
fn first_few(
    out: &mut impl Write,
    shown: usize,
    mut lines: impl ExactSizeIterator<Item = String>,
) -> std::io::Result<()> {
    lines.by_ref().take(shown).try_for_each(|line| writeln!(out, "  {line}"))?;
    if lines.len() > 0 { writeln!(out, "  and {} more", lines.len()) } else { Ok(()) }
}
