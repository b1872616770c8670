//! A live connection to one server.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, anyhow};
use asf_core::text::{one_line, shorten};
use asf_hosts::mcp::{Server, Transport};
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CallToolResponse, ClientCapabilities, ClientConfig, ClientRequest,
    ContentBlock, ErrorData, ProgressNotificationParam, ProtocolVersion, ServerResult,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, NotificationContext, PeerRequestOptions,
    RequestHandle, RunningService,
};
use rmcp::{ClientHandler, RoleClient, ServiceError};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{Mutex, broadcast};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::http;
use super::process::Process;
use super::secrets::Secrets;
use crate::wire;

const PROGRESS_BACKLOG: usize = 1024;
const EXIT_CHECK_INTERVAL: Duration = Duration::from_millis(200);
const CLOSE_TIMEOUT: Duration = Duration::from_millis(500);

pub struct Connection {
    server: Server,
    service: RunningService<RoleClient, Listener>,
    process: Mutex<Option<Process>>,
    /// Whether the process is the server, rather than a launcher that ended before the server answered.
    is_process_server: bool,
    is_retired: AtomicBool,
}

/// What went wrong with a server, on one line and without its secrets.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Failure(String);

#[derive(Debug, thiserror::Error)]
#[error("no answer in {0:?}; if it is only slow, raise its `timeout`")]
pub struct TimedOut(Duration);

/// A tool call under way.
pub struct Call<'a> {
    connection: &'a Connection,
    request: RequestHandle<RoleClient>,
    progress: broadcast::Receiver<ProgressNotificationParam>,
    deadline: Instant,
}

/// The next thing that happens to a call.
pub enum Event {
    Progress(ProgressNotificationParam),
    Answered(Result<CallToolResponse, ErrorData>),
    Lost(Failure),
    /// The deadline has passed. The call should be cancelled.
    Late(Failure),
}

/// Receives a server's notifications.
struct Listener {
    progress: broadcast::Sender<ProgressNotificationParam>,
    tools_changed: AtomicBool,
}

impl Connection {
    /// Starts the server or connects to it.
    pub async fn open(server: &Server) -> Result<Self, Failure> {
        let attempts = async {
            // Nearly every server knows `initialize`, and one that does not says so at once. Trying
            // `server/discover` first would mean waiting for each server that ignores unknown methods.
            let refusal = match Self::attempt(server, ClientLifecycleMode::Initialize).await {
                Err(error) if error.downcast_ref().is_some_and(is_refusal) => error,
                settled => return settled,
            };
            let lifecycle = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] };
            Self::attempt(server, lifecycle).await.or(Err(refusal))
        };
        in_time(server, attempts).await.map_err(|error| Failure::new(server, &explain(error)))
    }

    async fn attempt(server: &Server, lifecycle: ClientLifecycleMode) -> anyhow::Result<Self> {
        let listener = Listener { progress: broadcast::Sender::new(PROGRESS_BACKLOG), tools_changed: false.into() };
        let (service, mut process) = match server.transport.as_ref().map_err(|&problem| anyhow!(problem))? {
            Transport::Stdio(launch) => {
                let (process, (output, input)) =
                    Process::spawn(launch).context("cannot start; check its `command` and `cwd`")?;
                let pipes = (wire::checked_lines::<RoleClient>(output), input);
                (listener.serve_with_lifecycle(pipes, lifecycle).await?, Some(process))
            }
            Transport::Http { url, headers } => {
                (listener.serve_with_lifecycle(http::transport(url, headers)?, lifecycle).await?, None)
            }
        };
        let is_process_server = process.as_mut().is_some_and(|process| !process.has_exited());
        let (server, process) = (server.clone(), Mutex::new(process));
        Ok(Self { server, service, process, is_process_server, is_retired: false.into() })
    }

    pub fn server(&self) -> &Server {
        &self.server
    }

    /// The name that the server gives itself.
    pub fn own_name(&self) -> Option<String> {
        Some(one_line(&self.service.peer_info()?.server_info.as_ref()?.name)).filter(|name| !name.is_empty())
    }

    /// Whether the next call needs a new connection.
    pub fn is_closed(&self) -> bool {
        self.is_retired.load(Ordering::Relaxed)
            || self.service.is_closed()
            || self.service.is_transport_closed()
            || self.has_exited()
    }

    pub fn has_tools(&self) -> bool {
        self.service.peer_info().is_none_or(|info| info.capabilities.tools.is_some())
    }

    pub fn has_skills(&self) -> bool {
        self.service.peer_info().is_some_and(|info| info.capabilities.supports_skills())
    }

    /// Whether the server has announced a change to its tools since this was last asked.
    pub fn take_tools_changed(&self) -> bool {
        self.service.service().tools_changed.swap(false, Ordering::Relaxed)
    }

    /// Bypasses rmcp's cache, which answers with an old result when the server fails.
    pub(super) async fn request(&self, request: ClientRequest) -> anyhow::Result<ServerResult> {
        self.service.send_request(request).await.map_err(|error| match error {
            ServiceError::McpError(error) => anyhow!(error.message),
            error => self.abandon(error),
        })
    }

    pub(super) async fn in_time<T>(&self, work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
        in_time(&self.server, work).await
    }

    pub(super) fn failure(&self, error: anyhow::Error) -> Failure {
        Failure::new(&self.server, &error)
    }

    pub async fn call(&self, params: CallToolRequestParams) -> Result<Call<'_>, Failure> {
        let progress = self.service.service().progress.subscribe();
        let sent = self
            .service
            .send_cancellable_request(CallToolRequest::new(params).into(), PeerRequestOptions::no_options());
        let request = self.in_time(async { sent.await.map_err(|error| self.abandon(error)) }).await;
        let deadline = Instant::now() + self.server.call_timeout;
        Ok(Call { connection: self, request: request.map_err(|error| self.failure(error))?, progress, deadline })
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
            sleep(Duration::from_millis(5)).await;
        }
    }

    /// A child may keep the pipes of a dead server open.
    fn has_exited(&self) -> bool {
        self.is_process_server
            && self.process.try_lock().is_ok_and(|mut it| it.as_mut().is_some_and(Process::has_exited))
    }

    async fn exited(&self) {
        while !self.has_exited() {
            sleep(EXIT_CHECK_INTERVAL).await;
        }
        // Its last answer may still be in the pipe.
        sleep(CLOSE_TIMEOUT).await;
    }

    /// Has the next call make a new connection. The calls under way go on, and this one ends with the last of them.
    pub(super) fn retire(&self) {
        self.is_retired.store(true, Ordering::Relaxed);
    }

    fn abandon(&self, error: ServiceError) -> anyhow::Error {
        self.retire();
        let cause = match error {
            ServiceError::TransportSend(error) => http::cause(error),
            other => other.into(),
        };
        cause.context("the connection was lost, and the next call makes a new one")
    }
}

