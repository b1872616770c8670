//! Replacing, locking, naming and expiring files.

use std::fs::{self, File, Metadata};
use std::hash::Hasher;
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use asf_core::atomic::Draft;
pub use asf_core::atomic::Durability;
use fnv::FnvHasher;

/// Replaces the text file that `path` leads to, keeping links to it, its owner and its permissions.
pub fn replace(path: &Path, bytes: &[u8], durability: Durability) -> io::Result<()> {
    Staged::new(path, bytes, durability)?.commit()
}

/// A text file's next contents, with the space for them secured. Dropping this leaves the file as it was.
pub enum Staged<'a> {
    Beside(Draft, PathBuf, &'a [u8]),
    /// A rename would part a file with hard links from its other names.
    InPlace(Overwrite<'a>),
}

impl<'a> Staged<'a> {
    pub fn new(path: &Path, bytes: &'a [u8], durability: Durability) -> io::Result<Self> {
        if durability != Durability::Cache && fs::metadata(path).is_ok_and(|old| has_hard_links(&old)) {
            return Overwrite::new(path, bytes).map(Self::InPlace);
        }
        Draft::new(path, durability, |file| file.write_all(bytes))
            .map(|draft| Self::Beside(draft, path.to_owned(), bytes))
    }

    pub fn commit(self) -> io::Result<()> {
        match self {
            Self::Beside(draft, path, bytes) => match draft.commit() {
                // Nothing can be renamed onto a file that is mounted, as into a container.
                Err(error) if error.kind() == ErrorKind::ResourceBusy => Overwrite::new(&path, bytes)?.commit(),
                outcome => outcome,
            },
            Self::InPlace(overwrite) => overwrite.commit(),
        }
    }
}

/// The shorter of the old and the new contents is padded with line breaks, so the file is valid after every step.
pub struct Overwrite<'a> {
    file: File,
    bytes: &'a [u8],
    /// The length of the file without padding.
    length: usize,
}

impl<'a> Overwrite<'a> {
    fn new(path: &Path, bytes: &'a [u8]) -> io::Result<Self> {
        let mut file = File::options().write(true).open(path)?;
        let length = file.seek(SeekFrom::End(0))?.try_into().map_err(io::Error::other)?;
        let mut overwrite = Self { file, bytes, length };
        overwrite.file.write_all(&vec![b'\n'; bytes.len().saturating_sub(length)])?;
        overwrite.file.sync_data()?;
        Ok(overwrite)
    }

    fn commit(mut self) -> io::Result<()> {
        let mut padded = self.bytes.to_vec();
        padded.resize(self.length.max(self.bytes.len()), b'\n');
        self.file.rewind()?;
        self.file.write_all(&padded)?;
        self.length = self.bytes.len();
        self.file.sync_data()
    }
}

impl Drop for Overwrite<'_> {
    fn drop(&mut self) {
        _ = self.file.set_len(self.length as u64);
    }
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
    let mut hasher = FnvHasher::default();
    hasher.write(bytes.as_ref());
    format!("{:016x}", hasher.finish())
}
