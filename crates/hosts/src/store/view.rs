//! All that a prompt needs besides the indexes, worked out when its conversation starts.

use std::fs;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf, is_separator};
use std::time::Duration;

use asf_core::catalog::Layout;
use asf_core::error::{Error, Result};
use asf_core::index::Index;
use fnv::FnvHasher;
use serde::{Deserialize, Serialize};

use super::bundled::Bundled;
use super::config::Settings;
use super::files::{Durability, replace};
use super::root::{Kind, Origin, SkillRoot};

const FILE_NAME: &str = "view.json";
/// An unchanged view is written again this often, which shows that its project is still in use.
const REWRITTEN_AFTER: Duration = Duration::from_secs(24 * 3600);

/// One host's view of the catalog from one project. It is a cache: one that cannot be read is made again.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct View {
    pub format: Format,
    /// With ids in place of names, and with `off` among the muted.
    pub settings: Settings,
    /// The ids of what the user has turned off in the host, sorted.
    pub off: Vec<String>,
    /// The roots that exist, the host's first.
    pub roots: Vec<Root>,
    /// The files in the host's folders that it does not load.
    pub passed_over: Vec<String>,
    /// The project's languages, frameworks and dependencies.
    pub stack: Vec<String>,
    /// The root of the project's repository, or the project's folder outside one. The home folder is no project.
    pub project_folder: Option<String>,
    /// Whether a project's index lies beside the view.
    pub has_project_index: bool,
    /// Whether the user's own index is a layer, as it is when it has no sources to be read again.
    pub has_own_index: bool,
    /// Whether asf has taken skills out of the host's reach.
    pub hides_skills: bool,
    /// [`Config::notice`](super::Config::notice).
    #[serde(default)]
    pub notice: Option<String>,
    pub inputs: Inputs,
    /// The host's bundled skills. They are kept out of the router, so that nothing lists or counts them.
    #[serde(skip)]
    pub bundled: Bundled,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub enum Format {
    #[default]
    #[serde(rename = "2")]
    Two,
}

/// What a view keeps of a [`SkillRoot`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Root {
    /// Spelled as the index spells the paths of skills.
    pub path: String,
    pub layout: Layout,
    pub kind: Kind,
    pub origin: Origin,
    pub loaded_by_host: bool,
}

/// What a view was made from, so that a prompt can tell cheaply that it is out of date.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Inputs {
    /// The config files, whether they exist or not.
    files: Vec<String>,
    files_stamp: u32,
    /// The checksum of the user's index, which a conversation in another project may rebuild.
    pub index_checksum: u32,
    /// [`Recipe::stamp`](super::Recipe::stamp) of that index.
    pub recipe_stamp: u32,
}

impl View {
    pub fn load(dir: &Path) -> Option<Self> {
        serde_json::from_str(&fs::read_to_string(dir.join(FILE_NAME)).ok()?).ok()
    }

    pub fn save(&self, dir: &Path) -> Result<()> {
        let path = dir.join(FILE_NAME);
        let bytes = serde_json::to_vec(self).expect("a view has string keys");
        let age = || path.metadata().ok()?.modified().ok()?.elapsed().ok();
        if fs::read(&path).is_ok_and(|old| old == bytes) && age().is_some_and(|age| age < REWRITTEN_AFTER) {
            return Ok(());
        }
        replace(&path, &bytes, Durability::Cache).map_err(Error::at(&path))
    }

    /// Whether the host itself offers the skill, command or subagent type in this file by name.
    pub fn loaded_by_host(&self, file: &Path) -> bool {
        let file = file.to_string_lossy();
        self.root_of(&file).is_some_and(|root| root.loaded_by_host) && !self.passed_over.iter().any(|it| *it == file)
    }

    /// Whether the user has given asf skills that the host knows nothing of.
    pub fn has_added_sources(&self) -> bool {
        self.roots.iter().any(|root| !root.loaded_by_host && matches!(root.origin, Origin::Package(_) | Origin::User))
    }

    pub fn root_of(&self, file: &str) -> Option<&Root> {
        self.roots.iter().find(|root| root.holds(file))
    }
}

impl From<&SkillRoot> for Root {
    fn from(root: &SkillRoot) -> Self {
        Self {
            path: root.source.path.components().collect::<PathBuf>().to_string_lossy().into_owned(),
            layout: root.source.layout,
            kind: root.kind,
            origin: root.origin.clone(),
            loaded_by_host: root.loaded_by_host,
        }
    }
}

impl Root {
    pub fn holds(&self, file: &str) -> bool {
        let rest = file.strip_prefix(&self.path).filter(|rest| rest.is_empty() || rest.starts_with(is_separator));
        rest.is_some_and(|rest| match self.layout {
            Layout::Anything | Layout::Prompts => true,
            Layout::SkillFolders(depth) => is_skill_file(rest) && rest.matches(is_separator).count() <= depth + 1,
        })
    }
}

impl Inputs {
    /// Notes the state of `files`.
    pub fn watching(files: &[PathBuf]) -> Self {
        let files: Vec<String> = files.iter().map(|file| file.to_string_lossy().into_owned()).collect();
        Self { files_stamp: stamp(&files), files, ..Self::default() }
    }

    /// Whether the config, `user_index` and asf's way of indexing are all as they were.
    pub fn are_unchanged(&self, user_index: &Index) -> bool {
        user_index.checksum() == self.index_checksum && stamp(&self.files) == self.files_stamp
    }
}

pub(super) fn is_skill_file(path: &str) -> bool {
    path.rsplit(is_separator).next().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"))
}

/// Every prompt runs this. `crc32fast` would first ask the processor for its features, which is slow in a virtual machine.
fn stamp(files: &[String]) -> u32 {
    let mut hasher = FnvHasher::with_key(asf_core::catalog::INDEXER_STAMP.into());
    for metadata in files.iter().map(|file| fs::metadata(file).ok()) {
        metadata.as_ref().map(|metadata| (metadata.len(), metadata.modified().ok())).hash(&mut hasher);
        // A store of dotfiles may give every version of a file the same modification time.
        #[cfg(unix)]
        metadata.as_ref().map(std::os::unix::fs::MetadataExt::ino).hash(&mut hasher);
    }
    hasher.finish() as u32
}
