//! `asf validate`, `measure`, `graph` and `stats`, through the real executable.

#[path = "../support/mod.rs"]
mod support;

mod graph;
mod measure;
mod scope;
mod source;
mod stats;
mod validate;

use serde_json::Value;

/// A description that no rule has anything against.
const GOOD: &str = "description: Merge and split PDF files. Use when pages have to be combined or reordered.";

/// The text under `key` of each item of a list.
fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}
