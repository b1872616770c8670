//! What the user has approved of a project's config. The record lies in the user's own folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::file::ConfigFile;
use super::lockfile::Lockfile;
use super::settings::Limits;
use super::source::SourceEntry;
use crate::store::files::{Durability, replace, stable_hash};

const FORMAT: u32 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Trust {
    Untrusted,
    Trusted,
    /// It was trusted, but its pins, triggers, git sources or lockfile have changed since.
    Lapsed,
}

/// A copy of what a project's files said when the user trusted them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Approval {
    format: u32,
    /// The real path of the project's folder.
    project: String,
    /// A change to these ends the trust.
    grants: Grants,
    /// A later change to these keeps the trust, but has only the effect that it would have in an untrusted project.
    pub mute: Vec<String>,
    pub limits: Limits,
}

/// The keys that are ignored without trust.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Grants {
    pin: Vec<String>,
    triggers: BTreeMap<String, Vec<String>>,
    git_sources: Vec<SourceEntry>,
    lockfile: Lockfile,
}

impl Trust {
    pub fn of(approval: Option<&Approval>, file: &ConfigFile, lockfile: &Lockfile) -> Self {
        match approval {
            None => Self::Untrusted,
            Some(approval) if approval.grants == Grants::new(file, lockfile) => Self::Trusted,
            Some(_) => Self::Lapsed,
        }
    }

    /// A message for each key of an untrusted `file` that needs trust.
    pub(super) fn ignored_keys(self, file: &ConfigFile) -> Vec<String> {
        let reason = match self {
            Self::Lapsed => "because the project's config or lockfile changed after you trusted it",
            _ => "until you trust this project",
        };
        let keys = [
            ("sources", "names git sources, which are", file.git_sources().next().is_some()),
            ("pin", "is", !file.pin.is_empty()),
            ("triggers", "is", !file.triggers.is_empty()),
        ];
        let message =
            |(key, verb, _)| file.problem(key, &format!("{verb} ignored {reason}; read it, then run `asf trust`"));
        keys.into_iter().filter(|&(.., is_set)| is_set).map(message).collect()
    }
}

impl Approval {
    /// Approves all that `file` and its lockfile say.
    pub fn new(file: &ConfigFile, lockfile: &Lockfile) -> anyhow::Result<Self> {
        let project = fs::canonicalize(file.folder()).with_context(|| file.folder().display().to_string())?;
        Ok(Self {
            format: FORMAT,
            project: project.to_string_lossy().into_owned(),
            grants: Grants::new(file, lockfile),
            mute: file.mute.clone(),
            limits: file.limits,
        })
    }

    /// The record for the project whose real path is `project`. One that cannot be read approves nothing.
    pub fn load(dir: &Path, project: &Path) -> Option<Self> {
        Self::read(&Self::path(dir, project)).filter(|approval| approval.project == project.to_string_lossy())
    }

    /// The records of all projects.
    pub fn all(dir: &Path) -> impl Iterator<Item = Self> {
        fs::read_dir(records_dir(dir)).into_iter().flatten().flatten().filter_map(|entry| Self::read(&entry.path()))
    }

    pub fn save(&self, dir: &Path) -> anyhow::Result<()> {
        let path = Self::path(dir, self.project.as_ref());
        replace(&path, &serde_json::to_vec_pretty(self)?, Durability::Lasting)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Returns whether there was a record.
    pub fn remove(dir: &Path, project: &Path) -> anyhow::Result<bool> {
        let path = Self::path(dir, project);
        match fs::remove_file(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true).with_context(|| format!("cannot remove {}", path.display())),
        }
    }

    pub fn lockfile(&self) -> &Lockfile {
        &self.grants.lockfile
    }

    pub(super) fn path(dir: &Path, project: &Path) -> PathBuf {
        records_dir(dir).join(stable_hash(project.to_string_lossy().as_bytes())).with_extension("json")
    }

    fn read(path: &Path) -> Option<Self> {
        serde_json::from_slice::<Self>(&fs::read(path).ok()?).ok().filter(|approval| approval.format == FORMAT)
    }
}

impl Grants {
    fn new(file: &ConfigFile, lockfile: &Lockfile) -> Self {
        let (pin, triggers) = (file.pin.clone(), file.triggers.clone());
        let git_sources = file.git_sources().map(|(_, entry)| entry.clone()).collect();
        Self { pin, triggers, git_sources, lockfile: lockfile.clone() }
    }
}

fn records_dir(dir: &Path) -> PathBuf {
    dir.join("trust")
}
