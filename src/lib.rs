//! Finds the few skills and tools that fit a task, with their prerequisites and in a workable order.
//! No model, no key, no network.
//!
//! ```
//! use asf::{IndexBuilder, Router};
//! use serde_json::json;
//!
//! let index = IndexBuilder::new()
//!     .manifest(json!({"id": "github-auth", "description": "Sign in to GitHub"}))
//!     .manifest(json!({
//!         "id": "pr-reviewer",
//!         "description": "Review a pull request",
//!         "graph": {"depends_on": ["github-auth"]},
//!     }))
//!     .build()?;
//! let answer = Router::new(index).find("review my pull request");
//! let steps: Vec<&str> = answer.plan.iter().map(|step| step.id.as_str()).collect();
//! assert_eq!(steps, ["github-auth", "pr-reviewer"]);
//! # Ok::<(), asf::Error>(())
//! ```

// Without the executable, the parts of the core that only it calls go unused.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod audit;
mod builder;
mod catalog;
#[cfg(feature = "cli")]
mod cli;
mod error;
#[cfg(feature = "cli")]
mod eval;
mod export;
#[cfg(feature = "cli")]
mod host;
mod index;
#[cfg(feature = "cli")]
mod mcp;
mod route;
#[cfg(feature = "cli")]
mod store;
mod text;
mod tuning;
#[cfg(feature = "unstable")]
#[doc(hidden)]
pub mod unstable;

pub use builder::IndexBuilder;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
pub use error::{Error, IndexFault, Result};
pub use export::ToolFormat;
pub use index::Index;
pub use route::{Answer, Caveat, Entry, Flow, Query, Ranked, Reason, Reranker, Router, Sensitivity, Step, Timings};

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2026);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
