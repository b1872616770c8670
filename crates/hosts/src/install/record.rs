//! What an install did, kept in the host's own folder so that it is found wherever the index lies.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use asf_core::error::Error;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::edit::{Contents, Edit, apply};
use super::{HookCommand, Options, Setup};
use crate::places::{Places, path_key};
use crate::store::{Durability, replace, stable_hash};

const FORMAT: u32 = 2;

/// One install, for the user or for one project.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    format: u32,
    pub options: Options,
    pub executable: PathBuf,
    /// The `asf-hook` that the host runs. Without one it runs `asf hook`.
    pub hook_executable: Option<PathBuf>,
    /// Whether the model lacks some of the host's listing even if the hook does not run.
    pub hides_skills: bool,
    /// The folders that did not exist before.
    pub(super) folders: Vec<PathBuf>,
    /// While an install is under way, a file has an entry for its old state and one for its new.
    pub(super) files: Vec<FileRecord>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct FileRecord {
    pub path: PathBuf,
    /// What the file would hold without asf.
    pub original: Contents,
    /// The hash of what asf made of it.
    pub written: String,
    pub edits: Vec<Edit>,
    pub undo: Vec<Edit>,
}

impl Record {
    pub(super) fn new(setup: &Setup<'_>) -> Self {
        Self {
            format: FORMAT,
            options: setup.options.clone(),
            executable: setup.executable.to_owned(),
            hook_executable: setup.hook_executable.map(Path::to_owned),
            hides_skills: false,
            folders: Vec::new(),
            files: Vec::new(),
        }
    }

    /// The command that was installed for the host of this name.
    pub fn hook<'a>(&'a self, host: &'a str) -> HookCommand<'a> {
        HookCommand::new(&self.executable, self.hook_executable.as_deref(), host)
    }

    /// Where the record of the install for `project`, or else for the user, lies.
    pub fn path(places: &Places, project: Option<&Path>) -> PathBuf {
        let suffix = project.map(|project| format!("-{}", path_key(project))).unwrap_or_default();
        places.config.join(format!("asf-install{suffix}.json"))
    }

    pub fn load(path: &Path) -> anyhow::Result<Option<Self>> {
        let bytes = match fs::read(path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            bytes => bytes.map_err(Error::at(path))?,
        };
        let mut stored = serde_json::from_slice::<Value>(&bytes);
        match stored.as_mut().map(|stored| (stored["format"].as_u64(), stored)) {
            Ok((Some(1), stored)) => migrate_format_1(stored),
            Ok((Some(format), _)) if format > FORMAT.into() => {
                bail!("{}: a later asf wrote this install record; upgrade asf", path.display())
            }
            _ => {}
        }
        stored.and_then(serde_json::from_value).map(Some).map_err(|error| {
            anyhow!(
                "{}: the install record is damaged ({error}); restore or delete it, and run this again",
                path.display()
            )
        })
    }

    /// The paths at which the records of the installs that apply in `places` would lie, the project's first.
    pub fn paths(places: &Places) -> impl Iterator<Item = PathBuf> {
        let projects = places.project.iter().flat_map(|project| project.ancestors()).map(Some);
        projects.chain([None]).map(|project| Self::path(places, project))
    }

    /// The installs that apply in `places`, as one.
    pub fn in_force(places: &Places) -> Option<Self> {
        Self::paths(places).filter_map(|path| Self::load(&path).ok()?).reduce(|mut nearer, other| {
            nearer.hides_skills |= other.hides_skills;
            nearer.options.flags.extend(other.options.flags);
            nearer.files.extend(other.files);
            nearer
        })
    }

    /// It holds copies of settings, which may hold keys.
    pub(super) fn save(&self, path: &Path) -> anyhow::Result<()> {
        let bytes = serde_json::to_vec_pretty(self).context("a path is not valid Unicode; rename it")?;
        Ok(replace(path, &bytes, Durability::Private).map_err(Error::at(path))?)
    }

    /// The strings that asf has added to the list at `keys`, in the file `only` or in any.
    pub fn added<'a>(&'a self, only: Option<&'a Path>, keys: &'a [&str]) -> impl Iterator<Item = &'a str> {
        let items = move |edit: &'a Edit| match edit {
            Edit::Remove { keys: list, items } if list == keys => &items[..],
            _ => &[],
        };
        let files = self.files.iter().filter(move |file| only.is_none_or(|only| only == file.path));
        files.flat_map(|file| &file.undo).flat_map(items).filter_map(|item| item.as_str())
    }

    /// Each file with the edits that were made to it.
    pub fn edits(&self) -> impl Iterator<Item = (&Path, &[Edit])> {
        self.files.iter().map(|file| (file.path.as_path(), &file.edits[..]))
    }

    /// The files that no longer hold what was installed.
    pub fn drifted(&self) -> impl Iterator<Item = (&Path, &[Edit])> {
        let holds = |file: &FileRecord| fs::read_to_string(&file.path).is_ok_and(|text| file.holds(Some(&text)));
        self.files
            .iter()
            .filter(move |file| !file.undo.is_empty() && !holds(file))
            .map(|file| (file.path.as_path(), &file.edits[..]))
    }

    /// What the file at `path` would hold without asf: the very bytes that it had, unless someone has changed it since.
    pub(super) fn revert(&self, path: &Path, contents: Option<&str>) -> anyhow::Result<Contents> {
        let entries = || self.files.iter().filter(|file| file.path == path);
        let hash = stable_hash(contents.unwrap_or_default());
        let is_exact =
            |file: &&FileRecord| contents.is_some() && file.written == hash || file.original.as_deref() == contents;
        if let Some(file) = entries().rfind(is_exact) {
            return Ok(file.original.clone());
        }
        entries().rev().try_fold(contents.map(str::to_owned), |contents, file| {
            let (reverted, _) = apply(path, contents.as_deref(), &file.undo)?;
            let is_bare = |text: &String| matches!(text.split_whitespace().collect::<String>().as_str(), "" | "{}");
            Ok(reverted.filter(|text| file.original.is_some() || !is_bare(text)))
        })
    }
}

/// Format 1 had a key for each flag.
fn migrate_format_1(record: &mut Value) {
    let keys = [("restrict_tools", "restrict-tools"), ("in_settings", "settings"), ("gateway", "gateway")];
    let flags: Value = keys.iter().filter(|(key, _)| record["options"][key] == true).map(|(_, flag)| *flag).collect();
    record["options"].as_object_mut().map(|options| options.insert("flags".to_owned(), flags));
    record["format"] = FORMAT.into();
}

impl FileRecord {
    /// Whether making the edits again would change nothing.
    pub fn holds(&self, contents: Option<&str>) -> bool {
        apply(&self.path, contents, &self.edits).is_ok_and(|(edited, _)| edited.as_deref() == contents)
    }
}
