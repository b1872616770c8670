//! What a task says, before any catalog is consulted.

use std::borrow::Cow;
use std::ops::Range;

use asf_index::situation::{CueKind, CueSearch, Situation};
use foldhash::HashMap;

use super::aside::{Aside, aside_at, ends_clause};
use super::lexicon::{implied_word, is_asking, is_language_go};
use super::mention::{addresses, is_extension, is_identifier, masked};
use super::prompt::Prompt;
use super::reply;
use crate::text::phrases::normalize;
use crate::text::{
    Form, Key, Language, Technologies, is_follow_up, is_stop_character, is_subject_word, is_unspaced,
    language_of_extension, terms_of, words, written_suffix,
};
use crate::tuning::tuning;

/// A prompt that agrees, and has no more terms of its own than this, stands for the offer that it accepts.
const BARE_ASSENT_TERMS: usize = 2;

/// Where a term of the task comes from, weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// The task does not hold it, but something in the task suggests it.
    Implied,
    /// Pasted text, an aside, an address, or an identifier such as `$DEBUG`.
    Pasted,
    Typed,
}

/// A distinct term of the task.
#[derive(Debug, Clone)]
pub struct QueryTerm<'a> {
    pub text: Cow<'a, str>,
    pub key: Key,
    /// The first word that gave it, if that word gave no other.
    pub word: Option<&'a str>,
    /// Its weight where that is highest: less than one in "I'm interested in", say.
    pub factor: f32,
    pub source: Source,
    pub place: Place,
}

/// Where a task has a term.
#[derive(Debug, Clone, Copy, Default)]
pub struct Place {
    count: u32,
    offset_sum: usize,
    /// A bit for each clause; the last bit stands for all later ones.
    pub clauses: u32,
}

/// A situation that the task shows.
#[derive(Debug, Clone, Copy)]
pub struct Recognised {
    pub situation: Situation,
    /// From 0 to 1.
    pub certainty: f32,
    pub place: Place,
}

/// Counts of the typed words. Each character of an unspaced script is a word here.
#[derive(Debug, Default)]
pub struct Tone {
    pub words: u32,
    pub function_words: u32,
    pub follow_ups: u32,
}

#[derive(Debug, Default)]
pub struct Wording<'a> {
    /// In order of first occurrence.
    pub terms: Vec<QueryTerm<'a>>,
    /// Each word's position in `terms`, as they follow one another, with its place.
    pub sequence: Vec<(usize, Place)>,
    /// The most certain first.
    pub situations: Vec<Recognised>,
    /// The typed text, as phrases are matched against it.
    pub normal: String,
    /// Each order not to do something, in the same form. `normal` has a placeholder for it.
    pub prohibitions: Vec<String>,
    pub language: Option<Language>,
    /// The languages of the files that the typed text names.
    pub file_languages: Technologies,
    pub tone: Tone,
    /// Whether the terms include those of an offer that the prompt accepts.
    pub accepts_offer: bool,
    /// Whether pasted text shows a situation.
    pub has_telling_output: bool,
}

impl Place {
    pub fn at(offset: usize, clauses: u32) -> Self {
        Self { count: 1, offset_sum: offset, clauses }
    }

    /// The mean offset.
    pub fn centre(self) -> f32 {
        self.offset_sum as f32 / self.count as f32
    }
}

impl QueryTerm<'_> {
    /// With this after its text, the index lists the summaries that have this very word.
    pub fn written_suffix(&self) -> Option<Cow<'static, str>> {
        written_suffix(self.word?, &self.text)
    }

    pub fn is_subject(&self) -> bool {
        self.word.is_none_or(is_subject_word)
    }
}

