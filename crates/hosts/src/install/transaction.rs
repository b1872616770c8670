//! Writes the files of an install together, or not at all.
//!
//! 1. The record is saved as unfinished, so that the next run can undo a process that was killed.
//! 2. Each file's new contents are staged. This is the step that a full disk or a read-only folder fails.
//! 3. The files are replaced in order, and the finished record last. If one fails, those before it are put back.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{anyhow, ensure};
use asf_core::atomic::{DRAFT_PREFIX, link_target};
use asf_core::error::Error;

use super::Record;
use super::edit::{Contents, SIGNATURE};
use crate::store::{Durability, Staged, remove_older};

const MAX_FILE_BYTES: u64 = 64 << 20;

/// A plan whose every file has been read and edited in memory.
pub struct Prepared {
    pub(super) old: Option<Record>,
    /// None for an uninstall.
    pub(super) new: Option<Record>,
    /// The change to the record's file.
    pub(super) record: Change,
    pub changes: Vec<Change>,
    /// What the user should know.
    pub notes: Vec<String>,
}

/// One file's contents; none where it does not exist.
#[derive(Clone)]
pub struct Change {
    pub path: PathBuf,
    pub before: Contents,
    pub after: Contents,
}

impl Prepared {
    /// Whether there was a record of an earlier install.
    pub fn has_record(&self) -> bool {
        self.old.is_some()
    }

    /// Whether no other program has changed the files since they were read.
    pub fn is_current(&self) -> bool {
        self.changes.iter().chain([&self.record]).all(Change::is_current)
    }

    /// The caller holds the [`lock`](super::lock).
    pub fn commit(&self) -> anyhow::Result<()> {
        let _signals = signals::Ignored::new();
        self.remove_stale_drafts();
        let mut created: Vec<PathBuf> =
            self.changes.iter().chain([&self.record]).flat_map(|change| missing_folders(&change.path)).collect();
        created.sort_unstable();
        self.write().inspect_err(|_| remove_empty(&created))?;
        let removed = self.changes.iter().filter(|change| change.after.is_none());
        // A dotfile manager may have put links in the place of asf's own files, and those now lead nowhere.
        let own = removed.clone().filter(|change| change.is_to_own_file()).chain([&self.record]);
        own.filter(|change| change.before.is_some() && change.after.is_none())
            .for_each(|change| _ = fs::remove_file(&change.path));
        // A plugin's folder that is left empty makes some hosts complain, and without a record it is in no list.
        removed.for_each(|change| remove_empty(&own_folders(&change.path)));
        if let Some(old) = &self.old {
            if old.moved_from.is_some() {
                _ = fs::remove_file(&old.path);
            }
            remove_empty(&old.folders);
        }
        Ok(())
    }

    fn write(&self) -> anyhow::Result<()> {
        let unfinished = self.unfinished_record().transpose()?;
        let journal = Change { after: unfinished.or_else(|| self.record.before.clone()), ..self.record.clone() };
        let finish = Change { before: journal.after.clone(), ..self.record.clone() };
        let mut done = Vec::new();
        let files = self.changes.iter().map(|change| (change, Durability::Lasting));
        let outcome = write_together([(&journal, Durability::Private)], &mut done)
            .and_then(|()| write_together(files.chain([(&finish, Durability::Private)]), &mut done));
        outcome.map_err(|error| match done.into_iter().rev().try_for_each(|(change, mode)| change.roll_back(mode)) {
            Ok(()) => anyhow!("{error:#}; nothing was changed"),
            Err(_) => anyhow!("{error:#}; some files were changed, and `asf uninstall` undoes that"),
        })
    }

    /// A record that can undo both the old install and the new one. An uninstall needs none: the old record stays
    /// until the end.
    fn unfinished_record(&self) -> Option<anyhow::Result<String>> {
        let mut both = self.new.clone().filter(|_| !self.changes.is_empty())?;
        let old_files = self.old.iter().flat_map(|old| &old.files).filter(|file| !both.files.contains(file));
        both.files = old_files.chain(&both.files).cloned().collect();
        both.hides_skills |= self.old.as_ref().is_some_and(|old| old.hides_skills);
        both.is_unfinished = true;
        Some(both.to_json())
    }

    /// A process that was killed may have left copies of the settings beside them.
    fn remove_stale_drafts(&self) {
        let recorded = self.old.iter().flat_map(|old| &old.files).map(|file| &file.path);
        for path in recorded.chain(self.changes.iter().chain([&self.record]).map(|change| &change.path)) {
            link_target(path).parent().inspect(|folder| remove_older(folder, DRAFT_PREFIX, Duration::ZERO));
        }
    }
}

