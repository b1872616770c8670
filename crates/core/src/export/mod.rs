//! A bundle as a provider's tools.

mod gemini;
mod names;
mod ports;
mod schema;

use serde_json::{Map, Value, json};

use self::names::ToolNames;
use crate::catalog::Manifest;
use crate::route::{Answer, Caveat, Router};

type Object = Map<String, Value>;

/// The API that a list of tools is written for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum), value(rename_all = "lower"))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ToolFormat {
    /// Anthropic's Messages API.
    Anthropic,
    /// OpenAI's Chat Completions API.
    OpenAi,
    /// Google's Gemini API.
    Gemini,
    /// The result of MCP's `tools/list`.
    Mcp,
}

impl Router {
    /// The bundle of one of this router's answers, as the `tools` of a request. Skills that are turned
    /// off or manual-only are left out, since a model may call whatever it is given.
    ///
    /// ```
    /// use asf::{IndexBuilder, Query, Router, ToolFormat};
    /// use serde_json::json;
    ///
    /// let skill = json!({"id": "3d-games", "description": "Build a 3D game"});
    /// let router = Router::new(IndexBuilder::new().manifest(skill).build()?);
    /// let answer = router.find(Query::new("build a game").counting_schemas());
    /// let tools = router.tools(&answer, ToolFormat::Anthropic);
    /// assert_eq!(tools[0]["name"], "_3d_games");
    /// assert_eq!(router.skill_id("_3d_games"), Some("3d-games"));
    /// # Ok::<(), asf::Error>(())
    /// ```
    pub fn tools(&self, answer: &Answer, format: ToolFormat) -> Vec<Value> {
        let names = ToolNames::around(self, answer.bundle.iter().map(|entry| entry.id.as_str()));
        let tools: Vec<Value> = answer
            .bundle
            .iter()
            .filter(|entry| !matches!(entry.caveat, Some(Caveat::Muted | Caveat::ManualOnly)))
            .filter_map(|entry| Some(tool(&self.skill(&entry.id)?.manifest, names.name(&entry.id, format)?, format)))
            .collect();
        match format {
            ToolFormat::Gemini if !tools.is_empty() => vec![json!({"functionDeclarations": tools})],
            _ => tools,
        }
    }

    /// The id of the skill that [`Router::tools`] calls `tool_name`, in any format and any bundle.
    pub fn skill_id(&self, tool_name: &str) -> Option<&str> {
        ToolNames::around(self, [tool_name]).id(tool_name)
    }
}

/// One skill as a tool called `name`. For Gemini, that is one function declaration.
fn tool(manifest: &Manifest, name: &str, format: ToolFormat) -> Value {
    let description = if manifest.description.is_empty() { &manifest.name } else { &manifest.description };
    let declared = manifest.input_schema.clone().unwrap_or_else(|| ports::schema(&manifest.capability.inputs));
    let mut tool = json!({"name": name, "description": description});
    match format {
        ToolFormat::Anthropic => tool["input_schema"] = schema::portable(&declared).into(),
        ToolFormat::OpenAi => {
            tool["parameters"] = schema::portable(&declared).into();
            tool = json!({"type": "function", "function": tool});
        }
        ToolFormat::Gemini => {
            let parameters = gemini::reduce(&schema::portable(&declared));
            // Gemini refuses parameters without properties.
            if parameters.contains_key("properties") {
                tool["parameters"] = parameters.into();
            }
        }
        ToolFormat::Mcp => {
            let is_object = declared.get("type").is_some_and(|kind| kind == "object");
            tool["inputSchema"] = if is_object { declared } else { schema::portable(&declared) }.into();
            for (key, value) in manifest.other.iter().filter(|(key, value)| is_mcp_field(key, value)) {
                tool[key] = value.clone();
            }
        }
    }
    tool
}

/// Whether a key that means nothing to asf means something in an MCP tool.
fn is_mcp_field(key: &str, value: &Value) -> bool {
    match key {
        "title" => value.is_string(),
        "icons" => value.is_array(),
        "annotations" | "outputSchema" | "_meta" => value.is_object(),
        _ => false,
    }
}

/// The members of a `json!` object.
fn object(value: Value) -> Object {
    match value {
        Value::Object(object) => object,
        _ => Object::new(),
    }
}
