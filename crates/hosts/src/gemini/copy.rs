//! What Gemini CLI's model reads in the host's temporary folder for the project: copies of skills, and search results.

use std::fs;
use std::path::PathBuf;

use crate::copy::{Readable, folder_for_copies};
use crate::store::stable_hash;
use crate::transcript::{COPIES, skill_folders};
use crate::{Call, Places};

/// Made-up paths in the project, followed by a skill's name or by keywords. The hook turns a read of one into a
/// read of a copy, or of the search's results.
pub const ON_DEMAND: &str = ".asf-skill/";
pub const SEARCH: &str = ".asf-search/";

/// The project's folder is two levels above the transcript.
pub const READABLE: Readable = Readable {
    parent: temporary_folder,
    of_call: |call| Some(call.session.transcript.as_ref()?.parent()?.parent()?.to_owned()),
};

/// The path of a file that holds the results of this conversation's latest search.
pub fn write_results(call: &Call<'_>, results: &str) -> Option<PathBuf> {
    let file = folder_for_copies(call)?.join(format!("search-{}.txt", stable_hash(&call.session.id)));
    fs::write(&file, results).ok().map(|()| file)
}

/// The name of the skill that reading `path` loads.
pub fn skill_name(path: &str) -> Option<&str> {
    if let Some((_, name)) = path.split_once(ON_DEMAND) {
        return name.split('/').next();
    }
    skill_folders(path).next()
}

/// The folder of the copy, if `path` is the SKILL.md of one.
pub fn folder_of_copy(path: &str) -> Option<&str> {
    path.strip_suffix("SKILL.md").filter(|folder| folder.contains(COPIES))
}

/// The sandbox on macOS moves it.
pub fn temporary_folder(places: &Places) -> PathBuf {
    let is_sandboxed = std::env::var_os("SANDBOX").is_some_and(|kind| kind == "sandbox-exec");
    if is_sandboxed { places.config.with_file_name(".cache/.gemini/tmp") } else { places.config.join("tmp") }
}
