//! Skills whose texts are nearly the same.

use asf_core::catalog::Skill;
use asf_core::text::words;
use rayon::prelude::*;
use serde::Serialize;

use super::rounded;
use super::similar::{Vector, closest_pairs, hash};
use super::summaries::Summaries;
use crate::corpus::Corpus;
use crate::finding::{Aspect, Finding, Rule};

const NEAR_DUPLICATE: Rule =
    Rule::warning("near-duplicate", Aspect::Maintainability, "keep one, or move what they share into one skill");

/// Descriptions with this cosine are about the same job.
const RELATED: f32 = 0.3;
/// The fraction of their sketches that two texts have to share.
const NEARLY_THE_SAME: f32 = 0.8;
/// A sketch is this many of a text's runs of three words, those with the lowest hashes.
const SKETCH: usize = 96;
const MIN_WORDS: usize = 30;

#[derive(Serialize)]
pub struct NearDuplicate {
    pub skills: [String; 2],
    pub similarity: f64,
}

/// Adds a finding for each pair.
pub fn near_duplicates(corpus: &Corpus, summaries: &Summaries, findings: &mut Vec<Finding>) -> Vec<NearDuplicate> {
    let skills = corpus.skills();
    let sketches: Vec<Vector> = skills.par_iter().map(sketch).collect();
    let duplicate = |(a, b, similarity): (usize, usize, f32)| {
        let [first, second] = [a, b].map(|at| skills[at].id().to_owned());
        let message = format!("about {:.0}% of `{second}` is also in `{first}`", similarity * 100.0);
        findings.push(corpus.subject(b).finding(NEAR_DUPLICATE, "description", &message));
        NearDuplicate { skills: [first, second], similarity: rounded(similarity.into()) }
    };
    // Stubs from one generator have the same body for different jobs.
    let has_same_job = |a: usize, b: usize| summaries.similarity(a, b) >= RELATED || skills[a].body == skills[b].body;
    closest_pairs(&sketches, NEARLY_THE_SAME, has_same_job).into_iter().map(duplicate).collect()
}

fn sketch(skill: &Skill) -> Vector {
    let text = if skill.body.is_empty() { &skill.manifest.description } else { &skill.body };
    let words: Vec<u64> = words(text).map(|(_, word)| hash(word)).collect();
    if words.len() < MIN_WORDS {
        return Vector::new(Vec::new());
    }
    let mix = |run: &[u64]| {
        run.iter().fold(0_u64, |sum, word| (sum.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15))
    };
    let mut runs: Vec<u64> = words.windows(3).map(mix).collect();
    runs.sort_unstable();
    runs.dedup();
    Vector::new(runs.into_iter().take(SKETCH).map(|run| (run, 1.0)).collect())
}
