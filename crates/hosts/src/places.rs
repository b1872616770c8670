//! The folders that a host works from, and what is found there.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::Host;
use crate::store::{Clash, Listed, SkillRoot, cache_dir, stable_hash};

/// Where one host runs.
#[derive(Debug, Clone)]
pub struct Places {
    pub home: PathBuf,
    /// [`Host::config_dir`].
    pub config: PathBuf,
    /// The folder that the host was started in.
    pub project: Option<PathBuf>,
}

/// A host's skills.
#[derive(Default)]
pub struct Survey {
    /// Strongest first.
    pub user: Vec<SkillRoot>,
    /// Strongest first.
    pub project: Vec<SkillRoot>,
    pub clash: Clash,
    pub off: Vec<Off>,
    /// Whether the host distrusts the project, so that no source in it may be read.
    pub is_untrusted: bool,
    /// Whether the host passes over a SKILL.md whose frontmatter has no name or no description.
    pub needs_both_keys: bool,
    /// Whether the user has never run the host, so that it offers nothing even where it would find skills.
    pub is_absent: bool,
}

/// A rule of the host's that keeps skills from its model. It never reaches a source that only asf reads.
pub enum Off {
    /// The entry with exactly this id, unless it is a plugin's.
    Id(String),
    /// The entry that answers to this name, in any letter case.
    Name(String),
    /// Rules that turn skills off (true) or on again (false). The last one that selects a skill decides.
    Switches(Vec<(Selector, bool)>),
    /// The skills and commands whose ids start so.
    Prefix(String),
    /// Those in this file or folder.
    Path(PathBuf),
    /// Those that pass this test.
    Where(Box<Test>),
}

pub type Test = dyn Fn(&Listed<'_>) -> bool;

#[derive(Debug)]
pub enum Selector {
    /// Every skill with this `name` in its manifest.
    Name(String),
    File(PathBuf),
}

impl Places {
    pub fn new(host: &dyn Host, project: Option<PathBuf>) -> anyhow::Result<Self> {
        let home = env::home_dir().filter(|home| home.is_absolute()).context("no home folder; set HOME")?;
        Ok(Self { config: host.config_dir(&home), home, project })
    }

    /// With the working directory as the project.
    pub fn here(host: &dyn Host) -> anyhow::Result<Self> {
        Self::new(host, env::current_dir().ok())
    }

    pub fn without_project(&self) -> Self {
        Self { project: None, ..self.clone() }
    }

    pub fn project_or_home(&self) -> &Path {
        self.project.as_deref().unwrap_or(&self.home)
    }

    pub fn in_project(&self, relative: &str) -> Option<PathBuf> {
        Some(self.project.as_ref()?.join(relative))
    }

    /// Where the host's index lies in asf's folder `dir`. Each of a user's profiles has its own.
    pub(super) fn cache(&self, host: &dyn Host, dir: &Path) -> PathBuf {
        cache_dir(dir).join(format!("{}-{}", host.name(), path_key(&self.config)))
    }
}

/// A file name that stands for `path`, however its separators are written.
pub fn path_key(path: &Path) -> String {
    stable_hash(path.components().collect::<PathBuf>().as_os_str().as_encoded_bytes())
}
