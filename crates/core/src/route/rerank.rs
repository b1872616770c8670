//! Stage 2: blends recall with what only a closer look at each candidate shows.

use super::library::Library;
use super::recall::{Candidate, Recalled};
use super::terms::{Kind, Term, Terms};
use crate::catalog::{Origin, Relation};
use crate::index::Hit;
use crate::tuning::tuning;

pub const KEPT: usize = 30;
/// Only this many of the best candidates lift others.
const SUPPORTERS: usize = 10;
/// This many of the first places are chosen so as not to repeat one another.
const VARIED: usize = 5;
/// Keeps a quotient finite where nothing matched.
const TINY: f32 = 1e-6;

/// The best candidates with new scores, on about the scale of the old ones and in no order.
pub fn rerank(recalled: &Recalled, terms: &Terms<'_>, library: &Library) -> Vec<Candidate> {
    let mut candidates = blend(recalled, terms, library);
    let order = |a: &Candidate, b: &Candidate| b.score.total_cmp(&a.score).then(a.skill.cmp(&b.skill));
    if candidates.len() > KEPT {
        candidates.select_nth_unstable_by(KEPT, order);
        candidates.truncate(KEPT);
    }
    candidates.sort_unstable_by(order);
    let by_clause = clause_lifts(&candidates, recalled, terms);
    lift_linked(&mut candidates, library);
    // The best match for the task as a whole leads. The other places go to its parts.
    let Some(leader) = best_of(&candidates) else { return candidates };
    candidates.iter_mut().zip(by_clause).for_each(|(candidate, lift)| candidate.score *= lift);
    candidates.swap(0, leader);
    discount_repeats(&mut candidates, recalled);
    let runner_up = candidates[1..].iter().map(|candidate| candidate.score).fold(0.0, f32::max);
    if runner_up > candidates[0].score {
        candidates[0].score = runner_up * 1.01;
    }
    candidates
}

fn best_of(candidates: &[Candidate]) -> Option<usize> {
    let order = |&a: &usize, &b: &usize| {
        candidates[a].score.total_cmp(&candidates[b].score).then(candidates[b].skill.cmp(&candidates[a].skill))
    };
    (0..candidates.len()).max_by(order)
}

/// Recall, scaled by how much of the task a candidate covers, with term-weighted Jaccard on the summary
/// and a lift for the share of its name that the task holds.
fn blend(recalled: &Recalled, terms: &Terms<'_>, library: &Library) -> Vec<Candidate> {
    let tuning = tuning();
    let is_synonym = |kind| matches!(kind, Kind::Synonym(_));
    let task_mass =
        terms.terms.iter().filter(|term| !is_synonym(term.kind)).map(|term| term.mass).sum::<f32>().max(TINY);
    let shares: Vec<Shares> = terms.terms.iter().take_while(|term| term.kind != Kind::Pair).map(shares).collect();
    let measure = |candidate: &Candidate| {
        let cells = recalled.hits(candidate).iter().zip(&shares);
        let add = |sums: [f32; 4], (hit, shares): (&Hit, &Shares)| {
            let shares = shares[hit.place()];
            std::array::from_fn(|at| sums[at] + shares[at])
        };
        let [anywhere, in_summary, in_name, _] = cells.fold([0.0; 4], add);
        let [name_mass, summary_mass] = library.facts(candidate.skill).masses();
        let coverage = (anywhere / task_mass).clamp(0.05, 1.0);
        [
            recalled.earned(candidate).iter().sum::<f32>()
                * if tuning.coordinates { coverage.sqrt().sqrt() } else { 1.0 },
            in_summary / (task_mass + (summary_mass - in_summary).max(0.0)),
            (in_name / name_mass.max(TINY)).min(1.0),
        ]
    };
    let measures: Vec<[f32; 3]> = recalled.candidates.iter().map(measure).collect();
    let [best_recall, best_jaccard] =
        [0, 1].map(|kind| measures.iter().map(|measure| measure[kind]).fold(TINY, f32::max));
    let rescore = |(candidate, [recall, jaccard, name]): (&Candidate, [f32; 3])| {
        let blended = (1.0 - tuning.jaccard) * recall + tuning.jaccard * best_recall * jaccard / best_jaccard;
        candidate.scored(blended * (1.0 + tuning.name_coverage * name * name))
    };
    recalled.candidates.iter().zip(measures).map(rescore).collect()
}

/// By [`Hit::place`], what a term adds to the mass matched anywhere, in the summary and in the name. A fourth
/// number makes that one vector addition.
type Shares = [[f32; 4]; 4];

