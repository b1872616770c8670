//! Finds the terms of a dictionary that are spelled almost like a word.

use fst::raw::{Fst, Output};
use fst::{IntoStreamer, Streamer};

use super::dictionary::{State, is_word, step};

/// How many terms with a prefix are looked at.
const MAX_COMPLETIONS: usize = 32;
/// The longest ending that a stem is completed with, in characters.
const LONGEST_ENDING: usize = 3;

/// The keys that are one typing slip from `word`: a letter left out, added or replaced, or two swapped. The first
/// letter is taken to be right, as it nearly always is.
pub fn near_misses(fst: &Fst<&[u8]>, word: &str) -> Vec<String> {
    let (word, mut found) = (word.as_bytes(), Vec::new());
    let mut state: State<'_> = (fst.root(), Output::zero());
    for at in 1..=word.len() {
        let Some(next) = step(fst, state, word[at - 1]) else { break };
        state = next;
        let mut attempt = |changed: &[u8], rest: &[u8]| {
            let end = changed.iter().chain(rest).try_fold(state, |state, &byte| step(fst, state, byte));
            if end.is_some_and(|(node, _)| node.is_final()) {
                found.extend(String::from_utf8([&word[..at], changed, rest].concat()));
            }
        };
        let letters = || state.0.transitions().map(|transition| transition.inp).filter(u8::is_ascii_lowercase);
        letters().for_each(|missing| attempt(&[missing], &word[at..]));
        if let [first, rest @ ..] = &word[at..] {
            attempt(&[], rest);
            letters().filter(|letter| letter != first).for_each(|right| attempt(&[right], rest));
        }
        if let [first, second, rest @ ..] = &word[at..] {
            attempt(&[*second, *first], rest);
        }
    }
    found
}

/// The first few keys that are `prefix` with a short ending.
pub fn completions(fst: &Fst<&[u8]>, prefix: &str) -> Vec<String> {
    let (mut keys, mut found) = (fst.range().ge(prefix).into_stream(), Vec::new());
    for _ in 0..MAX_COMPLETIONS {
        let Some((key, _)) = keys.next().filter(|(key, _)| key.starts_with(prefix.as_bytes())) else { break };
        found.extend(
            str::from_utf8(key)
                .ok()
                .filter(|key| is_word(key) && key.chars().count() <= prefix.chars().count() + LONGEST_ENDING)
                .map(str::to_owned),
        );
    }
    found
}
