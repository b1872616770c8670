//! The router, the listing's order and exports, with the text analysis, catalog and index of `asf-index`. Knows no hosts.
//!
//! Only what the `agent-skill-finder` crate re-exports is a promise. Methods marked `#[doc(hidden)]` are for
//! the other crates of this workspace.

pub mod export;
pub mod listing;
pub mod route;
#[cfg(feature = "unstable")]
pub mod unstable;

pub use asf_index::error::{Error, IndexFault, Result};
pub use asf_index::{IndexBuilder, atomic, catalog, error, index, text, tuning};

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2026);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
