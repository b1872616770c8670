//! asf's own tools. Their comments are what a model reads, in every request, so they are kept short.

use anyhow::Context;
use asf_core::route::Query;
use asf_core::text::{one_line, shorten};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

const SERVER_NAMES_CHARS: usize = 600;

/// The arguments of a tool, which also describe it.
pub trait Arguments: JsonSchema + DeserializeOwned {
    const NAME: &str;

    fn parse(arguments: Option<JsonObject>) -> anyhow::Result<Self> {
        let mut arguments = arguments.unwrap_or_default();
        // Some providers fill in every optional argument.
        arguments.retain(|_, value| !value.is_null() && value != "");
        serde_json::from_value(arguments.into()).with_context(|| format!("wrong arguments for {}", Self::NAME))
    }
}

/// Find the installed skills that fit a task, with their prerequisites and the order to use them in.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct QuerySkills {
    /// What has to be done, in a sentence.
    pub task: String,
    /// The tokens that ids and descriptions may take.
    pub token_budget: Option<usize>,
    /// The most skills, not counting prerequisites.
    pub max_skills: Option<usize>,
    /// Add the skills' instructions, prerequisites first.
    #[serde(default)]
    pub include_bodies: bool,
}

/// Describe one skill: its sections, other files, inputs and outputs, links and prerequisites.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetSkill {
    pub skill_id: String,
}

/// Read the instructions of skills, whole or one section, or another of their files. A text that was cut gives its `next` offset.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReadSkill {
    #[serde(alias = "skillId", deserialize_with = "one_or_more")]
    pub skill_ids: Vec<String>,
    /// A heading that get_skill gave.
    pub section: Option<String>,
    /// One of the `files` that get_skill gave.
    pub file: Option<String>,
    /// Where to go on reading the first skill.
    #[serde(default)]
    pub offset: usize,
}

/// List the installed skills and indexed tools by category. `next` is the offset of the next page.
#[derive(Deserialize, JsonSchema)]
pub struct ListTools {
    pub category: Option<String>,
    #[serde(default)]
    pub offset: usize,
    #[serde(default = "number::<50>")]
    pub limit: usize,
}

/// Show what asf has indexed, and any files or servers that failed.
#[derive(Deserialize, JsonSchema)]
pub struct Status {}

/// Read the configured sources and servers again.
#[derive(Deserialize, JsonSchema)]
pub struct Reload {}

/// Find tools for a task. Those found join your tool list; if they do not, call them through
/// call_read_only_tool or call_tool.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SearchTools {
    /// What has to be done, in a sentence.
    pub task: String,
    #[serde(default = "number::<{ Query::DEFAULT_MAX_SKILLS }>")]
    pub max_tools: usize,
}

/// Call a tool that search_tools found and that is missing from your tool list. It may change things.
#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct CallTool {
    pub name: String,
    /// As the tool's inputSchema describes them.
    pub arguments: Option<JsonObject>,
}

/// Call a tool that search_tools marked read_only and that is missing from your tool list.
#[derive(Deserialize, JsonSchema)]
pub struct CallReadOnlyTool(pub CallTool);

macro_rules! names {
    ($($arguments:ty: $name:literal,)*) => {
        $(impl Arguments for $arguments {
            const NAME: &str = $name;
        })*
    };
}

names! {
    QuerySkills: "query_skills",
    GetSkill: "get_skill",
    ReadSkill: "read_skill",
    ListTools: "list_tools",
    Status: "status",
    Reload: "reload",
    SearchTools: "search_tools",
    CallTool: "call_tool",
    CallReadOnlyTool: "call_read_only_tool",
}

pub fn for_skills() -> [Tool; 4] {
    [tool::<QuerySkills>(), tool::<GetSkill>(), tool::<ReadSkill>(), tool::<ListTools>()].map(|it| it.annotate(local()))
}

pub fn for_maintenance() -> [Tool; 2] {
    let rewrites_the_index = local().read_only(false).destructive(false).idempotent(true);
    [tool::<Status>().annotate(local()), tool::<Reload>().annotate(rewrites_the_index)]
}

/// A model only searches for what it has reason to think is there, so the search names the servers.
pub fn for_gateway(servers: &[&str]) -> [Tool; 3] {
    let mut search = tool::<SearchTools>().annotate(local());
    let (purpose, servers) = (search.description.unwrap_or_default(), servers.join(", "));
    search.description = Some(format!("{purpose} Servers: {}", shorten(&servers, SERVER_NAMES_CHARS)).into());
    let remote = || ToolAnnotations::new().open_world(true);
    [
        search,
        tool::<CallReadOnlyTool>().annotate(remote().read_only(true)),
        tool::<CallTool>().annotate(remote().read_only(false).destructive(true)),
    ]
}

fn local() -> ToolAnnotations {
    ToolAnnotations::new().read_only(true).open_world(false)
}

/// The schema keeps to what every provider accepts: one type to a property, and no formats.
fn tool<A: Arguments>() -> Tool {
    let generator = SchemaSettings::default().with(|settings| settings.meta_schema = None).into_generator();
    let mut schema = std::mem::take(generator.into_root_schema_for::<A>().ensure_object());
    schema.shift_remove("title");
    let description = schema.shift_remove("description").unwrap_or_default();
    let properties = schema.entry("properties").or_insert(JsonObject::new().into()).as_object_mut();
    for property in properties.into_iter().flat_map(JsonObject::values_mut).filter_map(Value::as_object_mut) {
        property.shift_remove("format");
        if let Some(kind) = property.get("type").and_then(|kinds| kinds.get(0)).cloned() {
            property.insert("type".to_owned(), kind);
        }
    }
    Tool::new(A::NAME, one_line(description.as_str().unwrap_or_default()), schema)
}

fn number<const N: usize>() -> usize {
    N
}

fn one_or_more<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(one) => Ok(vec![one]),
        more => Vec::deserialize(more).map_err(serde::de::Error::custom),
    }
}
