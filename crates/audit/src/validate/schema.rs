//! Holds manifests and frontmatter against the schema that `asf schema` prints.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use asf_core::catalog::{Format, Manifest, Report, manifest_file, to_skill};
use foldhash::HashMap;
use serde_json::Value;

use crate::corpus::{Corpus, Subject};
use crate::finding::{Aspect, Finding, MAX_FINDINGS, Rule, listed};
use crate::source::is_code;

const SCHEMA: Rule = Rule::error("schema", Aspect::Executability, "`asf schema` prints what each key may hold");
pub const RULES: &[Rule] = &[SCHEMA];

static MANIFEST: LazyLock<Value> = LazyLock::new(|| schemars::schema_for!(Manifest).to_value());

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Json,
    /// YAML leaves it to the reader whether `1.0` is text, and hosts take `a, b` for a list.
    Yaml,
}

pub fn check_manifests(corpus: &Corpus) -> Vec<Finding> {
    let mut files = BTreeMap::<&Path, HashMap<&str, usize>>::new();
    for (at, skill) in corpus.skills().iter().enumerate().filter(|(_, skill)| skill.format == Format::Manifest) {
        let written_ids = [skill.id()].into_iter().chain(skill.aliases.iter().map(String::as_str));
        files.entry(&skill.path).or_default().extend(written_ids.map(|id| (id, at)));
    }
    let mut findings = Vec::new();
    for (path, positions) in files {
        // Source code that defines tools gives no entries.
        let text = corpus.file(path).map(|file| file.text.as_str()).filter(|_| !is_code(path));
        for entry in manifest_file::entries(path, text.unwrap_or_default(), &mut Report::default()) {
            if let Some(&at) = to_skill(&entry).ok().and_then(|skill| positions.get(skill.id())) {
                findings.extend(check(corpus.subject(at), &entry, Syntax::Json));
            }
        }
    }
    findings
}

pub fn check(subject: Subject<'_>, manifest: &Value, syntax: Syntax) -> Vec<Finding> {
    let mut faults = Vec::new();
    check_parts(manifest, &MANIFEST, "", syntax, &mut faults);
    let finding = |(key, wanted): (String, String)| {
        let last_key = key.rsplit('.').next().unwrap_or(&key);
        subject.finding(SCHEMA, last_key, &format!("`{key}` of `{}` must {wanted}", subject.skill.id()))
    };
    faults.dedup();
    faults.into_iter().take(MAX_FINDINGS).map(finding).collect()
}

/// Knows the keywords that the manifest's schema uses. A null is a key left out.
fn check_value(value: &Value, schema: &Value, key: &str, syntax: Syntax, faults: &mut Vec<(String, String)>) {
    let forms = forms(schema);
    match forms.iter().find(|form| fits(value, form, syntax)) {
        Some(form) => check_parts(value, form, key, syntax, faults),
        // The Agent Skills specification writes `allowed-tools` as one string.
        None if value.is_null() || key == "allowed-tools" && value.is_string() => {}
        None if syntax == Syntax::Yaml && key == "when_to_use" && value.is_array() => {}
        None => faults.push((key.to_owned(), expectation(&forms, value))),
    }
}

fn check_parts(value: &Value, form: &Value, key: &str, syntax: Syntax, faults: &mut Vec<(String, String)>) {
    if let (Some(items), Some(schema)) = (value.as_array(), form.get("items")) {
        items.iter().for_each(|item| check_value(item, schema, key, syntax, faults));
    }
    let Some(object) = value.as_object() else { return };
    for (name, schema) in form["properties"].as_object().into_iter().flatten() {
        let inner = if key.is_empty() { name.clone() } else { format!("{key}.{name}") };
        check_value(object.get(name).unwrap_or(&Value::Null), schema, &inner, syntax, faults);
    }
    let required = form["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let missing = required.filter(|name| !object.contains_key(*name));
    faults.extend(missing.map(|name| (key.to_owned(), format!("have a `{name}`"))));
}

/// The plain schemas that `schema` allows, with references followed.
fn forms(schema: &Value) -> Vec<&Value> {
    if let Some(target) = schema["$ref"].as_str().and_then(|target| MANIFEST.pointer(target.strip_prefix('#')?)) {
        return forms(target);
    }
    let choices = schema["anyOf"].as_array().or(schema["oneOf"].as_array());
    choices.map_or_else(|| vec![schema], |choices| choices.iter().flat_map(forms).collect())
}

fn types(form: &Value) -> impl Iterator<Item = &str> {
    let written = &form["type"];
    written.as_array().map_or(std::slice::from_ref(written), Vec::as_slice).iter().filter_map(Value::as_str)
}

fn fits(value: &Value, form: &Value, syntax: Syntax) -> bool {
    if let Some(word) = form["const"].as_str() {
        return value.as_str().is_some_and(|written| written.eq_ignore_ascii_case(word));
    }
    let is_yaml_scalar = syntax == Syntax::Yaml && !value.is_array() && !value.is_object();
    types(form).any(|kind| kind == type_of(value) || is_yaml_scalar && ["string", "array", "boolean"].contains(&kind))
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn expectation(forms: &[&Value], value: &Value) -> String {
    let words: Vec<&str> = forms.iter().filter_map(|form| form["const"].as_str()).collect();
    if !words.is_empty() {
        return format!("be one of {}", listed(words));
    }
    let with_article = |kind: &str| format!("{} {kind}", if kind.starts_with(['a', 'o']) { "an" } else { "a" });
    let kinds = forms.iter().flat_map(|form| types(form)).filter(|&kind| kind != "null").map(with_article);
    format!("hold {}, not {}", kinds.collect::<Vec<_>>().join(" or "), with_article(type_of(value)))
}
