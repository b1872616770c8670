//! All that a prompt needs besides the indexes, worked out when its conversation starts.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::config::Settings;
use super::files::{Durability, replace};
use crate::catalog::{Layout, Source};
use crate::error::{Error, Result};
use crate::index::Card;
use crate::route::Router;

const FILE_NAME: &str = "view.json";

/// One host's view of the catalog from one project. It is a cache: one that cannot be read is made again.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct View {
    pub format: Format,
    /// With `pin` and `mute` as ids, and with what the host has turned off among the muted.
    pub settings: Settings,
    /// The folders whose skills the host loads by name.
    pub host_folders: Vec<Source>,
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

impl Routing {
    /// The id and the card of each skill that the host itself loads.
    pub fn hosts_skills(&self) -> impl Iterator<Item = (&str, Card<'_>)> {
        let all = self.router.layers().flat_map(|layer| (0..layer.len()).map(|at| (layer.id(at), layer.card(at))));
        all.filter(|(_, card)| self.view.is_hosts(card.path.as_ref()))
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
    }
}
