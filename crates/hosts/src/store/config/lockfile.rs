//! The lockfile, which pins each git source to a commit, and the folder that each pinned package lies in.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use asf_core::catalog::decode::read_text;
use serde::{Deserialize, Serialize};

use super::source::{Remote, SourceEntry};
use crate::store::files::stable_hash;

const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 32 << 20;
/// The digits of the commit and of the contents' hash in a folder's name, which every hint for its skills repeats.
const SHORT_COMMIT: usize = 10;
const SHORT_KEY: usize = 8;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lockfile {
    format: u32,
    pub packages: Vec<Package>,
}

/// The skills that were taken from one commit of a git source.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Package {
    #[serde(flatten)]
    pub remote: Remote,
    /// The skills that the config asked for. Empty means all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requested: Vec<String>,
    pub commit: String,
    /// Sorted by id, then by path.
    pub skills: Vec<LockedSkill>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LockedSkill {
    pub id: String,
    /// Its folder or its file within the repository, with `/` between the parts. The root is `.`.
    pub path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    pub hash: String,
}

/// The part of asf's folder `dir` that holds fetched packages.
pub fn packages_dir(dir: &Path) -> PathBuf {
    dir.join("packages")
}

impl Default for Lockfile {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl Lockfile {
    pub fn new(packages: Vec<Package>) -> Self {
        Self { format: FORMAT, packages }
    }

    /// A missing file pins nothing.
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        match read_text(path, MAX_BYTES) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            text => text.map_err(Into::into).and_then(|text| Self::parse(&text)),
        }
        .with_context(|| path.display().to_string())
    }

    pub fn package(&self, url: &str) -> Option<&Package> {
        self.packages.iter().find(|package| package.remote.url == url)
    }

    fn parse(text: &str) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let damaged = "this lockfile is damaged; restore it, or delete it and run `asf update`";
        let Header { format } = serde_json::from_str(text).context(damaged)?;
        ensure!(format <= FORMAT, "this lockfile has format {format}, and this asf reads {FORMAT}; upgrade asf");
        let lockfile: Self = serde_json::from_str(text).context(damaged)?;
        lockfile.packages.iter().try_for_each(Package::check).context(damaged)?;
        Ok(lockfile)
    }
}

impl Package {
    /// Whether this was resolved from `entry` as the config now has it.
    pub fn pins(&self, entry: &SourceEntry) -> bool {
        entry.location.remote() == Some(&self.remote) && entry.skills == self.requested
    }

    /// Where its skills lie in asf's folder `dir`. Other contents get another folder, so none changes while it is read.
    pub fn folder(&self, dir: &Path) -> PathBuf {
        let contents: String = self.skills.iter().flat_map(|skill| [&skill.path, "\0", &skill.hash, "\0"]).collect();
        let key = stable_hash(self.remote.name() + "\0" + &contents);
        packages_dir(dir).join(format!("{}-{}", self.short_commit(), &key[..SHORT_KEY])).join(self.remote.name())
    }

    /// Whether [`Package::folder`] could have given this name to an entry of [`packages_dir`].
    pub fn is_folder_name(name: &str) -> bool {
        let is_hex = |part: &str, length| part.len() == length && part.bytes().all(|byte| byte.is_ascii_hexdigit());
        name.split_once('-').is_some_and(|(commit, key)| is_hex(commit, SHORT_COMMIT) && is_hex(key, SHORT_KEY))
    }

    pub fn short_commit(&self) -> &str {
        &self.commit[..SHORT_COMMIT]
    }

    /// A lockfile may come from a stranger, and its values become paths and arguments of git.
    fn check(&self) -> anyhow::Result<()> {
        Remote::new(&self.remote.url, self.remote.reference.as_deref())
            .map_err(|problem| anyhow::anyhow!("it {problem}"))?;
        let is_commit = self.commit.len() == 40 && self.commit.bytes().all(|byte| byte.is_ascii_hexdigit());
        ensure!(is_commit, "{:?} is not a full commit id", self.commit);
        for LockedSkill { path, .. } in &self.skills {
            ensure!(path == "." || Self::is_safe_path(path), "the path {path:?} leads out of its package");
        }
        Ok(())
    }

    /// Whether a path from a repository stays below the folder that it is joined to, on every platform, and does
    /// not make that folder a git repository.
    pub fn is_safe_path(path: &str) -> bool {
        path.split('/').all(|part| {
            // Windows ignores dots and spaces at the end of a name.
            let name = part.trim_end_matches(['.', ' ']);
            !name.is_empty() && !name.eq_ignore_ascii_case(".git") && !name.contains(['\\', ':'])
        })
    }
}
