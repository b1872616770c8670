//! Installing, as a plan of edits that is checked whole, recorded, and only then carried out.
//!
//! A host says what its files should hold. Every run starts from what they would hold without asf, so
//! installing, reinstalling with other options and uninstalling are one operation.

mod command;
mod edit;
mod json;
pub mod marks;
mod migration;
mod options;
mod plan;
mod predecessor;
mod record;
mod sharing;
mod text;
mod transaction;

use std::fs::File;
use std::path::{Path, PathBuf};

pub use command::{
    HookCommand, Shell, copy_executable, executable, hook_executable, invocation, is_asf_hook, is_same_file,
    lasting_place, on_path,
};
pub use edit::{Edit, SIGNATURE};
pub use json::Dialect;
pub use options::{Flag, Listing, Options};
pub use plan::{Plan, prepare_amended, prepare_install, prepare_uninstall};
pub use predecessor::Leftovers;
pub use record::Record;
use serde_json::Value;
pub use transaction::{Change, Prepared};

use super::doctor::Check;
use super::lookup::entries;
use super::{Host, Places};
use crate::mcp::McpSettings;
use crate::store::{self, Kind, Routing};

/// What `asf install`, `asf uninstall` and `asf doctor` need of a host.
pub trait Installer: Host + McpSettings {
    /// Adds what installing takes to `plan`, hooks before anything that relies on them.
    fn plan(&self, setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()>;

    /// The event that it would send its hook for `prompt` in `folder`, outside any conversation. `asf doctor` sends
    /// a prompt that names a skill, and expects that name in the reply.
    fn sample_event(&self, folder: &str, prompt: &str) -> Value;

    /// The flags of `asf install` that only this host has.
    fn flags(&self) -> &'static [Flag] {
        &[]
    }

    /// Whether the installed hook is a command line, rather than a program with arguments that needs no shell.
    fn runs_hook_in_shell(&self, _options: &Options) -> bool {
        true
    }

    /// What `asf doctor` should say about the host's side of an install, above all what keeps the hook from running.
    fn checks(&self, _places: &Places, _record: &Record) -> Vec<Check> {
        Vec::new()
    }

    /// What the user should know about settings that may be asf's, where asf cannot tell them from the user's own.
    fn unclear_settings(&self, _places: &Places) -> Vec<Check> {
        Vec::new()
    }

    /// The setting with which an install may trim its listing.
    fn trimming_setting(&self) -> Option<&'static str> {
        None
    }
}

/// What a host needs to plan an install.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub host: &'a dyn Host,
    pub places: &'a Places,
    pub options: &'a Options,
    /// `asf`, where the host will find it.
    pub executable: &'a Path,
    /// `asf-hook` likewise, if there is one.
    pub hook_executable: Option<&'a Path>,
    /// asf's folder.
    pub dir: &'a Path,
    /// What the hook will route over.
    pub routing: &'a Routing,
    /// Whether the plan serves only to find what an uninstall should look for.
    pub is_removal: bool,
    /// Puts one yes-or-no question to the user. `--yes` answers it, and off a terminal the answer is no.
    pub confirm: &'a dyn Fn(&str) -> bool,
}

impl Setup<'_> {
    /// The host's folder called `name` in the project for `--project`, else its user-level one.
    pub fn folder(&self, name: &str) -> PathBuf {
        self.options.project.as_ref().map_or_else(|| self.places.config.clone(), |project| project.join(name))
    }

    /// A JSON or JavaScript template of `hooks/` with its placeholders filled in. Each is a whole string literal:
    ///
    /// | Placeholder | Becomes |
    /// |---|---|
    /// | `"{{command}}"` | The hook's command line, for the host's shell |
    /// | `"{{program}}"` | The hook's program |
    /// | `["{{arguments}}"]` | The array of its arguments |
    /// | `["{{argv}}"]` | The array of both |
    /// | `"{{listing}}"` | The value of `--listing` |
    pub fn fill(&self, template: &str) -> String {
        let hook = HookCommand::new(self.executable, self.hook_executable, self.host.name());
        let program = hook.program.to_string_lossy();
        let literals = |texts: &[&str]| texts.iter().map(|&text| Value::from(text).to_string()).collect::<Vec<_>>();
        let values = [
            ("listing", literals(&[&self.options.listing.name()])),
            ("command", literals(&[&hook.line(self.host.shell())])),
            ("program", literals(&[&program])),
            ("arguments", literals(&hook.arguments)),
            ("argv", [literals(&[&program]), literals(&hook.arguments)].concat()),
        ];
        // Git may have given the templates CRLF line ends.
        let template = template.replace("\r\n", "\n");
        values
            .iter()
            .fold(template, |text, (name, value)| text.replace(&format!("\"{{{{{name}}}}}\""), &value.join(", ")))
    }

    /// A JavaScript template as one file, with `hooks/send.js` in the place of its import.
    pub fn script(&self, template: &str) -> String {
        let send = template!("send.js").replace("export const", "const");
        self.fill(&template.replace(r#"import { send } from "../send.js";"#, send.trim_end()))
    }

    /// The edits that add the hooks of a JSON template to a file that others use too.
    pub fn hooks(&self, template: &str) -> Vec<Edit> {
        hooks_of(&self.json(template))
    }

    pub fn json(&self, template: &str) -> Value {
        serde_json::from_str(&self.fill(template)).expect("templates are valid JSON")
    }
}

/// Waits for the other installs that use asf's folder `dir`, until the result is dropped. A hook may wait for this
/// lock, so it is never held while the user is asked.
pub fn lock(dir: &Path) -> Option<File> {
    store::lock(&store::cache_dir(dir))
}

/// An edit for each entry of a hooks file.
pub fn hooks_of(file: &Value) -> Vec<Edit> {
    let edits = entries(&file["hooks"]).flat_map(|(event, hooks)| {
        hooks.as_array().into_iter().flatten().map(|entry| Edit::Hook { event: event.clone(), entry: entry.clone() })
    });
    edits.collect()
}

/// What a hook routes over, as in `300 skills, 12 commands, 1 subagent type`. Tools and notes count as skills.
pub fn inventory(routing: &Routing) -> String {
    let count = |kinds: &[Kind]| routing.skills().filter(|skill| kinds.contains(&skill.kind)).count();
    let others = [(count(&[Kind::Command]), "command"), (count(&[Kind::Subagent]), "subagent type")];
    let counts = [(count(&[Kind::Skill, Kind::Other]), "skill")]
        .into_iter()
        .chain(others.into_iter().filter(|(number, _)| *number > 0));
    let parts: Vec<String> =
        counts.map(|(number, noun)| format!("{number} {noun}{}", if number == 1 { "" } else { "s" })).collect();
    parts.join(", ")
}

/// Whether the host seems to be on this machine: its folder exists, or its program is on the `PATH`.
pub fn is_present(host: &dyn Host, places: &Places) -> bool {
    places.config.is_dir() || on_path(host.name()).is_some()
}
