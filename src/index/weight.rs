//! How much a term says.

use crate::text::background::{self, Counts};

/// BM25's inverse document frequency. `libm` gives the same bits on every platform.
pub fn idf(holders: u32, skills: u32) -> f32 {
    let holders = holders.min(skills) as f32;
    libm::logf(1.0 + (skills as f32 - holders + 0.5) / (holders + 0.5))
}

/// The idf of a term among skills in general, averaged over summaries and whole texts.
pub fn rarity(counts: Counts) -> f32 {
    let skills = background::skills();
    (idf(counts.summaries, skills) + idf(counts.texts, skills)) / 2.0
}
