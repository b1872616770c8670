//! The four stages, and the decision to stay silent. No I/O; knows no hosts, protocols or paths.

mod answer;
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
mod terms;
mod wording;

pub use answer::{Answer, Caveat, Entry, Flow, Ranked, Reason, Step, Timings};
pub use explain::Explanation;
pub use plan::NOT_INSTALLED;
pub use query::{Query, Sensitivity};
pub use router::{Reranker, Router};
