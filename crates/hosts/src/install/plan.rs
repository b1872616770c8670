//! Collects the edits of an install, works out each file's new contents, and writes them.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};
use asf_core::error::Error;

use super::edit::{Contents, Edit, apply};
use super::record::{FileRecord, Record};
use super::{Setup, json};
use crate::store::{Durability, replace, stable_hash};
use crate::{Host, Places};

const MAX_FILE_BYTES: u64 = 64 << 20;

/// What one install should leave on disk. Nothing is written before [`Prepared::commit`].
pub struct Plan {
    record_path: PathBuf,
    old: Option<Record>,
    new: Record,
    wanted: Vec<(PathBuf, Vec<Edit>)>,
    allows_comments: bool,
    /// What the user should know afterwards.
    pub notes: Vec<String>,
}

/// A plan whose every file has been read and edited in memory.
pub struct Prepared {
    record_path: PathBuf,
    old: Option<Record>,
    new: Option<Record>,
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
}

/// One file's contents; none where it does not exist.
pub struct Change {
    pub path: PathBuf,
    pub before: Contents,
    pub after: Contents,
}

impl Plan {
    /// An empty plan, to replace the install that has the scope of `setup`.
    pub fn new(setup: &Setup<'_>) -> anyhow::Result<Self> {
        Self::with_record(setup.host, setup.places, Record::new(setup))
    }

    fn with_record(host: &dyn Host, places: &Places, new: Record) -> anyhow::Result<Self> {
        let record_path = Record::path(places, new.options.project.as_deref());
        let (old, allows_comments) = (Record::load(&record_path)?, host.allows_comments());
        Ok(Self { record_path, old, new, wanted: Vec::new(), allows_comments, notes: Vec::new() })
    }

    /// The plan that gave `record`, with each edit passed through `amend`.
    pub fn amended(
        host: &dyn Host,
        places: &Places,
        record: &Record,
        amend: impl Fn(&Edit) -> Edit,
    ) -> anyhow::Result<Self> {
        let mut plan = Self::with_record(host, places, record.clone())?;
        record.edits().for_each(|(path, edits)| plan.edit(path.to_owned(), edits.iter().map(&amend)));
        Ok(plan)
    }

