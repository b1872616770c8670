//! One server behind the gateway: started on first use, and again after a crash.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use rmcp::model::Tool;
use serde::Serialize;

use super::names;
use crate::client::{Connection, Failure, Server, saved};

/// How long a search trusts a saved list of tools. A call always goes by the live one.
const SAVED_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
/// How long searches leave a server alone after it failed to start. A call always tries again.
const RETRY_AFTER: Duration = Duration::from_secs(60);

/// A server's tools, each with its name at the gateway.
pub type Tools = Arc<[(String, Tool)]>;

pub struct Upstream {
    server: Server,
    prefix: String,
    saved_at: Option<PathBuf>,
    /// Held while starting or listing, so that concurrent calls share one process.
    turn: tokio::sync::Mutex<()>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    connection: Option<Arc<Connection>>,
    tools: Option<Tools>,
    failure: Option<(Failure, Instant)>,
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
        let upstream = Self { server, prefix, saved_at, turn: Default::default(), state: Mutex::default() };
        upstream.state().tools = saved.map(|tools| upstream.named(tools));
        upstream
    }

    pub fn name(&self) -> &str {
        &self.server.name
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

    /// Makes sure that the tools are known, starting the server only if they are not.
    pub async fn survey(&self) -> Result<(), Failure> {
        {
            let state = self.state();
            let has_changed = state.connection.as_ref().is_some_and(|it| !it.is_closed() && it.has_unlisted_tools());
            match &state.failure {
                Some((failure, at)) if at.elapsed() < RETRY_AFTER => return Err(failure.clone()),
                None if state.tools.is_some() && !has_changed => return Ok(()),
                _ => {}
            }
        }
        self.connect().await.map(drop)
    }

    /// A live connection, whose tools have been listed.
    pub async fn connect(&self) -> Result<Arc<Connection>, Failure> {
        self.attend(false).await
    }

    /// Lists the tools again, whatever is known of them.
    pub async fn relist(&self) -> Result<Arc<Connection>, Failure> {
        self.attend(true).await
    }

    pub async fn close(&self) {
        let connection = self.state().connection.take();
        if let Some(connection) = connection {
            connection.close().await;
        }
    }

    pub fn status(&self) -> Status {
        let state = self.state();
        Status {
            name: self.server.name.clone(),
            running: state.connection.as_ref().is_some_and(|connection| !connection.is_closed()),
            tools: state.tools.as_ref().map(|tools| tools.len()),
            error: state.failure.as_ref().map(|(failure, _)| failure.to_string()),
        }
    }

    async fn attend(&self, must_list: bool) -> Result<Arc<Connection>, Failure> {
        let _turn = self.turn.lock().await;
        let attempt = async {
            let live = self.state().connection.clone().filter(|connection| !connection.is_closed());
            let connection = match live {
                Some(connection) => connection,
                None => Arc::new(Connection::open(&self.server).await?),
            };
            if must_list || connection.has_unlisted_tools() {
                self.remember(connection.tools().await?);
            }
            Ok(connection)
        };
        let outcome: Result<_, Failure> = attempt.await;
        let mut state = self.state();
        state.connection = outcome.clone().ok();
        state.failure = outcome.clone().err().map(|failure| (failure, Instant::now()));
        outcome
    }

    fn remember(&self, tools: Vec<Tool>) {
        if let Some(path) = &self.saved_at {
            // Without the copy, the next session only has to start the server sooner.
            _ = saved::store_tools(path, &self.server, &tools);
        }
        self.state().tools = Some(self.named(tools));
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

/// Any edit of the settings may have changed what a server offers.
fn is_current(saved: &Path, config: &Path) -> bool {
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    let is_young = |at: SystemTime| at.elapsed().is_ok_and(|age| age < SAVED_LIFETIME);
    modified(saved).zip(modified(config)).is_some_and(|(saved, config)| saved > config && is_young(saved))
}