impl Call<'_> {
    /// Progress comes before the answer that followed it. Nothing is lost if this is dropped unfinished.
    pub async fn next(&mut self) -> Event {
        let answer = loop {
            tokio::select! {
                biased;
                () = sleep_until(self.deadline) => {
                    return Event::Late(self.connection.failure(TimedOut(self.connection.server.call_timeout).into()));
                }
                progress = self.progress.recv() => match progress {
                    Ok(progress) if progress.progress_token == self.request.progress_token => {
                        return Event::Progress(progress);
                    }
                    _ => {}
                },
                answer = &mut self.request.rx => break answer.unwrap_or(Err(ServiceError::TransportClosed)),
                () = self.connection.exited() => break Err(ServiceError::TransportClosed),
            }
        };
        match answer {
            Ok(result) => Event::Answered(tool_response(result)),
            Err(ServiceError::McpError(error)) => Event::Answered(Err(error)),
            Err(error) => Event::Lost(self.connection.failure(self.connection.abandon(error))),
        }
    }

    pub async fn cancel(self, reason: Option<String>) {
        // A server that has stopped reading would block this for ever.
        _ = timeout(CLOSE_TIMEOUT, self.request.cancel(reason)).await;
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

async fn in_time<T>(server: &Server, work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    timeout(server.start_timeout, work).await.map_err(|_| TimedOut(server.start_timeout))?
}

/// Over HTTP a refusal may come as a bare status.
fn is_refusal(error: &ClientInitializeError) -> bool {
    use ClientInitializeError::{JsonRpcError, TransportError};
    matches!(error, JsonRpcError(_))
        || matches!(error, TransportError { error, .. } if !error.error.is::<std::io::Error>())
}

/// rmcp's own messages print Rust types and whole replies. A secret in those is escaped, so it could not be masked.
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
            .map(with_readable_blocks)
            .and_then(serde_json::from_value)
            .map(CallToolResponse::Complete)
            .map_err(|_| ErrorData::internal_error("the server's answer is not a tool result", None)),
    }
}

/// A tool result in which a block of content that cannot be read loses its annotations, or else gives way to a note.
fn with_readable_blocks(mut result: Value) -> Value {
    let is_bad = |block: &Value| ContentBlock::deserialize(block).is_err();
    let blocks = result.get_mut("content").and_then(Value::as_array_mut).into_iter().flatten();
    for block in blocks.filter(|block| is_bad(block)) {
        block.as_object_mut().map(|block| block.shift_remove("annotations"));
        if is_bad(block) {
            let kind = block["type"].to_string();
            let note = format!("[asf left out content of type {}, which it cannot read]", shorten(&kind, 40));
            *block = json!({"type": "text", "text": note});
        }
    }
    result
}
