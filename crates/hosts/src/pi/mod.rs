//! Pi: one extension, which hands over the listing, each prompt and each action.

mod skills;
mod transcript;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::advisor::by_path;
use crate::doctor::Check;
use crate::install::{Edit, Installer, Options, Plan, Record, Setup, Shell};
use crate::listing::{Control, HostListing, Limit, Rule};
use crate::lookup::{entries, read_json};
use crate::mcp::{McpSettings, Object, Rules};
use crate::places::{Places, Survey};
use crate::store::expand_tilde;
use crate::transcript::Format;
use crate::{Call, Event, Host, Session, identifier, shim};

const EXTENSION: &str = template!("pi/asf.js");
const MCP_FILE: &str = "mcp.json";
const HOW_TO_TRUST: &str = "start `pi` here and trust the project, or pass --approve";

const LISTING: HostListing = HostListing {
    rules: &[Rule {
        label: "Pi",
        markup_chars: 150,
        max_description_chars: usize::MAX,
        limit: Limit::Unlimited,
        lists_manual_only: false,
        shows_when_to_use: false,
    }],
    control: Control::RewritesWithPaths,
    instructions: &["AGENTS.md", "CLAUDE.md"],
};

pub struct Pi;

impl Host for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn title(&self) -> &'static str {
        "Pi"
    }

    fn config_dir(&self, home: &Path) -> PathBuf {
        let moved = std::env::var_os("PI_CODING_AGENT_DIR").map(|folder| expand_tilde(folder.as_ref()));
        moved.and_then(|folder| std::path::absolute(folder).ok()).unwrap_or_else(|| home.join(".pi").join("agent"))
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

    /// On Windows too, its model's commands run in Bash.
    fn shell(&self) -> Shell {
        Shell::Posix
    }

    fn session(&self, event: &Event) -> Session {
        event.session("turn")
    }

    fn respond(&self, call: &Call<'_>) -> anyhow::Result<Value> {
        if call.event.name() != "Prompt" {
            return shim::respond(call, by_path);
        }
        let prompt = call.event.text("prompt");
        let command = transcript::typed_skill(prompt).map(|name| format!("/{name}"));
        // If there is a listing, it has come already.
        shim::on_prompt(call, command.as_deref().unwrap_or(prompt), || None, by_path).map(shim::reply)
    }
}

impl McpSettings for Pi {
    fn mcp_files(&self, places: &Places) -> Vec<PathBuf> {
        skills::settings_folders(places).map(|folder| folder.join(MCP_FILE)).collect()
    }

    /// Its `timeout` is in seconds, and is that of a call.
    fn mcp_rules(&self, file: &Path, contents: &Object) -> anyhow::Result<Option<Rules>> {
        let is_user_level = || Places::here(self).is_ok_and(|places| file == places.config.join(MCP_FILE));
        let servers = contents.get("mcpServers").into_iter().flat_map(entries).map(|(name, entry)| {
            let renamed = |key| if key == "timeout" { "tool_timeout_sec" } else { key };
            (name.clone(), entries(entry).map(|(key, value)| (renamed(key.as_str()), value.clone())).collect())
        });
        let belongs_to_host = file.ends_with(Path::new(".pi").join(MCP_FILE)) || is_user_level();
        Ok(belongs_to_host.then(|| Rules { more_servers: servers.collect(), ..Rules::default() }))
    }
}

impl Installer for Pi {
    fn plan(&self, setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()> {
        plan.edit(extension_in(&setup.folder(".pi")), [Edit::file(setup.script(EXTENSION))]);
        if setup.options.project.is_some() {
            plan.note(format!("Pi loads a project's extensions only if it trusts the project: {HOW_TO_TRUST}."));
        }
        Ok(())
    }

    fn checks(&self, places: &Places, record: &Record) -> Vec<Check> {
        let folder = record.options.project.as_ref().map_or_else(|| places.config.clone(), |it| it.join(".pi"));
        let patterns = &read_json(&folder.join("settings.json"))["extensions"];
        if skills::is_left_out(&extension_in(&folder), &folder, patterns, false) {
            return vec![Check::problem("the extension is turned off", "turn on asf.js in `pi config`")];
        }
        let is_stopped = record.options.project.is_some() && !skills::is_trusted(places);
        let message = "Pi has not been told to trust this project, so it may skip the extension";
        is_stopped.then(|| Check::warning(message, HOW_TO_TRUST)).into_iter().collect()
    }

    fn sample_event(&self, folder: &str, prompt: &str) -> Value {
        json!({"hook_event_name": "Prompt", "cwd": folder, "prompt": prompt})
    }

    fn runs_hook_in_shell(&self, _: &Options) -> bool {
        false
    }
}

fn extension_in(folder: &Path) -> PathBuf {
    folder.join("extensions").join("asf.js")
}
