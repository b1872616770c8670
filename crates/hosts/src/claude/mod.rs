//! Claude Code: a plugin folder with three hooks, and a module that trims the listing.

mod install;
mod listing;
mod mcp;
mod naming;
mod plugins;
mod settings;
mod skills;
mod trim;

use std::env;
use std::path::{Path, PathBuf};

use asf_core::route::{Entry, Reason, Router};
use serde_json::{Value, json};

use super::call::{Call, by_path, route};
use super::lookup::folder_from_env;
use super::mcp::{Object, Rules};
use super::places::{Places, Survey};
use super::{Event, Host, identifier};
use crate::store::{Conversation, Mark, Routing};

pub struct Claude;

impl Host for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn config_dir(&self, home: &Path) -> PathBuf {
        folder_from_env("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude"))
    }

    fn survey(&self, places: &Places) -> Survey {
        skills::survey(places)
    }

    fn bundled_skills(&self) -> Option<&'static str> {
        Some(skills::BUNDLED)
    }

    fn transcripts(&self, places: &Places) -> Option<PathBuf> {
        Some(places.config.join("projects"))
    }

    fn mcp_files(&self, places: &Places) -> Vec<PathBuf> {
        mcp::files(places)
    }

    fn mcp_rules(&self, file: &Path, contents: &Object) -> anyhow::Result<Option<Rules>> {
        Ok(mcp::rules(file, contents))
    }

    fn mcp_tool_name(&self, server: &str, tool: &str) -> String {
        identifier(&format!("mcp__{server}__{tool}"), "-")
    }

    fn mcp_access(&self, name: &str) -> String {
        format!("an MCP tool; if it is deferred, ToolSearch loads it with select:{name}")
    }

    /// `cwd` follows the model's `cd`, and the listing's module is not told it.
    fn project(&self, event: &Event) -> Option<PathBuf> {
        let of_event = || if event.cwd.is_empty() { env::current_dir().ok() } else { Some(PathBuf::from(&event.cwd)) };
        folder_from_env("CLAUDE_PROJECT_DIR").or_else(of_event)
    }

    fn respond(&self, call: &Call<'_>) -> Option<Value> {
        let event = call.event;
        // Cursor runs Claude Code's hooks as well as its own.
        if event.cursor_version.is_some() {
            return None;
        }
        match (event.name.as_str(), event.tool_name.as_str()) {
            ("UserPromptSubmit", _) => {
                let routing = call.open()?;
                Some(call.reply(call.suggest(&routing, &|entry| access(&routing, entry))?))
            }
            ("SessionStart", _) => call.start()?.view.hides_skills.then(|| call.context(call.how_to_search())),
            ("PreToolUse", "Agent" | "Task") => brief_subagent(call, &call.open()?),
            ("PreToolUse", "Skill") => name_prerequisites(call, &call.open()?),
            ("SkillListing", _) => Some(json!({"text": listing::trim(call, &call.open()?)?})),
            _ => None,
        }
    }
}

fn access(routing: &Routing, entry: &Entry) -> String {
    if routing.view.loaded_by_host(entry.path.as_ref()) && !skills::is_conditional(entry.path.as_ref()) {
        "load it by this name with the Skill tool".to_owned()
    } else {
        by_path(entry)
    }
}

/// A subagent starts with an empty context, so its hint goes into its task and is remembered nowhere.
fn brief_subagent(call: &Call<'_>, routing: &Routing) -> Option<Value> {
    let mut input = call.event.tool_input.clone();
    let task = input["prompt"].as_str()?;
    let answer = route(routing, task)?;
    let hint = call.tell(routing, &answer, &mut Conversation::default(), &|entry| access(routing, entry))?;
    input["prompt"] = format!("{task}\n\n{}", hint.context).into();
    Some(json!({"hookSpecificOutput": {"hookEventName": call.event.name, "updatedInput": input}}))
}

fn name_prerequisites(call: &Call<'_>, routing: &Routing) -> Option<Value> {
    let name = call.event.tool_input["skill"].as_str()?.trim_start_matches('/');
    let ids = [routing.router.skill(name)?.manifest.id];
    let mut conversation = call.conversation();
    conversation.add(Mark::Loaded, [ids[0].as_str()]);
    let mut answer = prerequisites(&routing.router, &ids, &routing.view.settings.mute);
    answer.bundle.retain(|entry| entry.reason == Reason::DependsOn && !conversation.has(Mark::Loaded, &entry.id));
    // Having been described earlier does not make a prerequisite loaded.
    let hint = call.tell(routing, &answer, &mut Conversation::default(), &|entry| access(routing, entry))?;
    Some(call.context(hint.context))
}

/// A pinned skill comes with its prerequisites, even for an empty task.
fn prerequisites(router: &Router, ids: &[String], muted: &[String]) -> asf_core::route::Answer {
    router.prerequisites_of(ids, muted)
}
