//! The first step of stage 2, which is cheap enough for every candidate.

use super::library::Library;
use super::recall::{Candidate, Recalled};
use super::shortlist::TINY;
use super::terms::{Kind, Term, Terms};
use crate::index::Hit;
use crate::tuning::tuning;

/// Recall, scaled by how much of the task a candidate covers, with term-weighted Jaccard on the summary
/// and a boost for the share of its name that the task holds.
pub fn blend(recalled: &Recalled, terms: &Terms<'_>, library: &Library) -> Vec<Candidate> {
    let tuning = tuning();
    let task_mass = terms.terms.iter().map(own_mass).sum::<f32>().max(TINY);
    let [anywhere, in_summary, in_name] = matched_masses(recalled, terms);
    let earned = earned(recalled, terms);
    let measure = |&Candidate { skill, row, .. }: &Candidate| {
        let [name_mass, summary_mass] = library.facts(skill).masses();
        let coverage = (anywhere[row] / task_mass).clamp(0.05, 1.0);
        [
            earned[row] * (1.0 - tuning.coverage_share * (1.0 - coverage.sqrt().sqrt())),
            in_summary[row] / (task_mass + (summary_mass - in_summary[row]).max(0.0)),
            (in_name[row] / name_mass.max(TINY)).min(1.0),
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

/// For each candidate, the mass of the terms that it holds anywhere, in its summary and in its name.
fn matched_masses(recalled: &Recalled, terms: &Terms<'_>) -> [Vec<f32>; 3] {
    let [mut anywhere, mut in_summary, mut in_name] = [(); 3].map(|()| vec![0.0; recalled.candidates.len()]);
    for (at, term) in terms.terms.iter().enumerate().filter(|(_, term)| term.mass > 0.0) {
        let (all, own, column) = (term.mass, own_mass(term), recalled.column(at));
        let only_if = |holds: bool, mass: f32| if holds { mass } else { 0.0 };
        add(&mut anywhere, column, |hit| if hit.in_summary() { all } else { only_if(hit.steps() > 0, own) });
        add(&mut in_summary, column, |hit| only_if(hit.in_summary(), own));
        add(&mut in_name, column, |hit| only_if(hit.in_name(), all));
    }
    [anywhere, in_summary, in_name]
}

/// A synonym or a situation's word counts only in a summary, and not towards Jaccard.
fn own_mass(term: &Term<'_>) -> f32 {
    if term.kind == Kind::Word { term.mass } else { 0.0 }
}

/// Each candidate's score, where of a word and its synonyms only the best counts.
fn earned(recalled: &Recalled, terms: &Terms<'_>) -> Vec<f32> {
    let [mut totals, mut best] = [(); 2].map(|()| vec![0.0_f32; recalled.candidates.len()]);
    let mut by_word: Vec<(usize, usize)> = terms.terms.iter().zip(0..).map(|(term, at)| (term.word(at), at)).collect();
    by_word.sort();
    for alternatives in by_word.chunk_by(|a, b| a.0 == b.0) {
        for &(_, at) in alternatives {
            let weight = terms.terms[at].weight;
            best.iter_mut().zip(recalled.column(at)).for_each(|(best, hit)| *best = best.max(weight * hit.impact()));
        }
        totals.iter_mut().zip(&mut best).for_each(|(total, best)| *total += std::mem::take(best));
    }
    totals
}

fn add(sums: &mut [f32], column: &[Hit], value_of: impl Fn(Hit) -> f32) {
    sums.iter_mut().zip(column).for_each(|(sum, &hit)| *sum += value_of(hit));
}
