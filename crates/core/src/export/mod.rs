//! A bundle as a provider's tools.

mod gemini;
mod names;
mod ports;
mod schema;

use serde_json::{Map, Value, json};

use self::names::ToolNames;
use crate::catalog::Manifest;
use crate::route::{Answer, Caveat, Router};
use crate::text::{one_line, shorten};

const MAX_ARGUMENT_CHARS: usize = 64;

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
    /// off or manual-only are left out, since a model may call whatever it is given. So are those that
    /// the provider would refuse, which [`Router::tool_warnings`] names.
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
        let names = ToolNames::for_keys(self, answer.bundle.iter().map(|entry| entry.id.as_str()));
        let tools: Vec<Value> = self
            .callable(answer)
            .filter_map(|manifest| tool(&manifest, names.name(&manifest.id, format)?, format).ok())
            .collect();
        match format {
            ToolFormat::Gemini if !tools.is_empty() => vec![json!({"functionDeclarations": tools})],
            _ => tools,
        }
    }

    /// A sentence for each skill that [`Router::tools`] leaves out because the provider would refuse the whole
    /// request for it.
    pub fn tool_warnings(&self, answer: &Answer, format: ToolFormat) -> Vec<String> {
        let warning = |manifest: Manifest| {
            let IllegalArgument(name) = tool(&manifest, "", format).err()?;
            Some(format!(
                "{} is left out: Anthropic refuses the name of its argument `{}`; rename it with up to {MAX_ARGUMENT_CHARS} ASCII letters, digits, `_`, `.` or `-`",
                manifest.id,
                shorten(&one_line(&name), 100),
            ))
        };
        self.callable(answer).filter_map(warning).collect()
    }

    /// The id of the skill that [`Router::tools`] calls `tool_name`, in any format and any bundle.
    pub fn skill_id(&self, tool_name: &str) -> Option<&str> {
        ToolNames::for_keys(self, [tool_name]).id(tool_name)
    }

    fn callable(&self, answer: &Answer) -> impl Iterator<Item = Manifest> {
        let entries =
            answer.bundle.iter().filter(|entry| !matches!(entry.caveat, Some(Caveat::Muted | Caveat::ManualOnly)));
        entries.filter_map(|entry| Some(self.skill(&entry.id)?.manifest))
    }
}

/// The name of an argument that a provider refuses. asf does not rename it, since the tool would not know it then.
struct IllegalArgument(String);

/// One skill as a tool called `name`. For Gemini, that is one function declaration.
fn tool(manifest: &Manifest, name: &str, format: ToolFormat) -> Result<Value, IllegalArgument> {
    let description = if manifest.description.is_empty() { &manifest.name } else { &manifest.description };
    let declared = manifest.input_schema.clone().unwrap_or_else(|| ports::schema(&manifest.capability.inputs));
    let mut tool = json!({"name": name, "description": description});
    match format {
        ToolFormat::Anthropic => {
            let schema = schema::portable(&declared);
            check_argument_names(&schema)?;
            tool["input_schema"] = schema.into();
        }
        ToolFormat::OpenAi => {
            tool["parameters"] = schema::portable(&declared).into();
            tool = json!({"type": "function", "function": tool});
        }
        ToolFormat::Gemini => {
            let schema = schema::portable(&declared);
            let is_open = gemini::is_free_form(&declared) && schema["properties"] == json!({});
            match gemini::reduce(&schema).filter(|_| !is_open && check_argument_names(&schema).is_ok()) {
                Some(parameters) if parameters.contains_key("properties") => tool["parameters"] = parameters.into(),
                // Gemini refuses parameters without properties.
                Some(_) => {}
                None => tool["parametersJsonSchema"] = schema.into(),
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
    Ok(tool)
}

fn check_argument_names(schema: &Object) -> Result<(), IllegalArgument> {
    let is_legal = |name: &str| {
        (1..=MAX_ARGUMENT_CHARS).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
    };
    let mut names = schema["properties"].as_object().into_iter().flat_map(Object::keys);
    names.find(|name| !is_legal(name)).map_or(Ok(()), |name| Err(IllegalArgument(name.clone())))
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
