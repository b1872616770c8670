//! What Claude Code calls a skill, a command or a subagent type. A plugin's have `plugin:` in front.

use std::path::PathBuf;

use asf_core::catalog::{Format, Skill};

use crate::store::{Kind, Naming, SUBAGENT_PREFIX, SkillRoot, folder_name, set_id};

pub fn skills_in(folder: PathBuf) -> SkillRoot {
    SkillRoot::of_host(folder, 1, Naming::Custom(name_skill))
}

/// A plugin that is one skill. Its folder may be named after its version, so the frontmatter names it.
pub fn only_skill_in(folder: PathBuf) -> SkillRoot {
    SkillRoot::of_host(folder, 0, Naming::Custom(name_only_skill))
}

pub fn commands_in(path: PathBuf) -> SkillRoot {
    SkillRoot::of_prompts(path, Kind::Command, Naming::Custom(name_command))
}

pub fn subagents_in(path: PathBuf) -> SkillRoot {
    SkillRoot::of_prompts(path, Kind::Subagent, Naming::Custom(name_subagent))
}

fn name_skill(root: &SkillRoot, skill: &mut Skill) -> Result<(), &'static str> {
    set_id(skill, qualified(root, [folder_name(skill)]));
    Ok(())
}

fn name_only_skill(root: &SkillRoot, skill: &mut Skill) -> Result<(), &'static str> {
    set_id(skill, qualified(root, [skill.manifest.name.clone()]));
    Ok(())
}

/// `git/sync.md` is `git:sync`, and so is `git/sync/SKILL.md`.
fn name_command(root: &SkillRoot, command: &mut Skill) -> Result<(), &'static str> {
    check_extension(command)?;
    let is_file = command.format != Format::Folder;
    if is_file && command.lacks_a_key && root.origin.plugin().is_some() {
        return Err("Claude Code offers a plugin's command to its model only if it has a `description`");
    }
    let mut names = folders_to(root, command);
    if is_file {
        command.manifest.name = command.id().to_owned();
        names.push(command.id().to_owned());
    } else if names.is_empty() {
        names.push(folder_name(command));
    }
    set_id(command, qualified(root, names));
    Ok(())
}

/// The frontmatter names it. In a plugin, its folders count too, and the file's name stands in for a missing one.
fn name_subagent(root: &SkillRoot, subagent: &mut Skill) -> Result<(), &'static str> {
    check_extension(subagent)?;
    let mut names = Vec::new();
    if root.origin.plugin().is_some() {
        names = folders_to(root, subagent);
    } else if subagent.lacks_a_key || subagent.manifest.name.is_empty() {
        return Err("Claude Code loads a subagent type only if it has a `name` and a `description`");
    }
    if subagent.manifest.name.is_empty() {
        subagent.manifest.name = subagent.id().to_owned();
    }
    names.push(subagent.manifest.name.clone());
    let name = qualified(root, names);
    set_id(subagent, format!("{SUBAGENT_PREFIX}{name}"));
    subagent.aliases.push(name);
    Ok(())
}

fn check_extension(entry: &Skill) -> Result<(), &'static str> {
    let is_read = entry.path.extension().is_some_and(|extension| extension == "md");
    if is_read { Ok(()) } else { Err("Claude Code reads only files that end in `.md`") }
}

fn folders_to(root: &SkillRoot, entry: &Skill) -> Vec<String> {
    let mut names: Vec<String> = root.names_to(&entry.path).collect();
    names.pop();
    names
}

fn qualified(root: &SkillRoot, names: impl IntoIterator<Item = String>) -> String {
    root.origin.plugin().map(str::to_owned).into_iter().chain(names).collect::<Vec<_>>().join(":")
}
