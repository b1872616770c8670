//! The shape of a project on disk: its repository, its main checkout and its subfolders.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use asf_core::catalog::decode::read_text;
use asf_core::catalog::is_vendored;

// A conversation's start waits for the search of subfolders, so it is bounded whatever the project's size.
const MAX_DEPTH: usize = 4;
const MAX_FOLDERS_LISTED: usize = 120;
const MAX_FOLDERS_PROBED: usize = 1000;
const MAX_ENTRIES_PER_FOLDER: usize = 500;
/// Besides vendored and hidden folders, these hold no part of the project that has skills of its own.
const NOT_SEARCHED: &[&str] = &["build", "dist", "fixtures", "target", "testdata", "third_party", "vendor", "venv"];

const MAX_GIT_FILE_BYTES: u64 = 8 << 10;

/// The nearest folder at or above `folder` that has a `.git`.
pub fn repository_root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|parent| parent.join(".git").exists())
}

/// The main checkout, if `root` is the root of a linked git worktree.
pub fn main_checkout(root: &Path) -> Option<PathBuf> {
    let link = read_text(&root.join(".git"), MAX_GIT_FILE_BYTES).ok()?;
    let git_dir = root.join(link.strip_prefix("gitdir:")?.trim());
    let common = read_text(&git_dir.join("commondir"), MAX_GIT_FILE_BYTES).ok()?;
    let common = fs::canonicalize(git_dir.join(common.trim())).ok()?;
    common.parent().filter(|_| common.ends_with(".git")).map(Path::to_owned)
}

/// The subfolders of `project` that hold `marker`, as relative paths, shallowest first. Links are not followed, and a
/// repository of its own inside the project is no part of it.
pub fn subfolders_with(project: &Path, marker: &str) -> Vec<PathBuf> {
    let (mut found, mut probed) = (Vec::new(), 0);
    let mut pending = VecDeque::from([(PathBuf::new(), 0)]);
    for _ in 0..MAX_FOLDERS_LISTED {
        let Some((folder, depth)) = pending.pop_front().filter(|_| probed < MAX_FOLDERS_PROBED) else { break };
        let entries = fs::read_dir(project.join(&folder)).into_iter().flatten().flatten().take(MAX_ENTRIES_PER_FOLDER);
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let mut names: Vec<_> = folders.map(|entry| entry.file_name()).collect();
        if depth > 0 && names.iter().any(|name| name == ".git") {
            continue;
        }
        names.retain(|name| is_searched(name));
        names.sort_unstable();
        for subfolder in names.into_iter().map(|name| folder.join(name)) {
            probed += 1;
            let path = project.join(&subfolder);
            if path.join(marker).is_dir() && !path.join(".git").is_dir() {
                found.push(subfolder.clone());
            }
            pending.extend((depth + 1 < MAX_DEPTH).then_some((subfolder, depth + 1)));
        }
    }
    found
}

fn is_searched(name: &OsStr) -> bool {
    !name.as_encoded_bytes().starts_with(b".") && !is_vendored(name) && !NOT_SEARCHED.iter().any(|other| name == *other)
}
