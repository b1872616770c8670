//! Reads a file of manifests: one object, an array, a wrapped list, an MCP `tools/list` reply, or JSON Lines.

use std::path::Path;

use serde_json::{Map, Value};

use super::fields::{Fields, get, is_spelling};
use super::json::{check_size, parse_lenient, parse_line};
use super::report::{Flaw, FlawKind, Report, Skip};
use super::skill::Skill;
use crate::text::{one_line, shorten};

const LIST_KEYS: &[&str] = &["skills", "tools", "manifests"];
/// An object with one of these keys is more than a reference to something by its name.
const DESCRIBING_KEYS: &[&str] = &["description", "inputschema", "capability", "graph", "function"];

/// The skills in a file that the user named: whatever is in it is meant as a manifest.
pub fn read_named(path: &Path, text: &str, report: &mut Report) -> Vec<Skill> {
    let entries = entries(path, text, report);
    to_skills(path, entries, report)
}

/// The skills in a file that a scan came across, which may be any JSON at all.
pub fn read_found(path: &Path, text: &str, report: &mut Report) -> Vec<Skill> {
    let entries = entries(path, text, report);
    if !entries.is_empty() && !entries.iter().filter_map(Value::as_object).any(resembles_manifest) {
        report.skip(
            path,
            Skip::NotASkill,
            "JSON of another kind; a manifest has an `id` or a `name`, and a `description`",
        );
        return Vec::new();
    }
    to_skills(path, entries, report)
}

/// One manifest as a skill, or why it is none.
pub fn to_skill(entry: &Value) -> Result<Skill, &'static str> {
    let object = entry.as_object().ok_or("is not an object")?;
    // OpenAI's tool lists wrap each tool once more.
    let fields = Fields::new(get(object, "function").and_then(Value::as_object).unwrap_or(object));
    let mut manifest = fields.manifest();
    match (manifest.id.is_empty(), manifest.name.is_empty()) {
        (true, true) => return Err("has neither an `id` nor a `name`; give it one"),
        (true, false) => manifest.id.clone_from(&manifest.name),
        (false, true) => manifest.name.clone_from(&manifest.id),
        (false, false) => {}
    }
    manifest.other = fields.other();
    Ok(Skill { manifest, links: fields.guessed_links(), ..Skill::default() })
}

fn to_skills(path: &Path, entries: Vec<Value>, report: &mut Report) -> Vec<Skill> {
    let (mut skills, mut invalid) = (Vec::new(), Vec::new());
    for (number, entry) in (1_usize..).zip(entries) {
        match to_skill(&entry) {
            Ok(skill) => skills.push(Skill { path: path.to_owned(), ..skill }),
            Err(why) => invalid.push((number, why)),
        }
    }
    report.skip_entries(path, invalid.iter().map(|(number, why)| format!("entry {number} {why}")));
    skills
}

/// The entries of a file as written, out of whatever wraps them.
pub fn entries(path: &Path, text: &str, report: &mut Report) -> Vec<Value> {
    if let Err(excess) = check_size(text) {
        report.skip(path, Skip::Invalid, format_args!("{excess}; split it"));
        return Vec::new();
    }
    let problems_before = report.skipped.len();
    let (mut entries, mut flaws) = (Vec::new(), Vec::new());
    match parse_lenient(text) {
        Ok(value) => unwrap(value, 1, &mut entries, &mut flaws),
        Err(_) if is_json_lines(text) => {
            let mut broken = Vec::new();
            for (number, line) in (1..).zip(text.lines()) {
                match parse_line(line) {
                    Ok(value) => unwrap(value, number, &mut entries, &mut flaws),
                    Err(_) => broken.push(number),
                }
            }
            report
                .skip_entries(path, broken.iter().map(|number| format!("line {number} is not JSON; fix or remove it")));
        }
        Err(error) => report.skip(path, Skip::Invalid, format_args!("{error}; fix the JSON")),
    }
    report.warn(path, flaws);
    if entries.is_empty() && report.skipped.len() == problems_before {
        report.skip(path, Skip::NotASkill, "it holds no entries");
    }
    entries
}

