//! Tool lists on disk. Each is an ordinary JSON manifest file, so no refresh of the index ever starts a server.

use std::fs;
use std::path::{Path, PathBuf};

use asf_core::error::Error;
use asf_hosts::mcp::Server;
use asf_hosts::store::{Durability, replace, stable_hash};
use rmcp::model::Tool;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::secrets::Secrets;

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved {
    format: u32,
    /// As `tools/list` gives them, each with its `server`.
    tools: Vec<Value>,
}

/// The tools as they are saved: under the server's `name`, and without its secrets.
pub fn manifests(server: &Server, name: &str, tools: &[Tool]) -> Vec<Value> {
    let secrets = Secrets::of(server);
    let manifest = |tool| {
        let mut manifest = secrets.redact_json(serde_json::to_value(tool).ok()?);
        manifest["server"] = name.into();
        Some(manifest)
    };
    tools.iter().filter_map(manifest).collect()
}

/// Saves the gateway's copy of a list. A list that holds a secret is not saved, since a redacted one would be wrong.
pub fn store_tools(path: &Path, server: &Server, tools: &[Tool]) -> anyhow::Result<()> {
    let manifests = manifests(server, &server.name, tools);
    let is_unchanged = to_tools(manifests.clone()).is_some_and(|redacted| redacted == tools);
    if is_unchanged { store(path, manifests, Durability::Cache) } else { Ok(fs::remove_file(path)?) }
}

pub fn load_tools(path: &Path) -> Option<Vec<Tool>> {
    to_tools(load(path)?).filter(|tools| !tools.is_empty())
}

fn to_tools(manifests: Vec<Value>) -> Option<Vec<Tool>> {
    serde_json::from_value(manifests.into()).ok()
}

/// A file in `dir` whose name starts with `label`, and that no other label or origin shares.
pub fn file_for(dir: &Path, label: &str, origin: &Path) -> PathBuf {
    let hash = stable_hash([label.as_bytes(), origin.as_os_str().as_encoded_bytes()].join(&0));
    let label = label.trim_start_matches('.').chars().take(40).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' });
    dir.join(format!("{}-{hash}.json", String::from_iter(label)))
}

pub fn load(path: &Path) -> Option<Vec<Value>> {
    let saved: Saved = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
    (saved.format == FORMAT_VERSION).then_some(saved.tools)
}

pub fn store(path: &Path, tools: Vec<Value>, durability: Durability) -> anyhow::Result<()> {
    let bytes = serde_json::to_vec_pretty(&Saved { format: FORMAT_VERSION, tools })?;
    Ok(replace(path, &bytes, durability).map_err(Error::at(path))?)
}
