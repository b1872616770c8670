//! asf as a client of other servers.

mod connection;
mod http;
pub mod ingest;
mod listing;
mod process;
pub(crate) mod saved;
mod secrets;
mod skills;

pub use connection::{Connection, Event, Failure};
pub use listing::Listing;
pub use process::UPSTREAM_MARK;

/// How many servers start at once. More would only make each other miss their deadlines.
pub const CONCURRENT_STARTS: usize = 8;
