//! Cursor: hooks and a rule file. Experimental, as it follows Cursor's documentation and has not been run.

mod install;

use std::path::{Path, PathBuf};

use anyhow::bail;
use serde_json::{Value, json};

use crate::advisor::{Advisor, by_path};
use crate::hook::explain;
use crate::listing::{self, Control, HostListing};
use crate::lookup::{native_path, strings};
use crate::mcp::McpSettings;
use crate::places::{Places, Survey};
use crate::store::{Naming, SkillRoot};
use crate::{Call, Event, Host, Session};

/// It reads other hosts' folders too, at any depth.
const FOLDERS: [&str; 4] = [".cursor", ".agents", ".claude", ".codex"];
const DEPTH: usize = 8;

pub struct Cursor;

impl Host for Cursor {
    fn name(&self) -> &'static str {
        "cursor"
    }

    fn title(&self) -> &'static str {
        "Cursor"
    }

    fn config_dir(&self, home: &Path) -> PathBuf {
        home.join(".cursor")
    }

    fn survey(&self, places: &Places) -> Survey {
        let roots = |root: &PathBuf| {
            FOLDERS.map(|name| SkillRoot::of_host(root.join(name).join("skills"), DEPTH, Naming::Folder))
        };
        Survey {
            user: roots(&places.home).into(),
            project: places.project.iter().flat_map(roots).collect(),
            ..Survey::default()
        }
    }

    /// Its agent looks a tool up by these two names.
    fn mcp_tool_name(&self, server: &str, tool: &str) -> String {
        format!("{tool} of the server {server}")
    }

    fn listing(&self) -> &'static HostListing {
        // Cursor does not document a budget for its listing.
        &HostListing { rules: &[], control: Control::Appends, instructions: &["AGENTS.md", ".cursorrules"] }
    }

    fn session(&self, event: &Event) -> Session {
        let root = strings(event.field("workspace_roots")).next().map(|root| native_path(root).to_owned());
        let id = ["conversation_id", "session_id"].map(|key| event.text(key)).into_iter().find(|id| !id.is_empty());
        Session {
            id: id.unwrap_or_default().to_owned(),
            project: root.filter(|it| it.is_absolute()),
            ..Session::default()
        }
    }

    fn respond(&self, call: &Call<'_>) -> anyhow::Result<Value> {
        match call.event.name() {
            "beforeSubmitPrompt" => {
                let prompt = call.event.text("prompt");
                let hint = call.open().and_then(|routing| Advisor::new(call, &routing, by_path).on_prompt(prompt));
                Ok(match hint.inspect_err(|reason| explain(&format!("{reason:#}"))) {
                    Ok(hint) => json!({"continue": true, "additional_context": hint.context}),
                    Err(_) => json!({"continue": true}),
                })
            }
            // A headless run sends no prompt to the hook, so this is all that it gets.
            "sessionStart" => {
                let search = call.how_to_search();
                let opening = listing::opening(call, &call.start()?, &search)?;
                Ok(json!({"additional_context": opening.unwrap_or(search)}))
            }
            "preCompact" => {
                call.forget();
                bail!("the conversation's hints are forgotten")
            }
            other => bail!("asf has no use for the event `{other}`"),
        }
    }
}

impl McpSettings for Cursor {}
