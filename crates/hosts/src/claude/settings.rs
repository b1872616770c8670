//! Claude Code's settings files, each read once.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::lookup::{entries, read_strict_json};
use crate::places::Places;
use crate::project::{main_checkout, repository_root};

/// Where an organization puts its policy.
pub const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

/// Each list has the strongest file first.
pub struct Settings {
    managed: Vec<Value>,
    project: Vec<Value>,
    user: Value,
}

impl Settings {
    pub fn read(places: &Places) -> Self {
        let read = |files: Vec<PathBuf>| files.iter().map(|file| read_strict_json(file)).collect();
        Self {
            managed: read(managed_files()),
            project: read(places.project.as_deref().map(project_files).unwrap_or_default()),
            user: read_strict_json(&places.config.join("settings.json")),
        }
    }

    pub fn all(&self) -> Vec<&Value> {
        self.managed.iter().chain(&self.project).chain([&self.user]).collect()
    }

    /// The skills whose descriptions the user has taken out of the listing.
    pub fn name_only(&self) -> Vec<String> {
        let overrides = merged(&self.all(), "skillOverrides").into_iter();
        overrides.filter(|(_, state)| *state == "name-only").map(|(name, _)| name.clone()).collect()
    }

    pub fn without_project(&self) -> Vec<&Value> {
        self.managed.iter().chain([&self.user]).collect()
    }
}

/// The strongest value for each key of an object that the files share.
pub fn merged<'a>(settings: &[&'a Value], key: &str) -> BTreeMap<&'a String, &'a Value> {
    settings.iter().rev().flat_map(|file| entries(&file[key])).collect()
}

/// The files that [`Settings`] reads, strongest first.
pub fn files(places: &Places) -> Vec<PathBuf> {
    let project = places.project.as_deref().map(project_files).unwrap_or_default();
    [managed_files(), project, vec![places.config.join("settings.json")]].concat()
}

/// Of the files in `managed-settings.d`, a later name outranks an earlier one.
fn managed_files() -> Vec<PathBuf> {
    let folder = Path::new(MANAGED_FOLDER);
    let drop_ins = fs::read_dir(folder.join("managed-settings.d")).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = drop_ins.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    files.sort_unstable_by(|a, b| b.cmp(a));
    files.push(folder.join("managed-settings.json"));
    files
}

/// The local file is read at the root of the main checkout too, except on Windows. The shared file is not.
fn project_files(project: &Path) -> Vec<PathBuf> {
    let root = repository_root(project).filter(|_| !cfg!(windows));
    let root = root.map(|root| main_checkout(root).unwrap_or_else(|| root.to_owned())).filter(|root| root != project);
    let local = root.as_deref().into_iter().chain([project]).map(|folder| folder.join(".claude/settings.local.json"));
    local.chain([project.join(".claude/settings.json")]).collect()
}
