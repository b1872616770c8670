//! Counts the terms of one thread's share of the skills.

use std::ops::Range;

use super::searchable::{Field, PerField, searchable, trigger_phrases};
use super::vocabulary::{TermId, Vocabulary};
use crate::catalog::Skill;
use crate::text::{Form, words, written_suffix};

#[derive(Default)]
pub struct Shard {
    pub vocabulary: Vocabulary,
    pub skills: Vec<Counted>,
    tally: Tally,
}

pub struct Counted {
    pub lengths: PerField<u32>,
    counts: Range<usize>,
}

/// How often a skill holds a term in each field. Impacts saturate long before a byte does.
pub type Count = (TermId, PerField<u8>);

#[derive(Default)]
struct Tally {
    counts: Vec<Count>,
    /// Where the counts of the current skill begin.
    first: usize,
    /// For each term, one more than the position of its latest entry in `counts`.
    latest: Vec<u32>,
}

impl Shard {
    /// `anchors` has what other skills say of each.
    pub fn count(skills: &[Skill], anchors: &[String]) -> Self {
        let mut shard = Self::default();
        for (skill, anchors) in skills.iter().zip(anchors) {
            shard.tally.first = shard.tally.counts.len();
            let mut texts = searchable(skill);
            texts[Field::Anchors as usize] = anchors.into();
            for phrase in trigger_phrases(&skill.manifest, &texts[Field::Description as usize]) {
                shard.tally.add(shard.vocabulary.intern(&phrase), Field::Description as usize);
            }
            let lengths = std::array::from_fn(|field| shard.count_field(field, &texts[field]));
            shard.skills.push(Counted { lengths, counts: shard.tally.first..shard.tally.counts.len() });
        }
        shard
    }

    /// The terms of the name and the description come first.
    pub fn counts(&self, skill: &Counted) -> &[Count] {
        &self.tally.counts[skill.counts.clone()]
    }

    /// Gives the field's length. The summary's adjacent words are counted as pairs too, and its words as written.
    fn count_field(&mut self, field: usize, text: &str) -> u32 {
        let mut length = 0;
        let mut sequence = Vec::new();
        for (start, word) in words(text) {
            let terms = self.vocabulary.terms_at(text, start..start + word.len());
            for &(term, form) in terms {
                // A task that has every part of `getWeather` covers that name, without the whole.
                let is_whole_name = form == Form::Compound && field == Field::Name as usize;
                self.tally.add(term, if is_whole_name { Field::Description as usize } else { field });
                length += u32::from(form == Form::Word);
                if field < Field::IN_SUMMARY && form == Form::Word {
                    sequence.push(term);
                }
            }
            if field < Field::IN_SUMMARY
                && let &[(term, _)] = terms
                && let Some(suffix) = written_suffix(word, self.vocabulary.text(term))
            {
                let written = [self.vocabulary.text(term), &suffix].concat();
                self.tally.add(self.vocabulary.intern(&written), field);
            }
        }
        for &[first, second] in sequence.array_windows() {
            self.tally.add(self.vocabulary.pair(first, second), field);
        }
        length
    }
}

impl Tally {
    fn add(&mut self, term: TermId, field: usize) {
        if self.latest.len() <= term as usize {
            self.latest.resize(2 * term as usize + 1, 0);
        }
        let latest = &mut self.latest[term as usize];
        if *latest as usize <= self.first {
            self.counts.push((term, PerField::default()));
            *latest = self.counts.len() as u32;
        }
        let count = &mut self.counts[*latest as usize - 1].1[field];
        *count = count.saturating_add(1);
    }
}
