//! Stage 2: blends recall with what only a closer look at each candidate shows.

use super::evidence::Examiner;
use super::library::{Library, SkillNumber};
use super::recall::{Candidate, Recalled};
use super::signals;
use super::terms::{Kind, Term, Terms};
use crate::catalog::{Origin, Relation};
use crate::index::Hit;
use crate::tuning::tuning;

/// Only this many of the best candidates boost others.
const SUPPORTERS: usize = 10;
/// This many of the first places are chosen so as not to repeat one another.
const VARIED: usize = 5;
/// Keeps a quotient finite where nothing matched.
pub const TINY: f32 = 1e-6;

/// The best candidates with new scores, on about the scale of the old ones and in no order.
pub fn rerank(
    recalled: &Recalled,
    terms: &Terms<'_>,
    library: &Library,
    examiner: &Examiner<'_>,
    required: &[SkillNumber],
) -> Vec<Candidate> {
    let mut candidates = blend(recalled, terms, library);
    shortlist(&mut candidates, recalled, terms, examiner, required);
    let least = tuning().follower_share * candidates.iter().map(|candidate| candidate.score).fold(1.0, f32::max);
    for candidate in &mut candidates {
        let evidence = examiner.examine(recalled, candidate);
        let score = if evidence.follows_loaded { candidate.score.max(least) } else { candidate.score };
        candidate.score = score * signals::boost(&evidence);
    }
    candidates.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.skill.cmp(&b.skill)));
    let by_clause = clause_boosts(&candidates, recalled, terms);
    boost_linked(&mut candidates, library);
    // The best match for the task as a whole leads. The other places go to its parts.
    let Some(leader) = best_of(&candidates) else { return candidates };
    candidates.iter_mut().zip(by_clause).for_each(|(candidate, boost)| candidate.score *= boost);
    candidates.swap(0, leader);
    discount_repeats(&mut candidates, recalled);
    let runner_up = candidates[1..].iter().map(|candidate| candidate.score).fold(0.0, f32::max);
    if runner_up > candidates[0].score {
        candidates[0].score = runner_up * 1.01;
    }
    candidates
}

/// Keeps the candidates that are worth a closer look, given the boosts that could move them most.
fn shortlist(
    candidates: &mut Vec<Candidate>,
    recalled: &Recalled,
    terms: &Terms<'_>,
    examiner: &Examiner<'_>,
    required: &[SkillNumber],
) {
    let kept = tuning().shortlist;
    if candidates.len() <= kept {
        return;
    }
    let meanings = terms.situations.iter().flat_map(|situation| &situation.meanings);
    let primary: Vec<usize> = meanings.filter(|(_, is_primary)| *is_primary).map(|&(term, _)| term).collect();
    let promise = |candidate: &Candidate| {
        let factor = |holds: bool, factor: f32| if holds { factor } else { 1.0 };
        let is_for_situation = primary.iter().any(|&term| recalled.hits(candidate)[term].in_name());
        let promise = candidate.score
            * factor(is_for_situation, tuning().promise_for_situation)
            * factor(examiner.uses(candidate.skill).is_some(), tuning().promise_if_used)
            * factor(examiner.is_other_stack(candidate.skill), tuning().promise_for_other_stack);
        if required.contains(&candidate.skill) { f32::INFINITY } else { promise }
    };
    let mut promising: Vec<_> = candidates.iter().map(|candidate| (promise(candidate), *candidate)).collect();
    promising.select_nth_unstable_by(kept, |a, b| b.0.total_cmp(&a.0).then(a.1.skill.cmp(&b.1.skill)));
    *candidates = promising[..kept].iter().map(|&(_, candidate)| candidate).collect();
}

fn best_of(candidates: &[Candidate]) -> Option<usize> {
    let order = |&a: &usize, &b: &usize| {
        candidates[a].score.total_cmp(&candidates[b].score).then(candidates[b].skill.cmp(&candidates[a].skill))
    };
    (0..candidates.len()).max_by(order)
}

