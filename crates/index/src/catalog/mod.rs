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
pub mod manifest_file;
pub mod markdown;
pub mod read;
mod report;
pub mod resolve;
mod scan;
mod skill;
mod stated;
mod vendored;

pub use graph::{Edge, Graph};
pub use manifest::{Manifest, Port, Tier};
pub use manifest_file::to_skill;
pub use read::Catalog;
pub use report::{FlawKind, Report, Skip};
pub use scan::{INDEXER_STAMP, Layout, PLUGIN_MARKERS, Scan, Source};
pub use skill::{Format, Link, Origin, Relation, Skill};
pub use vendored::{VENDORED_FOLDERS, holds_dependencies, is_vendored};
