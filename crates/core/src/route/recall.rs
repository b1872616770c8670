//! Stage 1: BM25F over the whole catalog, a term at a time.

use super::library::SkillNumber;
use super::terms::{Kind, List, Term, Terms};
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

/// The best skills, and the `required` ones whatever they score.
pub fn recall(terms: &Terms<'_>, skills: usize, required: &[SkillNumber]) -> Recalled {
    let lists = within_budget(terms);
    // Whole numbers add faster than floats. The unit is as fine as keeps every sum under 2^30.
    let unit = terms.terms.iter().map(|term| term.weight).sum::<f32>() / (1 << 20) as f32;
    let mut scores = vec![0_u32; skills.next_power_of_two()];
    for &(term, list) in &lists {
        let weight = ((terms.terms[term].weight / unit) as u32).max(1);
        // Only a damaged index names one skill so often that the sum wraps.
        visit(list, &mut scores, |score, hit| *score = score.wrapping_add(weight * hit.steps()));
    }
    let mut kept = best(&scores[..skills]);
    for &skill in required {
        if !kept.contains(&skill) {
            kept.push(skill);
        }
    }
    let candidate =
        |(row, &skill): (usize, &usize)| Candidate { skill, score: scores[skill] as f32 * unit * Hit::STEP, row };
    let candidates: Vec<_> = (1..).zip(&kept).map(candidate).collect();

    // A second pass over the same postings is cheaper than a forward index. Every skill but the candidates writes to
    // row zero, which saves a branch.
    let (width, mut row_starts) = (terms.terms.len(), scores);
    row_starts.fill(0);
    for candidate in &candidates {
        row_starts[candidate.skill] = (candidate.row * width) as u32;
    }
    let mut hits = vec![Hit::default(); (candidates.len() + 1) * width];
    for &(term, list) in &lists {
        let column = &mut hits[term..];
        visit(list, &mut row_starts, |start, hit| column[*start as usize] = hit);
    }
    discount_shared_stems(&mut hits, &mut row_starts, terms);
    Recalled { candidates, earned: earned(&hits, terms), hits, terms: width }
}

/// Calls `each` with every posting's hit and its skill's cell. The number of cells is a power of two, so that a mask
/// keeps even a damaged index in bounds, at less cost than a check.
#[inline(always)]
fn visit(list: List<'_>, cells: &mut [u32], mut each: impl FnMut(&mut u32, Hit)) {
    let Some(mask) = cells.len().checked_sub(1) else { return };
    for posting in list.postings {
        each(&mut cells[(list.first_skill + posting.skill()) & mask], posting.hit());
    }
}

/// A word as written outranks a shared stem. `row_starts` has where each skill's row of `hits` begins.
fn discount_shared_stems(hits: &mut [Hit], row_starts: &mut [u32], terms: &Terms<'_>) {
    let mut is_as_written = vec![false; hits.len()];
    for (at, term) in terms.terms.iter().enumerate() {
        let Some(lists) = terms.written_lists(term) else { continue };
        let column = &mut is_as_written[at..];
        lists.iter().for_each(|&list| visit(list, row_starts, |start, _| column[*start as usize] = true));
        for cell in (at..hits.len()).step_by(terms.terms.len()) {
            if hits[cell].in_summary() & !is_as_written[cell] {
                hits[cell] = hits[cell].scaled(tuning().shared_stem);
            }
        }
    }
}

fn earned(hits: &[Hit], terms: &Terms<'_>) -> Vec<f32> {
    let weights: Vec<f32> = terms.terms.iter().map(|term| term.weight).collect();
    let word_of =
        |(at, term): (usize, &Term<'_>)| if let Kind::Synonym(word) = term.kind { Some((at, word)) } else { None };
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
    let width = (scores.len() / (4 * KEPT)).clamp(8, 256).next_power_of_two();
    // No fewer than `KEPT` skills reach the `KEPT`th best of the chunks' maxima, and few more do.
    let maxima: Vec<u32> = scores.chunks(width).map(|chunk| chunk.iter().copied().fold(0, u32::max)).collect();
    let mut least = 1;
    if maxima.len() > KEPT {
        least = least.max(*maxima.clone().select_nth_unstable(maxima.len() - KEPT).1);
    }
    let (mut chunks, mut keys) = (Vec::new(), Vec::with_capacity(2 * KEPT + width));
    push_reaching(least, &maxima, &mut chunks, |chunk, _| (chunk * width) as u64);
    for start in chunks.into_iter().map(|start| start as usize) {
        let chunk = &scores[start..scores.len().min(start + width)];
        push_reaching(least, chunk, &mut keys, |at, score| u64::from(!score) << 32 | (start + at) as u64);
    }
    if keys.len() > KEPT {
        keys.select_nth_unstable(KEPT);
        keys.truncate(KEPT);
    }
    keys.sort_unstable();
    keys.iter().map(|&key| key as u32 as usize).collect()
}

/// Pushes the key of each score that reaches `least`, with no branch for the processor to guess.
#[inline(always)]
fn push_reaching(least: u32, scores: &[u32], keys: &mut Vec<u64>, key: impl Fn(usize, u32) -> u64) {
    let mut length = keys.len();
    keys.resize(length + scores.len(), 0);
    for (at, &score) in scores.iter().enumerate() {
        keys[length] = key(at, score);
        length += usize::from(score >= least);
    }
    keys.truncate(length);
}

#[cfg(test)]
mod tests;
