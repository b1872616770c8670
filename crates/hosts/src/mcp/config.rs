//! Reads the servers out of a host's settings: `mcpServers` in JSON, or Codex's `mcp_servers` in TOML.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;
use std::{env, iter};

use anyhow::bail;
use asf_core::catalog::fields::get;
use asf_core::text::one_line;
use serde_json::Value;

use super::Rules;
use super::file::{Object, read_object, strings, text};
use super::server::{
    DEFAULT_CALL_TIMEOUT, DEFAULT_START_TIMEOUT, Launch, MAX_CALL_TIMEOUT, MAX_START_TIMEOUT, Server, Transport,
};
use super::variables::{FORWARDED, Lookup, argument_value_of, expand, value_of};
use crate::HOSTS;

/// A settings file, with the rules of the host that it belongs to.
pub struct Config {
    pub path: PathBuf,
    pub(crate) root: Object,
    rules: Rules,
}

impl Config {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let mut path = std::path::absolute(path)?;
        let root = read_object(&path)?;
        // The path names what is saved for the file, so `../.mcp.json` must not make a second copy.
        if let (Some(folder), Some(name)) = (path.parent(), path.file_name())
            && folder.components().any(|part| part == Component::ParentDir)
        {
            path = folder.canonicalize()?.join(name);
        }
        let rules_for = |file: &Path| HOSTS.iter().find_map(|host| host.installer().mcp_rules(file, &root).transpose());
        // A link may give a host's file another name.
        let rules = rules_for(&path).or_else(|| rules_for(&path.canonicalize().ok()?)).transpose()?;
        Ok(Self { path, root, rules: rules.unwrap_or_default() })
    }

    /// These settings alone, as if the file held them.
    pub(crate) fn from_json(path: PathBuf, root: Object) -> Self {
        Self { path, root, rules: Rules::default() }
    }

    /// Each server's name and settings as written, turned off or not.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&String, &Value)> {
        let more = &self.rules.more_servers;
        entries(&self.root).into_iter().flatten().filter(|(name, _)| !more.contains_key(*name)).chain(more)
    }

    /// The servers that are turned on. If any are `chosen`, only those.
    pub fn servers(&self, chosen: &[String]) -> anyhow::Result<Vec<Server>> {
        if self.entries().next().is_none() {
            bail!("{}: no MCP servers; it should have `mcpServers`, or `mcp_servers` in TOML", self.path.display());
        }
        Ok(self.enabled(chosen).map(|(name, entry)| self.server(name, entry)).collect())
    }

    /// The entries that are turned on, except asf's own. A `chosen` one counts even if this file's `mcp.excluded`
    /// lists it, which is how it is put behind the gateway.
    pub(crate) fn enabled(&self, chosen: &[String]) -> impl Iterator<Item = (&String, &Value)> {
        let is_wanted = move |name: &String| {
            if chosen.is_empty() {
                !contains_name(setting(&self.root, "mcp", "excluded"), name)
            } else {
                chosen.contains(name)
            }
        };
        self.entries().filter(move |(name, entry)| {
            is_wanted(name) && self.is_on(name) && !(self.rules.is_off)(name, entry) && !is_asf(entry)
        })
    }

    fn settings(&self) -> impl Iterator<Item = &Object> {
        iter::once(&self.root).chain(&self.rules.other_scopes)
    }

    /// What every settings file says under this server's name.
    fn entries_of(&self, name: &str) -> impl Iterator<Item = &Object> {
        let all = self.settings().filter_map(entries).flatten();
        all.filter(move |(key, _)| key.eq_ignore_ascii_case(name)).filter_map(|(_, entry)| entry.as_object())
    }

    fn is_on(&self, name: &str) -> bool {
        let has_flag =
            |entry, key, wanted| get(entry, key).and_then(text).is_some_and(|flag| flag.eq_ignore_ascii_case(wanted));
        let mut allow_lists = self.settings().map(|settings| setting(settings, "mcp", "allowed"));
        allow_lists.all(|allowed| strings(allowed).is_empty() || contains_name(allowed, name))
            && !self.rules.other_scopes.iter().any(|settings| contains_name(setting(settings, "mcp", "excluded"), name))
            && !self
                .entries_of(name)
                .any(|entry| has_flag(entry, "disabled", "true") || has_flag(entry, "enabled", "false"))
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
        let seconds = |key| Duration::try_from_secs_f64(number(key)?).ok().filter(|duration| !duration.is_zero());
        let milliseconds = |key| Some(seconds(key)? / 1000);
        let start_timeout =
            seconds("startuptimeoutsec").or(milliseconds("startuptimeoutms")).or(milliseconds("timeout"));
        let call_timeout = seconds("tooltimeoutsec").or(milliseconds("timeout"));
        Server {
            name: one_line(name),
            transport: entry.as_object().ok_or("its entry is not an object").and_then(|entry| self.transport(entry)),
            start_timeout: start_timeout.unwrap_or(DEFAULT_START_TIMEOUT).min(MAX_START_TIMEOUT),
            call_timeout: call_timeout.unwrap_or(DEFAULT_CALL_TIMEOUT).min(MAX_CALL_TIMEOUT),
            included_tools: included,
            excluded_tools: excluded,
        }
    }

    /// The variables that the host would pass on, without those that are meant for the gateway alone.
    fn inherited(&self, entry: &Object) -> Vec<(OsString, OsString)> {
        let is_inherited = |(name, value): &(OsString, OsString)| {
            let name = name.to_string_lossy();
            name != "ASF_TOKEN"
                && !name.starts_with(FORWARDED)
                && (self.rules.inherits)(entry, &name, &value.to_string_lossy())
        };
        env::vars_os().filter(is_inherited).collect()
    }

    fn transport(&self, entry: &Object) -> Result<Transport, &'static str> {
        let filled_by =
            |value_of: Lookup, text: String| if self.rules.expands_variables { expand(&text, value_of) } else { text };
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
            inherited: self.inherited(entry),
            env: pairs("env").collect(),
            cwd: field("cwd"),
        }))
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

fn contains_name(list: Option<&Value>, name: &str) -> bool {
    strings(list).iter().any(|entry| entry.trim().eq_ignore_ascii_case(name))
}
