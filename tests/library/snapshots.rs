//! Whole outputs that users rely on, compared with the files in `snapshots/`.
//!
//! After a change that is meant, run `SNAPSHOTS=overwrite cargo test --test library snapshots` and review the diff.

use std::path::Path;

use serde_json::{Value, json};
use snapbox::{Data, assert_data_eq};

use crate::commands::commands;
use crate::support::{Home, REPOSITORY};

const TASK: &str = "review this pull request";

/// Each snapshot's name, and the command that prints it.
const JSON_OUTPUTS: &[(&str, &[&str])] = &[
    ("config", &["config", "--json"]),
    ("doctor", &["doctor", "--json"]),
    ("eval", &["eval", "prompts.jsonl", "--json"]),
    ("export-anthropic", &["query", "look up an invoice", "--format", "anthropic"]),
    ("export-gemini", &["query", "look up an invoice", "--format", "gemini"]),
    ("export-mcp", &["query", "look up an invoice", "--format", "mcp"]),
    ("export-openai", &["query", "look up an invoice", "--format", "openai"]),
    ("list", &["list", "--json"]),
    ("measure", &["measure", ".claude/skills", "--json"]),
    ("query", &["query", TASK, "--json"]),
    ("query-silent", &["query", "thanks", "--json"]),
    ("show", &["show", "pr-review", "--json"]),
    ("show-body", &["show", "pr-review", "--body", "--json"]),
    ("stats", &["stats", "--json"]),
    ("validate", &["validate", ".claude/skills", "--json"]),
];

#[track_caller]
fn check(file: &str, actual: String) {
    let path = Path::new(REPOSITORY).join("tests/library/snapshots").join(file);
    assert_data_eq!(actual, Data::read_from(&path, None).raw());
}

#[track_caller]
fn check_json(name: &str, home: &Home, mut value: Value) {
    redact(&mut value);
    let mut text = format!("{value:#}\n");
    for root in [home.root().canonicalize().unwrap().as_path(), home.root()] {
        text = text.replace(root.to_str().unwrap(), "[HOME]");
    }
    let executables = Path::new(crate::support::ASF).parent().unwrap().to_str().unwrap();
    check(
        &format!("json/{name}.txt"),
        text.replace(executables, "[BIN]").replace(env!("CARGO_PKG_VERSION"), "[VERSION]"),
    );
}

/// Hides scores and timings, which are the numbers with a fraction, and the times that sentences give.
fn redact(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => *value = "[NUMBER]".into(),
        Value::String(text) => {
            if let Some((before, after)) = text.split_once(" ms") {
                *text =
                    format!("{}[NUMBER] ms{after}", before.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'));
            }
        }
        Value::Array(items) => items.iter_mut().for_each(redact),
        Value::Object(members) => members.values_mut().for_each(redact),
        _ => {}
    }
}

/// Claude Code with asf installed, two skills, a tool and one past conversation.
fn example_home() -> Home {
    let home = Home::new();
    let review = "name: pr-review\ndescription: Review a pull request. Use when asked to review a pull request.\n\
        depends_on: [forge-login]\ninputs: [\"number:integer\"]";
    let schema = json!({"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]});
    let tool =
        json!({"name": "get_invoice", "server": "billing", "description": "Look up an invoice", "inputSchema": schema});
    let load = json!([{"type": "tool_use", "id": "1", "name": "Skill", "input": {"skill": "pr-review"}}]);
    let prompt = json!({"type": "user", "cwd": home.root(), "message": {"role": "user", "content": TASK}});
    let reply = json!({"type": "assistant", "cwd": home.root(), "message": {"role": "assistant", "content": load}});
    let project = home.root().canonicalize().unwrap().to_str().unwrap().replace(|c: char| !c.is_alphanumeric(), "-");
    home.skill(".claude/skills/pr-review", review, "# Steps\nGo through [the checklist](checklist.md).")
        .write(".claude/skills/pr-review/checklist.md", "Tests pass.\n")
        .skill(".claude/skills/forge-login", "name: forge-login\ndescription: Sign in", "Run [this](missing.sh).")
        .write("tools.json", json!([tool]).to_string())
        .write("prompts.jsonl", json!({"query": TASK, "gold": ["pr-review"]}).to_string())
        .write(&format!(".claude/projects/{project}/past.jsonl"), format!("{prompt}\n{reply}\n"))
        .write(".asf/config.toml", "");
    home.asf(&["ingest", "--add", "tools.json"]).exits(0);
    home.asf(&["install", "claude"]).exits(0);
    home
}

/// The results of these requests to `asf serve`.
fn serve(home: &Home, args: &[&str], requests: &[(&str, Value)]) -> Vec<Value> {
    let client = json!({"name": "test", "version": "1"});
    let hello = ("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
    let line = |(id, (method, params))| {
        format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
    };
    let input: String = [hello].iter().chain(requests).cloned().enumerate().map(line).collect();
    let run = home.asf_with_input(&[&["serve"], args].concat(), input).exits(0);
    let mut replies: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    replies.sort_by_key(|reply| reply["id"].as_u64());
    replies.into_iter().map(|mut reply| reply["result"].take()).collect()
}

#[test]
fn help() {
    let home = Home::new();
    check("help/asf.txt", home.asf(&["--help"]).stdout);
    for command in commands(&home) {
        let help = home.asf(&[&command, "--help"]).exits(0).stdout;
        let has_snapshot = JSON_OUTPUTS.iter().any(|(_, args)| args[0] == command);
        assert!(has_snapshot || !help.contains(" --json"), "add `{command} --json` to JSON_OUTPUTS");
        check(&format!("help/{command}.txt"), help);
    }
}

#[test]
fn json_outputs() {
    let home = example_home();
    for (name, args) in JSON_OUTPUTS {
        check_json(name, &home, home.asf(args).json());
    }
    check_json("query-batch-error", &home, home.asf_with_input(&["query", "--batch"], "not JSON\n").json());
}

#[test]
fn hint() {
    let home = example_home();
    let send = |mut event: Value| {
        (event["session_id"], event["cwd"]) = ("1".into(), json!(home.root()));
        home.asf_with_input(&["hook", "claude"], event.to_string()).exits(0)
    };
    send(json!({"hook_event_name": "SessionStart", "source": "startup"}));
    check_json("hint", &home, send(json!({"hook_event_name": "UserPromptSubmit", "prompt": TASK})).json());
}

#[test]
fn mcp_tool_lists_and_results() {
    let home = example_home();
    let call = |name, arguments| ("tools/call", json!({"name": name, "arguments": arguments}));
    let requests = [
        ("tools/list", json!({})),
        ("skills/list", json!({})),
        call("query_skills", json!({"task": TASK, "includeBodies": true})),
        call("read_skill", json!({"skillIds": ["pr-review", "absent"]})),
        call("status", json!({})),
    ];
    let names = ["initialize", "tools", "skills", "query_skills", "read_skill", "status"];
    let results = serve(&home, &[], &requests);
    assert_eq!(results.len(), names.len());
    for (name, result) in names.iter().zip(results) {
        let text = result["content"][0]["text"].as_str().map(|text| serde_json::from_str(text).unwrap());
        check_json(&format!("mcp-{name}"), &home, text.unwrap_or(result));
    }

    let home = Home::new();
    home.write("servers.json", r#"{"mcpServers": {"billing": {"command": "unused"}}}"#);
    let mut results = serve(&home, &["--upstream", "servers.json"], &requests[..1]);
    check_json("mcp-gateway-tools", &home, results.remove(1));
}
