//! Ingest, query and eval, through the real executable.

#[path = "../support/mod.rs"]
mod support;

mod actions;
mod eval;
mod files;
mod graph;
mod index;
#[cfg(target_os = "linux")]
mod limits;
mod manifests;
mod prerequisites;
mod prompts;
mod properties;
mod query;
mod ranking;
mod readme;
mod requests;
mod scan;
mod stack;

use serde_json::Value;
use support::Home;

/// Routes over the folder `skills` as a hook would.
fn route(home: &Home, task: &str) -> Value {
    home.asf(&["query", task, "--sources", "skills", "--json"]).exits(0).json()
}

/// Searches the folder `skills`, with more flags.
fn search(home: &Home, task: &str, flags: &[&str]) -> Value {
    home.asf(&[&["query", task, "--sources", "skills", "--json", "--search"], flags].concat()).exits(0).json()
}

fn ingest(home: &Home) -> support::Run {
    home.asf(&["ingest", "--sources", "skills", "--out", "index", "--verbose"])
}

/// A home whose folder `skills` holds these manifests.
fn with_manifests(manifests: Value) -> Home {
    let home = Home::new();
    home.write("skills/manifests.json", manifests.to_string());
    home
}
