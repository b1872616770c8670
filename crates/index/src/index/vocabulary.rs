//! Numbers the terms of a text as fast as words can be found: each distinct word is analyzed once.

use std::ops::Range;

use foldhash::HashMap;

use crate::text::{Form, pair, terms_of};

pub type TermId = u32;

#[derive(Default)]
pub struct Vocabulary {
    /// Every term, end to end.
    text: String,
    ends: Vec<usize>,
    short_terms: HashMap<Packed, TermId>,
    long_terms: HashMap<Box<str>, TermId>,
    /// The terms of short words, as ranges of `word_terms`. Long words seldom recur.
    words: HashMap<Packed, Range<u32>>,
    word_terms: Vec<(TermId, Form)>,
    long_word_terms: Vec<(TermId, Form)>,
}

/// Up to twelve bytes, compared without following a pointer.
type Packed = [u32; 3];

impl Vocabulary {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn text(&self, term: TermId) -> &str {
        let start = term.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.text[start..self.ends[term as usize]]
    }

    /// The terms of the word at `span` of `text`.
    pub fn terms_at(&mut self, text: &str, span: Range<usize>) -> &[(TermId, Form)] {
        let Some(packed) = pack(text.as_bytes(), span.clone()) else {
            self.long_word_terms.clear();
            terms_of(&text[span], |term, form| {
                let term = self.intern(term);
                self.long_word_terms.push((term, form));
            });
            return &self.long_word_terms;
        };
        let terms = self.words.get(&packed).cloned().unwrap_or_else(|| self.learn(packed, &text[span]));
        &self.word_terms[terms.start as usize..terms.end as usize]
    }

    pub fn pair(&mut self, first: TermId, second: TermId) -> TermId {
        self.intern(&pair(self.text(first), self.text(second)))
    }

    #[cold]
    fn learn(&mut self, packed: Packed, word: &str) -> Range<u32> {
        let start = self.word_terms.len() as u32;
        terms_of(word, |term, form| {
            let term = self.intern(term);
            self.word_terms.push((term, form));
        });
        let terms = start..self.word_terms.len() as u32;
        self.words.insert(packed, terms.clone());
        terms
    }

    pub fn intern(&mut self, term: &str) -> TermId {
        let next = self.ends.len() as TermId;
        let id = match pack(term.as_bytes(), 0..term.len()) {
            Some(packed) => *self.short_terms.entry(packed).or_insert(next),
            None => *self.long_terms.entry(term.into()).or_insert(next),
        };
        if id == next {
            self.text.push_str(term);
            self.ends.push(self.text.len());
        }
        id
    }
}

/// No word holds a NUL, so padding with zeros is unambiguous. One wide load and a mask is much cheaper
/// than a copy of varying length.
fn pack(text: &[u8], span: Range<usize>) -> Option<Packed> {
    if span.len() > size_of::<Packed>() {
        return None;
    }
    let wide = text[span.start..].first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 16];
        padded[..span.len()].copy_from_slice(&text[span.clone()]);
        padded
    });
    let bits = u128::from_le_bytes(wide) & ((1 << (8 * span.len())) - 1);
    Some([bits as u32, (bits >> 32) as u32, (bits >> 64) as u32])
}
