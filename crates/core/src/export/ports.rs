//! A JSON Schema for a skill that declares only `name:type` inputs.

use serde_json::{Value, json};

use super::names::identifier;
use super::{Object, object};
use crate::catalog::Port;

/// Every input is required.
pub fn schema(inputs: &[Port]) -> Object {
    let name = |port: &Port| {
        let is_legal = port.name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
        if is_legal || !port.name.is_ascii() { port.name.clone() } else { identifier(&port.name) }
    };
    let named = inputs.iter().filter(|port| !port.name.is_empty());
    let properties: Object = named.map(|port| (name(port), of_type(&port.kind))).collect();
    let required: Vec<&String> = properties.keys().collect();
    object(json!({"type": "object", "properties": properties, "required": required}))
}

/// The JSON Schema type that a programmer means by `word`, which may be generic: `List[str]`.
pub fn json_type(word: &str) -> Option<&'static str> {
    Some(match word.split(['[', '<']).next()?.trim().to_ascii_lowercase().as_str() {
        "string" | "str" | "path" => "string",
        "integer" | "int" | "long" => "integer",
        "number" | "float" | "double" => "number",
        "boolean" | "bool" => "boolean",
        "object" | "dict" | "map" => "object",
        "array" | "list" | "tuple" | "set" => "array",
        "null" => "null",
        _ => return None,
    })
}

fn of_type(kind: &str) -> Value {
    // Lists deeper than any real one are cut off there.
    const MAX_DEPTH: usize = 8;
    let (mut kind, mut depth) = (kind, 0);
    while let Some(element) = element_of(kind).filter(|_| depth < MAX_DEPTH) {
        (kind, depth) = (element, depth + 1);
    }
    let innermost = match json_type(kind).filter(|&known| known != "array") {
        Some(known) => json!({"type": known}),
        None if kind.is_empty() => json!({"type": "string"}),
        None => json!({"type": "string", "description": kind}),
    };
    (0..depth).fold(innermost, |items, _| json!({"type": "array", "items": items}))
}

/// The `T` of `T[]`, `list[T]` and `Array<T>`; empty for a bare `list`.
fn element_of(kind: &str) -> Option<&str> {
    let generic = || kind.split_once(['[', '<']).and_then(|(_, rest)| rest.strip_suffix([']', '>'])).unwrap_or("");
    kind.strip_suffix("[]").or_else(|| (json_type(kind) == Some("array")).then(generic)).map(str::trim)
}
