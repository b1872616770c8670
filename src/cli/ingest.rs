//! `asf ingest`.

use std::collections::BTreeMap;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::print::{count, message};
use crate::catalog::{Origin, Relation, Report, Scan, Source};
use crate::index::{FILE_NAME, Index};
use crate::store;

/// Without `--verbose`, this many problems and this many warnings are listed.
const LISTED: usize = 10;

/// Compile skills, manifests and notes into an index
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  asf ingest\n  asf ingest --sources ./skills tools.json --out ~/.asf")]
pub struct Args {
    /// One more source
    path: Option<PathBuf>,
    /// Folders or files to read, in order of precedence [default: the hosts' skill folders]
    #[arg(long, value_name = "PATH", num_args = 1..)]
    sources: Vec<PathBuf>,
    /// The folder for the index [default: $ASF_INDEX_DIR, ~/.asf if it exists, or the platform's]
    #[arg(long, visible_alias = "index-dir", value_name = "DIR")]
    out: Option<PathBuf>,
    /// List every skipped file and every warning
    #[arg(long, short)]
    verbose: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let started = Instant::now();
    let dir = args.out.as_deref().map_or_else(store::default_index_dir, |dir| Ok(store::expand_tilde(dir)))?;
    let index = build_with_progress(&sources(args.sources.iter().chain(&args.path)))?;
    index.save(&dir)?;
    let report = index.report();
    list_problems(&report, args.verbose);
    summarize(&index, &report, &dir, started.elapsed())?;
    Ok(ExitCode::SUCCESS)
}

pub fn sources<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<Source> {
    paths.into_iter().map(|path| Source::new(store::expand_tilde(path))).collect()
}

/// The bar draws on stderr, and only at a terminal.
pub fn build_with_progress(sources: &[Source]) -> anyhow::Result<Index> {
    let scan = Scan::new(sources)?;
    let style = ProgressStyle::with_template("Indexing {bar:30} {pos}/{len} files")?;
    let bar = ProgressBar::new(scan.files.len() as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    Ok(store::build(scan, &|| bar.inc(1))?)
}

pub fn list_problems(report: &Report, verbose: bool) {
    let skipped = report.skipped.iter().filter(|skipped| verbose || skipped.reason.is_problem());
    let skipped: Vec<_> = skipped.map(|skipped| format!("skipped: {skipped}")).collect();
    let warnings: Vec<_> = report.warnings.iter().map(|warning| format!("warning: {warning}")).collect();
    for lines in [skipped, warnings] {
        let listed = if verbose { lines.len() } else { lines.len().min(LISTED) };
        lines[..listed].iter().for_each(message);
        if listed < lines.len() {
            message(format_args!("and {} more; `asf ingest --verbose` lists them", lines.len() - listed));
        }
    }
}

fn summarize(index: &Index, report: &Report, dir: &Path, elapsed: Duration) -> std::io::Result<()> {
    let edges =
        (0..index.len()).flat_map(|skill| index.edges(skill)).map(|(_, edge)| match (edge.relation, edge.origin) {
            (Relation::DependsOn, _) => "hard",
            (Relation::ConflictsWith | Relation::SimilarTo, _) => "exclusive",
            (Relation::FeedsInto, _) => "flow",
            (Relation::Related, Origin::Inferred) => "inferred",
            (Relation::Related, _) => "soft",
        });
    let mut out = stdout().lock();
    writeln!(out, "Indexed {} in {elapsed:.0?}: {}", count(index.len(), "skill"), dir.join(FILE_NAME).display())?;
    let hint = if report.skipped.is_empty() { "" } else { "; --verbose lists them" };
    writeln!(out, "Skipped {}{hint}", tally(report.skipped.iter().map(|skipped| skipped.reason)))?;
    writeln!(out, "Edges   {}", tally(edges))
}

/// `5 (3 hard, 2 soft)`.
fn tally<Kind: Ord + std::fmt::Display>(items: impl Iterator<Item = Kind>) -> String {
    let mut counts = BTreeMap::<Kind, usize>::new();
    items.for_each(|kind| *counts.entry(kind).or_default() += 1);
    let parts: Vec<_> = counts.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
    if parts.is_empty() { "0".to_owned() } else { format!("{} ({})", counts.values().sum::<usize>(), parts.join(", ")) }
}