/// Stages all of `changes` before it makes any, and adds those that it made to `done`.
fn write_together<'a>(
    changes: impl IntoIterator<Item = (&'a Change, Durability)>,
    done: &mut Vec<(&'a Change, Durability)>,
) -> anyhow::Result<()> {
    let mut staged = Vec::new();
    for (change, durability) in changes.into_iter().filter(|(change, _)| change.before != change.after) {
        // Hosts rewrite their settings too, and take no lock.
        ensure!(change.is_current(), "{}: another program has just changed it; run this again", change.path.display());
        staged.push((
            change,
            durability,
            stage(&change.path, &change.after, durability).map_err(Error::at(&change.path))?,
        ));
    }
    for (change, durability, contents) in staged {
        replace_or_remove(&change.path, contents).map_err(Error::at(&change.path))?;
        done.push((change, durability));
    }
    Ok(())
}

impl Change {
    fn is_current(&self) -> bool {
        read(&self.path).is_ok_and(|contents| contents == self.before)
    }

    /// In a TOML file the signature marks a single line.
    fn is_to_own_file(&self) -> bool {
        self.before.as_ref().is_some_and(|text| text.contains(SIGNATURE))
            && self.path.extension().is_none_or(|kind| kind != "toml")
    }

    fn roll_back(&self, durability: Durability) -> io::Result<()> {
        replace_or_remove(&self.path, stage(&self.path, &self.before, durability)?)
    }
}

fn stage<'a>(path: &Path, contents: &'a Contents, durability: Durability) -> io::Result<Option<Staged<'a>>> {
    contents.as_ref().map(|text| Staged::new(path, text.as_bytes(), durability)).transpose()
}

fn replace_or_remove(path: &Path, contents: Option<Staged<'_>>) -> io::Result<()> {
    // A link that led nowhere before is the user's, and stays.
    contents.map_or_else(|| fs::remove_file(link_target(path)), Staged::commit)
}

/// Refuses a file that is not UTF-8, since writing back a lossy reading would damage it.
pub fn read(path: &Path) -> anyhow::Result<Contents> {
    let refusal = |why: &str| anyhow!("{}: {why}; nothing was changed", path.display());
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(metadata) if !metadata.is_file() => Err(refusal("not a regular file; move it away")),
        Ok(metadata) if metadata.len() > MAX_FILE_BYTES => Err(refusal("larger than the limit of 64 MiB")),
        _ => String::from_utf8(fs::read(path).map_err(Error::at(path))?)
            .map(Some)
            .map_err(|_| refusal("not UTF-8; save it as that")),
    }
}

pub fn missing_folders(file: &Path) -> impl Iterator<Item = PathBuf> {
    file.ancestors().skip(1).take_while(|folder| fs::symlink_metadata(folder).is_err()).map(Path::to_owned)
}

/// The folders from that of asf's plugin or skill down to its `file`.
fn own_folders(file: &Path) -> Vec<PathBuf> {
    let folders = || file.ancestors().skip(1);
    let plugin = folders().take(3).position(|folder| folder.ends_with("asf") || folder.ends_with("asf-search"));
    let mut own: Vec<PathBuf> = folders().take(plugin.map_or(0, |at| at + 1)).map(Path::to_owned).collect();
    own.reverse();
    own
}

/// `folders` has parents before their children.
fn remove_empty(folders: &[PathBuf]) {
    folders.iter().rev().for_each(|folder| _ = fs::remove_dir(folder));
}

#[cfg(unix)]
#[expect(unsafe_code)]
mod signals {
    /// The last comes with a write past the limit on file size, which then only fails.
    const SIGNALS: [libc::c_int; 5] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT, libc::SIGXFSZ];

    /// Until this is dropped, Ctrl-C and the like cannot end the process.
    pub struct Ignored([libc::sighandler_t; SIGNALS.len()]);

    impl Ignored {
        pub fn new() -> Self {
            // SAFETY: ignoring a signal has no preconditions.
            Self(SIGNALS.map(|signal| unsafe { libc::signal(signal, libc::SIG_IGN) }))
        }
    }

    impl Drop for Ignored {
        fn drop(&mut self) {
            for (signal, handler) in SIGNALS.into_iter().zip(self.0) {
                // SAFETY: this is the handler that was in place before.
                unsafe { libc::signal(signal, handler) };
            }
        }
    }
}

#[cfg(not(unix))]
mod signals {
    pub struct Ignored;

    impl Ignored {
        pub fn new() -> Self {
            Self
        }
    }
}
