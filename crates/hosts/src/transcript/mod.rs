//! Reads the transcripts that a host keeps, which are JSON Lines on most hosts. Stores nothing.

mod turns;

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use asf_core::catalog::json::replace_lone_surrogates;
use memchr::memmem;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::turns::{Load, Seen, Turn, turns};
use crate::Places;

/// The folder that asf keeps copies of skills in, beside a host's transcripts. Each is called `NAME-HASH`.
pub(crate) const COPIES: &str = "asf-skills";
/// A longer row is a tool's result or an image.
const MAX_ROW_BYTES: u64 = 16 << 20;
const MAX_FIRST_ROW_BYTES: u64 = 1 << 20;
/// The last reply is sought in the first of these lengths at the end of a transcript, then in the next.
const TAIL_BYTES: [u64; 3] = [4 << 10, 32 << 10, 256 << 10];
const MAX_DEPTH: usize = 6;

/// Where a host keeps its transcripts, and how it writes them.
pub struct Format {
    /// The folder that holds them all, at any depth.
    pub folder: fn(&Places) -> PathBuf,
    /// Those of the conversations that were started in this folder, the latest first.
    pub of_project: fn(&Places, &Path) -> Vec<Stored>,
    /// What a row says. Most rows say nothing that asf needs.
    pub parse: fn(&Value) -> Vec<Entry>,
    /// The key of a row's id, by which a row that is written twice counts once.
    pub id_key: &'static str,
    /// Rows without any of these texts have no [`Entry::Reply`] or [`Entry::Rewound`], and are not parsed for one.
    pub reply_cues: &'static [&'static str],
    /// The same for [`Entry::Loaded`] and [`Entry::Typed`].
    pub load_cues: &'static [&'static str],
}

/// A transcript on disk.
pub struct Stored {
    pub path: PathBuf,
    pub length: u64,
    pub modified: SystemTime,
}

/// A conversation of a host that keeps no such files.
pub struct Queried {
    /// The folder that it was started in.
    pub project: PathBuf,
    pub modified: SystemTime,
    pub rows: Vec<Row>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Entry {
    Prompt(String),
    /// The user typed the name of this skill as a command.
    Typed(String),
    /// A program started the turn.
    MachineTurn,
    /// Text that the host or a hook added, such as a listing or a hint.
    Context(String),
    /// The model answered. The text is empty if it only called a tool.
    Reply(String),
    /// The host's own listing described this skill.
    Described(String),
    /// The model loaded the skill of this name.
    Loaded(String),
    /// The user took the conversation back to an earlier turn.
    Rewound,
}

pub struct Row {
    pub id: Option<String>,
    pub entries: Vec<Entry>,
}

/// The rows that say something, from some offset on.
#[derive(Default)]
pub struct Rows {
    pub rows: Vec<Row>,
    /// Rows that are not JSON, such as the last of a running conversation.
    pub unreadable: usize,
    /// The end of the last complete line.
    pub end: u64,
}

/// The end of a transcript.
#[derive(Debug, Default)]
pub struct Tail {
    pub length: u64,
    pub last_reply: String,
    /// The model has answered nothing that was sent at or after this offset.
    pub unanswered_from: u64,
}

impl Format {
    /// Reads from the offset `start`. With `cues`, only the rows that hold one are parsed.
    pub fn read(&self, path: &Path, start: u64, cues: Option<&[&str]>) -> io::Result<Rows> {
        let mut reader = BufReader::with_capacity(64 << 10, File::open(path)?);
        let (mut found, mut line) = (Rows { end: reader.seek(SeekFrom::Start(start))?, ..Rows::default() }, Vec::new());
        loop {
            line.clear();
            let length = reader.by_ref().take(MAX_ROW_BYTES).read_until(b'\n', &mut line)? as u64;
            match length {
                0 => return Ok(found),
                _ if line.ends_with(b"\n") => found.end += length,
                MAX_ROW_BYTES => {
                    found.end += length + reader.skip_until(b'\n')? as u64;
                    continue;
                }
                _ => {}
            }
            if !line.trim_ascii().is_empty() && cues.is_none_or(|cues| has_any(&line, cues)) {
                match self.row(&String::from_utf8_lossy(&line)) {
                    Some(row) => found.rows.extend((!row.entries.is_empty()).then_some(row)),
                    None => found.unreadable += 1,
                }
            }
        }
    }

