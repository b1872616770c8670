//! What `asf install` writes for Cursor.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Cursor;
use crate::install::{Edit, Installer, Listing, Plan, Setup};

const HOOKS: &str = template!("cursor/hooks.json");
const RULE: &str = template!("cursor/asf.mdc");

impl Installer for Cursor {
    fn plan(&self, setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()> {
        let version = Edit::Default { key: "version".to_owned(), value: setup.json(HOOKS)["version"].clone() };
        plan.edit(setup.folder(".cursor").join("hooks.json"), [version].into_iter().chain(setup.hooks(HOOKS)));
        // A rule belongs to a project, and one install serves many: those written before stay.
        let earlier = plan.previous().into_iter().flat_map(|record| record.edits()).map(|(path, _)| path.to_owned());
        let mut rules: Vec<PathBuf> = earlier.filter(|path| path.ends_with("asf.mdc") && path.exists()).collect();
        rules.extend(setup.places.in_project(".cursor/rules/asf.mdc"));
        rules.sort_unstable();
        rules.dedup();
        rules.into_iter().for_each(|rule| plan.edit(rule, [Edit::file(setup.fill(RULE))]));
        plan.note(
            "Cursor support is experimental: it follows Cursor's documentation and has not been run against Cursor.",
        );
        if matches!(setup.options.listing, Listing::Names | Listing::None) {
            plan.keeps_listing();
            plan.note("Cursor has no way to trim its listing, so that is untouched.");
        }
        Ok(())
    }

    fn sample_event(&self, folder: &str, prompt: &str) -> Value {
        json!({"hook_event_name": "beforeSubmitPrompt", "workspace_roots": [folder], "prompt": prompt})
    }
}
