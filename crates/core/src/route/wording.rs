//! What a task says, before any catalog is consulted.

use std::ops::Range;

use foldhash::HashMap;

use super::lexicon::{implied_word, is_asking, particle, place_kind};
use crate::text::{Form, is_follow_up, is_stop_character, is_unspaced, terms_of, words};
use crate::tuning::tuning;

/// A distinct term of the task.
#[derive(Debug, Clone)]
pub struct Said {
    pub text: String,
    /// How much it counts where it counts most: less than one in "I'm interested in", say.
    pub factor: f32,
    /// Whether the task only implies it.
    pub is_implied: bool,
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

#[derive(Debug, Default)]
pub struct Wording {
    /// In order of first occurrence.
    pub said: Vec<Said>,
    /// Each word's position in `said`, as they follow one another, with its place.
    pub sequence: Vec<(usize, Place)>,
    /// Each character of an unspaced script counts as a word here.
    pub words: u32,
    pub stop_words: u32,
    pub follow_ups: u32,
}

impl Place {
    /// The mean offset.
    pub fn centre(self) -> f32 {
        self.offset_sum as f32 / self.count as f32
    }
}

impl Wording {
    pub fn new(task: &str) -> Self {
        let tuning = tuning();
        let mut reader = Reader::with_capacity(task.len() / 8);
        let (mut clause, mut previous_end) = (0, 0);
        let mut lower = String::new();
        for (offset, word) in words(task) {
            word.clone_into(&mut lower);
            lower.make_ascii_lowercase();
            let (before, after) = (&task[..offset], &task[offset + word.len()..]);
            let starts_clause =
                ends_clause(&before[previous_end..]) || matches!(&*lower, "and" | "then" | "also" | "finally");
            let has_words = reader.wording.sequence.last().is_some_and(|(_, place)| place.clauses == 1 << clause);
            clause = (clause + u32::from(starts_clause && has_words)).min(u32::BITS - 1);
            previous_end = offset + word.len();

            let place = Place { count: 1, offset_sum: offset, clauses: 1 << clause };
            let has_terms = reader.read(word, if is_asking(&lower, after) { tuning.asking } else { 1.0 }, place);
            reader.wording.count_tone(&lower, has_terms);
            if let Some(particle) = particle(&lower, after).filter(|_| has_terms) {
                reader.read_implied(&[&lower, particle].concat(), tuning.phrasal, place);
            }
            if let Some(kind) = implied_word(before, &lower, after) {
                reader.read_implied(kind, tuning.implied, place);
            } else if let Some(kind) = place_kind(before, word, &lower) {
                reader.read_implied(kind, tuning.place, place);
            }
        }
        reader.wording
    }

    fn count_tone(&mut self, lower: &str, has_terms: bool) {
        if lower.starts_with(is_unspaced) {
            for c in lower.chars() {
                self.words += 1;
                self.stop_words += u32::from(is_stop_character(c));
                self.follow_ups += u32::from(is_follow_up(c.encode_utf8(&mut [0; 4])));
            }
        } else {
            self.words += 1;
            self.stop_words += u32::from(!has_terms);
            self.follow_ups += u32::from(!has_terms && is_follow_up(lower));
        }
    }
}

/// Whether the text between two words parts clauses. The dot of `a.txt` does not.
fn ends_clause(gap: &str) -> bool {
    gap.len() > 1 && gap.contains(['.', '?', '!', ';', ',', '。', '；', '？', '！', '，']) || gap.contains('\n')
}

/// Stemming is the slow part, so each distinct word is analyzed once.
struct Reader<'a> {
    wording: Wording,
    positions: HashMap<String, usize>,
    words: HashMap<&'a str, Range<usize>>,
    word_terms: Vec<(usize, Form)>,
}

impl<'a> Reader<'a> {
    fn with_capacity(words: usize) -> Self {
        Self {
            wording: Wording {
                said: Vec::with_capacity(words),
                sequence: Vec::with_capacity(words),
                ..Wording::default()
            },
            positions: HashMap::with_capacity_and_hasher(words, Default::default()),
            words: HashMap::with_capacity_and_hasher(words, Default::default()),
            word_terms: Vec::with_capacity(words),
        }
    }

    /// Whether the word has any terms.
    fn read(&mut self, word: &'a str, factor: f32, place: Place) -> bool {
        let terms = self.words.get(word).cloned().unwrap_or_else(|| {
            let start = self.word_terms.len();
            terms_of(word, |text, form| {
                let position = self.position(text);
                self.word_terms.push((position, form));
            });
            self.words.insert(word, start..self.word_terms.len());
            start..self.word_terms.len()
        });
        for &(position, form) in &self.word_terms[terms.clone()] {
            let said = &mut self.wording.said[position];
            said.note(factor, place);
            said.is_implied = false;
            self.wording.sequence.extend((form == Form::Word).then_some((position, place)));
        }
        !terms.is_empty()
    }

    fn read_implied(&mut self, word: &str, factor: f32, place: Place) {
        terms_of(word, |text, _| {
            let position = self.position(text);
            let said = &mut self.wording.said[position];
            if said.place.count == 0 {
                said.note(factor, place);
            }
        });
    }

    fn position(&mut self, text: &str) -> usize {
        self.positions.get(text).copied().unwrap_or_else(|| {
            self.positions.insert(text.to_owned(), self.wording.said.len());
            self.wording.said.push(Said {
                text: text.to_owned(),
                factor: 0.0,
                is_implied: true,
                place: Place::default(),
            });
            self.wording.said.len() - 1
        })
    }
}

impl Said {
    fn note(&mut self, factor: f32, place: Place) {
        self.factor = self.factor.max(factor);
        self.place.count += place.count;
        self.place.offset_sum += place.offset_sum;
        self.place.clauses |= place.clauses;
    }
}
