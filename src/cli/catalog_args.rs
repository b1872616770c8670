//! The flags that choose a catalog, for every command that reads one.

use std::path::{Path, PathBuf};

use asf_core::route::Router;
use asf_hosts::store::{self, Recipe, Routing, View};
use asf_hosts::{Host, Places, Saving, Synced, general, sync};

use super::host::host_parser;
use super::indexing::{build_with_progress, list_problems};
use super::live;
use super::print::warn;

#[derive(clap::Args)]
pub struct CatalogArgs {
    /// The folder of the index [default: $ASF_INDEX_DIR, ~/.asf if it exists, or the platform's]
    #[arg(long, value_name = "DIR")]
    index_dir: Option<PathBuf>,
    /// Read these folders or files instead of an index, and store nothing
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with = "index_dir")]
    sources: Vec<PathBuf>,
    /// Use exactly what this host's hook routes over in the working directory
    #[arg(long, value_parser = host_parser(), conflicts_with = "sources")]
    host: Option<&'static dyn Host>,
}

impl CatalogArgs {
    pub fn open(&self) -> anyhow::Result<Router> {
        Ok(self.routing()?.router)
    }

    /// The router, with the config's settings if the index is the one in asf's own folder.
    pub fn routing(&self) -> anyhow::Result<Routing> {
        let Some(dir) = self.index_dir()? else {
            let (sources, _scratch) = live::passing_sources(&self.sources)?;
            let index = build_with_progress(&Recipe::plain(sources))?;
            list_problems(&index.report(), false);
            return Ok(Routing { router: Router::new(index), view: View::default() });
        };
        let Synced { routing, problems } = match self.host {
            Some(host) => sync(host, &Places::here(host)?, &dir, Saving::ToDisk)?,
            None => general::open(&dir)?,
        };
        problems.iter().for_each(warn);
        Ok(routing)
    }

    pub fn host(&self) -> Option<&'static dyn Host> {
        self.host
    }

    /// The folder of the index; none with `--sources`.
    pub fn index_dir(&self) -> anyhow::Result<Option<PathBuf>> {
        self.sources.is_empty().then(|| index_dir(self.index_dir.as_deref())).transpose()
    }
}

/// The folder that a flag names, else asf's own.
pub fn index_dir(flag: Option<&Path>) -> anyhow::Result<PathBuf> {
    flag.map_or_else(store::default_index_dir, |dir| Ok(store::expand_tilde(dir)))
}
