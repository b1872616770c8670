//! Cursor: hooks and a rule file. Experimental, as it follows Cursor's documentation and has not been run.

mod install;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::call::{Call, by_path};
use super::lookup::native_path;
use super::places::{Places, Survey};
use super::{Event, Host};
use crate::store::{Naming, SkillRoot};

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

    fn project(&self, event: &Event) -> Option<PathBuf> {
        event.workspace_roots.as_ref()?.first().map(|root| native_path(root).to_owned())
    }

    fn respond(&self, call: &Call<'_>) -> Option<Value> {
        match call.event.name.as_str() {
            "beforeSubmitPrompt" => {
                let hint = call.open().and_then(|routing| call.suggest(&routing, &by_path));
                return Some(hint.map_or_else(
                    || json!({"continue": true}),
                    |hint| json!({"continue": true, "additional_context": hint.context}),
                ));
            }
            "sessionStart" => _ = call.start(),
            "preCompact" => call.forget(),
            _ => {}
        }
        None
    }
}
