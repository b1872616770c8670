//! Stage 1: BM25F over the whole catalog, a term at a time.

use super::library::SkillNumber;
use super::terms::{Kind, List, Terms};
use crate::index::Hit;
use crate::tuning::tuning;

const KEPT: usize = 100;

/// A skill in the running.
#[derive(Debug, Clone, Copy)]
pub struct Candidate {
    pub skill: SkillNumber,
    pub score: f32,
    /// Its row in [`Recalled::hits`].
    row: usize,
}

impl Candidate {
    pub fn scored(self, score: f32) -> Self {
        Self { score, ..self }
    }
}

pub struct Recalled {
    /// Best first.
    pub candidates: Vec<Candidate>,
    hits: Vec<Hit>,
    earned: Vec<f32>,
    terms: usize,
}

impl Recalled {
    /// How the candidate holds each of the task's terms.
    pub fn hits(&self, candidate: &Candidate) -> &[Hit] {
        &self.hits[candidate.row * self.terms..][..self.terms]
    }

    /// What each term earned the candidate. Of a word and its synonyms only the best counts, under the word.
    pub fn earned(&self, candidate: &Candidate) -> &[f32] {
        &self.earned[candidate.row * self.terms..][..self.terms]
    }
}

/// The best skills, and the `named` ones whatever they score.
pub fn recall(terms: &Terms<'_>, skills: usize, named: &[SkillNumber]) -> Recalled {
    let lists = within_budget(terms);
    let mut scores = vec![0.0_f32; skills];
    for &(term, list) in &lists {
        let (weight, scores) = (terms.terms[term].weight, &mut scores[list.first_skill..]);
        for posting in list.postings {
            scores[posting.skill()] += weight * posting.hit().impact();
        }
    }
    let mut kept = best(&scores);
    for &skill in named {
        if !kept.contains(&skill) {
            kept.push(skill);
        }
    }
    let candidates: Vec<_> =
        kept.iter().enumerate().map(|(row, &skill)| Candidate { skill, score: scores[skill], row }).collect();

    // A second pass over the same postings is cheaper than a forward index. No score is negative, so
    // the array can now mark the candidates' rows.
    for candidate in &candidates {
        scores[candidate.skill] = -1.0 - candidate.row as f32;
    }
    let width = terms.terms.len();
    let mut hits = vec![Hit::default(); candidates.len() * width];
    for &(term, list) in &lists {
        let marks = &scores[list.first_skill..];
        for posting in list.postings {
            let mark = marks[posting.skill()];
            if mark < 0.0 {
                hits[(-1.0 - mark) as usize * width + term] = posting.hit();
            }
        }
    }
    Recalled { candidates, earned: earned(&hits, terms), hits, terms: width }
}

fn earned(hits: &[Hit], terms: &Terms<'_>) -> Vec<f32> {
    let mut earned = vec![0.0_f32; hits.len()];
    for (at, term) in terms.terms.iter().enumerate() {
        let column = if let Kind::Synonym(word) = term.kind { word } else { at };
        for row in (0..hits.len()).step_by(terms.terms.len()) {
            earned[row + column] = earned[row + column].max(term.weight * hits[row + at].impact());
        }
    }
    earned
}

/// Shares the budget among the lists by weight. What a short list leaves goes to the others.
fn within_budget<'a>(terms: &Terms<'a>) -> Vec<(usize, List<'a>)> {
    let mut lists: Vec<_> = terms.lists().collect();
    let mut budget = tuning().max_postings;
    if lists.iter().map(|(_, list)| list.postings.len()).sum::<usize>() <= budget {
        return lists;
    }
    let weight = |term: usize| terms.terms[term].weight;
    lists.sort_by_key(|&(term, list)| (list.postings.len() as f32 / weight(term)).to_bits());
    let mut weight_left: f32 = lists.iter().map(|&(term, _)| weight(term)).sum();
    for (term, list) in &mut lists {
        let share = (budget as f32 * (weight(*term) / weight_left).clamp(0.0, 1.0)) as usize;
        list.postings = &list.postings[..list.postings.len().min(share)];
        budget -= list.postings.len();
        weight_left -= weight(*term);
    }
    lists
}

/// The skills with the highest positive scores, in order; of equal ones, the first.
fn best(scores: &[f32]) -> Vec<SkillNumber> {
    // The bits of a positive float sort as the float does, so one integer holds the whole order.
    let key = |skill: usize, score: f32| u64::from(!score.to_bits()) << 32 | skill as u64;
    let mut keys = Vec::with_capacity(4 * KEPT);
    let mut floor = 0.0;
    for (start, chunk) in (0..).step_by(16).zip(scores.chunks(16)) {
        if !chunk.iter().fold(false, |any, &score| any | (score > floor)) {
            continue;
        }
        keys.extend((start..).zip(chunk).filter(|&(_, &score)| score > floor).map(|(skill, &score)| key(skill, score)));
        if keys.len() >= 3 * KEPT {
            let (_, &mut last, _) = keys.select_nth_unstable(KEPT - 1);
            floor = f32::from_bits(!(last >> 32) as u32);
            keys.truncate(KEPT);
        }
    }
    keys.sort_unstable();
    keys.iter().take(KEPT).map(|&key| key as u32 as usize).collect()
}

#[cfg(test)]
mod tests;
