//! The public API, and the commands that are there for the shell and for users of the Node tool.

mod api;
mod commands;
#[path = "../support/mod.rs"]
mod support;
