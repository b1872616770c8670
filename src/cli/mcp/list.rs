//! `asf list`.

use std::io::{BufWriter, Write, stdout};
use std::process::ExitCode;

use super::ViewArgs;

/// A longer id shifts only its own row.
const MAX_ID_COLUMN: usize = 32;

/// List the skills and tools of the catalog by category
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  asf list\n  asf list --category security --json")]
pub struct Args {
    #[command(flatten)]
    view: ViewArgs,
    /// List only this category
    #[arg(long, value_name = "NAME")]
    category: Option<String>,
    /// Skip this many
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
    /// At most this many [default: all]
    #[arg(long, value_name = "N")]
    limit: Option<std::num::NonZeroUsize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let limit = args.limit.map_or(usize::MAX, usize::from);
    let listing = args.view.open()?.list(args.category.as_deref(), args.offset, limit)?;
    let mut out = BufWriter::new(stdout().lock());
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&listing)?)?;
    } else {
        let shows_origins = listing.skills.iter().any(|row| !row.origin.is_user());
        for rows in listing.skills.chunk_by(|a, b| a.category == b.category) {
            let width = rows.iter().map(|row| row.id.chars().count()).max().unwrap_or(0).min(MAX_ID_COLUMN);
            writeln!(out, "{}", rows[0].category)?;
            for row in rows {
                let origin = if shows_origins { format!("{:9}", row.origin.kind()) } else { String::new() };
                writeln!(out, "  {:width$}  {origin}{}", row.id, row.description)?;
            }
        }
        if let Some(next) = listing.next {
            writeln!(out, "and {} more, from --offset {next}", listing.total - next)?;
        }
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