/// A synonym counts only in a summary, and not towards Jaccard.
fn shares(term: &Term) -> Shares {
    let (all, own) = (term.mass, if matches!(term.kind, Kind::Synonym(_)) { 0.0 } else { term.mass });
    [[0.0; 4], [own, 0.0, 0.0, 0.0], [all, own, 0.0, 0.0], [all, own, all, 0.0]]
}

/// Skills that link to each other lift each other, and a prerequisite is lifted by what needs it.
/// The candidates are best first.
fn lift_linked(candidates: &mut [Candidate], library: &Library) {
    let shares: Vec<f32> =
        candidates.iter().take(SUPPORTERS).map(|candidate| candidate.score / candidates[0].score.max(TINY)).collect();
    let (mut linked, mut needed) = ([0_u32; KEPT], [0.0_f32; KEPT]);
    for (from, &share) in shares.iter().enumerate() {
        for (target, edge) in library.edges(candidates[from].skill).filter(|(_, edge)| edge.origin != Origin::Typed) {
            let Some(to) = candidates.iter().position(|other| other.skill == target) else { continue };
            if edge.relation == Relation::DependsOn {
                needed[to] = needed[to].max(share);
            } else {
                linked[to] |= 1 << from;
                linked[from] |= 1 << to;
            }
        }
    }
    for (at, candidate) in candidates.iter_mut().enumerate() {
        let support: f32 =
            (0..shares.len()).filter(|other| linked[at] >> other & 1 == 1).map(|other| shares[other]).sum();
        candidate.score *= 1.0 + tuning().link_support * support + tuning().need_support * needed[at];
    }
}

/// A task of several steps needs a skill for each, so the best candidate for each clause is lifted, the
/// more for a clause that matches strongly.
fn clause_lifts(candidates: &[Candidate], recalled: &Recalled, terms: &Terms<'_>) -> Vec<f32> {
    let clauses =
        (u32::BITS - terms.terms.iter().fold(1, |all, term| all | term.place.clauses).leading_zeros()) as usize;
    let (mut table, mut best) = (vec![0.0_f32; candidates.len() * clauses], vec![TINY; clauses]);
    for (candidate, row) in candidates.iter().zip(table.chunks_mut(clauses)) {
        let earned = recalled.earned(candidate);
        let scale = candidate.score / earned.iter().sum::<f32>().max(TINY);
        for (&score, term) in earned.iter().zip(&terms.terms).filter(|&(&score, _)| score > 0.0) {
            let mut rest = term.place.clauses;
            while rest != 0 {
                row[rest.trailing_zeros() as usize] += score * scale;
                rest &= rest - 1;
            }
        }
        best.iter_mut().zip(&*row).for_each(|(best, &score)| *best = best.max(score));
    }
    let strongest = best.iter().copied().fold(TINY, f32::max);
    let scales: Vec<f32> = best.iter().map(|best| (best / strongest).sqrt() / (best * best)).collect();
    let lift = |row: &[f32]| row.iter().zip(&scales).map(|(score, scale)| score * score * scale).fold(0.0, f32::max);
    table.chunks(clauses).map(|row| 1.0 + tuning().clause * lift(row)).collect()
}

/// Fills the places after the first one by one, discounting what the earlier places explain already.
fn discount_repeats(candidates: &mut [Candidate], recalled: &Recalled) {
    let mut explained = Explained::default();
    let mut discounted = candidates.to_vec();
    for place in 1..candidates.len().min(VARIED) {
        explained.add(recalled.earned(&candidates[place - 1]));
        for (candidate, discounted) in candidates.iter().zip(&mut discounted).skip(place) {
            let earned = recalled.earned(candidate);
            let repeated = 1.0 - explained.left_of(earned) / earned.iter().sum::<f32>().max(TINY);
            discounted.score = candidate.score * (1.0 - tuning().repetition * repeated);
        }
        let next = place + best_of(&discounted[place..]).unwrap_or(0);
        candidates.swap(place, next);
        discounted.swap(place, next);
    }
    candidates.copy_from_slice(&discounted);
}

/// For each term of the task, the most that any skill chosen so far earned from it.
#[derive(Default)]
pub struct Explained(Vec<f32>);

impl Explained {
    pub fn add(&mut self, earned: &[f32]) {
        self.0.resize(earned.len(), 0.0);
        self.0.iter_mut().zip(earned).for_each(|(most, &score)| *most = most.max(score));
    }

    /// How much of `earned` goes beyond that.
    pub fn left_of(&self, earned: &[f32]) -> f32 {
        earned.iter().zip(&self.0).map(|(score, most)| (score - most).max(0.0)).sum()
    }
}
