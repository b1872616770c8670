//! Tool lists on disk. Each is a JSON manifest file like any other, so no refresh ever starts a server.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::bail;
use asf_core::error::Error;
use asf_hosts::store::{Durability, replace, stable_hash};
use futures::StreamExt;
use rmcp::model::Tool;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::config::{Config, Server, Transport};
use super::connection::{Connection, Failure};
use super::secrets::Secrets;
use crate::runtime;

const FORMAT_VERSION: u32 = 1;
/// How many servers start at once. More would only make each other miss their deadlines.
pub const CONCURRENT_STARTS: usize = 8;

#[derive(Serialize, Deserialize)]
struct Saved {
    format: u32,
    /// As `tools/list` gives them, each with its `server`.
    tools: Vec<Value>,
}

/// What asking some servers for their tools came to.
pub struct Survey {
    /// The file that holds the tools, if there are any.
    pub path: Option<PathBuf>,
    /// Each server's name and number of tools.
    pub outcomes: Vec<Result<(String, usize), Failure>>,
}

/// Saves the tools of every server in a host's settings, under `dir`.
pub fn survey_config(file: &Path, dir: &Path) -> anyhow::Result<Survey> {
    let config = Config::read(file)?;
    let servers = config.servers(&[])?;
    let path = file_for(dir, &config.path.file_stem().unwrap_or_default().to_string_lossy(), &config.path);
    let lists = ask(&servers)?;
    let earlier = load(&path).unwrap_or_default();
    let mut tools = Vec::new();
    for (server, list) in servers.iter().zip(&lists) {
        match list {
            Ok(list) => tools.extend(manifests(server, &server.name, &list.tools)),
            // A server that is down today keeps the tools that it had.
            Err(_) => tools.extend(earlier.iter().filter(|tool| is_offered(server, tool)).cloned()),
        }
    }
    let outcomes = servers.into_iter().zip(lists).map(|(server, list)| Ok((server.name, list?.tools.len())));
    Ok(Survey { outcomes: outcomes.collect(), path: keep(path, tools)? })
}

/// Saves the tools of a server that is known by its address alone, under `dir`.
pub fn survey_address(server: &Server, address: &Path, dir: &Path) -> anyhow::Result<Survey> {
    let path = file_for(dir, &server.name, address);
    let (outcome, tools) = match ask(std::slice::from_ref(server))?.remove(0) {
        Ok(list) => {
            let name = list.own_name.unwrap_or_else(|| server.name.clone());
            let tools = manifests(server, &name, &list.tools);
            (Ok((name, tools.len())), tools)
        }
        Err(failure) => (Err(failure), load(&path).unwrap_or_default()),
    };
    Ok(Survey { outcomes: vec![outcome], path: keep(path, tools)? })
}

struct List {
    own_name: Option<String>,
    tools: Vec<Tool>,
}

fn ask(servers: &[Server]) -> anyhow::Result<Vec<Result<List, Failure>>> {
    let ask_one = async |server| {
        let connection = Connection::open(server).await?;
        let tools = connection.tools().await;
        connection.close().await;
        Ok(List { own_name: connection.own_name(), tools: tools? })
    };
    runtime::block_on(async {
        let lists = futures::stream::iter(servers).map(ask_one).buffered(CONCURRENT_STARTS).collect();
        // Signals stay caught for the life of the process, so they are left alone if no child needs ending.
        if !servers.iter().any(|server| matches!(server.transport, Ok(Transport::Stdio(_)))) {
            return Ok(lists.await);
        }
        tokio::select! {
            () = runtime::interrupted()? => bail!("interrupted"),
            lists = lists => Ok(lists),
        }
    })
}

fn is_offered(server: &Server, tool: &Value) -> bool {
    tool["server"] == server.name && tool["name"].as_str().is_some_and(|name| server.offers(name))
}

fn keep(path: PathBuf, tools: Vec<Value>) -> anyhow::Result<Option<PathBuf>> {
    let is_empty = tools.is_empty();
    if !is_empty || path.exists() {
        store(&path, tools, Durability::Lasting)?;
    }
    Ok((!is_empty).then_some(path))
}

fn manifests(server: &Server, name: &str, tools: &[Tool]) -> Vec<Value> {
    let secrets = Secrets::of(server);
    let manifest = |tool| {
        let mut manifest = secrets.redact_json(serde_json::to_value(tool).ok()?);
        manifest["server"] = name.into();
        Some(manifest)
    };
    tools.iter().filter_map(manifest).collect()
}

/// Keeps the gateway's copy of a list, unless that would take a secret to the disk.
pub fn store_tools(path: &Path, server: &Server, tools: &[Tool]) -> anyhow::Result<()> {
    let manifests = manifests(server, &server.name, tools);
    let is_unchanged = to_tools(manifests.clone()).is_some_and(|redacted| redacted == tools);
    if is_unchanged { store(path, manifests, Durability::Cache) } else { Ok(fs::remove_file(path)?) }
}

pub fn load_tools(path: &Path) -> Option<Vec<Tool>> {
    to_tools(load(path)?)
}

fn to_tools(manifests: Vec<Value>) -> Option<Vec<Tool>> {
    serde_json::from_value(manifests.into()).ok()
}

/// A file in `dir` that a person knows by `label`, and that no other label or origin shares.
pub fn file_for(dir: &Path, label: &str, origin: &Path) -> PathBuf {
    let hash = stable_hash([label.as_bytes(), origin.as_os_str().as_encoded_bytes()].join(&0));
    let label = label.trim_start_matches('.').chars().take(40).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' });
    dir.join(format!("{}-{hash}.json", String::from_iter(label)))
}

fn load(path: &Path) -> Option<Vec<Value>> {
    let saved: Saved = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
    (saved.format == FORMAT_VERSION).then_some(saved.tools)
}

fn store(path: &Path, tools: Vec<Value>, durability: Durability) -> anyhow::Result<()> {
    let bytes = serde_json::to_vec_pretty(&Saved { format: FORMAT_VERSION, tools })?;
    Ok(replace(path, &bytes, durability).map_err(Error::at(path))?)
}
