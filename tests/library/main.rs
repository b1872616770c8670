//! The public API, and the commands that are there for the shell and for users of the Node tool.

mod api;
mod commands;
#[cfg(unix)]
mod snapshots;
#[path = "../support/mod.rs"]
mod support;
