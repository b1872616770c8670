//! Codex's transcripts, which it calls rollouts.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::Places;
use crate::transcript::{self, Entry, Format, Stored, skill_folders, texts};

pub const FORMAT: Format = Format {
    folder,
    of_project,
    parse,
    id_key: "",
    reply_cues: &["\"assistant\"", "_call\"", "thread_rolled_back"],
    load_cues: &["SKILL.md"],
};

/// Only a transcript's first row tells its project, so only this many of the latest are opened to look.
const SEARCHED: usize = 100;

/// What a transcript's first row says of its conversation.
#[derive(Deserialize)]
pub struct Header {
    cwd: PathBuf,
    parent_thread_id: Option<String>,
    /// Set if the conversation starts with another's turns.
    pub forked_from_id: Option<String>,
}

pub fn header(transcript: &Path) -> Option<Header> {
    #[derive(Deserialize)]
    struct Row {
        payload: Header,
    }
    transcript::first_row(transcript).map(|Row { payload }| payload)
}

fn folder(places: &Places) -> PathBuf {
    places.config.join("sessions")
}

fn of_project(places: &Places, project: &Path) -> Vec<Stored> {
    let belongs_to_project =
        |stored: &Stored| header(&stored.path).is_some_and(|it| it.cwd == project && it.parent_thread_id.is_none());
    transcript::under(&folder(places)).into_iter().take(SEARCHED).filter(belongs_to_project).collect()
}

fn parse(row: &Value) -> Vec<Entry> {
    let item = &row["payload"];
    let text = || texts(&item["content"]).collect::<Vec<_>>().join("\n");
    match (row["type"].as_str(), item["type"].as_str(), item["role"].as_str()) {
        (Some("event_msg"), Some("thread_rolled_back"), _) => vec![Entry::Rewound],
        (Some("response_item"), Some("message"), Some("assistant")) => vec![Entry::Reply(text())],
        (Some("response_item"), Some("message"), Some("developer")) => vec![Entry::Context(text())],
        (Some("response_item"), Some("message"), Some("user")) => from_user(text()).into_iter().collect(),
        (Some("response_item"), Some("custom_tool_call" | "function_call"), _) => {
            let input = item["input"].as_str().or(item["arguments"].as_str()).unwrap_or_default();
            let loads = skill_folders(input).map(|name| Entry::Loaded(name.to_owned()));
            [Entry::Reply(String::new())].into_iter().chain(loads).collect()
        }
        _ => Vec::new(),
    }
}

/// Codex sends its own context, and a skill that was typed as `$name`, in the user's name.
fn from_user(text: String) -> Option<Entry> {
    if text.starts_with("<skill>") {
        return Some(Entry::Typed(text.split_once("<name>")?.1.split_once("</name>")?.0.to_owned()));
    }
    let is_context =
        text.starts_with("# AGENTS.md instructions") || text.starts_with('<') && text.trim_end().ends_with('>');
    (!is_context).then_some(Entry::Prompt(text))
}
