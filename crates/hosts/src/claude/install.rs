//! What `asf install` writes for Claude Code, and what can keep it from running.

use std::env;

use anyhow::{bail, ensure};
use serde_json::{Value, json};

use super::{Claude, skills};
use crate::Host;
use crate::doctor::Check;
use crate::install::{Edit, Flag, Installer, Leftovers, Listing, Options, Plan, Record, Setup};
use crate::places::Places;

const MANIFEST: &str = template!("claude/plugin.json");
const HOOKS: &str = template!("claude/hooks.json");
const MODULE: &str = template!("claude/listing.js");
const SEARCH_SKILL: &str = template!("claude/search/SKILL.md");
const SETTINGS: &str = template!("claude/settings.json");

/// With the value 1, the host lists names alone.
const BUDGET: &str = "SLASH_COMMAND_TOOL_CHAR_BUDGET";

const IN_SETTINGS: Flag = Flag {
    name: "settings",
    help: "put the hooks in settings.json rather than in a plugin, for older versions",
    conflicts_with: &[],
};

impl Installer for Claude {
    fn plan(&self, setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()> {
        let folder = setup.folder(".claude");
        if has_plugin(setup.options) {
            plan_plugin(setup, plan)?;
            plan.reclaim_hooks(folder.join("settings.json"));
        } else {
            plan_settings(setup, plan)?;
        }
        for file in ["settings.json", "CLAUDE.md"] {
            plan.edit(folder.join(file), [Edit::NoPredecessor(Leftovers::default().script("asf/hooks/preToolUse.js"))]);
        }
        Ok(())
    }

    fn checks(&self, places: &Places, record: &Record) -> Vec<Check> {
        let settings = skills::settings(places);
        let setting = |pointer: &str| settings.iter().find_map(|file| file.pointer(pointer));
        let is = |pointer: &str, state: bool| setting(pointer).is_some_and(|value| *value == state);
        let mut checks = vec![Check::fine(
            "skills from `--add-dir` and `--plugin-dir` are not routed, since a hook is not told of them; \
             `asf ingest --add` adds such a folder",
        )];
        if is("/disableAllHooks", true) {
            checks.push(Check::problem("hooks are turned off", "remove `disableAllHooks` from Claude Code's settings"));
        }
        if is("/allowManagedHooksOnly", true) {
            let message = "the policy `allowManagedHooksOnly` stops asf's hooks";
            checks.push(Check::problem(message, "ask your administrator to add them to the managed settings"));
        }
        if !has_plugin(&record.options) {
            return checks;
        }
        if is("/enabledPlugins/asf@skills-dir", false) {
            checks.push(Check::problem("the plugin is turned off", "run `claude plugin enable asf@skills-dir`"));
        }
        if is("/allowManagedModsOnly", true) && record.options.listing != Listing::Full {
            let message = "the policy `allowManagedModsOnly` stops asf from choosing the listing; hints still work";
            checks.push(Check::warning(message, "ask your administrator, or run `asf install claude --listing full`"));
        }
        let names_skills_folder =
            |list: &Value| list.as_array().into_iter().flatten().any(|entry| entry["source"] == "skills-dir");
        for (policy, stops_if_named) in [("strictKnownMarketplaces", false), ("blockedMarketplaces", true)] {
            let mut lists = settings.iter().map(|file| &file[policy]).filter(|list| list.is_array()).peekable();
            if lists.peek().is_some() && lists.any(names_skills_folder) == stops_if_named {
                let message = format!("the policy `{policy}` stops plugins in the skills folder, and so asf's");
                checks.push(Check::problem(message, "run `asf install claude --settings`, which needs no plugin"));
            }
        }
        checks
    }

    fn sample_event(&self, folder: &str, prompt: &str) -> Value {
        json!({"hook_event_name": "UserPromptSubmit", "cwd": folder, "prompt": prompt})
    }

    fn flags(&self) -> &'static [Flag] {
        &[IN_SETTINGS]
    }

    fn runs_hook_in_shell(&self, options: &Options) -> bool {
        !has_plugin(options)
    }

    fn unclear_settings(&self, places: &Places) -> Vec<Check> {
        let is_trimmed = skills::settings(places).iter().any(|file| file["env"][BUDGET] == "1");
        let message = format!("`env.{BUDGET}` takes every description out, and asf cannot tell whether it set that");
        let check = Check::warning(message, "if you did not set it, remove it from Claude Code's settings");
        if is_trimmed && !self.hides_skills(places) { vec![check] } else { Vec::new() }
    }

    fn trimming_setting(&self) -> Option<&'static str> {
        Some("`env.SLASH_COMMAND_TOOL_CHAR_BUDGET` in its settings")
    }
}

/// The hooks name a path on this machine, so a project's go in its local settings, which are not shared.
pub fn has_plugin(options: &Options) -> bool {
    !options.has(&IN_SETTINGS) && options.project.is_none()
}

fn plan_plugin(setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()> {
    let plugin = setup.places.config.join("skills").join("asf");
    ensure!(
        !plugin.join("SKILL.md").exists(),
        "{}: a skill of yours has this name; rename it, or use --settings",
        plugin.display()
    );
    let listing = setup.options.listing;
    let mut hooks = setup.json(HOOKS);
    if listing == Listing::Full {
        hooks.as_object_mut().map(|file| file.shift_remove("modules"));
    } else {
        plan.edit(plugin.join("hooks/listing.js"), [Edit::file(setup.fill(MODULE))]);
    }
    plan.edit(plugin.join("hooks/hooks.json"), [Edit::file(format!("{hooks:#}\n"))]);
    plan.edit(plugin.join("skills/search/SKILL.md"), [Edit::file(setup.fill(SEARCH_SKILL))]);
    plan.edit(plugin.join(".claude-plugin/plugin.json"), [Edit::file(setup.fill(MANIFEST))]);
    Ok(())
}

fn plan_settings(setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()> {
    let name = if setup.options.project.is_some() { "settings.local.json" } else { "settings.json" };
    let file = setup.folder(".claude").join(name);
    plan.edit(file.clone(), setup.hooks(SETTINGS));
    if setup.options.listing == Listing::Names || setup.is_removal {
        // Outside a plugin, a skill has no prefix to keep its name apart from the user's.
        plan.edit(setup.folder(".claude").join("skills/asf-search/SKILL.md"), [Edit::file(setup.fill(SEARCH_SKILL))]);
    }
    match setup.options.listing {
        Listing::None => {
            bail!("`--listing none` needs the plugin; leave out --settings and --project, or use `--listing names`")
        }
        Listing::Names => {
            plan.edit(file, [Edit::set(&["env", BUDGET], &"1".into())]);
            plan.hides_skills();
        }
        Listing::Auto => {
            plan.keeps_listing();
            plan.note("Only the plugin can choose the listing. Without it, `--listing names` trims it.");
        }
        Listing::Full => {}
    }
    Ok(())
}
