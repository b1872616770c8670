//! Gathers a [`Manifest`] from the many ways in which people spell and nest its keys.

use serde_json::{Map, Value};

use super::links::wikilink_target;
use super::manifest::{Capability, Manifest, Port, Relations, Tier};
use super::skill::{Link, Origin, Relation};
use crate::text::one_line;

type Object = Map<String, Value>;

/// Where MCP, OpenAI and Gemini put a tool's arguments.
const SCHEMA_KEYS: [&str; 3] = ["inputschema", "parameters", "parametersjsonschema"];

/// The top-level keys that a [`Manifest`] holds under a field of its own.
const OWN_KEYS: &[&str] = &[
    "id",
    "name",
    "description",
    "version",
    "tags",
    "triggers",
    "paths",
    "whentouse",
    "category",
    "risk",
    "server",
    "skilltype",
    "allowedtools",
    "mcpservers",
    "disablemodelinvocation",
    "inputschema",
    "capability",
    "graph",
];

/// The keys of one manifest or frontmatter block.
pub struct Fields<'a> {
    top: &'a Object,
    /// Every key that counts, outermost first: the top level, `graph`, `metadata` and each `metadata.*`.
    keys: Vec<(&'a str, &'a Value)>,
}

impl<'a> Fields<'a> {
    pub fn new(top: &'a Object) -> Self {
        let metadata = object(top, "metadata");
        let vendors = metadata.into_iter().flat_map(|metadata| metadata.values().filter_map(Value::as_object));
        let scopes =
            [Some(top), object(top, "graph"), object(top, "relations"), metadata].into_iter().flatten().chain(vendors);
        Self { top, keys: scopes.flatten().map(|(key, value)| (key.as_str(), value)).collect() }
    }

    /// The manifest, whose id and name are empty where they were not given.
    pub fn manifest(&self) -> Manifest {
        let top_text = |key| get(self.top, key).and_then(text);
        Manifest {
            id: top_text("id").unwrap_or_default(),
            name: top_text("name").unwrap_or_default(),
            description: top_text("description").or_else(|| top_text("summary")).unwrap_or_default(),
            version: self.text(&["version"]),
            tags: self.list(&["tags", "keywords"]),
            triggers: self.list(&["triggers", "trigger", "triggerphrases", "usecases"]),
            paths: unique(self.values(&["paths", "globs", "applyto"]).flat_map(glob_list)),
            when_to_use: self.text(&["whentouse"]),
            category: self.text(&["category"]),
            risk: get(self.top, "risk").and_then(|risk| text(risk.get("tier").unwrap_or(risk))),
            server: top_text("server"),
            skill_type: self.text(&["skilltype"]).and_then(|tier| tier_named(&tier)),
            allowed_tools: self.values(&["allowedtools"]).flat_map(tool_list).collect(),
            mcp_servers: self.values(&["mcpservers"]).flat_map(server_list).collect(),
            manual_only: self.text(&["disablemodelinvocation"]).is_some_and(|flag| is_true(&flag)),
            input_schema: SCHEMA_KEYS.iter().find_map(|key| object(self.top, key)).cloned(),
            capability: self.capability(),
            graph: self.relations(),
            other: Map::new(),
        }
    }

    /// `dependencies` and its like mostly list packages, so an entry is only a guess at a sibling.
    pub fn guessed_links(&self) -> Vec<Link> {
        let guesses = self.references(&["dependencies", "requires", "prerequisites"]);
        guesses.iter().map(|target| Link::new(target, Relation::Related, Origin::Inferred)).collect()
    }

    /// The top-level keys that [`Self::manifest`] has no field for.
    pub fn other(&self) -> Object {
        let others = self.top.iter().filter(|(key, _)| !OWN_KEYS.iter().any(|own| is_spelling(key, own)));
        others.map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    /// The first text under any of `keys`, which are given in lower case without separators.
    pub fn text(&self, keys: &[&str]) -> Option<String> {
        self.values(keys).find_map(text)
    }

    /// The skills named under any of `keys`, without the brackets of a wikilink.
    pub fn references(&self, keys: &[&str]) -> Vec<String> {
        unique(self.values(keys).flat_map(names))
    }

    fn list(&self, keys: &[&str]) -> Vec<String> {
        unique(self.values(keys).flat_map(list))
    }

    fn values(&self, keys: &[&str]) -> impl Iterator<Item = &'a Value> {
        self.keys.iter().filter(|(key, _)| keys.iter().any(|wanted| is_spelling(key, wanted))).map(|&(_, value)| value)
    }

