//! `asf measure`: how well a repository's skills and tools can be found. Serialized, a [`Measurement`] is its JSON.

mod collisions;
mod communities;
mod cost;
mod discover;
mod duplicates;
mod prompts;
mod scorecard;
mod similar;
mod structure;
mod summaries;

use std::path::Path;

use asf_core::catalog::Catalog;
use asf_core::error::Result;
use asf_core::index::compile;
use asf_core::route::Router;
use foldhash::HashMap;
use serde::Serialize;

pub use self::cost::Cost;
use self::discover::Discovered;
pub use self::scorecard::Scorecard;
pub use self::structure::Structure;
use super::corpus::Corpus;
use super::finding::Finding;
use super::scope::{Loaded, Scope};
use super::validate;

#[derive(Serialize)]
pub struct Measurement {
    pub path: String,
    pub cost: Cost,
    /// Worst first.
    pub findings: Vec<Finding>,
    pub collisions: Vec<collisions::Collision>,
    pub near_duplicates: Vec<duplicates::NearDuplicate>,
    pub prompts: prompts::Trial,
    pub graph: Structure,
    /// Worst first.
    pub skills: Vec<Scorecard>,
    /// Source files and registrations whose tools are not counted, each with the reason.
    pub not_read: Vec<String>,
}

/// Paths in the result are relative to its `path`.
pub fn measure(scope: Scope) -> Result<Measurement> {
    let (Loaded { catalog, extras, listed, .. }, root, code, not_read) = match scope {
        Scope::Paths(paths) => {
            let (sources, Discovered { root, skills, report, code, not_read }) = discover::discover(&paths)?;
            let extras = validate::scanned_extras(&report, &sources);
            (
                Loaded { catalog: Catalog::new(sources, skills, report), extras, ..Loaded::default() },
                root,
                code,
                not_read,
            )
        }
        Scope::Loaded(loaded) => {
            let root = discover::common_root(loaded.catalog.skills.iter().filter_map(|skill| skill.path.parent()));
            (loaded, root, HashMap::default(), Vec::new())
        }
    };
    let copy = Catalog { skills: catalog.skills.clone(), ..Catalog::default() };
    let (index, corpus) = rayon::join(|| compile(copy, 0), || Corpus::new(catalog, &code));
    let router = Router::new(index?);

    let mut findings = validate::check(&corpus, &extras);
    let mut skills = scorecard::score(&corpus, &findings);
    let summaries = summaries::Summaries::new(corpus.skills());
    let near_duplicates = duplicates::near_duplicates(&corpus, &summaries, &mut findings);
    let rivals = collisions::Rivals { corpus: &corpus, summaries: &summaries, router: &router };
    let collisions = rivals.collisions(&near_duplicates, &mut findings);
    let prompts = prompts::try_prompts(&corpus, &summaries, &router, &mut findings);
    findings.sort_by(|a, b| a.worst_first(b).then_with(|| a.by_place(b)));

    let base = if root.is_dir() { &root } else { root.parent().unwrap_or(&root) };
    let paths =
        findings.iter_mut().map(|finding| &mut finding.path).chain(skills.iter_mut().map(|skill| &mut skill.path));
    for path in paths {
        *path = Path::new(path).strip_prefix(base).unwrap_or(Path::new(path)).to_string_lossy().into_owned();
    }
    Ok(Measurement {
        path: root.to_string_lossy().into_owned(),
        cost: cost::cost(&corpus, &router, &listed),
        graph: structure::describe(&corpus, &summaries),
        findings,
        collisions,
        near_duplicates,
        prompts,
        skills,
        not_read,
    })
}

/// To two places, so that JSON shows no more precision than there is.
fn rounded(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}
