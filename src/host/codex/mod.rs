//! Codex: two hooks at the end of hooks.json, which run only once the user has trusted them.

mod trust;

use std::path::{Path, PathBuf};

use serde_json::Value;
use toml_edit::{DocumentMut, Item, TableLike};

use self::trust::Trust;
use super::call::{Call, by_path, route};
use super::doctor::Check;
use super::install::{Edit, Listing, Plan, Record, Setup};
use super::lookup::{folder_from_env, read_toml, subfolders};
use super::places::{Off, Places, Survey};
use super::{Host, identifier};
use crate::route::Entry;
use crate::store::{Naming, Shelf, up_to_repository};
use crate::text::{Cue, names};

const HOOKS: &str = include_str!("../../../hooks/codex/hooks.json");
const AGENTS: &str = include_str!("../../../hooks/codex/AGENTS.md");

/// As deep as Codex looks for skills.
const DEPTH: usize = 6;
const HOW_TO_TRUST: &str = "start `codex` and accept asf's hooks in the review that it opens, or under /hooks";

pub struct Codex;

impl Host for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn config_dir(&self, home: &Path) -> PathBuf {
        folder_from_env("CODEX_HOME").unwrap_or_else(|| home.join(".codex"))
    }

    fn survey(&self, places: &Places) -> Survey {
        let shelf = |folder: PathBuf| Shelf::of_host(folder.join("skills"), DEPTH, Naming::Name);
        let config = read_toml(&places.config.join("config.toml"));
        let mut user = vec![shelf(places.config.clone()), shelf(places.home.join(".agents"))];
        user.extend(cfg!(unix).then(|| shelf("/etc/codex".into())));
        user.extend(plugins(places, &config));
        let folders = places.project.iter().flat_map(|project| up_to_repository(project));
        let project = folders.flat_map(|folder| [".agents", ".codex"].map(|name| shelf(folder.join(name)))).collect();
        let of_project = places.in_project(".codex/config.toml").map(|file| read_toml(&file));
        let off = [config].iter().chain(&of_project).flat_map(|config| turned_off(places, config)).collect();
        Survey { user, project, off, ..Survey::default() }
    }

    fn mcp_tool_name(&self, server: &str, tool: &str) -> String {
        identifier(&format!("mcp__{server}__{tool}"), "")
    }

    fn prompt_event(&self) -> &'static str {
        "UserPromptSubmit"
    }

    fn respond(&self, call: &Call<'_>) -> Option<Value> {
        match call.event.name.as_str() {
            "UserPromptSubmit" => {
                let (routing, prompt) = (call.open()?, &call.event.prompt);
                let mut answer = route(&routing, prompt)?;
                // Codex itself inserts a skill that is typed as `$name`.
                let is_typed = |entry: &Entry| {
                    names(prompt).any(|name| {
                        name.cue != Cue::Bare && name.text == entry.id && prompt[..name.offset].ends_with('$')
                    })
                };
                if prompt.contains('$') {
                    answer.bundle.retain(|entry| !is_typed(entry));
                }
                Some(call.reply(call.tell(&routing, &answer, &mut call.conversation(), &by_path)?))
            }
            "SessionStart" => call.start()?.view.hides_skills.then(|| {
                call.context(format!(
                    "Skills are installed but not listed. Each is a SKILL.md to read and follow. {}",
                    call.how_to_search()
                ))
            }),
            _ => None,
        }
    }

    fn plan(&self, setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()> {
        let (folder, is_for_project) = (setup.folder(".codex"), setup.options.project.is_some());
        let hooks = folder.join("hooks.json");
        plan.edit(hooks.clone(), [Edit::NoPredecessor].into_iter().chain(setup.hooks(HOOKS)));
        // The Node tool wrote into the working directory, and Codex rejects a hooks.json with its key.
        if let Some(project) = &setup.places.project {
            let block = is_for_project.then(|| Edit::Block { text: Some(setup.fill(AGENTS)) });
            plan.edit(project.join("AGENTS.md"), [Edit::NoPredecessor].into_iter().chain(block));
            plan.edit(project.join(".codex").join("hooks.json"), [Edit::NoPredecessor]);
        }
        let is_trusted =
            !setup.is_removal && plan.is_in_place(&hooks) && trust::ask(setup.places, &hooks) == Trust::Given;
        if !is_trusted {
            let project = if is_for_project { " It must trust the project too." } else { "" };
            plan.note(format!("Codex skips a hook until you trust it: {HOW_TO_TRUST}.{project}"));
        }
        match setup.options.listing {
            Listing::None if is_trusted => {
                plan.edit(folder.join("config.toml"), [Edit::set(&["skills", "include_instructions"], &false.into())]);
                plan.hides_skills();
                plan.note("The listing is gone from every request; `$name` still works.");
            }
            Listing::None => {
                plan.note("The listing stays until Codex, found on the PATH, reports that trust. Then run this again.")
            }
            _ => plan.note("The listing is untouched, as Codex lists names alone. asf adds the descriptions that fit."),
        }
        Ok(())
    }

    fn trimming_setting(&self) -> Option<&'static str> {
        Some("`skills.include_instructions` in its config.toml")
    }

    fn obstacles(&self, places: &Places, record: &Record) -> Vec<Check> {
        let folder =
            record.options.project.as_ref().map_or_else(|| places.config.clone(), |project| project.join(".codex"));
        vec![match trust::ask(places, &folder.join("hooks.json")) {
            Trust::Given => Check::fine("Codex trusts the hooks"),
            Trust::Withheld => Check::problem("Codex does not trust the hooks, and skips them", HOW_TO_TRUST),
            Trust::Unknown => Check::warning(
                "Codex could not be asked whether it trusts the hooks",
                "put `codex` on the PATH, or look under /hooks",
            ),
        }]
    }
}

fn is_off(table: &dyn TableLike) -> bool {
    table.get("enabled").and_then(Item::as_bool) == Some(false)
}

fn turned_off(places: &Places, config: &DocumentMut) -> Vec<Off> {
    let setting = |key: &str| config.get("skills")?.get(key);
    let rules = (0..).map_while(|at| setting("config")?.get(at)?.as_table_like()).filter(|&rule| is_off(rule));
    let off = |rule: &dyn TableLike| {
        let text = |key: &str| rule.get(key)?.as_str();
        text("path")
            .map(|path| Off::Path(crate::store::expand_tilde(path.as_ref())))
            .or_else(|| Some(Off::Name(text("name")?.to_owned())))
    };
    let bundled = setting("bundled").and_then(Item::as_table_like).is_some_and(is_off);
    rules.filter_map(off).chain(bundled.then(|| Off::Path(places.config.join("skills/.system")))).collect()
}

/// Each enabled plugin's newest version in `plugins/cache/<marketplace>/<plugin>/`.
fn plugins(places: &Places, config: &DocumentMut) -> Vec<Shelf> {
    let all = config.get("plugins").and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter);
    let shelf = |(key, _): (&str, &Item)| {
        let (name, marketplace) = key.rsplit_once('@')?;
        let versions = subfolders(&places.config.join("plugins/cache").join(marketplace).join(name));
        let root =
            versions.into_iter().max_by_key(|folder| folder.metadata().and_then(|found| found.modified()).ok())?;
        Some(Shelf::of_host(root.join("skills"), DEPTH, Naming::Plugin(name.to_owned())))
    };
    all.filter(|(_, plugin)| !plugin.as_table_like().is_some_and(is_off)).filter_map(shelf).collect()
}
