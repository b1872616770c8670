//! How common a term is across skills in general. A small catalog cannot tell that "file" is an ordinary word.

use super::word_table::{Key, WordTable};
use super::words::is_unspaced;

static COUNTS: WordTable<'_> = WordTable::new(include_bytes!(concat!(env!("OUT_DIR"), "/word-counts")));

/// The table's key for how many skills were counted.
pub const ALL_SKILLS: &str = "*";
/// Its key for how many of them are in an unspaced script.
pub const UNSPACED_SKILLS: &str = "*unspaced";

/// In how many skills a term occurs.
#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    /// In the name or the description.
    pub summaries: u32,
    /// Anywhere.
    pub texts: u32,
    /// How many skills were counted.
    pub skills: u32,
    /// How many of them could hold the term, being written in its script.
    pub in_script: u32,
}

/// The counts of `term` in `data/word-counts.tsv`; zero for a term too rare to be listed.
pub fn counts(term: &str) -> Counts {
    let ((summaries, texts), (_, skills)) = (look_up(term), look_up(ALL_SKILLS));
    let in_script = if term.starts_with(is_unspaced) { look_up(UNSPACED_SKILLS).1 } else { skills };
    Counts { summaries, texts, skills, in_script }
}

/// Starts to fetch a term's counts from memory.
pub fn prefetch(term: Key) {
    COUNTS.prefetch(term);
}

fn look_up(term: &str) -> (u32, u32) {
    let packed = COUNTS.get(Key::of(term)).unwrap_or(0);
    (packed >> 16, packed & 0xFFFF)
}
