//! The MCP servers in a host's settings: how to reach each, and which servers and tools the user has turned off.
//!
//! The keys of a server's entry are much the same everywhere, so they are read here in every host's spelling. What
//! one host adds to a file, it gives as [`Rules`].

mod config;
mod file;
mod server;
pub(crate) mod variables;

use std::path::{Path, PathBuf};

pub use config::Config;
pub(crate) use config::{is_asf, setting};
pub(crate) use file::{Object, read_existing, read_object, strings};
pub use server::{Launch, Server, Transport};

use crate::{Host, Places};

/// Whether a server, given by name and entry, is turned off in a way that only its host has.
type IsOff = Box<dyn Fn(&str, &serde_json::Value) -> bool>;
/// Decides from a server's entry whether it inherits a variable, given by name and value.
type Inherits = Box<dyn Fn(&Object, &str, &str) -> bool>;

/// Where a host configures its MCP servers. The hook never reads that, so this is no part of [`Host`].
pub trait McpSettings {
    /// The files that may configure them, strongest first.
    fn mcp_files(&self, _places: &Places) -> Vec<PathBuf> {
        Vec::new()
    }

    /// How it treats the servers in `file`, if that is one of its settings files.
    fn mcp_rules(&self, _file: &Path, _contents: &Object) -> anyhow::Result<Option<Rules>> {
        Ok(None)
    }
}

/// How a host treats the servers in one of its settings files.
pub struct Rules {
    /// Servers that the file holds outside its main table. They replace those of the same name.
    pub(crate) more_servers: Object,
    /// The host's other settings. They can turn servers and tools off, but add none.
    pub(crate) other_scopes: Vec<Object>,
    pub(crate) is_off: IsOff,
    pub(crate) inherits: Inherits,
    pub(crate) expands_variables: bool,
}

/// The rules for a file that belongs to no known host.
impl Default for Rules {
    fn default() -> Self {
        Self {
            more_servers: Object::new(),
            other_scopes: Vec::new(),
            is_off: Box::new(|_, _| false),
            inherits: Box::new(|_, _, _| true),
            expands_variables: true,
        }
    }
}

/// The host's settings files that have a server which is turned on.
pub fn files_with_servers(host: &dyn Host, places: &Places) -> Vec<PathBuf> {
    let has_servers = |file: &PathBuf| Config::read(file).is_ok_and(|config| config.enabled(&[]).next().is_some());
    host.installer().mcp_files(places).into_iter().filter(has_servers).collect()
}
