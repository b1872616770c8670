//! Pi's transcripts, which it calls sessions.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::transcript::{self, Entry, Format, Stored, texts};
use crate::{Places, listing, shim};

pub const FORMAT: Format = Format {
    folder,
    of_project,
    parse,
    id_key: "id",
    reply_cues: &["\"role\":\"assistant\""],
    load_cues: &["SKILL.md"],
};

/// Pi turns `/skill:name` into the skill's text.
pub fn typed_skill(prompt: &str) -> Option<&str> {
    Some(prompt.strip_prefix("<skill name=\"")?.split_once("\" location=\"")?.0)
}

fn folder(places: &Places) -> PathBuf {
    places.config.join("sessions")
}

fn of_project(places: &Places, project: &Path) -> Vec<Stored> {
    let name = project.to_string_lossy().trim_start_matches(['/', '\\']).replace(['/', '\\', ':'], "-");
    transcript::in_folder(&folder(places).join(format!("--{name}--")))
}

fn parse(row: &Value) -> Vec<Entry> {
    let message = &row["message"];
    let text = |content| texts(content).collect::<Vec<_>>().join("\n");
    match (row["type"].as_str(), message["role"].as_str()) {
        (Some("custom_message"), _) => vec![Entry::Context(text(&row["content"]))],
        (Some("message"), Some("system")) => {
            let listing = message["sections"]["skills"].as_str().unwrap_or_default();
            listing::described(listing).map(|name| Entry::Described(name.to_owned())).collect()
        }
        (Some("message"), Some("user")) => {
            let prompt = text(&message["content"]);
            vec![typed_skill(&prompt).map(str::to_owned).map_or(Entry::Prompt(prompt), Entry::Typed)]
        }
        (Some("message"), Some("assistant")) => {
            let calls = message["content"].as_array().into_iter().flatten();
            let loads = calls.filter_map(|call| shim::loaded(call["name"].as_str()?, &call["arguments"]));
            [Entry::Reply(text(&message["content"]))].into_iter().chain(loads).collect()
        }
        // A hint for an action is a further part of its result.
        (Some("message"), Some("toolResult")) => {
            texts(&message["content"]).skip(1).map(|hint| Entry::Context(hint.to_owned())).collect()
        }
        _ => Vec::new(),
    }
}
