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
use asf_hosts::store::{self, Recipe};
use asf_hosts::{Saving, sync};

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
    let given = live::sources(args.sources.iter().chain(&args.path), &dir)?;
    let added = [live::sources(&args.add, &dir)?, live::configured(&args.mcp, &dir)?].concat();
    let (earlier, index, synced) = loop {
        let stored = sources_in(&dir);
        // A new `~/.asf` takes the place of the platform's folder, and takes over its sources.
        let is_moving = stored.is_empty() && store::becomes_default(&dir);
        let mut earlier = if is_moving { sources_in(&store::default_index_dir()?) } else { stored.clone() };
        earlier.retain(|source| !live::is_withdrawn(source, &dir));
        let index = build_with_progress(&recipe(&dir, &earlier, &given, &added))?;
        let synced = general::with_project(&dir, index.clone())?;
        if let Err(error) = general::ensure_skills(&synced.routing.router) {
            list_problems(&report_of(&synced.routing.router), args.verbose);
            return Err(error);
        }
        if store::save_unless_changed(&index, &dir, &stored)? {
            break (earlier, index, synced);
        }
    };
    let report = report_of(&synced.routing.router);
    list_problems(&report, args.verbose);
    if general::is_own_folder(&dir) {
        // Conversations that are under way see the change too.
        for (host, places) in general::installed() {
            sync(host, &places, &dir, Saving::ToDisk)?;
        }
    }
    synced.problems.iter().for_each(warn);
    let now = index.meta().sources;
    for source in store::added_sources(&earlier).iter().filter(|source| !now.iter().any(|it| it.path == source.path)) {
        message(format_args!("note: {} is no longer a source; `--add` brings it back", source.path.display()));
    }
    summarize(&synced.routing.router, &report, &dir, started.elapsed())?;
    Ok(ExitCode::SUCCESS)
}

/// The `given` sources replace the `earlier` ones, and the `added` ones follow.
fn recipe(dir: &Path, earlier: &[Source], given: &[Source], added: &[Source]) -> Recipe<'static> {
    let kept = if given.is_empty() { earlier } else { &[] };
    // Someone who has only ever named sources of their own for another folder wants those again.
    let takes_all = given.is_empty() && added.is_empty() && (kept.is_empty() || general::is_own_folder(dir));
    let hosts = if takes_all { Hosts::All } else { Hosts::Among(kept) };
    general::recipe(dir, [given, &store::added_sources(kept), added].concat(), hosts)
}

fn report_of(router: &Router) -> Report {
    let mut report = Report::default();
    router.layers().for_each(|layer| report.append(layer.report()));
    report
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
