//! Turns skills into sorted terms and their postings.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use super::format::{Hit, Posting};
use super::searchable::searchable;
use super::weight::rarity;
use crate::catalog::Skill;
use crate::text::{Form, background, pair, terms_of, words};
use crate::tuning::{PerField, tuning};

const NAME: usize = 0;
const DESCRIPTION: usize = 1;
const BODY: usize = 3;
/// Each list opens with its length and the number of summaries that hold the term.
pub const LIST_HEADER: usize = 2;

pub struct Inverted {
    /// Sorted, each with the position of its list in `postings`.
    pub terms: Vec<(Box<str>, usize)>,
    pub postings: Vec<u32>,
    /// For each skill, the summed rarity of its name's words and of its summary's.
    pub weights: Vec<[f32; 2]>,
}

/// One thread's share of the skills. Analysis is the slow part, so each distinct word is analyzed once.
#[derive(Default)]
struct Shard {
    words: HashMap<Box<str>, Range<u32>>,
    word_terms: Vec<(u32, Form)>,
    term_ids: HashMap<Box<str>, u32>,
    terms: Vec<Box<str>>,
    /// For each term, one more than the position of its latest entry in `counts`.
    latest: Vec<usize>,
    counts: Vec<(u32, PerField<u16>)>,
    skills: Vec<Counted>,
}

struct Counted {
    counts: Range<usize>,
    lengths: PerField<u32>,
}

pub fn invert(skills: &[Skill]) -> Inverted {
    let share = skills.len().div_ceil(rayon::current_num_threads()).max(1);
    let mut shards: Vec<Shard> = skills.par_chunks(share).map(Shard::count).collect();
    let weights = shards.par_iter().flat_map_iter(Shard::weights).collect();
    let averages = average_lengths(&shards);
    let (mut terms, global_ids) = merge_terms(&mut shards);

    let mut lengths = vec![0_u32; terms.len()];
    for (shard, global) in shards.iter().zip(&global_ids) {
        shard.counts.iter().for_each(|&(term, _)| lengths[global[term as usize] as usize] += 1);
    }
    let mut size = 0;
    for ((_, start), &length) in terms.iter_mut().zip(&lengths) {
        *start = size;
        size += LIST_HEADER + length as usize;
    }

    let mut postings = vec![0_u32; size];
    let mut next: Vec<usize> = terms.iter().map(|(_, start)| start + LIST_HEADER).collect();
    let counted = shards
        .iter()
        .zip(&global_ids)
        .flat_map(|(shard, global)| shard.skills.iter().map(move |skill| (shard, global, skill)));
    for (number, (shard, global, skill)) in (0..).zip(counted) {
        let hit_of = scorer(skill.lengths, averages);
        for &(term, counts) in &shard.counts[skill.counts.clone()] {
            let next = &mut next[global[term as usize] as usize];
            postings[*next] = Posting::pack(number, hit_of(counts));
            *next += 1;
        }
    }
    finish_lists(&mut postings, &lengths);
    Inverted { terms, postings, weights }
}

