//! What a caller knows besides the prompt.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf, is_separator};

use super::library::{Library, SkillNumber};
use crate::index::CardField;

/// The project and the conversation that a task belongs to. Every part is optional.
///
/// With an empty task and a [path](Self::path) or a [command](Self::command), a query asks which skills apply to
/// that action. It is answered only when asf is sure.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub struct Context {
    pub(super) stack: Vec<String>,
    pub(super) project_folder: Option<PathBuf>,
    pub(super) last_reply: String,
    pub(super) loaded: Vec<String>,
    pub(super) usage: BTreeMap<String, u32>,
    pub(super) path: Option<String>,
    pub(super) command: Option<String>,
}

impl Context {
    /// A context that says nothing.
    pub const fn new() -> Self {
        Self {
            stack: Vec::new(),
            project_folder: None,
            last_reply: String::new(),
            loaded: Vec::new(),
            usage: BTreeMap::new(),
            path: None,
            command: None,
        }
    }

    /// The project's languages, frameworks and dependencies, such as `python` and `fastapi`. A skill for another
    /// stack then has to be asked for.
    pub fn stack(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { stack: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// The project's folder. Skills whose files are inside it are the project's own, and beat generic ones.
    pub fn project_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { project_folder: Some(folder.into().components().collect()), ..self }
    }

    /// The agent's last reply, which explains a bare "yes". Only its last few hundred characters are read.
    pub fn last_reply(self, text: impl Into<String>) -> Self {
        Self { last_reply: text.into(), ..self }
    }

    /// The ids of the skills that this conversation has loaded, oldest first.
    pub fn loaded(self, ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { loaded: ids.into_iter().map(Into::into).collect(), ..self }
    }

    /// How often each skill has been used, by id.
    pub fn usage(self, counts: impl IntoIterator<Item = (impl Into<String>, u32)>) -> Self {
        Self { usage: counts.into_iter().map(|(id, count)| (id.into(), count)).collect(), ..self }
    }

    /// The file that the agent is about to read or edit: absolute, or relative to the project's folder.
    pub fn path(self, path: impl Into<String>) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    /// The shell command that the agent is about to run.
    pub fn command(self, command: impl Into<String>) -> Self {
        Self { command: Some(command.into()), ..self }
    }

    pub(super) fn has_action(&self) -> bool {
        self.path.is_some() || self.command.is_some()
    }

    pub(super) fn owns(&self, library: &Library, skill: SkillNumber) -> bool {
        // The index spells its paths as `components` does too, and comparing bytes is much quicker than comparing paths.
        let Some(folder) = &self.project_folder else { return false };
        let folder = match folder.as_os_str().as_encoded_bytes() {
            [root @ .., last] if is_separator((*last).into()) => root,
            folder => folder,
        };
        let rest = library.card_bytes(skill, CardField::Path).strip_prefix(folder);
        rest.and_then(<[u8]>::first).is_some_and(|&next| is_separator(next.into()))
    }

    /// `services/api/` for a skill in the project's `services/api/.claude/skills`, and empty for any other.
    pub(super) fn subfolder_of(&self, library: &Library, skill: SkillNumber) -> String {
        if !self.owns(library, skill) {
            return String::new();
        }
        let mut path = self.relative(library.card_field(skill, CardField::Path));
        path.truncate(path.find("/.").filter(|_| !path.starts_with('.')).map_or(0, |slash| slash + 1));
        path
    }

    /// With forward slashes as globs are written, without `.` and `..`, and from the project's folder if it is inside.
    pub(super) fn relative(&self, path: &str) -> String {
        let inside =
            self.project_folder.as_ref().and_then(|project| Path::new(path).strip_prefix(project).ok()?.to_str());
        let mut parts = Vec::new();
        for part in inside.unwrap_or(path).split(['/', '\\']) {
            match (part, parts.last()) {
                (".", _) | ("", Some(_)) => {}
                ("..", Some(&last)) if last != ".." => _ = parts.pop(),
                _ => parts.push(part),
            }
        }
        parts.join("/")
    }
}
