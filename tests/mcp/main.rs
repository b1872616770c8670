//! `asf list`, `show`, `serve`, `ingest --mcp` and `install --gateway`. The tests that need the official SDK, the
//! reference servers or Gemini CLI are in `sdk/`, and `.ci/run mcp` runs them.
#![cfg(unix)]

mod client;
mod gateway;
mod hosts;
mod ingest;
mod install;
mod serve;
mod skills;
#[path = "../support/mod.rs"]
mod support;
mod upstream;
mod views;