/// Recall, scaled by how much of the task a candidate covers, with term-weighted Jaccard on the summary
/// and a boost for the share of its name that the task holds.
fn blend(recalled: &Recalled, terms: &Terms<'_>, library: &Library) -> Vec<Candidate> {
    let tuning = tuning();
    let task_mass =
        terms.terms.iter().filter(|term| term.kind == Kind::Word).map(|term| term.mass).sum::<f32>().max(TINY);
    let shares: Vec<Shares> = terms.terms.iter().map(shares).collect();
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
                * (1.0 - tuning.coverage_share * (1.0 - coverage.sqrt().sqrt())),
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
        candidate.scored(blended * (1.0 + tuning.name_boost * name * name))
    };
    recalled.candidates.iter().zip(measures).map(rescore).collect()
}

/// By [`Hit::place`], what a term adds to the mass matched anywhere, in the summary and in the name. A fourth
/// number makes that one vector addition.
type Shares = [[f32; 4]; 4];

/// A synonym or a situation's word counts only in a summary, and not towards Jaccard.
fn shares(term: &Term<'_>) -> Shares {
    let (all, own) = (term.mass, if term.kind == Kind::Word { term.mass } else { 0.0 });
    [[0.0; 4], [own, 0.0, 0.0, 0.0], [all, own, 0.0, 0.0], [all, own, all, 0.0]]
}

/// Skills that link to each other boost each other. The candidates are best first.
fn boost_linked(candidates: &mut [Candidate], library: &Library) {
    let shares: Vec<f32> =
        candidates.iter().take(SUPPORTERS).map(|candidate| candidate.score / candidates[0].score.max(TINY)).collect();
    let mut linked = [0_u32; u32::BITS as usize];
    for from in 0..shares.len() {
        let edges = library.edges(candidates[from].skill);
        for (target, _) in
            edges.filter(|(_, edge)| edge.origin != Origin::Typed && edge.relation != Relation::DependsOn)
        {
            let Some(to) = candidates.iter().position(|other| other.skill == target) else { continue };
            linked[to] |= 1 << from;
            linked[from] |= 1 << to;
        }
    }
    for (at, candidate) in candidates.iter_mut().enumerate() {
        let support: f32 =
            (0..shares.len()).filter(|other| linked[at] >> other & 1 == 1).map(|other| shares[other]).sum();
        candidate.score *= 1.0 + tuning().link_boost * support;
    }
}

/// A task of several steps needs a skill for each, so the best candidate for each clause is boosted, the
/// more for a clause that matches strongly.
fn clause_boosts(candidates: &[Candidate], recalled: &Recalled, terms: &Terms<'_>) -> Vec<f32> {
    let clauses =
        (u32::BITS - terms.terms.iter().fold(1, |all, term| all | term.place.clauses).leading_zeros()) as usize;
    let mut term_clauses = Vec::with_capacity(2 * terms.terms.len());
    for (at, term) in terms.terms.iter().enumerate() {
        term_clauses
            .extend((0..clauses).filter(|clause| term.place.clauses >> clause & 1 == 1).map(|clause| (at, clause)));
    }
    let (mut table, mut best) = (vec![0.0_f32; candidates.len() * clauses], vec![TINY; clauses]);
    for (candidate, row) in candidates.iter().zip(table.chunks_mut(clauses)) {
        let earned = recalled.earned(candidate);
        let scale = candidate.score / earned.iter().sum::<f32>().max(TINY);
        for &(term, clause) in &term_clauses {
            row[clause] += earned[term] * scale;
        }
        best.iter_mut().zip(&*row).for_each(|(best, &score)| *best = best.max(score));
    }
    let strongest = best.iter().copied().fold(TINY, f32::max);
    let scales: Vec<f32> = best.iter().map(|best| (best / strongest).sqrt() / (best * best)).collect();
    let boost = |row: &[f32]| row.iter().zip(&scales).map(|(score, scale)| score * score * scale).fold(0.0, f32::max);
    table.chunks(clauses).map(|row| 1.0 + tuning().clause_boost * boost(row)).collect()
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
            discounted.score = candidate.score * (1.0 - tuning().repeat_discount * repeated);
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
