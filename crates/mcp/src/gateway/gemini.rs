//! Puts the gateway between Gemini CLI and its servers. Their entries stay where they are, secrets and
//! all: the host is told to skip them, and the gateway reads them from the same file.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};
use asf_core::catalog::json::parse_lenient;
use asf_hosts::by_name;
use asf_hosts::install::{Edit, Plan, Setup};
use asf_hosts::store::expand_tilde;
use serde_json::{Map, Value, json};

use crate::client::config::{Config, is_asf, setting, strings};
use crate::client::settings::read_object;
use crate::client::variables::{self, FORWARDED};

const NAME: &str = "asf";

pub fn plan(setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()> {
    let path = setup.places.config.join("settings.json");
    let original = plan.original(&path)?.unwrap_or_default();
    let root = parse_lenient(original.trim_start_matches('\u{FEFF}')).map_err(anyhow::Error::msg);
    let root = root.with_context(|| format!("{}: mend the JSON; nothing was changed", path.display()))?;
    let config = Config::of_json(path.clone(), root.as_object().cloned().unwrap_or_default());
    let is_taken = config.entries().any(|(name, entry)| name == NAME && !is_asf(entry));
    ensure!(!is_taken, "{}: another server is called `{NAME}`; rename it", path.display());

    let rules = restrictive_rules(&config.root, &setup.places.config)?;
    ensure_admitted(setup, &path)?;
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
    let mut consent = "asks before their calls even where you had trusted them";
    if !strings(setting(&config.root, "mcp", "allowed")).is_empty() {
        edits.push(Edit::add(&["mcp", "allowed"], [NAME]));
        consent = "still runs their calls unasked, since `mcp.allowed` approves what it lists";
    }
    plan.edit(path, edits);
    let names: Vec<_> = fronted.iter().map(|(name, _)| name.escape_debug().to_string()).collect();
    plan.note(format!(
        "Behind the gateway: {}. Gemini CLI {consent}, and no longer sees their prompts or resources. Run this \
         again after adding a server.",
        names.join(", ")
    ));
    Ok(())
}

/// Every scope's `mcp.allowed` has to list a server, and asf edits only the user's.
fn ensure_admitted(setup: &Setup<'_>, own: &Path) -> anyhow::Result<()> {
    let files = by_name("gemini").into_iter().flat_map(|host| host.mcp_configs(setup.places)).map(|file| file.path);
    for file in files.filter(|file| file != own && file.ends_with("settings.json") && file.exists()) {
        let allowed = strings(setting(&read_object(&file)?, "mcp", "allowed"));
        let is_admitted = allowed.is_empty() || allowed.iter().any(|name| name == NAME);
        ensure!(is_admitted, "{}: its `mcp.allowed` would keep the gateway out; add `{NAME}` to it", file.display());
    }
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
    let as_declared = by_name("gemini").map(|host| host.mcp_tool_name(name, ""));
    let prefixes = [Some("mcp_*".to_owned()), Some(format!("mcp_{name}_")), as_declared];
    let is_ruled = |rule: &Value| {
        let is_its_tool = |tool: &String| prefixes.iter().flatten().any(|prefix| tool.starts_with(prefix));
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
fn restrictive_rules(settings: &Map<String, Value>, config_dir: &Path) -> anyhow::Result<Vec<Value>> {
    let named = ["policyPaths", "adminPolicyPaths"].map(|key| strings(settings.get(key))).concat();
    let places = named.iter().map(|path| expand_tilde(path.as_ref())).chain([config_dir.join("policies")]);
    let files = places.flat_map(|place| {
        fs::read_dir(&place).into_iter().flatten().flatten().map(|entry| entry.path()).chain([place])
    });
    let mut rules = vec![json!({"toolName": setting(settings, "tools", "confirmationrequired")})];
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "toml") && file.is_file()) {
        let policy = read_object(&file)?;
        let all = policy.get("rule").and_then(Value::as_array).into_iter().flatten();
        rules.extend(all.filter(|rule| rule["decision"] != "allow").cloned());
    }
    Ok(rules)
}
