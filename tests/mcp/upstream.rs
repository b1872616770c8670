//! An MCP server whose answers a test dictates byte for byte, over each transport.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transport {
    Stdio,
    Json,
    EventStream,
}

pub const TRANSPORTS: [Transport; 3] = [Transport::Stdio, Transport::Json, Transport::EventStream];

/// A server on stdio that passes its input and output through the socket at port `$0`.
const BRIDGE: &str = "exec 3<>/dev/tcp/127.0.0.1/$0; cat <&3 & cat >&3; kill $!";

/// Lines that a client of an event stream has to ignore.
const IGNORED_FIELDS: &[u8] = b"vendor: 1\nretry: soon\nbare\n";

#[derive(Default)]
struct Script {
    /// For a method, or a method and its name, cursor or URI: the members of the reply, or `None` for no reply.
    answers: HashMap<String, Option<Vec<u8>>>,
    received: Vec<String>,
    /// Over HTTP, the tool whose calls fail with a 502.
    broken: Option<String>,
}

pub struct Upstream {
    transport: Transport,
    port: u16,
    script: Arc<Mutex<Script>>,
}

pub fn tool(name: &str, description: &str) -> Value {
    json!({"name": name, "description": description, "inputSchema": {"type": "object"}})
}

impl Upstream {
    /// It has the one tool `peek`.
    pub fn start(transport: Transport) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let upstream = Self { transport, port: listener.local_addr().unwrap().port(), script: Arc::default() };
        let script = upstream.script.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let script = script.clone();
                thread::spawn(move || serve(&stream, transport, &script));
            }
        });
        upstream
            .has_capabilities(json!({"tools": {}}))
            .answers("tools/list", json!({"tools": [tool("peek", "Peek at the ledger")]}))
            .answers("tools/call", json!({"content": [{"type": "text", "text": "fine"}]}));
        upstream
    }

    /// Its entry in a host's settings.
    pub fn entry(&self) -> Value {
        match self.transport {
            Transport::Stdio => json!({"command": "/bin/bash", "args": ["-c", BRIDGE, self.port]}),
            _ => json!({"url": format!("http://127.0.0.1:{}/mcp", self.port)}),
        }
    }

    pub fn has_capabilities(&self, capabilities: Value) -> &Self {
        let about = json!({"name": "test", "version": "1"});
        self.answers(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "serverInfo": about}),
        )
    }

    pub fn answers(&self, request: &str, result: Value) -> &Self {
        self.answers_raw(request, format!(r#""result":{result}"#))
    }

    /// `members` follow `jsonrpc` and `id` in the reply.
    pub fn answers_raw(&self, request: &str, members: impl Into<Vec<u8>>) -> &Self {
        self.script.lock().unwrap().answers.insert(request.to_owned(), Some(members.into()));
        self
    }

    pub fn ignores(&self, request: &str) -> &Self {
        self.script.lock().unwrap().answers.insert(request.to_owned(), None);
        self
    }

    pub fn breaks(&self, tool: &str) {
        self.script.lock().unwrap().broken = Some(format!(r#""name":"{tool}""#));
    }

    /// The messages with this method that it has received, as they were written.
    pub fn received(&self, method: &str) -> Vec<String> {
        let has_method = |message: &&String| message.contains(&format!(r#""method":"{method}""#));
        self.script.lock().unwrap().received.iter().filter(has_method).cloned().collect()
    }
}

enum Reaction {
    Reply(Vec<u8>),
    Accept,
    Ignore,
}

fn react(script: &Mutex<Script>, text: String) -> Reaction {
    let message: Value = serde_json::from_str(&text).unwrap();
    let mut script = script.lock().unwrap();
    script.received.push(text);
    let (Some(id), Some(method)) = (message.get("id"), message["method"].as_str()) else { return Reaction::Accept };
    let detail = ["name", "cursor", "uri"].iter().find_map(|key| message["params"][key].as_str()).unwrap_or_default();
    let unknown = Some(br#""error":{"code":-32601,"message":"unknown"}"#.to_vec());
    match script.answers.get(&format!("{method} {detail}")).or(script.answers.get(method)).unwrap_or(&unknown) {
        Some(members) => {
            Reaction::Reply([format!(r#"{{"jsonrpc":"2.0","id":{id},"#).as_bytes(), members, b"}"].concat())
        }
        None => Reaction::Ignore,
    }
}

fn serve(mut stream: &TcpStream, transport: Transport, script: &Mutex<Script>) -> std::io::Result<()> {
    let mut input = BufReader::new(stream);
    if transport == Transport::Stdio {
        for line in input.lines() {
            if let Reaction::Reply(reply) = react(script, line?) {
                stream.write_all(&[&reply, &b"\n"[..]].concat())?;
            }
        }
        return Ok(());
    }
    let head: Vec<String> = input.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = String::new();
    input.by_ref().take(length.unwrap_or(0)).read_to_string(&mut body)?;
    let is_broken = script.lock().unwrap().broken.as_ref().is_some_and(|tool| body.contains(tool));
    let (status, content_type, body) = match (!body.is_empty()).then(|| react(script, body)) {
        _ if is_broken => (502, "text/html", b"<html>".to_vec()),
        None => (405, "text/plain", Vec::new()),
        Some(Reaction::Accept) => (202, "text/plain", Vec::new()),
        Some(Reaction::Ignore) => return input.read_to_end(&mut Vec::new()).map(drop),
        Some(Reaction::Reply(reply)) if transport == Transport::Json => (200, "application/json", reply),
        Some(Reaction::Reply(reply)) => {
            (200, "text/event-stream", [IGNORED_FIELDS, b"data: ", &reply, b"\n\n"].concat())
        }
    };
    write!(stream, "HTTP/1.1 {status} -\r\nContent-Type: {content_type}\r\nConnection: close\r\n\r\n")?;
    stream.write_all(&body)
}
