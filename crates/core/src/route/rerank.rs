//! Stage 2: blends recall with what only a closer look at each candidate shows.

use super::blend::blend;
use super::evidence::Examiner;
use super::library::{Library, SkillNumber};
use super::recall::{Candidate, Recalled};
use super::shortlist::{Shortlist, TINY};
use super::signals;
use super::terms::Terms;
use crate::catalog::{Origin, Relation};
use crate::tuning::tuning;

/// Only this many of the best candidates boost others.
const SUPPORTERS: usize = 10;
/// This many of the first places are chosen so as not to repeat one another.
const VARIED: usize = 5;

/// The best candidates with new scores, on about the scale of the old ones and in no order.
pub fn rerank(
    recalled: &Recalled,
    terms: &Terms<'_>,
    library: &Library,
    examiner: &Examiner<'_>,
    required: &[SkillNumber],
) -> (Vec<Candidate>, Shortlist) {
    let mut candidates = blend(recalled, terms, library);
    keep_promising(&mut candidates, recalled, terms, examiner, required);
    candidates.iter().for_each(|candidate| examiner.prefetch(candidate.skill));
    let shortlist = Shortlist::new(&mut candidates, recalled, terms, examiner);
    rescore(&mut candidates, &shortlist, terms, library);
    (candidates, shortlist)
}

fn rescore(candidates: &mut [Candidate], shortlist: &Shortlist, terms: &Terms<'_>, library: &Library) {
    let least = tuning().follower_share * candidates.iter().map(|candidate| candidate.score).fold(1.0, f32::max);
    for candidate in &mut *candidates {
        let evidence = shortlist.evidence(candidate);
        let score = if evidence.follows_loaded { candidate.score.max(least) } else { candidate.score };
        candidate.score = score * signals::boost(evidence);
    }
    candidates.sort_unstable_by(Candidate::best_first);
    let by_clause = clause_boosts(candidates, shortlist, terms);
    boost_linked(candidates, library);
    // The best match for the task as a whole leads. The other places go to its parts.
    let Some(leader) = best_of(candidates) else { return };
    candidates.iter_mut().zip(by_clause).for_each(|(candidate, boost)| candidate.score *= boost);
    candidates.swap(0, leader);
    discount_repeats(candidates, shortlist);
    let runner_up = candidates[1..].iter().map(|candidate| candidate.score).fold(0.0, f32::max);
    if runner_up > candidates[0].score {
        candidates[0].score = runner_up * 1.01;
    }
}

/// Keeps the candidates that are worth a closer look, given the boosts that could move them most.
fn keep_promising(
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
        let is_for_situation = primary.iter().any(|&term| recalled.column(term)[candidate.row].in_name());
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
    (0..candidates.len()).min_by(|&a, &b| candidates[a].best_first(&candidates[b]))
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
fn clause_boosts(candidates: &[Candidate], shortlist: &Shortlist, terms: &Terms<'_>) -> Vec<f32> {
    let clauses =
        (u32::BITS - terms.terms.iter().fold(1, |all, term| all | term.place.clauses).leading_zeros()) as usize;
    let mut term_clauses = Vec::with_capacity(2 * terms.terms.len());
    for (at, term) in terms.terms.iter().enumerate() {
        term_clauses
            .extend((0..clauses).filter(|clause| term.place.clauses >> clause & 1 == 1).map(|clause| (at, clause)));
    }
    let (mut table, mut best) = (vec![0.0_f32; candidates.len() * clauses], vec![TINY; clauses]);
    for (candidate, row) in candidates.iter().zip(table.chunks_mut(clauses)) {
        let earned = shortlist.earned(candidate);
        let scale = candidate.score / shortlist.total(candidate);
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
fn discount_repeats(candidates: &mut [Candidate], shortlist: &Shortlist) {
    let mut explained = Explained::default();
    let mut discounted = candidates.to_vec();
    for place in 1..candidates.len().min(VARIED) {
        explained.add(shortlist.earned(&candidates[place - 1]));
        for (candidate, discounted) in candidates.iter().zip(&mut discounted).skip(place) {
            let earned = shortlist.earned(candidate);
            let repeated = 1.0 - explained.left_of(earned) / shortlist.total(candidate);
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
