//! Decides which text stands for a skill.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::catalog::Skill;
use crate::text::{name_key, sentences};
use crate::tuning::PerField;

/// What opens a clause on what a skill is not for.
const EXCLUSIONS: &[&str] = &[
    "do not use",
    "don't use",
    "don’t use",
    "do not trigger",
    "do not activate",
    "do not invoke",
    "never use",
    "not for",
    "not intended for",
    "not suitable for",
    "not when",
    "not to be used",
    "when not to use",
    "skip when",
    "skip if",
    "skip for",
    "does not cover",
    "does not handle",
    "does not apply",
    "不适用",
    "不用于",
    "不要用于",
    "不负责",
];

/// The name, description, parameters and body.
pub fn searchable(skill: &Skill) -> PerField<Cow<'_, str>> {
    let manifest = &skill.manifest;
    let name = if name_key(&manifest.id).contains(&name_key(&manifest.name)) {
        manifest.id.clone()
    } else {
        format!("{}\n{}", manifest.id, manifest.name)
    };

    let mut description = String::new();
    for prose in [&manifest.description].into_iter().chain(&manifest.when_to_use) {
        sentences(prose).for_each(|sentence| push_line(&mut description, without_exclusion(sentence)));
    }
    manifest.triggers.iter().for_each(|trigger| push_line(&mut description, trigger));

    let mut parameters = String::new();
    let capability = &manifest.capability;
    let labels = manifest.tags.iter().chain(&manifest.category).chain(&manifest.server).chain(&capability.kind);
    let inputs = if manifest.input_schema.is_some() { &[] } else { &capability.inputs[..] };
    let ports = inputs.iter().chain(&capability.outputs).map(|port| &port.name);
    labels.chain(&manifest.mcp_servers).chain(ports).for_each(|label| push_line(&mut parameters, label));
    if let Some(schema) = &manifest.input_schema {
        push_properties(&mut parameters, schema);
    }
    [name.into(), description.into(), parameters.into(), skill.body.as_str().into()]
}

fn without_exclusion(sentence: &str) -> &str {
    let lower = sentence.to_ascii_lowercase();
    let starts_word = |&at: &usize| !lower[..at].ends_with(|c: char| c.is_ascii_alphabetic());
    let cut = EXCLUSIONS.iter().filter_map(|cue| lower.find(cue)).filter(starts_word).min();
    &sentence[..cut.unwrap_or(sentence.len())]
}

/// Names, descriptions and allowed values. Types and other keywords are the same for every tool.
fn push_properties(text: &mut String, schema: &Map<String, Value>) {
    let choices = schema.get("enum").and_then(Value::as_array).into_iter().flatten();
    schema
        .get("description")
        .into_iter()
        .chain(choices)
        .filter_map(Value::as_str)
        .for_each(|words| push_line(text, words));
    for (name, property) in schema.get("properties").and_then(Value::as_object).into_iter().flatten() {
        push_line(text, name);
        property.as_object().into_iter().for_each(|property| push_properties(text, property));
    }
    if let Some(items) = schema.get("items").and_then(Value::as_object) {
        push_properties(text, items);
    }
}

fn push_line(text: &mut String, line: &str) {
    text.push_str(line);
    text.push('\n');
}
