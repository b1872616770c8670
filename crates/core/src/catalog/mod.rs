//! The [`Skill`] type and its readers: JSON manifests, MCP tool lists, SKILL.md folders and notes.
//! Knows no ranking and no hosts.

pub mod decode;
pub mod examples;
pub mod fields;
pub mod frontmatter;
mod graph;
mod identity;
pub mod json;
mod links;
mod manifest;
pub mod markdown;
pub mod read;
mod report;
pub mod resolve;
mod scan;
mod skill;

pub use graph::{Edge, Graph};
pub use json::to_skill;
pub use manifest::{Manifest, Port, Tier};
pub use read::Catalog;
pub use report::{Report, Skip};
pub use scan::{Layout, Scan, Source};
pub use skill::{Format, Link, Origin, Relation, Skill};
