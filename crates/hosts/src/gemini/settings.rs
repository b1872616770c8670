//! Where Gemini CLI finds skills, and what its settings say of them and of folders.

use std::env;
use std::path::{Path, PathBuf};

use asf_core::catalog::Skill;
use serde_json::Value;

use super::hide::disabled_by_user;
use crate::lookup::{entries, folder_from_env, native_path, read_json, strings, subfolders};
use crate::places::{Off, Places, Survey};
use crate::store::{Clash, Naming, SkillRoot, set_id};

const SYSTEM_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli/settings.json"
} else if cfg!(windows) {
    r"C:\ProgramData\gemini-cli\settings.json"
} else {
    "/etc/gemini-cli/settings.json"
};

pub const BUNDLED: &str = include_str!("bundled.json");

pub fn survey(places: &Places) -> Survey {
    let root = |folder: PathBuf| SkillRoot::of_host(folder.join("skills"), 1, Naming::Custom(name_skill));
    let folders = |base: &Path| [base.join(".agents"), base.join(".gemini")].map(root);
    let everywhere = places.without_project();
    let (for_user, here) = (extensions(&everywhere), extensions(places));
    let is_trusted = is_trusted(places);
    let mut project: Vec<SkillRoot> =
        places.project.iter().filter(|_| is_trusted).flat_map(|project| folders(project)).collect();
    project.extend(here.iter().filter(|folder| !for_user.contains(folder)).cloned().map(root));
    let mut off: Vec<Off> = for_user.iter().filter(|folder| !here.contains(folder)).cloned().map(Off::Path).collect();
    off.extend(disabled_by_user(places).into_iter().map(Off::Name));
    if read(places).iter().find_map(|file| file["skills"]["enabled"].as_bool()) == Some(false) {
        off.push(Off::Prefix(String::new()));
    }
    let user =
        folders(places.config.parent().unwrap_or(&places.home)).into_iter().chain(for_user.into_iter().map(root));
    Survey {
        user: user.collect(),
        project,
        clash: Clash::ProjectWins,
        off,
        is_untrusted: !is_trusted,
        needs_both_keys: true,
    }
}

/// The frontmatter's name, with `-` for each character that a file name may not have.
fn name_skill(_: &SkillRoot, skill: &mut Skill) -> Result<(), &'static str> {
    set_id(skill, skill.manifest.name.replace([':', '\\', '/', '<', '>', '*', '?', '"', '|'], "-"));
    Ok(())
}

/// The settings files in force, strongest first.
pub fn files(places: &Places) -> Vec<PathBuf> {
    let of_project = places.in_project(".gemini/settings.json").filter(|_| is_trusted(places));
    let mut files: Vec<PathBuf> =
        [system_settings()].into_iter().chain(of_project).chain([places.config.join("settings.json")]).collect();
    files.dedup();
    files
}

pub fn read(places: &Places) -> Vec<Value> {
    files(places).iter().map(|file| read_json(file)).collect()
}

fn system_settings() -> PathBuf {
    folder_from_env("GEMINI_CLI_SYSTEM_SETTINGS_PATH").unwrap_or_else(|| SYSTEM_SETTINGS.into())
}

/// The longest rule that covers the project decides, and with none it is not trusted.
pub fn is_trusted(places: &Places) -> bool {
    let Some(project) = &places.project else { return false };
    let settings = [system_settings(), places.config.join("settings.json")].map(|file| read_json(&file));
    let asks = settings.iter().find_map(|file| file["security"]["folderTrust"]["enabled"].as_bool());
    match env::var("GEMINI_CLI_TRUST_WORKSPACE").as_deref() {
        _ if env::var("GEMINI_RESTRICTED_MODE").as_deref() == Ok("true") => return false,
        Ok("false") => return false,
        Ok("true") => return true,
        _ if asks == Some(false) => return true,
        _ => {}
    }
    let file =
        folder_from_env("GEMINI_CLI_TRUSTED_FOLDERS_PATH").unwrap_or_else(|| places.config.join("trustedFolders.json"));
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let covers = |(folder, level): &(&String, &Value)| {
        let folder = Path::new(folder);
        real(project).starts_with(real(folder.parent().filter(|_| **level == "TRUST_PARENT").unwrap_or(folder)))
    };
    let rules = read_json(&file);
    let rule = entries(&rules).filter(covers).max_by_key(|(folder, _)| folder.len());
    rule.is_some_and(|(_, level)| level == "TRUST_FOLDER" || level == "TRUST_PARENT")
}

/// The folders of the extensions in force, other than asf's own.
pub fn extensions(places: &Places) -> Vec<PathBuf> {
    let root = |folder: PathBuf| {
        let install = read_json(&folder.join(".gemini-extension-install.json"));
        install["source"].as_str().filter(|_| install["type"] == "link").map_or(folder, PathBuf::from)
    };
    let is_in_force = |folder: &PathBuf| {
        read_json(&folder.join("gemini-extension.json"))["name"]
            .as_str()
            .is_some_and(|name| name != "asf" && is_enabled(places, name))
    };
    subfolders(&places.config.join("extensions")).into_iter().map(root).filter(is_in_force).collect()
}

/// A rule is a folder, with `*` to take in its subfolders and `!` to turn the extension off. The last that fits decides.
pub fn is_enabled(places: &Places, extension: &str) -> bool {
    let here = places.project_or_home();
    let fits = |rule: &&str| {
        let folder = rule.trim_start_matches('!');
        folder
            .strip_suffix('*')
            .map_or_else(|| here == native_path(folder), |parent| here.starts_with(native_path(parent)))
    };
    let rules = read_json(&places.config.join("extensions/extension-enablement.json"));
    strings(&rules[extension]["overrides"]).filter(fits).last().is_none_or(|rule| !rule.starts_with('!'))
}
