//! Finds the few skills and tools that fit a task, with their prerequisites and in a workable order.
//! No model, no key, no network.
//!
//! ```
//! use asf::{IndexBuilder, Router};
//! use serde_json::json;
//!
//! let index = IndexBuilder::new()
//!     .manifest(json!({"id": "github-auth", "description": "Sign in to GitHub"}))
//!     .manifest(json!({
//!         "id": "pr-reviewer",
//!         "description": "Review a pull request",
//!         "graph": {"depends_on": ["github-auth"]},
//!     }))
//!     .build()?;
//! let answer = Router::new(index).find("review my pull request");
//! let steps: Vec<&str> = answer.plan.iter().map(|step| step.id.as_str()).collect();
//! assert_eq!(steps, ["github-auth", "pr-reviewer"]);
//! # Ok::<(), asf::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Index manifests, MCP tools, SKILL.md folders or notes | [`IndexBuilder`] |
//! | Keep an index, or open one that `asf ingest` made | [`Index::save`], [`Index::open`] |
//! | Route a task | [`Router::find`], with a [`Query`] for limits or silence |
//! | Hand the answer to a model, and map its call back | [`Router::tools`], [`Router::skill_id`] |
//! | Rank with a model of your own | [`Reranker`] |
//!
//! # Your own reranker
//!
//! It replaces stage 2 alone: asf still recalls the candidates, adds prerequisites and orders the steps.
//!
//! ```
//! use asf::{IndexBuilder, Reranker, Router};
//! use serde_json::json;
//!
//! struct PreferFree;
//!
//! impl Reranker for PreferFree {
//!     fn rerank(&self, _: &str, texts: &[String]) -> Result<Vec<f32>, Box<dyn std::error::Error + Send + Sync>> {
//!         Ok(texts.iter().map(|text| if text.contains("free") { 1.0 } else { 0.1 }).collect())
//!     }
//! }
//!
//! let index = IndexBuilder::new()
//!     .manifest(json!({"id": "pro-search", "description": "Search the web"}))
//!     .manifest(json!({"id": "slow-crawler", "description": "Crawl the web for free"}))
//!     .build()?;
//! let answer = Router::new(index).find_with("search the web", &PreferFree)?;
//! assert_eq!(answer.bundle[0].id, "slow-crawler");
//! # Ok::<(), asf::Error>(())
//! ```
//!
//! # Good to know
//!
//! - A [`Router`] is `Send + Sync`, and a clone shares the index. An opened index is mapped, not read into memory.
//! - An index is a snapshot. Unlike the executable, the library neither notices changed sources nor reads asf's config.
//! - Matching is by words: a task that shares none with a skill does not find it.
//! - The default `cli` feature is the two executables. Turn it off, and the crate needs no clap, tokio or tree-sitter.

#![warn(missing_docs)]

#[cfg(feature = "cli")]
mod cli;

pub use asf_core::export::ToolFormat;
pub use asf_core::index::Index;
pub use asf_core::route::{
    Answer, Caveat, Context, Entry, Flow, Query, Ranked, Reason, Reranker, Router, Sensitivity, Step, Timings,
};
#[cfg(feature = "unstable")]
#[doc(hidden)]
pub use asf_core::unstable;
pub use asf_core::{Error, IndexBuilder, IndexFault, Result};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
