//! Compiles a catalog into one immutable file, and reads it from any byte slice. Knows no hosts.

mod compile;
mod file;
mod format;
mod invert;
mod reader;
mod searchable;
mod table;
mod weight;

pub use compile::{Meta, compile};
pub use file::FILE_NAME;
pub use format::{Facts, Hit, Posting};
pub use reader::{Card, Index, Postings};
pub use searchable::searchable;
pub use weight::{idf, rarity};
