//! The trigger examples that a skill ships in `evals/*.json`.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use super::decode::read_text;
use super::fields::get;
use super::json::{check_size, parse_lenient};
use super::read::MAX_MARKDOWN_BYTES;
use super::report::{Report, Skip};
use super::skill::{Format, Skill};

/// A prompt, and whether the skill's author wants it to bring the skill up.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Example {
    pub query: String,
    pub should_trigger: bool,
}

/// [`read_reporting`] for a caller that ignores broken files.
pub fn read(skill: &Skill) -> Vec<Example> {
    read_reporting(skill, &mut Report::default())
}

/// Every object with a `should_trigger` and a prompt, however its file wraps it.
pub fn read_reporting(skill: &Skill, report: &mut Report) -> Vec<Example> {
    let mut examples = Vec::new();
    for path in files(skill) {
        let text = read_text(&path, MAX_MARKDOWN_BYTES).map_err(|error| error.to_string());
        match text.and_then(|text| check_size(&text).and_then(|()| parse_lenient(&text))) {
            Ok(value) => collect(&value, &mut examples),
            Err(error) => report.skip(&path, Skip::Invalid, format_args!("{error}; fix or remove the file")),
        }
    }
    examples
}

fn files(skill: &Skill) -> Vec<PathBuf> {
    let folder = (skill.format == Format::Folder).then(|| skill.path.with_file_name("evals"));
    let entries = folder.and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let is_json = |path: &PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let mut files: Vec<_> = entries.map(|entry| entry.path()).filter(is_json).collect();
    files.sort_unstable();
    files
}

fn collect(value: &Value, examples: &mut Vec<Example>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect(item, examples)),
        Value::Object(object) => {
            let query = ["query", "prompt", "question"].iter().find_map(|key| get(object, key)?.as_str());
            let flag = get(object, "shouldtrigger")
                .and_then(|flag| flag.as_bool().or_else(|| flag.as_str()?.to_lowercase().parse().ok()));
            match query.zip(flag) {
                Some((query, should_trigger)) => examples.push(Example { query: query.to_owned(), should_trigger }),
                None => object.values().for_each(|inner| collect(inner, examples)),
            }
        }
        _ => {}
    }
}
