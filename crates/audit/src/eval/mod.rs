//! Scores a catalog against labelled prompts.

mod cases;
mod score;

pub use cases::{from_examples, from_file};
pub use score::{Miss, Scores, score};
