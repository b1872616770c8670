//! The index of the skills that ship inside a host, and so have no file that asf could read.

use std::path::Path;

use asf_core::catalog::{Catalog, Format, INDEXER_STAMP, Manifest, Report, Skill};
use asf_core::error::Result;
use asf_core::index::{Index, compile};
use serde::Deserialize;

#[derive(Deserialize)]
struct Bundled {
    name: String,
    description: String,
    /// Stands in for the body.
    topics: String,
}

/// The index in `dir`, if it is that of `list`.
pub fn open(dir: &Path, list: &str) -> Option<Index> {
    Index::open(dir).ok().filter(|index| index.meta().fingerprint == fingerprint(list))
}

/// `list` is a JSON array of objects with a `name`, a `description` and `topics`.
pub fn build(list: &str) -> Result<Index> {
    let skill = |Bundled { name, description, topics }| Skill {
        // The router suggests no manual-only skill, nor a weaker lookalike where one leads.
        manifest: Manifest { id: name.clone(), name, description, manual_only: true, ..Manifest::default() },
        format: Format::Folder,
        body: topics,
        ..Skill::default()
    };
    let bundled: Vec<Bundled> = serde_json::from_str(list).expect("the list is compiled in");
    compile(Catalog::new(Vec::new(), bundled.into_iter().map(skill).collect(), Report::default()), fingerprint(list))
}

fn fingerprint(list: &str) -> u32 {
    crc32fast::hash(list.as_bytes()) ^ INDEXER_STAMP
}
