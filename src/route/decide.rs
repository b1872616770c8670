//! Decides whether the best match is worth interrupting for.

use super::query::Sensitivity;
use super::terms::Terms;
use crate::index::Hit;

/// The evidence that a skill is what a task is about.
#[derive(Debug, Clone, Copy)]
pub struct Confidence {
    pub value: f32,
}

impl Confidence {
    pub fn new(hits: &[Hit], terms: &Terms<'_>) -> Self {
        let shared = hits.iter().zip(&terms.terms).filter(|(hit, _)| hit.in_summary());
        Self { value: shared.map(|(_, term)| if term.is_pair { 2.0 } else { term.rarity }).sum() }
    }

    pub fn needed(sensitivity: Sensitivity) -> f32 {
        match sensitivity {
            Sensitivity::Quiet => 10.0,
            Sensitivity::Normal => 6.5,
            Sensitivity::Eager => 4.0,
        }
    }
}
