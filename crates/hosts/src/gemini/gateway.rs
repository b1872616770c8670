//! Puts the gateway between Gemini CLI and its servers. Their entries, with any secrets, stay where they are. The
//! host is told to skip them, and the gateway reads them from the same file.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};
use asf_core::catalog::json::parse_lenient;
use serde_json::{Map, Value, json};

use super::{Gemini, settings};
use crate::Host;
use crate::install::{Edit, Plan, Setup};
use crate::mcp::variables::{self, FORWARDED};
use crate::mcp::{Config, is_asf, read_object, setting, strings};
use crate::store::expand_tilde;

const NAME: &str = "asf";

pub fn plan(setup: &Setup<'_>, plan: &mut Plan) -> anyhow::Result<()> {
    let path = setup.places.config.join("settings.json");
    let original = plan.original(&path)?.unwrap_or_default();
    let root = parse_lenient(&original).map_err(anyhow::Error::msg);
    let root = root.with_context(|| format!("{}: fix the JSON; nothing was changed", path.display()))?;
    let config = Config::from_json(path.clone(), root.as_object().cloned().unwrap_or_default());
    let is_taken = config.entries().any(|(name, entry)| name == NAME && !is_asf(entry));
    ensure!(!is_taken, "{}: another server is called `{NAME}`; rename it", path.display());

    let rules = restrictive_rules(&config.root, &setup.places.config)?;
    ensure_allowed(setup, &path)?;
    let mut upstreams = Vec::new();
    for (name, entry) in config.enabled(&[]) {
        match reason_to_stay(name, entry, &rules) {
            Some(reason) => plan.note(format!("The server `{}` stays with Gemini CLI: {reason}.", name.escape_debug())),
            None => upstreams.push((name.as_str(), entry)),
        }
    }
    ensure!(
        !upstreams.is_empty(),
        "{}: it has no MCP server that the gateway can front; leave out --gateway",
        path.display()
    );

    let mut edits = vec![Edit::set(&["mcpServers", NAME], &entry(setup.executable, &path, &upstreams))];
    edits.push(Edit::add(&["mcp", "excluded"], upstreams.iter().map(|&(name, _)| name)));
    let mut consent = "asks before their calls even where you had trusted them";
    if !strings(setting(&config.root, "mcp", "allowed")).is_empty() {
        edits.push(Edit::add(&["mcp", "allowed"], [NAME]));
        consent = "still runs their calls unasked, since `mcp.allowed` approves what it lists";
    }
    plan.edit(path, edits);
    let names: Vec<_> = upstreams.iter().map(|(name, _)| name.escape_debug().to_string()).collect();
    plan.note(format!(
        "Behind the gateway: {}. Gemini CLI {consent}, and no longer sees their prompts or resources. Run this \
         again after adding a server.",
        names.join(", ")
    ));
    Ok(())
}

/// Every scope's `mcp.allowed` has to list a server, and asf edits only the user's.
fn ensure_allowed(setup: &Setup<'_>, own: &Path) -> anyhow::Result<()> {
    for file in settings::files(setup.places).into_iter().filter(|file| file != own && file.exists()) {
        let allowed = strings(setting(&read_object(&file)?, "mcp", "allowed"));
        let is_allowed = allowed.is_empty() || allowed.iter().any(|name| name == NAME);
        ensure!(is_allowed, "{}: its `mcp.allowed` would keep the gateway out; add `{NAME}` to it", file.display());
    }
    Ok(())
}

/// It never says `trust`, which would let every tool behind it run unasked.
fn entry(executable: &Path, settings: &Path, upstreams: &[(&str, &Value)]) -> Value {
    let mut args = vec!["serve".to_owned(), "--upstream".to_owned(), settings.to_string_lossy().into_owned()];
    args.extend(upstreams.iter().map(|(name, _)| format!("--server={name}")));
    let written: Vec<String> = upstreams.iter().map(|(_, entry)| entry.to_string()).collect();
    let named: BTreeSet<&str> = written.iter().flat_map(|text| variables::names(text)).collect();
    let env: Map<_, _> = named.iter().map(|name| (format!("{FORWARDED}{name}"), format!("${name}").into())).collect();
    json!({"command": executable.to_string_lossy(), "args": args, "env": env})
}

fn reason_to_stay(name: &str, entry: &Value, rules: &[Value]) -> Option<&'static str> {
    let has = |key| !entry[key].is_null();
    let prefixes = ["mcp_*".to_owned(), format!("mcp_{name}_"), Gemini.mcp_tool_name(name, "")];
    let applies = |rule: &Value| {
        let is_its_tool = |tool: &String| prefixes.iter().any(|prefix| tool.starts_with(prefix));
        rule["mcpName"] == name || rule["mcpName"] == "*" || strings(rule.get("toolName")).iter().any(is_its_tool)
    };
    if rules.iter().any(applies) {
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

/// The user's policy rules that deny or ask. They would not match a tool under its name at the gateway.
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
