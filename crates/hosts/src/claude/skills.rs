//! Where Claude Code finds skills, and what its settings say of them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::lookup::{entries, read_json, strings, subfolders};
use crate::places::{Off, Places, Survey};
use crate::store::{Clash, Naming, Shelf, up_to_repository};

const MANIFEST: &str = ".claude-plugin/plugin.json";
const MANAGED_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode\managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

pub fn survey(places: &Places) -> Survey {
    let folder = |config: &Path| Shelf::of_host(config.join("skills"), 1, Naming::Folder);
    let (everywhere, settings) = (places.without_project(), settings(places));
    let users_plugins = plugins(&everywhere, &self::settings(&everywhere));
    let plugins = if places.project.is_some() { plugins(places, &settings) } else { users_plugins.clone() };
    let mut off = turned_off(&settings);
    let is_kept = |shelf: &&Shelf| plugins.iter().any(|kept| kept.naming == shelf.naming);
    off.extend(users_plugins.iter().filter(|shelf| !is_kept(shelf)).map(|shelf| Off::Path(shelf.source.path.clone())));
    let folders = places.project.iter().flat_map(|project| up_to_repository(project));
    let mut project: Vec<Shelf> = folders.map(|parent| folder(&parent.join(".claude"))).collect();
    project.extend(plugins.into_iter().filter(|shelf| !users_plugins.contains(shelf)));
    let user = [folder(&places.config)].into_iter().chain(users_plugins).collect();
    Survey { user, project, clash: Clash::UserWins, off, ..Survey::default() }
}

/// Whether the frontmatter has `paths`. The Skill tool knows such a skill only once a matching file has been read.
pub fn is_conditional(file: &Path) -> bool {
    let mut head = [0; 4096];
    let length = File::open(file).and_then(|mut file| file.read(&mut head)).unwrap_or(0);
    let lines = head[..length].split(|&byte| byte == b'\n').skip(1);
    lines.take_while(|line| !line.starts_with(b"---")).any(|line| line.starts_with(b"paths:"))
}

/// Strongest first.
pub fn settings(places: &Places) -> Vec<Value> {
    let of_project = [".claude/settings.local.json", ".claude/settings.json"].map(|file| places.in_project(file));
    let files = [Some(MANAGED_SETTINGS.into())].into_iter().chain(of_project).flatten();
    files.chain([places.config.join("settings.json")]).map(|file| read_json(&file)).collect()
}

/// The strongest value for each key of an object that the files share.
fn merged<'a>(settings: &'a [Value], key: &str) -> BTreeMap<&'a String, &'a Value> {
    settings.iter().rev().flat_map(|file| entries(&file[key])).collect()
}

fn turned_off(settings: &[Value]) -> Vec<Off> {
    let overrides = merged(settings, "skillOverrides").into_iter();
    let overridden = overrides.filter(|(_, state)| matches!(state.as_str(), Some("off" | "user-invocable-only")));
    let denied = settings.iter().flat_map(|file| strings(&file["permissions"]["deny"])).filter_map(|rule| {
        let name = if rule == "Skill" { "*" } else { rule.strip_prefix("Skill(")?.strip_suffix(')')? };
        let name = name.trim().trim_start_matches('/');
        Some(match name.strip_suffix('*') {
            Some(prefix) => Off::Prefix(prefix.trim_end_matches([' ', ':']).to_owned()),
            None => Off::Name(name.to_owned()),
        })
    });
    overridden.map(|(name, _)| Off::Name(name.clone())).chain(denied).collect()
}

fn plugins(places: &Places, settings: &[Value]) -> Vec<Shelf> {
    let installed = read_json(&places.config.join("plugins/installed_plugins.json"));
    let marketplaces = read_json(&places.config.join("plugins/known_marketplaces.json"));
    let states = merged(settings, "enabledPlugins");
    let from_marketplace = |key: &str| {
        let (name, marketplace) = key.rsplit_once('@')?;
        let marketplace = &marketplaces[marketplace];
        let folder = marketplace["installLocation"].as_str().map(Path::new);
        let catalog =
            folder.map(|folder| read_json(&folder.join(".claude-plugin/marketplace.json"))).unwrap_or_default();
        let entry = catalog["plugins"].as_array().into_iter().flatten().find(|entry| entry["name"] == name);
        let entry = entry.unwrap_or(&Value::Null);
        // A plugin of a marketplace in a local folder is read from there, not from the cache.
        let local = folder.zip(entry["source"].as_str()).filter(|_| marketplace["source"]["source"] == "directory");
        let root =
            local.map(|(folder, source)| folder.join(source)).or_else(|| cached(&installed["plugins"][key], places))?;
        Some(shelves(&root, name, entry))
    };
    // A plugin in the skills folder loads by itself.
    let from_skills_folder = |root: PathBuf| {
        let manifest = read_json(&root.join(MANIFEST));
        let name = manifest["name"].as_str().filter(|&name| name != "asf")?;
        states
            .get(&format!("{name}@skills-dir"))
            .is_none_or(|state| **state != false)
            .then(|| shelves(&root, name, &Value::Null))
    };
    let enabled = states.iter().filter(|(_, state)| ***state == true).filter_map(|(key, _)| from_marketplace(key));
    enabled
        .chain(subfolders(&places.config.join("skills")).into_iter().filter_map(from_skills_folder))
        .flatten()
        .collect()
}

/// The skill folders of the plugin at `root`, which its marketplace describes in `entry`.
fn shelves(root: &Path, name: &str, entry: &Value) -> Vec<Shelf> {
    let manifest = read_json(&root.join(MANIFEST));
    let plugin = manifest["name"].as_str().unwrap_or(name);
    if root.join("SKILL.md").exists() && !root.join("skills").exists() && strings(&manifest["skills"]).all(is_root) {
        return vec![Shelf::of_host(root.components().collect(), 0, Naming::PluginRoot(plugin.to_owned()))];
    }
    let naming = Naming::Plugin(plugin.to_owned());
    // A marketplace may cut one repository into several plugins by listing the skills of each.
    let is_cut = manifest.is_null() && !entry["skills"].is_null();
    let folders = strings(&manifest["skills"]).chain(strings(&entry["skills"])).chain((!is_cut).then_some("skills"));
    folders.map(|folder| Shelf::of_host(root.join(folder).components().collect(), 1, naming.clone())).collect()
}

fn is_root(folder: &str) -> bool {
    matches!(folder, "." | "./")
}

/// A plugin has one install, or a list with one for each scope.
fn cached(installs: &Value, places: &Places) -> Option<PathBuf> {
    let is_here = |install: &&Value| {
        let scope = install["projectPath"].as_str();
        scope.is_some_and(|scope| places.project.as_ref().is_some_and(|project| project.starts_with(scope)))
    };
    let all = || installs.as_array().into_iter().flatten().chain([installs]);
    let install = all()
        .find(is_here)
        .or_else(|| all().find(|install| install["projectPath"].is_null() && install.is_object()))?;
    install["installPath"].as_str().map(PathBuf::from)
}
