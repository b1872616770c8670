//! Tells from its function words that a text is not in English. The lists are NLTK's, from the `stop-words` crate.

use rust_stemmers::{Algorithm, Stemmer};

use super::stop_words::is_stop_word;
use super::word_table::{Key, WordTable};

/// In the order of `LANGUAGES` in build.rs. Each names its algorithm outright, so that the linker drops the others.
const STEMMERS: [fn() -> Stemmer; 8] = [
    || Stemmer::create(Algorithm::German),
    || Stemmer::create(Algorithm::Spanish),
    || Stemmer::create(Algorithm::French),
    || Stemmer::create(Algorithm::Italian),
    || Stemmer::create(Algorithm::Dutch),
    || Stemmer::create(Algorithm::Portuguese),
    || Stemmer::create(Algorithm::Russian),
    || Stemmer::create(Algorithm::Swedish),
];

/// For each word, a bit for each language in which it is a function word.
static FUNCTION_WORDS: WordTable<'_> = WordTable::new(include_bytes!(concat!(env!("OUT_DIR"), "/function-words")));

/// A language other than English.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Language(usize);

impl Language {
    /// The language whose function words outnumber the English ones among these lower-case words. A single ASCII
    /// word is not enough, since "ci" and "die" occur in English prompts too.
    pub fn detect<'a>(words: impl Iterator<Item = &'a str>) -> Option<Self> {
        let (mut english, mut counts, mut is_ascii) = (0, [0; STEMMERS.len()], true);
        let mut others = Vec::with_capacity(32);
        for word in words {
            is_ascii &= word.is_ascii();
            if is_stop_word(word) {
                english += 1;
            } else {
                others.push(Key::of(word));
                FUNCTION_WORDS.prefetch(others[others.len() - 1]);
            }
        }
        for languages in others.into_iter().filter_map(|word| FUNCTION_WORDS.get(word)) {
            counts.iter_mut().enumerate().for_each(|(bit, count)| *count += languages >> bit & 1);
        }
        let (best, &count) = counts.iter().enumerate().max_by_key(|&(_, count)| count)?;
        (count >= english.max(1 + u32::from(is_ascii))).then_some(Self(best))
    }

    pub fn has_function_word(self, lower: &str) -> bool {
        FUNCTION_WORDS.get(Key::of(lower)).is_some_and(|languages| languages >> self.0 & 1 == 1)
    }

    /// The stem of a lower-case word. The index does not know a skill's language, so this is matched as a prefix.
    pub fn stem(self, lower: &str) -> String {
        STEMMERS[self.0]().stem(lower).into_owned()
    }
}
