//! Streamable HTTP, and who may use it.

use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;

use anyhow::{Context, ensure};
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode, header};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use rmcp::RoleServer;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};

use super::Server;
use super::idle::{Sessions, limit_idle_sessions};
use super::session::Session;
use crate::wire;

const PATH: &str = "/mcp";
const MAX_REQUEST_BYTES: usize = 4 << 20;
const LOOPBACK_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

/// Who may use an endpoint.
pub struct AccessPolicy {
    pub token: Option<String>,
    /// Names that clients may reach it by, besides loopback and its own address.
    pub hosts: Vec<String>,
    /// Web pages that may call it. Without any, a request that has an `Origin` is refused.
    pub origins: Vec<String>,
}

/// A bound socket.
pub struct Endpoint {
    listener: TcpListener,
    address: SocketAddr,
    policy: AccessPolicy,
}

impl Endpoint {
    /// Binds `HOST:PORT`, or a bare port on loopback.
    pub fn bind(written: &str, mut policy: AccessPolicy, server: &Server) -> anyhow::Result<Self> {
        let (host, port) = written.rsplit_once(':').unwrap_or(("", written));
        let host = if host.is_empty() { "127.0.0.1" } else { host };
        let resolved = format!("{host}:{port}").to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
        let address =
            resolved.with_context(|| format!("`{written}` is no address to listen on; write PORT or HOST:PORT"))?;
        if policy.token.is_none() {
            let remedy = "needs a bearer token; set ASF_TOKEN to a long random string";
            ensure!(server.gateway.is_none(), "a gateway over HTTP {remedy}");
            ensure!(address.ip().is_loopback(), "listening on {address}, which other machines can reach, {remedy}");
        }
        let listener = TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
        policy.hosts.extend(LOOPBACK_NAMES.into_iter().chain([host]).map(str::to_owned));
        Ok(Self { address: listener.local_addr()?, listener, policy })
    }

    pub fn url(&self) -> String {
        format!("http://{}{PATH}", self.address)
    }

    pub(super) async fn serve(self, server: Arc<Server>) -> anyhow::Result<()> {
        let AccessPolicy { token, hosts, origins } = self.policy;
        let config = StreamableHttpServerConfig::default()
            .with_allowed_hosts(hosts)
            .with_allowed_origins(origins.iter().map(|origin| with_port(origin)))
            .enforce_origin_validation();
        let new_session = move || Ok(Session::new(server.clone()));
        let sessions = Arc::new(Sessions::default());
        let service = StreamableHttpService::new(new_session, sessions.manager.clone(), config);
        let mut routes = axum::Router::new()
            .route_service(PATH, service)
            .layer(from_fn(check_message))
            .layer(from_fn_with_state(sessions, limit_idle_sessions));
        if let Some(token) = token {
            routes = routes.layer(from_fn_with_state(Arc::from(token), require_token));
        }
        self.listener.set_nonblocking(true)?;
        // An answer is several small writes, each of which would otherwise wait for an acknowledgement.
        let listener = tokio::net::TcpListener::from_std(self.listener)?.tap_io(|stream| _ = stream.set_nodelay(true));
        Ok(axum::serve(listener, routes).await?)
    }
}

/// rmcp takes an origin without a port for every port of that host.
fn with_port(origin: &str) -> String {
    let spelled =
        |url: reqwest::Url| Some(format!("{}://{}:{}", url.scheme(), url.host_str()?, url.port_or_known_default()?));
    origin.parse().ok().and_then(spelled).unwrap_or_else(|| origin.to_owned())
}

async fn check_message(request: Request, next: Next) -> Response {
    if request.method() != Method::POST {
        return next.run(request).await;
    }
    let (head, body) = request.into_parts();
    match to_bytes(body, MAX_REQUEST_BYTES).await {
        Ok(bytes) => {
            let text = wire::checked::<RoleServer>(&bytes);
            let Some(error) = wire::parse_error(&text) else {
                return next.run(Request::from_parts(head, Body::from(text))).await;
            };
            let reply = serde_json::json!({"jsonrpc": "2.0", "error": error}).to_string();
            (StatusCode::BAD_REQUEST, [(header::CONTENT_TYPE, "application/json")], reply).into_response()
        }
        Err(_) => (StatusCode::PAYLOAD_TOO_LARGE, format!("a request may take {} MiB\n", MAX_REQUEST_BYTES >> 20))
            .into_response(),
    }
}

async fn require_token(State(token): State<Arc<str>>, request: Request, next: Next) -> Response {
    let credentials =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    if credentials.is_some_and(|(scheme, given)| scheme.eq_ignore_ascii_case("bearer") && is_same(given.trim(), &token))
    {
        return next.run(request).await;
    }
    let remedy = "send the server's ASF_TOKEN as `Authorization: Bearer TOKEN`\n";
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], remedy).into_response()
}

/// Compares in constant time.
fn is_same(given: &str, token: &str) -> bool {
    let differences =
        given.bytes().zip(token.bytes()).fold(0, |differences, (a, b)| std::hint::black_box(differences | (a ^ b)));
    given.len() == token.len() && differences == 0
}
