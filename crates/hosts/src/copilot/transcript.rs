//! Copilot CLI's transcripts: one file of events for each conversation and its subagents.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::transcript::{self, Entry, Format, Stored};
use crate::{Places, listing, shim};

pub const FORMAT: Format = Format {
    folder: |places| places.config.join(FOLDER),
    of_project,
    parse,
    id_key: "id",
    reply_cues: &["\"assistant.message\""],
    load_cues: &["\"name\":\"skill\"", "SKILL.md", "explicitly invoked"],
};

const FOLDER: &str = "session-state";
/// Only a transcript's first row tells its project, so only this many of the latest are opened to look.
const SEARCHED: usize = 100;

/// Copilot CLI turns `/name` into the skill's text, after this sentence.
pub fn typed_skill(prompt: &str) -> Option<&str> {
    Some(prompt.strip_prefix("The user explicitly invoked the \"/")?.split_once("\" skill.")?.0)
}

pub fn of_session(config: &Path, id: &str) -> Option<PathBuf> {
    let is_plain = !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    is_plain.then(|| config.join(FOLDER).join(id).join("events.jsonl"))
}

fn of_project(places: &Places, project: &Path) -> Vec<Stored> {
    let belongs_to_project = |stored: &Stored| {
        transcript::first_row::<Value>(&stored.path)
            .is_some_and(|row| row["data"]["context"]["cwd"].as_str() == project.to_str())
    };
    transcript::under(&places.config.join(FOLDER)).into_iter().take(SEARCHED).filter(belongs_to_project).collect()
}

fn parse(row: &Value) -> Vec<Entry> {
    let data = &row["data"];
    let text = |key: &str| data[key].as_str().unwrap_or_default();
    match row["type"].as_str().filter(|_| row["agentId"].is_null()) {
        Some("system.message") => {
            listing::described(text("content")).map(|it| Entry::Described(it.to_owned())).collect()
        }
        Some("user.message") => {
            // What is sent starts with the time, and ends with the hooks' context.
            let sent = text("transformedContent");
            let typed = sent.split_once("\n\n").and_then(|(_, rest)| typed_skill(rest));
            let start = match typed {
                Some(name) => Entry::Typed(name.to_owned()),
                None if data["source"].is_string() && text("source") != "user" => Entry::MachineTurn,
                None => Entry::Prompt(text("content").to_owned()),
            };
            let context = sent.rsplit_once("<system_reminder>").map(|(_, context)| Entry::Context(context.to_owned()));
            [start].into_iter().chain(context).collect()
        }
        Some("assistant.message") => {
            let calls = data["toolRequests"].as_array().into_iter().flatten();
            let loads = calls.filter_map(|call| shim::loaded(call["name"].as_str()?, &call["arguments"]));
            [Entry::Reply(text("content").to_owned())].into_iter().chain(loads).collect()
        }
        Some("tool.execution_complete") => {
            let result = data["result"]["content"].as_str().unwrap_or_default();
            let context = result.rsplit_once("Additional guidance from postToolUse hooks:");
            context.map(|(_, context)| Entry::Context(context.to_owned())).into_iter().collect()
        }
        _ => Vec::new(),
    }
}
