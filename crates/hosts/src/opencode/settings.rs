//! What OpenCode's settings and variables say: where its skills are, which it denies, and its MCP servers.

use std::env;
use std::path::{Path, PathBuf};

use asf_core::catalog::Skill;
use asf_core::catalog::json::parse_lenient;
use serde_json::{Value, json};
use wildmatch::WildMatch;

use super::OpenCode;
use crate::install::is_same_file;
use crate::lookup::{entries, folder_from_env, read_json, strings};
use crate::mcp::{Object, Rules, read_existing};
use crate::places::{Off, Places, Survey};
use crate::shim::is_denied;
use crate::store::{Clash, Naming, SkillRoot, expand_tilde, set_id, up_to_repository_or_root};

const DEPTH: usize = 8;
/// Strongest first.
const FILES: [&str; 2] = ["opencode.jsonc", "opencode.json"];
/// With this, OpenCode reads neither a project's settings nor its `.opencode`.
pub const IGNORES_PROJECT: &str = "OPENCODE_DISABLE_PROJECT_CONFIG";

pub fn survey(places: &Places) -> Survey {
    let settings: Vec<Value> = files(places).iter().map(|file| read_json(file)).collect();
    let mut user: Vec<SkillRoot> = user_folders(places).flat_map(own_roots).chain(shared_roots(&places.home)).collect();
    let own = |folder: &Path| own_roots(folder.join(".opencode")).into_iter().filter(|_| !is_set(IGNORES_PROJECT));
    let mut project: Vec<SkillRoot> =
        project_folders(places).flat_map(|folder| own(folder).chain(shared_roots(folder))).collect();
    // A stronger file's list replaces a weaker one's.
    let listed = files(places).into_iter().zip(&settings).find(|(_, file)| file["skills"]["paths"].is_array());
    if let Some((file, contents)) = listed {
        let is_user_level = user_folders(places).any(|folder| file.parent() == Some(&folder));
        for path in strings(&contents["skills"]["paths"]).map(|path| expand_tilde(path.as_ref())) {
            let roots = if is_user_level && path.is_absolute() { &mut user } else { &mut project };
            roots.push(root(places.project_or_home().join(path).components().collect(), name_visible_skill));
        }
    }
    // OpenCode has no fixed order for namesakes. The user's has won wherever that was tried.
    Survey { user, project, clash: Clash::UserWins, off: denied(&settings).into_iter().collect(), ..Survey::default() }
}

/// Strongest first.
pub fn files(places: &Places) -> Vec<PathBuf> {
    let inside = |folder: &Path| FILES.map(|name| folder.join(name));
    let mut files: Vec<PathBuf> = plugin_folders(places).iter().skip(1).rev().flat_map(|it| inside(it)).collect();
    files.extend(project_folders(places).filter(|_| !is_set(IGNORES_PROJECT)).flat_map(inside));
    files.extend(folder_from_env("OPENCODE_CONFIG"));
    files.extend(inside(&places.config).into_iter().chain([places.config.join("config.json")]));
    files.retain(|file| file.is_file());
    files
}

/// The folders from which it loads plugins and settings, weakest first.
pub fn plugin_folders(places: &Places) -> Vec<PathBuf> {
    let of_project = project_folders(places).filter(|folder| *folder != places.home && !is_set(IGNORES_PROJECT));
    let hidden = of_project.chain([places.home.as_path()]).map(|folder| folder.join(".opencode"));
    [places.config.clone()].into_iter().chain(hidden).chain(folder_from_env("OPENCODE_CONFIG_DIR")).collect()
}

pub fn is_set(variable: &str) -> bool {
    env::var(variable).is_ok_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
}

