//! Compiles a catalog into one immutable file, and reads it from any byte slice. Knows no hosts.

mod compile;
mod count;
mod dictionary;
mod exclusion;
mod file;
mod format;
mod invert;
mod reader;
mod searchable;
mod spelling;
mod table;
mod vocabulary;
mod weight;

pub use compile::compile;
pub use dictionary::{Dictionary, Postings};
pub use file::{FILE_NAME, MAPPED_WHOLE};
pub use format::{CardField, Facts, Hit, Posting};
pub use reader::{Conditions, Index};
pub use searchable::{PHRASE_PREFIX, searchable};
pub use spelling::{completions, near_misses};
pub use weight::{idf, mass, rarity, weight};
