//! The index of the skills that ship inside a host, and so have no file that asf could read.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use asf_core::catalog::{Catalog, Format, INDEXER_STAMP, Manifest, Report, Skill};
use asf_core::error::Result;
use asf_core::index::{Index, compile};
use serde::Deserialize;

/// The index, if the host has one. Most prompts have no use for it, so the hook opens it only on demand.
#[derive(Debug, Clone, Default)]
pub struct Bundled {
    dir: Option<PathBuf>,
    index: OnceLock<Option<Index>>,
}

impl Bundled {
    pub fn loaded(index: Option<Index>) -> Self {
        Self { dir: None, index: index.into() }
    }

    pub fn stored_in(dir: Option<PathBuf>) -> Self {
        Self { dir, index: OnceLock::new() }
    }

    pub fn index(&self) -> Option<&Index> {
        self.index.get_or_init(|| Index::open_unverified(self.dir.as_ref()?).ok()).as_ref()
    }
}

#[derive(Deserialize)]
struct Entry {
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
    let skill = |Entry { name, description, topics }| Skill {
        // The router suggests no manual-only skill, nor a weaker lookalike where one leads.
        manifest: Manifest { id: name.clone(), name, description, manual_only: true, ..Manifest::default() },
        format: Format::Folder,
        body: topics,
        ..Skill::default()
    };
    let bundled: Vec<Entry> = serde_json::from_str(list).expect("the list is compiled in");
    compile(Catalog::new(Vec::new(), bundled.into_iter().map(skill).collect(), Report::default()), fingerprint(list))
}

fn fingerprint(list: &str) -> u32 {
    crc32fast::hash(list.as_bytes()) ^ INDEXER_STAMP
}
