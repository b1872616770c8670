//! A live connection to one server.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, anyhow};
use asf_core::text::{one_line, shorten};
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CallToolResponse, ClientCapabilities, ClientConfig, ErrorData,
    ProgressNotificationParam, ProtocolVersion, ServerResult, Tool,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, NotificationContext, PeerRequestOptions,
    RequestHandle, RunningService,
};
use rmcp::{ClientHandler, RoleClient, ServiceError};
use tokio::sync::{Mutex, broadcast};
use tokio::time::timeout;

use super::config::{Server, Transport};
use super::http;
use super::process::Process;
use super::secrets::Secrets;

const MAX_PAGES: usize = 1000;
const PROGRESS_BACKLOG: usize = 1024;
const CLOSE_TIMEOUT: Duration = Duration::from_millis(500);

pub struct Connection {
    server: Server,
    service: RunningService<RoleClient, Listener>,
    process: Mutex<Option<Process>>,
}

/// What went wrong with a server, on one line and without its secrets.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Failure(String);

/// A tool call under way.
pub struct Call<'a> {
    connection: &'a Connection,
    request: RequestHandle<RoleClient>,
    progress: broadcast::Receiver<ProgressNotificationParam>,
}

/// What a call has to tell.
pub enum Event {
    Progress(ProgressNotificationParam),
    Answered(Result<CallToolResponse, ErrorData>),
    Lost(Failure),
}

/// Receives what a server sends unasked.
struct Listener {
    progress: broadcast::Sender<ProgressNotificationParam>,
    tools_changed: AtomicBool,
}

impl Connection {
    /// Starts the server or connects to it.
    pub async fn open(server: &Server) -> Result<Self, Failure> {
        let attempts = async {
            // Nearly every server knows `initialize`, and one that does not says so at once. The other
            // order would wait on each server that ignores what it does not know.
            let refusal = match Self::attempt(server, ClientLifecycleMode::Initialize).await {
                Err(error) if error.downcast_ref().is_some_and(is_refusal) => error,
                settled => return settled,
            };
            let lifecycle = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] };
            Self::attempt(server, lifecycle).await.or(Err(refusal))
        };
        in_time(server, async { attempts.await.map_err(explain) }).await
    }

    async fn attempt(server: &Server, lifecycle: ClientLifecycleMode) -> anyhow::Result<Self> {
        let listener = Listener { progress: broadcast::Sender::new(PROGRESS_BACKLOG), tools_changed: true.into() };
        let (service, process) = match server.transport.as_ref().map_err(|&problem| anyhow!(problem))? {
            Transport::Stdio(launch) => {
                let (process, pipes) = Process::spawn(launch).context("cannot start; check its `command` and `cwd`")?;
                (listener.serve_with_lifecycle(pipes, lifecycle).await?, Some(process))
            }
            Transport::Http { url, headers } => {
                (listener.serve_with_lifecycle(http::transport(url, headers)?, lifecycle).await?, None)
            }
        };
        Ok(Self { server: server.clone(), service, process: Mutex::new(process) })
    }

    /// The name that the server gives itself.
    pub fn own_name(&self) -> Option<String> {
        Some(one_line(&self.service.peer_info()?.server_info.as_ref()?.name)).filter(|name| !name.is_empty())
    }

    pub fn is_closed(&self) -> bool {
        self.service.is_closed() || self.service.is_transport_closed()
    }

    /// Whether its tools have changed since they were last listed, or never were.
    pub fn has_unlisted_tools(&self) -> bool {
        self.service.service().tools_changed.load(Ordering::Relaxed)
    }

    /// The tools on every page that the user's filters let through.
    pub async fn tools(&self) -> Result<Vec<Tool>, Failure> {
        let changed = &self.service.service().tools_changed;
        changed.store(false, Ordering::Relaxed);
        if self.service.peer_info().is_some_and(|info| info.capabilities.tools.is_none()) {
            return Ok(Vec::new());
        }
        let pages =
            async { self.service.list_all_tools_with_max_pages(MAX_PAGES).await.context("cannot list its tools") };
        let tools = in_time(&self.server, pages).await.inspect_err(|_| changed.store(true, Ordering::Relaxed))?;
        Ok(tools.items.into_iter().filter(|tool| self.server.offers(&tool.name)).collect())
    }

    pub async fn call(&self, params: CallToolRequestParams) -> Result<Call<'_>, Failure> {
        let progress = self.service.service().progress.subscribe();
        let sent = self
            .service
            .send_cancellable_request(CallToolRequest::new(params).into(), PeerRequestOptions::no_options());
        Ok(Call { connection: self, request: sent.await.map_err(|error| self.lose(error))?, progress })
    }

    pub async fn close(&self) {
        self.service.cancellation_token().cancel();
        match self.process.lock().await.take() {
            Some(process) => process.end().await,
            // Long enough to tell a remote server that the session is over.
            None => _ = timeout(CLOSE_TIMEOUT, self.closed()).await,
        }
    }

    async fn closed(&self) {
        while !self.service.is_transport_closed() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }

    /// Gives the connection up, so that the next call makes a new one.
    fn lose(&self, error: ServiceError) -> Failure {
        self.service.cancellation_token().cancel();
        let cause = match error {
            ServiceError::TransportSend(error) => http::cause(error),
            other => other.into(),
        };
        Failure::new(&self.server, &cause.context("the connection was lost, and the next call makes a new one"))
    }
}

