//! Reads a host's variables, settings and folders. What is missing or broken counts as empty.

use std::env;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use asf_core::catalog::FlawKind;
use asf_core::catalog::decode::read_text;
use asf_core::catalog::frontmatter;
use asf_core::catalog::json::{parse_lenient, replace_lone_surrogates};
use serde_json::{Map, Value};

const MAX_SETTINGS_BYTES: u64 = 64 << 20;

/// The folder that an environment variable names.
pub fn folder_from_env(variable: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(variable)?).ok()
}

/// A path as a host wrote it. On Windows some write `/C:/x`, as a URL has it.
pub fn native_path(written: &str) -> &Path {
    let has_drive = |rest: &&str| cfg!(windows) && rest.as_bytes().get(1) == Some(&b':');
    Path::new(written.strip_prefix('/').filter(has_drive).unwrap_or(written))
}

/// A host's JSON file; null if it is missing or broken, as it then is to the host.
pub fn read_json(path: &Path) -> Value {
    read_text(path, MAX_SETTINGS_BYTES).ok().and_then(|text| parse_lenient(&text).ok()).unwrap_or_default()
}

/// [`read_json`] for a host that discards a file with a comment or a trailing comma.
pub fn read_strict_json(path: &Path) -> Value {
    let parse = |text: String| serde_json::from_str(&replace_lone_surrogates(&text)).ok();
    read_text(path, MAX_SETTINGS_BYTES).ok().and_then(parse).unwrap_or_default()
}

/// A host's TOML file; empty if it is missing or broken.
pub fn read_toml(path: &Path) -> toml_edit::DocumentMut {
    read_text(path, MAX_SETTINGS_BYTES).ok().and_then(|text| text.parse().ok()).unwrap_or_default()
}

/// The keys of a SKILL.md, for a host that refuses one whose frontmatter is missing or is not YAML.
pub fn strict_frontmatter(path: &Path) -> Option<Map<String, Value>> {
    let text = read_text(path, MAX_SETTINGS_BYTES).ok()?;
    let document = frontmatter::parse(&text);
    let is_fatal = |kind| matches!(kind, FlawKind::InvalidYaml | FlawKind::UnclosedFrontmatter);
    document.fields.filter(|_| !document.flaws.iter().any(|flaw| is_fatal(flaw.rule)))
}

/// The strings of a JSON array, or a lone string.
pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str)
}

/// The entries of a JSON object.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The folders in `folder`, sorted.
pub fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let is_folder = |entry: &DirEntry| entry.file_type().is_ok_and(|kind| kind.is_dir()) || entry.path().is_dir();
    let mut folders: Vec<_> = entries.filter(is_folder).map(|entry| entry.path()).collect();
    folders.sort_unstable();
    folders
}
