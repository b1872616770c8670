//! Stage 1: BM25F over the whole catalog, a term at a time.

use super::library::SkillNumber;
use super::terms::{Kind, List, Term, Terms};
use crate::index::Hit;
use crate::tuning::tuning;

const KEPT: usize = 100;
/// A bit that no score reaches.
const MARK: u32 = 1 << 31;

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

/// The best skills, and the `required` ones whatever they score.
pub fn recall(terms: &Terms<'_>, skills: usize, required: &[SkillNumber]) -> Recalled {
    let lists = within_budget(terms);
    // Whole numbers add faster than floats. The unit is as fine as keeps every sum under `MARK`.
    let unit = terms.terms.iter().map(|term| term.weight).sum::<f32>() / (1 << 20) as f32;
    let mut scores = vec![0_u32; skills];
    for &(term, list) in &lists {
        let (weight, scores) = (((terms.terms[term].weight / unit) as u32).max(1), &mut scores[list.first_skill..]);
        for posting in list.postings {
            // Only a damaged index names a skill that it lacks, or one skill so often that the sum wraps.
            let Some(score) = scores.get_mut(posting.skill()) else { continue };
            *score = score.wrapping_add(weight * posting.hit().steps()) & !MARK;
        }
    }
    let mut kept = best(&scores);
    for &skill in required {
        if !kept.contains(&skill) {
            kept.push(skill);
        }
    }
    let candidate =
        |(row, &skill): (usize, &usize)| Candidate { skill, score: scores[skill] as f32 * unit * Hit::STEP, row };
    let candidates: Vec<_> = (1..).zip(&kept).map(candidate).collect();

    // A second pass over the same postings is cheaper than a forward index. The scores now mark where
    // each candidate's row begins, and every other skill writes to row zero, which saves a branch.
    let width = terms.terms.len();
    for candidate in &candidates {
        scores[candidate.skill] = MARK | (candidate.row * width) as u32;
    }
    let mut hits = vec![Hit::default(); (candidates.len() + 1) * width];
    for &(term, list) in &lists {
        let (marks, column) = (&scores[list.first_skill..], &mut hits[term..]);
        for posting in list.postings {
            let Some(mark) = marks.get(posting.skill()) else { continue };
            column[mark.saturating_sub(MARK) as usize] = posting.hit();
        }
    }
    discount_shared_stems(&mut hits, &scores, terms);
    Recalled { candidates, earned: earned(&hits, terms), hits, terms: width }
}

/// A word as written outranks a shared stem. `marks` has where each candidate's row of `hits` begins.
fn discount_shared_stems(hits: &mut [Hit], marks: &[u32], terms: &Terms<'_>) {
    let mut as_written = Vec::new();
    for (at, term) in terms.terms.iter().enumerate() {
        let (Some(lists), column) = (terms.written_lists(term), &mut hits[at..]) else { continue };
        for list in lists {
            let marks = list.postings.iter().filter_map(|posting| marks.get(list.first_skill + posting.skill()));
            let rows = marks.filter_map(|mark| mark.checked_sub(MARK));
            as_written.extend(rows.map(|row| (row as usize, column[row as usize])));
        }
        for hit in column.iter_mut().step_by(terms.terms.len()).filter(|hit| hit.in_summary()) {
            *hit = hit.scaled(tuning().shared_stem);
        }
        as_written.drain(..).for_each(|(row, hit)| column[row] = hit);
    }
}

fn earned(hits: &[Hit], terms: &Terms<'_>) -> Vec<f32> {
    let weights: Vec<f32> = terms.terms.iter().map(|term| term.weight).collect();
    let word_of =
        |(at, term): (usize, &Term)| if let Kind::Synonym(word) = term.kind { Some((at, word)) } else { None };
    let synonyms: Vec<(usize, usize)> = terms.terms.iter().enumerate().filter_map(word_of).collect();
    let mut earned = Vec::with_capacity(hits.len());
    for hits in hits.chunks(weights.len().max(1)) {
        let start = earned.len();
        earned.extend(hits.iter().zip(&weights).map(|(hit, weight)| weight * hit.impact()));
        let row = &mut earned[start..];
        for &(synonym, word) in &synonyms {
            row[word] = std::mem::take(&mut row[synonym]).max(row[word]);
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
    let length_by_weight = |term: usize, list: List<'_>| (list.postings.len() as f32 / weight(term)).to_bits();
    lists.sort_unstable_by_key(|&(term, list)| (length_by_weight(term, list), term, list.first_skill));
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
fn best(scores: &[u32]) -> Vec<SkillNumber> {
    let key = |skill: usize, score: u32| u64::from(!score) << 32 | skill as u64;
    let mut keys = Vec::with_capacity(2 * KEPT);
    let width = (scores.len() / (4 * KEPT)).clamp(8, 256).next_power_of_two();
    // No fewer than `KEPT` skills reach the `KEPT`th best of the chunks' maxima, and few more do.
    let maxima: Vec<u32> = scores.chunks(width).map(|chunk| chunk.iter().copied().fold(0, u32::max)).collect();
    let mut least = 1;
    if maxima.len() > KEPT {
        least = least.max(*maxima.clone().select_nth_unstable(maxima.len() - KEPT).1);
    }
    for ((start, chunk), _) in
        (0..).step_by(width).zip(scores.chunks(width)).zip(&maxima).filter(|&(_, &most)| most >= least)
    {
        keys.extend(
            (start..).zip(chunk).filter(|&(_, &score)| score >= least).map(|(skill, &score)| key(skill, score)),
        );
    }
    if keys.len() > KEPT {
        keys.select_nth_unstable(KEPT);
        keys.truncate(KEPT);
    }
    keys.sort_unstable();
    keys.iter().map(|&key| key as u32 as usize).collect()
}

#[cfg(test)]
mod tests;
