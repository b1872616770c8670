//! Rewrites any tool's JSON Schema as draft 2020-12 that Anthropic and OpenAI take: a plain object at
//! the root, no references, and `items` in every array.

use std::collections::HashSet;

use serde_json::{Number, Value, json};

use super::ports::json_type;
use super::{Object, object};

/// References can make a small schema exponentially large, so only this many are followed.
const MAX_REFERENCES: usize = 256;
/// No reference is followed once this many bytes of definitions have been copied.
const MAX_INLINED_BYTES: usize = 1 << 20;
/// Below this depth no reference is followed, which bounds the stack.
const MAX_REFERENCE_DEPTH: usize = 24;

pub fn portable(schema: &Object) -> Object {
    let root = Value::Object(schema.clone());
    let mut schema = Rewriter { root: &root, open: vec!["#"], followed: 0, inlined_bytes: 0, depth: 0 }.rewrite(&root);
    flatten_choices(&mut schema);
    schema.retain(|key, _| !matches!(key.as_str(), "enum" | "const" | "not" | "items"));
    schema.insert("type".into(), "object".into());
    schema.entry("properties").or_insert_with(|| json!({}));
    schema
}

struct Rewriter<'a> {
    root: &'a Value,
    /// The references that are being inlined.
    open: Vec<&'a str>,
    followed: usize,
    inlined_bytes: usize,
    depth: usize,
}

impl<'a> Rewriter<'a> {
    fn rewrite(&mut self, schema: &'a Value) -> Object {
        let schema = match schema {
            Value::Object(schema) => schema,
            Value::Bool(false) => return object(json!({"not": {}})),
            // A common shorthand: `"properties": {"city": "string"}`.
            Value::String(word) => {
                return json_type(word).map(|kind| object(json!({"type": kind}))).unwrap_or_default();
            }
            _ => return Object::new(),
        };
        self.depth += 1;
        let mut out: Object =
            schema.iter().filter_map(|(key, value)| Some((key.clone(), self.keyword(key, value)?))).collect();
        let inlined = schema.get("$ref").and_then(Value::as_str).map(|reference| self.inline(reference));
        let parts = schema.get("allOf").and_then(Value::as_array).into_iter().flatten();
        merge_all(&mut out, inlined.into_iter().chain(parts.map(|part| self.rewrite(part))));
        self.modernize(schema, &mut out);
        self.depth -= 1;
        if types(&out).any(|kind| kind == "array") {
            out.entry("items").or_insert_with(|| json!({}));
        }
        out
    }

    /// The keyword's new value. One that is unknown, or has a value of the wrong kind, is dropped.
    fn keyword(&mut self, key: &str, value: &'a Value) -> Option<Value> {
        let kept = |is_valid: bool| is_valid.then(|| value.clone());
        match key {
            "type" => known_types(value),
            "properties" | "patternProperties" => {
                Some(value.as_object()?.iter().map(|(name, schema)| (name.clone(), self.rewrite(schema))).collect())
            }
            "anyOf" | "oneOf" | "prefixItems" => self.each(value),
            "additionalProperties" if value.is_boolean() => kept(true),
            "items" | "additionalProperties" | "propertyNames" | "contains" | "not" => {
                (!value.is_array() && !value.is_null()).then(|| self.rewrite(value).into())
            }
            "required" => Some(distinct(value.as_array()?.iter().filter(|name| name.is_string()))),
            "enum" => kept(!value.as_array()?.is_empty()),
            "const" | "default" => kept(true),
            "examples" => kept(value.is_array()),
            "title" | "description" | "format" | "pattern" => kept(value.is_string()),
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
                number(value).map(Value::from)
            }
            "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" => {
                let count = number(value)?.as_f64().filter(|count| *count >= 0.0 && count.fract() == 0.0)?;
                Some((count as u64).into())
            }
            "uniqueItems" | "deprecated" | "nullable" => kept(value.is_boolean()),
            _ => None,
        }
    }

    fn each(&mut self, schemas: &'a Value) -> Option<Value> {
        let schemas = schemas.as_array().filter(|schemas| !schemas.is_empty())?;
        Some(schemas.iter().map(|schema| self.rewrite(schema)).collect())
    }

    /// What a local reference points to. Where it leads back into itself, only the type is kept.
    fn inline(&mut self, reference: &'a str) -> Object {
        let pointer = reference.strip_prefix('#');
        let Some(target) = pointer.and_then(|pointer| self.root.pointer(pointer)) else { return Object::new() };
        let is_over_limit = self.depth > MAX_REFERENCE_DEPTH
            || self.followed == MAX_REFERENCES
            || self.inlined_bytes > MAX_INLINED_BYTES;
        if is_over_limit || self.open.contains(&reference) {
            return match known_types(&target["type"]) {
                Some(kind) if kind == "array" => object(json!({"type": kind, "items": {}})),
                Some(kind) => object(json!({"type": kind})),
                None => Object::new(),
            };
        }
        self.followed += 1;
        self.inlined_bytes += target.to_string().len();
        self.open.push(reference);
        let inlined = self.rewrite(target);
        self.open.pop();
        inlined
    }

    /// Carries over what earlier drafts spell in another way.
    fn modernize(&mut self, schema: &'a Object, out: &mut Object) {
        if let Some(tuple) = schema.get("items").and_then(|items| self.each(items)) {
            out.insert("prefixItems".into(), tuple);
        }
        for (exclusive, inclusive) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
            if schema.get(exclusive) == Some(&Value::Bool(true))
                && let Some(bound) = out.shift_remove(inclusive)
            {
                out.insert(exclusive.into(), bound);
            }
        }
        let properties = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
        let marked: Vec<_> =
            properties.filter(|(_, schema)| schema["required"] == true).map(|(name, _)| name).collect();
        if !marked.is_empty() {
            merge(out, object(json!({"required": marked})));
        }
    }
}

