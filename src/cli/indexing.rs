//! What the terminal shows of building an index: its progress, and the files that were at fault.

use asf_core::catalog::Report;
use asf_core::index::Index;
use asf_hosts::store::Recipe;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::print::message;

/// Without `--verbose`, this many problems and this many warnings are listed.
const LISTED: usize = 10;

/// The bar draws on stderr, and only at a terminal.
pub fn build_with_progress(recipe: &Recipe<'_>) -> anyhow::Result<Index> {
    let scan = recipe.scan()?;
    let style = ProgressStyle::with_template("Indexing {bar:30} {pos}/{len} files")?;
    let bar = ProgressBar::new(scan.files.len() as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    Ok(recipe.build_strictly(scan, &|| bar.inc(1))?)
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
