//! One module for each host: where its skills are, its events and its install plan. Knows no scoring.
//!
//! To add a host, implement [`Host`], [`Installer`] and [`mcp::McpSettings`] in a module here, put its templates in
//! `hooks/`, and list it in [`HOSTS`] and `INSTALLERS`.

/// The text of a file in `hooks/`.
macro_rules! template {
    ($path:literal) => {
        include_str!(concat!(env!("ASF_TEMPLATES"), "/", $path))
    };
}

mod advisor;
mod call;
mod child;
mod claude;
mod codex;
mod copilot;
mod copy;
mod cursor;
mod deadline;
pub mod doctor;
mod duplicates;
mod event;
mod gemini;
pub mod general;
pub mod hint;
pub mod hook;
mod huge_pages;
pub mod install;
pub mod listing;
mod lookup;
pub mod mcp;
mod off;
mod opencode;
mod pi;
mod places;
mod project;
mod resolver;
mod shim;
pub mod stack;
pub mod store;
mod sync;
pub mod transcript;

use std::path::{Path, PathBuf};

use asf_core::listing::Use;
pub use call::Call;
pub use copy::{Readable, remove_copies};
pub use event::{Event, Session};
use foldhash::HashMap;
pub use hook::is_disabled;
pub use places::{Places, Survey};
pub use resolver::Synced;
use serde_json::Value;
pub use sync::{Saving, remove_views, sync};

use self::install::{Dialect, Installer, Record, Shell};
use self::listing::HostListing;

pub const HOSTS: [&dyn Host; 7] =
    [&claude::Claude, &gemini::Gemini, &codex::Codex, &cursor::Cursor, &opencode::OpenCode, &copilot::Copilot, &pi::Pi];

/// These are no part of [`Host`], so that the linker leaves them out of `asf-hook`.
const INSTALLERS: [&dyn Installer; HOSTS.len()] =
    [&claude::Claude, &gemini::Gemini, &codex::Codex, &cursor::Cursor, &opencode::OpenCode, &copilot::Copilot, &pi::Pi];

/// An AI coding CLI.
pub trait Host: Sync {
    /// Its name on asf's command line.
    fn name(&self) -> &'static str;

    /// Its name in prose.
    fn title(&self) -> &'static str;

    /// The folder of its user-level settings, by its own rules.
    fn config_dir(&self, home: &Path) -> PathBuf;

    /// Where it finds skills, and which of them the user has turned off.
    fn survey(&self, places: &Places) -> Survey;

    /// The skills that ship inside it and have no file, as [`store::bundled::build`] takes them.
    fn bundled_skills(&self) -> Option<&'static str> {
        None
    }

    /// How it lists them to its model.
    fn listing(&self) -> &'static HostListing;

    /// Where to copy a skill that its model could not read without approval. Hints then give the copy's path.
    fn readable_folder(&self) -> Option<Readable> {
        None
    }

    /// Its transcripts, if asf can read them.
    fn transcripts(&self) -> Option<&'static transcript::Format> {
        None
    }

    /// Its conversations, the latest first, if it has to be asked for them. That is too slow for the hook.
    fn query_conversations(&self, _places: &Places) -> anyhow::Result<Vec<transcript::Queried>> {
        Ok(Vec::new())
    }

    /// Its own counts of how often each skill was used, by name, if it keeps any.
    fn usage_counts(&self, _places: &Places) -> Option<HashMap<String, Use>> {
        None
    }

    /// What its model calls a server's tool.
    fn mcp_tool_name(&self, server: &str, tool: &str) -> String;

    /// How its model gets at the MCP tool that it calls `name`.
    fn mcp_access(&self, name: &str) -> String {
        format!("the MCP tool {name}")
    }

    /// The shell that runs its model's commands, and its hooks' command lines.
    fn shell(&self) -> Shell {
        Shell::NATIVE
    }

    /// The JSON that it reads in its settings.
    fn dialect(&self) -> Dialect {
        Dialect::Plain
    }

    /// Whether asf's edits keep some of its listing from the model in `places`, even if the hook does not run.
    fn hides_skills(&self, places: &Places) -> bool {
        Record::in_force(places).is_some_and(|record| record.hides_skills)
    }

    /// The conversation that one of its events belongs to.
    fn session(&self, event: &Event) -> Session;

    /// Its reply to an event, or the reason why there is none. An array is written as one line for each item.
    fn respond(&self, call: &Call<'_>) -> anyhow::Result<Value>;
}

impl dyn Host + '_ {
    pub fn installer(&self) -> &'static dyn Installer {
        INSTALLERS.into_iter().find(|installer| installer.name() == self.name()).expect("every host has an installer")
    }
}

pub fn by_name(name: &str) -> Option<&'static dyn Host> {
    HOSTS.into_iter().find(|host| host.name() == name)
}

/// `name` with `_` for each character that is neither an ASCII letter or digit nor among `allowed`.
fn identifier(name: &str, allowed: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && !allowed.contains(c), "_")
}

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2026);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
