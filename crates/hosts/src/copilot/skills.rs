//! Where Copilot CLI finds skills, which of them it accepts, and which the user has turned off.

use std::env;
use std::path::PathBuf;

use asf_core::catalog::Skill;
use serde_json::Value;

use crate::lookup::{read_json, strict_frontmatter, strings};
use crate::places::{Off, Places, Selector, Survey};
use crate::store::{Clash, Naming, SkillRoot, set_id, up_to_repository, up_to_repository_or_root};

const DEPTH: usize = 8;
const MANIFESTS: [&str; 4] =
    ["plugin.json", ".plugin/plugin.json", ".github/plugin/plugin.json", ".claude-plugin/plugin.json"];

pub fn survey(places: &Places) -> Survey {
    let settings = settings(places);
    let own = read_json(&places.config.join("settings.json"));
    let mut user = vec![root(places.config.join("skills"))];
    // A profile in another folder does not share these.
    user.extend((places.config == places.home.join(".copilot")).then(|| root(places.home.join(".agents/skills"))));
    user.extend(plugins(places, &settings));
    let of_variable = env::var("COPILOT_SKILLS_DIRS").unwrap_or_default();
    let added = of_variable.split(',').map(str::trim).chain(strings(&own["skillDirectories"]));
    user.extend(added.map(PathBuf::from).filter(|path| path.is_absolute()).map(root));

    let folders = places.project.iter().flat_map(|project| up_to_repository_or_root(project));
    // The search ends in the home folder, where `.claude` does not count.
    let of_home = folders.clone().any(|folder| folder == places.home).then_some([".github", ".agents"]);
    let of_home = of_home.into_iter().flatten().map(|name| places.home.join(name));
    let below_home = folders.take_while(|folder| *folder != places.home);
    let folders = below_home.flat_map(|folder| [".github", ".agents", ".claude"].map(|name| folder.join(name)));
    let project = folders.chain(of_home).map(|folder| root(folder.join("skills")));
    let disabled = settings.iter().flat_map(|file| strings(&file["disabledSkills"]));
    let off = Off::Switches(disabled.map(|name| (Selector::Name(name.to_owned()), true)).collect());
    Survey { user, project: project.collect(), clash: Clash::ProjectWins, off: vec![off], ..Survey::default() }
}

/// Strongest first.
pub fn settings(places: &Places) -> Vec<Value> {
    let repository = places.project.as_ref().and_then(|project| up_to_repository(project).last());
    let of_project = repository
        .into_iter()
        .flat_map(|root| ["settings.local.json", "settings.json"].map(|name| root.join(".github/copilot").join(name)));
    of_project.chain([places.config.join("settings.json")]).map(|file| read_json(&file)).collect()
}

fn root(folder: PathBuf) -> SkillRoot {
    SkillRoot::of_host(folder, DEPTH, Naming::Custom(name_skill))
}

fn name_skill(root: &SkillRoot, skill: &mut Skill) -> Result<(), &'static str> {
    root.ensure_outermost(&skill.path)?;
    strict_frontmatter(&skill.path).ok_or("Copilot CLI does not load a skill without valid YAML frontmatter")?;
    let name = &skill.manifest.name;
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.: ".contains(c);
    if !name.starts_with(|c: char| c.is_ascii_alphanumeric()) || !name.chars().all(is_allowed) {
        return Err("Copilot CLI does not load a skill with such a name");
    }
    set_id(skill, name.replace(' ', "-"));
    Ok(())
}

/// The folders of the plugins that are installed and on.
fn plugins(places: &Places, settings: &[Value]) -> Vec<SkillRoot> {
    let roots = |plugin: &Value| {
        let (name, folder) = (plugin["name"].as_str()?, PathBuf::from(plugin["cache_path"].as_str()?));
        let key = format!("{name}@{}", plugin["marketplace"].as_str().unwrap_or_default());
        let switch = settings.iter().find_map(|file| file["enabledPlugins"][&key].as_bool());
        switch.unwrap_or(plugin["enabled"] != false).then_some(())?;
        let manifest = MANIFESTS.iter().map(|file| read_json(&folder.join(file))).find(Value::is_object)?;
        let listed = manifest.get("skills").cloned().unwrap_or_else(|| "skills".into());
        Some(
            strings(&listed)
                .map(|path| root(folder.join(path).components().collect()).of_plugin(name))
                .collect::<Vec<_>>(),
        )
    };
    let state = read_json(&places.config.join("config.json"));
    state["installedPlugins"].as_array().into_iter().flatten().filter_map(roots).flatten().collect()
}