impl Call<'_> {
    /// Progress comes before the answer that followed it. Nothing is lost if this is dropped unfinished.
    pub async fn next(&mut self) -> Event {
        let answer = loop {
            tokio::select! {
                biased;
                progress = self.progress.recv() => match progress {
                    Ok(progress) if progress.progress_token == self.request.progress_token => {
                        return Event::Progress(progress);
                    }
                    _ => {}
                },
                answer = &mut self.request.rx => break answer.unwrap_or(Err(ServiceError::TransportClosed)),
            }
        };
        match answer {
            Ok(result) => Event::Answered(tool_response(result)),
            Err(ServiceError::McpError(error)) => Event::Answered(Err(error)),
            Err(error) => Event::Lost(self.connection.lose(error)),
        }
    }

    pub async fn cancel(self, reason: Option<String>) {
        _ = self.request.cancel(reason).await;
    }
}

impl Failure {
    fn new(server: &Server, error: &anyhow::Error) -> Self {
        let cause = one_line(&Secrets::of(server).redact(&format!("{error:#}")));
        Self(format!("server `{}`: {}", server.name, shorten(&cause, 400)))
    }
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(ClientCapabilities::default(), crate::implementation())
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn on_progress(&self, mut progress: ProgressNotificationParam, context: NotificationContext<RoleClient>) {
        progress.meta = progress.meta.or(Some(context.meta).filter(|meta| !meta.is_empty()));
        _ = self.progress.send(progress);
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.tools_changed.store(true, Ordering::Relaxed);
    }
}

async fn in_time<T>(server: &Server, work: impl Future<Output = anyhow::Result<T>>) -> Result<T, Failure> {
    let late = |_| Err(anyhow!("no answer in {:?}; if it is only slow, raise its `timeout`", server.timeout));
    timeout(server.timeout, work).await.unwrap_or_else(late).map_err(|error| Failure::new(server, &error))
}

/// Over HTTP a refusal may come as a bare status.
fn is_refusal(error: &ClientInitializeError) -> bool {
    use ClientInitializeError::{JsonRpcError, TransportError};
    matches!(error, JsonRpcError(_))
        || matches!(error, TransportError { error, .. } if !error.error.is::<std::io::Error>())
}

/// rmcp's own messages spell out Rust types and whole replies, where a secret would be escaped past finding.
fn explain(error: anyhow::Error) -> anyhow::Error {
    const ENDED: &str = "it ended before it answered; run its command by hand to see why";
    match error.downcast::<ClientInitializeError>() {
        Ok(error) if error.is_authorization_required() => {
            anyhow!("it wants a sign-in; give it an Authorization header")
        }
        Ok(ClientInitializeError::ConnectionClosed(_)) => anyhow!(ENDED),
        Ok(ClientInitializeError::TransportError { error, .. }) if error.error.is::<std::io::Error>() => anyhow!(ENDED),
        Ok(ClientInitializeError::TransportError { error, .. }) => {
            http::cause(error).context("cannot connect; check its address and headers")
        }
        Ok(ClientInitializeError::JsonRpcError(error)) => anyhow!("it refused to start: {}", error.message),
        Ok(error @ ClientInitializeError::NoCompatibleProtocolVersion { .. }) => error.into(),
        Ok(_) => anyhow!("its answer is not MCP; check its `command` or `url`"),
        Err(other) => other,
    }
}

fn tool_response(result: ServerResult) -> Result<CallToolResponse, ErrorData> {
    match result {
        ServerResult::CallToolResult(result) => Ok(result.into()),
        ServerResult::InputRequiredResult(result) => Ok(CallToolResponse::InputRequired(result)),
        other => serde_json::to_value(other)
            .and_then(serde_json::from_value)
            .map(CallToolResponse::Complete)
            .map_err(|_| ErrorData::internal_error("the server's answer is not a tool result", None)),
    }
}
