//! Where Claude Code keeps MCP servers, and the ways in which they can be turned off.

use std::path::{Path, PathBuf};

use serde_json::Value;
use wildmatch::WildMatch;

use super::{Claude, settings};
use crate::lookup::folder_from_env;
use crate::mcp::{Object, Rules, read_existing, strings};
use crate::project::main_checkout;
use crate::store::up_to_repository;
use crate::{Places, identifier};

const STATE_FILE: &str = ".claude.json";
const PROJECT_FILE: &str = ".mcp.json";

pub fn files(places: &Places) -> Vec<PathBuf> {
    repository(places).map(|root| root.join(PROJECT_FILE)).into_iter().chain([state_file(places)]).collect()
}

pub fn rules(file: &Path, contents: &Object) -> anyhow::Result<Option<Rules>> {
    let is_project_file = file.ends_with(PROJECT_FILE);
    if !is_project_file && !file.ends_with(STATE_FILE) {
        return Ok(None);
    }
    let mut places = Places::here(&Claude)?;
    // A project's file applies where it lies, wherever asf is run.
    let folder = file.with_file_name("").canonicalize()?;
    if is_project_file && repository(&places) != Some(&folder) {
        places.project = Some(folder);
    }
    let state = if is_project_file { read_existing([state_file(&places)])?.pop() } else { Some(contents.clone()) };
    let state = Value::from(state);
    let project = &state["projects"][project_key(&places)];
    let settings: Vec<Value> = read_existing(settings::files(&places))?.into_iter().map(Value::from).collect();

    let mut disabled = strings(project.get("disabledMcpServers"));
    if is_project_file {
        disabled.extend(settings.iter().chain([project]).flat_map(|it| strings(it.get("disabledMcpjsonServers"))));
    }
    let (allowed, denied) = (merged(&settings, "allowedMcpServers"), merged(&settings, "deniedMcpServers"));
    let is_off = move |name: &str, entry: &Value| {
        let is_listed = |list: &Vec<Value>| list.iter().any(|rule| matches(rule, name, entry));
        disabled.iter().any(|other| identifier(other, "-") == identifier(name, "-"))
            || denied.as_ref().is_some_and(is_listed)
            || !allowed.as_ref().is_none_or(is_listed)
    };
    Ok(Some(Rules {
        more_servers: project["mcpServers"].as_object().filter(|_| !is_project_file).cloned().unwrap_or_default(),
        other_scopes: settings.iter().map(permissions).collect(),
        is_off: Box::new(is_off),
        ..Rules::default()
    }))
}

/// The part of a settings file that filters tools.
fn permissions(settings: &Value) -> Object {
    Object::from_iter([("permissions".to_owned(), settings["permissions"].clone())])
}

/// `claude mcp add` and `/mcp` record their changes under the path of the repository's main checkout, with forward
/// slashes.
fn project_key(places: &Places) -> String {
    let root = repository(places).unwrap_or(&places.home);
    let main = main_checkout(root);
    let path = main.as_deref().unwrap_or(root).to_string_lossy();
    path.trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/")
}

fn state_file(places: &Places) -> PathBuf {
    folder_from_env("CLAUDE_CONFIG_DIR").unwrap_or_else(|| places.home.clone()).join(STATE_FILE)
}

fn repository(places: &Places) -> Option<&Path> {
    up_to_repository(places.project.as_deref()?).last()
}

/// The lists under `key` in all the files, if any file has one.
fn merged(settings: &[Value], key: &str) -> Option<Vec<Value>> {
    settings.iter().filter_map(|file| file[key].as_array().cloned()).reduce(|all, more| [all, more].concat())
}

/// A rule of `allowedMcpServers` or `deniedMcpServers` gives a name, a whole command line, or a pattern for the URL.
fn matches(rule: &Value, name: &str, entry: &Value) -> bool {
    let command_line = [strings(entry.get("command")), strings(entry.get("args"))].concat();
    rule["serverName"] == name
        || !command_line.is_empty() && strings(rule.get("serverCommand")) == command_line
        || rule["serverUrl"]
            .as_str()
            .zip(entry["url"].as_str())
            .is_some_and(|(pattern, url)| WildMatch::new(pattern).matches(url))
}
