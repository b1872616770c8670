//! Saves an index, and rebuilds one that is stale, damaged or from another release.

use std::fs;
use std::path::Path;
use std::time::Duration;

use asf_core::catalog::{Layout, Source};
use asf_core::error::{Error, Result};
use asf_core::index::Index;
use serde::{Deserialize, Serialize};

use super::files::{Durability, lock, remove_older, replace};
use super::problem::Problem;
use super::recipe::Recipe;

/// A second copy of an index's sources, for when the index itself cannot be read.
const SOURCES_FILE: &str = "sources.json";
const SOURCES_FORMAT: u32 = 1;

/// No write takes this long, so a temporary file of this age is from a process that was killed.
const ABANDONED: Duration = Duration::from_secs(600);

#[derive(Serialize, Deserialize)]
struct SourcesFile {
    format: u32,
    sources: Vec<Source>,
}

/// Whether the user named this source to `asf ingest`. The hosts' and the config's are optional.
pub fn added_by_user(source: &Source) -> bool {
    source.layout == Layout::Anything && !source.optional
}

/// The sources of the index in `dir`, which is `opened`, even if it is damaged or gone.
pub fn remembered_sources(dir: &Path, opened: &Result<Index>) -> Vec<Source> {
    let spare = || serde_json::from_slice::<SourcesFile>(&fs::read(dir.join(SOURCES_FILE)).ok()?).ok();
    match opened {
        Ok(index) => index.meta().sources,
        Err(_) => spare().map(|file| file.sources).unwrap_or_default(),
    }
}

/// Those of `sources` that the user named.
pub fn added_sources(sources: &[Source]) -> Vec<Source> {
    sources.iter().filter(|source| added_by_user(source)).cloned().collect()
}

/// Writes `index` into `dir` and returns true, unless another process has changed the user's sources there since they
/// were `earlier`. Building takes no lock, so this is what keeps two runs of `asf ingest --add` from losing a source.
pub fn save_unless_changed(index: &Index, dir: &Path, earlier: &[Source]) -> Result<bool> {
    let _lock = lock(dir);
    if added_sources(&remembered_sources(dir, &Index::open(dir))) != added_sources(earlier) {
        return Ok(false);
    }
    write(index, dir).map(|()| true)
}

/// Builds the index in `dir` from `recipe`, even if its sources look unchanged.
pub fn rebuild(dir: &Path, opened: &Result<Index>, recipe: &Recipe<'_>) -> Result<()> {
    let index = recipe.build_again(recipe.scan()?, opened.as_ref().ok())?;
    save_unless_changed(&index, dir, &remembered_sources(dir, opened)).map(drop)
}

/// The index of `recipe`: `opened` if that is current, else a new one, which is saved in `dir`. Where it
/// cannot be built the old one serves, as one from another machine has to; where it cannot be saved it
/// serves from memory. Either way the reason joins `problems`.
pub fn refresh(dir: &Path, opened: Result<Index>, recipe: &Recipe<'_>, problems: &mut Vec<Problem>) -> Result<Index> {
    let scan = match (recipe.scan(), &opened) {
        (Ok(scan), Ok(index)) if recipe.is_up_to_date(index, &scan) => return opened,
        (Ok(scan), _) => scan,
        (Err(error), Ok(_)) => {
            problems.push(Problem::Stale(error));
            return opened;
        }
        (Err(error), Err(_)) => return Err(error),
    };
    let _lock = lock(dir);
    // Of many conversations that start at once, one builds. And what `asf ingest` wrote meanwhile stays.
    let latest = Index::open(dir);
    let is_replaced =
        |latest: &Index| opened.as_ref().ok().is_none_or(|old| old.meta().sources != latest.meta().sources);
    match latest {
        Ok(latest) if recipe.is_up_to_date(&latest, &scan) => Ok(latest),
        Ok(latest) if is_replaced(&latest) => recipe.build_again(scan, opened.as_ref().ok()),
        _ => recipe
            .build_again(scan, opened.as_ref().ok())
            .inspect(|index| problems.extend(write(index, dir).err().map(Problem::Unsaved))),
    }
}

fn write(index: &Index, dir: &Path) -> Result<()> {
    remove_older(dir, ".index-", ABANDONED);
    index.save(dir)?;
    let path = dir.join(SOURCES_FILE);
    let file = SourcesFile { format: SOURCES_FORMAT, sources: index.meta().sources };
    let bytes = serde_json::to_vec_pretty(&file).expect("sources have string keys");
    if fs::read(&path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    replace(&path, &bytes, Durability::Lasting).map_err(Error::at(&path))
}
