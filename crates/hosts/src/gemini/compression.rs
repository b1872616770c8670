//! Tells whether Gemini CLI is about to compress a conversation. It sends `PreCompress` before every
//! request, and only afterwards checks whether the conversation is long enough.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use super::settings;
use crate::Call;

const WINDOW_TOKENS: f64 = 1_048_576.0;
const DEFAULT_THRESHOLD: f64 = 0.5;
/// The count stands near the end of the transcript, before the results of the last calls.
const TAIL_BYTES: u64 = 256 << 10;
const COUNT_KEY: &str = r#""tokens":{"input":"#;

pub fn is_due(call: &Call<'_>) -> bool {
    let threshold = || {
        let files = settings::read(call.places.as_ref()?);
        files.iter().find_map(|file| file["model"]["compressionThreshold"].as_f64())
    };
    let is_long = |tokens: f64| tokens >= threshold().unwrap_or(DEFAULT_THRESHOLD) * WINDOW_TOKENS;
    call.event.text("trigger") != "auto" || last_request_tokens(call.event.text("transcript_path")).is_some_and(is_long)
}

fn last_request_tokens(transcript: &str) -> Option<f64> {
    let (mut file, mut tail) = (File::open(transcript).ok()?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(TAIL_BYTES))).ok()?;
    file.take(TAIL_BYTES).read_to_end(&mut tail).ok()?;
    let count = &tail[memchr::memmem::rfind(&tail, COUNT_KEY.as_bytes())? + COUNT_KEY.len()..];
    str::from_utf8(count.split(|byte| !byte.is_ascii_digit()).next()?).ok()?.parse().ok()
}
