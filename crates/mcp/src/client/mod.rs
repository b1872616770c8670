//! asf as a client of other people's servers.

pub mod config;
mod connection;
mod http;
mod process;
pub mod saved;
mod secrets;
pub mod settings;
pub mod variables;

pub use config::Server;
pub use connection::{Connection, Event, Failure};
pub use process::UPSTREAM_MARK;
