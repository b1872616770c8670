//! The four stages, and each candidate's confidence. It does no I/O, and knows no hosts or protocols.

mod action;
mod answer;
mod aside;
mod context;
mod decide;
mod deliver;
mod evidence;
mod expand;
mod explain;
mod globs;
mod lexicon;
mod library;
mod mention;
mod naming;
mod pipeline;
mod plan;
mod prompt;
mod query;
mod recall;
mod reply;
mod rerank;
mod router;
mod shell;
pub(crate) mod signals;
mod situation;
mod stack;
mod terms;
mod warning;
mod wording;

pub use answer::{Answer, Caveat, Entry, Flow, Ranked, Reason, Step, Timings};
pub use context::Context;
pub use explain::Explanation;
pub use query::{Query, Sensitivity};
pub use router::{Reranker, Router};
pub use stack::{Stack, StackFit};
pub use warning::Warning;
