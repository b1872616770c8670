//! The four stages, and the decision to stay silent. No I/O; knows no hosts, protocols or paths.

mod answer;
mod context;
mod decide;
mod expand;
mod explain;
mod lexicon;
mod library;
mod naming;
mod pipeline;
mod plan;
mod prompt;
mod query;
mod recall;
mod rerank;
mod router;
mod stack;
mod terms;
mod warning;
mod wording;

pub use answer::{Answer, Caveat, Entry, Flow, Ranked, Reason, Step, Timings};
pub use context::Context;
pub use explain::Explanation;
pub use query::{Query, Sensitivity};
pub use router::{Reranker, Router};
pub use stack::{Stack, StackFit, language_of_extension};
pub use warning::Warning;
