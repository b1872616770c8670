//! Codex: two hooks at the end of hooks.json, which run only once the user has trusted them.

mod install;
mod mcp;
mod skills;
mod trust;

use std::path::{Path, PathBuf};

use asf_core::route::Entry;
use asf_core::text::{Cue, names};
use serde_json::Value;

use super::call::{Call, by_path, route};
use super::lookup::folder_from_env;
use super::mcp::{Object, Rules};
use super::places::{Places, Survey};
use super::{Host, identifier};

pub struct Codex;

impl Host for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn config_dir(&self, home: &Path) -> PathBuf {
        folder_from_env("CODEX_HOME").unwrap_or_else(|| home.join(".codex"))
    }

    fn survey(&self, places: &Places) -> Survey {
        skills::survey(places)
    }

    fn mcp_files(&self, places: &Places) -> Vec<PathBuf> {
        mcp::files(places)
    }

    fn mcp_rules(&self, file: &Path, _: &Object) -> anyhow::Result<Option<Rules>> {
        Ok(mcp::rules(file))
    }

    fn mcp_tool_name(&self, server: &str, tool: &str) -> String {
        identifier(&format!("mcp__{server}__{tool}"), "")
    }

    fn respond(&self, call: &Call<'_>) -> Option<Value> {
        match call.event.name.as_str() {
            "UserPromptSubmit" => {
                let (routing, prompt) = (call.open()?, &call.event.prompt);
                let mut answer = route(&routing, prompt)?;
                // Codex itself inserts a skill that is typed as `$name`.
                let is_typed = |entry: &Entry| {
                    names(prompt).any(|name| {
                        name.cue != Cue::Bare && name.text == entry.id && prompt[..name.offset].ends_with('$')
                    })
                };
                if prompt.contains('$') {
                    answer.bundle.retain(|entry| !is_typed(entry));
                }
                Some(call.reply(call.tell(&routing, &answer, &mut call.conversation(), &by_path)?))
            }
            "SessionStart" => call.start()?.view.hides_skills.then(|| {
                call.context(format!(
                    "Skills are installed but not listed. Each is a SKILL.md to read and follow. {}",
                    call.how_to_search()
                ))
            }),
            _ => None,
        }
    }
}
