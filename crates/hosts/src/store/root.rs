//! A folder or file that skills are read from: whose it is, what it holds, and how its entries are named.

use std::fs;
use std::path::{Path, PathBuf};

use asf_core::catalog::{Layout, Skill, Source};
use asf_core::text::one_line;
use serde::{Deserialize, Serialize};

use super::config::ConfiguredSource;

/// The id of a subagent type is its name after this, since a skill may have the same name.
pub const SUBAGENT_PREFIX: &str = "@";

/// A source, and what its host or its config says of it.
#[derive(Debug, Clone)]
pub struct SkillRoot {
    pub source: Source,
    pub naming: Naming,
    pub kind: Kind,
    pub origin: Origin,
    /// Whether the host offers its entries by name from the start of a conversation.
    pub loaded_by_host: bool,
    /// Files whose real path is outside this folder are left out.
    pub within: Option<PathBuf>,
    /// Unless it is empty, only the skills with these ids are taken.
    pub only: Vec<String>,
}

/// What an entry of the catalog is to its host.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A folder with a SKILL.md.
    Skill,
    /// A slash command.
    Command,
    /// A subagent type.
    Subagent,
    /// A skill that ships with the host. It competes in the ranking and is never suggested.
    Bundled,
    /// An MCP tool, a manifest or a note.
    Other,
}

/// Who put an entry into the catalog.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// It lies in one of the host's user-level or system folders, or ships with the host.
    Host,
    /// The plugin or extension with this name.
    Plugin(String),
    /// The package that `asf add` fetched from this URL.
    Package(String),
    Project,
    /// A source that the user gave to asf.
    User,
}

/// Where an entry's id comes from.
#[derive(Debug, Clone)]
pub enum Naming {
    /// The frontmatter's `id`, else the name of the folder or file.
    Own,
    Folder,
    /// The frontmatter's `name`.
    Name,
    /// The folder's name, for a skill of this subfolder of the project. If that id is taken, it is `subfolder:name`.
    Subfolder(String),
    /// The host's own rule, which calls [`set_id`]. An error says why the host does not load the file.
    Custom(fn(&SkillRoot, &mut Skill) -> Result<(), &'static str>),
}

impl From<Source> for SkillRoot {
    /// A source of the user's own.
    fn from(source: Source) -> Self {
        Self {
            source,
            naming: Naming::Own,
            kind: Kind::Other,
            origin: Origin::User,
            loaded_by_host: false,
            within: None,
            only: Vec::new(),
        }
    }
}

impl From<&ConfiguredSource> for SkillRoot {
    fn from(configured: &ConfiguredSource) -> Self {
        Self {
            origin: configured.package.clone().map_or(Origin::User, Origin::Package),
            within: configured.within.clone(),
            only: configured.only.clone(),
            ..Source { optional: true, ..Source::new(&configured.path) }.into()
        }
    }
}

impl SkillRoot {
    /// A host's folder, with skill folders at most `depth` levels down. It need not exist.
    pub fn of_host(path: PathBuf, depth: usize, naming: Naming) -> Self {
        let source = Source { path, layout: Layout::SkillFolders(depth), optional: true };
        Self { naming, kind: Kind::Skill, origin: Origin::Host, loaded_by_host: true, ..source.into() }
    }

    /// A host's folder of commands or subagent types, or one such file. It need not exist.
    pub fn of_prompts(path: PathBuf, kind: Kind, naming: Naming) -> Self {
        let source = Source { path, layout: Layout::Prompts, optional: true };
        Self { naming, kind, origin: Origin::Host, loaded_by_host: true, ..source.into() }
    }

    pub fn of_plugin(self, name: &str) -> Self {
        Self { origin: Origin::Plugin(one_line(name)), ..self }
    }

    /// The names that lead from the root to `file`. They are empty where the root is that file.
    pub fn names_to(&self, file: &Path) -> impl Iterator<Item = String> {
        let relative = file.strip_prefix(&self.source.path).unwrap_or(file);
        relative.iter().map(|name| one_line(&name.to_string_lossy()))
    }

    /// For a host that skips hidden folders.
    pub fn ensure_visible(&self, file: &Path) -> Result<(), &'static str> {
        let is_hidden = self.names_to(file).any(|name| name.starts_with('.'));
        if is_hidden { Err("the host does not look in hidden folders") } else { Ok(()) }
    }

    /// For a host that also looks no further once it has found a skill's folder.
    pub fn ensure_outermost(&self, file: &Path) -> Result<(), &'static str> {
        let mut outer = file.ancestors().skip(2).take_while(|folder| folder.starts_with(&self.source.path));
        if outer.any(|folder| folder.join("SKILL.md").is_file()) {
            return Err("the host does not look inside another skill's folder");
        }
        self.ensure_visible(file)
    }

    pub(super) fn name(&self, skill: &mut Skill) -> Result<(), &'static str> {
        match &self.naming {
            Naming::Own => {}
            Naming::Folder => set_id(skill, folder_name(skill)),
            Naming::Name => set_id(skill, skill.manifest.name.clone()),
            Naming::Subfolder(subfolder) => {
                set_id(skill, folder_name(skill));
                // A prompt that names the subfolder then finds its skills.
                skill.manifest.tags.push(subfolder.clone());
            }
            Naming::Custom(name) => return name(self, skill),
        }
        Ok(())
    }

    pub(super) fn admits(&self, file: &Path) -> bool {
        self.within.as_ref().is_none_or(|folder| fs::canonicalize(file).is_ok_and(|real| real.starts_with(folder)))
    }
}

impl Origin {
    pub fn plugin(&self) -> Option<&str> {
        match self {
            Self::Plugin(name) => Some(name),
            _ => None,
        }
    }
}

/// The name of the folder that holds the skill's file.
pub fn folder_name(skill: &Skill) -> String {
    one_line(&skill.path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy())
}

/// The old id stays as an alias, since other skills refer to it.
pub fn set_id(skill: &mut Skill, id: String) {
    if !id.is_empty() && id != skill.id() {
        skill.aliases.push(std::mem::replace(&mut skill.manifest.id, id));
    }
}
