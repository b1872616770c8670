//! Builds an index, and rebuilds one whose sources have changed.

use std::path::Path;

use crate::catalog::{Catalog, Scan, Source};
use crate::error::Result;
use crate::index::{Index, compile};

/// Reads and compiles the files of a scan, calling `on_file` after each.
pub fn build(scan: Scan, on_file: &(dyn Fn() + Sync)) -> Result<Index> {
    // Taken first, so that a file which changes while it is read makes the index stale.
    let fingerprint = scan.fingerprint();
    compile(Catalog::read(scan, Vec::new(), on_file)?, fingerprint)
}

/// The index in `dir`, rebuilt first if its sources have changed. Where that fails the old one serves,
/// as one built on another machine has to, and `on_stale` is told why.
pub fn open_fresh(dir: &Path, on_stale: impl FnOnce(crate::Error)) -> Result<Index> {
    let index = Index::open(dir)?;
    let meta = index.meta();
    let is_current =
        |scan: &Scan| meta.sources.is_empty() || scan.fingerprint() == meta.fingerprint && index.has_current_analyzer();
    let rebuilt = Scan::new(&meta.sources).and_then(|scan| {
        if is_current(&scan) {
            return Ok(None);
        }
        let rebuilt = build(Scan { sources: scan.sources.iter().map(may_be_empty).collect(), ..scan }, &|| ())?;
        rebuilt.save(dir)?;
        Ok(Some(rebuilt))
    });
    Ok(rebuilt.map_err(on_stale).ok().flatten().unwrap_or(index))
}

/// Deleting the last skill of a folder is a change like any other.
fn may_be_empty(source: &Source) -> Source {
    Source { optional: true, ..source.clone() }
}
