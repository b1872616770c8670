//! Text analysis and its word lists, the catalog and the index. `asf-core` re-exports what the other crates use.
//!
//! This is a crate of its own so that a release build can optimise it for size, and the router for speed.

pub mod atomic;
mod builder;
pub mod catalog;
pub mod error;
pub mod everyday;
pub mod index;
pub mod situation;
pub mod text;
pub mod tuning;

pub use builder::IndexBuilder;

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2026);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
