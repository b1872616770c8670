//! All that a prompt needs besides the indexes, worked out when its conversation starts.

use std::fs;
use std::path::{Path, PathBuf};

use asf_core::catalog::{Layout, Source};
use asf_core::error::{Error, Result};
use asf_core::index::{Card, Facts};
use asf_core::route::Router;
use serde::{Deserialize, Serialize};

use super::config::Settings;
use super::files::{Durability, replace};

const FILE_NAME: &str = "view.json";

/// One host's view of the catalog from one project. It is a cache: one that cannot be read is made again.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct View {
    pub format: Format,
    /// With `pin` and `mute` as ids, and with what the host has turned off among the muted.
    pub settings: Settings,
    /// The folders whose skills the host loads by name.
    pub host_folders: Vec<Source>,
    /// The files in those folders that the host passes over.
    pub passed_over: Vec<PathBuf>,
    /// Whether a project's index lies beside the view.
    pub has_project_index: bool,
    /// Whether the user's own index is a layer, as it is when it has no sources to be read again.
    pub has_own_index: bool,
    /// Whether asf has taken skills out of the host's reach.
    pub hides_skills: bool,
    /// The ids of the tools that a request may be restricted to.
    pub restrictable: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub enum Format {
    #[default]
    #[serde(rename = "1")]
    One,
}

/// A router, and how to ask it.
pub struct Routing {
    pub router: Router,
    pub view: View,
}

/// A skill as it lies in an index.
pub struct Listed<'a> {
    pub id: &'a str,
    pub card: Card<'a>,
    pub is_manual_only: bool,
}

impl Routing {
    /// The skills of every layer, without parsing any.
    pub fn skills(&self) -> impl Iterator<Item = Listed<'_>> {
        self.router.layers().flat_map(|layer| {
            let is_manual_only = |at| layer.facts(at).has(Facts::MANUAL_ONLY);
            (0..layer.len()).map(move |at| Listed {
                id: layer.id(at),
                card: layer.card(at),
                is_manual_only: is_manual_only(at),
            })
        })
    }

    /// Those that the host itself loads.
    pub fn hosts_skills(&self) -> impl Iterator<Item = Listed<'_>> {
        self.skills().filter(|skill| self.view.is_hosts(skill.card.path.as_ref()))
    }

    pub fn is_muted(&self, id: &str) -> bool {
        self.view.settings.mute.iter().any(|muted| muted == id)
    }
}

impl View {
    pub fn load(dir: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(dir.join(FILE_NAME)).ok()?).ok()
    }

    pub fn save(&self, dir: &Path) -> Result<()> {
        let path = dir.join(FILE_NAME);
        let bytes = serde_json::to_vec(self).expect("a view has string keys");
        replace(&path, &bytes, Durability::Cache).map_err(Error::at(&path))
    }

    /// Whether the host itself loads the skill in this file.
    pub fn is_hosts(&self, file: &Path) -> bool {
        let holds = |folder: &Source| match (folder.layout, file.strip_prefix(&folder.path)) {
            (Layout::SkillFolders(depth), Ok(rest)) => rest.components().count() <= depth + 1,
            _ => false,
        };
        file.file_name().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"))
            && self.host_folders.iter().any(holds)
            && !self.passed_over.iter().any(|other| other == file)
    }
}
