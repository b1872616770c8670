//! Keeps phrases in a [`WordTable`], and follows a text through them a word at a time.
//!
//! The table also holds each opening of a phrase, so a search ends at the first word that no phrase goes on with.

use super::word_table::{Key, WordTable};

/// The value of an entry that only leads on to longer phrases.
pub const OPENING: u32 = u32::MAX;

/// In a pattern, this stands for up to [`LONGEST_GAP`] words.
const GAP: &str = "~ ";
const LONGEST_GAP: usize = 3;
/// And this for the rest of a word.
const ANY_ENDING: &str = "* ";
/// Beside an opening, marks say that a gap may follow it, or a word with any ending.
const GAP_MARK: u8 = b'~';
const ENDING_MARK: u8 = b'*';
/// A pattern's first word has no opening before it, so its mark is beside this many of its own bytes.
const MARKED_BYTES: usize = 3;

/// The first word with its space, and the rest. A character of three bytes or more ends a word too, since most of
/// those are of scripts without spaces.
#[inline]
pub fn split_word(text: &str) -> Option<(&str, &str)> {
    let last = text.bytes().position(|byte| byte == b' ' || byte >= 0xE0)?;
    Some(text.split_at(text.ceil_char_boundary(last + 1)))
}

/// The entries for a phrase whose key goes on from `start`, and for its openings.
pub fn entries(start: Key, phrase: &str, value: u32) -> Vec<(Key, u32)> {
    let (mut key, mut rest, mut entries) = (start, phrase, Vec::new());
    while let Some((word, after)) = split_word(rest) {
        if let Some(stem) = word.strip_suffix(ANY_ENDING) {
            assert!(!entries.is_empty() || stem.len() >= MARKED_BYTES, "`{phrase}` starts with too short a stem");
            let marked = if entries.is_empty() { &stem.as_bytes()[..MARKED_BYTES] } else { &[] };
            entries.push((key.then(marked).beside(ENDING_MARK), OPENING));
        }
        (key, rest) = (if word == GAP { key.beside(GAP_MARK) } else { key.then(word) }, after);
        entries.push((key, OPENING));
    }
    entries.push((key.then(rest), value));
    entries
}

/// Starts to fetch from memory the entries that a search of `text` reads first. The phrases' keys go on from `start`.
pub fn prefetch(table: WordTable<'_>, start: Key, mut text: &str) {
    let mut previous = start;
    while let Some((word, rest)) = split_word(text) {
        table.prefetch(previous.then(word));
        previous = start.then(word);
        table.prefetch(previous);
        text = rest;
    }
}

/// The same for [`find_patterns`].
pub fn prefetch_patterns(table: WordTable<'_>, text: &str, starts: &[usize]) {
    starts.iter().for_each(|&start| table.prefetch(first_mark(text, start)));
    prefetch(table, Key::of(""), text);
}

/// Calls `found` with each of `starts` at which `text` has a pattern, and the pattern's value.
pub fn find_patterns(table: WordTable<'_>, text: &str, starts: &[usize], mut found: impl FnMut(usize, u32)) {
    for &start in starts {
        let may_be_open = table.get(first_mark(text, start)).is_some();
        follow(table, Key::of(""), may_be_open, &text[start..], &mut |value| found(start, value));
    }
}

fn first_mark(text: &str, start: usize) -> Key {
    Key::of(text.as_bytes().get(start..start + MARKED_BYTES).unwrap_or_default()).beside(ENDING_MARK)
}

/// Tries the first word of `text` after the opening with this key: with any ending if `may_be_open`, and as it is.
fn follow(table: WordTable<'_>, opening: Key, may_be_open: bool, text: &str, found: &mut dyn FnMut(u32)) {
    let Some((word, rest)) = split_word(text) else { return };
    if may_be_open {
        let stems = (1..word.len()).map(|length| opening.then(&word.as_bytes()[..length]).then(ANY_ENDING));
        stems.clone().for_each(|stem| table.prefetch(stem));
        stems.for_each(|stem| arrive(table, stem, after_word(text), found));
    }
    arrive(table, opening.then(word), rest, found);
}

/// Goes on with `text` if `key` is a pattern or opens one.
fn arrive(table: WordTable<'_>, key: Key, text: &str, found: &mut dyn FnMut(u32)) {
    let Some(value) = table.get(key) else { return };
    if value != OPENING {
        found(value);
    }
    let mut go_on = |opening: Key, text| {
        follow(table, opening, table.get(opening.beside(ENDING_MARK)).is_some(), text, found);
    };
    if table.get(key.beside(GAP_MARK)).is_some() {
        let later = std::iter::successors(Some(text), |text| (!text.starts_with(". ")).then(|| after_word(text)));
        later.take(1 + LONGEST_GAP).for_each(|later| go_on(key.beside(GAP_MARK), later));
    }
    go_on(key, text);
}

fn after_word(text: &str) -> &str {
    text.split_once(' ').map_or("", |(_, rest)| rest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::phrases::{normalize, phrase_starts};
    use crate::text::word_table::encode;

    #[test]
    fn matches_whole_words_endings_and_gaps_within_a_sentence() {
        let phrases = [". ship ", "deploy* ", "dont ", "leak* memory ", "write ~ test ", "周报"];
        let table = encode(phrases.iter().zip(0..).flat_map(|(phrase, value)| entries(Key::of(""), phrase, value)));
        let found = |text: &str| {
            let (normal, mut found) = (normalize(text), String::new());
            let starts = phrase_starts(&normal);
            find_patterns(WordTable::new(&table), &normal, &starts, |_, value| found += phrases[value as usize]);
            found
        };
        assert_eq!(found("Don’t. Ship it, deploying 写周报吧"), "dont . ship deploy* 周报");
        assert_eq!(found("write a small unit TEST"), "write ~ test ");
        assert_eq!(found("write a small unit TEST, deploy leaking memory"), "write ~ test deploy* leak* memory ");
        assert_eq!(found("we ship redeploy. write it. test. write a b c d test, write testers, deplo 周"), "");
    }
}
