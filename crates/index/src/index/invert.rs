//! Merges the shards' counts into sorted terms and their postings.

use rayon::prelude::*;

use super::count::{Counted, Shard};
use super::dictionary::is_word;
use super::format::{Hit, Posting};
use super::searchable::{Field, PerField};
use super::weight::{mass, weight};
use crate::text::background;
use crate::tuning::tuning;

/// Each list opens with its length and the number of summaries that hold the term.
pub const LIST_HEADER: usize = 2;

/// The terms of all shards, and where each one's list lies among the postings.
pub struct Inversion<'a> {
    shards: &'a [Shard],
    /// Sorted.
    pub terms: Vec<&'a str>,
    /// Where each term's list begins, and last where they all end.
    starts: Vec<usize>,
    /// For each shard, the position of each of its terms in `terms`.
    positions: Vec<Vec<u32>>,
}

impl<'a> Inversion<'a> {
    pub fn new(shards: &'a [Shard]) -> Self {
        let mut all = Vec::new();
        for (number, Shard { vocabulary, .. }) in (0_u32..).zip(shards) {
            all.extend(
                (0..vocabulary.len() as u32)
                    .map(|term| (sort_key(vocabulary.text(term)), vocabulary.text(term), number, term)),
            );
        }
        all.par_sort_unstable();
        let mut positions: Vec<Vec<u32>> = shards.iter().map(|shard| vec![0; shard.vocabulary.len()]).collect();
        let mut terms = Vec::with_capacity(all.len());
        for same in all.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            same.iter().for_each(|&(_, _, shard, term)| positions[shard as usize][term as usize] = terms.len() as u32);
            terms.push(same[0].1);
        }
        let mut inversion = Self { shards, terms, starts: Vec::new(), positions };
        let mut lengths = vec![0_u32; inversion.terms.len()];
        for skill in inversion.skills() {
            skill.counts().for_each(|(term, _)| lengths[term] += 1);
        }
        let ends = lengths.iter().scan(0, |end, &length| {
            *end += LIST_HEADER + length as usize;
            Some(*end)
        });
        inversion.starts = [0].into_iter().chain(ends).collect();
        inversion
    }

    /// Each term, and where its list begins.
    pub fn lists(&self) -> impl Iterator<Item = (&'a str, usize)> {
        self.terms.iter().copied().zip(self.starts.iter().copied())
    }

    /// Every list with its header, best postings first so that a query may stop early.
    pub fn postings(&self) -> Vec<u32> {
        let averages = average_lengths(self.shards);
        let mut postings = vec![0_u32; self.starts[self.terms.len()]];
        let mut next: Vec<usize> = self.starts.iter().map(|start| start + LIST_HEADER).collect();
        for (number, skill) in (0..).zip(self.skills()) {
            let hit_of = scorer(skill.counted.lengths, averages);
            for (term, counts) in skill.counts() {
                postings[next[term]] = Posting::pack(number, hit_of(counts));
                next[term] += 1;
            }
        }
        let mut rest = &mut postings[..];
        let lists: Vec<&mut [u32]> =
            self.starts.array_windows().filter_map(|[start, end]| rest.split_off_mut(..end - start)).collect();
        lists.into_par_iter().for_each(|list| {
            let (header, list) = list.split_at_mut(LIST_HEADER);
            list.sort_unstable_by_key(|&posting| Posting::rank(posting));
            header[0] = list.len() as u32;
            header[1] = list.iter().filter(|&&posting| Posting(posting.into()).hit().in_summary()).count() as u32;
        });
        postings
    }

    /// For each skill, the summed mass of its name's words and of its whole summary's.
    pub fn masses(&self, postings: &[u32]) -> Vec<[f32; 2]> {
        let skills = self.skills().count() as u32;
        // Pairs, written forms and phrases repeat words that are counted already.
        let mass_of = |(text, start)| match summaries(postings, start) {
            summaries if summaries == 0 || !is_word(text) => 0.0,
            summaries => mass(weight(summaries, skills, background::counts(text))),
        };
        let masses: Vec<f32> = self.lists().map(mass_of).collect();
        let weigh = |skill: Numbered<'_>| {
            let summary =
                skill.counts().take_while(|(_, counts)| counts[..Field::IN_SUMMARY] != [0; Field::IN_SUMMARY]);
            summary.fold([0.0; 2], |[name, whole], (term, counts)| {
                [if counts[Field::Name as usize] > 0 { name + masses[term] } else { name }, whole + masses[term]]
            })
        };
        self.skills().map(weigh).collect()
    }

    fn skills(&self) -> impl Iterator<Item = Numbered<'_>> {
        let shards = self.shards.iter().zip(&self.positions);
        shards.flat_map(|(shard, positions)| {
            shard.skills.iter().map(move |counted| Numbered { shard, positions, counted })
        })
    }
}

/// How many summaries hold the term whose list begins at `start`.
pub fn summaries(postings: &[u32], start: usize) -> u32 {
    postings[start + 1]
}

/// A skill's counts under the dictionary's numbers.
struct Numbered<'a> {
    shard: &'a Shard,
    positions: &'a [u32],
    counted: &'a Counted,
}

impl Numbered<'_> {
    fn counts(&self) -> impl Iterator<Item = (usize, PerField<u8>)> {
        self.shard.counts(self.counted).iter().map(|&(term, counts)| (self.positions[term as usize] as usize, counts))
    }
}

/// The first eight bytes, which settle most comparisons without a trip to the text.
fn sort_key(term: &str) -> u64 {
    term.bytes().chain(std::iter::repeat(0)).take(8).fold(0, |key, byte| key << 8 | u64::from(byte))
}

/// BM25F's term-frequency factor. Where there is a body, the summary and the rest saturate apart, so
/// that a word in both counts for more than any number of repeats in one. A tool's fields only restate
/// one another, and saturate together.
fn scorer(lengths: PerField<u32>, averages: PerField<f32>) -> impl Fn(PerField<u8>) -> Hit {
    let tuning = tuning();
    let weights = Field::ALL.map(|field| {
        let (weight, b) = field.weight_and_b();
        weight / (1.0 - b + b * lengths[field as usize].max(1) as f32 / averages[field as usize])
    });
    let saturated = |frequency: f32, k1: f32| frequency / (frequency + k1);
    move |counts| {
        let frequencies: PerField<f32> = std::array::from_fn(|field| f32::from(counts[field]) * weights[field]);
        let (summary, rest) = frequencies.split_at(Field::IN_SUMMARY);
        let (summary, rest): (f32, f32) = (summary.iter().sum(), rest.iter().sum());
        let impact = if lengths[Field::Body as usize] > 0 {
            Hit::MOST / 2.0 * (saturated(summary, tuning.summary_k1) + saturated(rest, tuning.rest_k1))
        } else {
            tuning.tool_impact * saturated(summary + rest, tuning.tool_k1)
        };
        Hit::new(impact, counts[Field::Name as usize] > 0, counts[Field::Description as usize] > 0)
    }
}

/// Over the skills that have the field, so that tools do not make every body look long.
fn average_lengths(shards: &[Shard]) -> PerField<f32> {
    std::array::from_fn(|field| {
        let lengths = shards.iter().flat_map(|shard| &shard.skills).map(|skill| u64::from(skill.lengths[field]));
        let (total, holders) =
            lengths.fold((0, 0), |(total, holders), length| (total + length, holders + u64::from(length > 0)));
        total.max(1) as f32 / holders.max(1) as f32
    })
}
