//! Stage 1: BM25F over the whole catalog, a term at a time.

use std::cmp::Ordering;

use super::library::{Library, SkillNumber};
use super::terms::{List, Terms};
use crate::index::{Hit, Posting};
use crate::tuning::tuning;

const KEPT: usize = 100;
/// See [`best`]. It has to exceed `KEPT`.
const COLUMNS: usize = 256;

/// A skill in the running.
#[derive(Debug, Clone, Copy)]
pub struct Candidate {
    pub skill: SkillNumber,
    pub score: f32,
    /// Its row in [`Recalled`], and later in the [`Shortlist`](super::shortlist::Shortlist).
    pub row: usize,
}

impl Candidate {
    /// Of equal scores, the earlier skill comes first.
    pub fn best_first(&self, other: &Self) -> Ordering {
        other.score.total_cmp(&self.score).then(self.skill.cmp(&other.skill))
    }
}

pub struct Recalled {
    /// In no order but that of their rows.
    pub candidates: Vec<Candidate>,
    /// A column for each term.
    hits: Vec<Hit>,
    height: usize,
}

impl Recalled {
    /// How each candidate holds the term at this position.
    pub fn column(&self, term: usize) -> &[Hit] {
        &self.hits[term * self.height..][..self.candidates.len()]
    }
}

/// The best skills, and the `required` ones whatever they score.
pub fn recall(terms: &Terms<'_>, library: &Library, required: &[SkillNumber]) -> Recalled {
    let (lists, skills) = (within_budget(terms), library.len());
    // Whole numbers add faster than floats. The unit is as fine as keeps every sum under 2^30.
    let unit = terms.terms.iter().map(|term| term.weight).sum::<f32>() / (1 << 20) as f32;
    let mut scores = vec![0_u32; skills.next_power_of_two()];
    for &(term, list) in &lists {
        add_scores(list, ((terms.terms[term].weight / unit) as u32).max(1), &mut scores);
    }
    let mut kept = best(&scores[..skills]);
    for &skill in required {
        if !kept.contains(&skill) {
            kept.push(skill);
        }
    }
    kept.iter().for_each(|&skill| library.prefetch(skill));
    let candidate =
        |(row, &skill): (usize, &usize)| Candidate { skill, score: scores[skill] as f32 * unit * Hit::STEP, row };
    let candidates: Vec<_> = kept.iter().enumerate().map(candidate).collect();

    // A second pass over the same postings is cheaper than a forward index. Every skill but the candidates writes to a
    // spare row, which saves a branch.
    let (height, mut rows) = ((kept.len() + 1).next_power_of_two(), scores);
    rows.fill(kept.len() as u32);
    kept.iter().zip(0..).for_each(|(&skill, row)| rows[skill] = row);
    let mut hits = vec![Hit::default(); height * terms.terms.len()];
    for &(term, list) in &lists {
        copy_hits(list, &rows, &mut hits[term * height..][..height]);
    }
    let mut as_written = vec![Hit::default(); height];
    for (term, column) in terms.terms.iter().zip(hits.chunks_mut(height)) {
        let Some(lists) = terms.written_lists(term) else { continue };
        lists.iter().for_each(|&list| copy_hits(list, &rows, &mut as_written));
        // A word as written outranks a shared stem.
        for (hit, written) in column.iter_mut().zip(&mut as_written).take(kept.len()) {
            if hit.in_summary() & (std::mem::take(written) == Hit::default()) {
                *hit = hit.scaled(tuning().shared_stem);
            }
        }
    }
    Recalled { candidates, hits, height }
}

/// The number of `scores` is a power of two, so that a mask keeps even a damaged index in bounds, at less cost than a
/// check.
fn add_scores(list: List<'_>, weight: u32, scores: &mut [u32]) {
    let Some(mask) = scores.len().checked_sub(1) else { return };
    for posting in list.postings {
        let score = &mut scores[(list.first_skill + posting.skill()) & mask];
        // Only a damaged index names one skill so often that the sum wraps.
        *score = score.wrapping_add(weight * posting.hit().steps());
    }
}

/// Writes each posting's hit to its skill's row of `column`. Both that and `rows` have a power of two of cells.
fn copy_hits(list: List<'_>, rows: &[u32], column: &mut [Hit]) {
    let (Some(skill_mask), Some(row_mask)) = (rows.len().checked_sub(1), column.len().checked_sub(1)) else { return };
    let row_of = |posting: &Posting| rows[(list.first_skill + posting.skill()) & skill_mask] as usize & row_mask;
    let (blocks, rest) = list.postings.as_chunks();
    // Four rows are read before any cell is written, since a read that follows a write may have to wait for it.
    for [a, b, c, d] in blocks {
        let rows = [row_of(a), row_of(b), row_of(c), row_of(d)];
        [column[rows[0]], column[rows[1]], column[rows[2]], column[rows[3]]] = [a.hit(), b.hit(), c.hit(), d.hit()];
    }
    rest.iter().for_each(|posting| column[row_of(posting)] = posting.hit());
}

/// Shares the budget among the lists by weight. What a short list leaves goes to the others.
fn within_budget<'a>(terms: &Terms<'a>) -> Vec<(usize, List<'a>)> {
    let mut lists = terms.lists();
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

/// The skills with the highest positive scores, in no order; of equal ones, the first.
fn best(scores: &[u32]) -> Vec<SkillNumber> {
    // With the scores laid out in rows, no fewer than `KEPT` reach the `KEPT`th best of the columns' maxima, and few
    // more do.
    let mut maxima = [0_i32; COLUMNS];
    for row in scores.chunks(COLUMNS) {
        // Scores fit signed numbers, of which every processor can compare several at once.
        maxima.iter_mut().zip(row).for_each(|(most, score)| *most = score.cast_signed().max(*most));
    }
    let least = maxima.clone().select_nth_unstable(COLUMNS - KEPT).1.max(&mut 1).cast_unsigned();
    let (mut columns, mut keys) = (Vec::new(), Vec::with_capacity(4 * KEPT));
    push_chosen(&mut columns, COLUMNS, |column| (column as u64, maxima[column].cast_unsigned() >= least));
    for (start, row) in (0..).step_by(COLUMNS).zip(scores.chunks(COLUMNS)) {
        push_chosen(&mut keys, columns.len(), |at| {
            let score = row.get(columns[at] as usize).copied().unwrap_or(0);
            (u64::from(!score) << 32 | (start + columns[at]), score >= least)
        });
    }
    if keys.len() > KEPT {
        keys.select_nth_unstable(KEPT);
        keys.truncate(KEPT);
    }
    keys.iter().map(|&key| key as u32 as usize).collect()
}

/// Pushes those of `count` items that come with `true`, with no branch for the processor to guess.
#[inline(always)]
fn push_chosen(chosen: &mut Vec<u64>, count: usize, item: impl Fn(usize) -> (u64, bool)) {
    let mut length = chosen.len();
    chosen.resize(length + count, 0);
    for at in 0..count {
        let (item, is_chosen) = item(at);
        chosen[length] = item;
        length += usize::from(is_chosen);
    }
    chosen.truncate(length);
}

#[cfg(test)]
mod tests;
