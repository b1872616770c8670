//! `asf serve`: the catalog, and any gateway, over stdio or HTTP.

mod http;
mod session;
mod tools;

use std::sync::Arc;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::sync::Notify;
use tokio::task::spawn_blocking;

pub use http::{Admission, Endpoint};
use session::Session;

use super::gateway::Gateway;
use super::runtime;
use super::view::View;

/// Where the server gets its catalog. It asks on every request, and so follows changes.
pub trait Supply: Send + Sync + 'static {
    /// The catalog as it is now.
    fn view(&self) -> anyhow::Result<Arc<View>>;

    /// Reads the sources again, even if they look unchanged.
    fn reload(&self) -> anyhow::Result<()>;
}

/// What all sessions share.
pub struct Server {
    supply: Arc<dyn Supply>,
    gateway: Option<Gateway>,
    offers_skills: bool,
    /// Wakes whenever a client has fetched the list of tools.
    listed: Notify,
}

impl Server {
    /// A gateway with no catalog beside it has no need to offer the tools for skills.
    pub fn new(supply: impl Supply, gateway: Option<Gateway>, offers_skills: bool) -> Self {
        Self { supply: Arc::new(supply), gateway, offers_skills, listed: Notify::new() }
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

    async fn view(&self) -> anyhow::Result<Arc<View>> {
        let supply = self.supply.clone();
        spawn_blocking(move || supply.view()).await?
    }

    async fn reloaded_view(&self) -> anyhow::Result<Arc<View>> {
        let supply = self.supply.clone();
        spawn_blocking(move || supply.reload().and_then(|()| supply.view())).await?
    }
}

async fn serve_stdio(server: Arc<Server>) -> anyhow::Result<()> {
    match Session::new(server).serve(rmcp::transport::io::stdio_pipes()).await {
        Ok(service) => Ok(service.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}