impl<'a> Wording<'a> {
    pub fn new(prompt: &'a Prompt<'_>, last_reply: &'a str) -> Self {
        let addresses = addresses(&prompt.typed);
        let normal = normalize(&masked(&prompt.typed, &addresses, &prompt.asides));
        let language = Language::detect(normal.split(' ').filter(|word| word.starts_with(char::is_alphabetic)));
        let typed_cues = CueSearch::new(&normal);
        let mut reader = Reader::new((prompt.typed.len() + prompt.pasted.len()) / 5, language);
        reader.read_text(&prompt.typed, Source::Typed, &addresses, &prompt.asides);
        let (tone, typed_terms) = (std::mem::take(&mut reader.wording.tone), reader.wording.terms.len());
        reader.read_text(&prompt.pasted, Source::Pasted, &[], &[]);
        reader.wording.recognise(typed_cues, Source::Typed, 1.0);
        let pasted = normalize(&prompt.pasted);
        reader.wording.has_telling_output = reader.wording.recognise(CueSearch::new(&pasted), Source::Pasted, 1.0);
        if reader.wording.has_telling_output {
            reader.wording.subdue_pasted(typed_terms);
        }
        let quotations = prompt.asides.iter().filter(|aside| !aside.is_negated).map(|aside| aside.range.clone());
        let cited: Vec<&str> = addresses.into_iter().chain(quotations).map(|range| &prompt.typed[range]).collect();
        if !cited.is_empty() {
            reader.wording.recognise(CueSearch::new(&normalize(&cited.join("\n"))), Source::Pasted, 1.0);
        }

        let offer = reply::accepted(if reply::is_thumbs_up(&prompt.typed) { ". yes . " } else { &normal }, last_reply);
        let accepts_offer = offer.is_some() && typed_terms <= BARE_ASSENT_TERMS;
        if let Some(offer) = offer {
            reader.wording.recognise(
                CueSearch::new(&normalize(offer)),
                Source::Typed,
                if accepts_offer { 1.0 } else { tuning().offer_certainty },
            );
            if accepts_offer {
                reader.read_text(offer, Source::Typed, &[], &[]);
            }
        }
        let mut wording = reader.wording;
        let negated = prompt.asides.iter().filter(|aside| aside.is_negated);
        wording.prohibitions = negated.map(|aside| normalize(&prompt.typed[aside.range.clone()])).collect();
        // Positive floats sort as their bits do, and this sort takes less code than `sort_by`.
        wording.situations.sort_by_cached_key(|found| !found.certainty.to_bits());
        Self { tone: if accepts_offer { wording.tone } else { tone }, normal, accepts_offer, ..wording }
    }

    /// Output that shows a situation is evidence of that. Its many words share a weight, or they would bury it.
    fn subdue_pasted(&mut self, typed_terms: usize) {
        let pasted = &mut self.terms[typed_terms..];
        let further_terms = typed_terms.saturating_sub(tuning().few_terms);
        let allowed = tuning().pasted_words + tuning().pasted_words_per_typed * further_terms as f32;
        let scale = (allowed / pasted.iter().map(|term| term.factor).sum::<f32>()).min(1.0);
        pasted.iter_mut().for_each(|term| term.factor *= scale);
    }

    /// Whether pasted text shows a situation. Several cues make one more certain than any one of them.
    fn recognise(&mut self, cues: CueSearch<'_>, source: Source, scale: f32) -> bool {
        let tuning = tuning();
        let mut seen_pasted = Vec::new();
        cues.run(|situation, kind, offset| {
            let certainty = match (kind, source) {
                (CueKind::Says, Source::Typed) => tuning.says_certainty,
                (CueKind::Hints, Source::Typed) => tuning.hints_certainty,
                // A log repeats itself.
                (CueKind::Pasted, Source::Pasted) if !seen_pasted.contains(&situation) => {
                    seen_pasted.push(situation);
                    tuning.pasted_certainty
                }
                _ => return,
            } * scale;
            match self.situations.iter_mut().find(|known| known.situation == situation) {
                Some(known) => {
                    let (most, least) = (known.certainty.max(certainty), known.certainty.min(certainty));
                    known.certainty = most + (1.0 - most) * least * tuning.further_cue;
                }
                None => self.situations.push(Recognised { situation, certainty, place: Place::at(offset, 0) }),
            }
        });
        !seen_pasted.is_empty()
    }
}

impl Tone {
    fn count(&mut self, lower: &str, has_terms: bool) {
        if lower.starts_with(is_unspaced) {
            for c in lower.chars() {
                self.words += 1;
                self.function_words += u32::from(is_stop_character(c));
                self.follow_ups += u32::from(is_follow_up(c.encode_utf8(&mut [0; 4])));
            }
        } else {
            self.words += 1;
            self.function_words += u32::from(!has_terms);
            self.follow_ups += u32::from(!has_terms && is_follow_up(lower));
        }
    }
}

/// Stemming is the slow part, so each distinct word is analyzed once.
struct Reader<'a> {
    wording: Wording<'a>,
    positions: HashMap<Key, usize>,
    words: HashMap<&'a str, Range<usize>>,
    word_terms: Vec<(usize, Form)>,
    clause: u32,
    /// The length of the texts read before.
    offset: usize,
}

impl<'a> Reader<'a> {
    fn new(words: usize, language: Option<Language>) -> Self {
        let (terms, sequence) = (Vec::with_capacity(words), Vec::with_capacity(words));
        Self {
            wording: Wording { terms, sequence, language, ..Wording::default() },
            positions: HashMap::with_capacity_and_hasher(words, Default::default()),
            words: HashMap::with_capacity_and_hasher(words, Default::default()),
            word_terms: Vec::with_capacity(words),
            clause: 0,
            offset: 0,
        }
    }