/// The one or several types of a rewritten schema.
pub fn types(schema: &Object) -> impl Iterator<Item = &str> {
    schema.get("type").into_iter().flat_map(one_or_many).filter_map(Value::as_str)
}

/// The branches of a rewritten schema's `anyOf` and `oneOf`.
pub fn choices(schema: &Object) -> impl Iterator<Item = &Object> {
    ["anyOf", "oneOf"].into_iter().filter_map(|key| schema.get(key)?.as_array()).flatten().filter_map(Value::as_object)
}

/// Adds what `other` says and `schema` does not.
pub fn merge(schema: &mut Object, other: Object) {
    merge_all(schema, [other]);
}

fn merge_all(schema: &mut Object, others: impl IntoIterator<Item = Object>) {
    for (key, value) in others.into_iter().flatten() {
        match (key.as_str(), schema.get_mut(&key), value) {
            ("properties", Some(Value::Object(ours)), Value::Object(theirs)) => {
                theirs.into_iter().for_each(|(name, property)| _ = ours.entry(name).or_insert(property));
            }
            ("required", Some(Value::Array(ours)), Value::Array(theirs)) => ours.extend(theirs),
            (_, Some(_), _) => {}
            (_, None, value) => _ = schema.insert(key, value),
        }
    }
    if let Some(required) = schema.get_mut("required") {
        *required = distinct(one_or_many(required).iter());
    }
}

/// Replaces a choice, which no provider takes at the root, with every branch's properties. What all
/// the branches require is required.
pub fn flatten_choices(root: &mut Object) {
    let mut branches: Vec<Object> = choices(root).cloned().collect();
    branches.iter_mut().for_each(flatten_choices);
    root.retain(|key, _| key != "anyOf" && key != "oneOf");
    let required = |branch: &Object| branch.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let common = branches.iter().map(required).reduce(|mut common, next| {
        let next: HashSet<&Value> = next.iter().collect();
        common.retain(|name| next.contains(name));
        common
    });
    let mut properties = Object::new();
    for (name, property) in branches.iter().filter_map(|branch| branch.get("properties")?.as_object()).flatten() {
        if let Value::Array(variants) = properties.entry(name).or_insert_with(|| json!([])) {
            variants.push(property.clone());
        }
    }
    for property in properties.values_mut() {
        let variants = distinct(one_or_many(property).iter());
        *property = if let [only] = one_or_many(&variants) { only.clone() } else { json!({"anyOf": variants}) };
    }
    if let Some(common) = common.filter(|common| !common.is_empty() || !properties.is_empty()) {
        merge(root, object(json!({"properties": properties, "required": common})));
    }
}

/// `type` in JSON Schema's own words. A type that it has no word for allows anything.
fn known_types(kind: &Value) -> Option<Value> {
    let known: Vec<Value> =
        one_or_many(kind).iter().map(|word| Some(json_type(word.as_str()?)?.into())).collect::<Option<_>>()?;
    if known.len() > 1 { Some(distinct(known.iter())) } else { known.into_iter().next() }
}

/// A number, also where it is written as text.
fn number(value: &Value) -> Option<Number> {
    value.as_number().cloned().or_else(|| value.as_str()?.trim().parse().ok())
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn distinct<'a>(values: impl Iterator<Item = &'a Value>) -> Value {
    let mut seen = HashSet::new();
    values.filter(|&value| seen.insert(value)).cloned().collect()
}