    /// Reads no more of a transcript than it takes to find the last reply, and never more than 256 KiB.
    pub fn tail(&self, path: &Path) -> io::Result<Tail> {
        // Opening a FIFO would block, so look first.
        let metadata = Some(fs::metadata(path)?).filter(fs::Metadata::is_file).ok_or(io::ErrorKind::InvalidInput)?;
        let (mut file, length) = (File::open(path)?, metadata.len());
        let mut unanswered_from = None;
        for size in TAIL_BYTES {
            let start = length.saturating_sub(size);
            let mut bytes = vec![0; (length - start) as usize];
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(&mut bytes)?;
            // `memchr` would first ask the processor for its features, which is slow in a virtual machine.
            let (mut lines, mut line_start) = (bytes.rsplit(|&byte| byte == b'\n'), length + 1);
            if start > 0 {
                lines.next_back();
            }
            for line in lines {
                line_start -= line.len() as u64 + 1;
                let text = String::from_utf8_lossy(line);
                let row = self.reply_cues.iter().any(|cue| text.contains(cue)).then(|| self.row(&text)).flatten();
                for entry in row.into_iter().flat_map(|row| row.entries) {
                    match entry {
                        Entry::Rewound => return Ok(Tail { length, ..Tail::default() }),
                        Entry::Reply(last_reply) => {
                            let unanswered_from = *unanswered_from.get_or_insert(line_start + 1);
                            if !last_reply.is_empty() {
                                return Ok(Tail { length, last_reply, unanswered_from });
                            }
                        }
                        _ => {}
                    }
                }
            }
            if start == 0 {
                return Ok(Tail { length, unanswered_from: unanswered_from.unwrap_or(0), ..Tail::default() });
            }
        }
        Ok(Tail { length, unanswered_from: unanswered_from.unwrap_or(length + 1), ..Tail::default() })
    }

    fn row(&self, text: &str) -> Option<Row> {
        let row: Value = serde_json::from_str(&replace_lone_surrogates(text.trim_start_matches('\u{FEFF}'))).ok()?;
        Some(Row { id: row[self.id_key].as_str().map(str::to_owned), entries: (self.parse)(&row) })
    }
}

/// The first row of a transcript, in which a host describes the conversation.
pub fn first_row<Row: DeserializeOwned>(path: &Path) -> Option<Row> {
    let mut line = Vec::new();
    BufReader::new(File::open(path).ok()?.take(MAX_FIRST_ROW_BYTES)).read_until(b'\n', &mut line).ok()?;
    serde_json::from_slice(&line).ok()
}

fn has_any(line: &[u8], cues: &[&str]) -> bool {
    cues.iter().any(|cue| memmem::find(line, cue.as_bytes()).is_some())
}

/// The transcripts in `folder` itself, the latest first.
pub fn in_folder(folder: &Path) -> Vec<Stored> {
    latest_first(folder, 0)
}

/// The transcripts at any depth in `folder`, the latest first.
pub fn under(folder: &Path) -> Vec<Stored> {
    latest_first(folder, MAX_DEPTH)
}

fn latest_first(folder: &Path, max_depth: usize) -> Vec<Stored> {
    let (mut found, mut pending) = (Vec::new(), vec![(folder.to_owned(), 0)]);
    while let Some((folder, depth)) = pending.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.extend((depth < max_depth && !path.ends_with(COPIES)).then_some((path, depth + 1)));
            } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl"))
                && let Some(metadata) = entry.metadata().ok().filter(fs::Metadata::is_file)
            {
                let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
                found.push(Stored { path, length: metadata.len(), modified });
            }
        }
    }
    found.sort_unstable_by(|a, b| Reverse(a.modified).cmp(&Reverse(b.modified)).then_with(|| a.path.cmp(&b.path)));
    found
}

/// The texts of a message's `content`, which is one string or a list of parts with a `text` each.
pub fn texts(content: &Value) -> impl Iterator<Item = &str> {
    let parts = content.as_array().into_iter().flatten().map(|part| part.get("text").unwrap_or(part));
    parts.chain([content]).filter_map(Value::as_str)
}

/// The folder's name of each SKILL.md that a path or a command names. Reading one is how a model loads it.
pub fn skill_folders(text: &str) -> impl Iterator<Item = &str> {
    let folders = text.match_indices("SKILL.md").filter_map(|(at, _)| text[..at].strip_suffix(['/', '\\']));
    folders.filter_map(|folder| {
        let mut names = folder.rsplit(['/', '\\', ' ', '"', '\'']).filter(|name| !name.is_empty());
        let name = names.next()?;
        if names.next() == Some(COPIES) { Some(name.rsplit_once('-')?.0) } else { Some(name) }
    })
}
