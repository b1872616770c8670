//! One entry of a catalog, whichever kind of file it came from.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::manifest::{Manifest, Tier};

/// A skill, tool or note. The index stores all of it but the body.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Skill {
    pub manifest: Manifest,
    pub format: Format,
    /// The file that it was read from; empty for a manifest passed in memory.
    #[serde(serialize_with = "super::report::lossy_path")]
    pub path: PathBuf,
    /// Its position among the catalog's sources.
    pub source: usize,
    /// More names that it answers to: its folder, and the ids of its copies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// Relations beyond those in `manifest.graph`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
    /// Whether its description, or the name of a SKILL.md, had to be taken from elsewhere than its frontmatter.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lacks_a_key: bool,
    #[serde(skip)]
    pub body: String,
}

/// The kind of file behind a skill.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// A JSON manifest or an MCP tool.
    #[default]
    Manifest,
    /// A folder with a SKILL.md.
    Folder,
    /// A Markdown note, or a host's command or subagent type.
    Note,
    /// A note that is a map of content: mostly links to other notes.
    Map,
}

/// A relation to another skill, by the name that the author used.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub target: String,
    pub relation: Relation,
    pub origin: Origin,
    /// The sentence around a link in the body.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub sentence: String,
}

/// What an edge from A to B means, strongest first. The numbers are stored in the index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// A needs B, which runs first.
    DependsOn = 0,
    /// A and B must not be used together.
    ConflictsWith = 1,
    /// A and B do the same job.
    SimilarTo = 2,
    /// A runs before B.
    FeedsInto = 3,
    /// B may help with A.
    Related = 4,
}

/// How asf knows of a relation, surest first. The numbers are stored in the index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// A key of the manifest.
    Declared = 0,
    /// A link in the body, or a sentence there that states the relation.
    Linked = 1,
    /// An output that matches an input.
    Typed = 2,
    /// A guess from a name in the body or under `dependencies`.
    Inferred = 3,
}

impl Link {
    pub fn new(target: &str, relation: Relation, origin: Origin) -> Self {
        Self { target: target.to_owned(), relation, origin, sentence: String::new() }
    }

    /// The target's name, and the version range of `auth@^2`. A leading `@` belongs to the name.
    pub fn name_and_range(&self) -> (&str, Option<&str>) {
        match self.target.rsplit_once('@') {
            Some((name, range)) if !name.is_empty() => (name.trim(), Some(range.trim())),
            _ => (&self.target, None),
        }
    }
}

impl Skill {
    pub fn id(&self) -> &str {
        &self.manifest.id
    }

    /// Everything that it answers to, its id first.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.manifest.id, &self.manifest.name].into_iter().chain(&self.aliases).map(String::as_str)
    }

    /// All its relations: those of the manifest, then the rest.
    pub fn relations(&self) -> impl Iterator<Item = Link> {
        let graph = &self.manifest.graph;
        let declared = [
            (&graph.depends_on, Relation::DependsOn),
            (&graph.conflicts_with, Relation::ConflictsWith),
            (&graph.similar_to, Relation::SimilarTo),
            (&graph.feeds_into, Relation::FeedsInto),
            (&graph.complements, Relation::Related),
            (&graph.co_used_with, Relation::Related),
        ];
        declared
            .into_iter()
            .flat_map(|(targets, relation)| {
                targets.iter().map(move |target| Link::new(target, relation, Origin::Declared))
            })
            .chain(self.links.iter().cloned())
    }

    /// Whether a soft edge may bring it into a bundle. Runbooks and maps have to match on their own.
    pub fn can_tag_along(&self) -> bool {
        self.manifest.skill_type != Some(Tier::Runbook) && self.format != Format::Map
    }
}
