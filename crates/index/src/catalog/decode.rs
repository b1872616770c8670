//! Reads text as UTF-8, or as UTF-16 where a byte order mark says so.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::text::line_at;

/// What to tell the user about [`Decoded::first_bad_line`].
pub const NOT_UTF8: &str = "not UTF-8, so some characters were lost; save it as UTF-8";

/// Text with `\n` line ends, and U+FFFD in place of bytes that did not decode.
#[derive(Debug)]
pub struct Decoded {
    pub text: String,
    pub first_bad_line: Option<usize>,
}

pub fn decode(bytes: &[u8]) -> Decoded {
    let (text, _, had_errors) = UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let first_bad_line = had_errors.then(|| line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default()));
    Decoded { text, first_bad_line }
}

/// Reads a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> io::Result<Decoded> {
    // Opening a FIFO would block, so look first.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    if metadata.len() > limit {
        return Err(io::Error::other(format!("larger than the limit of {} MiB; split it", limit >> 20)));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(decode(&bytes))
}

/// The text of [`read`]. It may differ from the file, so it must never be written back.
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    read(path, limit).map(|decoded| decoded.text)
}

/// The lines of a stream, each as soon as it has arrived.
pub fn lines(input: impl Read) -> impl Iterator<Item = io::Result<String>> {
    let decoder = DecodeReaderBytesBuilder::new().encoding(Some(UTF_8)).bom_override(true).build(input);
    BufReader::new(decoder).lines().flat_map(|line| match line {
        Ok(line) => line.split('\r').map(|part| Ok(part.to_owned())).collect(),
        Err(error) => vec![Err(error)],
    })
}
