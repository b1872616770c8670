//! The packages in asf's folder. Each appears whole, by a rename, or not at all.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use asf_hosts::store::config::{Approval, ConfigFile, Lockfile, Package, Remote, lock_configs};
use asf_hosts::store::{Config, packages_dir, remove_older};
use tempfile::TempDir;

use crate::argument::git_address;
use crate::contents;
use crate::git::Repository;
use crate::tree::{LeftOut, export};

const STAGING_PREFIX: &str = ".staging-";
/// Beside a package's folder, the list of its executable files. Not every system has them, so no hash covers them.
const EXECUTABLES: &str = "executables.json";
/// A staging folder of this age is from a process that was killed.
const ABANDONED: Duration = Duration::from_secs(24 * 3600);

/// How a package's folder compares with the lockfile.
#[derive(PartialEq)]
pub enum State {
    Intact,
    Missing,
    /// With the paths that differ.
    Altered(Vec<String>),
}

/// The files of one commit, in a staging folder that is removed when this is dropped.
pub struct Checkout {
    pub root: PathBuf,
    pub commit: String,
    pub left_out: Vec<LeftOut>,
    _staging: TempDir,
}

impl Checkout {
    /// Fetches `commit`, or else what the remote's ref now points to. `config` is the file that names the remote.
    pub fn fetch(dir: &Path, config: &ConfigFile, remote: &Remote, commit: Option<&str>) -> anyhow::Result<Self> {
        let fetch = || {
            let staging = staging(dir)?;
            let repository = Repository::create(&staging.path().join("git"))?;
            let revision = commit.or(remote.reference.as_deref()).unwrap_or("HEAD");
            let commit = repository.fetch(&git_address(config, remote), revision)?;
            // A skill at the root of a repository takes its name from this folder.
            let root = staging.path().join("files").join(remote.name());
            let left_out = export(&repository, &commit, &root)?;
            anyhow::Ok(Self { root, commit, left_out, _staging: staging })
        };
        fetch().with_context(|| format!("cannot fetch {remote}"))
    }
}

pub fn state(dir: &Path, package: &Package) -> State {
    let folder = package.folder(dir);
    if !folder.is_dir() {
        return State::Missing;
    }
    let mut altered = mismatches(&folder, package);
    let locked: HashSet<PathBuf> = package.skills.iter().map(|skill| contents::join(&folder, &skill.path)).collect();
    match contents::files(&folder) {
        Ok(files) => {
            let strays = files.into_iter().filter(|(_, file)| !file.ancestors().any(|path| locked.contains(path)));
            altered.extend(strays.map(|(name, _)| name));
        }
        Err(error) => altered.push(error.to_string()),
    }
    if altered.is_empty()
        && let Ok(list) = fs::read(folder.with_file_name(EXECUTABLES))
        && let Ok(listed) = serde_json::from_slice::<BTreeSet<String>>(&list)
    {
        altered.extend(listed.symmetric_difference(&contents::executables(&folder)).cloned());
    }
    if altered.is_empty() { State::Intact } else { State::Altered(altered) }
}

/// Fetches the pinned commit, checks it against the pinned hashes, and puts the package in place.
pub fn restore(dir: &Path, config: &ConfigFile, package: &Package) -> anyhow::Result<()> {
    let checkout = Checkout::fetch(dir, config, &package.remote, Some(&package.commit))?;
    verify(&checkout, package)?;
    let _lock = lock_configs(dir);
    place(dir, &checkout.root, package)
}

pub fn verify(checkout: &Checkout, package: &Package) -> anyhow::Result<()> {
    let differing = mismatches(&checkout.root, package);
    ensure!(
        differing.is_empty(),
        "commit {} of {} does not match the lockfile's hash of {}; restore the lockfile, or run `asf update`",
        package.short_commit(),
        package.remote,
        differing.join(", ")
    );
    Ok(())
}

/// Copies the package's skills from `root` into its folder. The caller holds [`lock_configs`].
pub fn place(dir: &Path, root: &Path, package: &Package) -> anyhow::Result<()> {
    let (staging, folder) = (staging(dir)?, package.folder(dir));
    let copy = staging.path().join("new");
    fs::create_dir(&copy)?;
    for path in hashes(package).into_keys() {
        contents::copy(&contents::join(root, path), &contents::join(&copy, path))?;
    }
    let executables = serde_json::to_vec(&contents::executables(&copy))?;
    // An altered copy goes with the staging folder.
    _ = fs::rename(&folder, staging.path().join("old"));
    fs::create_dir_all(folder.parent().unwrap_or(dir))
        .and_then(|()| fs::write(folder.with_file_name(EXECUTABLES), executables))
        .and_then(|()| fs::rename(&copy, &folder))
        .with_context(|| format!("cannot write {}", folder.display()))
}

/// Removes the packages that neither the user's lockfile nor a trusted project's pins.
pub fn collect_garbage(dir: &Path) {
    let _lock = lock_configs(dir);
    let Ok(users) = Lockfile::read(&Config::of_user(dir).user.lockfile_path()) else { return };
    let approvals: Vec<Approval> = Approval::all(dir).collect();
    let packages = approvals.iter().map(Approval::lockfile).chain([&users]).flat_map(|lockfile| &lockfile.packages);
    let pinned: Vec<PathBuf> = packages.map(|package| package.folder(dir)).collect();
    for entry in fs::read_dir(packages_dir(dir)).into_iter().flatten().flatten() {
        let is_pinned = pinned.iter().any(|folder| folder.starts_with(entry.path()));
        if !is_pinned && Package::is_folder_name(&entry.file_name().to_string_lossy()) {
            _ = fs::remove_dir_all(entry.path());
        }
    }
    remove_older(&packages_dir(dir), STAGING_PREFIX, ABANDONED);
}

/// The locked paths whose files under `root` have another hash.
fn mismatches(root: &Path, package: &Package) -> Vec<String> {
    let differs =
        |(path, hash): &(&str, &str)| !contents::hash(&contents::join(root, path)).is_ok_and(|found| found == *hash);
    hashes(package).into_iter().filter(differs).map(|(path, _)| path.to_owned()).collect()
}

/// Each locked path once, since a file may hold many skills.
fn hashes(package: &Package) -> BTreeMap<&str, &str> {
    package.skills.iter().map(|skill| (skill.path.as_str(), skill.hash.as_str())).collect()
}

/// On the same file system as the packages, so that a rename can put one in place.
fn staging(dir: &Path) -> anyhow::Result<TempDir> {
    let parent = packages_dir(dir);
    fs::create_dir_all(&parent)
        .and_then(|()| tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(&parent))
        .with_context(|| format!("cannot write in {}", parent.display()))
}
