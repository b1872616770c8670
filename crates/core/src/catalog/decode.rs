//! Reads a text file as people save it: any common encoding, any line ends.

use std::fs::{self, File};
use std::io::{self, BufRead, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The text of a regular file of at most `limit` bytes, with `\n` line ends.
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    decode(read_bytes(path, limit)?)
}

/// The lines of a stream, each as soon as it has arrived. Only UTF-16 is read to its end first.
pub fn lines(mut input: impl BufRead) -> io::Result<impl Iterator<Item = io::Result<String>>> {
    let mut whole = Vec::new();
    if marked_encoding(input.fill_buf()?).is_some_and(|encoding| encoding != UTF_8) {
        input.read_to_end(&mut whole)?;
    }
    let chunks = io::Cursor::new(decode(whole)?).chain(input).split(b'\n');
    Ok(chunks.flat_map(|chunk| match chunk {
        Ok(bytes) => {
            let text = decode_damaged(&bytes);
            let lines = text.trim_start_matches('\u{FEFF}').trim_end_matches('\r').split('\r');
            lines.map(|line| Ok(line.to_owned())).collect()
        }
        Err(error) => vec![Err(error)],
    }))
}

pub(super) fn read_bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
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
    Ok(bytes)
}

/// The first line that [`decode`] probably garbles. Western text has its accents among ASCII letters,
/// so a run of other bytes that is not UTF-8 is GBK, Shift JIS, Windows-1251 or their like.
pub(super) fn garbled_line(bytes: &[u8]) -> Option<usize> {
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() || marked_encoding(bytes).is_some() {
        return None;
    }
    let is_foreign = |run: &[u8]| run.len() >= 4 && str::from_utf8(run).is_err();
    (1..)
        .zip(bytes.split(|&byte| byte == b'\n'))
        .find_map(|(number, line)| line.split(u8::is_ascii).any(is_foreign).then_some(number))
}

fn marked_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or(match bytes {
        [1..=127, 0, _, 0, ..] => Some(UTF_16LE),
        [0, 1..=127, 0, _, ..] => Some(UTF_16BE),
        _ => None,
    })
}

/// UTF-8 or UTF-16, with or without a byte order mark; otherwise Windows-1252.
pub fn decode(bytes: Vec<u8>) -> io::Result<String> {
    let mut text = match marked_encoding(&bytes) {
        Some(encoding) => encoding.decode(&bytes).0.into_owned(),
        None => String::from_utf8(bytes).unwrap_or_else(|error| decode_damaged(error.as_bytes())),
    };
    // Some tools pad a file with NULs, or end it with Ctrl-Z.
    text.truncate(text.trim_end_matches(['\0', '\u{1a}']).len());
    if memchr::memchr_iter(0, text.as_bytes()).count() * 100 > text.len() {
        return Err(io::Error::other("a binary file; save it as UTF-8 text"));
    }
    if text.contains('\r') {
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    }
    if text.starts_with('\u{FEFF}') {
        text.remove(0);
    }
    Ok(text)
}

/// Keeps what is valid UTF-8, so that one stray byte does not garble the rest.
fn decode_damaged(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    text
}
