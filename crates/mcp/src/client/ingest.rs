//! Asks servers for their tools and skills, and saves them as files that can be indexed.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::bail;
use asf_hosts::mcp::{Config, Server, Transport};
use asf_hosts::store::Durability;
use foldhash::HashSet;
use futures::{StreamExt, stream};
use serde_json::Value;

use super::connection::{Connection, Failure};
use super::{CONCURRENT_STARTS, saved, skills};
use crate::runtime;

/// What to take from a server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Take {
    Tools,
    ToolsAndSkills,
}

pub struct Ingested {
    /// The file of tools and the folder of skills, where there are any.
    pub sources: Vec<PathBuf>,
    pub servers: Vec<Outcome>,
    /// Whether anything was saved for these servers before.
    pub replaces_earlier: bool,
}

/// What one server gave.
#[derive(Default)]
pub struct Outcome {
    /// Its name, if it could be reached.
    pub name: Option<String>,
    pub tools: Vec<Value>,
    pub skills: usize,
    pub warnings: Vec<Failure>,
    /// Whether `tools` replace those that were saved before. Otherwise they are added to them.
    is_complete: bool,
}

/// Where servers get their names.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Naming {
    FromSettings,
    SelfReported,
}

/// Saves what every server in a host's settings offers, under `dir`.
pub fn from_settings(file: &Path, dir: &Path) -> anyhow::Result<Ingested> {
    let config = Config::read(file)?;
    let path = saved::file_for(dir, &config.path.file_stem().unwrap_or_default().to_string_lossy(), &config.path);
    ingest(&config.servers(&[])?, path, Naming::FromSettings, Take::ToolsAndSkills)
}

/// Saves what the server at an address offers, under `dir`.
pub fn from_address(server: Server, address: &Path, dir: &Path, take: Take) -> anyhow::Result<Ingested> {
    let path = saved::file_for(dir, &server.name, address);
    ingest(&[server], path, Naming::SelfReported, take)
}

fn ingest(servers: &[Server], tools_file: PathBuf, naming: Naming, take: Take) -> anyhow::Result<Ingested> {
    let skills_root = tools_file.with_extension("");
    let replaces_earlier = tools_file.exists() || skills_root.exists();
    let folder = |server: &Server| saved::file_for(&skills_root, &server.name, Path::new("")).with_extension("");
    let skills_folder = |server| (take == Take::ToolsAndSkills).then(|| folder(server));
    let outcomes = run_all(servers, |server| ask(server, naming, skills_folder(server)))?;
    skills::remove_others(&skills_root, &servers.iter().map(folder).collect());

    let earlier = saved::load(&tools_file).unwrap_or_default();
    let mut tools = Vec::new();
    for (server, outcome) in servers.iter().zip(&outcomes) {
        tools.extend(outcome.tools.iter().cloned());
        // A server that is down or still starting keeps the tools that it had.
        if !outcome.is_complete {
            let listed: HashSet<&str> = outcome.tools.iter().filter_map(|tool| tool["name"].as_str()).collect();
            let is_kept = |tool: &&Value| {
                (naming == Naming::SelfReported || tool["server"] == server.name)
                    && tool["name"].as_str().is_some_and(|name| server.offers(name) && !listed.contains(name))
            };
            tools.extend(earlier.iter().filter(is_kept).cloned());
        }
    }
    // An empty source would fail every later ingest, so none is left behind.
    let has_tools = !tools.is_empty();
    if has_tools {
        saved::store(&tools_file, tools, Durability::Lasting)?;
    } else {
        _ = fs::remove_file(&tools_file);
    }
    let has_skills = servers.iter().any(|server| folder(server).read_dir().is_ok_and(|mut it| it.next().is_some()));
    if !has_skills {
        _ = fs::remove_dir_all(&skills_root);
    }
    let sources = [has_tools.then_some(tools_file), has_skills.then_some(skills_root)];
    Ok(Ingested { sources: sources.into_iter().flatten().collect(), servers: outcomes, replaces_earlier })
}

async fn ask(server: &Server, naming: Naming, skills_folder: Option<PathBuf>) -> Outcome {
    let connection = match Connection::open(server).await {
        Ok(connection) => connection,
        Err(failure) => return Outcome { warnings: vec![failure], ..Outcome::default() },
    };
    let name = connection.own_name().filter(|_| naming == Naming::SelfReported).unwrap_or(server.name.clone());
    let mut outcome = Outcome::default();
    match connection.tools().await {
        Ok(listing) => {
            outcome.is_complete = listing.is_complete() || !connection.has_tools();
            outcome.tools = saved::manifests(server, &name, &listing.items);
            outcome.warnings.extend(listing.skipped.into_iter().chain(listing.cut_short));
        }
        Err(failure) => outcome.warnings.push(failure),
    }
    if let Some(folder) = skills_folder {
        outcome.skills = skills::copy_all(&connection, &folder, &mut outcome.warnings).await;
    }
    connection.close().await;
    Outcome { name: Some(name), ..outcome }
}

/// The outcome for each server, in their order. A slow server does not hold up the others.
fn run_all<'a, F>(servers: &'a [Server], ask: impl Fn(&'a Server) -> F) -> anyhow::Result<Vec<Outcome>>
where
    F: Future<Output = Outcome>,
{
    runtime::block_on(async {
        let numbered = stream::iter(servers).enumerate().map(async |(number, server)| (number, ask(server).await));
        let all = async {
            let mut outcomes: Vec<_> = numbered.buffer_unordered(CONCURRENT_STARTS).collect().await;
            outcomes.sort_by_key(|&(number, _)| number);
            Ok(outcomes.into_iter().map(|(_, outcome)| outcome).collect())
        };
        // Signals stay caught for the life of the process, so they are left alone if no child needs ending.
        if !servers.iter().any(|server| matches!(server.transport, Ok(Transport::Stdio(_)))) {
            return all.await;
        }
        tokio::select! {
            () = runtime::interrupted()? => bail!("interrupted"),
            outcomes = all => outcomes,
        }
    })
}
