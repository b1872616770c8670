//! Where Codex finds skills, and which of them it keeps from its model.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use asf_core::catalog::decode::read_text;
use asf_core::catalog::{Skill, frontmatter};
use toml_edit::{DocumentMut, Item, TableLike};

use crate::lookup::{read_toml, subfolders};
use crate::places::{Off, Places, Survey};
use crate::store::{Naming, SkillRoot, expand_tilde, set_id, up_to_repository};

/// As deep as Codex looks for skills.
const DEPTH: usize = 6;
const MAX_POLICY_BYTES: u64 = 1 << 20;

pub fn survey(places: &Places) -> Survey {
    let root = |folder: PathBuf| SkillRoot::of_host(folder.join("skills"), DEPTH, Naming::Name);
    let config = read_toml(&places.config.join("config.toml"));
    let mut user = vec![root(places.config.clone()), root(places.home.join(".agents"))];
    user.extend(cfg!(unix).then(|| root("/etc/codex".into())));
    user.extend(plugins(places, &config));
    let folders = places.project.iter().flat_map(|project| up_to_repository(project));
    let project = folders.flat_map(|folder| [".agents", ".codex"].map(|name| root(folder.join(name)))).collect();
    Survey { user, project, off: turned_off(places, &config), ..Survey::default() }
}

fn name_in_plugin(root: &SkillRoot, skill: &mut Skill) -> Result<(), &'static str> {
    set_id(skill, format!("{}:{}", root.origin.plugin().unwrap_or_default(), skill.manifest.name));
    Ok(())
}

fn is_off(table: &dyn TableLike) -> bool {
    table.get("enabled").and_then(Item::as_bool) == Some(false)
}

/// Only the user's config counts, and of its rules for one name or path the last.
fn turned_off(places: &Places, config: &DocumentMut) -> Vec<Off> {
    let setting = |key: &str| config.get("skills")?.get(key);
    let rules = || (0..).map_while(|at| setting("config")?.get(at)?.as_table_like());
    let off_by = |key| {
        let last: BTreeMap<_, _> = rules().filter_map(|rule| Some((rule.get(key)?.as_str()?, is_off(rule)))).collect();
        last.into_iter().filter_map(|(selector, is_off)| is_off.then_some(selector))
    };
    let bundled = setting("bundled").and_then(Item::as_table_like).is_some_and(is_off);
    (off_by("path").map(|path| Off::Path(expand_tilde(path.as_ref()))))
        .chain(off_by("name").map(|name| Off::Namesakes(name.to_owned())))
        .chain(bundled.then(|| Off::Path(places.config.join("skills/.system"))))
        .chain([Off::Where(|skill| is_manual_only(skill.card.path.as_ref()))])
        .collect()
}

fn is_manual_only(skill_file: &Path) -> bool {
    let yaml = read_text(&skill_file.with_file_name("agents").join("openai.yaml"), MAX_POLICY_BYTES);
    let policy = yaml.ok().and_then(|yaml| frontmatter::parse_yaml(&yaml, 1, &mut Vec::new()).shift_remove("policy"));
    policy.is_some_and(|policy| policy["allow_implicit_invocation"] == false)
}

/// Each enabled plugin's newest version in `plugins/cache/<marketplace>/<plugin>/`.
fn plugins(places: &Places, config: &DocumentMut) -> Vec<SkillRoot> {
    let all = config.get("plugins").and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter);
    let root = |(key, _): (&str, &Item)| {
        let (name, marketplace) = key.rsplit_once('@')?;
        let versions = subfolders(&places.config.join("plugins/cache").join(marketplace).join(name));
        let root =
            versions.into_iter().max_by_key(|folder| folder.metadata().and_then(|found| found.modified()).ok())?;
        Some(SkillRoot::of_host(root.join("skills"), DEPTH, Naming::Custom(name_in_plugin)).of_plugin(name))
    };
    all.filter(|(_, plugin)| !plugin.as_table_like().is_some_and(is_off)).filter_map(root).collect()
}