    fn capability(&self) -> Capability {
        let scope = object(self.top, "capability");
        let ports = |key| get(scope.unwrap_or(self.top), key).map(ports).unwrap_or_default();
        let kind = scope.map_or(get(self.top, "capability"), |scope| get(scope, "type")).and_then(text);
        Capability { kind, inputs: ports("inputs"), outputs: ports("outputs") }
    }

    fn relations(&self) -> Relations {
        let required =
            self.values(&["requires"]).filter_map(|requires| get(requires.as_object()?, "skills")).flat_map(list);
        let depends_on =
            self.values(&["dependson", "dependon", "requiresskills", "requiredsubskills"]).flat_map(prerequisites);
        Relations {
            depends_on: unique(depends_on.chain(required)),
            complements: self.references(&[
                "complements",
                "composewith",
                "relatedskills",
                "related",
                "belongto",
                "belongsto",
            ]),
            co_used_with: self.references(&["cousedwith"]),
            feeds_into: self.references(&["feedsinto", "nextskill"]),
            similar_to: self.references(&["similarto"]),
            conflicts_with: self.references(&["conflictswith"]),
        }
    }
}

/// The value under `key` in any spelling: `dependson` finds `depends_on`, `Depends-On` and `dependsOn`.
pub fn get<'a>(object: &'a Object, key: &str) -> Option<&'a Value> {
    object.iter().find(|(written, value)| is_spelling(written, key) && !value.is_null()).map(|(_, value)| value)
}

fn object<'a>(parent: &'a Object, key: &str) -> Option<&'a Object> {
    get(parent, key)?.as_object()
}

pub(super) fn is_spelling(written: &str, key: &str) -> bool {
    let letters = written.bytes().filter(|byte| !matches!(byte, b'_' | b'-' | b' '));
    written.len() >= key.len() && letters.map(|byte| byte.to_ascii_lowercase()).eq(key.bytes())
}

fn text(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) => one_line(text),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        Value::Array(items) => items.iter().filter_map(text).collect::<Vec<_>>().join(" "),
        // An unquoted `Use when: x` on a line of its own is a YAML mapping.
        Value::Object(pairs) => {
            let pairs = pairs.iter().filter_map(|(key, value)| Some(format!("{}: {}", one_line(key), text(value)?)));
            pairs.collect::<Vec<_>>().join(" ")
        }
        Value::Null => return None,
    };
    (!text.is_empty()).then_some(text)
}

fn name_in(object: &Object) -> Option<&Value> {
    ["id", "name", "skill"].iter().find_map(|key| get(object, key))
}

fn list_item(item: &Value) -> Option<String> {
    text(item.as_object().and_then(name_in).unwrap_or(item))
}

/// A list, or a string with commas where a list belongs.
fn list(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().filter_map(list_item).collect(),
        Value::String(joined) if joined.trim_start().starts_with("[[") => {
            joined.split("]]").filter_map(unwrapped).collect()
        }
        Value::String(joined) => split_outside_brackets(joined.trim().trim_start_matches('['), |c| {
            matches!(c, ',' | '，' | '、' | ';' | '\n')
        }),
        Value::Number(number) => vec![number.to_string()],
        _ => Vec::new(),
    }
}

/// A [`list`] of skills, of which any may be written `[[note#heading|label]]`.
fn names(value: &Value) -> Vec<String> {
    let name = |written: &str, is_wikilink: bool| {
        let written = written.trim_matches(['[', ']']);
        let target = is_wikilink.then(|| wikilink_target(written.split('|').next()?)).flatten();
        target.unwrap_or_else(|| written.to_owned())
    };
    match value {
        // YAML reads an unquoted wikilink as a list in a list.
        Value::Array(items) => {
            let names = items.iter().filter_map(|item| Some((list_item(item)?, item.is_array())));
            names.map(|(written, is_nested)| name(&written, is_nested || written.starts_with("[["))).collect()
        }
        _ => {
            let is_wikilink = value.as_str().is_some_and(|joined| joined.trim_start().starts_with("[["));
            list(value).iter().map(|written| name(written, is_wikilink)).collect()
        }
    }
}