/// BM25F's term-frequency factor for a skill whose fields have these lengths.
fn scorer(lengths: PerField<u32>, averages: PerField<f32>) -> impl Fn(PerField<u16>) -> Hit {
    let tuning = tuning();
    let k1 = tuning.saturation[usize::from(lengths[BODY] == 0)];
    let weights: PerField<f32> = std::array::from_fn(|field| {
        let norm = tuning.length_norm[field];
        tuning.field_weight[field] / (1.0 - norm + norm * lengths[field].max(1) as f32 / averages[field])
    });
    move |counts| {
        let frequency: f32 = counts.iter().zip(weights).map(|(&count, weight)| f32::from(count) * weight).sum();
        Hit::new(frequency * (k1 + 1.0) / (frequency + k1), counts[NAME] > 0, counts[DESCRIPTION] > 0)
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

/// The sorted terms of all shards, and for each shard where its own terms went.
fn merge_terms(shards: &mut [Shard]) -> (Vec<(Box<str>, usize)>, Vec<Vec<u32>>) {
    let mut global_ids: Vec<Vec<u32>> = shards.iter().map(|shard| vec![0; shard.terms.len()]).collect();
    let mut all = Vec::new();
    for (number, shard) in shards.iter_mut().enumerate() {
        all.extend(shard.terms.drain(..).enumerate().map(|(local, term)| (term, number, local)));
    }
    all.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let mut terms: Vec<(Box<str>, usize)> = Vec::with_capacity(all.len());
    for (term, shard, local) in all {
        if terms.last().is_none_or(|(last, _)| *last != term) {
            terms.push((term, 0));
        }
        global_ids[shard][local] = terms.len() as u32 - 1;
    }
    (terms, global_ids)
}

/// Fills in each list's header and puts its best postings first, so that a query may stop early.
fn finish_lists(mut postings: &mut [u32], lengths: &[u32]) {
    let lists: Vec<&mut [u32]> =
        lengths.iter().filter_map(|&length| postings.split_off_mut(..LIST_HEADER + length as usize)).collect();
    lists.into_par_iter().for_each(|list| {
        let (header, list) = list.split_at_mut(LIST_HEADER);
        list.sort_unstable_by_key(|&posting| Posting::rank(posting));
        header[0] = list.len() as u32;
        header[1] = list.iter().filter(|&&posting| Posting(posting.into()).hit().in_summary()).count() as u32;
    });
}

impl Shard {
    fn count(skills: &[Skill]) -> Self {
        let mut shard = Self::default();
        for skill in skills {
            let first = shard.counts.len();
            let texts = searchable(skill);
            let lengths = std::array::from_fn(|field| shard.count_field(first, field, &texts[field]));
            shard.skills.push(Counted { counts: first..shard.counts.len(), lengths });
        }
        shard
    }

    /// Counts the terms of one field of the skill whose counts begin at `first`, and gives the field's length.
    fn count_field(&mut self, first: usize, field: usize, text: &str) -> u32 {
        let mut length = 0;
        let mut previous: Option<u32> = None;
        for (_, word) in words(text) {
            for at in self.analyze(word) {
                let (term, form) = self.word_terms[at as usize];
                self.add(first, field, term);
                length += 1;
                if field <= DESCRIPTION
                    && form == Form::Word
                    && let Some(previous) = previous.replace(term)
                {
                    let both = self.intern(&pair(&self.terms[previous as usize], &self.terms[term as usize]));
                    self.add(first, field, both);
                }
            }
        }
        length
    }

    fn analyze(&mut self, word: &str) -> Range<u32> {
        if let Some(known) = self.words.get(word) {
            return known.clone();
        }
        let start = self.word_terms.len() as u32;
        terms_of(word, |term, form| {
            let term = self.intern(term);
            self.word_terms.push((term, form));
        });
        let terms = start..self.word_terms.len() as u32;
        self.words.insert(word.into(), terms.clone());
        terms
    }

    fn intern(&mut self, term: &str) -> u32 {
        if let Some(&id) = self.term_ids.get(term) {
            return id;
        }
        let id = self.terms.len() as u32;
        self.term_ids.insert(term.into(), id);
        self.terms.push(term.into());
        self.latest.push(0);
        id
    }

    fn add(&mut self, first: usize, field: usize, term: u32) {
        let latest = &mut self.latest[term as usize];
        if *latest <= first {
            self.counts.push((term, [0; 4]));
            *latest = self.counts.len();
        }
        let count = &mut self.counts[*latest - 1].1[field];
        *count = count.saturating_add(1);
    }

    fn weights(&self) -> Vec<[f32; 2]> {
        let mut rarities = HashMap::default();
        let mut rarity_of = |term: u32| {
            let text = &self.terms[term as usize];
            if text.contains(' ') {
                0.0
            } else {
                *rarities.entry(term).or_insert_with(|| rarity(background::counts(text)))
            }
        };
        let weigh = |skill: &Counted| {
            let summary = self.counts[skill.counts.clone()]
                .iter()
                .take_while(|(_, counts)| counts[NAME] > 0 || counts[DESCRIPTION] > 0);
            summary.fold([0.0; 2], |[name, whole], &(term, counts)| {
                let rarity = rarity_of(term);
                [if counts[NAME] > 0 { name + rarity } else { name }, whole + rarity]
            })
        };
        self.skills.iter().map(weigh).collect()
    }
}
