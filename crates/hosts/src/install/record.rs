//! What an install did. It is kept in the host's own folder, so that it is found wherever the index lies.
//!
//! On disk, paths are relative to the project, or else to the host's folder. A record that is moved or copied with
//! that folder therefore describes the copy. In memory they are absolute.

use std::cell::LazyCell;
use std::fs;
use std::io::ErrorKind;
use std::ops::Deref;
use std::path::{Component, Path, PathBuf};
use std::slice;

use anyhow::{Context, anyhow, bail};
use asf_core::error::Error;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::edit::{Contents, Edit, apply, holds};
use super::transaction::read;
use super::{HookCommand, Options, Setup, Shell, is_same_file, migration};
use crate::places::{Places, path_key};
use crate::store::{Durability, replace, stable_hash};

pub(super) const FORMAT: u32 = 2;
const FILE_STEM: &str = "asf-install";

/// One install, for the user or for one project.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    format: u32,
    /// The file that it was read from, or will be written to.
    #[serde(skip)]
    pub path: PathBuf,
    /// The project that it was written for, if that is gone and another one holds its hooks.
    #[serde(skip)]
    pub moved_from: Option<PathBuf>,
    /// The host's folder that it was written in, if it has been moved or copied from there.
    #[serde(skip)]
    pub(super) copied_from: Option<PathBuf>,
    /// The host's folder when it was written. Format 1 did not say this for a project.
    config: Option<PathBuf>,
    pub options: Options,
    pub executable: PathBuf,
    /// The `asf-hook` that the host runs. Without one it runs `asf hook`.
    pub hook_executable: Option<PathBuf>,
    /// The shell that commands were written for. Format 1 did not say.
    pub shell: Option<Shell>,
    /// Whether the model lacks some of the host's listing even if the hook does not run.
    pub hides_skills: bool,
    /// Whether the install is under way, or was killed. A file then has entries for its old state and its new one.
    #[serde(default)]
    pub is_unfinished: bool,
    /// The folders that did not exist before.
    pub(super) folders: Vec<PathBuf>,
    /// The file with the hooks comes first, apart from those that only had the Node tool's entries removed.
    pub(super) files: Vec<FileRecord>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct FileRecord {
    pub path: PathBuf,
    /// Whether the file would exist without asf.
    existed: bool,
    /// What it would hold. Settings may hold secrets, so this is kept only if `undo` does not give it back exactly.
    original: Contents,
    /// The hash of what asf made of it.
    written: String,
    pub edits: Vec<Edit>,
    pub undo: Vec<Edit>,
}

impl Record {
    pub(super) fn new(setup: &Setup<'_>) -> Self {
        Self {
            format: FORMAT,
            path: Self::path(setup.places, setup.options.project.as_deref()),
            moved_from: None,
            copied_from: None,
            config: Some(setup.places.config.clone()),
            options: setup.options.clone(),
            executable: setup.executable.to_owned(),
            hook_executable: setup.hook_executable.map(Path::to_owned),
            shell: Some(setup.host.shell()),
            hides_skills: false,
            is_unfinished: false,
            folders: Vec::new(),
            files: Vec::new(),
        }
    }

    /// Where the record of the install for `project`, or else for the user, lies.
    pub(super) fn path(places: &Places, project: Option<&Path>) -> PathBuf {
        let suffix = project.map(|project| format!("-{}", path_key(project))).unwrap_or_default();
        places.config.join(format!("{FILE_STEM}{suffix}.json"))
    }

    /// The install for `project`, or else for the user. A project that was moved, copied or checked out again has no
    /// record of its own. It gets that of the project whose hooks it holds.
    pub fn load(places: &Places, project: Option<&Path>) -> anyhow::Result<Option<Self>> {
        Self::load_among(places, project, &LazyCell::new(|| Self::of_projects(places)))
    }

    fn load_among(
        places: &Places,
        project: Option<&Path>,
        others: &impl Deref<Target = Vec<Self>>,
    ) -> anyhow::Result<Option<Self>> {
        if let Some(stored) = Self::read(&Self::path(places, project))? {
            return Ok(Some(stored.located(places, project)));
        }
        // In the home folder, a project's files would be the user's.
        let Some(project) = project.filter(|&project| project != places.home && !places.config.starts_with(project))
        else {
            return Ok(None);
        };
        let borrowed = others.iter().filter(|other| other.has_hooks_in(project)).map(|other| {
            let moved_from = other.options.project.clone().filter(|project| !project.exists());
            Self { moved_from, ..other.clone().located(places, Some(project)) }
        });
        Ok(borrowed.max_by_key(|record| (record.likeness(), record.moved_from.is_some())))
    }

