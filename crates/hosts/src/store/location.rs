//! Finds asf's own folder.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Context;
use directories::ProjectDirs;

/// What asf's folder may hold that cannot be made again.
const LASTING: [&str; 4] = ["sources.json", "index.asf", "packages", "trust"];

/// `ASF_INDEX_DIR`, else `~/.asf` if it exists, else the platform's data folder. A `~/.asf` that asf has not used yet
/// does not displace a data folder with the user's sources in it.
pub fn default_index_dir() -> anyhow::Result<PathBuf> {
    if let Some(dir) = env::var_os("ASF_INDEX_DIR").filter(|dir| !dir.is_empty()) {
        return Ok(std::path::absolute(expand_tilde(dir.as_ref()))?);
    }
    let has_lasting = |dir: &Path| LASTING.iter().any(|name| dir.join(name).exists());
    let takes_over = |dir: &PathBuf| {
        cache_dir(dir).exists() || dir.is_dir() && (has_lasting(dir) || !data_dir().is_some_and(|it| has_lasting(&it)))
    };
    dot_asf().filter(takes_over).or_else(data_dir).context("no home folder; set ASF_INDEX_DIR or pass --index-dir")
}

/// Whether `dir` is `~/.asf`, and will be asf's folder once it has an index.
pub fn becomes_default(dir: &Path) -> bool {
    env::var_os("ASF_INDEX_DIR").is_none_or(|dir| dir.is_empty()) && std::path::absolute(dir).ok() == dot_asf()
}

fn dot_asf() -> Option<PathBuf> {
    Some(env::home_dir()?.join(".asf"))
}

fn data_dir() -> Option<PathBuf> {
    Some(ProjectDirs::from("", "", "asf")?.data_local_dir().to_owned())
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

/// The user's config file. If there is none, this is where a new one goes.
pub fn config_file(dir: &Path) -> PathBuf {
    config_files(dir).pop().expect("asf's folder is always a place")
}

/// The places of the user's config file, as far as the first that exists. They are
/// asf's folder `dir`, then `~/.asf` if `dir` is the data folder, then the platform's config folder.
pub fn config_files(dir: &Path) -> Vec<PathBuf> {
    let in_home = dot_asf().filter(|_| data_dir().as_deref() == Some(dir));
    let in_platform = ProjectDirs::from("", "", "asf").map(|dirs| dirs.config_dir().to_owned());
    let folders = [Some(dir.to_owned()), in_home, in_platform].into_iter().flatten();
    let mut files: Vec<PathBuf> = folders.map(|folder| folder.join("config.toml")).collect();
    if let Some(first) = files.iter().position(|file| file.exists()) {
        files.truncate(first + 1);
    }
    files
}

/// `folder` and its parents up to the root of its repository; `folder` alone outside a repository.
pub fn up_to_repository(folder: &Path) -> impl Iterator<Item = &Path> {
    let levels = folder.ancestors().position(|parent| parent.join(".git").exists());
    folder.ancestors().take(levels.unwrap_or(0) + 1)
}

/// The same, but with every parent outside a repository.
pub fn up_to_repository_or_root(folder: &Path) -> impl Iterator<Item = &Path> + Clone {
    let levels = folder.ancestors().position(|parent| parent.join(".git").exists());
    folder.ancestors().take(levels.map_or(usize::MAX, |levels| levels + 1))
}
