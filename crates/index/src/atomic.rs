//! Replacing a file so that readers see its old contents or its new ones, never a mixture.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// The name of every draft starts with this, so that one left by a killed process can be found.
pub const DRAFT_PREFIX: &str = ".asf-tmp-";
/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// How much care a file needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    /// It can be made again, so it is not synced.
    Cache,
    Lasting,
    /// Lasting, and readable by its owner alone.
    Private,
}

/// A file's next contents, written beside it. Dropping the draft leaves the file as it was.
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// Has `write` fill a draft of the file that `path` leads to. Links to the file, its owner and its permissions
    /// are kept, and its folder is created if need be.
    pub fn new(
        path: &Path,
        durability: Durability,
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<Self> {
        let target = link_target(path);
        let folder = target.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let old = fs::metadata(&target).ok();
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        if durability != Durability::Private && old.is_none() {
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        let mut file = builder.prefix(DRAFT_PREFIX).tempfile_in(folder)?;
        if let Some(old) = old {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
            }
            file.as_file().set_permissions(old.permissions())?;
        }
        write(file.as_file_mut())?;
        if durability != Durability::Cache {
            file.as_file().sync_data()?;
        }
        Ok(Self { file, target })
    }

    /// Renames the draft into place.
    pub fn commit(self) -> io::Result<()> {
        self.file.persist(&self.target).map(drop).map_err(|error| error.error)
    }
}

/// Where `path` leads. Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
pub fn link_target(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS).last().unwrap_or_default()
}
