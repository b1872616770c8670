//! Codex: two hooks at the end of hooks.json, which run only once the user has trusted them.

mod skills;
mod trust;

use std::path::{Path, PathBuf};

use serde_json::Value;

use self::trust::Trust;
use super::call::{Call, by_path, route};
use super::doctor::Check;
use super::install::{Edit, Listing, Plan, Record, Setup};
use super::lookup::folder_from_env;
use super::places::{Places, Survey};
use super::{Host, identifier};
use crate::route::Entry;
use crate::text::{Cue, names};

const HOOKS: &str = include_str!("../../../hooks/codex/hooks.json");
const AGENTS: &str = include_str!("../../../hooks/codex/AGENTS.md");

const HOW_TO_TRUST: &str = "start `codex` and accept asf's hooks in the review that it opens, or under /hooks";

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

    fn mcp_tool_name(&self, server: &str, tool: &str) -> String {
        identifier(&format!("mcp__{server}__{tool}"), "")
    }

    fn prompt_event(&self) -> &'static str {
        "UserPromptSubmit"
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

    fn plan(&self, setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()> {
        let (folder, is_for_project) = (setup.folder(".codex"), setup.options.project.is_some());
        let hooks = folder.join("hooks.json");
        plan.edit(hooks.clone(), [Edit::NoPredecessor].into_iter().chain(setup.hooks(HOOKS)));
        // The Node tool wrote into the working directory, and Codex rejects a hooks.json with its key.
        if let Some(project) = &setup.places.project {
            let block = is_for_project.then(|| Edit::Block { text: Some(setup.fill(AGENTS)) });
            plan.edit(project.join("AGENTS.md"), [Edit::NoPredecessor].into_iter().chain(block));
            plan.edit(project.join(".codex").join("hooks.json"), [Edit::NoPredecessor]);
        }
        let is_trusted =
            !setup.is_removal && plan.is_in_place(&hooks) && trust::ask(setup.places, &hooks) == Trust::Given;
        if !is_trusted {
            let project = if is_for_project { " It must trust the project too." } else { "" };
            plan.note(format!("Codex skips a hook until you trust it: {HOW_TO_TRUST}.{project}"));
        }
        match setup.options.listing {
            Listing::None if is_trusted => {
                plan.edit(folder.join("config.toml"), [Edit::set(&["skills", "include_instructions"], &false.into())]);
                plan.hides_skills();
                plan.note("The listing is gone from every request; `$name` still works.");
            }
            Listing::None => {
                plan.note("The listing stays until Codex, found on the PATH, reports that trust. Then run this again.")
            }
            _ => plan.note("The listing is untouched, as Codex lists names alone. asf adds the descriptions that fit."),
        }
        Ok(())
    }

    fn trimming_setting(&self) -> Option<&'static str> {
        Some("`skills.include_instructions` in its config.toml")
    }

    fn obstacles(&self, places: &Places, record: &Record) -> Vec<Check> {
        let folder =
            record.options.project.as_ref().map_or_else(|| places.config.clone(), |project| project.join(".codex"));
        vec![match trust::ask(places, &folder.join("hooks.json")) {
            Trust::Given => Check::fine("Codex trusts the hooks"),
            Trust::Withheld => Check::problem("Codex does not trust the hooks, and skips them", HOW_TO_TRUST),
            Trust::Unknown => Check::warning(
                "Codex could not be asked whether it trusts the hooks",
                "put `codex` on the PATH, or look under /hooks",
            ),
        }]
    }
}
