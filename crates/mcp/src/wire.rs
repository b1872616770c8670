//! Checks each incoming message before rmcp parses it.
//!
//! rmcp drops a message that it cannot parse, and whoever waits for the answer waits for ever. So text that is not
//! Unicode is repaired here, and a message that still cannot be parsed is replaced by one that fails its request.

use std::{fmt, io};

use asf_core::catalog::json::replace_lone_surrogates;
use futures::{Stream, StreamExt, stream};
use rmcp::model::{ErrorData, JsonObject, RequestId};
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
/// Where the id is unknown, the stand-in is a notification.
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
            Line::Whole(line) => {
                let text = checked::<Role>(&line);
                let error = (!Role::IS_CLIENT).then(|| parse_error(&text)).flatten();
                let notice = |error| json!({"jsonrpc": "2.0", "method": UNREADABLE_REQUEST, "params": error});
                (error.map_or(text, |error| notice(error).to_string()) + "\n").into_bytes()
            }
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
    let parse = |text: &str| serde_json::from_slice::<RxJsonRpcMessage<Role>>(text.as_bytes()).map(drop);
    let Err(error) = parse(&text) else { return text.into_owned() };
    let json = as_json(&text);
    // A request is never guessed at, since it may have an effect.
    let reply = Role::IS_CLIENT.then(|| loose_reply(&json).or_else(|| readable_tools(&json))).flatten();
    let reply = reply.map(|reply| reply.to_string()).filter(|reply| parse(reply).is_ok());
    reply.or_else(|| Some(stand_in::<Role>(&json, &error)?.to_string())).unwrap_or_else(|| text.into_owned())
}

/// The answer to a client's text that is not JSON, and so has no id.
pub fn parse_error(text: &str) -> Option<ErrorData> {
    serde_json::from_str::<IgnoredAny>(text).err().filter(|_| !text.is_empty()).map(|error| unreadable_request(&error))
}

/// `text` with the control characters in its strings escaped. Python's `NaN` and `Infinity` become half a surrogate
/// pair, which serde can skip but not read. So they spoil only the part that holds them.
fn as_json(text: &str) -> String {
    let (mut json, mut rest, mut is_in_string, mut is_escaped) = (String::new(), text, false, false);
    while let Some(next) = rest.chars().next() {
        let mut words = ["NaN", "Infinity", "-Infinity"].into_iter();
        if !is_in_string && let Some(after) = words.find_map(|word| rest.strip_prefix(word)) {
            json.push_str(r#""\ud800""#);
            rest = after;
            continue;
        }
        if is_in_string && next < ' ' {
            json.push_str(&format!(r"\u{:04x}", u32::from(next)));
        } else {
            json.push(next);
        }
        is_in_string ^= next == '"' && !is_escaped;
        is_escaped = next == '\\' && !is_escaped;
        rest = &rest[next.len_utf8()..];
    }
    json
}

/// A reply in JSON-RPC's form, from one that has a null beside its outcome or an error without a code.
fn loose_reply(text: &str) -> Option<Value> {
    let mut reply: JsonObject = serde_json::from_str(text).ok()?;
    reply.retain(|_, value| !value.is_null());
    if let Some(error) = reply.get_mut("error").filter(|error| ErrorData::deserialize(&**error).is_err()) {
        let message = error.as_str().or(error["message"].as_str()).map_or_else(|| error.to_string(), str::to_owned);
        *error = json!(ErrorData::internal_error(message, None));
    }
    Some(reply.into())
}

/// A page of `tools/list` in which each tool that cannot be parsed has an invalid schema instead, so that only that
/// tool is left out.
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
        next_cursor: Option<Value>,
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
    Some(if has_method || !(has_outcome || Role::IS_CLIENT) {
        json!({"jsonrpc": "2.0", "id": id, "method": UNREADABLE_REQUEST, "params": unreadable_request(error)})
    } else {
        let error = ErrorData::internal_error(format!("cannot read the reply: {}", cause(error)), None);
        json!({"jsonrpc": "2.0", "id": id, "error": error})
    })
}

fn unreadable_request(error: &serde_json::Error) -> ErrorData {
    let message = format!("cannot read the request: {}", cause(error));
    if error.is_data() { ErrorData::invalid_request(message, None) } else { ErrorData::parse_error(message, None) }
}

/// Errors about data quote it, and it may be a secret.
fn cause(error: &serde_json::Error) -> String {
    if error.is_data() { "it is not JSON-RPC 2.0".to_owned() } else { error.to_string() }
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
