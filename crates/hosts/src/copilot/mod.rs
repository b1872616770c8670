//! GitHub Copilot CLI: a file of hooks, and an extension that hands over the listing.

mod install;
mod skills;
mod transcript;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::bail;
use serde_json::{Value, json};

use crate::hint::Hint;
use crate::install::Dialect;
use crate::install::Listing;
use crate::listing::{Control, HostListing, Limit, Rule};
use crate::lookup::{entries, folder_from_env, strings};
use crate::mcp::{McpSettings, Object, Rules};
use crate::places::{Places, Survey};
use crate::shim::{self, by_skill_tool};
use crate::transcript::Format;
use crate::{Call, Event, Host, Readable, Session, identifier};

const MCP_FILE: &str = "mcp-config.json";
/// The agents that are known to get the listing and the tool that loads a skill.
const AGENTS_WITH_SKILLS: [&str; 2] = ["", "general-purpose"];

const LISTING: HostListing = HostListing {
    rules: &[Rule {
        label: "GitHub Copilot CLI",
        markup_chars: 95,
        max_description_chars: usize::MAX,
        limit: Limit::DropsEntries { chars: 14_500, name_chars: 5000 },
        lists_manual_only: false,
        shows_when_to_use: false,
    }],
    // With extensions on, its terminal interface declares five more tools, in 5,500 characters. The rest is for a hint.
    control: Control::Shortens { by_chars: 7500 },
    instructions: &["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"],
};

pub struct Copilot;

impl Host for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn title(&self) -> &'static str {
        "Copilot CLI"
    }

    fn config_dir(&self, home: &Path) -> PathBuf {
        folder_from_env("COPILOT_HOME").unwrap_or_else(|| home.join(".copilot"))
    }

    fn survey(&self, places: &Places) -> Survey {
        skills::survey(places)
    }

    fn mcp_tool_name(&self, server: &str, tool: &str) -> String {
        identifier(&format!("{server}-{tool}"), "-")
    }

    /// The folder of the conversation's transcript. A subagent shares its parent's.
    fn readable_folder(&self) -> Option<Readable> {
        let of_call = |call: &Call<'_>| {
            let id = call.event.field("parent_agent_id").as_str().unwrap_or(&call.session.id);
            let transcript = transcript::of_session(&call.places.as_ref()?.config, id)?;
            transcript.parent().filter(|folder| folder.is_dir()).map(Path::to_owned)
        };
        Some(Readable { parent: transcript::FORMAT.folder, of_call })
    }

    fn listing(&self) -> &'static HostListing {
        &LISTING
    }

    fn transcripts(&self) -> Option<&'static Format> {
        Some(&transcript::FORMAT)
    }

    fn dialect(&self) -> Dialect {
        Dialect::CommentsAndTrailingCommas
    }

    /// Few events name the transcript.
    fn session(&self, event: &Event) -> Session {
        let session = event.session("timestamp");
        let home = env::home_dir().filter(|_| event.text("agent_id").is_empty());
        Session {
            transcript: home.and_then(|home| transcript::of_session(&self.config_dir(&home), &session.id)),
            ..session
        }
    }

    fn respond(&self, call: &Call<'_>) -> anyhow::Result<Value> {
        match call.event.name() {
            "UserPromptSubmit" => {
                let prompt = call.event.text("prompt");
                let command = transcript::typed_skill(prompt).map(|name| format!("/{name}"));
                // Where the extension runs, the listing has come already. A subagent always gets the host's own.
                let mode = || AGENTS_WITH_SKILLS.contains(&call.event.text("agent_type")).then_some(Listing::Full);
                shim::on_prompt(call, command.as_deref().unwrap_or(prompt), mode, by_skill_tool).map(reply)
            }
            "PostToolUse" => shim::on_action(call, by_skill_tool).map(reply),
            "SessionStart" => {
                call.start()?;
                bail!("the indexes are up to date, and the extension writes the listing")
            }
            "PreCompact" => shim::forget(call),
            _ => shim::respond(call, by_skill_tool),
        }
    }
}

impl McpSettings for Copilot {
    fn mcp_files(&self, places: &Places) -> Vec<PathBuf> {
        let of_project = [".mcp.json", ".github/mcp.json"].into_iter().filter_map(|file| places.in_project(file));
        of_project.chain([places.config.join(MCP_FILE)]).collect()
    }

    /// A server's `tools` name those that are on, unless one is `*`.
    fn mcp_rules(&self, file: &Path, contents: &Object) -> anyhow::Result<Option<Rules>> {
        let servers = contents.get("mcpServers").into_iter().flat_map(entries);
        let limited =
            servers.filter(|(_, it)| it["tools"].is_array() && !strings(&it["tools"]).any(|tool| tool == "*"));
        let filters = limited.map(|(name, entry)| (name, json!({"includeTools": entry["tools"]}))).collect();
        let scope = Object::from_iter([("mcpServers".to_owned(), filters)]);
        let belongs_to_host = file.ends_with(MCP_FILE) || file.ends_with(".github/mcp.json");
        Ok(belongs_to_host.then(|| Rules { other_scopes: vec![scope], ..Rules::default() }))
    }
}

/// Whether this process is one of its hooks. Its model's commands, which may start another host, lack this variable.
pub fn is_the_caller() -> bool {
    env::var_os("COPILOT_PROJECT_DIR").is_some()
}

/// The user sees a line of progress, which comes before the reply itself.
fn reply(hint: Hint) -> Value {
    let progress = hint.summary.map(|summary| json!({"type": "progress", "message": summary}));
    progress.into_iter().chain([json!({"additionalContext": hint.context})]).collect()
}
