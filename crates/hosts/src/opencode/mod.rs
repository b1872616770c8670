//! OpenCode: one plugin, which hands over the listing, each prompt and each action.

mod settings;
mod transcript;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::doctor::Check;
use crate::install::{Edit, Installer, Options, Plan, Record, Setup};
use crate::listing::{Control, HostListing, Limit, Rule, installed_mode};
use crate::lookup::folder_from_env;
use crate::mcp::{McpSettings, Object, Rules};
use crate::places::{Places, Survey};
use crate::shim::{self, by_skill_tool};
use crate::transcript::Queried;
use crate::{Call, Event, Host, Readable, Session, identifier};

const PLUGIN: &str = template!("opencode/asf.js");
const HOW_NOT_TO_WAIT: &str =
    "start it once online, or set npm_config_offline=true, since offline each start waits over a minute";
/// The agents that are known to get the listing. For any other, the first request shows it.
const AGENTS_WITH_SKILLS: [&str; 4] = ["", "build", "plan", "general"];

const LISTING: HostListing = HostListing {
    rules: &[Rule {
        label: "OpenCode",
        markup_chars: 155,
        max_description_chars: usize::MAX,
        limit: Limit::Unlimited,
        lists_manual_only: true,
        shows_when_to_use: false,
    }],
    control: Control::Rewrites,
    instructions: &["AGENTS.md", "CLAUDE.md"],
};

pub struct OpenCode;

impl Host for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn title(&self) -> &'static str {
        "OpenCode"
    }

    /// The same on every platform.
    fn config_dir(&self, home: &Path) -> PathBuf {
        folder_from_env("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join("opencode")
    }

    fn survey(&self, places: &Places) -> Survey {
        settings::survey(places)
    }

    fn mcp_tool_name(&self, server: &str, tool: &str) -> String {
        identifier(&format!("{server}_{tool}"), "-")
    }

    /// Where it puts a tool's output that is too long.
    fn readable_folder(&self) -> Option<Readable> {
        let of_call = |call: &Call<'_>| Some(data_folder(call.places.as_ref()?).join("tool-output"));
        Some(Readable { parent: data_folder, of_call })
    }

    fn listing(&self) -> &'static HostListing {
        &LISTING
    }

    fn query_conversations(&self, places: &Places) -> anyhow::Result<Vec<Queried>> {
        transcript::query(places)
    }

    fn session(&self, event: &Event) -> Session {
        event.session("turn")
    }

    fn respond(&self, call: &Call<'_>) -> anyhow::Result<Value> {
        if call.event.name() != "Prompt" {
            return shim::respond(call, by_skill_tool);
        }
        let has_skills = AGENTS_WITH_SKILLS.contains(&call.event.text("agent_type"));
        let mode = || call.places.as_ref().filter(|_| has_skills).map(installed_mode);
        shim::on_prompt(call, &unquoted(call.event.text("prompt")), mode, by_skill_tool).map(shim::reply)
    }
}

impl McpSettings for OpenCode {
    fn mcp_files(&self, places: &Places) -> Vec<PathBuf> {
        settings::files(places)
    }

    fn mcp_rules(&self, file: &Path, contents: &Object) -> anyhow::Result<Option<Rules>> {
        settings::mcp_rules(file, contents)
    }
}

impl Installer for OpenCode {
    fn plan(&self, setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()> {
        let folder = setup.folder(".opencode");
        plan.edit(folder.join("plugins").join("asf.js"), [Edit::file(setup.script(PLUGIN))]);
        if let Some(wait) = wait_for_package(setup.places, Some(folder)) {
            plan.note(format!("{wait}: {HOW_NOT_TO_WAIT}."));
        }
        Ok(())
    }

    fn checks(&self, places: &Places, record: &Record) -> Vec<Check> {
        let message = if settings::is_set("OPENCODE_PURE") {
            "OPENCODE_PURE is set, so OpenCode loads no plugin".to_owned()
        } else if record.options.project.is_some() && settings::is_set(settings::IGNORES_PROJECT) {
            format!("{} is set, so OpenCode loads no plugin of a project's", settings::IGNORES_PROJECT)
        } else {
            return wait_for_package(places, None).map(|it| Check::warning(it, HOW_NOT_TO_WAIT)).into_iter().collect();
        };
        vec![Check::problem(message, "unset it")]
    }

    fn sample_event(&self, folder: &str, prompt: &str) -> Value {
        json!({"hook_event_name": "Prompt", "cwd": folder, "prompt": prompt})
    }

    fn runs_hook_in_shell(&self, _: &Options) -> bool {
        false
    }
}

/// Without a plugin, OpenCode makes this download in the background. `new` is a folder that may not exist yet.
fn wait_for_package(places: &Places, new: Option<PathBuf>) -> Option<String> {
    let mut folders = settings::plugin_folders(places).into_iter().filter(|folder| folder.is_dir()).chain(new);
    let lacking = folders.find(|folder| !folder.join("node_modules").exists());
    let folder = lacking.filter(|_| !settings::is_set("npm_config_offline"))?;
    Some(format!(
        "With any plugin, OpenCode starts only after trying to fetch an npm package into {}",
        folder.display()
    ))
}

fn data_folder(places: &Places) -> PathBuf {
    folder_from_env("XDG_DATA_HOME").unwrap_or_else(|| places.home.join(".local/share")).join("opencode")
}

/// `opencode run` puts an argument with spaces in quotes, where it would pass for pasted text.
fn unquoted(prompt: &str) -> String {
    let inside = prompt.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let inside = inside.filter(|inside| !inside.replace("\\\"", "").contains('"'));
    inside.map_or_else(|| prompt.to_owned(), |inside| inside.replace("\\\"", "\""))
}
