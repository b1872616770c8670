//! Installing, as a plan of edits that is checked whole, recorded, and only then carried out.
//!
//! A host says what its files should hold. Every run starts from what they would hold without asf, so
//! installing, reinstalling with other options and uninstalling are one operation.

mod command;
mod edit;
mod json;
mod options;
mod plan;
mod predecessor;
mod record;
mod text;

use std::fs::File;
use std::path::{Path, PathBuf};

pub use command::{
    HookCommand, Shell, copy_executable, executable, hook_executable, invocation, is_asf_hook, is_same_file,
    lasting_place, on_path,
};
pub use edit::Edit;
pub use options::{Flag, Listing, Options};
pub use plan::{Change, Plan, Prepared};
pub use predecessor::Leftovers;
pub use record::Record;
use serde_json::Value;

use super::doctor::Check;
use super::lookup::entries;
use super::{Host, Places};
use crate::store::{self, Routing};

/// Up to this many skills, `auto` leaves the listing alone.
pub const FEW_SKILLS: usize = 30;

/// What `asf install`, `asf uninstall` and `asf doctor` need of a host.
pub trait Installer {
    /// Adds what installing takes to `plan`, hooks before anything that relies on them.
    fn plan(&self, setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()>;

    /// The event that it would send its hook for `prompt` in `folder`, outside any conversation. `asf doctor` sends
    /// a prompt that names a skill, and expects that name in the reply.
    fn sample_event(&self, folder: &str, prompt: &str) -> Value;

    /// The flags of `asf install` that only this host has.
    fn flags(&self) -> &'static [Flag] {
        &[]
    }

    /// The shell that runs its model's commands, and its hooks' command lines.
    fn shell(&self) -> Shell {
        Shell::NATIVE
    }

    /// Whether the installed hook is a command line, rather than a program with arguments that needs no shell.
    fn runs_hook_in_shell(&self, _options: &Options) -> bool {
        true
    }

    /// Whether it reads JSON settings that have comments. Most hosts discard the whole file.
    fn allows_comments(&self) -> bool {
        false
    }

    /// What `asf doctor` should say about the host's side of an install, above all what keeps the hook from running.
    fn checks(&self, _places: &Places, _record: &Record) -> Vec<Check> {
        Vec::new()
    }

    /// The setting with which an install may trim its listing, and which only the install's record shows to be asf's.
    fn trimming_setting(&self) -> Option<&'static str> {
        None
    }

    /// Removes what its hook has written into the host's folders.
    fn clean_up(&self, _places: &Places) {}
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
    /// Puts a yes-or-no question to the user. Off a terminal the answer is no.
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
