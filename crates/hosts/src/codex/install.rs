//! What `asf install` writes for Codex, and what can keep it from running.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::Codex;
use super::trust::{self, Trust};
use crate::doctor::Check;
use crate::install::{Edit, Installer, Leftovers, Listing, Plan, Record, SIGNATURE, Setup};
use crate::lookup::read_toml;
use crate::places::Places;

const HOOKS: &str = template!("codex/hooks.json");
const AGENTS: &str = template!("codex/AGENTS.md");
const LISTS_SKILLS: [&str; 2] = ["skills", "include_instructions"];
const HOW_TO_TRUST: &str = "start `codex` and accept asf's hooks in the review that it opens, or under /hooks";

impl Installer for Codex {
    fn plan(&self, setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()> {
        // Codex stops trusting a hook whose command changes, so an installed `asf hook` is not replaced by `asf-hook`.
        let keeps_command =
            plan.previous().is_some_and(|old| old.executable == setup.executable && old.hook_executable.is_none());
        let setup = &Setup { hook_executable: setup.hook_executable.filter(|_| !keeps_command), ..*setup };
        plan.set_hook_executable(setup.hook_executable.map(ToOwned::to_owned));

        let no_predecessor = || Edit::NoPredecessor(Leftovers::default().setting("preToolUse", "\"asf query"));
        let (folder, is_for_project) = (setup.folder(".codex"), setup.options.project.is_some());
        let hooks = folder.join("hooks.json");
        plan.edit(hooks.clone(), [no_predecessor()].into_iter().chain(setup.hooks(HOOKS)));
        // The Node tool wrote into the working directory, and Codex rejects a hooks.json with its key.
        if let Some(project) = &setup.places.project {
            let block = is_for_project.then(|| Edit::Block { text: Some(setup.fill(AGENTS)) });
            plan.edit(project.join("AGENTS.md"), [no_predecessor()].into_iter().chain(block));
            plan.edit(project.join(".codex").join("hooks.json"), [no_predecessor()]);
        }
        let config = folder.join("config.toml");
        if plan.original(&config).is_ok_and(|text| text.is_some_and(|text| has_asfs_line(&text))) {
            plan.reclaim(
                config.clone(),
                [Edit::unset(&LISTS_SKILLS)].into_iter().chain(Edit::prune(&LISTS_SKILLS[..1])),
            );
        }
        let is_trusted =
            !setup.is_removal && plan.is_in_place(&hooks) && trust::ask(setup.places, &hooks) == Trust::Given;
        if !is_trusted {
            let project = if is_for_project { " It must trust the project too." } else { "" };
            plan.note(format!("Codex skips a hook until you trust it: {HOW_TO_TRUST}.{project}"));
        }
        match setup.options.listing {
            Listing::None if is_trusted => {
                plan.edit(config, [Edit::set(&LISTS_SKILLS, &false.into())]);
                plan.hides_skills();
                plan.note("The listing is gone from every request; `$name` still works.");
            }
            Listing::None => {
                plan.keeps_listing();
                plan.note("The listing stays until Codex, found on the PATH, reports that trust. Then run this again.");
            }
            // It lists names alone already.
            Listing::Names => plan.keeps_listing(),
            Listing::Auto | Listing::Full => {}
        }
        Ok(())
    }

    fn checks(&self, places: &Places, record: &Record) -> Vec<Check> {
        let folder =
            record.options.project.as_ref().map_or_else(|| places.config.clone(), |project| project.join(".codex"));
        let are_hooks_on = |file: PathBuf| read_toml(&file).get("features")?.get("hooks")?.as_bool();
        if config_files(places).find_map(are_hooks_on) == Some(false) {
            return vec![Check::problem("hooks are turned off", "remove `features.hooks` from Codex's config.toml")];
        }
        vec![match trust::ask(places, &folder.join("hooks.json")) {
            Trust::Given => Check::fine("Codex trusts the hooks"),
            Trust::Withheld => Check::problem("Codex does not trust the hooks, and skips them", HOW_TO_TRUST),
            Trust::Unknown => Check::warning(
                "Codex could not be asked whether it trusts the hooks",
                "put `codex` on the PATH, or look under /hooks",
            ),
        }]
    }

    fn sample_event(&self, folder: &str, prompt: &str) -> Value {
        json!({"hook_event_name": "UserPromptSubmit", "cwd": folder, "prompt": prompt})
    }

    fn trimming_setting(&self) -> Option<&'static str> {
        Some("`skills.include_instructions` in its config.toml")
    }
}

/// Strongest first.
fn config_files(places: &Places) -> impl Iterator<Item = PathBuf> {
    places.in_project(".codex/config.toml").into_iter().chain([places.config.join("config.toml")])
}

pub fn hides_skills(places: &Places) -> bool {
    Record::in_force(places).is_some_and(|record| record.hides_skills)
        || config_files(places).any(|file| fs::read_to_string(file).is_ok_and(|text| has_asfs_line(&text)))
}

/// Whether a config has the line with which asf takes the listing out.
fn has_asfs_line(config: &str) -> bool {
    config.contains(&format!("{} = false # {SIGNATURE}", LISTS_SKILLS[1]))
}
