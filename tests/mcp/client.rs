//! A running `asf serve`, and a client that can send it any bytes.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Home;

/// Only a request that is never answered takes this long.
const PATIENCE: Duration = Duration::from_secs(90);

pub fn request(id: u32, method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string()
}

pub fn initialize() -> String {
    let client = json!({"name": "test", "version": "1"});
    request(0, "initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}))
}

pub const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;

/// The JSON in the text of a reply from one of asf's own tools.
pub fn content(reply: &Value) -> Value {
    serde_json::from_str(reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}"))).unwrap()
}

/// Ends the process when dropped.
pub struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct StdioClient {
    stdin: ChildStdin,
    lines: Receiver<String>,
    /// The result of `initialize`.
    pub server: Value,
    _process: Process,
}

impl StdioClient {
    pub fn start(home: &Home, args: &[&str]) -> Self {
        let mut command = home.command(&[&["serve"], args].concat());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (stdin, stdout) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        let (sender, lines) = channel();
        thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut client = Self { stdin, lines, server: Value::Null, _process: Process(child) };
        client.send(initialize());
        client.server = client.reply()["result"].take();
        client.send(INITIALIZED);
        client
    }

    pub fn send(&mut self, message: impl AsRef<[u8]>) {
        self.stdin.write_all(&[message.as_ref(), b"\n"].concat()).unwrap();
    }

    /// The next reply as it was written. Notifications are skipped.
    pub fn raw_reply(&mut self) -> String {
        loop {
            let line = self.lines.recv_timeout(PATIENCE).expect("no answer");
            if serde_json::from_str::<Value>(&line).unwrap().get("method").is_none() {
                return line;
            }
        }
    }

    pub fn reply(&mut self) -> Value {
        serde_json::from_str(&self.raw_reply()).unwrap()
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(request(1, method, params));
        self.reply()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": tool, "arguments": arguments}))
    }
}

pub struct HttpServer {
    pub address: String,
    process: Process,
}

impl HttpServer {
    pub const TOKEN: &str = "made-up-token";

    pub fn start(home: &Home, args: &[&str]) -> Self {
        let mut command = home.command(&[&["serve", "--http", "0"], args].concat());
        let mut child = command.env("ASF_TOKEN", Self::TOKEN).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        let address = lines.find_map(|line| Some(line.split_once("http://")?.1.trim_end_matches("/mcp").to_owned()));
        Self { address: address.unwrap(), process: Process(child) }
    }

    /// Sends a request, and leaves its response unread. HTTP/1.0 keeps the body free of chunk headers.
    pub fn open(&self, method: &str, session: &str, body: impl AsRef<[u8]>) -> TcpStream {
        let (body, mut stream) = (body.as_ref(), TcpStream::connect(&self.address).unwrap());
        let session = if session.is_empty() { String::new() } else { format!("Mcp-Session-Id: {session}\r\n") };
        let head = format!(
            "{method} /mcp HTTP/1.0\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n{session}\
             Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\n\
             Content-Length: {}\r\n\r\n",
            Self::TOKEN,
            body.len()
        );
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        stream
    }

    /// The whole response, with its head.
    pub fn send(&self, method: &str, session: &str, body: impl AsRef<[u8]>) -> String {
        let mut response = String::new();
        self.open(method, session, body).read_to_string(&mut response).unwrap();
        response
    }

    pub fn reply(&self, session: &str, body: impl AsRef<[u8]>) -> Value {
        let response = self.send("POST", session, body);
        let message = response.lines().rev().find_map(|line| serde_json::from_str(line.strip_prefix("data:")?).ok());
        message.unwrap_or_else(|| panic!("{response}"))
    }

    pub fn new_session(&self) -> String {
        let response = self.send("POST", "", initialize());
        let session = response.lines().find_map(|line| line.strip_prefix("mcp-session-id: ")).unwrap();
        self.send("POST", session, INITIALIZED);
        session.to_owned()
    }

    #[cfg(target_os = "linux")]
    pub fn resident_kilobytes(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.0.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
        line.trim().trim_end_matches(" kB").parse().unwrap()
    }
}
