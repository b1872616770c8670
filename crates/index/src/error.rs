//! What can go wrong, each with its remedy.

use std::io;
use std::path::{Path, PathBuf};

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to build, open or use an index.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder could not be read or written.
    #[error("{}: {cause}; check the path, its permissions and the free space", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the operating system said.
        cause: io::Error,
    },
    /// A source does not exist.
    #[error("{}: no such file or folder; name a folder of skills or notes, or a JSON manifest", path.display())]
    MissingSource {
        /// The source as given.
        path: PathBuf,
    },
    /// A source holds no skill.
    #[error("{}: no skills found; {detail}", path.display())]
    EmptySource {
        /// The source as given.
        path: PathBuf,
        /// What was there instead.
        detail: String,
    },
    /// A manifest that was passed in memory cannot be used.
    #[error("the manifest at index {position} {problem}")]
    BadManifest {
        /// Its position among the manifests, from zero.
        position: usize,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// The caller's reranker failed, or did not give one finite score for each text.
    #[error("the reranker failed: {0}")]
    Reranker(Box<dyn std::error::Error + Send + Sync>),
    /// The catalog is past what one index can address.
    #[error("the catalog is too large for one index ({0}); split it over several")]
    TooLarge(&'static str),
    /// The folder holds no index.
    #[error("no index in {}; run `asf ingest --sources PATH --out {0}`", dir.display())]
    NoIndex {
        /// The folder searched.
        dir: PathBuf,
    },
    /// The index is cut off, corrupt or from another version.
    #[error("{}: {fault}", path.display())]
    BadIndex {
        /// The index file.
        path: PathBuf,
        /// What is wrong with it.
        fault: IndexFault,
    },
}

/// Why some bytes are not a usable index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IndexFault {
    /// The bytes are cut off, altered or something else altogether.
    #[error("the index is damaged; run `asf ingest` to rebuild it")]
    Damaged,
    /// A later release wrote it.
    #[error("the index has format {found} and this asf reads {supported}; upgrade asf, or run `asf ingest`")]
    Newer {
        /// The file's format version.
        found: u32,
        /// The latest version that this release reads.
        supported: u32,
    },
}

impl Error {
    /// For `map_err`: names the path that an I/O error is about.
    #[doc(hidden)]
    pub fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}
