//! The first step of stage 2, which is cheap enough for every candidate.

use super::library::Library;
use super::recall::{Candidate, Recalled};
use super::shortlist::TINY;
use super::terms::{Kind, Term, Terms};
use crate::tuning::tuning;

/// Recall, scaled by how much of the task a candidate covers, with term-weighted Jaccard on the summary
/// and a boost for the share of its name that the task holds.
pub fn blend(recalled: &Recalled, terms: &Terms<'_>, library: &Library) -> Vec<Candidate> {
    let tuning = tuning();
    let task_mass = terms.terms.iter().map(own_mass).sum::<f32>().max(TINY);
    let matched = matched_masses(recalled, terms);
    let earned = earned(recalled, terms);
    let measure = |&Candidate { skill, row, .. }: &Candidate| {
        let [name_mass, summary_mass] = library.facts(skill).masses();
        let [anywhere, in_summary, in_name, _] = matched[row];
        let coverage = (anywhere / task_mass).clamp(tuning.least_coverage, 1.0);
        [
            earned[row] * (1.0 - tuning.coverage_share * (1.0 - coverage.sqrt().sqrt())),
            in_summary / (task_mass + (summary_mass - in_summary).max(0.0)),
            (in_name / name_mass.max(TINY)).min(1.0),
        ]
    };
    let measures: Vec<[f32; 3]> = recalled.candidates.iter().map(measure).collect();
    let [best_recall, best_jaccard] =
        [0, 1].map(|kind| measures.iter().map(|measure| measure[kind]).fold(TINY, f32::max));
    let rescore = |(candidate, [recall, jaccard, name]): (&Candidate, [f32; 3])| {
        let blended =
            (1.0 - tuning.jaccard_share) * recall + tuning.jaccard_share * best_recall * jaccard / best_jaccard;
        Candidate { score: blended * (1.0 + tuning.name_boost * name * name), ..*candidate }
    };
    recalled.candidates.iter().zip(measures).map(rescore).collect()
}

/// For each candidate, the mass of the terms that it holds anywhere, in its summary and in its name. A spare fourth
/// number lets one instruction add them all.
fn matched_masses(recalled: &Recalled, terms: &Terms<'_>) -> Vec<[f32; 4]> {
    let mut masses = vec![[0.0; 4]; recalled.candidates.len()];
    for (at, term) in terms.terms.iter().enumerate().filter(|(_, term)| term.mass > 0.0) {
        let (all, own) = (term.mass, own_mass(term));
        // A table spares the processor branches that it cannot guess.
        let by_place = [[0.0; 4], [own, 0.0, 0.0, 0.0], [all, own, 0.0, 0.0], [all, own, all, 0.0]];
        for (sums, hit) in masses.iter_mut().zip(recalled.column(at)) {
            let more = by_place[hit.place()];
            *sums = [sums[0] + more[0], sums[1] + more[1], sums[2] + more[2], sums[3] + more[3]];
        }
    }
    masses
}

/// A synonym or a situation's word counts only in a summary, and not towards Jaccard.
fn own_mass(term: &Term<'_>) -> f32 {
    if term.kind == Kind::Word { term.mass } else { 0.0 }
}

/// Each candidate's score, where of a word and its synonyms only the best counts.
fn earned(recalled: &Recalled, terms: &Terms<'_>) -> Vec<f32> {
    let [mut totals, mut best] = [(); 2].map(|()| vec![0.0_f32; recalled.candidates.len()]);
    let mut by_word: Vec<(usize, usize)> = terms.terms.iter().zip(0..).map(|(term, at)| (term.word(at), at)).collect();
    by_word.sort_unstable();
    for alternatives in by_word.chunk_by(|a, b| a.0 == b.0) {
        if let [(_, at)] = *alternatives {
            let weight = terms.terms[at].weight;
            totals.iter_mut().zip(recalled.column(at)).for_each(|(total, hit)| *total += weight * hit.impact());
            continue;
        }
        for &(_, at) in alternatives {
            let weight = terms.terms[at].weight;
            best.iter_mut().zip(recalled.column(at)).for_each(|(best, hit)| *best = best.max(weight * hit.impact()));
        }
        totals.iter_mut().zip(&mut best).for_each(|(total, best)| *total += std::mem::take(best));
    }
    totals
}
