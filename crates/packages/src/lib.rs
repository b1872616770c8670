//! Fetches skills from git, chooses them with their prerequisites, and pins them in a lockfile.
//!
//! The hook does not link this crate: it reads the lockfile only to find each package's folder.

mod argument;
mod contents;
mod diff;
mod git;
mod library;
mod member;
mod plan;
mod request;
mod select;
mod store;
mod tree;

pub use argument::{find_source, is_portable};
pub use diff::{Change, ChangeKind, SourceChanges};
pub use member::Fetch;
pub use plan::Plan;
pub use request::{add_source, remove_source};
pub use store::{State, collect_garbage, restore, state};
