//! Reads the servers out of a host's settings: `mcpServers` in JSON, or Codex's `mcp_servers` in TOML.

use std::iter;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::bail;
use asf_core::catalog::fields::get;
use asf_core::text::one_line;
use asf_hosts::HOSTS;
use serde_json::Value;

use super::settings::{self, Object, is_toml};
use super::variables::{Lookup, argument_value_of, expand, value_of};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_TIMEOUT: Duration = Duration::from_secs(120);

/// A host's settings file.
pub struct Config {
    pub path: PathBuf,
    pub root: Object,
    /// Other settings of the same host, which can only turn servers and tools off.
    narrowing: Vec<Object>,
}

/// One server. It holds secrets, so it has no `Debug`.
#[derive(Clone)]
pub struct Server {
    pub name: String,
    /// How to reach it, or what is wrong with its entry.
    pub transport: Result<Transport, &'static str>,
    /// How long it may take to start, and to list its tools.
    pub timeout: Duration,
    included: Option<Vec<String>>,
    excluded: Vec<String>,
}

#[derive(Clone)]
pub enum Transport {
    Stdio(Launch),
    Http { url: String, headers: Vec<(String, String)> },
}

#[derive(Clone)]
pub struct Launch {
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub cwd: Option<String>,
}

impl Config {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let path = std::path::absolute(path)?;
        let (root, narrowing) = settings::read(&path)?;
        Ok(Self { path, root, narrowing })
    }

    /// These settings alone, as if the file held them.
    pub fn of_json(path: PathBuf, root: Object) -> Self {
        Self { path, root, narrowing: Vec::new() }
    }

    /// Each server's name and settings as written, turned off or not.
    pub fn entries(&self) -> impl Iterator<Item = (&String, &Value)> {
        entries(&self.root).into_iter().flatten()
    }

    /// The servers of [`Self::wanted`].
    pub fn servers(&self, chosen: &[String]) -> anyhow::Result<Vec<Server>> {
        if self.entries().next().is_none() {
            bail!("{}: no MCP servers; it should have `mcpServers`, or `mcp_servers` in TOML", self.path.display());
        }
        Ok(self.wanted(chosen).map(|(name, entry)| self.server(name, entry)).collect())
    }

    /// The entries that the user has not turned off, but for asf itself. With `chosen`, those alone, and
    /// even where this file's `mcp.excluded` keeps them from the host.
    pub fn wanted(&self, chosen: &[String]) -> impl Iterator<Item = (&String, &Value)> {
        let is_wanted = move |name: &String| {
            if chosen.is_empty() { !lists(setting(&self.root, "mcp", "excluded"), name) } else { chosen.contains(name) }
        };
        self.entries().filter(move |(name, entry)| is_wanted(name) && self.is_on(name) && !is_asf(entry))
    }

    fn settings(&self) -> impl Iterator<Item = &Object> {
        iter::once(&self.root).chain(&self.narrowing)
    }

    /// What every settings file says under this server's name.
    fn entries_of(&self, name: &str) -> impl Iterator<Item = &Object> {
        let namesakes = self.settings().filter_map(entries).flatten();
        namesakes.filter(move |(key, _)| key.eq_ignore_ascii_case(name)).filter_map(|(_, entry)| entry.as_object())
    }

    fn is_on(&self, name: &str) -> bool {
        let says =
            |entry, key, wanted| get(entry, key).and_then(text).is_some_and(|flag| flag.eq_ignore_ascii_case(wanted));
        let mut allow_lists = self.settings().map(|settings| setting(settings, "mcp", "allowed"));
        allow_lists.all(|allowed| strings(allowed).is_empty() || lists(allowed, name))
            && !self.narrowing.iter().any(|settings| lists(setting(settings, "mcp", "excluded"), name))
            && !self.entries_of(name).any(|entry| says(entry, "disabled", "true") || says(entry, "enabled", "false"))
    }

    fn server(&self, name: &str, entry: &Value) -> Server {
        let lists_under = |keys: [&'static str; 2]| {
            let lists = self.entries_of(name).flat_map(move |entry| keys.map(|key| get(entry, key)));
            // Gemini CLI accepts `tool(arguments)` for `tool`.
            let bare = |tool: &String| tool.split('(').next().unwrap_or_default().to_owned();
            lists.flatten().map(move |list| strings(Some(list)).iter().map(bare).collect::<Vec<_>>())
        };
        let included = lists_under(["includetools", "enabledtools"])
            .reduce(|both, list| both.into_iter().filter(|tool| list.contains(tool)).collect());
        let host_wide = self.settings().flat_map(|settings| {
            [setting(settings, "tools", "exclude"), setting(settings, "permissions", "deny")].map(strings).concat()
        });
        let excluded = lists_under(["excludetools", "disabledtools"]).flatten().chain(host_wide).collect();
        let number = |key| get(entry.as_object()?, key)?.as_f64();
        let seconds =
            number("startuptimeoutsec").or(number("startuptimeoutms").or(number("timeout")).map(|ms| ms / 1e3));
        let timeout = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).filter(|it| !it.is_zero());
        Server {
            name: one_line(name),
            transport: entry.as_object().ok_or("its entry is not an object").and_then(|entry| self.transport(entry)),
            timeout: timeout.unwrap_or(DEFAULT_TIMEOUT).min(MAX_TIMEOUT),
            included,
            excluded,
        }
    }

    fn transport(&self, entry: &Object) -> Result<Transport, &'static str> {
        // Codex expands nothing, and has keys that name variables instead.
        let filled_by =
            |value_of: Lookup, text: String| if is_toml(&self.path) { text } else { expand(&text, value_of) };
        let filled = |text| filled_by(value_of, text);
        let field = |key| get(entry, key).and_then(text).filter(|text| !text.is_empty()).map(filled);
        let pairs = |key| {
            let pairs = get(entry, key).and_then(Value::as_object).into_iter().flatten();
            pairs.filter_map(|(name, value)| Some((name.clone(), filled(text(value)?))))
        };
        if let Some(url) = field("httpurl").or_else(|| field("url")).or_else(|| field("serverurl")) {
            if field("type").is_some_and(|kind| kind.eq_ignore_ascii_case("sse")) {
                return Err("it uses the old SSE transport; give the address of its Streamable HTTP endpoint");
            }
            let token = field("bearertokenenvvar").and_then(|variable| value_of(&variable));
            let headers = (pairs("headers").chain(pairs("httpheaders")))
                .chain(pairs("envhttpheaders").filter_map(|(name, variable)| Some((name, value_of(&variable)?))))
                .chain(token.map(|token| ("Authorization".to_owned(), format!("Bearer {token}"))));
            return Ok(Transport::Http { url, headers: headers.collect() });
        }
        Ok(Transport::Stdio(Launch {
            command: field("command").ok_or("its entry needs a `command` or a `url`, as a string")?,
            args: strings(get(entry, "args")).into_iter().map(|text| filled_by(argument_value_of, text)).collect(),
            env: pairs("env").collect(),
            cwd: field("cwd"),
        }))
    }
}

