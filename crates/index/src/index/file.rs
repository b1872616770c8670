//! The index on disk: mapped for reading, and only ever replaced by rename.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use memmap2::Mmap;

use super::compile::compile;
use super::reader::Index;
use crate::atomic::{Draft, Durability};
use crate::catalog::{Catalog, Scan, Source};
use crate::error::{Error, IndexFault, Result};

/// The index's name inside its folder.
pub const FILE_NAME: &str = "index.asf";

/// Linux caches a file in pieces as large as its writes, and maps a whole piece when one byte is read. That saves
/// the hook page faults on a small index, and would make it map a hundred megabytes of a large one.
pub const MAPPED_WHOLE: usize = 16 << 20;
const PIECE: usize = 64 << 10;

impl Index {
    /// Maps the index in the folder `dir`, and checks its checksum. Where the folder holds only the Node
    /// tool's `_index.json`, that is compiled in memory.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self> {
        let manifests = dir.as_ref().join("_index.json");
        match Self::map(dir.as_ref(), Self::from_bytes) {
            Err(Error::NoIndex { .. }) if manifests.is_file() => {
                let scan = Scan::new(&[Source::new(manifests)])?;
                let fingerprint = scan.fingerprint();
                compile(Catalog::read(scan, Vec::new(), &|| ())?, fingerprint)
            }
            opened => opened,
        }
    }

    /// [`Index::open`] without the checksum, for a process that answers one prompt and catches panics. The file stays
    /// mapped until that process exits.
    #[doc(hidden)]
    pub fn open_unverified(dir: &Path) -> Result<Self> {
        Self::map(dir, |mapped| Self::unverified(&*Box::leak(Box::new(mapped))))
    }

    /// Writes the index into the folder `dir`, which is created if need be. Readers see the old index
    /// or the new one, never a mixture.
    pub fn save(&self, dir: impl AsRef<Path>) -> Result<()> {
        let path = dir.as_ref().join(FILE_NAME);
        let piece = if self.as_bytes().len() <= MAPPED_WHOLE { MAPPED_WHOLE } else { PIECE };
        let write = |file: &mut File| self.as_bytes().chunks(piece).try_for_each(|piece| file.write_all(piece));
        Draft::new(&path, Durability::Lasting, write).and_then(Draft::commit).map_err(Error::at(&path))
    }

    fn map(dir: &Path, read: fn(Mmap) -> Result<Self, IndexFault>) -> Result<Self> {
        let path = dir.join(FILE_NAME);
        let file = File::open(&path).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Error::NoIndex { dir: dir.to_owned() },
            _ => Error::at(&path)(cause),
        })?;
        // SAFETY: asf never writes to an index in place, so the mapped bytes do not change.
        #[expect(unsafe_code)]
        let bytes = unsafe { Mmap::map(&file) }.map_err(Error::at(&path))?;
        read(bytes).map_err(|fault| Error::BadIndex { path, fault })
    }
}
