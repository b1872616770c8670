//! What `asf install` writes for Gemini CLI, and what can keep it from running.

use std::env;
use std::path::Path;

use asf_core::catalog::json::parse_lenient;
use serde_json::{Value, json};

use super::{Gemini, gateway, hide, settings};
use crate::Host;
use crate::doctor::Check;
use crate::install::{Edit, Flag, Installer, Leftovers, Plan, Record, Setup, hooks_of, is_same_file};
use crate::lookup::{read_json, strings};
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
        reclaim_gateway(plan, &settings);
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
        let sandbox = runs_in_container(places).then(|| {
            let message = "Gemini CLI is set to run in a container, which gets `skills.disabled` and `mcp.excluded` \
                           but not asf";
            let remedy = "turn off `tools.sandbox` and GEMINI_SANDBOX, or uninstall asf from Gemini CLI";
            let takes_away = self.hides_skills(places) || record.options.has(&GATEWAY);
            if takes_away { Check::problem(message, remedy) } else { Check::warning(message, remedy) }
        });
        let own = places.config.join("settings.json");
        let upstream = gateway_in(&read_json(&own)).filter(|_| record.options.has(&GATEWAY));
        let gateway = upstream.filter(|(file, _)| !is_same_file(file.as_ref(), &own)).map(|(file, _)| {
            let remedy = format!("run `{}`", record.options.install_command(self));
            Check::problem(format!("the gateway takes its servers from {file}, and not from these settings"), remedy)
        });
        [hooks, host, sandbox, gateway].into_iter().flatten().collect()
    }

    fn unclear_settings(&self, places: &Places) -> Vec<Check> {
        hide::unclear_lists(places)
    }

    fn sample_event(&self, folder: &str, prompt: &str) -> Value {
        json!({"hook_event_name": "BeforeAgent", "cwd": folder, "prompt": prompt})
    }

    fn flags(&self) -> &'static [Flag] {
        &[RESTRICT_TOOLS, GATEWAY]
    }

    fn trimming_setting(&self) -> Option<&'static str> {
        Some("`skills.disabled` in its settings.json")
    }
}

/// Whether its sandbox is on and is a container. The sandboxes of macOS and Windows see the user's extensions.
pub fn runs_in_container(places: &Places) -> bool {
    let from_settings = || {
        let sandbox = settings::read(places).iter().find_map(|file| file["tools"].get("sandbox").cloned())?;
        let value =
            if sandbox["enabled"] == true { sandbox.get("command").unwrap_or(&sandbox["enabled"]) } else { &sandbox };
        Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    };
    let from_env = env::var("GEMINI_SANDBOX").ok().map(|value| value.trim().to_lowercase());
    match from_env.filter(|value| !value.is_empty()).or_else(from_settings).as_deref() {
        Some("true" | "1") => !cfg!(target_os = "macos"),
        command => matches!(command, Some("docker" | "podman" | "runsc" | "lxc")),
    }
}

/// What a settings file would hold without asf's recorded edits; null if it cannot be read.
pub fn original_json(plan: &Plan, file: &Path) -> Value {
    plan.original(file).ok().flatten().and_then(|text| parse_lenient(&text).ok()).unwrap_or_default()
}

/// Settings that were copied without their record still name the gateway, and exclude the servers behind it.
fn reclaim_gateway(plan: &mut Plan, file: &Path) {
    let settings = original_json(plan, file);
    let Some((_, servers)) = gateway_in(&settings) else { return };
    let mut edits = vec![Edit::unset(&["mcpServers", "asf"]), Edit::remove(&["mcp", "excluded"], servers)];
    // An empty list would allow every server.
    if strings(&settings["mcp"]["allowed"]).any(|name| name != "asf") {
        edits.push(Edit::remove(&["mcp", "allowed"], ["asf"]));
    }
    plan.reclaim(file.to_owned(), edits.into_iter().chain(Edit::prune(&["mcp", "excluded"])));
}

/// The settings file and the servers that the entry of `--gateway` names, if there is one.
fn gateway_in(settings: &Value) -> Option<(String, Vec<String>)> {
    let arguments: Vec<&str> = strings(&settings["mcpServers"]["asf"]["args"]).collect();
    let ["serve", "--upstream", file, rest @ ..] = &arguments[..] else { return None };
    let servers: Vec<String> =
        rest.iter().map(|flag| flag.strip_prefix("--server=").map(str::to_owned)).collect::<Option<_>>()?;
    (file.ends_with("settings.json") && !servers.is_empty()).then(|| ((*file).to_owned(), servers))
}