    fn read_text(&mut self, text: &'a str, source: Source, mut addresses: &[Range<usize>], asides: &[Aside]) {
        let (tuning, mut previous_end, mut lower) = (tuning(), 0, String::new());
        let scale = if source == Source::Pasted { tuning.pasted_word } else { 1.0 };
        for (offset, word) in words(text) {
            word.clone_into(&mut lower);
            lower.make_ascii_lowercase();
            let (before, after) = (&text[..offset], &text[offset + word.len()..]);
            let starts_clause =
                ends_clause(&before[previous_end..]) || matches!(&*lower, "and" | "then" | "also" | "finally");
            let has_words = self.wording.sequence.last().is_some_and(|(_, place)| place.clauses == 1 << self.clause);
            self.clause = (self.clause + u32::from(starts_clause && has_words)).min(u32::BITS - 1);
            previous_end = offset + word.len();

            let place = Place::at(self.offset + offset, 1 << self.clause);
            let factor = scale * if is_asking(&lower, after) { tuning.asking_word } else { 1.0 };
            addresses = &addresses[addresses.partition_point(|address| address.end <= offset)..];
            let in_address = addresses.first().is_some_and(|address| address.contains(&offset));
            let factor = if in_address { factor * tuning.address_word } else { factor };
            let aside = aside_at(asides, offset);
            let factor = factor * aside.map_or(1.0, Aside::weight);
            let is_mentioned = in_address || aside.is_some() || is_identifier(before, word, after);
            let source = if is_mentioned { Source::Pasted } else { source };
            let has_terms = !self.is_skipped(before, word, after) && self.read_word(word, factor, source, place);
            self.wording.tone.count(&lower, has_terms);
            if source == Source::Typed
                && is_extension(before, after)
                && let Some(language) = language_of_extension(word)
            {
                self.wording.file_languages = self.wording.file_languages.with(Technologies::of_word(language));
            }
            if let Some(kind) = implied_word(before, &lower, after) {
                self.read_implied(kind, scale * aside.map_or(1.0, Aside::weight) * tuning.implied_word, place);
            }
        }
        self.offset += text.len();
    }

    /// Another language's function word, unless it is in capitals like "CI"; and "go" where it is the verb.
    fn is_skipped(&self, before: &str, word: &str, after: &str) -> bool {
        let is_foreign = |language: Language| {
            let is_acronym = word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase());
            !is_acronym && language.has_function_word(&word.to_lowercase())
        };
        let is_go = matches!(word, "go" | "going") || word == "Go" && before.is_empty();
        self.wording.language.is_some_and(is_foreign) || is_go && !is_language_go(before, word, after)
    }

    /// Whether the word has any terms.
    fn read_word(&mut self, word: &'a str, factor: f32, source: Source, place: Place) -> bool {
        let terms = self.words.get(word).cloned().unwrap_or_else(|| {
            let start = self.word_terms.len();
            terms_of(word, |text, form| {
                let position = self.position(text, word);
                self.word_terms.push((position, form));
            });
            if let [(position, _)] = self.word_terms[start..] {
                self.wording.terms[position].word.get_or_insert(word);
            }
            self.words.insert(word, start..self.word_terms.len());
            start..self.word_terms.len()
        });
        for &(position, form) in &self.word_terms[terms.clone()] {
            let term = &mut self.wording.terms[position];
            term.add_occurrence(factor, place);
            term.source = term.source.max(source);
            self.wording.sequence.extend((form == Form::Word).then_some((position, place)));
        }
        !terms.is_empty()
    }

    fn read_implied(&mut self, word: &'static str, factor: f32, place: Place) {
        terms_of(word, |text, _| {
            let position = self.position(text, word);
            let term = &mut self.wording.terms[position];
            if term.place.count == 0 {
                term.add_occurrence(factor, place);
            }
        });
    }

    /// The position of a term of `word`.
    fn position(&mut self, text: &str, word: &'a str) -> usize {
        let (key, terms) = (Key::of(text), &mut self.wording.terms);
        *self.positions.entry(key).or_insert_with(|| {
            // Most terms are the start of their word, and need no copy.
            let text = if word.starts_with(text) { word[..text.len()].into() } else { text.to_owned().into() };
            terms.push(QueryTerm {
                text,
                key,
                word: None,
                factor: 0.0,
                source: Source::Implied,
                place: Place::default(),
            });
            terms.len() - 1
        })
    }
}

impl QueryTerm<'_> {
    fn add_occurrence(&mut self, factor: f32, place: Place) {
        self.factor = self.factor.max(factor);
        self.place.count += place.count;
        self.place.offset_sum += place.offset_sum;
        self.place.clauses |= place.clauses;
    }
}
