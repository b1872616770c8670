//! Where Codex keeps MCP servers, and the environment that it gives them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Codex;
use crate::Places;
use crate::install::is_same_file;
use crate::mcp::{Object, Rules, read_existing};
use crate::project::main_checkout;
use crate::store::up_to_repository;

/// All that a server inherits, besides the variables that its `env_vars` name.
const INHERITED: &[&str] = if cfg!(windows) {
    &[
        "APPDATA",
        "COMSPEC",
        "HOMEDRIVE",
        "HOMEPATH",
        "LOCALAPPDATA",
        "PATH",
        "PATHEXT",
        "POWERSHELL",
        "PROGRAMDATA",
        "PROGRAMFILES",
        "PROGRAMFILES(X86)",
        "PROGRAMW6432",
        "PWSH",
        "SHELL",
        "SYSTEMDRIVE",
        "SYSTEMROOT",
        "TEMP",
        "TMP",
        "TMPDIR",
        "USERDOMAIN",
        "USERNAME",
        "USERPROFILE",
    ]
} else {
    &["HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER", "__CF_USER_TEXT_ENCODING"]
};

pub fn files(places: &Places) -> Vec<PathBuf> {
    vec![places.config.join("config.toml")]
}

/// No other host keeps servers in TOML, so any such file is Codex's.
pub fn rules(file: &Path, contents: &Object) -> anyhow::Result<Option<Rules>> {
    if !file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        return Ok(None);
    }
    let places = Places::here(&Codex).ok().filter(|places| is_same_file(file, &places.config.join("config.toml")));
    let project = places.and_then(|places| places.project);
    let other_scopes = read_existing(project.map(|project| trusted_files(&project, contents)).unwrap_or_default())?;
    Ok(Some(Rules { other_scopes, inherits: Box::new(inherits), expands_variables: false, ..Rules::default() }))
}

/// The config files from `project` up to its repository's root that the user's `config` trusts. A folder without a
/// trust level has that of the root, or else of the main checkout.
fn trusted_files(project: &Path, config: &Object) -> Vec<PathBuf> {
    let level = |folder: &Path| {
        let mut projects = config.get("projects")?.as_object()?.iter();
        projects.find(|(path, _)| is_same_file(path.as_ref(), folder))?.1["trust_level"].as_str()
    };
    let root = up_to_repository(project).last().unwrap_or(project);
    let of_repository = level(root).or_else(|| level(&main_checkout(root)?));
    let trusted = up_to_repository(project).filter(|folder| level(folder).or(of_repository) == Some("trusted"));
    trusted.map(|folder| folder.join(".codex/config.toml")).collect()
}

fn inherits(entry: &Object, name: &str, _value: &str) -> bool {
    let named = entry.get("env_vars").and_then(Value::as_array).into_iter().flatten();
    let named = named.filter_map(|variable| variable.as_str().or(variable["name"].as_str()));
    let is_same = |other: &str| if cfg!(windows) { other.eq_ignore_ascii_case(name) } else { other == name };
    INHERITED.iter().copied().chain(named).any(is_same)
}
