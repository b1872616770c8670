//! Lists, hashes and copies the files of a skill.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

/// Whether a file or folder of this name appears merely because a skill was used or looked at.
pub fn is_generated(name: &str) -> bool {
    matches!(name, "__pycache__" | ".DS_Store")
}

/// The files at or below `path`, sorted, each with its path from `path`. Anything but a regular file is an error.
pub fn files(path: &Path) -> anyhow::Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    let walk = WalkDir::new(path).follow_root_links(false).into_iter();
    for entry in walk.filter_entry(|entry| !entry.file_name().to_str().is_some_and(is_generated)) {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            ensure!(entry.file_type().is_file(), "{} is not a regular file", entry.path().display());
            files.push((relative(entry.path(), path), entry.into_path()));
        }
    }
    files.sort();
    Ok(files)
}

/// `path` from `root`, with `/` between its parts. The root itself is `.`.
pub fn relative(path: &Path, root: &Path) -> String {
    let parts: Vec<_> = path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_string_lossy()).collect();
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}

/// The inverse of [`relative`].
pub fn join(root: &Path, relative: &str) -> PathBuf {
    root.join(relative).components().collect()
}

/// The SHA-256 of what `sha256sum` prints for the files at `path`, with CRLF read as LF in text files.
pub fn hash(path: &Path) -> anyhow::Result<String> {
    let mut listing = String::new();
    for (name, file) in files(path)? {
        let bytes = fs::read(&file).with_context(|| file.display().to_string())?;
        listing += &format!("{}  {name}\n", sha256(&with_lf(bytes)));
    }
    Ok(format!("sha256:{}", sha256(listing.as_bytes())))
}

/// The paths from `path` of the files below it that their owner may run.
pub fn executables(path: &Path) -> BTreeSet<String> {
    #[cfg(unix)]
    let may_run = |metadata: fs::Metadata| std::os::unix::fs::MetadataExt::mode(&metadata) & 0o100 != 0;
    #[cfg(not(unix))]
    let may_run = |_| false;
    let files = files(path).into_iter().flatten();
    files.filter(|(_, file)| file.metadata().is_ok_and(may_run)).map(|(name, _)| name).collect()
}

/// Copies the files at `from` to `to`.
pub fn copy(from: &Path, to: &Path) -> anyhow::Result<()> {
    for (name, file) in files(from)? {
        let target = join(to, &name);
        fs::create_dir_all(target.parent().unwrap_or(to))
            .and_then(|()| fs::copy(&file, &target))
            .with_context(|| format!("cannot write {}", target.display()))?;
    }
    Ok(())
}

/// As for git, a file with a NUL byte is not text.
fn with_lf(bytes: Vec<u8>) -> Vec<u8> {
    if bytes.contains(&0) || !bytes.contains(&b'\r') {
        return bytes;
    }
    (0..bytes.len()).filter(|&at| !bytes[at..].starts_with(b"\r\n")).map(|at| bytes[at]).collect()
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
