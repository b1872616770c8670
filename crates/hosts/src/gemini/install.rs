//! What `asf install` writes for Gemini CLI, and what can keep it from running.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Gemini, copy, gateway, hide, settings};
use crate::doctor::Check;
use crate::install::{Edit, Flag, Installer, Leftovers, Plan, Record, Setup, hooks_of};
use crate::lookup::strings;
use crate::places::Places;

const MANIFEST: &str = template!("gemini/gemini-extension.json");
const HOOKS: &str = template!("gemini/hooks.json");

const RESTRICT_TOOLS: Flag = Flag {
    name: "restrict-tools",
    help: "on a sure match, make the model's first call one of the matching MCP tools",
    conflicts_with: &[],
};
const GATEWAY: Flag = Flag {
    name: "gateway",
    help: "put its MCP servers behind a search, which takes their schemas out of each request",
    conflicts_with: &["project", RESTRICT_TOOLS.name],
};

/// Whether an install that applies in `places` has `--restrict-tools`.
pub fn restricts_tools(places: &Places) -> bool {
    Record::in_force(places).is_some_and(|record| record.options.has(&RESTRICT_TOOLS))
}

impl Installer for Gemini {
    fn plan(&self, setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()> {
        let settings = setup.folder(".gemini").join("settings.json");
        let mut hooks = setup.json(HOOKS);
        if !setup.options.has(&RESTRICT_TOOLS) {
            hooks["hooks"].as_object_mut().map(|events| events.shift_remove("BeforeToolSelection"));
        }
        if setup.options.project.is_some() {
            plan.edit(settings.clone(), hooks_of(&hooks));
            plan.note("Gemini CLI runs a project's hooks only in a folder that you trust.");
        } else {
            // Unlike a hook in the settings, an extension's runs in untrusted folders too.
            let extension = setup.places.config.join("extensions").join("asf");
            plan.edit(extension.join("hooks/hooks.json"), [Edit::file(format!("{hooks:#}\n"))]);
            plan.edit(extension.join("gemini-extension.json"), [Edit::file(setup.fill(MANIFEST))]);
        }
        let leftovers =
            Leftovers::default().script("asf/hooks/beforeToolSelection.js").setting("skillRouter", "agentskillfinder");
        plan.edit(settings.clone(), [Edit::NoPredecessor(leftovers.clone())]);
        if let Some(of_project) = setup.places.in_project(".gemini/settings.json").filter(|file| *file != settings) {
            plan.edit(of_project, [Edit::NoPredecessor(leftovers)]);
        }
        hide::plan(setup, plan, settings);
        if setup.options.has(&GATEWAY) {
            gateway::plan(setup, plan)?;
        }
        Ok(())
    }

    fn checks(&self, places: &Places, record: &Record) -> Vec<Check> {
        let files = settings::read(places);
        let all_off = files.iter().find_map(|file| file["hooksConfig"]["enabled"].as_bool()) == Some(false);
        let is_off = files.iter().any(|file| strings(&file["hooksConfig"]["disabled"]).any(|name| name == "asf"));
        let hooks = (all_off || is_off)
            .then(|| Check::problem("asf's hooks are turned off", "fix `hooksConfig` in Gemini CLI's settings"));
        let host = match record.options.project {
            Some(_) => (!settings::is_trusted(places))
                .then(|| Check::problem("this folder is not trusted", "trust it with /permissions in Gemini CLI")),
            None => (!settings::is_enabled(places, "asf"))
                .then(|| Check::problem("the extension is turned off", "run `gemini extensions enable asf`")),
        };
        hooks.into_iter().chain(host).collect()
    }

    fn sample_event(&self, folder: &str, prompt: &str) -> Value {
        json!({"hook_event_name": "BeforeAgent", "cwd": folder, "prompt": prompt})
    }

    fn flags(&self) -> &'static [Flag] {
        &[RESTRICT_TOOLS, GATEWAY]
    }

    fn allows_comments(&self) -> bool {
        true
    }

    fn trimming_setting(&self) -> Option<&'static str> {
        Some("`skills.disabled` in its settings.json")
    }

    fn clean_up(&self, places: &Places) {
        copy::remove_copies(places, Duration::ZERO);
    }
}
