//! What a plugin or a host's folder holds besides skills: manifests, commands, subagents and hooks.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use asf_core::catalog::decode::read_text;
use asf_core::catalog::json::replace_lone_surrogates;
use asf_core::catalog::read::MAX_MARKDOWN_BYTES;
use asf_core::catalog::{PLUGIN_MARKERS, Report, Source, is_vendored};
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
/// The same in a hidden folder such as `.claude`.
const HOST_CONTENT: &[&str] = &["agent", "agents", "command", "commands", "hooks", "prompts"];

/// The folders of the plugins that a scan of `sources` passed over, and those of hosts' commands, subagents and hooks.
pub fn scanned(report: &Report, sources: &[Source]) -> BTreeSet<PathBuf> {
    let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".") && !is_vendored(name);
    let above = report.skipped.iter().flat_map(|skipped| skipped.path.ancestors());
    let hidden: BTreeSet<&Path> = above.filter(|folder| folder.file_name().is_some_and(is_hidden)).collect();
    let of_hosts = hidden.into_iter().flat_map(|folder| HOST_CONTENT.iter().map(|name| folder.join(name)));
    let of_hosts = of_hosts.filter(|path| sources.iter().any(|source| path.starts_with(&source.path)) && path.is_dir());
    let is_marker = |path: &&Path| PLUGIN_MARKERS.iter().any(|marker| path.ends_with(marker));
    let markers = report.skipped.iter().filter_map(|skipped| skipped.path.ancestors().take(2).find(is_marker));
    markers.filter_map(Path::parent).map(Path::to_owned).chain(of_hosts).collect()
}

/// What is no plugin gets the safety rules alone.
pub fn check(path: &Path) -> Vec<Finding> {
    let is_plugin = PLUGIN_MARKERS.iter().any(|marker| path.join(marker).exists());
    if is_plugin { check_plugin(path) } else { check_files(text_files(path, is_not_a_skill)) }
}

fn check_plugin(plugin: &Path) -> Vec<Finding> {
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
