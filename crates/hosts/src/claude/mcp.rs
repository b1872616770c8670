//! Where Claude Code keeps MCP servers, and the ways in which they can be turned off.

use std::path::{Path, PathBuf};

use serde_json::Value;
use wildmatch::WildMatch;

use super::{Claude, skills};
use crate::lookup::{folder_from_env, read_json};
use crate::mcp::{Object, Rules, strings};
use crate::store::up_to_repository;
use crate::{Places, identifier};

const STATE_FILE: &str = ".claude.json";
const PROJECT_FILE: &str = ".mcp.json";

pub fn files(places: &Places) -> Vec<PathBuf> {
    repository(places).map(|root| root.join(PROJECT_FILE)).into_iter().chain([state_file(places)]).collect()
}

pub fn rules(file: &Path, contents: &Object) -> Option<Rules> {
    let is_project_file = file.ends_with(PROJECT_FILE);
    if !is_project_file && !file.ends_with(STATE_FILE) {
        return None;
    }
    let mut places = Places::here(&Claude).ok()?;
    // A project's file applies where it lies, wherever asf is run.
    let folder = file.parent()?.canonicalize().ok()?;
    if is_project_file && repository(&places) != Some(&folder) {
        places.project = Some(folder);
    }
    let state = if is_project_file { read_json(&state_file(&places)) } else { contents.clone().into() };
    // `claude mcp add` and `/mcp` record their changes under the project's path, with forward slashes.
    let key =
        repository(&places)?.to_string_lossy().trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/");
    let project = &state["projects"][key];
    let mut settings = skills::settings(&places);
    settings.extend(repository(&places).map(|root| read_json(&root.join(".claude/settings.local.json"))));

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
    Some(Rules {
        more_servers: project["mcpServers"].as_object().filter(|_| !is_project_file).cloned().unwrap_or_default(),
        other_scopes: settings.iter().map(permissions).collect(),
        is_off: Box::new(is_off),
        ..Rules::default()
    })
}

/// The part of a settings file that filters tools.
fn permissions(settings: &Value) -> Object {
    Object::from_iter([("permissions".to_owned(), settings["permissions"].clone())])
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
