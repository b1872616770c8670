//! `asf serve`: the catalog, and any gateway, over stdio or HTTP.

mod http;
mod idle;
mod session;
mod skills;
mod stdio;
mod tools;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use http::{AccessPolicy, Endpoint};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use session::Session;
use tokio::sync::Notify;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};

use super::gateway::Gateway;
use super::runtime;
use super::view::View;

/// How long a host gets to fetch a changed list of tools.
const LISTING_WAIT: Duration = Duration::from_secs(1);
/// How long it then gets to put the list to use. Nothing tells when it has, and Gemini CLI first reads files.
const LISTING_SETTLE: Duration = Duration::from_millis(200);

/// Where the server gets its catalog. It asks on every request, and so follows changes.
pub trait ViewSource: Send + Sync + 'static {
    /// The catalog as it is now.
    fn view(&self) -> anyhow::Result<Arc<View>>;

    /// Reads the sources again, even if they look unchanged.
    fn reload(&self) -> anyhow::Result<()>;
}

/// What all sessions share.
pub struct Server {
    source: Arc<dyn ViewSource>,
    gateway: Option<Gateway>,
    offers_skills: bool,
    /// Wakes whenever a client has fetched the list of tools.
    listed: Notify,
    /// Whether the list has gone unfetched since a search last waited for that.
    is_list_ignored: AtomicBool,
}

impl Server {
    /// A gateway with no catalog beside it has no need to offer the tools for skills.
    pub fn new(source: impl ViewSource, gateway: Option<Gateway>, offers_skills: bool) -> Self {
        Self { source: Arc::new(source), gateway, offers_skills, listed: Notify::new(), is_list_ignored: false.into() }
    }

    /// Serves on `endpoint`, else on stdio, until the client leaves or the process is told to end.
    pub fn run(self, endpoint: Option<Endpoint>) -> anyhow::Result<()> {
        let server = Arc::new(self);
        runtime::block_on(async {
            let interrupted = runtime::interrupted()?;
            let serve = async {
                match endpoint {
                    Some(endpoint) => endpoint.serve(server.clone()).await,
                    None => serve_stdio(server.clone()).await,
                }
            };
            let outcome = tokio::select! {
                outcome = serve => outcome,
                () = interrupted => Ok(()),
            };
            if let Some(gateway) = &server.gateway {
                gateway.close().await;
            }
            outcome
        })
    }

    /// Lets the host fetch a changed list before it hears of the search, so that the model's next request
    /// has the new tools. A host that ignores `list_changed` is waited for only once.
    async fn await_listing(&self) {
        let is_worth_waiting = !self.is_list_ignored.swap(true, Ordering::Relaxed);
        if is_worth_waiting && timeout(LISTING_WAIT, self.listed.notified()).await.is_ok() {
            sleep(LISTING_SETTLE).await;
        }
    }

    fn note_listing(&self) {
        self.is_list_ignored.store(false, Ordering::Relaxed);
        self.listed.notify_waiters();
    }

    async fn view(&self) -> anyhow::Result<Arc<View>> {
        let source = self.source.clone();
        spawn_blocking(move || source.view()).await?
    }

    async fn reloaded_view(&self) -> anyhow::Result<Arc<View>> {
        let source = self.source.clone();
        spawn_blocking(move || source.reload().and_then(|()| source.view())).await?
    }
}

async fn serve_stdio(server: Arc<Server>) -> anyhow::Result<()> {
    match Session::new(server).serve(stdio::transport()).await {
        Ok(service) => Ok(service.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}
