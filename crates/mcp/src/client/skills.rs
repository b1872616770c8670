//! Copies the skills that a server offers through MCP's skills extension into ordinary skill folders.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use foldhash::HashSet;
use percent_encoding::percent_decode_str;
use rmcp::model::{
    ReadResourceRequest, ReadResourceRequestParams, ResourceContents, SKILL_MD, ServerResult, Skill, SkillResources,
};
use tempfile::TempDir;

use super::connection::{Connection, Failure, TimedOut};
use super::secrets::Secrets;
use crate::skill_files::{MAX_FILES, MAX_SKILL_BYTES, digest, is_plain_path};

/// For all the skills of one server.
const MAX_SERVER_BYTES: u64 = 256 << 20;

/// Makes `folder` hold the server's skills. A skill that cannot be read keeps its earlier copy. Returns how many
/// were copied.
pub async fn copy_all(connection: &Connection, folder: &Path, warnings: &mut Vec<Failure>) -> usize {
    let listing = match connection.skills().await {
        Ok(listing) => listing,
        Err(failure) => {
            warnings.push(failure);
            return 0;
        }
    };
    let is_complete = listing.is_complete() && listing.skipped.is_none();
    warnings.extend(listing.skipped.into_iter().chain(listing.cut_short));
    let (mut names, mut copied, mut bytes_left) = (HashSet::default(), 0, MAX_SERVER_BYTES);
    for skill in &listing.items {
        let outcome = if names.insert(folder.join(skill.name())) {
            copy(connection, skill, folder, &mut bytes_left).await
        } else {
            Err(anyhow::anyhow!("an earlier skill has the same name"))
        };
        match outcome {
            Ok(()) => copied += 1,
            Err(error) => {
                let has_stalled = error.is::<TimedOut>() || connection.is_closed();
                warnings.push(connection.failure(error.context(format!("cannot copy the skill {}", skill.uri))));
                if has_stalled {
                    return copied;
                }
            }
        }
    }
    if is_complete {
        remove_others(folder, &names);
    }
    copied
}

/// Removes the folders in `parent` that are not in `kept`.
pub fn remove_others(parent: &Path, kept: &HashSet<PathBuf>) {
    let folders = fs::read_dir(parent).into_iter().flatten().flatten().map(|entry| entry.path());
    folders.filter(|folder| !kept.contains(folder)).for_each(|folder| _ = fs::remove_dir_all(folder));
}

async fn copy(connection: &Connection, skill: &Skill, parent: &Path, bytes_left: &mut u64) -> anyhow::Result<()> {
    let files: Vec<(&str, Option<&str>)> = match &skill.resources {
        SkillResources::Files(files) => files.iter().map(|file| (&*file.uri, Some(&*file.digest))).collect(),
        // A skill that is generated on demand names no other files.
        _ => vec![(&skill.uri, None)],
    };
    ensure!(files.len() <= MAX_FILES, "it has over {MAX_FILES} files");
    let (root, secrets) = (skill.uri.trim_end_matches(SKILL_MD), Secrets::of(connection.server()));
    fs::create_dir_all(parent)?;
    let (staging, mut size) = (TempDir::with_prefix_in(".asf-", parent)?, 0);
    let copy = staging.path().join("new");
    for (uri, expected_digest) in files {
        let relative = uri.strip_prefix(root).and_then(|path| percent_decode_str(path).decode_utf8().ok());
        let Some(relative) = relative.filter(|path| is_plain_path(path)) else { bail!("{uri} is no path inside it") };
        let bytes = read(connection, uri).await?;
        ensure!(expected_digest.is_none_or(|expected| expected == digest(&bytes)), "{uri} does not match its digest");
        size += bytes.len() as u64;
        ensure!(size <= MAX_SKILL_BYTES, "it is over {} MiB", MAX_SKILL_BYTES >> 20);
        ensure!(size <= *bytes_left, "the server's skills are over {} MiB", MAX_SERVER_BYTES >> 20);
        let path = copy.join(&*relative);
        fs::create_dir_all(path.parent().unwrap_or(&copy))?;
        fs::write(path, String::from_utf8(bytes).map_or_else(|not| not.into_bytes(), |it| secrets.redact(&it).into()))?;
    }
    *bytes_left -= size;
    let folder = parent.join(skill.name());
    // There may be no earlier copy.
    _ = fs::rename(&folder, staging.path().join("old"));
    Ok(fs::rename(copy, folder)?)
}

async fn read(connection: &Connection, uri: &str) -> anyhow::Result<Vec<u8>> {
    let request = ReadResourceRequest::new(ReadResourceRequestParams::new(uri));
    let contents = match connection.in_time(connection.request(request.into())).await? {
        ServerResult::ReadResourceResult(result) => result.contents.into_iter().next(),
        _ => None,
    };
    match contents {
        Some(ResourceContents::TextResourceContents { text, .. }) => Ok(text.into_bytes()),
        Some(ResourceContents::BlobResourceContents { blob, .. }) => BASE64_STANDARD.decode(blob).context("bad base64"),
        _ => bail!("it gave no contents for {uri}"),
    }
}
