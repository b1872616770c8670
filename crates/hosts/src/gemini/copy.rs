//! Copies a skill into Gemini CLI's temporary folder for the project, where its model may read.

use std::collections::VecDeque;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use asf_core::catalog::is_vendored;

use crate::lookup::subfolders;
use crate::store::{remove_older, stable_hash};
use crate::transcript::skill_folders;
use crate::{Call, Places, identifier};

/// Made-up paths in the project, followed by a skill's name or by keywords. The hook turns a read of one into a
/// read of a copy, or of the search's results.
pub const ON_DEMAND: &str = ".asf-skill/";
pub const SEARCH: &str = ".asf-search/";

const FOLDER: &str = "asf-skills";
const KEPT: Duration = Duration::from_secs(7 * 24 * 3600);
/// For one skill. Nearer files come first, and one that does not fit is left out.
const MAX_BYTES: u64 = 10 << 20;
const MAX_ENTRIES: usize = 500;

/// The path of the copy of `file`. A SKILL.md comes with its folder.
pub fn deliver(call: &Call<'_>, file: &Path) -> Option<PathBuf> {
    let (source, name) = (file.parent()?, file.file_name()?);
    // Dotfile managers link each file to its namesake elsewhere. Any other link out of the folder is not followed.
    let (real, real_source) = (file.canonicalize().ok()?, source.canonicalize().ok()?);
    if !real.starts_with(&real_source) && !real.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes()) {
        return None;
    }
    let label = identifier(&source.file_name()?.to_string_lossy(), "-");
    // Each conversation has its own, so none sees a copy change under it.
    let key = stable_hash([call.session.id.as_bytes(), file.as_os_str().as_encoded_bytes()].concat());
    let target = folder_for_copies(call)?.join(format!("{label:.60}-{}", &key[..8]));
    _ = fs::remove_dir_all(&target);
    fs::create_dir(&target).ok()?;
    let mut room = MAX_BYTES;
    copy_file(file, &target.join(name), &mut room).ok()?;
    if name.eq_ignore_ascii_case("SKILL.md") {
        copy_companions(&real_source, &target, room);
    }
    Some(target.join(name))
}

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
    let folder = skill_folders(path).next()?;
    if path.contains(FOLDER) { folder.rsplit_once('-').map(|(label, _)| label) } else { Some(folder) }
}

/// The folder of the copy, if `path` is the SKILL.md of one.
pub fn folder_of_copy(path: &str) -> Option<&str> {
    path.strip_suffix("SKILL.md").filter(|folder| folder.contains(FOLDER))
}

pub fn remove_old(call: &Call<'_>) {
    call.places.iter().for_each(|places| remove_copies(places, KEPT));
}

pub fn remove_copies(places: &Places, age: Duration) {
    for folder in subfolders(&temporary_folder(places)).into_iter().map(|project| project.join(FOLDER)) {
        if !folder.is_symlink() {
            remove_older(&folder, "", age);
            _ = fs::remove_dir(folder);
        }
    }
}

/// The sandbox on macOS moves it.
pub fn temporary_folder(places: &Places) -> PathBuf {
    let is_sandboxed = std::env::var_os("SANDBOX").is_some_and(|kind| kind == "sandbox-exec");
    if is_sandboxed { places.config.with_file_name(".cache/.gemini/tmp") } else { places.config.join("tmp") }
}

/// The folder for copies, two levels above the transcript. Nothing is written unless that is the host's own.
fn folder_for_copies(call: &Call<'_>) -> Option<PathBuf> {
    let of_project = call.session.transcript.as_ref()?.parent()?.parent()?;
    let hosts = temporary_folder(call.places.as_ref()?).canonicalize().ok()?;
    if of_project.canonicalize().ok()?.parent() != Some(&hosts) {
        return None;
    }
    let folder = of_project.join(FOLDER);
    _ = fs::create_dir(&folder);
    (!folder.is_symlink()).then_some(folder)
}

/// `source` has its links resolved. Links that lead out of it, or to a folder, are not followed.
fn copy_companions(source: &Path, target: &Path, mut room: u64) {
    let (mut queue, mut entries_left) = (VecDeque::from([PathBuf::new()]), MAX_ENTRIES);
    while let Some(folder) = queue.pop_front() {
        for entry in fs::read_dir(source.join(&folder)).into_iter().flatten().flatten().take(entries_left) {
            entries_left -= 1;
            let (name, path) = (entry.file_name(), entry.path());
            if is_vendored(&name) {
                continue;
            }
            let relative = folder.join(name);
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                queue.extend(fs::create_dir(target.join(&relative)).map(|()| relative));
            } else if path.canonicalize().is_ok_and(|real| real.starts_with(source)) {
                _ = copy_file(&path, &target.join(relative), &mut room);
            }
        }
    }
}

fn copy_file(from: &Path, to: &Path, room: &mut u64) -> io::Result<()> {
    let metadata = fs::metadata(from)?;
    if !metadata.is_file() || metadata.len() > *room {
        return Err(io::Error::other("not a file, or too large"));
    }
    let mut copy = fs::File::create_new(to)?;
    *room -= io::copy(&mut fs::File::open(from)?.take(*room), &mut copy)?;
    copy.set_permissions(metadata.permissions())
}
