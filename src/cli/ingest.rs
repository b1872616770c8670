//! `asf ingest`.

use std::collections::BTreeMap;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use asf_core::catalog::{Origin, Relation, Report, Source};
use asf_core::index::{FILE_NAME, Index};
use asf_core::route::Router;
use asf_hosts::general::{self, Hosts};
use asf_hosts::store;
use asf_hosts::{Saving, Synced, sync};

use super::catalog_args::index_dir;
use super::indexing::{build_with_progress, list_problems};
use super::live;
use super::print::{count, message, warn};

/// Compile skills, manifests and notes into an index
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  asf ingest\n  asf ingest --sources ./skills tools.json --out ~/.asf")]
pub struct Args {
    /// One more source
    path: Option<PathBuf>,
    /// Folders, files or mcp://HOST:PORT to read, in order of precedence [default: those named before, and the hosts' skill folders]
    #[arg(long, value_name = "PATH", num_args = 1..)]
    sources: Vec<PathBuf>,
    /// Sources to read after those that the index has already
    #[arg(long, value_name = "PATH", num_args = 1..)]
    add: Vec<PathBuf>,
    /// Start the MCP servers of a host's settings file, and add their tools
    #[arg(long, value_name = "FILE", num_args = 1..)]
    mcp: Vec<PathBuf>,
    /// The folder for the index [default: $ASF_INDEX_DIR, ~/.asf if it exists, or the platform's]
    #[arg(long, visible_alias = "index-dir", value_name = "DIR")]
    out: Option<PathBuf>,
    /// List every skipped file and every warning
    #[arg(long, short)]
    verbose: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let started = Instant::now();
    let dir = index_dir(args.out.as_deref())?;
    let (earlier_home, mut earlier) = (store::default_index_dir().ok(), sources_in(&dir));
    let given = live::sources(args.sources.iter().chain(&args.path), &dir)?;
    let added = [live::sources(&args.add, &dir)?, live::configured(&args.mcp, &dir)?].concat();
    let remembered = if given.is_empty() { earlier.clone() } else { Vec::new() };
    let is_bare = given.is_empty() && added.is_empty();
    // Someone who has only ever named sources of their own for another folder wants those again.
    let takes_all = is_bare && (remembered.is_empty() || general::is_own_folder(&dir));
    let hosts = if takes_all { Hosts::All } else { Hosts::Among(&remembered) };
    let kept = general::added_among(&remembered);
    let index =
        build_with_progress(&general::recipe(&dir, given.into_iter().chain(kept).chain(added).collect(), hosts))?;

    let Synced { routing, problems } = general::with_project(&dir, index.clone())?;
    let mut report = Report::default();
    routing.router.layers().for_each(|layer| report.append(layer.report()));
    list_problems(&report, args.verbose);
    general::ensure_skills(&routing.router)?;
    store::save(&index, &dir)?;
    if general::is_own_folder(&dir) {
        // A new `~/.asf` takes the place of the platform's folder.
        earlier
            .extend(earlier_home.filter(|home| !general::is_own_folder(home)).iter().flat_map(|home| sources_in(home)));
        // Conversations that are under way see the change too.
        for (host, places) in general::installed() {
            sync(host, &places, &dir, Saving::ToDisk)?;
        }
    }
    problems.iter().for_each(warn);
    let now = index.meta().sources;
    for source in
        earlier.iter().filter(|source| store::added_by_user(source) && !now.iter().any(|kept| kept.path == source.path))
    {
        message(format_args!("note: {} is no longer a source; `--add` brings it back", source.path.display()));
    }
    summarize(&routing.router, &report, &dir, started.elapsed())?;
    Ok(ExitCode::SUCCESS)
}

fn sources_in(dir: &Path) -> Vec<Source> {
    store::remembered_sources(dir, &Index::open(dir))
}

fn summarize(router: &Router, report: &Report, dir: &Path, elapsed: Duration) -> std::io::Result<()> {
    let edges = router.layers().flat_map(|index| (0..index.len()).flat_map(|skill| index.edges(skill))).map(
        |(_, edge)| match (edge.relation, edge.origin) {
            (Relation::DependsOn, _) => "hard",
            (Relation::ConflictsWith | Relation::SimilarTo, _) => "exclusive",
            (Relation::FeedsInto, _) => "flow",
            (Relation::Related, Origin::Inferred) => "inferred",
            (Relation::Related, _) => "soft",
        },
    );
    let mut out = stdout().lock();
    writeln!(
        out,
        "Indexed {} in {elapsed:.0?}: {}",
        count(router.layers().map(Index::len).sum(), "skill"),
        dir.join(FILE_NAME).display()
    )?;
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
