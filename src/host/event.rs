//! A host's event, as it arrives on stdin.

use std::fmt;
use std::io::{ErrorKind, Read};

use serde::de::{IgnoredAny, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::install::Listing;

/// Far above any prompt that a model takes.
const MAX_BYTES: usize = 64 << 20;

/// The fields that asf reads, of every host's events. One that is absent or null is empty.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Event {
    #[serde(rename = "hook_event_name")]
    pub name: String,
    #[serde(deserialize_with = "text")]
    pub session_id: String,
    #[serde(deserialize_with = "text")]
    pub conversation_id: String,
    #[serde(deserialize_with = "text")]
    pub agent_id: String,
    #[serde(deserialize_with = "text")]
    pub cwd: String,
    pub workspace_roots: Option<Vec<String>>,
    #[serde(deserialize_with = "text")]
    pub transcript_path: String,
    #[serde(deserialize_with = "text")]
    pub prompt: String,
    /// Why a conversation starts.
    #[serde(deserialize_with = "text")]
    pub source: String,
    /// Why a conversation is compressed.
    #[serde(deserialize_with = "text")]
    pub trigger: String,
    #[serde(deserialize_with = "text")]
    pub tool_name: String,
    pub tool_input: Value,
    pub cursor_version: Option<IgnoredAny>,
    /// The listing that asf's module for Claude Code sends to be trimmed, and how far.
    #[serde(deserialize_with = "text")]
    pub text: String,
    pub listing: Listing,
}

impl Event {
    /// Reads until one JSON object is complete, and no further: a host may leave the stream open.
    pub fn read(mut input: impl Read) -> Option<Self> {
        let (mut buffer, mut filled) = (vec![0; 2048], 0);
        loop {
            let count = match input.read(&mut buffer[filled..]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                count => count.ok()?,
            };
            filled += count;
            let bytes = buffer[..filled].strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&buffer[..filled]);
            if count == 0 || bytes.trim_ascii_end().ends_with(b"}") {
                match Self::deserialize(&mut serde_json::Deserializer::from_slice(bytes)) {
                    Err(error) if error.is_eof() && count > 0 => {}
                    parsed => return parsed.ok(),
                }
            }
            if filled == buffer.len() {
                buffer.resize((filled * 2).min(MAX_BYTES), 0);
            }
        }
    }

    /// Whether it opens a conversation, and so may take as long as building an index does.
    pub fn is_start(&self) -> bool {
        self.name.eq_ignore_ascii_case("SessionStart")
    }

    /// What tells its conversation from others. A subagent has one of its own.
    pub fn conversation(&self) -> String {
        let id = if self.conversation_id.is_empty() { &self.session_id } else { &self.conversation_id };
        [id.as_str(), &self.agent_id].concat()
    }
}

/// A string or null. It is read as bytes because JavaScript hosts send half an emoji as a lone surrogate.
fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    struct Lossy;
    impl<'de> Visitor<'de> for Lossy {
        type Value = String;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a string")
        }

        fn visit_none<E>(self) -> Result<String, E> {
            Ok(String::new())
        }

        fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
            deserializer.deserialize_bytes(self)
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(String::from_utf8_lossy(bytes).into_owned())
        }
    }
    deserializer.deserialize_option(Lossy)
}
