//! Reads a server's lists of tools and skills. A bad item or page costs only itself.

use anyhow::{Context, ensure};
use asf_core::text::{one_line, shorten};
use foldhash::HashSet;
use rmcp::model::{
    ClientRequest, JsonObject, ListSkillsRequest, ListToolsRequest, PaginatedRequestParams, Skill, Tool,
};
use serde_json::{Value, json};

use super::connection::{Connection, Failure, TimedOut};

const MAX_PAGES: usize = 1000;
const MAX_ITEMS: usize = 20_000;
const MAX_LIST_BYTES: usize = 64 << 20;
/// Past this many bad items, the rest are only counted.
const MAX_ITEMS_NAMED: usize = 5;

/// As much of a list as could be read.
pub struct Listing<T> {
    pub items: Vec<T>,
    /// Names the items that were left out.
    pub skipped: Option<Failure>,
    /// Why the pages end early, if they do.
    pub cut_short: Option<Failure>,
}

impl<T> Listing<T> {
    /// Whether it may replace a saved list. A server that is still starting may list nothing.
    pub fn is_complete(&self) -> bool {
        self.cut_short.is_none() && !self.items.is_empty()
    }

    fn empty() -> Self {
        Self { items: Vec::new(), skipped: None, cut_short: None }
    }
}

impl Connection {
    /// The tools that the user's filters let through.
    pub async fn tools(&self) -> Result<Listing<Tool>, Failure> {
        if !self.has_tools() {
            return Ok(Listing::empty());
        }
        let mut listing = self.list("tools", |page| ListToolsRequest::with_param(page).into(), tool).await?;
        listing.items.retain(|tool| self.server().offers(&tool.name));
        Ok(listing)
    }

    /// The skills that it offers through MCP's skills extension.
    pub async fn skills(&self) -> Result<Listing<Skill>, Failure> {
        if !self.has_skills() {
            return Ok(Listing::empty());
        }
        self.list("skills", |page| ListSkillsRequest::with_param(page).into(), skill).await
    }

    async fn list<T>(
        &self,
        key: &str,
        request: fn(PaginatedRequestParams) -> ClientRequest,
        parse: fn(Value) -> Option<T>,
    ) -> Result<Listing<T>, Failure> {
        let (mut items, mut skipped) = (Vec::new(), Vec::new());
        let pages = async {
            let (mut cursor, mut cursors, mut bytes) = (None, HashSet::default(), 0);
            loop {
                let page = self.request(request(PaginatedRequestParams::default().with_cursor(cursor))).await?;
                let mut page = serde_json::to_value(page)?;
                bytes += page.to_string().len();
                ensure!(bytes <= MAX_LIST_BYTES, "they take over {} MiB", MAX_LIST_BYTES >> 20);
                let entries = page.get_mut(key).and_then(Value::as_array_mut).context("its answer is not a list")?;
                for entry in entries.drain(..) {
                    ensure!(items.len() + skipped.len() < MAX_ITEMS, "it has over {MAX_ITEMS}");
                    let label = label(&entry);
                    match parse(entry) {
                        Some(item) => items.push(item),
                        None => skipped.push(label),
                    }
                }
                let next = match &page["nextCursor"] {
                    Value::String(next) if !next.is_empty() => next.clone(),
                    Value::Number(next) => next.to_string(),
                    _ => return Ok(()),
                };
                ensure!(cursors.insert(next.clone()) && cursors.len() < MAX_PAGES, "its pages never end");
                cursor = Some(next);
            }
        };
        let outcome = self.in_time(pages).await;
        let cut_short = match outcome {
            Err(error) if items.is_empty() => {
                if error.is::<TimedOut>() {
                    self.retire();
                }
                return Err(self.failure(error.context(format!("cannot list its {key}"))));
            }
            outcome => outcome.err().map(|error| self.failure(error.context(format!("cannot list its {key} in full")))),
        };
        let skipped = (!skipped.is_empty()).then(|| {
            let named = skipped[..skipped.len().min(MAX_ITEMS_NAMED)].join(", ");
            self.failure(anyhow::anyhow!("left out {} of its {key} as malformed: {named}", skipped.len()))
        });
        Ok(Listing { items, skipped, cut_short })
    }
}

fn label(entry: &Value) -> String {
    let name = entry["name"].as_str().or(entry["uri"].as_str());
    name.map_or("one without a name".to_owned(), |name| format!("`{}`", shorten(&one_line(name), 200)))
}

/// A tool in the form that hosts accept. They refuse the gateway's whole list for one tool in another form.
fn tool(entry: Value) -> Option<Tool> {
    let Value::Object(mut entry) = entry else { return None };
    entry.get("name")?.as_str().filter(|name| !name.is_empty())?;
    let schema = object_schema(entry.shift_remove("inputSchema").unwrap_or_default())?;
    let output = entry.shift_remove("outputSchema").filter(|schema| schema["type"] == "object");
    entry.extend(output.and_then(object_schema).map(|schema| ("outputSchema".to_owned(), schema.into())));
    // Each optional field is tried alone, so that a bad one is all that is lost.
    entry.retain(|key, value| parse::<Tool>(&json!({"name": "", "inputSchema": {}, key: value})).is_some());
    entry.insert("inputSchema".to_owned(), schema.into());
    parse(&entry.into())
}

/// A missing schema means no arguments.
fn object_schema(schema: Value) -> Option<JsonObject> {
    let mut schema = match schema {
        Value::Object(schema) => schema,
        Value::Null => JsonObject::new(),
        _ => return None,
    };
    schema.retain(|key, value| match key.as_str() {
        "properties" => value.is_object(),
        "required" => value.as_array().is_some_and(|names| names.iter().all(Value::is_string)),
        _ => true,
    });
    (*schema.entry("type").or_insert("object".into()) == "object").then_some(schema)
}

fn skill(entry: Value) -> Option<Skill> {
    parse::<Skill>(&entry).filter(|skill| skill.validate().is_ok())
}

fn parse<T: serde::de::DeserializeOwned>(value: &Value) -> Option<T> {
    T::deserialize(value).ok()
}
