//! `asf list`, `show`, `serve` and `install --gateway`. The tests that need the official SDK, the
//! reference servers or Gemini CLI are in `sdk/`, and `.ci/run mcp` runs them.

mod ingest;
mod install;
#[cfg(unix)]
mod serve;
#[path = "../support/mod.rs"]
mod support;
mod views;
