//! What `asf install` writes for Copilot CLI, and what can keep it from running.

use serde_json::{Value, json};

use super::{Copilot, skills};
use crate::doctor::Check;
use crate::install::{Dialect, Edit, Installer, Listing, Plan, Record, Setup};
use crate::listing::forecast;
use crate::lookup::read_json;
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
        if has_extensions(&settings) || forecast(self, setup.places, setup.routing, listing).is_untouched {
            return Ok(());
        }
        if is_for_user && settings[FLAG[0]][FLAG[1]].is_null() {
            plan.edit(file, [Edit::set(&FLAG, &true.into())]);
            plan.note(
                "Choosing the listing takes an extension, so this turns on that experimental feature of Copilot CLI. \
                 `--listing full` leaves it off.",
            );
        } else {
            plan.keeps_listing();
            plan.note(format!("The listing stays until Copilot CLI's extensions are on: {}.", how_to_turn_on()));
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
        if has_extensions(&read_json(&places.config.join("settings.json"))) || is_wanted() != Some(true) {
            return Vec::new();
        }
        vec![Check::warning("extensions are off, so asf cannot choose the listing; hints still work", how_to_turn_on())]
    }

    fn sample_event(&self, folder: &str, prompt: &str) -> Value {
        json!({"hook_event_name": "UserPromptSubmit", "cwd": folder, "prompt": prompt})
    }

    fn dialect(&self) -> Dialect {
        Dialect::CommentsAndTrailingCommas
    }
}

fn has_extensions(settings: &Value) -> bool {
    settings[FLAG[0]][FLAG[1]].as_bool().unwrap_or(settings["experimental"] == true)
}

fn how_to_turn_on() -> String {
    format!("set `{}` to true in your own settings.json", FLAG.join("."))
}
