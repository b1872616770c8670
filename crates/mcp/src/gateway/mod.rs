//! Stands in front of many servers, and offers a search in place of their schemas.

mod names;
mod relay;
mod upstream;

use std::collections::VecDeque;
use std::path::Path;
use std::pin::pin;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::ensure;
use asf_core::catalog::{Catalog, Report, to_skill};
use asf_core::index::compile;
use asf_core::route::{Entry, Query, Router};
use asf_hosts::mcp::Config;
use futures::future;
pub use relay::{Access, Caller};
use rmcp::model::{JsonObject, Tool};
use serde::Serialize;
use serde_json::json;
use tokio::sync::{Semaphore, watch};
use tokio::time::timeout;
pub use upstream::Status;
use upstream::{Tools, Upstream};

use super::client::{CONCURRENT_STARTS, UPSTREAM_MARK};

/// Past this many found tools the oldest leave the list. Otherwise a long session would list every tool.
const MAX_LISTED: usize = 40;

pub struct Gateway {
    upstreams: Vec<Upstream>,
    /// The names of the tools that searches found, the latest last. All clients share them, as all act
    /// for the one user whose servers these are.
    found: watch::Sender<VecDeque<String>>,
    /// A router, and the lists that it was compiled from.
    compiled: Mutex<Option<(Vec<Option<Tools>>, Router)>>,
}

/// The result of a search.
#[derive(Serialize)]
pub struct Found {
    tools: Vec<Match>,
    /// The servers and tools that could not be searched, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip)]
    pub changed_the_list: bool,
}

#[derive(Serialize)]
struct Match {
    name: String,
    description: String,
    confidence: f32,
    read_only: bool,
    #[serde(rename = "inputSchema")]
    input_schema: Arc<JsonObject>,
}

impl Gateway {
    /// Starts no server. Tool lists are saved under `saved_in`, so that later sessions can search without starting one.
    pub fn new(file: &Path, chosen: &[String], saved_in: Option<&Path>) -> anyhow::Result<Self> {
        ensure!(
            std::env::var_os(UPSTREAM_MARK).is_none(),
            "a gateway cannot be an upstream of asf; list its servers instead"
        );
        let config = Config::read(file)?;
        let servers = config.servers(chosen)?;
        let upstreams = servers.into_iter().map(|server| Upstream::new(server, &config.path, saved_in)).collect();
        Ok(Self { upstreams, found: watch::Sender::default(), compiled: Mutex::default() })
    }

    pub fn server_names(&self) -> Vec<&str> {
        self.upstreams.iter().map(Upstream::name).collect()
    }

    /// The tools that searches found, as their servers describe them.
    pub fn listed(&self) -> Vec<Tool> {
        let mut names = Vec::from(self.found.borrow().clone());
        // The same tools in the same order keep a provider's prompt cache valid.
        names.sort_unstable();
        names.into_iter().filter_map(|name| Some(renamed(self.tool(&name)?, name))).collect()
    }

    /// Wakes whenever [`Self::listed`] has changed.
    pub fn changes(&self) -> watch::Receiver<impl Send + Sync + use<>> {
        self.found.subscribe()
    }

    pub async fn search(&self, task: &str, max_tools: usize) -> anyhow::Result<Found> {
        let before = self.listed();
        self.in_turns(Upstream::discover).await;
        let query = Query::new(task).max_skills(max_tools.clamp(1, MAX_LISTED)).budget(usize::MAX);
        let bundle = self.router()?.find(query).bundle;
        let tools: Vec<_> =
            bundle.into_iter().filter_map(|entry| Some(Match::new(self.tool(&entry.id)?, entry))).collect();
        self.found.send_if_modified(|found| {
            found.retain(|name| tools.iter().all(|tool| tool.name != *name));
            found.extend(tools.iter().map(|tool| tool.name.clone()));
            found.drain(..found.len().saturating_sub(MAX_LISTED));
            false
        });
        let warnings = self.upstreams.iter().flat_map(Upstream::warnings).collect();
        Ok(Found { tools, warnings, changed_the_list: self.announce_if_changed(&before) })
    }

    /// Asks every server for its tools again.
    pub async fn reload(&self) {
        let before = self.listed();
        // Each keeps its own failure for the status.
        self.in_turns(Upstream::reload).await;
        self.announce_if_changed(&before);
    }

    pub fn status(&self) -> Vec<Status> {
        self.upstreams.iter().map(Upstream::status).collect()
    }

    pub async fn close(&self) {
        future::join_all(self.upstreams.iter().map(Upstream::close)).await;
    }

    /// Does `work` for a few servers at a time. A slow one gives up its turn and goes on, so that servers which hang
    /// wait out their timeouts together.
    async fn in_turns<'a, Work: Future<Output = ()>>(&'a self, work: fn(&'a Upstream) -> Work) {
        let (turns, mut all) = (Semaphore::new(CONCURRENT_STARTS), Vec::new());
        for upstream in &self.upstreams {
            all.push(async {
                let (turn, mut work) = (turns.acquire().await, pin!(work(upstream)));
                if timeout(upstream.head_start(), &mut work).await.is_err() {
                    drop(turn);
                    work.await;
                }
            });
        }
        future::join_all(all).await;
    }

    fn owner(&self, name: &str) -> Option<&Upstream> {
        self.upstreams.iter().find(|upstream| upstream.owns(name))
    }

    fn tool(&self, name: &str) -> Option<Tool> {
        self.owner(name)?.tool(name)
    }

    fn announce_if_changed(&self, before: &[Tool]) -> bool {
        let has_changed = self.listed() != before;
        self.found.send_if_modified(|_| has_changed)
    }

    fn router(&self) -> anyhow::Result<Router> {
        let lists: Vec<_> = self.upstreams.iter().map(Upstream::tools).collect();
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, router)) = compiled.as_ref().filter(|(earlier, _)| *earlier == lists) {
            return Ok(router.clone());
        }
        let mut skills = Vec::new();
        for (upstream, tools) in self.upstreams.iter().zip(&lists) {
            for (id, tool) in tools.iter().flat_map(|tools| tools.iter()) {
                let manifest = json!({
                    "id": id,
                    "name": tool.name,
                    "description": tool.description.as_deref().or(tool.title.as_deref()),
                    "server": upstream.name(),
                    "inputSchema": tool.input_schema,
                });
                skills.extend(to_skill(&manifest));
            }
        }
        let router = Router::new(compile(Catalog::new(Vec::new(), skills, Report::default()), 0)?);
        *compiled = Some((lists, router.clone()));
        Ok(router)
    }
}

impl Match {
    fn new(tool: Tool, entry: Entry) -> Self {
        let read_only = is_read_only(&tool);
        Self {
            name: entry.id,
            confidence: entry.confidence,
            description: tool.description.unwrap_or_default().into(),
            read_only,
            input_schema: tool.input_schema,
        }
    }
}

fn renamed(mut tool: Tool, name: String) -> Tool {
    tool.name = name.into();
    tool
}

/// A tool that does not say counts as writing.
fn is_read_only(tool: &Tool) -> bool {
    tool.annotations.as_ref().and_then(|annotations| annotations.read_only_hint) == Some(true)
}
