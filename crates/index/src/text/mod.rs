//! One analyzer for both index and query, and the helpers that keep text plain. Knows no files or skills.

pub mod background;
mod language;
mod names;
pub(crate) mod phrase_table;
pub mod phrases;
mod plain;
mod sentences;
mod stop_words;
mod subject;
mod technologies;
mod technology_names;
mod terms;
mod word_table;
mod words;

pub use language::Language;
pub use names::{Cue, Name, marked_names, name_key, names, quoted_names};
pub use plain::{char_offset, estimate_tokens, one_line, shorten};
pub use sentences::{line_at, sentence_around, sentences};
pub use stop_words::{is_follow_up, is_stop_character, is_stop_word};
pub use subject::{Subject, is_filler, is_subject_word, name_words};
pub use technologies::{Technologies, is_technology, is_tool_of_technology, language_of_extension};
pub use terms::{Form, analyze, fold, pair, term_of, terms_of, written_suffix};
pub use word_table::Key;
pub(crate) use word_table::{WordTable, encode as encode_word_table};
pub use words::{is_unspaced, words};

/// Recorded in each index. Raise it whenever the same text would give other terms, or the same id another
/// [`Subject`]; a test in tests/core/index.rs fails until it is raised.
pub const ANALYZER_VERSION: u32 = 4;
