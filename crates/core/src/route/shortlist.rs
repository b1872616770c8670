//! What is known of the few candidates that get a closer look.

use super::evidence::{Evidence, Examiner};
use super::recall::{Candidate, Recalled};
use super::terms::Terms;
use crate::index::Hit;

/// Keeps a quotient finite where nothing matched.
pub const TINY: f32 = 1e-6;

/// A row for each candidate, with a cell for each of the task's terms.
pub struct Shortlist {
    hits: Vec<Hit>,
    earned: Vec<f32>,
    totals: Vec<f32>,
    evidence: Vec<Evidence>,
    terms: usize,
}

impl Shortlist {
    /// From here on, the `candidates` have their rows in this table and no longer in `recalled`.
    pub fn new(candidates: &mut [Candidate], recalled: &Recalled, terms: &Terms<'_>, examiner: &Examiner<'_>) -> Self {
        let (height, width) = (candidates.len(), terms.terms.len());
        let (mut hits, mut earned) = (vec![Hit::default(); height * width], vec![0.0_f32; height * width]);
        for (at, term) in terms.terms.iter().enumerate() {
            let (column, word) = (recalled.column(at), term.word(at));
            for (row, candidate) in candidates.iter().enumerate() {
                let (hit, most) = (column[candidate.row], &mut earned[row * width + word]);
                (hits[row * width + at], *most) = (hit, most.max(term.weight * hit.impact()));
            }
        }
        candidates.iter_mut().enumerate().for_each(|(row, candidate)| candidate.row = row);
        let cells = |candidate: &Candidate| candidate.row * width..(candidate.row + 1) * width;
        let totals = candidates.iter().map(|candidate| earned[cells(candidate)].iter().sum::<f32>().max(TINY));
        let evidence = candidates.iter().map(|candidate| examiner.examine(candidate.skill, &hits[cells(candidate)]));
        Self { totals: totals.collect(), evidence: evidence.collect(), hits, earned, terms: width }
    }

    /// How the candidate holds each of the task's terms.
    pub fn hits(&self, candidate: &Candidate) -> &[Hit] {
        &self.hits[candidate.row * self.terms..][..self.terms]
    }

    /// What each term earned the candidate. Of a word and its synonyms only the best counts, under the word.
    pub fn earned(&self, candidate: &Candidate) -> &[f32] {
        &self.earned[candidate.row * self.terms..][..self.terms]
    }

    /// The sum of that, and never zero.
    pub fn total(&self, candidate: &Candidate) -> f32 {
        self.totals[candidate.row]
    }

    pub fn evidence(&self, candidate: &Candidate) -> &Evidence {
        &self.evidence[candidate.row]
    }
}
