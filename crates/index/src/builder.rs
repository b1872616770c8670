//! Builds an index for a program that uses asf as a library.

use std::path::PathBuf;

use serde_json::Value;

use crate::catalog::{Catalog, Scan, Source, to_skill};
use crate::error::{Error, Result};
use crate::index::{Index, compile};

/// Collects folders, files and manifests, and compiles them into an [`Index`].
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct IndexBuilder {
    sources: Vec<Source>,
    manifests: Vec<Value>,
}

impl IndexBuilder {
    /// A builder with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a folder of skills, notes or manifests, or one such file.
    pub fn source(mut self, path: impl Into<PathBuf>) -> Self {
        self.sources.push(Source::new(path));
        self
    }

    /// Adds a manifest, as `asf schema` describes it, or an MCP tool.
    pub fn manifest(mut self, manifest: Value) -> Self {
        self.manifests.push(manifest);
        self
    }

    /// Reads the sources and compiles everything. Files that cannot be read are left out, but a source
    /// that is missing or yields nothing is an error, and so is a manifest without an id or a name.
    pub fn build(self) -> Result<Index> {
        let scan = Scan::new(&self.sources)?;
        let fingerprint = scan.fingerprint();
        let read =
            |(position, manifest)| to_skill(manifest).map_err(|problem| Error::BadManifest { position, problem });
        let given = self.manifests.iter().enumerate().map(read).collect::<Result<_>>()?;
        compile(Catalog::read(scan, given, &|| ())?, fingerprint)
    }
}
