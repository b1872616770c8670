//! Live MCP servers as sources: each is asked for its tools now, and stands as a file from then on.

use std::path::{Path, PathBuf};

use anyhow::Context;
use asf_core::catalog::Source;
use asf_hosts::store::expand_tilde;
use asf_mcp::client::Server;
use asf_mcp::client::saved::{self, Survey};
use tempfile::TempDir;

use super::print::{count, message, warn};

/// Within an index's folder.
const FOLDER: &str = "mcp";

/// `paths` as sources, each `mcp://` address as a file under the index's folder `dir`.
pub fn sources<'a>(paths: impl IntoIterator<Item = &'a PathBuf>, dir: &Path) -> anyhow::Result<Vec<Source>> {
    let source = |path: &PathBuf| match path.to_str().and_then(Server::at) {
        Some(server) => report(saved::survey_address(&server, path, &dir.join(FOLDER))?, &server.name),
        None => Ok(Source::new(expand_tilde(path))),
    };
    paths.into_iter().map(source).collect()
}

/// A source for the servers of each of these settings files.
pub fn configured(files: &[PathBuf], dir: &Path) -> anyhow::Result<Vec<Source>> {
    let source = |file: &PathBuf| {
        report(saved::survey_config(&expand_tilde(file), &dir.join(FOLDER))?, &file.display().to_string())
    };
    files.iter().map(source).collect()
}

/// [`sources`] for a command that stores nothing. Any files last until the folder is dropped.
pub fn passing_sources(paths: &[PathBuf]) -> anyhow::Result<(Vec<Source>, Option<TempDir>)> {
    let has_address = paths.iter().any(|path| path.to_str().and_then(Server::at).is_some());
    let scratch = has_address.then(TempDir::new).transpose()?;
    Ok((sources(paths, scratch.as_ref().map_or(Path::new(""), TempDir::path))?, scratch))
}

fn report(survey: Survey, origin: &str) -> anyhow::Result<Source> {
    for outcome in survey.outcomes {
        match outcome {
            Ok((name, tools)) => message(format_args!("{name}: {}", count(tools, "tool"))),
            Err(failure) => warn(failure),
        }
    }
    survey.path.map(Source::new).with_context(|| format!("{origin}: no server gave any tools"))
}
