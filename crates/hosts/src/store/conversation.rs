//! What has happened in one conversation: a file with a mark and a skill's id on each line.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::files::{remove_older, stable_hash};

const FOLDER: &str = "conversations";
const KEPT: Duration = Duration::from_secs(7 * 24 * 3600);
const MAX_BYTES: u64 = 1 << 20;

/// What is known of a skill. The letters are stored.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Mark {
    Described = b'd',
    Loaded = b'l',
    /// The next request is to be restricted to this tool.
    Pending = b'p',
    /// The model has lost what it was told at the start. The id is the host's.
    Uninformed = b'u',
}

/// The state of one conversation, locked until dropped, so that a hook which is installed twice speaks once.
/// Without an id or a writable disk it remembers nothing.
#[derive(Default)]
pub struct Conversation {
    file: Option<File>,
    lines: String,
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
        let mut lines = String::with_capacity(1024);
        _ = (&file).take(MAX_BYTES).read_to_string(&mut lines);
        Self { file: Some(file), lines }
    }

    pub fn forget(dir: &Path, id: &str) {
        _ = fs::remove_file(path(dir, id));
    }

    /// Forgets the conversations that have been quiet for a week.
    pub fn forget_old(dir: &Path) {
        remove_older(&dir.join(FOLDER), "", KEPT);
    }

    pub fn has(&self, mark: Mark, id: &str) -> bool {
        self.marked(mark).any(|marked| marked == id)
    }

    pub fn add<'a>(&mut self, mark: Mark, ids: impl IntoIterator<Item = &'a str>) {
        let start = self.lines.len();
        ids.into_iter().for_each(|id| self.lines.extend([mark.letter().encode_utf8(&mut [0]), id, "\n"]));
        if let Some(file) = &mut self.file {
            _ = file.write_all(&self.lines.as_bytes()[start..]);
        }
    }

    /// Removes the ids with this mark. It gives them only once they are gone from the disk too.
    pub fn take(&mut self, mark: Mark) -> Vec<String> {
        let taken: Vec<String> = self.marked(mark).map(str::to_owned).collect();
        let Some(file) = self.file.as_mut().filter(|_| !taken.is_empty()) else { return Vec::new() };
        // A mark on a line of its own cancels those before it, so that the file is only ever appended to.
        let line = format!("{}\n", mark.letter());
        self.lines.push_str(&line);
        file.write_all(line.as_bytes()).map(|()| taken).unwrap_or_default()
    }

    /// Latest first.
    fn marked(&self, mark: Mark) -> impl Iterator<Item = &str> {
        self.lines
            .lines()
            .rev()
            .filter_map(move |line| line.strip_prefix(mark.letter()))
            .take_while(|id| !id.is_empty())
    }
}

impl Mark {
    fn letter(self) -> char {
        char::from(self as u8)
    }
}

/// The id comes from outside, so it never becomes part of a path.
fn path(dir: &Path, id: &str) -> PathBuf {
    dir.join(FOLDER).join(stable_hash(id))
}
