//! Which skills have been used, from what the host keeps anyway. Only names and counts are cached.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use asf_core::listing::Use;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::places::path_key;
use crate::store::{self, Durability, Routing};
use crate::transcript::{self, Entry, Format, Stored};
use crate::{Host, Places};

const FOLDER: &str = "usage";
const KEPT: Duration = Duration::from_secs(30 * 24 * 3600);
/// Of the project's transcripts, and of everyone's, only this many of the latest are read.
const TRANSCRIPTS: usize = 50;
const MAX_BYTES_PER_TRANSCRIPT: u64 = 8 << 20;

/// The skills that one transcript has loaded so far.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Scanned {
    bytes: u64,
    loads: BTreeMap<String, u32>,
}

/// By id. `dir` is asf's folder, if the counts may be cached there.
pub fn read(host: &dyn Host, places: &Places, routing: &Routing, dir: Option<&Path>) -> HashMap<String, Use> {
    let folder = dir.map(|dir| store::cache_dir(dir).join(FOLDER));
    let file = folder.as_ref().map(|folder| folder.join(path_key(&places.config.join(places_key(places)))));
    if !routing.view.settings.usage {
        file.inspect(|file| _ = fs::remove_file(file));
        return HashMap::default();
    }
    let counted = host.usage_counts(places);
    let mut by_name = match host.transcripts() {
        Some(format) => from_transcripts(format, places, counted.is_none(), file.as_deref()),
        None => HashMap::default(),
    };
    folder.inspect(|folder| store::remove_older(folder, "", KEPT));
    // The host's own counts cover every project, and conversations whose transcripts are gone.
    for (name, everywhere) in counted.into_iter().flatten() {
        let used = by_name.entry(name).or_insert(everywhere);
        used.count = used.count.max(everywhere.count);
        used.days_since_last = used.days_since_last.min(everywhere.days_since_last);
    }
    let mut uses: HashMap<String, Use> = HashMap::default();
    for (id, used) in by_name.into_iter().filter_map(|(name, used)| Some((routing.id_of(&name)?, used))) {
        add(&mut uses, id, used);
    }
    uses
}

pub fn days_since(time: SystemTime) -> u32 {
    (time.elapsed().unwrap_or_default().as_secs() / (24 * 3600)) as u32
}

fn places_key(places: &Places) -> String {
    path_key(places.project_or_home())
}

fn from_transcripts(format: &Format, places: &Places, of_all: bool, cache: Option<&Path>) -> HashMap<String, Use> {
    let of_project = places.project.iter().flat_map(|project| (format.of_project)(places, project)).take(TRANSCRIPTS);
    let others = of_all.then(|| transcript::under(&(format.folder)(places))).into_iter().flatten().take(TRANSCRIPTS);
    let load = || serde_json::from_slice::<BTreeMap<String, Scanned>>(&fs::read(cache?).ok()?).ok();
    let (old, mut new, mut uses) = (load().unwrap_or_default(), BTreeMap::new(), HashMap::default());
    for (stored, is_of_project) in of_project.map(|stored| (stored, true)).chain(others.map(|stored| (stored, false))) {
        let key = path_key(&stored.path);
        if new.contains_key(&key) {
            continue;
        }
        let scanned = scan(format, &stored, old.get(&key));
        for (name, &count) in &scanned.loads {
            let in_project = if is_of_project { count } else { 0 };
            add(&mut uses, name, Use { count, in_project, days_since_last: days_since(stored.modified) });
        }
        new.insert(key, scanned);
    }
    if let Some(cache) = cache.filter(|_| new != old) {
        _ = store::replace(cache, &serde_json::to_vec(&new).expect("the keys are strings"), Durability::Cache);
    }
    uses
}

/// Reads only what has been appended since `earlier`.
fn scan(format: &Format, stored: &Stored, earlier: Option<&Scanned>) -> Scanned {
    let mut scanned = earlier.filter(|earlier| earlier.bytes <= stored.length).cloned().unwrap_or_default();
    let start = scanned.bytes.max(stored.length.saturating_sub(MAX_BYTES_PER_TRANSCRIPT));
    if start < stored.length
        && let Ok(found) = format.read(&stored.path, start, Some(format.load_cues))
    {
        scanned.bytes = found.end;
        for entry in found.rows.into_iter().flat_map(|row| row.entries) {
            if let Entry::Loaded(name) | Entry::Typed(name) = entry {
                *scanned.loads.entry(name).or_default() += 1;
            }
        }
    }
    scanned
}

fn add(uses: &mut HashMap<String, Use>, name: &str, more: Use) {
    let used = uses.entry(name.to_owned()).or_insert(Use { days_since_last: u32::MAX, ..Use::default() });
    used.count = used.count.saturating_add(more.count);
    used.in_project += more.in_project;
    used.days_since_last = used.days_since_last.min(more.days_since_last);
}
