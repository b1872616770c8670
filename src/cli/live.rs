//! Live MCP servers as sources. Each is asked for its tools and skills once, and the saved files are indexed.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use asf_core::catalog::Source;
use asf_hosts::mcp::Server;
use asf_hosts::store::expand_tilde;
use asf_mcp::client::ingest::{self, Ingested, Take};
use tempfile::TempDir;

use super::print::{count, message, warn};

/// Within an index's folder.
const FOLDER: &str = "mcp";

/// `paths` as sources. What an `mcp://` address offers is saved under the index's folder `dir`.
pub fn sources<'a>(paths: impl IntoIterator<Item = &'a PathBuf>, dir: &Path) -> anyhow::Result<Vec<Source>> {
    resolve(paths, dir, Take::ToolsAndSkills)
}

/// The sources for the servers in these settings files.
pub fn configured(files: &[PathBuf], dir: &Path) -> anyhow::Result<Vec<Source>> {
    let mut sources = Vec::new();
    for file in files {
        sources
            .extend(report(ingest::from_settings(&expand_tilde(file), &dir.join(FOLDER))?, &file.to_string_lossy())?);
    }
    Ok(sources)
}

/// Whether `source` was saved under `dir` for servers that now give nothing.
pub fn is_withdrawn(source: &Source, dir: &Path) -> bool {
    std::path::absolute(dir.join(FOLDER)).is_ok_and(|saved| source.path.starts_with(saved)) && !source.path.exists()
}

/// [`sources`] for a command that stores nothing. Any files last until the folder is dropped, so skills, which are
/// read later, are not taken.
pub fn passing_sources(paths: &[PathBuf]) -> anyhow::Result<(Vec<Source>, Option<TempDir>)> {
    let has_address = paths.iter().any(|path| path.to_str().and_then(Server::at).is_some());
    let scratch = has_address.then(TempDir::new).transpose()?;
    Ok((resolve(paths, scratch.as_ref().map_or(Path::new(""), TempDir::path), Take::Tools)?, scratch))
}

fn resolve<'a>(paths: impl IntoIterator<Item = &'a PathBuf>, dir: &Path, take: Take) -> anyhow::Result<Vec<Source>> {
    let mut sources = Vec::new();
    for path in paths {
        match path.to_str().and_then(Server::at) {
            Some(server) => {
                let name = server.name.clone();
                sources.extend(report(ingest::from_address(server, path, &dir.join(FOLDER), take)?, &name)?);
            }
            None => sources.push(Source::new(expand_tilde(path))),
        }
    }
    Ok(sources)
}

fn report(ingested: Ingested, origin: &str) -> anyhow::Result<Vec<Source>> {
    let cause = if ingested.servers.is_empty() { ", since every server in it is turned off" } else { "" };
    for server in ingested.servers {
        if let Some(name) = server.name {
            let skills = if server.skills > 0 { format!(", {}", count(server.skills, "skill")) } else { String::new() };
            message(format_args!("{name}: {}{skills}", count(server.tools.len(), "tool")));
        }
        server.warnings.iter().for_each(warn);
    }
    if ingested.sources.is_empty() {
        let nothing = format!("{origin}: no server gave any tools or skills{cause}");
        // The index still has to lose what was saved before.
        ensure!(ingested.replaces_earlier, nothing);
        warn(nothing);
    }
    Ok(ingested.sources.into_iter().map(Source::new).collect())
}
