//! Rewrites paths for a reader that has the skills mounted somewhere else.

use std::path::{Path, PathBuf};
use std::str::FromStr;

/// `FROM=TO`, or `TO` alone for the deepest folder that holds every source.
#[derive(Debug, Clone)]
pub struct Root {
    from: Option<PathBuf>,
    to: PathBuf,
}

/// Pairs of prefixes, the longest first.
pub struct Roots(Vec<(PathBuf, PathBuf)>);

impl FromStr for Root {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (from, to) = text.split_once('=').map_or((None, text), |(from, to)| (Some(Path::new(from)), to));
        if to.is_empty() || from.is_some_and(|from| !from.has_root()) {
            return Err("write DIR, or FROM=TO where FROM is an absolute path");
        }
        Ok(Self { from: from.map(Path::to_owned), to: to.into() })
    }
}

impl Roots {
    pub fn new(roots: &[Root], sources: &[PathBuf]) -> Self {
        let pair = |root: &Root| Some((root.from.clone().or_else(|| common_folder(sources))?, root.to.clone()));
        let mut pairs: Vec<_> = roots.iter().filter_map(pair).collect();
        pairs.sort_by_key(|(from, _)| std::cmp::Reverse(from.components().count()));
        Self(pairs)
    }

    pub fn rewrite(&self, path: &Path) -> PathBuf {
        let moved = |(from, to): &(PathBuf, PathBuf)| Some(to.iter().chain(path.strip_prefix(from).ok()?).collect());
        self.0.iter().find_map(moved).unwrap_or_else(|| path.to_owned())
    }
}

/// The sources may not exist here, so a file is known by its name.
fn common_folder(sources: &[PathBuf]) -> Option<PathBuf> {
    let is_file = |path: &Path| path.extension().is_some_and(|end| ["json", "jsonl", "md"].iter().any(|it| end == *it));
    let holds_all = |folder: &&Path| !is_file(folder) && sources.iter().all(|source| source.starts_with(folder));
    sources.first()?.ancestors().find(holds_all).map(Path::to_owned)
}
