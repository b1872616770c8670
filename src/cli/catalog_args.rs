//! The flags that choose a catalog, for every command that reads one.

use std::path::PathBuf;

use super::ingest;
use super::print::message;
use crate::route::Router;
use crate::store;

#[derive(clap::Args)]
pub struct CatalogArgs {
    /// The folder of the index [default: $ASF_INDEX_DIR, ~/.asf if it exists, or the platform's]
    #[arg(long, value_name = "DIR")]
    index_dir: Option<PathBuf>,
    /// Read these folders or files instead of an index, and store nothing
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with = "index_dir")]
    sources: Vec<PathBuf>,
}

impl CatalogArgs {
    pub fn open(&self) -> anyhow::Result<Router> {
        if !self.sources.is_empty() {
            let index = ingest::build_with_progress(&ingest::sources(&self.sources))?;
            ingest::list_problems(&index.report(), false);
            return Ok(Router::new(index));
        }
        let dir =
            self.index_dir.as_deref().map_or_else(store::default_index_dir, |dir| Ok(store::expand_tilde(dir)))?;
        let index =
            store::open_fresh(&dir, |error| message(format_args!("warning: the index may be out of date: {error}")))?;
        Ok(Router::new(index))
    }
}