/// Whether an object at the margin ends on its own line, which no indented document's does.
fn is_json_lines(text: &str) -> bool {
    let is_comment = |line: &&str| line.is_empty() || line.starts_with(['/', '#']);
    let mut lines = text.lines().map(str::trim_end).filter(|line| !is_comment(&line.trim_start())).peekable();
    let Some(&first) = lines.peek() else { return false };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let margin = indent(first);
    let is_record = |line: &str| line.contains('{') && parse_line(line).is_ok_and(|value| value.is_object());
    let opens_document = first.trim() == "{" || first.trim_start().starts_with('[') || first.ends_with('[');
    !opens_document && lines.any(|line| indent(line) <= margin && is_record(line))
}

/// `value` starts on `line` of its file.
fn unwrap(value: Value, line: usize, entries: &mut Vec<Value>, flaws: &mut Vec<Flaw>) {
    let object = match value {
        Value::Object(object) => object,
        Value::Array(items) => return entries.extend(items.into_iter().filter(|item| !item.is_null())),
        Value::Null => return,
        one => return entries.push(one),
    };
    let name = get(&object, "id").or(get(&object, "name")).cloned();
    let (has_id, is_described) = (has(&object, &["id"]), has(&object, &["description", "summary"]));
    let is_list = |(key, value): &(String, Value)| match value {
        _ if is_spelling(key, "result") => value.get("tools").is_some(),
        _ if !LIST_KEYS.iter().any(|list| is_spelling(key, list)) => false,
        Value::Array(items) if name.is_some() => items.iter().any(Value::is_object),
        Value::Array(_) | Value::Object(_) => name.is_none(),
        _ => false,
    };
    // A manifest may list the tools that it uses by name, and those are not entries.
    let only_refers = |(key, list): &(String, Value)| {
        let may_refer = name.is_some() && (is_described || has_id && is_spelling(key, "tools"));
        may_refer && list.as_array().is_some_and(|items| !items.iter().any(is_definition))
    };
    let (lists, mut rest): (Vec<_>, Vec<_>) = object.into_iter().partition(is_list);
    // A server's list has a name and a description too, but no id.
    let is_manifest = is_described && has_id || lists.iter().all(only_refers);
    let (references, lists): (Vec<_>, Vec<_>) = lists.into_iter().partition(|list| is_manifest && only_refers(list));
    if is_manifest {
        rest.extend(references);
        entries.push(rest.into_iter().collect());
    } else if let Some(Value::String(name)) = name
        && (is_described || has_id)
        && lists.iter().all(|(_, list)| list.is_array())
    {
        let message = format!(
            "`{}` is read as a list, and only its entries are indexed; to index it too, give it both an `id` and a \
             `description`",
            shorten(&one_line(&name), 100)
        );
        flaws.push(Flaw { line, rule: FlawKind::NamedList, message });
    }
    lists.into_iter().for_each(|(_, list)| unwrap(list, line, entries, flaws));
}

/// Whether an item of a list is more than a reference to something by its name.
fn is_definition(item: &Value) -> bool {
    item.as_object().is_some_and(|item| match get(item, "function").and_then(Value::as_object) {
        Some(function) => has(function, &["description", "parameters"]),
        None => has(item, DESCRIBING_KEYS),
    })
}

fn resembles_manifest(object: &Map<String, Value>) -> bool {
    let is_package = has(object, &["devdependencies", "manifestversion", "lockfileversion", "contextfilename"])
        || ["scripts", "dependencies"].iter().any(|key| get(object, key).is_some_and(Value::is_object));
    let has_only_known_keys = || has(object, &["id", "name"]) && Fields::new(object).other().is_empty();
    !is_package && (has(object, DESCRIBING_KEYS) || has_only_known_keys())
}

fn has(object: &Map<String, Value>, keys: &[&str]) -> bool {
    keys.iter().any(|key| get(object, key).is_some())
}
