//! A host's event, as it arrives on stdin.

use std::io::{ErrorKind, Read};

use serde::de::IgnoredAny;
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
                let parse = |bytes: &[u8]| Self::deserialize(&mut serde_json::Deserializer::from_slice(bytes));
                let retry = |error: serde_json::Error| {
                    if error.is_eof() { Err(error) } else { parse(mended(bytes).as_bytes()) }
                };
                match parse(bytes).or_else(retry) {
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

/// A string or null.
fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// `json` with U+FFFD for what is not Unicode. A JavaScript host sends half an emoji as a lone surrogate.
fn mended(json: &[u8]) -> String {
    let json = String::from_utf8_lossy(json);
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), &*json);
    while let Some(at) = rest.find('\\') {
        let escape = &rest[at..];
        let (length, is_lone) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, false),
            (Some(unit), _) => (6, (0xD800..=0xDFFF).contains(&unit)),
            (None, _) => (escape.ceil_char_boundary(2), false),
        };
        mended.extend([&rest[..at], if is_lone { "\u{FFFD}" } else { &escape[..length] }]);
        rest = &escape[length..];
    }
    mended + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_unicode_is_replaced_wherever_it_stands() {
        let half = r#"\ud83d \\ud83d \ud83d\ude00 \ude00\n"#;
        let json = format!(r#"{{"hook_event_name": "x", "tool_input": ["{half}"], "prompt": "{half}"#);
        let event = Event::read(&[json.as_bytes(), b"\xFF\"}"].concat()[..]).unwrap();
        assert_eq!(event.tool_input[0], "\u{FFFD} \\ud83d 😀 \u{FFFD}\n");
        assert_eq!(event.prompt, "\u{FFFD} \\ud83d 😀 \u{FFFD}\n\u{FFFD}");
    }
}
