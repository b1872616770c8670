//! Replacing, locking, naming and expiring files.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// What a file is to whoever would lose it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    /// It can be made again, so it is not synced.
    Cache,
    Lasting,
    /// Lasting, and readable by its owner alone.
    Private,
}

/// Replaces the file that `path` leads to, keeping links to it, its owner and its permissions.
/// Readers see the old bytes or the new ones.
pub fn replace(path: &Path, bytes: &[u8], durability: Durability) -> io::Result<()> {
    let target = link_target(path);
    let folder = target.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let old = fs::metadata(&target).ok();
    if old.as_ref().is_some_and(has_hard_links) {
        // A rename would part the file from its other names.
        let mut file = File::options().write(true).open(&target)?;
        file.write_all(bytes)?;
        return file.set_len(bytes.len() as u64).and_then(|()| file.sync_data());
    }
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if durability != Durability::Private && old.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut file = builder.prefix(".asf-").tempfile_in(folder)?;
    file.write_all(bytes)?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    if durability != Durability::Cache {
        file.as_file().sync_data()?;
    }
    file.persist(&target).map(drop).map_err(|error| error.error)
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn link_target(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS).last().unwrap_or_default()
}

#[cfg(unix)]
fn has_hard_links(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
fn has_hard_links(_: &Metadata) -> bool {
    false
}

/// Waits for the other writers of `folder`, until the result is dropped. Where the lock cannot be had, as
/// on a read-only disk, work goes on without it: every write is whole or absent anyway.
pub fn lock(folder: &Path) -> Option<File> {
    fs::create_dir_all(folder).ok()?;
    let file = File::create(folder.join(".lock")).ok()?;
    file.lock().ok().map(|()| file)
}

/// Removes the entries of `folder` whose names start with `prefix` and that have not changed for `age`.
pub fn remove_older(folder: &Path, prefix: &str, age: Duration) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_old = || Some(entry.metadata().ok()?.modified().ok()?.elapsed().ok()? >= age);
        if entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) && is_old() == Some(true) {
            _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
}

/// FNV-1a in hexadecimal. It names stored files, so it must be the same in every release.
pub fn stable_hash(bytes: impl AsRef<[u8]>) -> String {
    let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.as_ref().iter().fold(0xcbf2_9ce4_8422_2325, mix))
}
