//! Finds a term's postings.
//!
//! Every word is in an fst, which is small and can be searched for near misses. The terms of summaries, which are most
//! of what a prompt asks for, are in a hash table. Format 1 had no such table, and every term in the fst.

use fst::raw::{Fst, Node, Output};
use prefetch_index::prefetch_index;

use super::format::Posting;
use super::invert::LIST_HEADER;
use super::searchable::PHRASE_PREFIX;
use crate::text::phrase_table::{self, OPENING, split_word};
use crate::text::phrases::phrase_starts;
use crate::text::{Key, WordTable};

/// The terms of one index, and their lists. A term is given in parts, which saves joining them.
pub struct Dictionary<'a> {
    pub words: Fst<&'a [u8]>,
    pub(super) summary_terms: Option<WordTable<'a>>,
    pub(super) lists: &'a [Posting],
}

/// The skills that hold a term.
#[derive(Clone, Copy, Default)]
pub struct Postings<'a> {
    /// Highest impact first.
    pub list: &'a [Posting],
    /// How many hold it in the name or the description.
    pub summaries: u32,
}

/// A node of an fst, and the output gathered on the way to it.
pub(super) type State<'f> = (Node<'f>, Output);

impl<'a> Dictionary<'a> {
    pub fn find(&self, term: &[&str]) -> Option<Postings<'a>> {
        let start = self.start_of(term)?;
        let ([length, summaries], list) = self.lists.get(start as usize..)?.split_first_chunk::<LIST_HEADER>()?;
        Some(Postings { list: list.get(..length.0.get() as usize)?, summaries: summaries.0.get() })
    }

    /// Starts to fetch from memory what a search for these terms, and for the phrases of this text, will read.
    pub fn prefetch(&self, terms: &[Key], normal: &str) {
        let Some(table) = self.summary_terms else { return };
        terms.iter().for_each(|&term| table.prefetch(term));
        phrase_table::prefetch(table, Key::of(PHRASE_PREFIX), normal);
        terms.iter().filter_map(|&term| table.get(term)).for_each(|start| prefetch_index(self.lists, start as usize));
    }

    /// Calls `found` with the offset and the text of each trigger phrase in a normalized text.
    pub fn find_phrases<'t>(&self, normal: &'t str, mut found: impl FnMut(usize, &'t str)) {
        for start in phrase_starts(normal) {
            let mut end = start;
            while let Some((word, _)) = split_word(&normal[end..]) {
                end += word.len();
                match self.start_of(&[PHRASE_PREFIX, &normal[start..end]]) {
                    None => break,
                    Some(OPENING) => {}
                    Some(_) => found(start, &normal[start..end]),
                }
            }
        }
    }

    /// Where the term's list begins, or [`OPENING`].
    fn start_of(&self, term: &[&str]) -> Option<u32> {
        let Some(table) = self.summary_terms else { return self.in_fst(term) };
        // A term of several parts is no word.
        table.get(term.iter().fold(Key::of(""), Key::then)).or_else(|| (term.len() == 1).then(|| self.in_fst(term))?)
    }

    fn in_fst(&self, term: &[&str]) -> Option<u32> {
        let mut bytes = term.iter().flat_map(|part| part.bytes());
        let (node, output) =
            bytes.try_fold((self.words.root(), Output::zero()), |state, byte| step(&self.words, state, byte))?;
        Some(if node.is_final() { output.cat(node.final_output()).value() as u32 } else { OPENING })
    }
}

pub(super) fn step<'f>(fst: &'f Fst<&[u8]>, (node, output): State<'f>, byte: u8) -> Option<State<'f>> {
    let transition = node.transition(node.find_input(byte)?);
    Some((fst.node(transition.addr), output.cat(transition.out)))
}

/// Whether a term is no pair, written form or phrase.
pub(super) fn is_word(term: &str) -> bool {
    !term.contains([' ', '=', '"'])
}