/// [`names`], or a mapping as package managers write it: `{auth: ^2}`.
fn prerequisites(value: &Value) -> Vec<String> {
    let ranged = |name: String, range: Option<&Value>| match range.filter(|range| !range.is_boolean()).and_then(text) {
        Some(range) => format!("{name}@{range}"),
        None => name,
    };
    match value {
        Value::Object(pairs) if let Some(skills) = get(pairs, "skills") => prerequisites(skills),
        Value::Object(pairs) if let Some(name) = name_in(pairs).and_then(text) => {
            vec![ranged(name, get(pairs, "version"))]
        }
        Value::Object(pairs) => {
            let ranges = pairs.iter().filter(|(_, range)| !range.is_array() && !range.is_object());
            ranges.map(|(name, range)| ranged(one_line(name), Some(range))).collect()
        }
        Value::Array(items) => {
            let one =
                |item: &Value| if item.is_object() { prerequisites(item) } else { names(&vec![item.clone()].into()) };
            items.iter().flat_map(one).collect()
        }
        _ => names(value),
    }
}

/// `Bash(git add:*) Read` and `Bash, Read` are both two tools.
fn tool_list(value: &Value) -> Vec<String> {
    value
        .as_str()
        .map_or_else(|| list(value), |joined| split_outside_brackets(joined, |c| c == ',' || c.is_whitespace()))
}

/// `*.{ts,tsx}, docs/**` is two globs.
fn glob_list(value: &Value) -> Vec<String> {
    let Some(joined) = value.as_str() else { return list(value) };
    let mut depth = 0_usize;
    let separates = |c: char| {
        depth = (depth + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
        depth == 0 && matches!(c, ',' | '\n')
    };
    joined.split(separates).filter_map(unwrapped).collect()
}

/// A mapping holds launch settings and secrets, of which only the names are kept.
fn server_list(value: &Value) -> Vec<String> {
    match value {
        Value::Object(servers) => match get(servers, "name").and_then(Value::as_str) {
            Some(name) => vec![one_line(name)],
            None => servers.keys().map(|name| one_line(name)).collect(),
        },
        Value::Array(items) => items.iter().flat_map(server_list).collect(),
        _ => list(value),
    }
}

fn split_outside_brackets(joined: &str, is_separator: impl Fn(char) -> bool) -> Vec<String> {
    let (mut depth, mut angles, mut previous) = (0_usize, 0_usize, ' ');
    let splits = |c: char| {
        match c {
            '(' | '[' if depth < 8 => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            // `Map<a, b>` has brackets; `auth@<2` and `Bash(ls > x)` have none.
            '<' if depth == 0 && previous.is_alphabetic() => angles += 1,
            '>' => angles = angles.saturating_sub(1),
            _ => {}
        }
        previous = c;
        depth + angles == 0 && is_separator(c)
    };
    joined.split(splits).filter_map(unwrapped).collect()
}

fn unwrapped(item: &str) -> Option<String> {
    let item = item.trim_start_matches([' ', ',', '[', '"', '\'']);
    let item = if item.contains('[') { item } else { item.trim_end_matches([' ', ']', '"', '\'']) };
    Some(one_line(item)).filter(|item| !item.is_empty())
}

fn ports(value: &Value) -> Vec<Port> {
    let port = |name: &Value, kind: Option<&Value>| {
        let kind = kind.and_then(|kind| text(kind.get("type").unwrap_or(kind)));
        Some(Port { name: text(name)?, kind: kind.unwrap_or_default() })
    };
    match value {
        Value::Array(items) => items
            .iter()
            .flat_map(|item| item.as_str().map_or_else(|| ports(item), |one| vec![Port::parse(&one_line(one))]))
            .collect(),
        Value::Object(pairs) => match get(pairs, "name") {
            Some(name) if get(pairs, "type").is_some() || pairs.len() == 1 => {
                Vec::from_iter(port(name, get(pairs, "type")))
            }
            _ => pairs.iter().filter_map(|(name, kind)| port(&name.as_str().into(), Some(kind))).collect(),
        },
        _ => list(value).iter().map(|text| Port::parse(text)).collect(),
    }
}

fn tier_named(name: &str) -> Option<Tier> {
    serde_json::from_value(name.to_lowercase().into()).ok()
}

fn is_true(flag: &str) -> bool {
    let flag = flag.split([' ', ',', ';']).next().unwrap_or(flag);
    ["true", "yes", "on", "1"].iter().any(|word| flag.eq_ignore_ascii_case(word))
}

fn unique(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = foldhash::HashSet::default();
    items.filter(|item| !item.is_empty() && seen.insert(item.clone())).collect()
}
