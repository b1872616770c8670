//! Where Codex keeps MCP servers, and the environment that it gives them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::Places;
use crate::mcp::{Object, Rules};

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
pub fn rules(file: &Path) -> Option<Rules> {
    let is_toml = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    is_toml.then(|| Rules { inherits: Box::new(inherits), expands_variables: false, ..Rules::default() })
}

fn inherits(entry: &Object, name: &str, _value: &str) -> bool {
    let named = entry.get("env_vars").and_then(Value::as_array).into_iter().flatten();
    let named = named.filter_map(|variable| variable.as_str().or(variable["name"].as_str()));
    let is_same = |other: &str| if cfg!(windows) { other.eq_ignore_ascii_case(name) } else { other == name };
    INHERITED.iter().copied().chain(named).any(is_same)
}
