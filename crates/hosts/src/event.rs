//! A host's event, as it arrives on stdin.

use std::io::{ErrorKind, Read};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use asf_core::catalog::json::replace_lone_surrogates;
use serde::Deserialize;
use serde_json::Value;

/// Far above any prompt that a model takes.
const MAX_BYTES: usize = 64 << 20;

/// A JSON object. What its fields mean is for each host to say.
#[derive(Debug)]
pub struct Event(Value);

/// The conversation that an event belongs to.
#[derive(Debug, Default)]
pub struct Session {
    /// Empty outside any conversation. A subagent has one of its own.
    pub id: String,
    /// Tells one prompt from the next, where the host says.
    pub turn: String,
    /// The folder that the conversation was started in.
    pub project: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
}

impl Event {
    /// Reads until one JSON object is complete, and no further: a host may leave the stream open.
    pub fn read(mut input: impl Read) -> anyhow::Result<Self> {
        let (mut buffer, mut filled) = (vec![0; 2048], 0);
        loop {
            let count = match input.read(&mut buffer[filled..]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                count => count.context("stdin cannot be read")?,
            };
            filled += count;
            if count == 0 || buffer[filled - count..filled].trim_ascii_end().ends_with(b"}") {
                let text = String::from_utf8_lossy(&buffer[..filled]);
                let json = replace_lone_surrogates(text.trim_start_matches('\u{FEFF}'));
                match Value::deserialize(&mut serde_json::Deserializer::from_str(&json)) {
                    Err(error) if error.is_eof() && count > 0 => {}
                    parsed => return parsed.map(Self).context("the event is not JSON"),
                }
            }
            if filled == buffer.len() {
                ensure!(filled < MAX_BYTES, "the event is larger than {} MiB", MAX_BYTES >> 20);
                buffer.resize(filled * 2, 0);
            }
        }
    }

    /// Null if the event lacks it.
    pub fn field(&self, key: &str) -> &Value {
        &self.0[key]
    }

    /// Empty unless the field is a string.
    pub fn text(&self, key: &str) -> &str {
        self.0[key].as_str().unwrap_or_default()
    }

    pub fn path(&self, key: &str) -> Option<PathBuf> {
        Some(PathBuf::from(self.text(key))).filter(|path| path.is_absolute())
    }

    /// Its kind, under the key that most hosts use.
    pub fn name(&self) -> &str {
        self.text("hook_event_name")
    }

    /// The session under the keys that most hosts use. `turn` is the key of the prompt's id.
    pub fn session(&self, turn: &str) -> Session {
        let agent = self.text("agent_id");
        Session {
            id: [self.text("session_id"), agent].concat(),
            turn: self.text(turn).to_owned(),
            project: self.path("cwd"),
            // A subagent's events name its parent's transcript.
            transcript: self.path("transcript_path").filter(|_| agent.is_empty()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_unicode_is_replaced_wherever_it_stands() {
        let half = r#"\ud83d \\ud83d \ud83d\ude00 \ude00\n"#;
        let json = format!("\u{FEFF}\u{FEFF}{{\"tool_input\": [\"{half}\"], \"prompt\": \"{half}");
        let event = Event::read(&[json.as_bytes(), b"\xFF\"}"].concat()[..]).unwrap();
        assert_eq!(event.field("tool_input")[0], "\u{FFFD} \\ud83d 😀 \u{FFFD}\n");
        assert_eq!(event.text("prompt"), "\u{FFFD} \\ud83d 😀 \u{FFFD}\n\u{FFFD}");
    }
}
