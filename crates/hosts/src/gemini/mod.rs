//! Gemini CLI: an extension with hooks. Its listing is trimmed by disabling skills, which then reach the
//! model as copies.

mod compression;
mod copy;
mod events;
mod gateway;
mod hide;
mod install;
mod listing;
mod mcp;
mod restrict;
mod settings;
mod transcript;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::install::Dialect;
use crate::listing::HostListing;
use crate::lookup::folder_from_env;
use crate::mcp::{McpSettings, Object, Rules};
use crate::places::{Places, Survey};
use crate::transcript::Format;
use crate::{Call, Event, Host, Readable, Session, identifier};

const MAX_TOOL_NAME: usize = 63;
/// What the host keeps of each end of a longer name.
const KEPT_OF_TOOL_NAME: usize = 30;

pub struct Gemini;

impl Host for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn config_dir(&self, home: &Path) -> PathBuf {
        folder_from_env("GEMINI_CLI_HOME").as_deref().unwrap_or(home).join(".gemini")
    }

    fn survey(&self, places: &Places) -> Survey {
        settings::survey(places)
    }

    fn bundled_skills(&self) -> Option<&'static str> {
        Some(settings::BUNDLED)
    }

    fn mcp_tool_name(&self, server: &str, tool: &str) -> String {
        let joined = format!("{server}_{tool}");
        let name = identifier(&format!("mcp_{}", joined.strip_prefix("mcp_").unwrap_or(&joined)), ".:-");
        if name.len() <= MAX_TOOL_NAME {
            return name;
        }
        format!("{}...{}", &name[..KEPT_OF_TOOL_NAME], &name[name.len() - KEPT_OF_TOOL_NAME..])
    }

    fn readable_folder(&self) -> Option<Readable> {
        Some(copy::READABLE)
    }

    fn listing(&self) -> &'static HostListing {
        &listing::LISTING
    }

    fn transcripts(&self) -> Option<&'static Format> {
        Some(&transcript::FORMAT)
    }

    fn dialect(&self) -> Dialect {
        Dialect::Comments
    }

    fn hides_skills(&self, places: &Places) -> bool {
        !hide::hidden_names(places).is_empty()
    }

    fn session(&self, event: &Event) -> Session {
        // Without a timestamp one prompt cannot be told from the next, so no hint is taken for lost.
        let session = event.session("timestamp");
        if session.turn.is_empty() { Session { turn: "unknown".to_owned(), ..session } } else { session }
    }

    fn respond(&self, call: &Call<'_>) -> anyhow::Result<Value> {
        events::respond(call)
    }
}

impl McpSettings for Gemini {
    fn mcp_files(&self, places: &Places) -> Vec<PathBuf> {
        mcp::files(places)
    }

    fn mcp_rules(&self, file: &Path, contents: &Object) -> anyhow::Result<Option<Rules>> {
        mcp::rules(file, contents)
    }
}
