//! One analyzer for both index and query, and the helpers that keep text plain. Knows no files or skills.

pub mod background;
mod names;
mod plain;
mod sentences;
mod stop_words;
mod terms;
mod words;

pub use names::{Cue, Name, marked_names, name_key, names, quoted_names};
pub use plain::{estimate_tokens, one_line, shorten};
pub use sentences::{line_at, sentence_around, sentences};
pub use stop_words::{is_follow_up, is_stop_character, is_stop_word};
pub use terms::{Form, analyze, pair, terms_of};
pub use words::{is_unspaced, words};

/// Recorded in each index. Raise it whenever the same text would give other terms.
pub const ANALYZER_VERSION: u32 = 1;
