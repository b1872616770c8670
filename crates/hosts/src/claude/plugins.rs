//! The plugins that Claude Code loads, and the folders of each.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::naming::{commands_in, only_skill_in, skills_in, subagents_in};
use super::settings::{Settings, merged};
use crate::lookup::{entries, folder_from_env, read_json, strings, subfolders};
use crate::places::Places;
use crate::project::{main_checkout, repository_root};
use crate::store::SkillRoot;

const MANIFEST: &str = ".claude-plugin/plugin.json";

/// What is installed, whether enabled or not.
pub struct Plugins<'a> {
    places: &'a Places,
    installed: Value,
    marketplaces: Value,
    /// Each marketplace's list of plugins, once it has been needed. These can be large.
    catalogs: BTreeMap<String, Value>,
    /// The plugins in the user's `skills` folder, which need no marketplace.
    unpacked: Vec<Plugin>,
}

struct Plugin {
    name: String,
    roots: Vec<SkillRoot>,
}

impl<'a> Plugins<'a> {
    pub fn read(places: &'a Places) -> Self {
        let folder = folder_from_env("CLAUDE_CODE_PLUGIN_CACHE_DIR").unwrap_or_else(|| places.config.join("plugins"));
        Self {
            places,
            installed: read_json(&folder.join("installed_plugins.json")),
            marketplaces: read_json(&folder.join("known_marketplaces.json")),
            catalogs: BTreeMap::new(),
            unpacked: unpacked_in(&places.config.join("skills")),
        }
    }

    /// The roots of the plugins that are enabled outside any project, and of those that are enabled in this one.
    pub fn enabled(mut self, settings: &Settings) -> (Vec<SkillRoot>, Vec<SkillRoot>) {
        let for_user = self.enabled_by(&settings.without_project(), None);
        let Some(project) = self.places.project.as_deref() else { return (for_user.clone(), for_user) };
        let of_project = unpacked_in(&project.join(".claude/skills"));
        if !of_project.is_empty() && is_trusted(self.places, project) {
            self.unpacked.extend(of_project);
        }
        (for_user, self.enabled_by(&settings.all(), Some(project)))
    }

    fn enabled_by(&mut self, settings: &[&Value], project: Option<&Path>) -> Vec<SkillRoot> {
        let states = merged(settings, "enabledPlugins");
        let keys = states.iter().filter(|(_, state)| ***state == true).map(|(key, _)| key);
        let mut roots: Vec<SkillRoot> =
            keys.filter_map(|key| self.find(key, project)).flat_map(|it| it.roots).collect();
        let is_enabled =
            |plugin: &&Plugin| states.get(&format!("{}@skills-dir", plugin.name)).is_none_or(|state| **state != false);
        roots.extend(self.unpacked.iter().filter(is_enabled).flat_map(|plugin| plugin.roots.clone()));
        roots
    }

    /// The plugin that the settings call `name@marketplace`.
    fn find(&mut self, key: &str, project: Option<&Path>) -> Option<Plugin> {
        let (name, marketplace_name) = key.rsplit_once('@')?;
        let marketplace = &self.marketplaces[marketplace_name];
        let folder = marketplace["installLocation"].as_str().map(Path::new);
        let catalog = self.catalogs.entry(marketplace_name.to_owned()).or_insert_with(|| {
            folder.map(|folder| read_json(&folder.join(".claude-plugin/marketplace.json"))).unwrap_or_default()
        });
        let entry = catalog["plugins"].as_array().into_iter().flatten().find(|entry| entry["name"] == name);
        let entry = entry.unwrap_or(&Value::Null);
        // A plugin of a marketplace in a local folder is read from there, not from the cache.
        let local = folder.zip(entry["source"].as_str()).filter(|_| marketplace["source"]["source"] == "directory");
        let cached = || install_path(&self.installed["plugins"][key], project);
        let folder = local.map(|(folder, source)| folder.join(source)).or_else(cached)?;
        Some(Plugin::new(&folder, &read_json(&folder.join(MANIFEST)), name, entry))
    }
}

impl Plugin {
    /// `entry` is what its marketplace says of it. A manifest's `skills` adds folders to the usual one, whereas its
    /// `commands` and `agents` replace theirs.
    fn new(folder: &Path, manifest: &Value, name: &str, entry: &Value) -> Self {
        let name = manifest["name"].as_str().unwrap_or(name);
        let listed = |key: &'static str| strings(&manifest[key]).chain(strings(&entry[key]));
        let path = |relative: &str| folder.join(relative).components().collect::<PathBuf>();
        let listed_or_usual = |key| listed(key).chain(listed(key).next().is_none().then_some(key)).map(path);
        let is_one_skill = folder.join("SKILL.md").exists()
            && !folder.join("skills").exists()
            && strings(&manifest["skills"]).all(|listed| matches!(listed, "." | "./"));
        // A marketplace may cut one repository into several plugins by listing the skills of each.
        let is_cut = manifest.is_null() && !entry["skills"].is_null();
        let mut roots: Vec<SkillRoot> = if is_one_skill {
            vec![only_skill_in(path("."))]
        } else {
            listed("skills").chain((!is_cut).then_some("skills")).map(path).map(skills_in).collect()
        };
        roots.extend(listed_or_usual("commands").map(commands_in));
        roots.extend(listed_or_usual("agents").map(subagents_in));
        Self { name: name.to_owned(), roots: roots.into_iter().map(|root| root.of_plugin(name)).collect() }
    }
}

/// The plugins in a `skills` folder, other than asf's own.
fn unpacked_in(skills: &Path) -> Vec<Plugin> {
    let plugin = |folder: PathBuf| {
        let manifest = read_json(&folder.join(MANIFEST));
        let name = manifest["name"].as_str().filter(|&name| name != "asf")?;
        Some(Plugin::new(&folder, &manifest, name, &Value::Null))
    };
    subfolders(skills).into_iter().filter_map(plugin).collect()
}

/// A plugin has one install, or a list with one for each scope. The first that applies to the project is loaded.
fn install_path(installs: &Value, project: Option<&Path>) -> Option<PathBuf> {
    let main = project.and_then(repository_root).and_then(main_checkout);
    let applies = |install: &&Value| match install["projectPath"].as_str() {
        Some(scope) => project.into_iter().chain(main.as_deref()).any(|project| project.starts_with(scope)),
        None => install.is_object(),
    };
    let install = installs.as_array().into_iter().flatten().chain([installs]).find(applies)?;
    install["installPath"].as_str().map(PathBuf::from)
}

/// Whether the user has accepted the trust dialog for the project, or for a folder that holds it.
fn is_trusted(places: &Places, project: &Path) -> bool {
    let state = super::state_file(places);
    let main = repository_root(project).and_then(main_checkout);
    entries(&read_json(&state)["projects"]).any(|(folder, state)| {
        state["hasTrustDialogAccepted"] == true && main.as_deref().unwrap_or(project).starts_with(folder)
    })
}
