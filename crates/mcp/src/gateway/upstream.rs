//! One server behind the gateway: started on first use, and again after a crash.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use asf_hosts::mcp::Server;
use rmcp::model::Tool;
use serde::Serialize;

use super::names;
use crate::client::{Connection, Failure, Listing, saved};

/// How long a search trusts a saved list of tools. A call always uses the live one.
const SAVED_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
/// How long searches leave a server alone after it failed. A call always tries again.
const RETRY_AFTER: Duration = Duration::from_secs(60);
const MAX_HEAD_START: Duration = Duration::from_secs(3);

/// A server's tools, each with its name at the gateway.
pub type Tools = Arc<[(String, Tool)]>;

pub struct Upstream {
    server: Server,
    prefix: String,
    saved_at: Option<PathBuf>,
    /// Held while starting or listing, so that concurrent calls share one process.
    attempt: tokio::sync::Mutex<()>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    connection: Option<Arc<Connection>>,
    tools: Option<Tools>,
    /// Whether the running server has to be asked for its tools again.
    is_outdated: bool,
    /// Why the last attempt gave no tools or only some, and when it ended.
    failure: Option<(Failure, Instant)>,
    /// Names the tools that were left out of the last list.
    skipped: Option<Failure>,
}

/// Whether to list the tools of a running server that has announced no change.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Relist {
    IfOutdated,
    Always,
}

#[derive(Serialize)]
pub struct Status {
    name: String,
    running: bool,
    /// Unknown until it has been asked.
    tools: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Upstream {
    pub fn new(server: Server, config: &Path, saved_in: Option<&Path>) -> Self {
        let saved_at = saved_in.map(|dir| saved::file_for(dir, &server.name, config));
        let saved = saved_at.as_deref().filter(|path| is_current(path, config)).and_then(saved::load_tools);
        let prefix = names::prefix(&server.name);
        let upstream = Self { server, prefix, saved_at, attempt: Default::default(), state: Mutex::default() };
        upstream.state().tools = saved.map(|tools| upstream.named(tools));
        upstream
    }

    pub fn name(&self) -> &str {
        &self.server.name
    }

    /// How long its start holds up that of others. After that it may be hanging.
    pub fn head_start(&self) -> Duration {
        (self.server.start_timeout / 10).min(MAX_HEAD_START)
    }

    pub fn owns(&self, name: &str) -> bool {
        name.starts_with(&self.prefix)
    }

    /// The tools as last seen.
    pub fn tools(&self) -> Option<Tools> {
        self.state().tools.clone()
    }

    pub fn tool(&self, name: &str) -> Option<Tool> {
        self.tools()?.iter().find(|(qualified, _)| qualified == name).map(|(_, tool)| tool.clone())
    }

    /// Makes sure that the tools are known, and starts the server only if they are not. A failure is kept for
    /// [`Self::warnings`].
    pub async fn discover(&self) {
        let relist = {
            let mut state = self.state();
            state.note_announced_change();
            match &state.failure {
                Some((_, at)) if at.elapsed() < RETRY_AFTER => return,
                Some(_) => Relist::Always,
                None if state.tools.is_some() && !state.is_outdated => return,
                None => Relist::IfOutdated,
            }
        };
        _ = self.connect_and_list(relist).await;
    }

    /// A live connection, whose tools have been listed.
    pub async fn connect(&self) -> Result<Arc<Connection>, Failure> {
        self.connect_and_list(Relist::IfOutdated).await
    }

    /// Lists the tools again, whatever is known of them.
    pub async fn reload(&self) {
        _ = self.connect_and_list(Relist::Always).await;
    }

    /// Why some or all of its tools are missing.
    pub fn warnings(&self) -> Vec<String> {
        let state = self.state();
        state.failure.iter().map(|(failure, _)| failure).chain(&state.skipped).map(Failure::to_string).collect()
    }

    pub async fn close(&self) {
        let connection = self.state().connection.take();
        if let Some(connection) = connection {
            connection.close().await;
        }
    }

    pub fn status(&self) -> Status {
        let error = self.warnings().into_iter().next();
        let state = self.state();
        Status {
            name: self.server.name.clone(),
            running: state.connection.as_ref().is_some_and(|connection| !connection.is_closed()),
            tools: state.tools.as_ref().map(|tools| tools.len()),
            error,
        }
    }

    async fn connect_and_list(&self, relist: Relist) -> Result<Arc<Connection>, Failure> {
        let asked_at = Instant::now();
        let _attempt = self.attempt.lock().await;
        let live = {
            let mut state = self.state();
            state.note_announced_change();
            let live = state.connection.clone().filter(|connection| !connection.is_closed());
            // Those who waited for an attempt share its failure, rather than each waiting for a timeout of their own.
            if let Some((failure, _)) = state.failure.as_ref().filter(|(_, at)| *at > asked_at) {
                return live.ok_or_else(|| failure.clone());
            }
            match live {
                Some(connection) if relist == Relist::IfOutdated && !state.is_outdated => return Ok(connection),
                live => live,
            }
        };
        let attempt = async {
            let connection = match live.clone() {
                Some(connection) => connection,
                None => Arc::new(Connection::open(&self.server).await?),
            };
            self.remember(connection.tools().await?);
            Ok(connection)
        };
        let outcome: Result<_, Failure> = attempt.await;
        let mut state = self.state();
        if let Err(failure) = &outcome {
            state.failure = Some((failure.clone(), Instant::now()));
        }
        // A running server that fails to list its tools again still has those that it listed before.
        let outcome = outcome.or_else(|failure| live.filter(|connection| !connection.is_closed()).ok_or(failure));
        state.connection = outcome.clone().ok();
        outcome
    }

    fn remember(&self, listing: Listing<Tool>) {
        if let Some(path) = self.saved_at.as_ref().filter(|_| listing.is_complete()) {
            // Without the copy, the next session only has to start the server sooner.
            _ = saved::store_tools(path, &self.server, &listing.items);
        }
        let mut state = self.state();
        // A server that is still starting may list nothing, and not announce its tools later.
        state.is_outdated = listing.items.is_empty();
        state.tools = Some(self.named(listing.items));
        state.failure = listing.cut_short.map(|failure| (failure, Instant::now()));
        state.skipped = listing.skipped;
    }

    fn named(&self, tools: Vec<Tool>) -> Tools {
        let mut seen = foldhash::HashSet::default();
        let offered = tools.into_iter().filter(|tool| self.server.offers(&tool.name));
        let named = offered.map(|tool| (names::qualified(&self.prefix, &tool.name), tool));
        named.filter(|(name, _)| seen.insert(name.clone())).collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn note_announced_change(&mut self) {
        self.is_outdated |= self.connection.as_ref().is_some_and(|connection| connection.take_tools_changed());
    }
}

/// Any edit of the settings may have changed what a server offers.
fn is_current(saved: &Path, config: &Path) -> bool {
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    let is_young = |at: SystemTime| at.elapsed().is_ok_and(|age| age < SAVED_LIFETIME);
    modified(saved).zip(modified(config)).is_some_and(|(saved, config)| saved > config && is_young(saved))
}
