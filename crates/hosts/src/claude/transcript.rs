//! Claude Code's transcripts and its counts of use.

use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use asf_core::catalog::decode::read_text;
use asf_core::catalog::json::replace_lone_surrogates;
use asf_core::listing::Use;
use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;

use crate::Places;
use crate::hint::listed_id;
use crate::listing::days_since;
use crate::transcript::{self, Entry, Format, Stored, skill_folders, texts};

pub const FORMAT: Format = Format {
    folder,
    of_project,
    parse,
    id_key: "uuid",
    reply_cues: &["\"assistant\""],
    load_cues: &["\"Skill\"", "<command-name>", "\"subagent_type\"", "SKILL.md\""],
};

const MAX_STATE_BYTES: u64 = 64 << 20;
/// A longer name of a project's folder is cut here, and gets a hash of the host's own.
const MAX_FOLDER_NAME: usize = 200;

/// How the host opens a turn that it sends in the user's name.
const MACHINE_OPENINGS: &[&str] = &[
    "<bash-",
    "<local-command-",
    "<task-notification",
    "[Request interrupted",
    "Base directory for this skill:",
    "Caveat: The messages below",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
];

pub fn is_machine_made(prompt: &str) -> bool {
    MACHINE_OPENINGS.iter().any(|opening| prompt.trim_start().starts_with(opening))
}

/// `skillUsage` in the host's state file, which can be large.
pub fn usage_counts(state_file: &Path) -> Option<HashMap<String, Use>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct State {
        skill_usage: HashMap<String, Value>,
    }
    let text = read_text(state_file, MAX_STATE_BYTES).ok()?;
    let state: State = serde_json::from_str(&replace_lone_surrogates(&text)).ok()?;
    let to_use = |entry: &Value| {
        let last = entry["lastUsedAt"].as_u64().and_then(|ms| UNIX_EPOCH.checked_add(Duration::from_millis(ms)));
        let count = entry["usageCount"].as_u64().unwrap_or(1).try_into().unwrap_or(u32::MAX);
        Use { count, in_project: 0, days_since_last: last.map_or(0, days_since) }
    };
    Some(state.skill_usage.into_iter().map(|(name, entry)| (name, to_use(&entry))).collect())
}

fn folder(places: &Places) -> PathBuf {
    places.config.join("projects")
}

fn of_project(places: &Places, project: &Path) -> Vec<Stored> {
    // The host replaces each UTF-16 unit that is not an ASCII letter or digit.
    let letter = |unit| char::from_u32(u32::from(unit)).filter(char::is_ascii_alphanumeric).unwrap_or('-');
    let name: String = project.to_string_lossy().encode_utf16().map(letter).collect();
    if name.len() <= MAX_FOLDER_NAME {
        return transcript::in_folder(&folder(places).join(name));
    }
    let belongs_to_project = |path: &PathBuf| {
        path.file_name().is_some_and(|own| own.as_encoded_bytes().starts_with(&name.as_bytes()[..MAX_FOLDER_NAME]))
    };
    crate::lookup::subfolders(&folder(places))
        .into_iter()
        .find(belongs_to_project)
        .map_or_else(Vec::new, |it| transcript::in_folder(&it))
}

fn parse(row: &Value) -> Vec<Entry> {
    let content = &row["message"]["content"];
    let blocks = || content.as_array().into_iter().flatten();
    match row["type"].as_str() {
        Some("assistant") => {
            let reply = (row["isSidechain"] != true).then(|| Entry::Reply(texts(content).collect()));
            reply.into_iter().chain(blocks().filter_map(loaded).map(|name| Entry::Loaded(name.to_owned()))).collect()
        }
        Some("attachment") => attached(&row["attachment"]),
        Some("user") => {
            let is_result = blocks().any(|block| block["type"] == "tool_result");
            let is_turn = !is_result && row["isMeta"] != true && row["isCompactSummary"] != true;
            let text = || texts(content).collect::<Vec<_>>().join("\n");
            is_turn
                .then(|| if row["isSidechain"] == true { Entry::MachineTurn } else { turn(text()) })
                .into_iter()
                .collect()
        }
        _ => Vec::new(),
    }
}

fn loaded(block: &Value) -> Option<&str> {
    let input = &block["input"];
    match block["name"].as_str().filter(|_| block["type"] == "tool_use")? {
        "Skill" => Some(input["skill"].as_str()?.trim_start_matches('/')).filter(|name| !super::is_search(name)),
        "Agent" | "Task" => input["subagent_type"].as_str().filter(|name| !super::BUILT_IN_AGENTS.contains(name)),
        "Read" => skill_folders(input["file_path"].as_str()?).next(),
        _ => None,
    }
}

fn attached(attachment: &Value) -> Vec<Entry> {
    let described = |listing: &Value| -> Vec<Entry> {
        let entries = texts(listing).flat_map(str::lines).filter(|line| line.contains(": "));
        entries.filter_map(listed_id).map(|id| Entry::Described(id.to_owned())).collect()
    };
    match attachment["type"].as_str() {
        Some("hook_additional_context") => texts(&attachment["content"]).map(|it| Entry::Context(it.into())).collect(),
        Some("skill_listing") => described(&attachment["content"]),
        Some("agent_listing_delta") => described(&attachment["addedLines"]),
        _ => Vec::new(),
    }
}

fn turn(text: String) -> Entry {
    let command = text.split_once("<command-name>").and_then(|(_, rest)| rest.split_once("</command-name>"));
    match command {
        Some((name, _)) if text.starts_with("<command-") => Entry::Typed(name.trim_start_matches('/').to_owned()),
        _ if text.trim().is_empty() || is_machine_made(&text) => Entry::MachineTurn,
        _ => Entry::Prompt(text),
    }
}
