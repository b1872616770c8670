//! Stage 2: blends recall with what only a closer look at each candidate shows.

use super::library::Library;
use super::recall::{Candidate, Recalled};
use super::terms::Terms;
use crate::tuning::tuning;

pub const KEPT: usize = 30;

/// The candidates with new scores on the scale of the old ones, in no order.
pub fn rerank(recalled: &Recalled, terms: &Terms<'_>, library: &Library) -> Vec<Candidate> {
    let task_weight: f32 = terms.terms.iter().map(|term| term.rarity).sum();
    let jaccard = |candidate: &Candidate| {
        let hits = recalled.hits(candidate).iter().zip(&terms.terms);
        let shared: f32 = hits.filter(|(hit, _)| hit.in_summary()).map(|(_, term)| term.rarity).sum();
        let summary_weight = f32::from(library.facts(candidate.skill).summary_weight.get()) / 10.0;
        shared / (task_weight + summary_weight - shared).max(1.0)
    };
    let jaccards: Vec<f32> = recalled.candidates.iter().map(jaccard).collect();
    let scale = recalled.candidates.first().map_or(0.0, |best| best.score)
        / jaccards.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let mut candidates = recalled.candidates.clone();
    for (candidate, jaccard) in candidates.iter_mut().zip(jaccards) {
        let jaccard = if jaccard > 0.0 { jaccard * scale } else { 0.0 };
        candidate.score += tuning().jaccard * (jaccard - candidate.score);
    }
    candidates
}
