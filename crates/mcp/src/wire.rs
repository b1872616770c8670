//! Checks each incoming message before rmcp parses it.
//!
//! rmcp drops a message that it cannot parse, and whoever waits for the answer waits for ever. So text that is not
//! Unicode is repaired here, and a message that still cannot be parsed is replaced by one that fails its request.

use std::{fmt, io};

use asf_core::catalog::json::replace_lone_surrogates;
use futures::{Stream, StreamExt, stream};
use rmcp::model::{ErrorData, RequestId};
use rmcp::service::{RxJsonRpcMessage, ServiceRole};
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio_util::io::StreamReader;

pub const MAX_MESSAGE_BYTES: usize = DEFAULT_MAX_LINE_LENGTH;

/// The method that stands in for that of a request which could not be parsed. Its `params` are the error to answer.
pub const UNREADABLE_REQUEST: &str = "asf/unreadable";

/// A line of a stream, or a piece of one that is over [`MAX_MESSAGE_BYTES`].
pub enum Line {
    Whole(Vec<u8>),
    Piece(Vec<u8>),
}

/// `input`, with each line passed through [`checked`].
pub fn checked_lines<Role: ServiceRole>(
    input: impl AsyncRead + Send + Unpin + 'static,
) -> impl AsyncRead + Send + Unpin + 'static {
    let check = |line: io::Result<Line>| {
        Ok::<_, io::Error>(io::Cursor::new(match line? {
            Line::Whole(line) => [checked::<Role>(&line).as_bytes(), b"\n"].concat(),
            // rmcp skips these, and fails their request.
            Line::Piece(piece) => piece,
        }))
    };
    StreamReader::new(Box::pin(lines(input).map(check)))
}

/// The lines of `input`, with their line ends.
pub fn lines(input: impl AsyncRead + Send + Unpin) -> impl Stream<Item = io::Result<Line>> + Send {
    stream::try_unfold((BufReader::new(input), false), async |(mut input, continues)| {
        let mut bytes = Vec::new();
        let length = (&mut input).take(MAX_MESSAGE_BYTES as u64).read_until(b'\n', &mut bytes).await?;
        let is_cut = length == MAX_MESSAGE_BYTES && !bytes.ends_with(b"\n");
        let line = if continues || is_cut { Line::Piece(bytes) } else { Line::Whole(bytes) };
        Ok((length > 0).then_some((line, (input, is_cut))))
    })
}

/// One message, as text that `Role` can parse. Text without an id, such as a log line, is left for rmcp to skip.
pub fn checked<Role: ServiceRole>(message: &[u8]) -> String {
    let text = String::from_utf8_lossy(message);
    let text = replace_lone_surrogates(text.trim_start_matches('\u{FEFF}').trim());
    match serde_json::from_slice::<RxJsonRpcMessage<Role>>(text.as_bytes()) {
        Ok(_) => text.into_owned(),
        Err(error) => match readable_tools(&text).or_else(|| stand_in::<Role>(&text, &error)) {
            Some(replacement) => replacement.to_string(),
            None => text.into_owned(),
        },
    }
}

/// A page of `tools/list` in which each tool that is nested too deeply has an invalid schema instead, so that only
/// that tool is left out.
fn readable_tools(text: &str) -> Option<Value> {
    #[derive(Deserialize)]
    struct Reply {
        id: RequestId,
        result: Page,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Page {
        tools: Vec<Box<RawValue>>,
        next_cursor: Option<String>,
    }
    #[derive(Deserialize)]
    struct Named {
        name: String,
    }

    let Reply { id, result: page } = serde_json::from_str(text).ok()?;
    // The brackets stand for the three levels that the reply adds.
    let readable = |tool: &RawValue| match serde_json::from_str::<Value>(&format!("[[[{tool}]]]")) {
        Ok(mut nested) => nested[0][0][0].take(),
        Err(_) => {
            json!({"name": serde_json::from_str(tool.get()).ok().map(|Named { name }| name), "inputSchema": false})
        }
    };
    let tools: Vec<Value> = page.tools.iter().map(|tool| readable(tool)).collect();
    Some(json!({"jsonrpc": "2.0", "id": id, "result": {"tools": tools, "nextCursor": page.next_cursor}}))
}

fn stand_in<Role: ServiceRole>(text: &str, error: &serde_json::Error) -> Option<Value> {
    let mut envelope = Envelope::default();
    // The keys before a syntax error are still worth having.
    _ = serde_json::Deserializer::from_str(text).deserialize_map(&mut envelope);
    let Envelope { id, has_version, has_method, has_outcome } = envelope;
    let id = id.filter(|_| has_version || has_method || has_outcome)?;
    // Errors about data quote it, and it may be a secret.
    let cause = if error.is_data() { "it is not JSON-RPC 2.0".to_owned() } else { error.to_string() };
    Some(if has_method || !(has_outcome || Role::IS_CLIENT) {
        let error = ErrorData::invalid_request(format!("cannot read the request: {cause}"), None);
        json!({"jsonrpc": "2.0", "id": id, "method": UNREADABLE_REQUEST, "params": error})
    } else {
        let error = ErrorData::internal_error(format!("cannot read the reply: {cause}"), None);
        json!({"jsonrpc": "2.0", "id": id, "error": error})
    })
}

/// The top level of a message. Values are skipped without recursion, so any depth will do.
#[derive(Default)]
struct Envelope {
    id: Option<RequestId>,
    has_version: bool,
    has_method: bool,
    has_outcome: bool,
}

impl<'de> Visitor<'de> for &mut Envelope {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON-RPC message")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            self.has_version |= key == "jsonrpc";
            self.has_method |= key == "method";
            self.has_outcome |= key == "result" || key == "error";
            if key == "id" {
                self.id = map.next_value()?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
