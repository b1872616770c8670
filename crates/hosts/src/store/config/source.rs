//! The entries of a config's `sources`, and the folders that they stand for.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde::{Deserialize, Serialize};

use super::lockfile::Package;

/// The transports that git may use. Its remote helpers, such as `ext::`, can run any command.
const SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];

/// A source as a config file names it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SourceEntry {
    pub location: Location,
    /// The skills to take from it. Empty means all.
    pub skills: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Location {
    /// A folder or a file. A relative path starts at the config file.
    Path(String),
    Git(Remote),
}

/// A git repository, with the branch, tag or commit to follow.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Remote {
    #[serde(rename = "git")]
    pub url: String,
    /// None means the default branch.
    #[serde(rename = "ref", default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
}

/// A folder or file that the config adds to the catalog.
#[derive(Debug, Clone, PartialEq)]
pub struct ConfiguredSource {
    pub path: PathBuf,
    /// Files whose real path is outside this folder are left out.
    pub within: Option<PathBuf>,
    /// The ids of the skills to take from it. Empty means all.
    pub only: Vec<String>,
    /// The URL that it was fetched from, if it is a package.
    pub package: Option<String>,
}

impl Location {
    /// A git URL with an optional `#ref`, or else a path.
    pub fn parse(text: &str) -> Result<Self, String> {
        let before_path = text.split(['/', '\\']).next().unwrap_or_default();
        let is_scp_like = before_path.split_once(':').is_some_and(|(host, _)| host.contains('@'));
        if is_scp_like || before_path.contains("::") || text.contains("://") {
            Remote::parse(text).map(Self::Git)
        } else {
            Ok(Self::Path(text.to_owned()))
        }
    }

    pub fn remote(&self) -> Option<&Remote> {
        match self {
            Self::Git(remote) => Some(remote),
            Self::Path(_) => None,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.fmt(f),
            Self::Git(remote) => remote.fmt(f),
        }
    }
}

impl Remote {
    /// `URL` or `URL#ref`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (url, reference) = text.split_once('#').map_or((text, None), |(url, reference)| (url, Some(reference)));
        Self::new(url, reference)
    }

    /// Refuses what git would take for an option, a command or a refspec.
    pub fn new(url: &str, reference: Option<&str>) -> Result<Self, String> {
        let (scheme, address) = url.split_once("://").unwrap_or((SCHEMES[0], url));
        let names_helper = url.split(['/', '[']).next().is_some_and(|start| start.contains("::"));
        if url.is_empty()
            || address.starts_with('-')
            || url.contains(char::is_control)
            || names_helper
            || !SCHEMES.contains(&scheme)
        {
            return Err(format!("names {url:?}, which is not a git URL for any of {}", SCHEMES.join(", ")));
        }
        let is_allowed = |c: char| !c.is_control() && !c.is_whitespace() && !":*?[\\^~".contains(c);
        let is_valid = |name: &str| !name.is_empty() && !name.starts_with(['-', '+']) && name.chars().all(is_allowed);
        if let Some(reference) = reference.filter(|reference| !is_valid(reference)) {
            return Err(format!("names the ref {reference:?}, which is not a branch, a tag or a commit"));
        }
        Ok(Self { url: url.to_owned(), reference: reference.map(str::to_owned) })
    }

    /// The transports that git may use, in the form of `GIT_ALLOW_PROTOCOL`.
    pub fn allowed_protocols() -> String {
        SCHEMES.join(":")
    }

    /// The repository's name, in a form that is safe for a folder.
    pub fn name(&self) -> String {
        let path = self.url.trim_end_matches(['/', '\\']).trim_end_matches(".git");
        let last = path.rsplit(['/', '\\', ':']).find(|part| !part.is_empty()).unwrap_or_default();
        let name: String = last.chars().filter(|&c| c.is_alphanumeric() || c == '-' || c == '_').take(60).collect();
        if name.is_empty() { "package".to_owned() } else { name }
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.url)?;
        self.reference.iter().try_for_each(|reference| write!(f, "#{reference}"))
    }
}

impl ConfiguredSource {
    pub(super) fn local(path: &Path, within: Option<&Path>, only: &[String]) -> Result<Self, String> {
        let real = fs::canonicalize(path).map_err(|error| format!("names {}: {error}", path.display()))?;
        if within.is_some_and(|project| !real.starts_with(project)) {
            return Err(format!("names {}, which is outside the project and so ignored", path.display()));
        }
        Ok(Self { path: path.to_owned(), within: within.map(Path::to_owned), only: only.to_vec(), package: None })
    }

    pub(super) fn fetched(remote: &Remote, package: Option<&Package>, dir: &Path) -> Result<Self, String> {
        let package = package.ok_or_else(|| format!("names {remote}, which the lockfile lacks; run `asf update`"))?;
        let path = package.folder(dir);
        if !path.is_dir() {
            return Err(format!("names {remote}, which has not been fetched; run `asf sync`"));
        }
        // A file of several manifests is fetched whole, even if only one of them was asked for.
        let chosen = package.skills.iter().filter(|_| !package.requested.is_empty());
        let only = chosen.map(|skill| skill.id.clone()).collect();
        Ok(Self { path, within: None, only, package: Some(remote.url.clone()) })
    }
}
