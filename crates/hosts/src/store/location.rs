//! Finds asf's own folder.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Context;
use directories::ProjectDirs;

/// `ASF_INDEX_DIR`, else `~/.asf` if it exists, else the platform's data folder.
pub fn default_index_dir() -> anyhow::Result<PathBuf> {
    if let Some(dir) = env::var_os("ASF_INDEX_DIR").filter(|dir| !dir.is_empty()) {
        return Ok(std::path::absolute(expand_tilde(dir.as_ref()))?);
    }
    let in_home = env::home_dir().map(|home| home.join(".asf")).filter(|dir| dir.is_dir());
    let in_platform = || Some(ProjectDirs::from("", "", "asf")?.data_local_dir().to_owned());
    in_home.or_else(in_platform).context("no home folder; set ASF_INDEX_DIR or pass --index-dir")
}

/// A shell leaves `~` alone in `--out=~/x`, in quotes and in settings files.
pub fn expand_tilde(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

/// The part of asf's folder `dir` that can be made again.
pub fn cache_dir(dir: &Path) -> PathBuf {
    dir.join("cache")
}

/// The user's config file: the one in asf's folder `dir` if it exists, else the platform's.
pub fn config_file(dir: &Path) -> PathBuf {
    let beside = dir.join("config.toml");
    let in_platform = ProjectDirs::from("", "", "asf").map(|dirs| dirs.config_dir().join("config.toml"));
    in_platform.filter(|_| !beside.exists()).unwrap_or(beside)
}

/// `folder` and its parents up to the root of its repository; `folder` alone outside a repository.
pub fn up_to_repository(folder: &Path) -> impl Iterator<Item = &Path> {
    let levels = folder.ancestors().position(|parent| parent.join(".git").exists());
    folder.ancestors().take(levels.unwrap_or(0) + 1)
}
