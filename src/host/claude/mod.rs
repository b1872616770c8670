//! Claude Code: a plugin folder with three hooks, and a module that trims the listing.

mod listing;
mod skills;
mod trim;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use serde_json::{Value, json};

use super::call::{Call, by_path, route};
use super::doctor::Check;
use super::install::{Edit, FEW_SKILLS, Listing, Options, Plan, Record, Setup, Shell};
use super::lookup::folder_from_env;
use super::places::{McpConfig, Places, Survey};
use super::{Event, Host, identifier};
use crate::route::{Entry, Query, Reason, Router};
use crate::store::{Conversation, Mark, Routing, up_to_repository};

const MANIFEST: &str = include_str!("../../../hooks/claude/plugin.json");
const HOOKS: &str = include_str!("../../../hooks/claude/hooks.json");
const MODULE: &str = include_str!("../../../hooks/claude/listing.js");
const SETTINGS: &str = include_str!("../../../hooks/claude/settings.json");

/// What the host's own cap on its listing leaves for the user's skills, with the largest context window.
const LISTING_BUDGET: usize = 24_000;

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

    fn transcripts(&self, places: &Places) -> Option<PathBuf> {
        Some(places.config.join("projects"))
    }

    fn mcp_configs(&self, places: &Places) -> Vec<McpConfig> {
        let state = folder_from_env("CLAUDE_CONFIG_DIR").unwrap_or_else(|| places.home.clone()).join(".claude.json");
        let root = places.project.as_deref().and_then(|project| up_to_repository(project).last());
        let of_project = root.into_iter().flat_map(|root| {
            let local = McpConfig::new(state.clone(), &["projects", &root.to_string_lossy(), "mcpServers"]);
            [local, McpConfig::new(root.join(".mcp.json"), &["mcpServers"])]
        });
        of_project.chain([McpConfig::new(state.clone(), &["mcpServers"])]).collect()
    }

    fn mcp_tool_name(&self, server: &str, tool: &str) -> String {
        identifier(&format!("mcp__{server}__{tool}"), "-")
    }

    fn mcp_access(&self, name: &str) -> String {
        format!("an MCP tool; if it is deferred, ToolSearch loads it with select:{name}")
    }

    fn prompt_event(&self) -> &'static str {
        "UserPromptSubmit"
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

    /// On Windows it is Git Bash.
    fn shell(&self) -> Shell {
        Shell::Posix
    }

    fn plan(&self, setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()> {
        let folder = setup.folder(".claude");
        if has_plugin(setup.options) {
            plan_plugin(setup, plan)?;
        } else {
            plan_settings(setup, plan)?;
        }
        plan.edit(folder.join("settings.json"), [Edit::NoPredecessor]);
        plan.edit(folder.join("CLAUDE.md"), [Edit::NoPredecessor]);
        Ok(())
    }

    fn trimming_setting(&self) -> Option<&'static str> {
        Some("`env.SLASH_COMMAND_TOOL_CHAR_BUDGET` in its settings")
    }

    fn obstacles(&self, places: &Places, record: &Record) -> Vec<Check> {
        let settings = skills::settings(places);
        let setting = |pointer: &str| settings.iter().find_map(|file| file.pointer(pointer)?.as_bool());
        let all_off = (setting("/disableAllHooks") == Some(true))
            .then(|| Check::problem("hooks are turned off", "remove `disableAllHooks` from Claude Code's settings"));
        let plugin_off = (has_plugin(&record.options) && setting("/enabledPlugins/asf@skills-dir") == Some(false))
            .then(|| Check::problem("the plugin is turned off", "run `claude plugin enable asf@skills-dir`"));
        all_off.into_iter().chain(plugin_off).collect()
    }
}

/// The hooks name a path on this machine, so a project's go in its local settings, which are not shared.
fn has_plugin(options: &Options) -> bool {
    !options.in_settings && options.project.is_none()
}

fn plan_plugin(setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()> {
    let plugin = setup.places.config.join("skills").join("asf");
    ensure!(
        !plugin.join("SKILL.md").exists(),
        "{}: a skill of yours has this name; rename it, or use --settings",
        plugin.display()
    );
    let listing = setup.options.listing;
    let mut hooks = setup.json(HOOKS);
    if listing == Listing::Full {
        hooks.as_object_mut().map(|file| file.shift_remove("modules"));
    } else {
        plan.edit(plugin.join("hooks/listing.js"), [Edit::file(setup.fill(MODULE))]);
    }
    plan.edit(plugin.join("hooks/hooks.json"), [Edit::file(format!("{hooks:#}\n"))]);
    plan.edit(plugin.join(".claude-plugin/plugin.json"), [Edit::file(setup.fill(MANIFEST))]);
    let listed = setup.routing.hosts_skills().count();
    let dropped = if listing == Listing::None { "entries" } else { "descriptions" };
    plan.note(match listing {
        Listing::Full => "The listing is untouched, so requests are no smaller.".to_owned(),
        Listing::Auto if listed <= FEW_SKILLS => {
            format!("The listing is untouched until you have over {FEW_SKILLS} skills.")
        }
        _ => {
            let bytes: usize = setup.routing.hosts_skills().map(|skill| skill.card.description.len()).sum();
            let kilobytes = bytes.min(LISTING_BUDGET).div_ceil(1000);
            format!("The listing drops the {dropped} of the indexed skills ({listed}), up to {kilobytes} KB of every request.")
        }
    });
    Ok(())
}

fn plan_settings(setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()> {
    let name = if setup.options.project.is_some() { "settings.local.json" } else { "settings.json" };
    let file = setup.folder(".claude").join(name);
    plan.edit(file.clone(), setup.hooks(SETTINGS));
    match setup.options.listing {
        Listing::None => {
            bail!("`--listing none` needs the plugin; leave out --settings and --project, or use `--listing names`")
        }
        Listing::Names => {
            plan.edit(file, [Edit::set(&["env", "SLASH_COMMAND_TOOL_CHAR_BUDGET"], &"1".into())]);
            plan.hides_skills();
            plan.note("The listing keeps names alone, also for commands, which asf does not index.");
        }
        Listing::Auto | Listing::Full => plan.note("The listing is untouched; `--listing names` trims it."),
    }
    Ok(())
}

fn access(routing: &Routing, entry: &Entry) -> String {
    if routing.view.is_hosts(entry.path.as_ref()) && !skills::is_conditional(entry.path.as_ref()) {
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
fn prerequisites(router: &Router, ids: &[String], muted: &[String]) -> crate::route::Answer {
    router.find(Query::new("").budget(usize::MAX).pinned(ids).muted(muted))
}
