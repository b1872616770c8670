//! Text analysis, the catalog, the index, the router and exports. Knows no hosts.
//!
//! Only what the `agent-skill-finder` crate re-exports is a promise. Methods marked `#[doc(hidden)]` are for
//! the other crates of this workspace.

pub mod atomic;
mod builder;
pub mod catalog;
pub mod error;
pub mod export;
pub mod index;
mod inspect;
pub mod listing;
pub mod route;
pub mod text;
pub mod tuning;
#[cfg(feature = "unstable")]
pub mod unstable;

pub use builder::IndexBuilder;
pub use error::{Error, IndexFault, Result};

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2026);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
