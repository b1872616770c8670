//! Decides which text stands for a skill.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::exclusion::without_exclusion;
use crate::catalog::{Manifest, Skill};
use crate::text::phrases::phrase_key;
use crate::text::{is_stop_word, is_unspaced, name_key, sentences};
use crate::tuning::tuning;

/// What a trigger phrase starts with among the terms. No word does.
pub const PHRASE_PREFIX: &str = "\"";
const LONGEST_PHRASE_BYTES: usize = 80;

#[derive(Clone, Copy)]
pub enum Field {
    Name,
    /// With the triggers, and without what the skill says it is not for.
    Description,
    /// Tags, the server, and the names and allowed values of inputs and outputs.
    Labels,
    /// The descriptions of a tool's parameters.
    Parameters,
    Body,
    /// The body's sections on when to use the skill, once more.
    Usage,
    /// What other skills say of this one.
    Anchors,
}

impl Field {
    /// The first two fields are the summary.
    pub const IN_SUMMARY: usize = Self::Labels as usize;
    pub const ALL: PerField<Self> =
        [Self::Name, Self::Description, Self::Labels, Self::Parameters, Self::Body, Self::Usage, Self::Anchors];

    /// What an occurrence counts for, and BM25's b.
    pub fn weight_and_b(self) -> (f32, f32) {
        let tuning = tuning();
        match self {
            Self::Name => (tuning.name_weight, tuning.short_field_b),
            Self::Description => (tuning.description_weight, tuning.short_field_b),
            Self::Labels => (tuning.labels_weight, tuning.short_field_b),
            Self::Parameters => (tuning.parameters_weight, tuning.short_field_b),
            Self::Body => (tuning.body_weight, tuning.body_b),
            Self::Usage => (tuning.usage_weight, 0.0),
            Self::Anchors => (tuning.anchors_weight, tuning.short_field_b),
        }
    }
}

pub type PerField<T> = [T; Field::Anchors as usize + 1];

/// The text of each field. The anchors are empty, since they come from other skills.
pub fn searchable(skill: &Skill) -> PerField<Cow<'_, str>> {
    let manifest = &skill.manifest;
    let (mut labels, mut parameters) = (labels(manifest), String::new());
    if let Some(schema) = &manifest.input_schema {
        push_properties(&mut labels, &mut parameters, schema);
    }
    let mut texts = PerField::<Cow<'_, str>>::default();
    texts[Field::Name as usize] = name(manifest).into();
    texts[Field::Description as usize] = description(manifest).into();
    texts[Field::Labels as usize] = labels.into();
    texts[Field::Parameters as usize] = parameters.into();
    texts[Field::Body as usize] = skill.body.as_str().into();
    texts[Field::Usage as usize] = usage(&skill.body).into();
    texts
}

/// The terms for a skill's `triggers`, and for the phrases that its description quotes. A single word is matched as
/// any other word is.
pub fn trigger_phrases(manifest: &Manifest, description: &str) -> Vec<String> {
    let is_double = |c| matches!(c, '"' | '“' | '”' | '「' | '」');
    // An apostrophe follows a letter, and an opening quote does not.
    let singly_quoted = description.split(" '").skip(1).filter_map(|rest| {
        let closes = |&(at, _): &(usize, &str)| !rest[at + 1..].starts_with(char::is_alphabetic);
        Some(&rest[..rest.match_indices("'").find(closes)?.0])
    });
    let quoted = description.split(is_double).skip(1).step_by(2).chain(singly_quoted);
    let phrases = quoted.chain(manifest.triggers.iter().map(String::as_str));
    let is_specific = |key: &String| {
        let has_several_words = key.trim_end().contains(' ') || key.chars().filter(|&c| is_unspaced(c)).count() > 2;
        has_several_words && !key.split_whitespace().all(is_stop_word)
    };
    let keys = phrases.filter(|phrase| phrase.len() <= LONGEST_PHRASE_BYTES).map(phrase_key).filter(is_specific);
    keys.map(|key| [PHRASE_PREFIX, &key].concat()).collect()
}

/// A tool's id often repeats its server, and a subfolder's skill may have that folder in front. Both are labels.
fn name(manifest: &Manifest) -> String {
    let (id, name) = (name_key(&manifest.id), name_key(&manifest.name));
    let without_label = |tag: &String| manifest.id.strip_prefix(tag)?.strip_prefix(':');
    let own_id = manifest.tags.iter().find_map(without_label).unwrap_or(&manifest.id);
    match (id.contains(&name), &manifest.server) {
        (true, Some(_)) => manifest.name.clone(),
        (true, None) => own_id.to_owned(),
        (false, _) => format!("{own_id}\n{}", manifest.name),
    }
}

fn description(manifest: &Manifest) -> String {
    let prose = [&manifest.description].into_iter().chain(&manifest.when_to_use).flat_map(|prose| sentences(prose));
    lines(prose.flat_map(without_exclusion).chain(manifest.triggers.iter().map(String::as_str)))
}

fn labels(manifest: &Manifest) -> String {
    let capability = &manifest.capability;
    let inputs = if manifest.input_schema.is_some() { &[] } else { &capability.inputs[..] };
    let ports = inputs.iter().chain(&capability.outputs).map(|port| &port.name);
    let kinds = manifest.tags.iter().chain(&manifest.category).chain(&capability.kind);
    lines(kinds.chain(&manifest.server).chain(&manifest.mcp_servers).chain(ports).map(String::as_str))
}

/// Types and other keywords are left out: they are the same for every tool.
fn push_properties(labels: &mut String, prose: &mut String, schema: &Map<String, Value>) {
    let choices = schema.get("enum").and_then(Value::as_array).into_iter().flatten();
    labels.push_str(&lines(choices.filter_map(Value::as_str)));
    prose.push_str(&lines(schema.get("description").and_then(Value::as_str)));
    let properties = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    labels.push_str(&lines(properties.clone().map(|(name, _)| name.as_str())));
    for inner in properties.map(|(_, property)| property).chain(schema.get("items")).filter_map(Value::as_object) {
        push_properties(labels, prose, inner);
    }
}

/// The text under headings such as "When to use", up to the next heading or code block.
fn usage(body: &str) -> String {
    let is_about_usage = |heading: &str| {
        let heading = heading.to_ascii_lowercase();
        let has = |cues: &[&str]| cues.iter().any(|cue| heading.contains(cue));
        has(&["when to ", "use when", "use this skill when", "trigger", "use case", "何时使用"])
            && !has(&["not ", "n't"])
    };
    let headings = memchr::memmem::find_iter(body.as_bytes(), "\n##").map(|at| body[at + 1..].lines());
    let sections = headings.filter_map(|mut section| is_about_usage(section.next()?).then_some(section));
    lines(sections.flat_map(|section| section.take_while(|line| !line.starts_with(['#', '`']))))
}

fn lines<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    items.into_iter().flat_map(|item| [item, "\n"]).collect()
}
