//! How much a term says.

use crate::text::background::Counts;
use crate::tuning::tuning;

/// BM25's inverse document frequency. `libm` gives the same bits on every platform.
pub fn idf(holders: u32, skills: u32) -> f32 {
    let holders = holders.min(skills) as f32;
    libm::logf(1.0 + (skills as f32 - holders + 0.5) / (holders + 0.5))
}

/// A term's idf among this catalog's summaries, blended with its idf among skills in general.
pub fn weight(summaries: u32, skills: u32, background: Counts) -> f32 {
    let share = tuning().background_share;
    (1.0 - share) * idf(summaries, skills) + share * idf(background.texts, background.skills)
}

/// What a term counts for in an overlap of sets, where one rare word should not outweigh several.
pub fn mass(weight: f32) -> f32 {
    weight.sqrt()
}

/// The idf of a term among skills in general, averaged over summaries and whole texts.
pub fn rarity(background: Counts) -> f32 {
    (idf(background.summaries, background.skills) + idf(background.texts, background.skills)) / 2.0
}
