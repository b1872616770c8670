//! Between a source as it is typed, as a config file writes it, and as git is given it.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use asf_hosts::store::config::{ConfigFile, Draft, Location, Remote, SourceEntry};
use asf_hosts::store::expand_tilde;

use crate::contents::relative;

/// How `draft` would write the source that was typed as `text`.
pub fn locate(text: &str, draft: &Draft) -> anyhow::Result<Location> {
    let refused = |problem| anyhow!("the source {problem}");
    if let Location::Git(remote) = Location::parse(text).map_err(refused)? {
        ensure!(
            !draft.is_project() || !has_credentials(&remote.url),
            "a project's file is shared, so its URLs may hold no password or token; use a git credential helper"
        );
        return Ok(Location::Git(remote));
    }
    let exists = |text: &str| expand_tilde(text.as_ref()).exists();
    let (typed, reference) = match text.split_once('#').filter(|_| !exists(text)) {
        Some((path, reference)) => (path, Some(reference)),
        None => (text, None),
    };
    if !exists(typed) && !is_local(typed) {
        return Remote::new(typed, reference).map(Location::Git).map_err(refused);
    }
    let path = expand_tilde(typed.as_ref());
    let real = real_path(&path).with_context(|| format!("{typed} is not a folder, a file or a git URL"))?;
    let is_git = reference.is_some() || real.join("HEAD").is_file() && real.join("objects").is_dir();
    let written = if draft.is_project() {
        let project = real_path(draft.original().folder())?;
        ensure!(
            is_git || real.starts_with(&project),
            "{typed} is outside the project, where a teammate would not find it; give a git URL, or leave out --project"
        );
        if path.is_relative() || !is_git { from_folder(&real, &project) } else { real.display().to_string() }
    } else {
        let home = env::home_dir().and_then(|home| real_path(&home).ok()).filter(|home| real.starts_with(home));
        home.map_or_else(|| real.display().to_string(), |home| format!("~/{}", relative(&real, &home)))
    };
    if is_git {
        Remote::new(&written, reference).map(Location::Git).map_err(refused)
    } else {
        Ok(Location::Path(written))
    }
}

/// The entry of `config` that `text` means: by its URL, its path, or the last part of either.
pub fn find_source<'a>(text: &str, config: &'a ConfigFile) -> anyhow::Result<Option<&'a SourceEntry>> {
    let without_ref = text.split('#').next().unwrap_or(text);
    let absolute = |path: PathBuf| real_path(&path).or_else(|_| std::path::absolute(path)).ok();
    let is_at = |written: &str, typed: &str| {
        same_repository(written, typed) || absolute(config.resolve(written)) == absolute(expand_tilde(typed.as_ref()))
    };
    let is_exact = |entry: &&SourceEntry| match &entry.location {
        Location::Path(path) => is_at(path, text),
        Location::Git(remote) => is_at(&remote.url, without_ref),
    };
    if let Some(entry) = config.sources.iter().find(is_exact) {
        return Ok(Some(entry));
    }
    let is_named = |entry: &&SourceEntry| match &entry.location {
        Location::Path(path) => Path::new(path).ends_with(text),
        Location::Git(remote) => remote.name() == text,
    };
    match config.sources.iter().filter(is_named).collect::<Vec<_>>()[..] {
        [first, second, ..] => bail!("`{text}` could be {} or {}; give it in full", first.location, second.location),
        ref named => Ok(named.first().copied()),
    }
}

/// Whether two entries of `config` name one source, whatever their refs.
pub fn same_source(a: &Location, b: &Location, config: &ConfigFile) -> bool {
    let real = |written: &str| real_path(&config.resolve(written)).ok();
    match (a, b) {
        (Location::Git(a), Location::Git(b)) => same_repository(&a.url, &b.url),
        (Location::Path(a), Location::Path(b)) => a == b || real(a).is_some() && real(a) == real(b),
        _ => false,
    }
}

/// Whether a source can be found on another machine that has the same config file.
pub fn is_portable(location: &Location) -> bool {
    let (Location::Path(written) | Location::Git(Remote { url: written, .. })) = location;
    !written.starts_with("file://") && !written.starts_with('~') && !Path::new(written).is_absolute()
}

/// A local repository's path starts at the config file, like any other path there.
pub fn git_address(config: &ConfigFile, remote: &Remote) -> OsString {
    if is_local(&remote.url) { config.resolve(&remote.url).into() } else { remote.url.clone().into() }
}

/// By git's rule: an address is remote if it has a colon before any slash.
fn is_local(url: &str) -> bool {
    Path::new(url).is_absolute() || !url.split('/').next().is_some_and(|start| start.contains(':'))
}

fn same_repository(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|url| url.trim_end_matches('/').trim_end_matches(".git"));
    a == b
}

/// A user name is usual for ssh, but over HTTP it is where a token goes.
fn has_credentials(url: &str) -> bool {
    let Some((scheme, rest)) = url.split_once("://") else { return false };
    let user = rest.split('/').next().and_then(|authority| authority.rsplit_once('@'));
    user.is_some_and(|(user, _)| scheme.starts_with("http") || user.contains(':'))
}

/// Without the `\\?\` of Windows, which git does not take.
fn real_path(path: &Path) -> std::io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// The way from `folder` to `path`.
fn from_folder(path: &Path, folder: &Path) -> String {
    match folder.ancestors().enumerate().find(|(_, above)| path.starts_with(above)) {
        Some((levels, above)) => "../".repeat(levels) + &relative(path, above),
        None => path.display().to_string(),
    }
}
