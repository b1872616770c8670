//! What `asf install` writes for Gemini CLI, and what can keep it from running.

use super::{hide, settings};
use crate::doctor::Check;
use crate::install::{Edit, Plan, Record, Setup, hooks_of};
use crate::lookup::strings;
use crate::places::Places;

const MANIFEST: &str = template!("gemini/gemini-extension.json");
const HOOKS: &str = template!("gemini/hooks.json");

pub fn plan(setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()> {
    let settings = setup.folder(".gemini").join("settings.json");
    let mut hooks = setup.json(HOOKS);
    if !setup.options.restrict_tools {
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
    plan.edit(settings.clone(), [Edit::NoPredecessor]);
    if let Some(of_project) = setup.places.in_project(".gemini/settings.json").filter(|file| *file != settings) {
        plan.edit(of_project, [Edit::NoPredecessor]);
    }
    hide::plan(setup, plan, settings);
    Ok(())
}

pub fn obstacles(places: &Places, record: &Record) -> Vec<Check> {
    let files = settings::read(places);
    let all_off = files.iter().find_map(|file| file["hooksConfig"]["enabled"].as_bool()) == Some(false);
    let is_off = files.iter().any(|file| strings(&file["hooksConfig"]["disabled"]).any(|name| name == "asf"));
    let hooks = (all_off || is_off)
        .then(|| Check::problem("asf's hooks are turned off", "mend `hooksConfig` in Gemini CLI's settings"));
    let host = match record.options.project {
        Some(_) => (!settings::is_trusted(places))
            .then(|| Check::problem("this folder is not trusted", "trust it with /permissions in Gemini CLI")),
        None => (!settings::is_enabled(places, "asf"))
            .then(|| Check::problem("the extension is turned off", "run `gemini extensions enable asf`")),
    };
    hooks.into_iter().chain(host).collect()
}
