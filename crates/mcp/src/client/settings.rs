//! Reads a host's settings file, and what else that host would obey along with it.

use std::env;
use std::path::Path;

use anyhow::{Context, anyhow, bail};
use asf_core::catalog::decode::read_text;
use asf_core::catalog::json::parse_lenient;
use asf_core::catalog::read::MAX_JSON_BYTES;
use asf_core::text::line_at;
use asf_hosts::{Places, by_name};
use serde_json::{Map, Value, json};

pub type Object = Map<String, Value>;

/// The settings in `path`, and others of the same host that may only turn its servers and tools off.
pub fn read(path: &Path) -> anyhow::Result<(Object, Vec<Object>)> {
    let mut root = read_object(path)?;
    let narrowing = if path.ends_with(".gemini/settings.json") {
        beside_gemini(path)?
    } else if path.ends_with(".claude.json") {
        Vec::from_iter(lift_claude_project(&mut root))
    } else {
        Vec::new()
    };
    Ok((root, narrowing))
}

/// The system's, the user's and the project's settings, and the switches of `gemini mcp disable`.
fn beside_gemini(path: &Path) -> anyhow::Result<Vec<Object>> {
    let configs = by_name("gemini").and_then(|host| Some(host.mcp_configs(&Places::new(host, None).ok()?)));
    let mut files: Vec<_> = configs.into_iter().flatten().map(|config| config.path).collect();
    // Trusted or not: a project can only take tools away here.
    files.push(env::current_dir()?.join(".gemini/settings.json"));
    let own = path.canonicalize().ok();
    files.retain(|file| file.ends_with("settings.json") && file.canonicalize().is_ok_and(|real| Some(real) != own));
    let mut narrowing = files.iter().map(|file| read_object(file)).collect::<anyhow::Result<Vec<_>>>()?;
    let switches = path.with_file_name("mcp-server-enablement.json");
    if switches.exists() {
        narrowing.push(Object::from_iter([("mcpServers".into(), read_object(&switches)?.into())]));
    }
    Ok(narrowing)
}

/// `claude mcp add` files a server under the working directory's project. This lays those over the
/// user's, and gives the ones that are turned off there.
fn lift_claude_project(root: &mut Object) -> Option<Object> {
    let host = by_name("claude")?;
    let configs = host.mcp_configs(&Places::here(host).ok()?);
    let (table, keys) = configs.iter().find(|config| config.keys.len() > 1)?.keys.split_last()?;
    let project = keys[1..].iter().try_fold(root.get(&keys[0])?, |within, key| within.get(key))?.clone();
    let servers = root.entry(table).or_insert(json!({})).as_object_mut()?;
    servers.extend(project[table].as_object().cloned().unwrap_or_default());
    Some(Object::from_iter([("mcp".into(), json!({"excluded": project["disabledMcpServers"]}))]))
}

pub fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// Errors give a position and never the text there, which may be a secret.
pub fn read_object(path: &Path) -> anyhow::Result<Object> {
    let parse = || {
        let text = read_text(path, MAX_JSON_BYTES)?;
        let parsed = if is_toml(path) {
            let document: toml_edit::DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
                anyhow!("invalid TOML on line {}; mend it", line_at(&text, error.span().unwrap_or_default().start))
            })?;
            from_toml(document.as_item())
        } else {
            parse_lenient(&text).map_err(|error| anyhow!("{error}; mend the JSON"))?
        };
        let Value::Object(object) = parsed else { bail!("not a settings file: it should hold one JSON object") };
        Ok(object)
    };
    parse().with_context(|| path.display().to_string())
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
