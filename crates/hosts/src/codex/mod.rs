//! Codex: hooks at the end of hooks.json, which run only once the user has trusted them.

mod events;
mod install;
mod mcp;
mod skills;
mod transcript;
mod trust;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::listing::{Control, HostListing, Limit, Rule};
use crate::lookup::folder_from_env;
use crate::mcp::{McpSettings, Object, Rules};
use crate::places::{Places, Survey};
use crate::transcript::Format;
use crate::{Call, Event, Host, Session, identifier};

/// A name and a path for each skill, until 2% of a 272k window is full.
const LISTING: HostListing = HostListing {
    rules: &[Rule {
        label: "Codex",
        markup_chars: 42,
        max_description_chars: 0,
        limit: Limit::FirstEntries { count: 346 },
        lists_manual_only: true,
        shows_when_to_use: false,
    }],
    control: Control::Appends,
    instructions: &["AGENTS.md", "AGENTS.override.md"],
};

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

    fn listing(&self) -> &'static HostListing {
        &LISTING
    }

    fn transcripts(&self) -> Option<&'static Format> {
        Some(&transcript::FORMAT)
    }

    fn hides_skills(&self, places: &Places) -> bool {
        install::hides_skills(places)
    }

    fn session(&self, event: &Event) -> Session {
        event.session("turn_id")
    }

    fn respond(&self, call: &Call<'_>) -> anyhow::Result<Value> {
        events::respond(call)
    }
}

impl McpSettings for Codex {
    fn mcp_files(&self, places: &Places) -> Vec<PathBuf> {
        mcp::files(places)
    }

    fn mcp_rules(&self, file: &Path, contents: &Object) -> anyhow::Result<Option<Rules>> {
        mcp::rules(file, contents)
    }
}