    /// Files are written in the order in which they are first named.
    pub fn edit(&mut self, path: PathBuf, edits: impl IntoIterator<Item = Edit>) {
        match self.wanted.iter_mut().find(|(other, _)| *other == path) {
            Some((_, earlier)) => earlier.extend(edits),
            None => self.wanted.push((path, edits.into_iter().collect())),
        }
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Says that the model will lack some of the host's listing even if the hook does not run.
    pub fn hides_skills(&mut self) {
        self.new.hides_skills = true;
    }

    /// Records that the hook runs this `asf-hook`, or `asf hook` if there is none.
    pub fn set_hook_executable(&mut self, path: Option<PathBuf>) {
        self.new.hook_executable = path;
    }

    /// The install that this one replaces.
    pub fn previous(&self) -> Option<&Record> {
        self.old.as_ref()
    }

    /// What the file would hold without asf.
    pub fn original(&self, path: &Path) -> anyhow::Result<Contents> {
        self.revert(path, read(path)?.as_deref())
    }

    /// Whether the file holds already what the plan wants of it so far.
    pub fn is_in_place(&self, path: &Path) -> bool {
        let holds = |edits: &[Edit]| {
            let contents = read(path).ok()?;
            Some(apply(path, contents.as_deref(), edits).ok()?.0 == contents)
        };
        self.wanted.iter().filter(|(other, _)| other == path).all(|(_, edits)| holds(edits) == Some(true))
    }

    /// Fails, with nothing changed, if any file cannot be read or edited.
    pub fn prepare(mut self) -> anyhow::Result<Prepared> {
        // What the Node tool left in one project stays removed when asf is installed again from another.
        let is_wanted = |path: &Path| self.wanted.iter().any(|(wanted, _)| wanted == path);
        let old_files = self.old.iter().flat_map(|old| &old.files);
        self.new.files = old_files
            .filter(|file| file.edits.iter().all(Edit::is_clean_up) && !is_wanted(&file.path))
            .cloned()
            .collect();
        let mut changes =
            self.removals(|path| !is_wanted(path) && !self.new.files.iter().any(|file| file.path == path))?;
        self.new.folders = self.old.iter().flat_map(|old| old.folders.clone()).collect();
        for (path, edits) in std::mem::take(&mut self.wanted) {
            let before = match read(&path) {
                Err(_) if edits.iter().all(Edit::is_clean_up) => continue,
                before => before?,
            };
            let old_files = self.old.iter().flat_map(|old| &old.files);
            // Leaving such a file alone keeps asf's entry in its place, which Codex's trust depends on.
            if let [kept] = old_files.filter(|file| file.path == path).collect::<Vec<_>>()[..]
                && kept
                    .edits
                    .iter()
                    .filter(|edit| !edit.is_clean_up())
                    .eq(edits.iter().filter(|edit| !edit.is_clean_up()))
                && apply(&path, before.as_deref(), &edits).is_ok_and(|(edited, _)| edited == before)
            {
                self.new.files.push(kept.clone());
                continue;
            }
            let original = self.revert(&path, before.as_deref())?;
            if edits.iter().any(|edit| edit.would_overwrite(original.as_deref())) {
                bail!("{}: asf did not write this file; rename or remove it; nothing was changed", path.display());
            }
            let (after, undo) = apply(&path, original.as_deref(), &edits)?;
            if after != original || !undo.is_empty() {
                if !self.allows_comments && path.extension().is_some_and(|extension| extension == "json") {
                    json::ensure_no_comments(original.as_deref().unwrap_or_default())
                        .map_err(|error| anyhow!("{}: {error}; nothing was changed", path.display()))?;
                }
                self.new.folders.extend(missing_folders(&path));
                let written = stable_hash(after.as_deref().unwrap_or_default());
                self.new.files.push(FileRecord { path: path.clone(), original, written, edits, undo });
            }
            changes.push(Change { path, before, after });
        }
        self.new.folders.extend(missing_folders(&self.record_path));
        self.new.folders.sort();
        self.new.folders.dedup();
        changes.retain(|change| change.before != change.after);
        Ok(Prepared { record_path: self.record_path, old: self.old, new: Some(self.new), changes, notes: self.notes })
    }

    /// The opposite of [`Plan::prepare`]. What the plan would install is removed even without a record,
    /// where it is surely asf's.
    pub fn prepare_removal(self) -> anyhow::Result<Prepared> {
        let mut changes = self.removals(|_| true)?;
        for (path, edits) in &self.wanted {
            if !changes.iter().any(|change| change.path == *path) {
                let Ok(before) = read(path) else { continue };
                changes.push(Change { path: path.clone(), after: before.clone(), before });
            }
            for change in changes.iter_mut().filter(|change| change.path == *path) {
                let mut removals: Vec<Edit> =
                    edits.iter().filter_map(|edit| edit.disowned(change.after.as_deref())).collect();
                // Each kind of install has been planned, so a file may be named twice.
                removals.dedup();
                change.after = apply(path, change.after.as_deref(), &removals)?.0;
            }
        }
        changes.retain(|change| change.before != change.after);
        Ok(Prepared { record_path: self.record_path, old: self.old, new: None, changes, notes: Vec::new() })
    }

    /// Last file first, so that skills are shown again before their hook goes.
    fn removals(&self, is_dropped: impl Fn(&Path) -> bool) -> anyhow::Result<Vec<Change>> {
        let mut changes: Vec<Change> = Vec::new();
        for FileRecord { path, .. } in self.old.iter().flat_map(|old| old.files.iter().rev()) {
            if is_dropped(path) && !changes.iter().any(|change| change.path == *path) {
                let before = read(path)?;
                changes.push(Change { path: path.clone(), after: self.revert(path, before.as_deref())?, before });
            }
        }
        Ok(changes)
    }

    fn revert(&self, path: &Path, contents: Option<&str>) -> anyhow::Result<Contents> {
        self.old.as_ref().map_or_else(|| Ok(contents.map(str::to_owned)), |old| old.revert(path, contents))
    }
}

impl Prepared {
    /// The record is written first, so that an uninstall can undo a run that was cut short at any point.
    pub fn commit(&self) -> anyhow::Result<()> {
        let is_new = self.new != self.old;
        if let Some(new) = self.new.as_ref().filter(|_| is_new) {
            let mut both = new.clone();
            let old_files = self.old.iter().flat_map(|old| &old.files);
            both.files.splice(..0, old_files.filter(|file| !new.files.contains(file)).cloned());
            both.save(&self.record_path)?;
        }
        self.changes.iter().try_for_each(Change::write)?;
        match (&self.new, &self.old) {
            (Some(new), Some(_)) if is_new => new.save(&self.record_path)?,
            (None, Some(_)) => fs::remove_file(&self.record_path).map_err(Error::at(&self.record_path))?,
            _ => {}
        }
        // Only empty ones can go.
        self.old.iter().flat_map(|old| old.folders.iter().rev()).for_each(|folder| _ = fs::remove_dir(folder));
        Ok(())
    }
}

impl Change {
    fn write(&self) -> anyhow::Result<()> {
        // Hosts rewrite their settings too, and take no lock.
        if read(&self.path)? != self.before {
            bail!("{}: another program has just changed it; run this again", self.path.display());
        }
        let written = match &self.after {
            Some(text) => replace(&self.path, text.as_bytes(), Durability::Lasting),
            // A link that led nowhere before is the user's, and stays.
            None => fs::canonicalize(&self.path).and_then(fs::remove_file),
        };
        Ok(written.map_err(Error::at(&self.path))?)
    }
}

fn read(path: &Path) -> anyhow::Result<Contents> {
    let refusal = |why: &str| anyhow!("{}: {why}; nothing was changed", path.display());
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(metadata) if !metadata.is_file() => Err(refusal("not a regular file; move it away")),
        Ok(metadata) if metadata.len() > MAX_FILE_BYTES => Err(refusal("larger than the limit of 64 MiB")),
        _ => String::from_utf8(fs::read(path).map_err(Error::at(path))?)
            .map(Some)
            .map_err(|_| refusal("not UTF-8; save it as that")),
    }
}

fn missing_folders(file: &Path) -> impl Iterator<Item = PathBuf> {
    file.ancestors().skip(1).take_while(|folder| fs::symlink_metadata(folder).is_err()).map(Path::to_owned)
}
