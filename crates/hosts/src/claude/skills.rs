//! Where Claude Code finds skills, commands and subagent types, and which of them its settings turn off.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::naming::{commands_in, skills_in, subagents_in};
use super::plugins::Plugins;
use super::settings::{MANAGED_FOLDER, Settings, merged};
use crate::lookup::strings;
use crate::places::{Off, Places, Survey};
use crate::project::{main_checkout, repository_root, subfolders_with};
use crate::store::{Clash, Kind, Naming, SUBAGENT_PREFIX, SkillRoot};

pub const BUNDLED: &str = include_str!("bundled.json");

pub fn survey(places: &Places) -> Survey {
    let settings = Settings::read(places);
    let (for_user, here) = Plugins::read(places).enabled(&settings);
    let mut off = turned_off(&settings.all());
    let is_among = |roots: &[SkillRoot], root: &SkillRoot| roots.iter().any(|other| other.source == root.source);
    off.extend(for_user.iter().filter(|root| !is_among(&here, root)).map(|root| Off::Path(root.source.path.clone())));

    let configs = [Path::new(MANAGED_FOLDER).join(".claude"), places.config.clone()];
    let mut user = roots(|name| configs.iter().map(|config| config.join(name)).collect());
    // Whether Claude Code lists these depends on how the user has signed in, so asf gives them by path.
    let synced = SkillRoot::of_host(places.config.join("skills/synced"), 2, Naming::Folder);
    let mut project = roots(|name| project_folders(places, name));
    project.extend(here.iter().filter(|root| !is_among(&for_user, root)).cloned());
    project.extend(subfolder_skills(places));
    user.extend(for_user);
    user.push(SkillRoot { loaded_by_host: false, ..synced });
    Survey { user, project, clash: Clash::UserWins, off, ..Survey::default() }
}

/// The settings files in force, strongest first.
pub fn settings(places: &Places) -> Vec<Value> {
    Settings::read(places).all().into_iter().cloned().collect()
}

/// Any skill beats any command of its name, so all the skills come first.
fn roots(folders_named: impl Fn(&str) -> Vec<PathBuf>) -> Vec<SkillRoot> {
    let skills = folders_named("skills").into_iter().map(skills_in);
    let commands = folders_named("commands").into_iter().map(commands_in);
    skills.chain(commands).chain(folders_named("agents").into_iter().map(subagents_in)).collect()
}

/// `.claude/<name>` in the working directory and its parents, nearest first. The search ends with the repository, or
/// below the home folder. A git worktree that lacks the folder uses the main checkout's.
fn project_folders(places: &Places, name: &str) -> Vec<PathBuf> {
    let Some(project) = &places.project else { return Vec::new() };
    let in_folder = |folder: &Path| folder.join(".claude").join(name);
    let root = repository_root(project);
    let is_searched = |folder: &&Path| *folder != places.home && root.is_none_or(|root| folder.starts_with(root));
    let main = root.filter(|root| !in_folder(root).exists()).and_then(main_checkout);
    project.ancestors().take_while(is_searched).chain(main.as_deref()).map(in_folder).collect()
}

/// Claude Code learns of these only when it reads a file of their subfolder, so asf gives them by path.
fn subfolder_skills(places: &Places) -> impl Iterator<Item = SkillRoot> {
    let project = places.project.as_deref().filter(|project| !places.home.starts_with(project));
    project.into_iter().flat_map(|project| {
        subfolders_with(project, ".claude/skills").into_iter().map(move |subfolder| {
            let folder = project.join(&subfolder).join(".claude/skills");
            let naming = Naming::Subfolder(asf_core::text::one_line(&subfolder.to_string_lossy().replace('\\', "/")));
            SkillRoot { loaded_by_host: false, ..SkillRoot::of_host(folder, 1, naming) }
        })
    })
}

fn turned_off(settings: &[&Value]) -> Vec<Off> {
    let overrides = merged(settings, "skillOverrides").into_iter();
    let overridden = overrides.filter(|(_, state)| matches!(state.as_str(), Some("off" | "user-invocable-only")));
    let denied = settings.iter().flat_map(|file| strings(&file["permissions"]["deny"])).filter_map(denied_by);
    overridden.map(|(name, _)| Off::Id(name.clone())).chain(denied).collect()
}

/// What a rule of `permissions.deny` keeps the model from loading.
fn denied_by(rule: &str) -> Option<Off> {
    let (tool, name) = rule.strip_suffix(')').and_then(|rule| rule.split_once('(')).unwrap_or((rule, "*"));
    let name = name.trim().trim_start_matches('/');
    match (tool, name.strip_suffix('*')) {
        ("Skill", Some(prefix)) => Some(Off::Prefix(prefix.trim_end_matches([' ', ':']).to_owned())),
        ("Skill", None) => Some(Off::Name(name.to_owned())),
        ("Agent" | "Task", Some("")) => Some(Off::Where(Box::new(|entry| entry.kind == Kind::Subagent))),
        ("Agent" | "Task", None) => Some(Off::Name(format!("{SUBAGENT_PREFIX}{name}"))),
        _ => None,
    }
}
