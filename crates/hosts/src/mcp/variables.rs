//! Expands the variables in a server's settings, in each host's spelling.

use std::env;

/// Gemini CLI hides secret-looking variables from its servers, the gateway among them. Those that the
/// upstreams name are handed over under this prefix, which no upstream inherits.
pub const FORWARDED: &str = "ASF_UPSTREAM_";

pub type Lookup = fn(&str) -> Option<String>;

/// `$NAME`, `${NAME}`, `${NAME:-default}` or `${env:NAME}`.
struct Reference<'a> {
    written: &'a str,
    name: &'a str,
    default: Option<&'a str>,
}

/// `text` with the values of its variables. One that is not set stays as written, for a shell to fill in.
pub fn expand(text: &str, value_of: Lookup) -> String {
    let mut expanded = String::with_capacity(text.len());
    let mut copied = 0;
    for (at, reference) in references(text) {
        let value = value_of(reference.name).filter(|value| !value.is_empty() || reference.default.is_none());
        expanded.push_str(&text[copied..at]);
        expanded.push_str(value.as_deref().or(reference.default).unwrap_or(reference.written));
        copied = at + reference.written.len();
    }
    expanded + &text[copied..]
}

/// The variables that `text` refers to.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    references(text).map(|(_, reference)| reference.name)
}

pub fn value_of(name: &str) -> Option<String> {
    let folder = match name {
        "userHome" => env::home_dir(),
        "workspaceFolder" => env::current_dir().ok(),
        _ => return env::var(format!("{FORWARDED}{name}")).or_else(|_| env::var(name)).ok(),
    };
    Some(folder?.to_string_lossy().into_owned())
}

/// Gemini CLI forwards an unset variable as an empty one, but in an argument leaves it for the server to fill in.
pub fn argument_value_of(name: &str) -> Option<String> {
    value_of(name).filter(|value| !value.is_empty() || env::var_os(format!("{FORWARDED}{name}")).is_none())
}

fn references(text: &str) -> impl Iterator<Item = (usize, Reference<'_>)> {
    let mut end = 0;
    text.match_indices('$').filter_map(move |(at, _)| {
        let reference = reference(&text[at..]).filter(|_| at >= end)?;
        end = at + reference.written.len();
        Some((at, reference))
    })
}

fn reference(text: &str) -> Option<Reference<'_>> {
    let is_name_char = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let reference = if let Some(braced) = text.strip_prefix("${") {
        let (inner, rest) = braced.split_once('}')?;
        let (name, default) = inner.split_once(":-").map_or((inner, None), |(name, default)| (name, Some(default)));
        Reference { written: &text[..text.len() - rest.len()], name: name.trim_start_matches("env:"), default }
    } else {
        let written = &text[..text.len() - text[1..].trim_start_matches(is_name_char).len()];
        Reference { written, name: &written[1..], default: None }
    };
    let name = reference.name;
    (name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_name_char)).then_some(reference)
}
