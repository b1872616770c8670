//! What a skill declares about itself, in the one spelling that asf stores and publishes a schema for.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// A skill or tool, as a JSON object or as the frontmatter of a SKILL.md.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(title = "asf manifest", extend("anyOf" = [{"required": ["id"]}, {"required": ["name"]}]))]
pub struct Manifest {
    /// What answers and other manifests call it. Defaults to the name.
    pub id: String,
    /// Another name that it answers to. Defaults to the id.
    pub name: String,
    /// What it does and when to use it.
    pub description: String,
    /// A semantic version, which the ranges in `depends_on` are checked against.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// Keywords.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Phrases that should bring it up.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub triggers: Vec<String>,
    /// Globs for the files that it applies to, such as `src/**/*.ts`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// More on when to use it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when_to_use: Option<String>,
    /// The heading to list it under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
    /// What running it can do, such as safe, network, exec or critical. It has no effect on routing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub risk: Option<String>,
    /// The MCP server that offers it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// How much it orchestrates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skill_type: Option<Tier>,
    /// The host's tools that it uses.
    #[serde(rename = "allowed-tools", skip_serializing_if = "Vec::is_empty")]
    pub allowed_tools: Vec<String>,
    /// The MCP servers that it uses.
    #[serde(rename = "mcp-servers", skip_serializing_if = "Vec::is_empty")]
    pub mcp_servers: Vec<String>,
    /// Only the user may start it, so it is never volunteered.
    #[serde(rename = "disable-model-invocation", skip_serializing_if = "is_default")]
    pub manual_only: bool,
    /// The JSON Schema of its arguments.
    #[serde(rename = "inputSchema", skip_serializing_if = "Option::is_none")]
    pub input_schema: Option<Map<String, Value>>,
    /// What it takes and gives.
    #[serde(skip_serializing_if = "is_default")]
    pub capability: Capability,
    /// How it relates to other skills.
    #[serde(skip_serializing_if = "is_default")]
    pub graph: Relations,
    /// A JSON manifest's other keys, such as an MCP tool's `annotations`, kept as written.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

/// How much a skill orchestrates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// One step that calls no other skill.
    Capability,
    /// A few capabilities, chained.
    Composite,
    /// A whole workflow.
    Playbook,
    /// A procedure for one occasion. It can be found, but no soft edge pulls it in.
    Runbook,
}

/// What a skill takes and gives.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Capability {
    /// The kind of work, such as retrieval or security.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// What it needs.
    pub inputs: Vec<Port>,
    /// What it produces. A step that produces an input of another runs before it.
    pub outputs: Vec<Port>,
}

/// The ids of related skills.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Relations {
    /// Always brought in, and run first. An entry may carry a version range: `auth@^2`.
    pub depends_on: Vec<String>,
    /// May be brought in.
    pub complements: Vec<String>,
    /// May be brought in.
    pub co_used_with: Vec<String>,
    /// May be brought in, and run afterwards.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub feeds_into: Vec<String>,
    /// Only the better match takes a place.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub similar_to: Vec<String>,
    /// Only the better match takes a place.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conflicts_with: Vec<String>,
}

/// An input or an output, written `name:type`. The type is empty where none was given.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Port {
    pub name: String,
    pub kind: String,
}

impl Port {
    pub fn parse(text: &str) -> Self {
        let (name, kind) = text.split_once(':').unwrap_or((text, ""));
        Self { name: name.trim().to_owned(), kind: kind.trim().to_owned() }
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.kind.is_empty() { f.write_str(&self.name) } else { write!(f, "{}:{}", self.name, self.kind) }
    }
}

impl From<String> for Port {
    fn from(text: String) -> Self {
        Self::parse(&text)
    }
}

impl From<Port> for String {
    fn from(port: Port) -> Self {
        port.to_string()
    }
}

impl JsonSchema for Port {
    fn schema_name() -> Cow<'static, str> {
        "Port".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "An input or an output: \"name:type\", or an object with those two keys.",
            "anyOf": [
                {"type": "string"},
                {"type": "object", "properties": {"name": {"type": "string"}, "type": {"type": "string"}}, "required": ["name"]}
            ]
        })
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
