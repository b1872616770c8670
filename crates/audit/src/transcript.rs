//! Reads the prompts and the skill calls out of one of Claude Code's transcripts.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

/// A longer row is a tool's result or an image.
const MAX_ROW_BYTES: u64 = 16 << 20;

pub struct Event {
    /// A resumed conversation repeats earlier rows under the same id.
    pub id: Option<String>,
    pub kind: Kind,
}

pub enum Kind {
    Prompt(String),
    /// The user typed `/name`.
    Typed(String),
    /// The model called the `Skill` tool.
    Loaded(String),
    /// A program started the turn.
    Interlude,
}

#[derive(Default)]
pub struct Transcript {
    pub events: Vec<Event>,
    /// Rows that are not JSON, such as the last of a running conversation.
    pub unreadable_rows: usize,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row {
    r#type: Value,
    uuid: Value,
    is_meta: Value,
    is_compact_summary: Value,
    is_sidechain: Value,
    message: Value,
}

pub fn read(path: &Path) -> io::Result<Transcript> {
    let mut reader = BufReader::new(File::open(path)?);
    let (mut transcript, mut line) = (Transcript::default(), Vec::new());
    loop {
        line.clear();
        match reader.by_ref().take(MAX_ROW_BYTES).read_until(b'\n', &mut line)? as u64 {
            0 => return Ok(transcript),
            MAX_ROW_BYTES if !line.ends_with(b"\n") => _ = reader.skip_until(b'\n')?,
            _ if line.trim_ascii().is_empty() => {}
            _ => match serde_json::from_str::<Row>(String::from_utf8_lossy(&line).trim_start_matches('\u{FEFF}')) {
                Ok(row) => transcript.events.extend(row.events()),
                Err(_) => transcript.unreadable_rows += 1,
            },
        }
    }
}

impl Row {
    fn events(&self) -> Vec<Event> {
        let content = &self.message["content"];
        let blocks = content.as_array().map(Vec::as_slice).unwrap_or_default();
        let id = |id: &Value| id.as_str().map(str::to_owned);
        if self.r#type == "assistant" {
            let calls = blocks.iter().filter(|block| block["type"] == "tool_use" && block["name"] == "Skill");
            let loaded = |call: &Value| {
                let name = call["input"]["skill"].as_str()?.trim_start_matches('/');
                let id = id(&self.uuid).map(|row| format!("{row} {name}"));
                Some(Event { id, kind: Kind::Loaded(name.to_owned()) })
            };
            return calls.filter_map(loaded).collect();
        }
        let is_result = blocks.iter().any(|block| block["type"] == "tool_result");
        if self.r#type != "user" || self.is_meta == true || self.is_compact_summary == true || is_result {
            return Vec::new();
        }
        let parts: Vec<&str> =
            blocks.iter().map(|block| &block["text"]).chain([content]).filter_map(Value::as_str).collect();
        let kind = if self.is_sidechain == true { Kind::Interlude } else { kind_of(parts.join("\n")) };
        vec![Event { id: id(&self.uuid), kind }]
    }
}

fn kind_of(text: String) -> Kind {
    let command = text.split_once("<command-name>").and_then(|(_, rest)| rest.split_once("</command-name>"));
    let openings = ["<local-command-", "<task-notification", "<bash-", "[Request interrupted"];
    match command {
        Some((name, _)) if text.starts_with("<command-") => Kind::Typed(name.trim_start_matches('/').to_owned()),
        _ if text.trim().is_empty() || openings.iter().any(|opening| text.starts_with(opening)) => Kind::Interlude,
        _ => Kind::Prompt(text),
    }
}
