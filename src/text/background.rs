//! How common a term is across skills in general. A small catalog cannot tell that "file" is an ordinary word.

use std::sync::LazyLock;

static COUNTS: LazyLock<fst::Map<&[u8]>> = LazyLock::new(|| {
    let bytes: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/word-counts.fst"));
    fst::Map::new(bytes).expect("build.rs writes a valid fst")
});

/// In how many skills a term occurs.
#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    /// In the name or the description.
    pub summaries: u32,
    /// Anywhere.
    pub texts: u32,
}

/// The counts of `term` in `data/word-counts.tsv`; zero for a term too rare to be listed.
pub fn counts(term: &str) -> Counts {
    let packed = COUNTS.get(term).unwrap_or(0) as u32;
    Counts { summaries: packed >> 16, texts: packed & 0xFFFF }
}

/// How many skills were counted. The table keeps it under the empty term.
pub fn skills() -> u32 {
    counts("").texts
}
