//! The files of a plugin besides its skills: its manifests, commands, subagents and hooks.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use asf_core::catalog::decode::read_text;
use asf_core::catalog::json::replace_lone_surrogates;
use asf_core::catalog::read::MAX_MARKDOWN_BYTES;
use asf_core::catalog::{PLUGIN_MARKERS, Report};
use serde::de::IgnoredAny;

use super::safety::{check_files, is_not_a_skill, text_files};
use crate::finding::{Aspect, Finding, Rule};
use crate::text_file::TextFile;

pub const INVALID_PLUGIN: Rule =
    Rule::error("invalid-plugin", Aspect::Executability, "fix the JSON: a host does not load the plugin, or this part");

/// Besides those that mark a plugin, the files that a host parses as JSON.
const SETTINGS: &[&str] = &[".mcp.json", "mcp.json", "hooks/hooks.json"];
/// What a host runs, or shows to its model.
const CONTENT: &[&str] = &["agents", "bin", "commands", "hooks", "rules", "scripts"];

/// The folder of each plugin that a scan found.
pub fn scanned(report: &Report) -> BTreeSet<PathBuf> {
    let is_marker = |path: &&Path| PLUGIN_MARKERS.iter().any(|marker| path.ends_with(marker));
    let markers = report.skipped.iter().filter_map(|skipped| skipped.path.ancestors().take(2).find(is_marker));
    markers.filter_map(Path::parent).map(Path::to_owned).collect()
}

pub fn check(plugin: &Path) -> Vec<Finding> {
    let files = |names: &[&str]| -> BTreeSet<PathBuf> {
        let paths = names.iter().map(|name| plugin.join(name)).filter(|path| is_not_a_skill(path));
        paths.flat_map(|path| text_files(&path, is_not_a_skill)).collect()
    };
    let mut settings = files(&[PLUGIN_MARKERS, SETTINGS].concat());
    settings.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    let mut findings: Vec<Finding> = settings.iter().filter_map(|path| check_json(path)).collect();
    findings.extend(check_files(settings.union(&files(CONTENT)).cloned()));
    findings
}

/// Hosts allow no comments and no trailing commas here. The safety rules report a file that cannot be read.
fn check_json(path: &Path) -> Option<Finding> {
    let file = TextFile::new(path, read_text(path, MAX_MARKDOWN_BYTES).ok()?);
    let error = serde_json::from_str::<IgnoredAny>(&replace_lone_surrogates(&file.text)).err()?;
    Some(file.finding(INVALID_PLUGIN, file.line(error.line()), &format!("not valid JSON: {error}")))
}
