//! Where Pi finds skills, and which of them its settings leave out.

use std::env;
use std::path::{Path, PathBuf};

use asf_core::catalog::Skill;
use serde_json::Value;
use wildmatch::WildMatch;

use crate::lookup::{read_json, strict_frontmatter, strings};
use crate::places::{Off, Places, Survey};
use crate::store::{Clash, Naming, SkillRoot, expand_tilde, set_id, up_to_repository_or_root};

const DEPTH: usize = 8;
/// asf's extension sets this to the project's folder if Pi trusts it, and otherwise to nothing.
const TRUSTS: &str = "ASF_PI_TRUSTS";

pub fn survey(places: &Places) -> Survey {
    let mut survey = Survey { clash: Clash::ProjectWins, ..Survey::default() };
    survey.user = roots(&places.config, [places.home.as_path()].into_iter(), &mut survey.off);
    match &places.project {
        Some(project) if is_trusted(places) => {
            survey.project = roots(&project.join(".pi"), up_to_repository_or_root(project), &mut survey.off);
        }
        // Pi asks about trust only where a project has something for it to load.
        Some(project) => survey.is_untrusted = [".pi", ".agents/skills"].iter().any(|it| project.join(it).exists()),
        None => {}
    }
    survey
}

/// Strongest first.
pub fn settings_folders(places: &Places) -> impl Iterator<Item = PathBuf> {
    places.in_project(".pi").filter(|_| is_trusted(places)).into_iter().chain([places.config.clone()])
}

pub fn is_trusted(places: &Places) -> bool {
    let Some(project) = &places.project else { return false };
    if let Some(folder) = env::var_os(TRUSTS).filter(|folder| folder.is_empty() || Path::new(folder) == project) {
        return !folder.is_empty();
    }
    let (decisions, real) = (read_json(&places.config.join("trust.json")), project.canonicalize().unwrap_or_default());
    let nearest = real.ancestors().find_map(|folder| decisions[&*folder.to_string_lossy()].as_bool());
    nearest.unwrap_or_else(|| read_json(&places.config.join("settings.json"))["defaultProjectTrust"] == "always")
}

/// The skills that go with the settings in `folder`, strongest first. `shared` are the folders that may have `.agents`.
fn roots<'a>(folder: &Path, shared: impl Iterator<Item = &'a Path>, off: &mut Vec<Off>) -> Vec<SkillRoot> {
    let settings = read_json(&folder.join("settings.json"));
    let mut roots: Vec<SkillRoot> = named_folders(folder, &settings["skills"]).map(root).collect();
    off.extend(roots.iter().flat_map(|root| filter(&root.source.path, folder, &settings["skills"], false)));
    for base in [folder.to_owned()].into_iter().chain(shared.map(|folder| folder.join(".agents"))) {
        off.extend(filter(&base.join("skills"), &base, &settings["skills"], false));
        roots.push(root(base.join("skills")));
    }
    for package in settings["packages"].as_array().into_iter().flatten() {
        let Some(source) = package.as_str().or(package["source"].as_str()) else { continue };
        let base = package_folder(folder, source);
        let manifest = &read_json(&base.join("package.json"))["pi"];
        let folders = if manifest.is_object() { manifest["skills"].clone() } else { "skills".into() };
        off.extend(filter(&base, &base, &folders, false).into_iter().chain(filter(
            &base,
            &base,
            &package["skills"],
            true,
        )));
        roots.extend(named_folders(&base, &folders).map(|folder| root(folder).of_plugin(source)));
    }
    roots
}

fn root(folder: PathBuf) -> SkillRoot {
    SkillRoot::of_host(folder, DEPTH, Naming::Custom(name_skill))
}

fn name_skill(root: &SkillRoot, skill: &mut Skill) -> Result<(), &'static str> {
    root.ensure_outermost(&skill.path)?;
    if !strict_frontmatter(&skill.path).is_some_and(|keys| keys.contains_key("description")) {
        return Err("Pi does not load a skill without a description in valid YAML frontmatter");
    }
    set_id(skill, skill.manifest.name.clone());
    Ok(())
}

/// The entries of a list that are plain paths, rather than patterns.
fn named_folders(base: &Path, list: &Value) -> impl Iterator<Item = PathBuf> {
    let paths = strings(list).filter(|entry| !entry.starts_with(['!', '+', '-']) && !entry.contains(['*', '?']));
    paths.map(|path| base.join(expand_tilde(path.as_ref())).components().collect())
}

/// Turns off the skills in `folder` that `patterns` leave out.
fn filter(folder: &Path, base: &Path, patterns: &Value, selects: bool) -> Option<Off> {
    let (folder, base, patterns) = (folder.to_owned(), base.to_owned(), patterns.is_array().then(|| patterns.clone())?);
    Some(Off::Where(Box::new(move |skill| {
        let file = Path::new(skill.path);
        file.starts_with(&folder) && is_left_out(file, &base, &patterns, selects)
    })))
}

/// Among `patterns`, `!` excludes, `+` overrides that, and `-` overrides both. Where the list `selects`, its other
/// entries say what is included, and an empty one includes nothing.
pub fn is_left_out(file: &Path, base: &Path, patterns: &Value, selects: bool) -> bool {
    let names = file.ancestors().take(if file.ends_with("SKILL.md") { 2 } else { 1 });
    let spellings = names.flat_map(|it| [Some(it), it.strip_prefix(base).ok(), it.file_name().map(Path::new)]);
    let spellings: Vec<String> = spellings.flatten().map(|path| path.to_string_lossy().replace('\\', "/")).collect();
    let matches = |pattern: &str| {
        let pattern = WildMatch::new(pattern.trim_start_matches("./"));
        spellings.iter().any(|path| pattern.matches(path))
    };
    let has = |sign: char| strings(patterns).filter_map(|pattern| pattern.strip_prefix(sign)).any(matches);
    let mut included = strings(patterns).filter(|pattern| !pattern.starts_with(['!', '+', '-'])).peekable();
    let is_selected =
        !selects || strings(patterns).next().is_some() && (included.peek().is_none() || included.any(matches));
    has('-') || !has('+') && (has('!') || !is_selected)
}

/// Where Pi puts `npm:name@version`, or `git:host/path@ref` and the like. Any other source is a path.
fn package_folder(folder: &Path, source: &str) -> PathBuf {
    let unversioned =
        |name: &str| name.rsplit_once('@').map(|it| it.0).filter(|it| !it.is_empty()).unwrap_or(name).to_owned();
    if let Some(name) = source.strip_prefix("npm:") {
        return folder.join("npm/node_modules").join(unversioned(name));
    }
    match source.split_once("://").map(|(_, address)| address).or(source.strip_prefix("git:")) {
        Some(address) => {
            let address = unversioned(address.trim_start_matches("git@")).replace(':', "/");
            folder.join("git").join(address.trim_end_matches(".git"))
        }
        None => folder.join(expand_tilde(source.as_ref())).components().collect(),
    }
}
