//! Copies a skill to where a host lets its model read without approval.

use std::collections::VecDeque;
use std::fs::{self, DirBuilder};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use asf_core::catalog::is_vendored;

use crate::lookup::subfolders;
use crate::store::{remove_older, stable_hash};
use crate::transcript::COPIES;
use crate::{Call, Host, Places, identifier};

pub const KEPT: Duration = Duration::from_secs(7 * 24 * 3600);
/// For one skill. Nearer files come first, and one that does not fit is left out.
const MAX_BYTES: u64 = 10 << 20;
const MAX_ENTRIES: usize = 500;

/// A host's folder that its model may read, besides the project.
pub struct Readable {
    /// It holds one such folder for each project or conversation.
    pub parent: fn(&Places) -> PathBuf,
    pub of_call: fn(&Call<'_>) -> Option<PathBuf>,
}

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

/// Removes the copies that are at least this old.
pub fn remove_copies(host: &dyn Host, places: &Places, age: Duration) {
    let Some(readable) = host.readable_folder() else { return };
    for folder in subfolders(&(readable.parent)(places)).into_iter().map(|folder| folder.join(COPIES)) {
        if !folder.is_symlink() {
            remove_older(&folder, "", age);
            _ = fs::remove_dir(folder);
        }
    }
}

/// The event says where it is, so nothing is written unless that is inside the host's own folder.
pub fn folder_for_copies(call: &Call<'_>) -> Option<PathBuf> {
    let readable = call.host.readable_folder()?;
    let (parent, own) = ((readable.parent)(call.places.as_ref()?), (readable.of_call)(call)?);
    if own.parent() == Some(&parent) {
        // The host may not have made it yet, and will keep transcripts there.
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        _ = builder.recursive(true).create(&own);
    }
    if own.canonicalize().ok()?.parent() != Some(&parent.canonicalize().ok()?) {
        return None;
    }
    let folder = own.join(COPIES);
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
