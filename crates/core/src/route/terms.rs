//! The terms that a task is searched by, each with its weight and its postings.

use std::borrow::Cow;
use std::ops::Range;

use super::lexicon::synonyms;
use super::library::{Library, SkillNumber};
use super::wording::{Place, Said, Wording};
use crate::index::{Posting, mass, weight};
use crate::text::background::{self, Counts};
use crate::text::pair;
use crate::tuning::tuning;

#[derive(Debug, Clone)]
pub struct Term {
    pub text: Cow<'static, str>,
    pub kind: Kind,
    pub place: Place,
    /// What an impact of one scores.
    pub weight: f32,
    /// What it counts for in an overlap of sets.
    pub mass: f32,
    /// How many of this catalog's summaries hold it.
    pub summaries: u32,
    pub general: Counts,
    /// Its part of [`Terms::lists`].
    lists: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// Not in the task, which only implies it.
    Implied,
    /// Another way to say the term at this position.
    Synonym(usize),
    Pair,
}

/// One term's postings in one layer.
#[derive(Clone, Copy)]
pub struct List<'a> {
    pub first_skill: SkillNumber,
    pub postings: &'a [Posting],
}

pub struct Terms<'a> {
    /// Words, then synonyms, then pairs. The catalog holds every one.
    pub terms: Vec<Term>,
    /// The background counts of every distinct word of the task, searched or not.
    pub general: Vec<Counts>,
    lists: Vec<List<'a>>,
    library: &'a Library,
    power: f32,
}

/// What the catalog has of a term.
struct Found {
    lists: Range<usize>,
    summaries: u32,
}

impl<'a> Terms<'a> {
    pub fn new(wording: &Wording, library: &'a Library) -> Self {
        let (tuning, said) = (tuning(), &wording.said);
        let room = 3 * said.len().min(tuning.max_words);
        let mut all = Self {
            terms: Vec::with_capacity(room),
            general: Vec::new(),
            lists: Vec::with_capacity(room),
            library,
            power: 1.0,
        };
        let found: Vec<Found> = said.iter().map(|said| all.find(&said.text)).collect();
        let general: Vec<Counts> = said.iter().map(|said| background::counts(&said.text)).collect();
        let known = found.iter().filter(|found| !found.lists.is_empty()).count();
        all.power = (tuning.sharpness[0] + tuning.sharpness[1] * known as f32).min(2.0);

        // A long task is searched by the words that could score most.
        let mut chosen: Vec<usize> = (0..said.len()).filter(|&at| said[at].factor > 0.0).collect();
        if known > tuning.max_words {
            let most = |at: usize| {
                said[at].factor * all.weigh(found[at].summaries, general[at]).0 * all.best_impact(&found[at])
            };
            chosen.sort_by_cached_key(|&at| !most(at).to_bits());
            chosen.truncate(tuning.max_words);
            chosen.sort_unstable();
        }
        let mut positions = vec![None; said.len()];
        for &at in &chosen {
            let Said { ref text, factor, is_implied, place } = said[at];
            let kind = if is_implied { Kind::Implied } else { Kind::Word };
            positions[at] = all.push(text.clone().into(), kind, place, factor, &found[at], general[at]);
        }
        for &at in chosen.iter().filter(|&&at| said[at].factor >= 1.0 && tuning.synonym > 0.0) {
            all.push_synonyms(said, &said[at], positions[at]);
        }
        for &[(first, place), (second, _)] in wording.sequence.array_windows() {
            if let (Some(first), Some(second)) = (positions[first], positions[second]) {
                all.push_pair(first, second, place);
            }
        }
        all.general =
            general.into_iter().zip(said).filter(|(_, said)| !said.is_implied).map(|(counts, _)| counts).collect();
        all
    }

    /// Every list, with the position of its term.
    pub fn lists(&self) -> impl Iterator<Item = (usize, List<'a>)> {
        self.terms
            .iter()
            .enumerate()
            .flat_map(|(at, term)| self.lists[term.lists.clone()].iter().map(move |&list| (at, list)))
    }

    fn push_synonyms(&mut self, all_said: &[Said], said: &Said, mut position: Option<usize>) {
        for text in synonyms(&said.text).filter(|&text| !all_said.iter().any(|said| said.text == text)) {
            let found = self.find(text);
            if found.summaries > 0 && !self.has(text) {
                let kind = Kind::Synonym(*position.get_or_insert(self.terms.len()));
                self.push(text.into(), kind, said.place, tuning().synonym, &found, background::counts(text));
            }
        }
    }

    fn push_pair(&mut self, first: usize, second: usize, place: Place) {
        let (first, second) = (&self.terms[first], &self.terms[second]);
        if first.summaries > 0 && second.summaries > 0 {
            // The table counts no pairs, and none is commoner than its rarer word.
            let general = Counts { texts: first.general.texts.min(second.general.texts), ..first.general };
            let text = pair(&first.text, &second.text);
            let found = self.find(&text);
            if found.summaries > 0 && !self.has(&text) {
                self.push(text.into(), Kind::Pair, place, tuning().pair, &found, general);
            }
        }
    }

    /// The term's position, unless the catalog lacks it.
    fn push(
        &mut self,
        text: Cow<'static, str>,
        kind: Kind,
        place: Place,
        factor: f32,
        found: &Found,
        general: Counts,
    ) -> Option<usize> {
        if found.lists.is_empty() {
            return None;
        }
        let (weight, mass) = self.weigh(found.summaries, general);
        let mass = match kind {
            Kind::Word | Kind::Implied => mass,
            Kind::Synonym(_) => factor * mass,
            Kind::Pair => 0.0,
        };
        let (summaries, lists) = (found.summaries, found.lists.clone());
        self.terms.push(Term { text, kind, place, weight: factor * weight, mass, summaries, general, lists });
        Some(self.terms.len() - 1)
    }

    fn has(&self, text: &str) -> bool {
        self.terms.iter().any(|term| term.text == text)
    }

    fn find(&mut self, text: &str) -> Found {
        let (start, mut summaries) = (self.lists.len(), 0);
        for (first_skill, layer) in self.library.layers() {
            let postings = layer.postings(text);
            summaries += postings.summaries;
            self.lists.extend((!postings.list.is_empty()).then_some(List { first_skill, postings: postings.list }));
        }
        Found { lists: start..self.lists.len(), summaries }
    }

    fn best_impact(&self, found: &Found) -> f32 {
        self.lists[found.lists.clone()].iter().map(|list| list.postings[0].hit().impact()).fold(0.0, f32::max)
    }

    fn weigh(&self, summaries: u32, general: Counts) -> (f32, f32) {
        let weight = weight(summaries, self.library.len() as u32, general);
        (libm::expf(libm::logf(weight) * self.power), mass(weight))
    }
}
