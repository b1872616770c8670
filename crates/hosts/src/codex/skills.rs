//! Where Codex finds skills, what it calls them, and which of them it keeps from its model.

use std::path::{Path, PathBuf};

use asf_core::catalog::decode::read_text;
use asf_core::catalog::{Skill, frontmatter};
use asf_core::text::one_line;
use serde_json::Value;
use toml_edit::{DocumentMut, Item, TableLike};

use crate::lookup::{read_json, read_toml, strings, subfolders};
use crate::places::{Off, Places, Selector, Survey};
use crate::store::{Listed, Naming, SkillRoot, expand_tilde, set_id, up_to_repository};

/// As deep as Codex looks for skills.
const DEPTH: usize = 6;
const MAX_POLICY_BYTES: u64 = 1 << 20;
/// Where Codex unpacks the skills that it ships with, in its own folder.
const SYSTEM_SKILLS: &str = "skills/.system";
/// It also takes other hosts' plugins for its own.
const MANIFEST_FOLDERS: [&str; 3] = [".codex-plugin", ".claude-plugin", ".cursor-plugin"];

pub fn survey(places: &Places) -> Survey {
    let config = read_toml(&places.config.join("config.toml"));
    let mut user = vec![root(places.config.join("skills")), root(places.home.join(".agents/skills"))];
    user.extend(cfg!(unix).then(|| root("/etc/codex/skills".into())));
    user.extend(plugins(places, &config));
    let folders = places.project.iter().flat_map(|project| up_to_repository(project));
    let project = folders.flat_map(|folder| [".agents/skills", ".codex/skills"].map(|name| root(folder.join(name))));
    Survey { user, project: project.collect(), off: turned_off(places, &config), ..Survey::default() }
}

fn root(folder: PathBuf) -> SkillRoot {
    SkillRoot::of_host(folder, DEPTH, Naming::Custom(name_skill))
}

/// The frontmatter's name. `plugin:` goes in front if the file, with links resolved, lies anywhere below a plugin's
/// manifest. Codex lists namesakes side by side, so the name is kept apart from the id, which has to be unique.
fn name_skill(root: &SkillRoot, skill: &mut Skill) -> Result<(), &'static str> {
    let is_system = skill.path.ancestors().any(|folder| folder.ends_with(SYSTEM_SKILLS));
    if root.names_to(&skill.path).skip(is_system.into()).any(|name| name.starts_with('.')) {
        return Err("Codex does not look in hidden folders");
    }
    let real = skill.path.canonicalize().unwrap_or_else(|_| skill.path.clone());
    if let Some((folder, manifest)) = real.ancestors().skip(1).find_map(|folder| Some((folder, manifest_in(folder)?))) {
        let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
        let plugin = one_line(manifest["name"].as_str().unwrap_or(&folder_name));
        set_id(skill, skill.manifest.name.clone());
        skill.manifest.name = format!("{plugin}:{}", skill.manifest.name);
    }
    set_id(skill, skill.manifest.name.clone());
    Ok(())
}

fn manifest_in(folder: &Path) -> Option<Value> {
    MANIFEST_FOLDERS.into_iter().map(|name| read_json(&folder.join(name).join("plugin.json"))).find(Value::is_object)
}

fn is_off(table: &dyn TableLike) -> bool {
    table.get("enabled").and_then(Item::as_bool) == Some(false)
}

/// Only the user's config counts. A rule's `path` has to be that of the SKILL.md, not of its folder.
fn turned_off(places: &Places, config: &DocumentMut) -> Vec<Off> {
    let setting = |key: &str| config.get("skills")?.get(key);
    let switch = |rule: &dyn TableLike| {
        let text = |key| rule.get(key)?.as_str();
        let by_path = text("path").map(|path| Selector::File(places.config.join(expand_tilde(path.as_ref()))));
        Some((by_path.or_else(|| Some(Selector::Name(text("name")?.to_owned())))?, is_off(rule)))
    };
    let rules: Vec<&dyn TableLike> = match setting("config") {
        Some(Item::ArrayOfTables(tables)) => tables.iter().map(|table| table as _).collect(),
        Some(inline) => {
            inline.as_array().into_iter().flatten().filter_map(|it| Some(it.as_inline_table()? as _)).collect()
        }
        None => Vec::new(),
    };
    let mut off =
        vec![Off::Switches(rules.into_iter().filter_map(switch).collect()), Off::Where(Box::new(is_manual_only))];
    if setting("bundled").and_then(Item::as_table_like).is_some_and(is_off) {
        off.push(Off::Path(places.config.join(SYSTEM_SKILLS)));
    }
    off
}

fn is_manual_only(skill: &Listed<'_>) -> bool {
    let yaml = read_text(&Path::new(skill.path).with_file_name("agents").join("openai.yaml"), MAX_POLICY_BYTES);
    let policy = yaml.ok().and_then(|yaml| frontmatter::parse_yaml(&yaml, 1, &mut Vec::new()).shift_remove("policy"));
    policy.is_some_and(|policy| policy["allow_implicit_invocation"] == false)
}

/// The folders of the enabled plugins, each of which has its versions in `plugins/cache/<marketplace>/<plugin>/`.
fn plugins(places: &Places, config: &DocumentMut) -> Vec<SkillRoot> {
    let all = config.get("plugins").and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter);
    let roots = |(key, _): (&str, &Item)| {
        let (name, marketplace) = key.rsplit_once('@')?;
        let versions = subfolders(&places.config.join("plugins/cache").join(marketplace).join(name));
        let folder = versions.into_iter().max_by_key(|folder| version_rank(folder))?;
        let manifest = manifest_in(&folder)?;
        let listed: Vec<&str> = strings(&manifest["skills"]).collect();
        let relative = if listed.is_empty() { vec!["skills"] } else { listed };
        let roots = relative.into_iter().map(|relative| root(folder.join(relative).components().collect()));
        Some(roots.map(|root| root.of_plugin(manifest["name"].as_str().unwrap_or(name))).collect::<Vec<_>>())
    };
    all.filter(|(_, plugin)| !plugin.as_table_like().is_some_and(is_off)).filter_map(roots).flatten().collect()
}

/// The version `local` is loaded if there is one, and otherwise the highest. A release outranks its pre-releases.
fn version_rank(folder: &Path) -> (bool, Vec<Option<u64>>, bool) {
    let version = folder.file_name().unwrap_or_default().to_string_lossy();
    let numbers = version.split(['-', '+']).next().unwrap_or_default().split('.').map(|part| part.parse().ok());
    (version == "local", numbers.collect(), !version.contains('-'))
}
