//! The languages and frameworks that a word can name.

use super::technology_names::{TECHNOLOGIES, TOOLS};
use super::word_table::{Key, WordTable};

/// Each name of a technology or of one of its tools, with its row.
static ROWS: WordTable<'_> = WordTable::new(include_bytes!(concat!(env!("OUT_DIR"), "/technologies")));

/// Names that are ordinary words too. They count in a manifest, and not in a skill's name or a prompt.
const AMBIGUOUS: &[&str] = &["next", "node"];

/// A set of the rows of [`TECHNOLOGIES`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Technologies(pub(crate) u64);

impl Technologies {
    pub fn named_by<'w>(words: impl Iterator<Item = &'w str>) -> Self {
        words.map(Self::of_word).fold(Self::default(), Self::with)
    }

    /// Empty unless the word names a technology.
    pub fn of_word(word: &str) -> Self {
        let rows = with_implied(word);
        Self(if rows != 0 && AMBIGUOUS.contains(&word) { 0 } else { rows })
    }

    /// The same for a name from a manifest, which is never an ordinary word.
    pub fn of_dependency(name: &str) -> Self {
        Self(with_implied(name))
    }

    #[inline]
    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn contains(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }
}

pub fn is_technology(word: &str) -> bool {
    !Technologies::of_word(word).is_empty()
}

/// Whether the word names a technology by one of its tools, as `junit` does Java.
pub fn is_tool_of_technology(word: &str) -> bool {
    TOOLS.iter().any(|(_, tools)| tools.iter().any(|tool| tool.eq_ignore_ascii_case(word)))
}

/// The usual name of the language that files with this extension are written in.
pub fn language_of_extension(extension: &str) -> Option<&'static str> {
    TECHNOLOGIES.iter().find(|(.., extensions)| extensions.contains(&extension)).map(|(names, ..)| names[0])
}

fn row(word: &str) -> Option<usize> {
    let key = word.bytes().fold(Key::of(""), |key, byte| key.then([byte.to_ascii_lowercase()]));
    ROWS.get(key).map(|row| row as usize)
}

fn with_implied(word: &str) -> u64 {
    row(word).map_or(0, |row| TECHNOLOGIES[row].1.iter().fold(1 << row, |all, implied| all | with_implied(implied)))
}