    /// The installs that apply in `places`, the project's first.
    pub fn applying(places: &Places) -> impl Iterator<Item = anyhow::Result<Self>> {
        let projects = places.project.iter().flat_map(|project| project.ancestors()).map(Some);
        let others = LazyCell::new(|| Self::of_projects(places));
        projects.chain([None]).filter_map(move |project| Self::load_among(places, project, &others).transpose())
    }

    /// The installs that apply in `places`, as one.
    pub fn in_force(places: &Places) -> Option<Self> {
        Self::applying(places).flatten().reduce(|mut nearer, other| {
            nearer.hides_skills |= other.hides_skills;
            nearer.options.flags.extend(other.options.flags);
            nearer.files.extend(other.files);
            nearer
        })
    }

    /// The projects that asf was installed for from this folder of the host. A project that was moved or copied along
    /// with the folder counts in its new place. One that stays with the original of a copied folder does not count.
    pub fn projects(places: &Places) -> Vec<PathBuf> {
        let project_of = |record: Self| {
            let project = record.options.project.clone()?;
            let Some(origin) = record.config.as_ref().filter(|_| !record.was_written_in(places)) else {
                return Some(project);
            };
            let taken_along = || Some(places.config.parent()?.join(project.strip_prefix(origin.parent()?).ok()?));
            let taken_along = taken_along().filter(|new| new.is_dir() && !is_same_file(new, &project));
            taken_along.or((!origin.exists()).then_some(project))
        };
        Self::of_projects(places).into_iter().filter_map(project_of).collect()
    }

    /// Whether it was read from format 1, and not replaced by an install since.
    pub fn is_from_first_release(&self) -> bool {
        self.shell.is_none()
    }

    /// The command that was installed for the host of this name.
    pub fn hook<'a>(&'a self, host: &'a str) -> HookCommand<'a> {
        HookCommand::new(&self.executable, self.hook_executable.as_deref(), host)
    }

    /// Each file with the edits that were made to it.
    pub fn edits(&self) -> impl Iterator<Item = (&Path, &[Edit])> {
        self.files.iter().map(|file| (file.path.as_path(), &file.edits[..]))
    }

    /// The edits that take back what was done to the file at `path`.
    pub fn undo(&self, path: &Path) -> impl Iterator<Item = &Edit> {
        self.files.iter().filter(move |file| file.path == path).flat_map(|file| &file.undo)
    }

    /// The files that no longer hold what was installed. Taking a name out of a marked list is the user's right.
    pub fn drifted(&self) -> impl Iterator<Item = (&Path, &[Edit])> {
        let has_drifted = |file: &&FileRecord| {
            let mut edits = file.edits.clone();
            edits.retain(|edit| !matches!(edit, Edit::AddMarked { .. }) && !edit.is_clean_up());
            !edits.is_empty() && !holds_on_disk(&file.path, &edits)
        };
        self.files.iter().filter(has_drifted).map(|file| (file.path.as_path(), &file.edits[..]))
    }

    /// Stops counting `names` as asf's in the unmarked list at `keys` of the file at `path`, and saves that.
    pub fn disown(&mut self, path: &Path, keys: &[&str], names: &[&str]) -> anyhow::Result<()> {
        for file in self.files.iter_mut().filter(|file| file.path == path) {
            // Should the user add the names again, the file must not pass for what asf wrote.
            file.written.clear();
            for edit in file.edits.iter_mut().chain(&mut file.undo) {
                if let Edit::Add { keys: list, items } | Edit::Remove { keys: list, items } = edit
                    && list == keys
                {
                    items.retain(|item| !names.iter().any(|name| item == name));
                }
            }
        }
        self.save()
    }

    /// What the file at `path` would hold without asf. If nobody has changed it since, that is the very bytes it had.
    pub(super) fn revert(&self, path: &Path, contents: Option<&str>) -> anyhow::Result<Contents> {
        let entries = || self.files.iter().filter(|file| file.path == path);
        match entries().rfind(|file| file.wrote(contents) || contents.is_some() && file.original.as_deref() == contents)
        {
            Some(file) if !file.existed || file.original.is_some() => Ok(file.original.clone()),
            Some(file) => file.undone(contents),
            None => entries().rev().try_fold(contents.map(str::to_owned), |text, file| file.undone(text.as_deref())),
        }
    }

    /// Its text on disk.
    pub(super) fn to_json(&self) -> anyhow::Result<String> {
        let mut stored = self.clone();
        if let Some(root) = self.options.project.as_ref().or(self.config.as_ref()) {
            stored.make_relative(root);
        }
        serde_json::to_string_pretty(&stored).context("a path is not valid Unicode; rename it")
    }

    pub(super) fn save(&self) -> anyhow::Result<()> {
        Ok(replace(&self.path, self.to_json()?.as_bytes(), Durability::Private).map_err(Error::at(&self.path))?)
    }

