//! Installing, as a plan of edits that is checked whole, recorded, and only then carried out.
//!
//! A host says what its files should hold. Every run starts from what they would hold without asf, so
//! installing, reinstalling with other options and uninstalling are one operation.

mod command;
mod edit;
mod json;
mod plan;
pub mod predecessor;
mod record;
mod text;

use std::fs::File;
use std::path::{Path, PathBuf};

pub use command::{copy_executable, executable, hook_command, invocation, lasting_place, on_path};
pub use edit::Edit;
pub use json::is_asf_hook;
pub use plan::{Change, Plan, Prepared};
pub use record::Record;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::lookup::entries;
use super::{Host, Places};
use crate::store::{self, Routing};

/// Up to this many skills, `auto` leaves the listing alone.
pub const FEW_SKILLS: usize = 30;

/// How much of its own list of skills a host sends to its model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Listing {
    /// `full` up to 30 skills, `names` above
    #[default]
    Auto,
    /// Leave it untouched
    Full,
    /// Names without descriptions
    Names,
    /// One line on how to search
    None,
}

/// What the user asked for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// The project to install for, rather than the user.
    pub project: Option<PathBuf>,
    pub listing: Listing,
    pub restrict_tools: bool,
    /// Hooks go in the host's settings file, rather than in a plugin.
    pub in_settings: bool,
    /// The host's MCP servers go behind asf's gateway.
    pub gateway: bool,
}

/// What a host needs to plan an install.
pub struct Setup<'a> {
    pub host: &'a dyn Host,
    pub places: &'a Places,
    pub options: &'a Options,
    pub executable: &'a Path,
    /// asf's folder.
    pub dir: &'a Path,
    /// What the hook will route over.
    pub routing: &'a Routing,
    /// Whether the plan serves only to find what an uninstall should look for.
    pub is_removal: bool,
    /// Puts a yes-or-no question to the user. Off a terminal the answer is no.
    pub confirm: &'a dyn Fn(&str) -> bool,
}

impl Options {
    /// The command that undoes an install with these options.
    pub fn undo_line(&self, host: &dyn Host) -> String {
        format!("asf uninstall {}{}", host.name(), if self.project.is_some() { " --project" } else { "" })
    }

    /// The command that installs with these options.
    pub fn command_line(&self, host: &dyn Host) -> String {
        let listing = format!(" --listing {}", self.listing.word());
        let flags = [
            (self.project.is_some(), " --project"),
            (self.listing != Listing::Auto, &listing),
            (self.restrict_tools, " --restrict-tools"),
            (self.in_settings, " --settings"),
            (self.gateway, " --gateway"),
        ];
        let flags: String = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag).collect();
        format!("asf install {}{flags}", host.name())
    }
}

impl Listing {
    fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Setup<'_> {
    /// The shell command that runs the hook.
    pub fn command(&self) -> String {
        hook_command(self.executable, self.host.name(), self.host.shell())
    }

    /// The host's folder called `name` in the project for `--project`, else its user-level one.
    pub fn folder(&self, name: &str) -> PathBuf {
        self.options.project.as_ref().map_or_else(|| self.places.config.clone(), |project| project.join(name))
    }

    /// A template of `hooks/` with its placeholders filled in. They stand inside JSON or JavaScript strings.
    pub fn fill(&self, template: &str) -> String {
        let escaped = |text: &str| {
            let quoted = Value::from(text).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        };
        // Git may have given the templates CRLF line ends.
        template
            .replace("\r\n", "\n")
            .replace("{{listing}}", &self.options.listing.word())
            .replace("{{command}}", &escaped(&self.command()))
            .replace("{{executable}}", &escaped(&self.executable.to_string_lossy()))
    }

    /// The edits that add the hooks of a JSON template to a file that others use too.
    pub fn hooks(&self, template: &str) -> Vec<Edit> {
        hooks_of(&self.json(template))
    }

    pub fn json(&self, template: &str) -> Value {
        serde_json::from_str(&self.fill(template)).expect("templates are valid JSON")
    }
}

/// Waits for the other installs that use asf's folder `dir`, until the result is dropped.
pub fn lock(dir: &Path) -> Option<File> {
    store::lock(&store::cache_dir(dir))
}

/// An edit for each event of a hooks file.
pub fn hooks_of(file: &Value) -> Vec<Edit> {
    let edit = |(event, hooks): (&String, &Value)| Edit::Hook { event: event.clone(), entry: hooks[0].clone() };
    entries(&file["hooks"]).map(edit).collect()
}

/// The shell that a host runs hook commands in.
#[derive(Clone, Copy, PartialEq)]
pub enum Shell {
    Posix,
    PowerShell,
}

impl Shell {
    pub const NATIVE: Self = if cfg!(windows) { Self::PowerShell } else { Self::Posix };
}
