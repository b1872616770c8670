//! Claude Code: a plugin folder with hooks, a skill for searching, and a module that hands over the listings.

mod copy;
mod events;
mod install;
mod listing;
mod mcp;
mod naming;
mod plugins;
mod settings;
mod skills;
mod transcript;
mod trim;

use std::env;
use std::path::{Path, PathBuf};

use asf_core::listing::Use;
use foldhash::HashMap;
use serde_json::Value;

use crate::install::{Shell, on_path};
use crate::listing::HostListing;
use crate::lookup::folder_from_env;
use crate::mcp::{McpSettings, Object, Rules};
use crate::places::{Places, Survey};
use crate::transcript::Format;
use crate::{Call, Event, Host, Session, identifier};

/// The skill that the model searches with: in asf's plugin, and where there is no plugin.
const SEARCH_SKILLS: [&str; 2] = ["asf:search", "asf-search"];
const BUILT_IN_AGENTS: [&str; 5] = ["claude", "Explore", "general-purpose", "Plan", "statusline-setup"];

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

    fn mcp_tool_name(&self, server: &str, tool: &str) -> String {
        identifier(&format!("mcp__{server}__{tool}"), "-")
    }

    fn mcp_access(&self, name: &str) -> String {
        format!("an MCP tool; if it is deferred, ToolSearch loads it with select:{name}")
    }

    fn listing(&self) -> &'static HostListing {
        &listing::LISTING
    }

    fn transcripts(&self) -> Option<&'static Format> {
        Some(&transcript::FORMAT)
    }

    fn usage_counts(&self, places: &Places) -> Option<HashMap<String, Use>> {
        transcript::usage_counts(&state_file(places))
    }

    /// On Windows it uses Git Bash if Git is installed.
    fn shell(&self) -> Shell {
        let has_bash = || env::var_os("CLAUDE_CODE_GIT_BASH_PATH").is_some() || on_path("git").is_some();
        if cfg!(windows) && !has_bash() { Shell::PowerShell } else { Shell::Posix }
    }

    /// `cwd` follows the model's `cd`, and the listing's module is not told it.
    fn session(&self, event: &Event) -> Session {
        let session = event.session("prompt_id");
        let project = folder_from_env("CLAUDE_PROJECT_DIR").or(session.project).or_else(|| env::current_dir().ok());
        Session { project, ..session }
    }

    fn respond(&self, call: &Call<'_>) -> anyhow::Result<Value> {
        events::respond(call)
    }
}

impl McpSettings for Claude {
    fn mcp_files(&self, places: &Places) -> Vec<PathBuf> {
        mcp::files(places)
    }

    fn mcp_rules(&self, file: &Path, contents: &Object) -> anyhow::Result<Option<Rules>> {
        mcp::rules(file, contents)
    }
}

fn state_file(places: &Places) -> PathBuf {
    folder_from_env("CLAUDE_CONFIG_DIR").unwrap_or_else(|| places.home.clone()).join(".claude.json")
}

fn is_search(skill: &str) -> bool {
    SEARCH_SKILLS.contains(&skill.trim_start_matches('/'))
}
