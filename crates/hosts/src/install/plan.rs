//! Collects the edits of an install, and works out each file's new contents.

use std::path::{Component, Path, PathBuf};
use std::{fs, mem};

use anyhow::{anyhow, ensure};
use asf_core::atomic::link_target;
use asf_core::route::Router;

use super::edit::{Contents, Edit, SIGNATURE, apply, holds};
use super::record::{FileRecord, Record};
use super::transaction::{Change, Prepared, missing_folders, read};
use super::{Dialect, Listing, Options, Setup, json};
use crate::listing::forecast;
use crate::store::{Routing, View};
use crate::{Host, Places};

/// What one install should leave on disk. Nothing is written before [`Prepared::commit`].
pub struct Plan {
    old: Option<Record>,
    new: Record,
    /// The record's file as it was when the plan began.
    record_text: Contents,
    wanted: Vec<(PathBuf, Vec<Edit>)>,
    reclaimed: Vec<(PathBuf, Vec<Edit>)>,
    places: Places,
    dialect: Dialect,
    /// What the install really does to the listing.
    listing: Listing,
    notes: Vec<String>,
}

/// Works out an install. It fails, with nothing changed, if any file cannot be read or edited.
pub fn prepare_install(setup: &Setup<'_>) -> anyhow::Result<Prepared> {
    let mut plan = Plan::new(setup.host, setup.places, Record::new(setup))?;
    setup.host.installer().plan(setup, &mut plan)?;
    plan.notes.insert(0, forecast(setup.host, setup.places, setup.routing, plan.listing).to_string());
    let prepared = plan.prepare()?;
    prepared.ensure_harmless(setup.places)?;
    Ok(prepared)
}

/// Works out an uninstall for `project`, or else for the user. Without a record it finds what is surely asf's.
pub fn prepare_uninstall(
    host: &dyn Host,
    places: &Places,
    dir: &Path,
    project: Option<&Path>,
) -> anyhow::Result<Prepared> {
    let setup = Setup {
        host,
        places,
        options: &Options { project: project.map(Path::to_owned), ..Options::default() },
        executable: Path::new("asf"),
        hook_executable: None,
        dir,
        routing: &Routing { router: Router::layered(Vec::new()), view: View::default() },
        is_removal: true,
        confirm: &|_| false,
    };
    let mut plan = Plan::new(host, places, Record::new(&setup))?;
    // What each kind of install would write shows where to look.
    for flag in [None].into_iter().chain(host.installer().flags().iter().map(|flag| Some(flag.name.to_owned()))) {
        let options = &Options { flags: flag.into_iter().collect(), ..setup.options.clone() };
        _ = host.installer().plan(&Setup { options, ..setup }, &mut plan);
    }
    plan.prepare_removal()
}

/// Works out the install that gave `record` again, with each edit to a file passed through `amend`.
pub fn prepare_amended(
    host: &dyn Host,
    places: &Places,
    record: &Record,
    amend: impl Fn(&Path, &Edit) -> Edit,
) -> anyhow::Result<Prepared> {
    let mut new = record.clone();
    new.path = Record::path(places, record.options.project.as_deref());
    let mut plan = Plan::new(host, places, new)?;
    record.edits().for_each(|(path, edits)| plan.edit(path.to_owned(), edits.iter().map(|edit| amend(path, edit))));
    plan.prepare()
}

impl Plan {
    fn new(host: &dyn Host, places: &Places, new: Record) -> anyhow::Result<Self> {
        Ok(Self {
            record_text: read(&new.path)?,
            old: Record::load(places, new.options.project.as_deref())?,
            listing: new.options.listing,
            new,
            wanted: Vec::new(),
            reclaimed: Vec::new(),
            places: places.clone(),
            dialect: host.dialect(),
            notes: Vec::new(),
        })
    }

    /// Files are written in the order in which they are first named.
    pub fn edit(&mut self, path: PathBuf, edits: impl IntoIterator<Item = Edit>) {
        match self.wanted.iter_mut().find(|(other, _)| *other == path) {
            Some((_, earlier)) => earlier.extend(edits),
            None => self.wanted.push((path, edits.into_iter().collect())),
        }
    }

    /// Says that [`Plan::original`] still has entries of asf's, which `edits` remove. That happens when a file was
    /// copied here without its record.
    pub fn reclaim(&mut self, path: PathBuf, edits: impl IntoIterator<Item = Edit>) {
        self.edit(path.clone(), []);
        self.reclaimed.push((path, edits.into_iter().collect()));
    }

