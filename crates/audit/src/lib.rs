//! Findings about a catalog: its faults, how well it routes, its graph and its use.

mod corpus;
pub mod eval;
mod finding;
pub mod impact;
pub mod measure;
mod scope;
mod source;
mod text_file;
pub mod usage;
mod validate;
pub mod why;

pub use finding::{Aspect, Finding, Severity};
pub use scope::{Loaded, Scope};
pub use validate::{rule_names, safety_findings, unmet_version, validate};
