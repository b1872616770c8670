//! Pi's transcripts, which it calls sessions.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::skills::settings_folders;
use crate::lookup::read_json;
use crate::store::expand_tilde;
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

const FOLDER: &str = "sessions";
/// In a shared folder only a transcript's first row tells its project, so only this many of the latest are opened.
const SEARCHED: usize = 100;

/// Pi turns `/skill:name` into the skill's text.
pub fn typed_skill(prompt: &str) -> Option<&str> {
    Some(prompt.strip_prefix("<skill name=\"")?.split_once("\" location=\"")?.0)
}

fn folder(places: &Places) -> PathBuf {
    chosen_folder(places).unwrap_or_else(|| places.config.join(FOLDER))
}

/// The one folder that the user has named for the transcripts of all projects. Pi takes a project's choice without
/// trusting the project, and asf does not.
fn chosen_folder(places: &Places) -> Option<PathBuf> {
    let of_file = |folder: PathBuf| read_json(&folder.join("settings.json"))["sessionDir"].as_str().map(str::to_owned);
    let of_variable = env::var("PI_CODING_AGENT_SESSION_DIR").ok().filter(|path| !path.is_empty());
    let path = of_variable.or_else(|| settings_folders(places).find_map(of_file)).filter(|path| !path.is_empty())?;
    Some(places.project_or_home().join(expand_tilde(path.as_ref())))
}

fn of_project(places: &Places, project: &Path) -> Vec<Stored> {
    if let Some(folder) = chosen_folder(places) {
        let belongs_to_project = |stored: &Stored| {
            transcript::first_row::<Value>(&stored.path).is_some_and(|row| row["cwd"].as_str() == project.to_str())
        };
        return transcript::in_folder(&folder).into_iter().take(SEARCHED).filter(belongs_to_project).collect();
    }
    let name = project.to_string_lossy().trim_start_matches(['/', '\\']).replace(['/', '\\', ':'], "-");
    transcript::in_folder(&places.config.join(FOLDER).join(format!("--{name}--")))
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
