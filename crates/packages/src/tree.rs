//! Writes the files of a commit into a folder, as regular files with the bytes that git stores.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, ensure};
use asf_hosts::store::config::Package;

use crate::contents::is_generated;
use crate::git::{EntryKind, MAX_FILES, Repository, TreeEntry};

const MAX_BYTES: u64 = 1 << 30;
const MAX_LINK_BYTES: u64 = 4096;

/// A path of the repository that was not written, and why.
pub struct LeftOut {
    pub path: String,
    pub reason: &'static str,
}

/// A link to a file or a folder of the same commit becomes a copy. Any other link is left out.
pub fn export(repository: &Repository, commit: &str, folder: &Path) -> anyhow::Result<Vec<LeftOut>> {
    let (mut files, mut links, mut left_out) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
    for (bytes, entry) in repository.list(commit)? {
        let path = String::from_utf8_lossy(&bytes).into_owned();
        if path.as_bytes() != bytes || !Package::is_safe_path(&path) {
            left_out.push(LeftOut { path, reason: "its name is not safe on every system" });
        } else if entry.kind == EntryKind::Submodule {
            left_out.push(LeftOut { path, reason: "it is a submodule" });
        } else if entry.kind == EntryKind::Link && entry.size <= MAX_LINK_BYTES {
            links.insert(path, entry);
        } else {
            files.insert(path, entry);
        }
    }
    let mut wanted: Vec<(String, &TreeEntry)> = files.iter().map(|(path, entry)| (path.clone(), entry)).collect();
    repository.read(&Vec::from_iter(&links), |&link, _, contents| {
        let mut target = Vec::new();
        contents.read_to_end(&mut target)?;
        let before = wanted.len();
        if let Some(target) = follow(link, &String::from_utf8_lossy(&target)) {
            // In byte order, '0' comes right after '/'.
            let below = files.range(format!("{target}/")..format!("{target}0"));
            let reached = files.get_key_value(&target).into_iter().chain(below);
            wanted.extend(reached.map(|(path, entry)| (format!("{link}{}", &path[target.len()..]), entry)));
        }
        if wanted.len() == before {
            left_out.push(LeftOut { path: link.clone(), reason: "it is a link to no file of the repository" });
        }
        ensure!(wanted.len() <= MAX_FILES, "with its links followed, the repository has more than {MAX_FILES} files");
        Ok(())
    })?;
    wanted.retain(|(path, _)| !path.split('/').any(is_generated));
    let bytes = wanted.iter().fold(0, |sum, (_, entry)| entry.size.saturating_add(sum));
    ensure!(bytes <= MAX_BYTES, "the repository's files take more than {} GiB", MAX_BYTES >> 30);
    fs::create_dir_all(folder)?;
    repository.read(&wanted, |path, entry, contents| {
        write(&folder.join(path), entry.kind, contents).with_context(|| format!("cannot write {path}"))
    })?;
    Ok(left_out)
}

/// The path that a link leads to, unless that is outside the repository or is a folder that holds the link.
fn follow(link: &str, target: &str) -> Option<String> {
    let mut parts: Vec<&str> = link.split('/').collect();
    parts.pop();
    for part in target.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    let path = parts.join("/");
    (!target.starts_with('/') && !Path::new(link).starts_with(&path)).then_some(path)
}

fn write(path: &Path, kind: EntryKind, contents: &mut dyn Read) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mode = if kind == EntryKind::Executable { 0o777 } else { 0o666 };
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    #[cfg(not(unix))]
    let _ = mode;
    io::copy(contents, &mut options.write(true).create_new(true).open(path)?).map(drop)
}
