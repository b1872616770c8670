//! Claude Code asks before its model reads outside the project, except in the conversation's own folder. So a file of a
//! skill that the user added to asf is handed over as a copy in that folder, which the host cleans up.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Call;
use crate::store::{Kind, Origin, Routing, stable_hash};

const MAX_BYTES: u64 = 10 << 20;

/// The path of a copy of `file`, if the model may have one.
pub fn deliver(call: &Call<'_>, routing: &Routing, file: &str) -> Option<PathBuf> {
    let is_package = match routing.view.root_of(file).filter(|root| !root.loaded_by_host)?.origin {
        Origin::Package(_) => true,
        Origin::User => false,
        _ => return None,
    };
    let (file, real) = (Path::new(file), fs::canonicalize(file).ok()?);
    let project = call.session.project.as_ref().and_then(|project| project.canonicalize().ok());
    let is_small = real.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() <= MAX_BYTES);
    if project.is_some_and(|project| real.starts_with(project)) || !is_small || !is_of_a_skill(routing, file, &real) {
        return None;
    }
    let folder = folder_for_copies(call)?.join(stable_hash(file.as_os_str().as_encoded_bytes()));
    let copy = folder.join(file.file_name()?);
    // The host edits only a file that it has read itself, so a second read of the user's own file is left to it.
    if copy.exists() && !is_package {
        return None;
    }
    fs::create_dir_all(folder).and_then(|()| fs::write(&copy, fs::read(real)?)).ok().map(|()| copy)
}

/// Hidden files such as `.env`, and links that lead out of a skill's folder, do not count.
fn is_of_a_skill(routing: &Routing, file: &Path, real: &Path) -> bool {
    routing.skills().filter(|skill| !routing.is_muted(skill.id)).any(|skill| {
        let own = Path::new(skill.card.path);
        let folder = own.parent().filter(|folder| skill.kind == Kind::Skill && file.starts_with(folder));
        let inner = folder.and_then(|folder| real.strip_prefix(folder.canonicalize().ok()?).ok());
        own == file || inner.is_some_and(|inner| inner.iter().all(|name| !name.as_encoded_bytes().starts_with(b".")))
    })
}

/// Beside the transcript. Nothing is written unless that lies in the host's own folder.
fn folder_for_copies(call: &Call<'_>) -> Option<PathBuf> {
    let transcript = call.session.transcript.as_ref()?;
    let is_hosts = transcript.parent()?.parent()? == call.places.as_ref()?.config.join("projects");
    is_hosts.then(|| transcript.with_extension("").join("asf-skills"))
}
