//! Reduces a portable schema to Gemini's `Schema`, a subset of OpenAPI 3.0 that refuses unknown keys.

use serde_json::{Value, json};

use super::schema::{choices, flatten_choices, merge, types};
use super::{Object, object};

const NESTING: [&str; 3] = ["properties", "items", "prefixItems"];

/// Each branch of a choice gets a copy of the keywords beside it, so the result can be much larger than the schema.
const MAX_BRANCHES: usize = 64;

/// The arguments of a tool as a `Schema`. `None` if that cannot describe them.
pub fn reduce(root: &Object) -> Option<Object> {
    (!allows_other_keys(root) && children(root).all(fits)).then(|| convert(root))?
}

/// Whether an object takes keys that the schema does not name. A `Schema` has no way to say so.
pub fn is_free_form(schema: &Object) -> bool {
    allows_other_keys(schema)
        || !is_closed(schema) && !schema.contains_key("properties") && choices(schema).next().is_none()
}

fn is_closed(schema: &Object) -> bool {
    schema.get("additionalProperties") == Some(&Value::Bool(false))
}

fn allows_other_keys(schema: &Object) -> bool {
    schema.contains_key("patternProperties") || schema.get("additionalProperties").is_some_and(|other| other != false)
}

fn fits(schema: &Object) -> bool {
    let names_no_keys = schema.get("properties").is_some_and(|properties| *properties == json!({}));
    let is_object = types(schema).chain(type_of(schema)).any(|kind| kind == "object");
    let loses_keys = is_object && (is_free_form(schema) || names_no_keys && !is_closed(schema));
    !loses_keys && count_branches(schema) <= MAX_BRANCHES && children(schema).all(fits)
}

fn count_branches(schema: &Object) -> usize {
    choices(schema).map(count_branches).sum::<usize>().max(1)
}

/// The schemas directly inside this one that [`convert`] keeps.
fn children(schema: &Object) -> impl Iterator<Item = &Object> {
    let properties = schema.get("properties").and_then(Value::as_object).into_iter().flat_map(Object::values);
    let tuple = schema.get("prefixItems").and_then(Value::as_array).into_iter().flatten();
    properties.chain(tuple).chain(schema.get("items")).filter_map(Value::as_object).chain(choices(schema))
}

/// `None` if some value in it may be of any type.
fn convert(schema: &Object) -> Option<Object> {
    let (nulls, branches): (Vec<_>, Vec<_>) = branches(schema).into_iter().partition(is_null);
    let mut reduced: Vec<Object> = branches.iter().map(single).collect::<Option<_>>()?;
    if !nulls.is_empty() {
        reduced.iter_mut().for_each(|branch| _ = branch.insert("nullable".into(), true.into()));
    }
    // Vertex AI takes nothing beside an `anyOf`, so each branch carries the description.
    if reduced.len() > 1 { Some(object(json!({"anyOf": reduced}))) } else { reduced.pop() }
}

/// The schema as alternatives that each have one type at most.
fn branches(schema: &Object) -> Vec<Object> {
    // Copying nested schemas into every branch would be exponential in their depth.
    if choices(schema).next().is_some() && NESTING.iter().any(|&key| schema.contains_key(key)) {
        let mut flat = schema.clone();
        flatten_choices(&mut flat);
        return branches(&flat);
    }
    let shared = without(schema, &["anyOf", "oneOf"]);
    let inherit = |mut branch: Object| {
        merge(&mut branch, shared.clone());
        branch
    };
    let is_possible = |choice: &&Object| choice.get("not") != Some(&json!({}));
    let chosen: Vec<_> =
        choices(schema).filter(is_possible).flat_map(|choice| branches(&inherit(choice.clone()))).collect();
    if !chosen.is_empty() {
        chosen
    } else if types(schema).count() > 1 {
        types(schema).map(|kind| inherit(object(json!({"type": kind})))).collect()
    } else {
        vec![shared]
    }
}

fn is_null(schema: &Object) -> bool {
    types(schema).eq(["null"]) || allowed(schema) == [Value::Null]
}

fn single(schema: &Object) -> Option<Object> {
    let kind = type_of(schema)?;
    let mut out = object(json!({"type": kind.to_ascii_uppercase()}));
    for (key, value) in schema {
        let value = match (key.as_str(), kind) {
            ("title" | "description" | "nullable", _)
            | ("minimum" | "maximum", "integer" | "number")
            | ("pattern", "string") => value.clone(),
            ("default", _) if !value.is_null() => value.clone(),
            ("format", "string") if value == "date-time" => value.clone(),
            // Protocol buffers write a 64-bit integer as a string, and Google's TypeScript types insist.
            ("minLength" | "maxLength", "string")
            | ("minItems" | "maxItems", "array")
            | ("minProperties" | "maxProperties", "object") => value.to_string().into(),
            _ => continue,
        };
        out.insert(key.clone(), value);
    }
    match kind {
        "array" => _ = out.insert("items".into(), convert(&items(schema))?.into()),
        "object" => add_properties(schema, &mut out)?,
        _ => {}
    }
    add_allowed(schema, kind, &mut out);
    Some(out)
}

/// Gemini needs a type, so one that is not given is taken from the other keywords.
fn type_of(schema: &Object) -> Option<&str> {
    types(schema).next().or_else(|| match allowed(schema).iter().find(|value| !value.is_null()) {
        Some(Value::String(_)) => Some("string"),
        Some(Value::Number(_)) => Some("number"),
        Some(Value::Bool(_)) => Some("boolean"),
        _ if schema.contains_key("properties") => Some("object"),
        _ if schema.contains_key("items") || schema.contains_key("prefixItems") => Some("array"),
        _ => None,
    })
}

/// Gemini has no tuples, so each element may be any of a tuple's.
fn items(schema: &Object) -> Object {
    match schema.get("prefixItems") {
        Some(tuple) => object(json!({"anyOf": tuple})),
        None => schema.get("items").cloned().map(object).unwrap_or_default(),
    }
}

fn add_properties(schema: &Object, out: &mut Object) -> Option<()> {
    let declared = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    let properties: Object = declared
        .map(|(name, property)| Some((name.clone(), convert(property.as_object()?)?.into())))
        .collect::<Option<_>>()?;
    let required = schema.get("required").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    let required: Vec<_> = required.filter(|&name| properties.contains_key(name)).collect();
    if !properties.is_empty() {
        out.extend(object(json!({"properties": properties, "required": required})));
    }
    Some(())
}

/// Gemini's `enum` holds only strings that are not empty. Any others are listed in the description.
fn add_allowed(schema: &Object, kind: &str, out: &mut Object) {
    let values: Vec<&Value> = allowed(schema).iter().filter(|value| !value.is_null()).collect();
    if values.is_empty() {
        return;
    }
    if kind == "string" && values.iter().all(|value| value.as_str().is_some_and(|text| !text.is_empty())) {
        out.insert("enum".into(), json!(values));
    } else {
        let description = out.get("description").and_then(Value::as_str).unwrap_or_default();
        let description = format!("{description} (one of {})", json!(values));
        out.insert("description".into(), description.trim_start().into());
    }
}

fn allowed(schema: &Object) -> &[Value] {
    let listed = || schema.get("enum")?.as_array().map(Vec::as_slice);
    schema.get("const").map(std::slice::from_ref).or_else(listed).unwrap_or_default()
}

fn without(schema: &Object, keys: &[&str]) -> Object {
    let mut rest = schema.clone();
    rest.retain(|key, _| !keys.contains(&key.as_str()));
    rest
}
