//! One MCP server, as its settings describe it.

use std::ffi::OsString;
use std::time::Duration;

use asf_core::text::one_line;

use crate::HOSTS;

pub(super) const DEFAULT_START_TIMEOUT: Duration = Duration::from_secs(30);
pub(super) const MAX_START_TIMEOUT: Duration = Duration::from_secs(120);
pub(super) const DEFAULT_CALL_TIMEOUT: Duration = Duration::from_secs(10 * 60);
pub(super) const MAX_CALL_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

/// It holds secrets, so it has no `Debug`.
#[derive(Clone)]
pub struct Server {
    pub name: String,
    /// How to reach it, or what is wrong with its entry.
    pub transport: Result<Transport, &'static str>,
    /// How long it may take to start, and to list its tools.
    pub start_timeout: Duration,
    /// How long it may take to answer a call.
    pub call_timeout: Duration,
    pub(super) included_tools: Option<Vec<String>>,
    pub(super) excluded_tools: Vec<String>,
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
    /// The part of asf's environment that the server's host would pass on.
    pub inherited: Vec<(OsString, OsString)>,
    /// The variables that its entry sets.
    pub env: Vec<(String, String)>,
    pub cwd: Option<String>,
}

impl Server {
    /// The server at `mcp://host:port[/path]`: plain HTTP, at a path that ends in `/mcp`.
    pub fn at(source: &str) -> Option<Self> {
        let address = source.strip_prefix("mcp://")?.trim_end_matches('/');
        let url = format!("http://{}/mcp", address.strip_suffix("/mcp").unwrap_or(address));
        Some(Self {
            name: one_line(address.split('/').next()?.rsplit('@').next()?),
            transport: Ok(Transport::Http { url, headers: Vec::new() }),
            start_timeout: DEFAULT_START_TIMEOUT,
            call_timeout: DEFAULT_CALL_TIMEOUT,
            included_tools: None,
            excluded_tools: Vec::new(),
        })
    }

    /// Whether the user's filters let this tool through. Host-wide lists name it as their host does.
    pub fn offers(&self, tool: &str) -> bool {
        let server = &self.name;
        let mut qualified =
            vec![format!("{server}__{tool}"), format!("mcp_{server}_{tool}"), format!("mcp__{server}__{tool}")];
        qualified.extend(HOSTS.iter().map(|host| host.mcp_tool_name(server, tool)));
        let covers = |rule: &String| match rule.strip_suffix('*') {
            Some(prefix) => qualified.iter().any(|name| name.starts_with(prefix)),
            None => rule == tool || qualified.contains(rule) || rule.strip_prefix("mcp__") == Some(server),
        };
        !self.excluded_tools.iter().any(covers)
            && self.included_tools.as_ref().is_none_or(|tools| tools.iter().any(|included| included == tool))
    }
}
