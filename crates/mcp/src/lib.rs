//! Server, client and gateway: the only async code. Each entry point starts its own runtime.

pub mod client;
pub mod gateway;
mod runtime;
pub mod server;
mod skill_files;
pub mod view;
mod wire;

use rmcp::model::Implementation;

/// How asf introduces itself, as a server and as a client.
fn implementation() -> Implementation {
    Implementation::new("agentskillfinder", env!("CARGO_PKG_VERSION"))
}

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2026);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