    /// The record in the file at `path`, with its paths still relative.
    fn read(path: &Path) -> anyhow::Result<Option<Self>> {
        let bytes = match fs::read(path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            bytes => bytes.map_err(Error::at(path))?,
        };
        let damaged = |error| {
            anyhow!(
                "{}: the install record is damaged ({error}); restore or delete it, and run this again",
                path.display()
            )
        };
        let mut stored: Value = serde_json::from_slice(&bytes).map_err(damaged)?;
        let format = stored["format"].as_u64().unwrap_or_default();
        if format > FORMAT.into() {
            bail!("{}: a later asf wrote this install record; upgrade asf", path.display());
        } else if format == 1 {
            migration::from_format_1(&mut stored);
        }
        let mut record = Self { path: path.to_owned(), ..serde_json::from_value(stored).map_err(damaged)? };
        if let Some(root) = record.options.project.clone().or(record.config.clone()) {
            record.make_relative(&root);
        }
        Ok(Some(record))
    }

    fn of_projects(places: &Places) -> Vec<Self> {
        let entries = fs::read_dir(&places.config).into_iter().flatten().flatten();
        let is_record =
            |entry: &fs::DirEntry| entry.file_name().to_string_lossy().starts_with(&format!("{FILE_STEM}-"));
        let mut paths: Vec<PathBuf> = entries.filter(is_record).map(|entry| entry.path()).collect();
        paths.sort_unstable();
        paths.iter().filter_map(|path| Self::read(path).ok()?).collect()
    }

    fn make_relative(&mut self, root: &Path) {
        for path in self.folders.iter_mut().chain(self.files.iter_mut().map(|file| &mut file.path)) {
            *path = path.strip_prefix(root).unwrap_or(path).to_owned();
        }
    }

    /// The record with absolute paths, as seen from `places`. One that has been moved or copied loses those that lead
    /// elsewhere, such as a rule file in some project, since they belong to the original.
    fn located(mut self, places: &Places, project: Option<&Path>) -> Self {
        self.copied_from = self.config.clone().filter(|_| !self.was_written_in(places));
        let is_original = self.copied_from.is_none() && self.options.project.as_deref() == project;
        let root = project.unwrap_or(&places.config);
        let locate = |path: &mut PathBuf| {
            let is_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
            *path = root.join(&path).components().collect();
            is_inside || is_original
        };
        self.folders.retain_mut(locate);
        self.files.retain_mut(|file| locate(&mut file.path));
        self.options.project = project.map(Path::to_owned);
        Self { config: Some(places.config.clone()), ..self }
    }

    fn was_written_in(&self, places: &Places) -> bool {
        self.config.as_ref().is_none_or(|config| is_same_file(config, &places.config))
    }

    /// Its paths are still relative here.
    fn has_hooks_in(&self, project: &Path) -> bool {
        self.files.iter().find(|file| file.edits.iter().any(Edit::is_hook)).is_some_and(|file| {
            let (path, hooks) = (project.join(&file.path), file.edits.iter().filter(|edit| edit.is_hook()));
            path.is_file() && holds_on_disk(&path, &hooks.cloned().collect::<Vec<_>>())
        })
    }

    /// How many of its files are on disk exactly as written, and how many of its edits hold there.
    fn likeness(&self) -> (usize, usize) {
        let is_exact = |file: &&FileRecord| file.wrote(fs::read_to_string(&file.path).ok().as_deref());
        let holding = |file: &FileRecord| {
            file.edits.iter().filter(|&edit| holds_on_disk(&file.path, slice::from_ref(edit))).count()
        };
        (self.files.iter().filter(is_exact).count(), self.files.iter().map(holding).sum())
    }
}

impl FileRecord {
    pub fn new(path: PathBuf, original: Contents, written: &Contents, edits: Vec<Edit>, undo: Vec<Edit>) -> Self {
        let (existed, hash) = (original.is_some(), stable_hash(written.as_deref().unwrap_or_default()));
        let file = Self { path, existed, original: None, written: hash, edits, undo };
        if file.undone(written.as_deref()).is_ok_and(|undone| undone == original) {
            file
        } else {
            Self { original, ..file }
        }
    }

    fn wrote(&self, contents: Option<&str>) -> bool {
        contents.is_some_and(|text| stable_hash(text) == self.written)
    }

    fn undone(&self, contents: Option<&str>) -> anyhow::Result<Contents> {
        let (undone, _) = apply(&self.path, contents, &self.undo)?;
        let is_blank = |text: &String| matches!(text.split_whitespace().collect::<String>().as_str(), "" | "{}");
        Ok(undone.filter(|text| self.existed || !is_blank(text)))
    }
}

fn holds_on_disk(path: &Path, edits: &[Edit]) -> bool {
    read(path).is_ok_and(|contents| holds(path, contents.as_deref(), edits))
}
