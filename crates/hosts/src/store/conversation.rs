//! What the model of one conversation has been told: a file with a mark and a value on each line.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::files::{remove_older, stable_hash};

const FOLDER: &str = "conversations";
const KEPT: Duration = Duration::from_secs(7 * 24 * 3600);
const MAX_BYTES: u64 = 1 << 20;

/// What a line says. Its value is a skill's id, unless noted. The letters are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Mark {
    /// The listing describes it.
    Listed = b'i',
    /// The host's own listing describes all of the host's skills. There is no value.
    AllListed = b'w',
    /// The host still offers it by name, though asf has hidden others.
    Kept = b'k',
    /// How many characters of background the conversation may get.
    Allowance = b'a',
    /// How often a skill had been used when the conversation started, a space, and its id.
    Habit = b'h',
    /// The model has a listing at all, which some subagents lack. The value is empty.
    HasListing = b'y',
    /// A hash of the host's listing, and as JSON what asf put in its place.
    Rewritten = b'r',

    Suggested = b'd',
    /// It was suggested for a file or a command, and not for a prompt.
    ForAction = b'c',
    /// The ids that fitted a prompt, with a tab after each. The last such line is that of the latest prompt.
    Fitted = b'f',
    Background = b'b',
    /// How many characters one hint took.
    Spent = b's',
    Loaded = b'l',
    /// The next request is to be restricted to this tool.
    Pending = b'p',
    /// The model has lost what it was told at the start. The value is the host's name.
    Uninformed = b'u',
    /// The user or the model has been given this notice.
    Noticed = b'm',

    /// The lines below belong to a later prompt: the transcript's length then, a space, and the prompt's id.
    Offset = b't',
    /// The lines below belong to a later prompt: how many turns the host had counted then, or the prompt's id.
    Turn = b'n',
}

/// The state of one conversation, locked until dropped, so that a hook which is installed twice speaks once.
/// Without an id or a writable disk it remembers nothing.
#[derive(Default)]
pub struct Conversation {
    file: Option<File>,
    /// Each with its line break.
    lines: Vec<String>,
    /// How many of them the file holds.
    saved: usize,
    /// Whether the file goes on with other text after that.
    has_stale_end: bool,
}

impl Conversation {
    /// `dir` is asf's folder.
    pub fn open(dir: &Path, id: &str) -> Self {
        if id.is_empty() {
            return Self::default();
        }
        let path = path(dir, id);
        let open = || File::options().read(true).append(true).create(true).open(&path);
        let Ok(file) = open().or_else(|_| fs::create_dir_all(dir.join(FOLDER)).and_then(|()| open())) else {
            return Self::default();
        };
        _ = file.lock();
        let mut text = String::with_capacity(2048);
        _ = (&file).take(MAX_BYTES).read_to_string(&mut text);
        let lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
        Self { file: Some(file), saved: lines.len(), lines, has_stale_end: false }
    }

    /// The same, but it starts none.
    pub fn open_existing(dir: &Path, id: &str) -> Self {
        if path(dir, id).exists() { Self::open(dir, id) } else { Self::default() }
    }

    pub fn forget(dir: &Path, id: &str) {
        _ = fs::remove_file(path(dir, id));
    }

    /// Forgets the conversations that have been quiet for a week.
    pub fn forget_old(dir: &Path) {
        remove_older(&dir.join(FOLDER), "", KEPT);
    }

    /// A conversation that starts with the same listing and no hints, and is not stored: a subagent's.
    pub fn with_same_listing(&self) -> Self {
        let lines = self.lines.iter().filter(|line| is_about_listing(line)).cloned().collect();
        Self { file: None, lines, saved: 0, has_stale_end: false }
    }

    pub fn has(&self, mark: Mark, value: &str) -> bool {
        self.has_any(&[mark], value)
    }

    pub fn has_any(&self, marks: &[Mark], value: &str) -> bool {
        marks.iter().any(|&mark| self.values(mark).any(|other| other == value))
    }

    /// Oldest first.
    pub fn values(&self, mark: Mark) -> impl Iterator<Item = &str> {
        self.lines.iter().filter_map(move |line| mark.value_of(line))
    }

