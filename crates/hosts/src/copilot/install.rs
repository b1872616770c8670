//! What `asf install` writes for Copilot CLI, and what can keep it from running.

use serde_json::{Value, json};

use super::{Copilot, skills};
use crate::doctor::Check;
use crate::install::{Edit, Installer, Listing, Options, Plan, Record, Setup};
use crate::listing::forecast;
use crate::lookup::{read_json, strings};
use crate::places::Places;
use crate::store::default_index_dir;

/// No hook precedes a tool's call, since one that fails there denies the call.
const HOOKS: &str = template!("copilot/hooks.json");
const EXTENSION: &str = template!("copilot/extension.mjs");
/// It turns on extensions, without the other experimental features.
const FLAG: [&str; 2] = ["enabledFeatureFlags", "EXTENSIONS"];
const HOW_TO_TRUST: &str = "Copilot CLI runs a project's hooks only in a folder that you have trusted.";

impl Installer for Copilot {
    fn plan(&self, setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()> {
        let (folder, listing) = (setup.folder(".github"), setup.options.listing);
        plan.edit(folder.join("hooks").join("asf.json"), [Edit::file(setup.fill(HOOKS))]);
        if setup.options.project.is_some() {
            plan.note(HOW_TO_TRUST);
        }
        if listing == Listing::Full {
            return Ok(());
        }
        plan.edit(folder.join("extensions").join("asf").join("extension.mjs"), [Edit::file(setup.script(EXTENSION))]);

        let file = setup.places.config.join("settings.json");
        let is_for_user = setup.options.project.is_none();
        let settings = match plan.original(&file) {
            Ok(text) if is_for_user => {
                text.and_then(|text| asf_core::catalog::json::parse_lenient(&text).ok()).unwrap_or_default()
            }
            _ => read_json(&file),
        };
        let is_wanted = |_: &String| !forecast(self, setup.places, setup.routing, listing).is_untouched;
        let Some(remedy) = how_to_turn_on(&settings, setup.options).filter(is_wanted) else { return Ok(()) };
        if is_for_user && settings[FLAG[0]][FLAG[1]].is_null() && !is_turned_off(&settings, setup.options) {
            plan.edit(file, [Edit::set(&FLAG, &true.into())]);
            plan.note(
                "Choosing the listing takes an extension, so this turns on that experimental feature of Copilot CLI. \
                 `--listing full` leaves it off.",
            );
        } else {
            plan.keeps_listing();
            plan.note(format!("The listing stays until Copilot CLI's extensions are on: {remedy}."));
        }
        Ok(())
    }

    fn checks(&self, places: &Places, record: &Record) -> Vec<Check> {
        if skills::settings(places).iter().find_map(|file| file["disableAllHooks"].as_bool()) == Some(true) {
            return vec![Check::problem(
                "hooks are turned off",
                "remove `disableAllHooks` from Copilot CLI's settings",
            )];
        }
        let is_wanted = || {
            let routing = crate::sync::open(self, Some(places), &default_index_dir().ok()?)?;
            Some(!forecast(self, places, &routing, record.options.listing).is_untouched)
        };
        let remedy = how_to_turn_on(&read_json(&places.config.join("settings.json")), &record.options);
        let message = "extensions are off, so asf cannot choose the listing; hints still work";
        remedy.filter(|_| is_wanted() == Some(true)).map(|remedy| Check::warning(message, remedy)).into_iter().collect()
    }

    fn sample_event(&self, folder: &str, prompt: &str) -> Value {
        json!({"hook_event_name": "UserPromptSubmit", "cwd": folder, "prompt": prompt})
    }
}

/// Whether the user has turned off asf's extension, or all of them.
fn is_turned_off(settings: &Value, options: &Options) -> bool {
    let id = if options.project.is_some() { "project:asf" } else { "user:asf" };
    let choices = &settings["extensions"];
    choices["mode"] == "disabled" || strings(&choices["disabledExtensions"]).any(|other| other == id)
}

/// None if the extension runs.
fn how_to_turn_on(settings: &Value, options: &Options) -> Option<String> {
    if is_turned_off(settings, options) {
        return Some("allow asf's under `extensions` in your own settings.json".to_owned());
    }
    let has_feature = settings[FLAG[0]][FLAG[1]].as_bool().unwrap_or(settings["experimental"] == true);
    (!has_feature).then(|| format!("set `{}` to true in your own settings.json", FLAG.join(".")))
}
