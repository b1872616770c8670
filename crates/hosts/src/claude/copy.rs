//! Claude Code asks before its model reads outside the project, except in the conversation's own folder. So a file of a
//! skill that is given by path is handed over as a copy in that folder, which the host cleans up.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Call;
use crate::advisor::Advisor;
use crate::hint::Access;
use crate::store::{Kind, Listed, Origin, stable_hash};
use crate::transcript::COPIES;

const MAX_BYTES: u64 = 10 << 20;

/// The path of a copy of `file`, if the model may have one.
pub fn deliver(advisor: &Advisor<'_>, file: &str) -> Option<PathBuf> {
    let (call, routing) = (advisor.call, advisor.routing);
    routing.view.root_of(file)?;
    let (path, real) = (Path::new(file), fs::canonicalize(file).ok()?);
    let project = call.session.project.as_ref().and_then(|project| project.canonicalize().ok());
    let is_small = real.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() <= MAX_BYTES);
    if project.is_some_and(|project| real.starts_with(project)) || !is_small {
        return None;
    }
    let skill = routing.skills().find(|skill| holds(skill, path, &real))?;
    if routing.is_muted(skill.id) || skill.kind == Kind::Subagent || matches!(advisor.access(&skill), Access::ByName(_))
    {
        return None;
    }
    let folder = folder_for_copies(call)?.join(stable_hash([call.event.text("agent_id"), file].concat()));
    let copy = folder.join(path.file_name()?);
    // The host edits only a file that it has read itself, so a second read of the user's own file is left to it.
    if copy.exists() && !matches!(skill.origin, Origin::Package(_)) {
        return None;
    }
    fs::create_dir_all(folder).and_then(|()| fs::write(&copy, fs::read(real)?)).ok().map(|()| copy)
}

/// Hidden files such as `.env` do not count, nor do links that lead out of the skill's folder. Nor does a project's skill,
/// whose folder a stranger could link to anywhere.
fn holds(skill: &Listed<'_>, file: &Path, real: &Path) -> bool {
    let own = Path::new(skill.path);
    let folder = own.parent().filter(|folder| skill.kind == Kind::Skill && file.starts_with(folder));
    let inner = folder.and_then(|folder| real.strip_prefix(folder.canonicalize().ok()?).ok());
    let is_plain = inner.is_some_and(|inner| inner.iter().all(|name| !name.as_encoded_bytes().starts_with(b".")));
    !skill.belongs_to_project() && (own == file || is_plain)
}

/// Beside the conversation's transcript, which a subagent's events name too. Nothing is written unless that lies
/// in the host's own folder.
fn folder_for_copies(call: &Call<'_>) -> Option<PathBuf> {
    let transcript = call.event.path("transcript_path")?;
    let is_in_host_folder = transcript.parent()?.parent()? == call.places.as_ref()?.config.join("projects");
    is_in_host_folder.then(|| transcript.with_extension("").join(COPIES))
}