impl Server {
    /// The server at `mcp://host:port[/path]`: plain HTTP, at a path that ends in `/mcp`.
    pub fn at(source: &str) -> Option<Self> {
        let address = source.strip_prefix("mcp://")?.trim_end_matches('/');
        let url = format!("http://{}/mcp", address.strip_suffix("/mcp").unwrap_or(address));
        Some(Self {
            name: one_line(address.split('/').next()?.rsplit('@').next()?),
            transport: Ok(Transport::Http { url, headers: Vec::new() }),
            timeout: DEFAULT_TIMEOUT,
            included: None,
            excluded: Vec::new(),
        })
    }

    /// Whether the user's filters let this tool through. Host-wide lists name it as their host does.
    pub fn offers(&self, tool: &str) -> bool {
        let server = &self.name;
        let mut spellings = vec![
            tool.to_owned(),
            format!("{server}__{tool}"),
            format!("mcp_{server}_{tool}"),
            format!("mcp__{server}__{tool}"),
        ];
        spellings.extend(HOSTS.map(|host| host.mcp_tool_name(server, tool)));
        let covers = |rule: &String| match rule.strip_suffix('*') {
            Some(prefix) => spellings[1..].iter().any(|spelling| spelling.starts_with(prefix)),
            None => spellings.contains(rule) || rule.strip_prefix("mcp__") == Some(server),
        };
        !self.excluded.iter().any(covers)
            && self.included.as_ref().is_none_or(|tools| tools.iter().any(|it| it == tool))
    }
}

fn entries(settings: &Object) -> Option<&Object> {
    get(settings, "mcpservers").or_else(|| get(settings, "servers"))?.as_object()
}

pub fn setting<'a>(settings: &'a Object, section: &str, key: &str) -> Option<&'a Value> {
    get(get(settings, section)?.as_object()?, key)
}

/// Listing asf's own tools would be noise, and a gateway in front of itself would never end.
pub fn is_asf(entry: &Value) -> bool {
    let field = |key| strings(entry.as_object().and_then(|entry| get(entry, key)));
    let words = [field("command"), field("args")].concat();
    let is_own =
        |word: &String| Path::new(word).file_stem().is_some_and(|it| it == "asf" || it == "agent-skill-finder");
    words.windows(2).any(|pair| is_own(&pair[0]) && pair[1] == "serve")
}

fn lists(list: Option<&Value>, name: &str) -> bool {
    strings(list).iter().any(|entry| entry.trim().eq_ignore_ascii_case(name))
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// A list, or one item where a list belongs.
pub fn strings(value: Option<&Value>) -> Vec<String> {
    match value {
        Some(Value::Array(items)) => items.iter().filter_map(text).collect(),
        one => one.and_then(text).into_iter().collect(),
    }
}
