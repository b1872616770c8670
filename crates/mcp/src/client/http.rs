//! The transport to a remote server.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use anyhow::{Context, bail};
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderName, HeaderValue, WWW_AUTHENTICATE};
use reqwest::redirect::Policy;
use reqwest::{Response, StatusCode};
use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::DynamicTransportError;
use rmcp::transport::common::http_header::{EVENT_STREAM_MIME_TYPE, HEADER_SESSION_ID, JSON_MIME_TYPE};
use rmcp::transport::streamable_http_client::{
    AuthRequiredError, SseError, StreamableHttpClient, StreamableHttpClientTransport,
    StreamableHttpClientTransportConfig, StreamableHttpError, StreamableHttpPostResponse,
};
use sse_stream::{Sse, SseStream};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio_util::io::StreamReader;

use crate::wire::{self, Line, MAX_MESSAGE_BYTES};

const MAX_REDIRECTS: usize = 5;

type Error = StreamableHttpError<reqwest::Error>;
type Events = BoxStream<'static, Result<Sse, SseError>>;
type Headers = HashMap<HeaderName, HeaderValue>;

/// rmcp's own client parses a reply as it arrives. This one passes it through [`wire`] first.
#[derive(Clone)]
pub struct Client(reqwest::Client);

pub fn transport(url: &str, headers: &[(String, String)]) -> anyhow::Result<StreamableHttpClientTransport<Client>> {
    let url = reqwest::Url::parse(url).context("its address is not a URL")?;
    let mut client = reqwest::Client::builder().redirect(Policy::custom(|attempt| {
        // Headers hold secrets, so they never follow a redirect to another origin.
        let is_same_origin = attempt.previous().iter().all(|earlier| earlier.origin() == attempt.url().origin());
        if is_same_origin && attempt.previous().len() <= MAX_REDIRECTS { attempt.follow() } else { attempt.stop() }
    }));
    match url.scheme() {
        "https" => {}
        // Loading the system's certificates is slow, and fails where there are none.
        "http" => client = client.tls_certs_only([]),
        _ => bail!("its address should start with http:// or https://"),
    }
    if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
        client = client.no_proxy();
    }
    let header = |(name, value): &(String, String)| {
        let parsed = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
        parsed.with_context(|| format!("its header `{name}` has a character that HTTP forbids"))
    };
    let headers: Headers = headers.iter().map(header).collect::<Result<_, _>>()?;
    let config = StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(headers);
    let client = client.build().context("cannot set up TLS; install the system's CA certificates")?;
    Ok(StreamableHttpClientTransport::with_client(Client(client), config))
}

/// A transport's error with its causes, which rmcp hides, and without the URL, which may hold a key.
pub fn cause(error: DynamicTransportError) -> anyhow::Error {
    match error.error.downcast::<Error>().map(|error| *error) {
        Ok(Error::Client(error)) => error.without_url().into(),
        Ok(other) => other.into(),
        Err(other) => anyhow::Error::from_boxed(other),
    }
}

impl StreamableHttpClient for Client {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _token: Option<String>,
        headers: Headers,
    ) -> Result<StreamableHttpPostResponse, Error> {
        let mut request = self.0.post(&*uri).headers(headers.into_iter().collect());
        request = request.header(ACCEPT, format!("{EVENT_STREAM_MIME_TYPE}, {JSON_MIME_TYPE}"));
        if let Some(session) = &session {
            request = request.header(HEADER_SESSION_ID, &**session);
        }
        let response = request.json(&message).send().await?;
        let header = |name: &str| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
        let (status, new_session) = (response.status(), header(HEADER_SESSION_ID));
        let content_type = header(CONTENT_TYPE.as_str()).unwrap_or_default().to_ascii_lowercase();
        match (status, message) {
            (StatusCode::UNAUTHORIZED, _) => {
                Err(Error::AuthRequired(AuthRequiredError::new(header(WWW_AUTHENTICATE.as_str()).unwrap_or_default())))
            }
            (StatusCode::NOT_FOUND, _) if session.is_some() => Err(Error::SessionExpired),
            (StatusCode::ACCEPTED | StatusCode::NO_CONTENT, _) => Ok(StreamableHttpPostResponse::Accepted),
            (StatusCode::OK, _) if content_type.starts_with(EVENT_STREAM_MIME_TYPE) => {
                Ok(StreamableHttpPostResponse::Sse(events(response), new_session))
            }
            (_, JsonRpcMessage::Request(request)) => {
                let mut reply = reply(response).await?;
                // A server that could not read the request does not know its id.
                if let JsonRpcMessage::Error(error) = &mut reply {
                    error.id = Some(request.id);
                }
                Ok(StreamableHttpPostResponse::Json(reply, new_session))
            }
            _ if status.is_success() => Ok(StreamableHttpPostResponse::Accepted),
            _ => Err(unexpected(status)),
        }
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<Events, Error> {
        Ok(self.0.get_stream(uri, session, last_event, token, headers).await?.map_ok(checked).boxed())
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<(), Error> {
        self.0.delete_session(uri, session, token, headers).await
    }
}

/// The body, cut off at the size limit.
fn body(response: Response) -> impl AsyncRead + Send + Unpin {
    let chunks = response.bytes_stream().map_err(|error| io::Error::other(error.without_url()));
    StreamReader::new(chunks.boxed()).take(MAX_MESSAGE_BYTES as u64)
}

async fn reply(response: Response) -> Result<ServerJsonRpcMessage, Error> {
    let (status, mut bytes) = (response.status(), Vec::new());
    body(response).read_to_end(&mut bytes).await?;
    if bytes.len() == MAX_MESSAGE_BYTES {
        return Err(Error::ResponseBodyTooLarge { max_size: MAX_MESSAGE_BYTES });
    }
    serde_json::from_slice(wire::checked::<RoleClient>(&bytes).as_bytes()).map_err(|_| unexpected(status))
}

fn events(response: Response) -> Events {
    // The parser of events stops at the first byte that is not UTF-8, and at a field that the standard says to ignore.
    let readable = |line| {
        let (Line::Whole(bytes) | Line::Piece(bytes)) = &line;
        let text = String::from_utf8_lossy(bytes);
        let is_kept = matches!(line, Line::Piece(_)) || is_understood(text.trim_start_matches('\u{FEFF}'));
        io::Cursor::new(if is_kept { text.into_owned().into_bytes() } else { Vec::new() })
    };
    SseStream::from_bytes_stream(wire::lines(body(response)).map_ok(readable)).map_ok(checked).boxed()
}

/// Whether a line of an event stream is blank, a comment, or a known field with a valid value.
fn is_understood(line: &str) -> bool {
    match line.split_once(':') {
        Some(("retry", delay)) => delay.trim_ascii().parse::<u64>().is_ok(),
        Some((field, _)) => matches!(field, "" | "data" | "event" | "id"),
        None => line.starts_with(['\r', '\n']),
    }
}

fn checked(mut event: Sse) -> Sse {
    event.data = event.data.map(|data| wire::checked::<RoleClient>(data.as_bytes()));
    event
}

fn unexpected(status: StatusCode) -> Error {
    Error::UnexpectedServerResponse(format!("HTTP {status}, without an MCP message").into())
}
