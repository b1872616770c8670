//! Reads a JSON or TOML settings file. Unlike in [`crate::lookup`], a broken file is an error, since it may be the
//! one that turns a server off.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use asf_core::catalog::decode::read_text;
use asf_core::catalog::json::parse_lenient;
use asf_core::catalog::read::MAX_JSON_BYTES;
use asf_core::text::line_at;
use serde_json::{Map, Value};

pub type Object = Map<String, Value>;

/// Reads those of the files that exist.
pub fn read_existing(files: impl IntoIterator<Item = PathBuf>) -> anyhow::Result<Vec<Object>> {
    files.into_iter().filter(|file| file.exists()).map(|file| read_object(&file)).collect()
}

/// Errors give a position and never the text there, which may be a secret.
pub fn read_object(path: &Path) -> anyhow::Result<Object> {
    let parse = || {
        let text = read_text(path, MAX_JSON_BYTES)?;
        let parsed = if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            let document: toml_edit::DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
                anyhow!("invalid TOML on line {}; fix it", line_at(&text, error.span().unwrap_or_default().start))
            })?;
            from_toml(document.as_item())
        } else {
            parse_lenient(&text).map_err(|error| anyhow!("{error}; fix the JSON"))?
        };
        let Value::Object(object) = parsed else { bail!("not a settings file: it should hold one JSON object") };
        Ok(object)
    };
    parse().with_context(|| path.display().to_string())
}

/// A string, number or Boolean as text.
pub(super) fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// A list, or one item where a list belongs.
pub fn strings(value: Option<&Value>) -> Vec<String> {
    match value {
        Some(Value::Array(items)) => items.iter().filter_map(text).collect(),
        one => one.and_then(text).into_iter().collect(),
    }
}

fn from_toml(item: &toml_edit::Item) -> Value {
    if let Some(table) = item.as_table_like() {
        table.iter().map(|(key, item)| (key, from_toml(item))).collect()
    } else if let Some(tables) = item.as_array_of_tables() {
        tables.iter().map(|table| from_toml(&table.clone().into())).collect()
    } else if let Some(items) = item.as_array() {
        items.iter().map(|item| from_toml(&item.clone().into())).collect()
    } else {
        let number = || item.as_integer().map(Value::from).or(item.as_float().map(Value::from));
        item.as_str().map(Value::from).or(item.as_bool().map(Value::from)).or_else(number).unwrap_or_default()
    }
}
