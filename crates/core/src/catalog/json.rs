//! Reads JSON manifests: one object, an array, a wrapped list, an MCP `tools/list` reply, or JSON Lines.

use std::path::Path;

use jsonc_parser::ParseOptions;
use serde_json::{Map, Value};

use super::fields::{Fields, get};
use super::report::{Report, Skip};
use super::skill::Skill;

/// For one file. Parsed, tiny values take a hundred times their size, so they are counted first.
const MAX_OBJECTS: usize = 1_000_000;
const MAX_VALUES: usize = 10_000_000;

const LENIENT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_single_quoted_strings: true,
    allow_loose_object_property_names: true,
    allow_missing_commas: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The skills in a file that the user named: whatever is in it is meant as a manifest.
pub fn read_named(path: &Path, text: &str, report: &mut Report) -> Vec<Skill> {
    let entries = parse(path, text, report);
    to_skills(path, entries, report)
}

/// The skills in a file that a scan came across, which may be any JSON at all.
pub fn read_found(path: &Path, text: &str, report: &mut Report) -> Vec<Skill> {
    let entries = parse(path, text, report);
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

/// JSON with comments and trailing commas. The error names the line.
pub fn parse_lenient(text: &str) -> Result<Value, String> {
    serde_json::from_str(text)
        .or_else(|_| jsonc_parser::parse_to_serde_value(text, &LENIENT))
        .map_err(|error| error.to_string())
}

/// One line of JSON Lines, which may end in a comma. A blank line or a comment is null.
pub fn parse_line(line: &str) -> Result<Value, String> {
    parse_lenient(line.trim_end().trim_end_matches(','))
}

fn to_skills(path: &Path, entries: Vec<Value>, report: &mut Report) -> Vec<Skill> {
    let mut skills = Vec::with_capacity(entries.len());
    for (number, entry) in (1..).zip(entries) {
        match to_skill(&entry) {
            Ok(skill) => skills.push(Skill { path: path.to_owned(), ..skill }),
            Err(why) => report.skip(path, Skip::Invalid, format_args!("entry {number} {why}")),
        }
    }
    skills
}

/// The entries of a file as written, out of whatever wraps them.
pub fn parse(path: &Path, text: &str, report: &mut Report) -> Vec<Value> {
    let count = |byte| memchr::memchr_iter(byte, text.as_bytes()).count();
    if count(b'{') > MAX_OBJECTS || count(b',') > MAX_VALUES {
        report.skip(path, Skip::Invalid, format_args!("over {MAX_OBJECTS} objects or {MAX_VALUES} values; split it"));
        return Vec::new();
    }
    let problems_before = report.skipped.len();
    let mut entries = Vec::new();
    match parse_lenient(text) {
        Ok(value) => unwrap(value, &mut entries),
        Err(_) if is_json_lines(text) => {
            for (number, line) in (1..).zip(text.lines()) {
                match parse_line(line) {
                    Ok(value) => unwrap(value, &mut entries),
                    Err(_) => {
                        report.skip(path, Skip::Invalid, format_args!("line {number} is not JSON; mend or remove it"))
                    }
                }
            }
        }
        Err(error) => report.skip(path, Skip::Invalid, format_args!("{error}; mend the JSON")),
    }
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
    let is_record = |line: &str| parse_line(line).is_ok_and(|value| value.is_object());
    let opens_document = first.trim() == "{" || first.trim_start().starts_with('[') || first.ends_with('[');
    !opens_document && lines.any(|line| indent(line) <= indent(first) && is_record(line))
}

fn unwrap(value: Value, entries: &mut Vec<Value>) {
    match value {
        Value::Array(items) => entries.extend(items.into_iter().filter(|item| !item.is_null())),
        Value::Object(ref object) if let Some(inner) = wrapped(object) => unwrap(inner.clone(), entries),
        Value::Null => {}
        one => entries.push(one),
    }
}

fn wrapped(object: &Map<String, Value>) -> Option<&Value> {
    let is_anonymous = get(object, "id").or(get(object, "name")).is_none();
    let holds_entries = |list: &&Value| match list {
        Value::Array(items) => is_anonymous || items.iter().any(Value::is_object),
        Value::Object(_) => is_anonymous,
        _ => false,
    };
    let list = ["skills", "tools", "manifests"].iter().filter_map(|key| get(object, key)).find(holds_entries);
    list.or_else(|| get(object, "result").filter(|result| result.get("tools").is_some()))
}

fn resembles_manifest(object: &Map<String, Value>) -> bool {
    let has = |keys: &[&str]| keys.iter().any(|key| get(object, key).is_some());
    let is_package = has(&["devdependencies", "manifestversion", "lockfileversion", "contextfilename"])
        || ["scripts", "dependencies"].iter().any(|key| get(object, key).is_some_and(Value::is_object));
    let describes_itself = has(&["description", "inputschema", "capability", "graph", "function"]);
    !is_package && (describes_itself || (has(&["id", "name"]) && Fields::new(object).other().is_empty()))
}
