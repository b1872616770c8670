//! Gemini CLI's transcripts. It writes a message again, under the same id, whenever that changes.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::copy;
use crate::Places;
use crate::lookup::subfolders;
use crate::transcript::{self, Entry, Format, Stored, texts};

pub const FORMAT: Format = Format {
    folder: copy::temporary_folder,
    of_project,
    parse,
    id_key: "",
    reply_cues: &["\"gemini\"", "$rewindTo"],
    load_cues: &["activate_skill", "SKILL.md", copy::ON_DEMAND],
};

/// A headless run puts the context from `SessionStart` in front of the prompt.
pub fn without_hook_context(prompt: &str) -> &str {
    let mut rest = prompt.trim_start();
    while let Some((_, after)) = rest.strip_prefix("<hook_context>").and_then(|it| it.split_once("</hook_context>")) {
        rest = after.trim_start();
    }
    rest
}

fn of_project(places: &Places, project: &Path) -> Vec<Stored> {
    let belongs_to_project = |folder: &PathBuf| {
        fs::read_to_string(folder.join(".project_root")).is_ok_and(|root| project == root.trim_end())
    };
    let folder = subfolders(&copy::temporary_folder(places)).into_iter().find(belongs_to_project);
    folder.map_or_else(Vec::new, |folder| transcript::in_folder(&folder.join("chats")))
}

fn parse(row: &Value) -> Vec<Entry> {
    match row["type"].as_str() {
        None if row.get("$rewindTo").is_some() => vec![Entry::Rewound],
        Some("gemini") => {
            let calls = row["toolCalls"].as_array().into_iter().flatten().filter(|call| call["status"] == "success");
            [Entry::Reply(texts(&row["content"]).collect())].into_iter().chain(calls.flat_map(loads)).collect()
        }
        Some("user") => {
            let results = row["content"].as_array().into_iter().flatten();
            let results = results.filter_map(|part| part["functionResponse"]["response"]["output"].as_str());
            let text: String = texts(&row["content"]).collect();
            let (before, rest) = text.split_at(text.len() - without_hook_context(&text).len());
            let prompt = rest.split("<hook_context>").next().unwrap_or_default().trim();
            let is_prompt = !prompt.is_empty() && !prompt.starts_with("<session_context>");
            let prompt = is_prompt.then(|| Entry::Prompt(prompt.to_owned()));
            let after_calls = results.filter_map(hook_context).flat_map(contexts);
            contexts(before).chain(prompt).chain(contexts(rest)).chain(after_calls).collect()
        }
        _ => Vec::new(),
    }
}

fn contexts(text: &str) -> impl Iterator<Item = Entry> {
    let inner = text.split("<hook_context>").skip(1).filter_map(|rest| rest.split("</hook_context>").next());
    inner.map(|context| Entry::Context(context.to_owned()))
}

fn hook_context(output: &str) -> Option<&str> {
    output.rfind("<hook_context>").map(|at| &output[at..])
}

fn loads(call: &Value) -> Vec<Entry> {
    let argument = |key: &str| call["args"][key].as_str();
    match (call["name"].as_str(), argument("name"), argument("file_path").and_then(copy::skill_name)) {
        // The host describes every skill that it lets the model activate.
        (Some("activate_skill"), Some(name), _) => vec![Entry::Described(name.into()), Entry::Loaded(name.into())],
        (Some("read_file"), _, Some(name)) => vec![Entry::Loaded(name.into())],
        _ => Vec::new(),
    }
}