    /// Removes asf's hooks from a JSON file that this install leaves alone, if no record accounts for them.
    pub fn reclaim_hooks(&mut self, path: PathBuf) {
        if self.original(&path).is_ok_and(|text| text.is_some_and(|text| json::may_have_asf_hook(&text))) {
            self.reclaim(path, [Edit::NoHook { event: None }]);
        }
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Says that the host's listing stays whole, although the options ask for less.
    pub fn keeps_listing(&mut self) {
        self.listing = Listing::Full;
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
        self.revert(path, read(path)?)
    }

    /// Whether the file already holds what the plan wants of it so far.
    pub fn is_in_place(&self, path: &Path) -> bool {
        let mut wanted = self.wanted.iter().filter(|(other, _)| other == path);
        read(path).is_ok_and(|contents| wanted.all(|(_, edits)| holds(path, contents.as_deref(), edits)))
    }

    fn prepare(mut self) -> anyhow::Result<Prepared> {
        let wanted = mem::take(&mut self.wanted);
        let is_wanted = |path: &Path| wanted.iter().any(|(other, _)| other == path);
        // What the Node tool left in one project stays removed when asf is installed again from another.
        let is_clean_up = |file: &&FileRecord| file.edits.iter().all(Edit::is_clean_up) && !is_wanted(&file.path);
        let mut files: Vec<FileRecord> = self.old_files().filter(is_clean_up).cloned().collect();
        let mut changes = self.removals(|path| !is_wanted(path) && !files.iter().any(|file| file.path == path))?;
        let mut folders: Vec<PathBuf> = self.old.iter().flat_map(|old| old.folders.clone()).collect();
        for (path, edits) in wanted {
            // A file that is only searched for the Node tool's entries is no reason to fail.
            if edits.iter().all(Edit::is_clean_up) && (self.leaves_project(&path) || read(&path).is_err()) {
                continue;
            }
            let (change, file) = self.prepare_file(path, edits)?;
            folders.extend(file.iter().flat_map(|file| missing_folders(&file.path)));
            files.extend(file);
            changes.push(change);
        }
        folders.extend(missing_folders(&self.new.path));
        folders.sort_unstable();
        folders.dedup();
        (self.new.files, self.new.folders) = (files, folders);
        let record_text =
            if self.old.as_ref() == Some(&self.new) { self.record_text.clone() } else { Some(self.new.to_json()?) };
        Ok(self.into_prepared(changes, record_text))
    }

    fn prepare_file(&self, path: PathBuf, edits: Vec<Edit>) -> anyhow::Result<(Change, Option<FileRecord>)> {
        let name = path.display();
        ensure!(
            !self.leaves_project(&path),
            "{name}: a link leads from it to outside the project's files; replace the link; nothing was changed"
        );
        let before = read(&path)?;
        let reverted = self.revert(&path, before.clone())?;
        let original = without_unrecorded(&path, reverted.as_deref(), &edits)?;
        ensure!(
            !edits.iter().any(|edit| edit.would_overwrite(original.as_deref())),
            "{name}: asf did not write this file; rename or remove it; nothing was changed"
        );
        let (mut after, undo) = apply(&path, original.as_deref(), &edits)?;
        if after == original && undo.is_empty() {
            return Ok((Change { path, before, after }, None));
        }
        let readable = self.dialect.check(&path, original.as_deref().unwrap_or_default());
        readable.map_err(|error| anyhow!("{name}: {error}; nothing was changed"))?;
        // Where edits are only added, asf's entries keep their places. A host may tie its trust in a hook to that.
        let old_edits: Vec<Edit> = self.old_edits(&path).filter(|edit| !edit.is_clean_up()).cloned().collect();
        let is_extended = !old_edits.is_empty() && old_edits.iter().all(|edit| edits.contains(edit));
        let is_reclaimed = self.reclaimed.iter().any(|(other, _)| *other == path);
        if is_extended && !is_reclaimed && holds(&path, before.as_deref(), &old_edits) {
            after = apply(&path, before.as_deref(), &edits)?.0;
        } else if reverted != original {
            after = apply(&path, reverted.as_deref(), &edits)?.0;
        }
        let file = FileRecord::new(path.clone(), original, &after, edits, undo);
        Ok((Change { path, before, after }, Some(file)))
    }

    fn prepare_removal(mut self) -> anyhow::Result<Prepared> {
        let mut changes = self.removals(|_| true)?;
        for (path, edits) in self.wanted.iter().rev().filter(|(path, _)| !self.leaves_project(path)) {
            if !changes.iter().any(|change| change.path == *path) {
                let Ok(before) = read(path) else { continue };
                changes.push(Change { path: path.clone(), after: self.revert(path, before.clone())?, before });
            }
            for change in changes.iter_mut().filter(|change| change.path == *path) {
                change.after = without_unrecorded(path, change.after.as_deref(), edits)?;
            }
        }
        self.notes.clear();
        Ok(Prepared { new: None, ..self.into_prepared(changes, None) })
    }

    fn into_prepared(self, mut changes: Vec<Change>, record_text: Contents) -> Prepared {
        changes.retain(|change| change.before != change.after);
        let record = Change { path: self.new.path.clone(), before: self.record_text, after: record_text };
        Prepared { old: self.old, new: Some(self.new), record, changes, notes: self.notes }
    }

    /// Undoes the old install's files that `is_dropped` picks. The last comes first, so that skills are shown again
    /// before their hook goes.
    fn removals(&self, is_dropped: impl Fn(&Path) -> bool) -> anyhow::Result<Vec<Change>> {
        let mut changes: Vec<Change> = Vec::new();
        for FileRecord { path, .. } in self.old_files().rev() {
            if is_dropped(path) && !changes.iter().any(|change| change.path == *path) {
                let before = read(path)?;
                changes.push(Change { path: path.clone(), after: self.revert(path, before.clone())?, before });
            }
        }
        Ok(changes)
    }

    fn revert(&self, path: &Path, mut contents: Contents) -> anyhow::Result<Contents> {
        // One of asf's own files may since have been replaced by a link to somebody else's.
        let is_foreign = self.old_edits(path).any(|edit| matches!(edit, Edit::File { .. }))
            && (path.is_symlink() || self.leaves_project(path))
            && contents.as_ref().is_some_and(|text| !text.contains(SIGNATURE));
        if let Some(old) = self.old.as_ref().filter(|_| !is_foreign) {
            contents = old.revert(path, contents.as_deref())?;
        }
        let mut reclaimed = self.reclaimed.iter().filter(|(other, _)| other == path);
        reclaimed.try_fold(contents, |contents, (_, edits)| Ok(apply(path, contents.as_deref(), edits)?.0))
    }

    fn old_files(&self) -> impl DoubleEndedIterator<Item = &FileRecord> {
        self.old.iter().flat_map(|old| &old.files)
    }

    fn old_edits(&self, path: &Path) -> impl Iterator<Item = &Edit> {
        self.old_files().filter(move |file| file.path == path).flat_map(|file| &file.edits)
    }

    /// Whether `path` is meant to be a project's file, but leads elsewhere. A project may come from a stranger, whose
    /// links could make asf write to `~/.bashrc` or to a hook in `.git`.
    fn leaves_project(&self, path: &Path) -> bool {
        let Places { home, config, project } = &self.places;
        let belongs_to_project =
            |project: &&PathBuf| path.starts_with(project) && !path.starts_with(config) && !home.starts_with(project);
        let project = self.new.options.project.as_ref().or(project.as_ref().filter(belongs_to_project));
        project.is_some_and(|project| is_among_files_of(project, path) != Some(true))
    }
}

/// `contents` without what such `edits` wrote in an install that left no record here.
fn without_unrecorded(path: &Path, contents: Option<&str>, edits: &[Edit]) -> anyhow::Result<Contents> {
    let mut removals: Vec<Edit> = edits.iter().filter_map(|edit| edit.removal(contents)).collect();
    removals.dedup();
    Ok(apply(path, contents, &removals)?.0)
}

/// Whether `path`, which need not exist, leads to a place in `project` and outside its `.git`.
fn is_among_files_of(project: &Path, path: &Path) -> Option<bool> {
    let target = link_target(path);
    let existing = target.ancestors().find(|ancestor| fs::symlink_metadata(ancestor).is_ok())?;
    let real = fs::canonicalize(existing).ok()?.join(target.strip_prefix(existing).ok()?);
    let is_plain = |part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    Some(real.strip_prefix(fs::canonicalize(project).ok()?).ok()?.components().all(is_plain))
}
