//! Runs the safety rules over a skill and the files that come with it.

use std::path::{Path, PathBuf};

use asf_core::catalog::decode::read_text;
use asf_core::catalog::read::MAX_MARKDOWN_BYTES;
use asf_core::catalog::{Format, holds_dependencies, is_vendored};
use asf_core::text::one_line;
use ignore::{DirEntry, WalkBuilder};
use rayon::prelude::*;

use super::attacks::{self, Attack};
use crate::corpus::Subject;
use crate::finding::{Aspect, Finding, Rule};
use crate::text_file::TextFile;

pub const UNCHECKED: Rule = Rule::warning("unchecked-file", Aspect::Safety, "read it yourself before you rely on it");

const MAX_FILES: usize = 2000;
/// Instructions, scripts and settings. A file without an extension may be a script too.
const EXTENSIONS: &[&str] = &[
    "md", "markdown", "mdc", "txt", "sh", "bash", "zsh", "fish", "ps1", "bat", "cmd", "py", "rb", "js", "mjs", "cjs",
    "ts", "json", "toml", "yaml", "yml",
];

/// The safety findings of these skill folders or single files, in the order of files and lines.
pub fn safety_findings(paths: &[PathBuf]) -> Vec<Finding> {
    let check = |path: &PathBuf| check_files(text_files(path, |_| true));
    let mut findings: Vec<Finding> = paths.par_iter().flat_map_iter(check).collect();
    findings.sort_by(Finding::by_place);
    findings.dedup_by(|a, b| a.by_place(b).is_eq());
    findings
}

/// Checks a skill's own text.
pub fn check(subject: Subject<'_>) -> Vec<Finding> {
    let manifest = &subject.skill.manifest;
    if subject.skill.format != Format::Manifest {
        let found = attacks::find(&subject.file.text);
        return found.map(|Attack { rule, span, message }| subject.finding_at(rule, span, &message)).collect();
    }
    // The reader has removed hidden characters from the description, so that is taken as written.
    let schema = manifest.input_schema.as_ref().map(|schema| serde_json::json!(schema).to_string());
    let text = [written_description(subject).as_deref().unwrap_or(&manifest.description), &schema.unwrap_or_default()]
        .join("\n\n");
    attacks::find(&text).map(|attack| subject.finding(attack.rule, "description", &attack.message)).collect()
}

fn written_description(subject: Subject<'_>) -> Option<String> {
    let rest = subject.definition().split_once("\"description\"")?.1.trim_start().strip_prefix(':')?;
    let written: String = serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()?;
    (one_line(&written) == subject.skill.manifest.description).then_some(written)
}

/// Checks the scripts and references in a skill's folder.
pub fn check_bundled(subject: Subject<'_>) -> Vec<Finding> {
    let Some(folder) = subject.skill.path.parent() else { return Vec::new() };
    let findings = check_files(text_files(folder, is_not_a_skill).filter(|path| *path != subject.skill.path));
    findings.into_iter().map(|finding| Finding { skill: Some(subject.skill.id().to_owned()), ..finding }).collect()
}

/// A file that is not checked is a finding too, so that silence means that everything was read.
pub fn check_files(mut paths: impl Iterator<Item = PathBuf>) -> Vec<Finding> {
    let unchecked = |path: &Path, message: &str| TextFile::new(path, String::new()).finding(UNCHECKED, 0..0, message);
    let mut findings = Vec::new();
    for path in paths.by_ref().take(MAX_FILES) {
        match read_text(&path, MAX_MARKDOWN_BYTES) {
            _ if path.is_dir() => findings.push(unchecked(&path, "the safety rules do not read installed packages")),
            Ok(text) if path.extension().is_none() && text.contains('\0') => {}
            Ok(text) => {
                let file = TextFile::new(&path, text);
                findings.extend(attacks::find(&file.text).map(|it| file.finding(it.rule, it.span, &it.message)));
            }
            Err(error) => findings.push(unchecked(&path, &format!("the safety rules could not read it: {error}"))),
        }
    }
    let message = format!("the safety rules stopped before this file, after {MAX_FILES} others");
    findings.extend(paths.next().map(|path| unchecked(&path, &message)));
    findings
}

/// The files at or under `root` that may hold instructions or commands, in the folders that `enters` accepts. A folder
/// of installed packages stands for its files.
pub fn text_files(root: &Path, enters: fn(&Path) -> bool) -> impl Iterator<Item = PathBuf> + use<> {
    let mut walk = WalkBuilder::new(root);
    walk.standard_filters(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(move |entry| {
        let is_package = entry.depth() > 1 && entry.path().parent().and_then(Path::file_name).is_some_and(is_vendored);
        let is_of_interest = !is_vendored(entry.file_name()) || holds_dependencies(entry.file_name());
        is_of_interest && !is_package && enters(entry.path())
    });
    let is_text = |entry: &DirEntry| {
        let is_known = |own: &std::ffi::OsStr| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known));
        (entry.depth() == 0 || entry.path().extension().is_none_or(is_known)) && entry.path().is_file()
    };
    let is_unread = |entry: &DirEntry| entry.depth() > 0 && holds_dependencies(entry.file_name());
    walk.build().flatten().filter(move |entry| is_text(entry) || is_unread(entry)).map(DirEntry::into_path)
}

/// A skill inside another's folder is checked on its own.
pub fn is_not_a_skill(path: &Path) -> bool {
    !path.join("SKILL.md").exists()
}