/// Its servers lie under `mcp`, with the program first in `command`, and with `{env:NAME}` for a variable.
pub fn mcp_rules(file: &Path, contents: &Object) -> anyhow::Result<Option<Rules>> {
    let is_named = FILES.iter().chain(&["opencode/config.json"]).any(|name| file.ends_with(name));
    let belongs_to_host = is_named || folder_from_env("OPENCODE_CONFIG").is_some_and(|own| own == file);
    let Some(servers) = contents.get("mcp").filter(|_| belongs_to_host) else { return Ok(None) };
    let usual = |(name, entry): (&String, &Value)| {
        let mut entry: Value =
            serde_json::from_str(&entry.to_string().replace("{env:", "${")).ok().filter(Value::is_object)?;
        let mut words = strings(&entry["command"]);
        let (program, arguments) = (json!(words.next()), json!(words.collect::<Vec<_>>()));
        (entry["command"], entry["args"], entry["env"]) = (program, arguments, entry["environment"].clone());
        Some((name.clone(), entry))
    };
    let stronger = files(&Places::here(&OpenCode)?).into_iter().take_while(|other| !is_same_file(other, file));
    let in_usual_place =
        |mut settings: Object| Object::from_iter(settings.remove("mcp").map(|servers| ("mcpServers".into(), servers)));
    let other_scopes = read_existing(stronger)?.into_iter().map(in_usual_place).collect();
    Ok(Some(Rules { more_servers: entries(servers).filter_map(usual).collect(), other_scopes, ..Rules::default() }))
}

fn user_folders(places: &Places) -> impl Iterator<Item = PathBuf> {
    folder_from_env("OPENCODE_CONFIG_DIR").into_iter().chain([places.home.join(".opencode"), places.config.clone()])
}

fn project_folders(places: &Places) -> impl Iterator<Item = &Path> {
    places.project.iter().flat_map(|project| up_to_repository_or_root(project))
}

fn own_roots(folder: PathBuf) -> [SkillRoot; 2] {
    ["skills", "skill"].map(|name| root(folder.join(name), name_visible_skill))
}

/// The folders of other hosts, in which it also reads hidden folders.
fn shared_roots(folder: &Path) -> Vec<SkillRoot> {
    let reads_claudes = !is_set("OPENCODE_DISABLE_CLAUDE_CODE") && !is_set("OPENCODE_DISABLE_CLAUDE_CODE_SKILLS");
    let names = [".agents"].into_iter().chain(reads_claudes.then_some(".claude"));
    let names = names.filter(|_| !is_set("OPENCODE_DISABLE_EXTERNAL_SKILLS"));
    names.map(|name| root(folder.join(name).join("skills"), name_skill)).collect()
}

fn root(folder: PathBuf, name: fn(&SkillRoot, &mut Skill) -> Result<(), &'static str>) -> SkillRoot {
    SkillRoot::of_host(folder, DEPTH, Naming::Custom(name))
}

fn name_skill(_: &SkillRoot, skill: &mut Skill) -> Result<(), &'static str> {
    if skill.lacks_a_key {
        return Err("OpenCode does not list a skill without a name and a description");
    }
    set_id(skill, skill.manifest.name.clone());
    Ok(())
}

fn name_visible_skill(root: &SkillRoot, skill: &mut Skill) -> Result<(), &'static str> {
    root.ensure_visible(&skill.path)?;
    name_skill(root, skill)
}

/// A permission is one verdict, or one for each pattern. `tools` is the older way to say it, and the weaker.
fn denied(of_files: &[Value]) -> Option<Off> {
    let inline = |variable| parse_lenient(&env::var(variable).unwrap_or_default()).unwrap_or_default();
    let of_variables = [inline("OPENCODE_CONFIG_CONTENT"), json!({"permission": inline("OPENCODE_PERMISSION")})];
    let weakest_first = || of_files.iter().rev().chain(&of_variables);
    let tools = weakest_first().filter_map(|settings| settings["tools"]["skill"].as_bool());
    let mut rules: Vec<(WildMatch, bool)> = tools.map(|is_on| (WildMatch::new("*"), !is_on)).collect();
    for (tool, verdicts) in weakest_first().flat_map(|settings| by_pattern(&settings["permission"])) {
        let verdicts = by_pattern(verdicts).filter(|_| tool == "skill" || tool == "*");
        rules.extend(verdicts.map(|(pattern, verdict)| (WildMatch::new(pattern), verdict == "deny")));
    }
    (!rules.is_empty()).then(|| Off::Where(Box::new(move |skill| is_denied(&rules, skill.id))))
}

fn by_pattern(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let each = entries(value).map(|(pattern, value)| (pattern.as_str(), value));
    value.is_string().then_some(("*", value)).into_iter().chain(each)
}
