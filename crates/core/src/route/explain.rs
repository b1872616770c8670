//! Which words earned each score, from the very numbers that the scorer used.

use super::recall::{Candidate, Recalled};
use super::terms::Terms;
use crate::index::Hit;

#[derive(Debug, Clone)]
pub struct Explanation {
    /// Why asf spoke or stayed silent.
    pub verdict: String,
    /// What the confidence was computed from, for refitting it; empty where it was not needed.
    #[cfg(feature = "unstable")]
    pub signals: Vec<f32>,
    /// For each skill of the ranking, its terms from the highest-scoring down.
    pub earnings: Vec<Vec<Earning>>,
}

/// What one term added to a recall score.
#[derive(Debug, Clone)]
pub struct Earning {
    pub term: String,
    pub field: &'static str,
    pub score: f32,
}

pub fn earnings(candidate: &Candidate, recalled: &Recalled, terms: &Terms<'_>) -> Vec<Earning> {
    let hits = recalled.hits(candidate).iter().zip(&terms.terms).filter(|(hit, _)| hit.impact() > 0.0);
    let mut earnings: Vec<_> = hits
        .map(|(&hit, term)| Earning {
            term: term.text.to_string(),
            field: field_of(hit),
            score: term.weight * hit.impact(),
        })
        .collect();
    earnings.sort_by(|a, b| b.score.total_cmp(&a.score));
    earnings
}

fn field_of(hit: Hit) -> &'static str {
    match (hit.in_name(), hit.in_summary()) {
        (true, _) => "name",
        (false, true) => "description",
        (false, false) => "details",
    }
}
