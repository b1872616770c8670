//! Puts the gateway between Gemini CLI and its servers. Their entries stay where they are, secrets and
//! all: the host is told to skip them, and the gateway reads them from the same file.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};
use serde_json::{Map, Value, json};

use crate::catalog::json::parse_lenient;
use crate::host::install::{Edit, Plan, Setup};
use crate::mcp::client::config::{Config, is_asf, setting, strings};
use crate::mcp::client::settings::read_object;
use crate::mcp::client::variables::{self, FORWARDED};

const NAME: &str = "asf";

pub fn plan(setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()> {
    let path = setup.places.config.join("settings.json");
    let original = plan.original(&path)?.unwrap_or_default();
    let root = parse_lenient(original.trim_start_matches('\u{FEFF}')).map_err(anyhow::Error::msg);
    let root = root.with_context(|| format!("{}: mend the JSON; nothing was changed", path.display()))?;
    let config = Config::of_json(path.clone(), root.as_object().cloned().unwrap_or_default());
    let is_taken = config.entries().any(|(name, entry)| name == NAME && !is_asf(entry));
    ensure!(!is_taken, "{}: another server is called `{NAME}`; rename it", path.display());

    let rules = restrictive_rules(&setup.places.config.join("policies"))?;
    let mut fronted = Vec::new();
    for (name, entry) in config.wanted(&[]) {
        match reason_to_stay(name, entry, &rules) {
            Some(reason) => plan.note(format!("The server `{}` stays with Gemini CLI: {reason}.", name.escape_debug())),
            None => fronted.push((name.as_str(), entry)),
        }
    }
    ensure!(
        !fronted.is_empty(),
        "{}: it has no MCP server that the gateway can front; leave out --gateway",
        path.display()
    );

    let mut edits = vec![Edit::set(&["mcpServers", NAME], &entry(setup.executable, &path, &fronted))];
    edits.push(Edit::add(&["mcp", "excluded"], fronted.iter().map(|&(name, _)| name)));
    if !strings(setting(&config.root, "mcp", "allowed")).is_empty() {
        edits.push(Edit::add(&["mcp", "allowed"], [NAME]));
    }
    plan.edit(path, edits);
    let names: Vec<_> = fronted.iter().map(|(name, _)| name.escape_debug().to_string()).collect();
    plan.note(format!(
        "Behind the gateway: {}. Gemini CLI asks before their calls even where you had trusted them, and no longer \
         sees their prompts or resources. Run this again after adding a server.",
        names.join(", ")
    ));
    Ok(())
}

/// It never says `trust`, which would let every tool behind it run unasked.
fn entry(executable: &Path, settings: &Path, fronted: &[(&str, &Value)]) -> Value {
    let mut args = vec!["serve".to_owned(), "--upstream".to_owned(), settings.to_string_lossy().into_owned()];
    args.extend(fronted.iter().map(|(name, _)| format!("--server={name}")));
    let written: Vec<String> = fronted.iter().map(|(_, entry)| entry.to_string()).collect();
    let named: BTreeSet<&str> = written.iter().flat_map(|text| variables::names(text)).collect();
    let env: Map<_, _> = named.iter().map(|name| (format!("{FORWARDED}{name}"), format!("${name}").into())).collect();
    json!({"command": executable.to_string_lossy(), "args": args, "env": env})
}

fn reason_to_stay(name: &str, entry: &Value, rules: &[Value]) -> Option<&'static str> {
    let has = |key| !entry[key].is_null();
    let is_ruled = |rule: &Value| {
        let is_its_tool = |tool: &String| tool.starts_with("mcp_*") || tool.starts_with(&format!("mcp_{name}_"));
        rule["mcpName"] == name || rule["mcpName"] == "*" || strings(rule.get("toolName")).iter().any(is_its_tool)
    };
    if rules.iter().any(is_ruled) {
        Some("a policy restricts its tools by name")
    } else if !has("url") && !has("httpUrl") {
        None
    } else if !has("httpUrl") && entry["type"] != "http" {
        Some("it may use the old SSE transport")
    } else if has("oauth") || has("authProviderType") || !has("headers") {
        Some("it may rely on a sign-in that only Gemini CLI holds")
    } else {
        None
    }
}

/// The user's policy rules that deny or ask. They would not know a tool under its name at the gateway.
fn restrictive_rules(folder: &Path) -> anyhow::Result<Vec<Value>> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut rules = Vec::new();
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "toml")) {
        let policy = read_object(&file)?;
        let all = policy.get("rule").and_then(Value::as_array).into_iter().flatten();
        rules.extend(all.filter(|rule| rule["decision"] != "allow").cloned());
    }
    Ok(rules)
}
