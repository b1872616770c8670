//! Where Gemini CLI finds skills, and what its settings say of them and of folders.

use std::env;
use std::fs::File;
use std::io::Read;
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
    let root = |folder: &Path| SkillRoot::of_host(folder.join("skills"), 1, Naming::Custom(name_skill));
    let roots_in = |base: &Path| [".agents", ".gemini"].map(|name| root(&base.join(name)));
    let is_trusted = is_trusted(places);
    let mut user = Vec::from(roots_in(places.config.parent().unwrap_or(&places.home)));
    let mut project: Vec<_> = places.project.iter().filter(|_| is_trusted).flat_map(|it| roots_in(it)).collect();
    let mut off: Vec<Off> = disabled_by_user(places).into_iter().map(Off::Name).collect();
    let enablement = read_enablement(places);
    // Of two extensions' skills with one name, the later extension's is loaded.
    for (name, folder) in installed_extensions(places).into_iter().rev() {
        let [for_user, here] = [&places.home, places.project_or_home()].map(|it| is_enabled_in(&enablement[&name], it));
        match (for_user, here) {
            (true, _) => user.push(root(&folder).of_plugin(&name)),
            (false, true) => project.push(root(&folder).of_plugin(&name)),
            (false, false) => {}
        }
        off.extend((for_user && !here).then_some(Off::Path(folder)));
    }
    if first_bool(&files_if(places, is_trusted), "/skills/enabled") == Some(false) {
        off.push(Off::Prefix(String::new()));
    }
    Survey {
        user,
        project,
        clash: Clash::ProjectWins,
        off,
        is_untrusted: !is_trusted,
        needs_both_keys: true,
        is_absent: false,
    }
}

/// The frontmatter's name, with `-` for each character that a file name may not have.
fn name_skill(root: &SkillRoot, skill: &mut Skill) -> Result<(), &'static str> {
    if root.names_to(&skill.path).any(|name| name.starts_with('.')) {
        return Err("Gemini CLI does not look in hidden folders");
    }
    // It sees no keys unless they open the file, in UTF-8.
    let mut head = [0; 6];
    _ = File::open(&skill.path).and_then(|mut file| file.read_exact(&mut head));
    skill.lacks_a_key |= !head.starts_with(b"---") && head != "\u{FEFF}---".as_bytes();
    set_id(skill, skill.manifest.name.replace([':', '\\', '/', '<', '>', '*', '?', '"', '|'], "-"));
    Ok(())
}

/// The settings files in force, strongest first.
pub fn files(places: &Places) -> Vec<PathBuf> {
    files_if(places, is_trusted(places))
}

pub fn read(places: &Places) -> Vec<Value> {
    files(places).iter().map(|file| read_json(file)).collect()
}

fn files_if(places: &Places, is_trusted: bool) -> Vec<PathBuf> {
    let system = folder_from_env("GEMINI_CLI_SYSTEM_SETTINGS_PATH").unwrap_or_else(|| SYSTEM_SETTINGS.into());
    let defaults = folder_from_env("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
        .unwrap_or_else(|| system.with_file_name("system-defaults.json"));
    let of_project = places.in_project(".gemini/settings.json").filter(|_| is_trusted);
    let mut files: Vec<PathBuf> =
        [system].into_iter().chain(of_project).chain([places.config.join("settings.json"), defaults]).collect();
    files.dedup();
    files
}

/// The switch at this JSON pointer, in the first of `files` that sets it.
fn first_bool(files: &[PathBuf], pointer: &str) -> Option<bool> {
    files.iter().find_map(|file| read_json(file).pointer(pointer)?.as_bool())
}

/// The longest rule that covers the project decides, and with none it is not trusted.
pub fn is_trusted(places: &Places) -> bool {
    let Some(project) = &places.project else { return false };
    match env::var("GEMINI_CLI_TRUST_WORKSPACE").as_deref() {
        _ if env::var("GEMINI_RESTRICTED_MODE").as_deref() == Ok("true") => return false,
        Ok("false") => return false,
        Ok("true") => return true,
        _ if first_bool(&files_if(places, false), "/security/folderTrust/enabled") == Some(false) => return true,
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
    let enablement = read_enablement(places);
    let installed = installed_extensions(places).into_iter();
    installed.filter(|(name, _)| is_enabled_in(&enablement[name], places.project_or_home())).map(|it| it.1).collect()
}

pub fn is_enabled(places: &Places, extension: &str) -> bool {
    is_enabled_in(&read_enablement(places)[extension], places.project_or_home())
}

/// The name and the folder of each extension other than asf's own.
fn installed_extensions(places: &Places) -> Vec<(String, PathBuf)> {
    let extension = |folder: PathBuf| {
        let install = read_json(&folder.join(".gemini-extension-install.json"));
        let folder = install["source"].as_str().filter(|_| install["type"] == "link").map_or(folder, PathBuf::from);
        let manifest = read_json(&folder.join("gemini-extension.json"));
        Some((manifest["name"].as_str().filter(|&name| name != "asf")?.to_owned(), folder))
    };
    subfolders(&places.config.join("extensions")).into_iter().filter_map(extension).collect()
}

fn read_enablement(places: &Places) -> Value {
    read_json(&places.config.join("extensions/extension-enablement.json"))
}

/// A rule is a folder, with `*` to take in its subfolders and `!` to turn the extension off. The last that fits decides.
fn is_enabled_in(enablement: &Value, here: &Path) -> bool {
    let fits = |rule: &&str| {
        let folder = rule.trim_start_matches('!');
        folder
            .strip_suffix('*')
            .map_or_else(|| here == native_path(folder), |parent| here.starts_with(native_path(parent)))
    };
    strings(&enablement["overrides"]).filter(fits).last().is_none_or(|rule| !rule.starts_with('!'))
}