    /// The number that each value starts with.
    pub fn numbers(&self, mark: Mark) -> impl Iterator<Item = usize> {
        self.values(mark).filter_map(|value| value.split(' ').next()?.parse().ok())
    }

    pub fn add(&mut self, mark: Mark, values: impl IntoIterator<Item = impl Display>) {
        self.lines.extend(values.into_iter().map(|value| format!("{}{value}\n", mark.letter())));
    }

    pub fn remove(&mut self, mark: Mark, is_removed: impl Fn(&str) -> bool) {
        self.retain(|line| !mark.value_of(line).is_some_and(|value| is_removed(value.trim_end())));
    }

    /// Removes the values with this mark. It gives them only once they are gone from the disk too.
    pub fn take(&mut self, mark: Mark) -> Vec<String> {
        // In a file of an earlier release, a mark without a value cancels those before it.
        let all: Vec<String> = self.values(mark).map(str::to_owned).collect();
        let taken = all.rsplit(String::is_empty).next().unwrap_or_default().to_vec();
        self.remove(mark, |_| true);
        if self.save() { taken } else { Vec::new() }
    }

    /// Forgets what the model was told from the first prompt on whose `mark` has a value that `is_lost` accepts.
    pub fn rewind(&mut self, mark: Mark, is_lost: impl Fn(&str) -> bool) {
        let mut is_past = false;
        self.retain(|line| {
            is_past |= mark.value_of(line).is_some_and(|value| is_lost(value.trim_end()));
            !is_past || is_about_listing(line)
        });
    }

    /// Forgets all but the listing.
    pub fn forget_hints(&mut self) {
        self.retain(is_about_listing);
    }

    fn retain(&mut self, mut is_kept: impl FnMut(&str) -> bool) {
        let Some(first) = self.lines.iter().position(|line| !is_kept(line)) else { return };
        let later = self.lines.split_off(first).into_iter().skip(1);
        self.lines.extend(later.filter(|line| is_kept(line)));
        // ext4 flushes a file that is cut to nothing and written again, so only what changed is cut off.
        (self.saved, self.has_stale_end) = (self.saved.min(first), true);
    }

    /// Whether the file now holds every line.
    fn save(&mut self) -> bool {
        let Some(file) = &mut self.file else { return false };
        let (saved, unsaved) = self.lines.split_at(self.saved);
        let is_cut = !self.has_stale_end || file.set_len(saved.iter().map(|line| line.len() as u64).sum()).is_ok();
        let is_saved = is_cut && file.write_all(unsaved.concat().as_bytes()).is_ok();
        self.has_stale_end = !is_saved;
        if is_saved {
            self.saved = self.lines.len();
        }
        is_saved
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        self.save();
    }
}

impl Mark {
    fn letter(self) -> char {
        char::from(self as u8)
    }

    /// The value of a line that has this mark.
    fn value_of(self, line: &str) -> Option<&str> {
        (line.as_bytes().first() == Some(&(self as u8))).then(|| line[1..].trim_end_matches(['\r', '\n']))
    }
}

fn is_about_listing(line: &str) -> bool {
    line.starts_with(
        [Mark::Listed, Mark::AllListed, Mark::Kept, Mark::Allowance, Mark::Habit, Mark::HasListing].map(Mark::letter),
    )
}

/// The id comes from outside, so it never becomes part of a path.
fn path(dir: &Path, id: &str) -> PathBuf {
    dir.join(FOLDER).join(stable_hash(id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewind_keeps_the_listing_and_every_earlier_byte() {
        let dir = tempfile::tempdir().unwrap();
        let file = path(dir.path(), "id");
        fs::create_dir(dir.path().join(FOLDER)).unwrap();
        fs::write(&file, "é?\n\ndfirst\r\nt10\ndsecond\nilisted\nt20\ndcut sho").unwrap();
        let mut conversation = Conversation::open(dir.path(), "id");
        assert_eq!(Vec::from_iter(conversation.values(Mark::Suggested)), ["first", "second", "cut sho"]);
        conversation.rewind(Mark::Offset, |offset| offset == "10");
        conversation.add(Mark::Suggested, ["third"]);
        drop(conversation);
        assert_eq!(fs::read_to_string(file).unwrap(), "é?\n\ndfirst\r\nilisted\ndthird\n");
    }
}
