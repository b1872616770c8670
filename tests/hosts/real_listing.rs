//! What the real CLIs send to a mock model with asf's default install: the chosen listing, then background.

use std::process::Command;

use serde_json::{Value, json};

use crate::crowd::described;
use crate::real::requests_from;
use crate::support::run;
use crate::user::*;

/// It names no skill, and shares a word or two with several.
const CASUAL: &str = "ugh, my db schema changed again and now nothing lines up";
const DESCRIPTION: &str = "Manage database migrations with Alembic";
const EVERYDAY: &str = "Use when about to claim work is complete";
const BACKGROUND: &str = "More of the installed skills (listed by asf):";
const NAMED: &str = "use the alembic skill";

fn with_pool(host: &str) -> User {
    let user = User::new();
    user.write(&format!(".{host}/.keep"), "");
    let pool = std::env::var("ASF_POOL").expect("run `.ci/run hosts`");
    run(Command::new("cp").arg("-r").arg(pool).arg(user.path(&format!(".{host}/skills"))), b"").exits(0);
    user
}

fn requests(host: &str, user: &User, prompt: &str, script: Value, extra: &[&str]) -> Vec<String> {
    requests_from(host, user, &user.project(), prompt, script, extra)
}

/// Every string of a request, decoded.
fn texts(request: &str) -> Vec<String> {
    fn collect(value: Value, all: &mut Vec<String>) {
        match value {
            Value::String(text) => all.push(text),
            Value::Array(items) => items.into_iter().for_each(|item| collect(item, all)),
            Value::Object(fields) => fields.into_iter().for_each(|(_, field)| collect(field, all)),
            _ => {}
        }
    }
    let mut all = Vec::new();
    collect(serde_json::from_str(request).unwrap(), &mut all);
    all
}

/// The one string of the request that holds `part`.
#[track_caller]
fn text_with(request: &str, part: &str) -> String {
    let found: Vec<String> = texts(request).into_iter().filter(|text| text.contains(part)).collect();
    assert_eq!(found.len(), 1, "{part}");
    found.concat()
}

/// Checks the first requests of two turns, of which `CASUAL` is the second.
#[track_caller]
fn assert_listing_then_background(first: &str, second: &str) {
    let listing = |request| {
        let text = text_with(request, EVERYDAY);
        // Gemini CLI's system prompt also has paths that differ from run to run, and so does its order of skills.
        let inner = text.split_once("<available_skills>").and_then(|(_, rest)| rest.split_once("</available_skills>"));
        let Some((listing, _)) = inner else { return text };
        let mut entries: Vec<&str> = listing.split("<skill>").map(str::trim).collect();
        entries.sort_unstable();
        entries.join("\n")
    };
    assert_eq!(listing(first), listing(second), "the listing has changed");
    assert_eq!(second.matches(BACKGROUND).count(), first.matches(BACKGROUND).count() + 1);
    let background = texts(second).into_iter().rfind(|text| text.contains(BACKGROUND)).unwrap();
    let added = described(background.split_once(BACKGROUND).unwrap().1);
    assert!(background.contains("database") && !added.iter().any(|id| described(&listing(first)).contains(id)));
}

fn assert_smaller(host: &str, request: &str, plain: &str, percent: usize) {
    println!("{host} by default: {} bytes, from {}", request.len(), plain.len());
    assert!(request.len() * 100 <= plain.len() * (100 - percent));
}

#[test]
#[ignore = "needs the real Claude Code"]
fn claude_code() {
    let user = with_pool("claude");
    let plain = requests("claude", &user, CASUAL, json!([]), &[]).remove(0);
    user.ok(&["install", "claude"]);
    assert_smaller("claude", &requests("claude", &user, CASUAL, json!([]), &[])[0], &plain, 7);

    let search = json!({"tool": "Skill", "input": {"skill": "asf:search", "args": "state machines"}});
    let sent = requests("claude", &user, "hello", json!([{"text": "Hi."}, search]), &["--prompt", CASUAL]);
    assert_listing_then_background(&sent[0], &sent[1]);
    assert!(!sent[1].contains("Model complex UI logic") && sent[2].contains("- xstate: Model complex UI logic"));
}

#[test]
#[ignore = "needs the real Claude Code"]
fn claude_code_gets_a_lost_hint_again() {
    let user = with_pool("claude");
    user.ok(&["install", "claude"]);
    let blocker = json!([{"hooks": [{"type": "command", "command": "grep -q secret && exit 2; exit 0"}]}]);
    user.write(".claude/settings.json", json!({"hooks": {"UserPromptSubmit": blocker}}).to_string());
    let id = "00000000-0000-4000-8000-000000000001";
    let turns = ["--prompt", &format!("{NAMED} with this secret"), "--prompt", NAMED, "--", "--session-id", id];
    let sent = requests("claude", &user, "hello", json!([]), &turns);
    assert_eq!(sent.iter().map(|request| request.matches(DESCRIPTION).count()).collect::<Vec<_>>(), [0, 1]);

    let resume = |more: &[&str]| requests("claude", &user, NAMED, json!([]), &[&["--", "--resume", id], more].concat());
    assert_eq!(resume(&[])[0].matches(DESCRIPTION).count(), 1, "nothing was lost");
    let folder = user.path(".claude/projects").read_dir().unwrap().next().unwrap().unwrap().path();
    let transcript = std::fs::read_to_string(folder.join(format!("{id}.jsonl"))).unwrap();
    let mut rows = transcript.lines().map(|row| serde_json::from_str::<Value>(row).unwrap());
    let first_reply = rows.find(|row| row["type"] == "assistant").unwrap();
    let rewound = resume(&["--resume-session-at", first_reply["uuid"].as_str().unwrap()]).remove(0);
    assert_eq!((rewound.matches(NAMED).count(), rewound.matches(DESCRIPTION).count()), (1, 1));
}

#[test]
#[ignore = "needs the real Claude Code"]
fn claude_code_lists_the_chosen_subagent_types_and_routes_an_action() {
    let user = User::new();
    let specialist = "Calibrates spectrometer optics and tabulates isotope ratios. ".repeat(6);
    for number in 0..80 {
        let text = format!("---\nname: lab-{number}\ndescription: {specialist}\n---\nCalibrate.");
        user.write(&format!(".claude/agents/lab-{number}.md"), text);
    }
    user.described(".claude/skills/powershell", "Conventions for writing PowerShell scripts");
    user.write("project/build.ps1", "Write-Host hello");
    user.ok(&["install", "claude"]);
    let read = json!({"tool": "Read", "input": {"file_path": user.project().join("build.ps1")}});
    let sent = requests("claude", &user, "hello", json!([read, read]), &[]);
    let listing = text_with(&sent[0], "Available agent types for");
    let labs = described(&listing).iter().filter(|name| name.starts_with("lab-")).count();
    assert!(listing.matches("\n- lab-").count() == 80 && (20..60).contains(&labs), "{labs}");
    let hints = sent.iter().map(|request| request.matches("- powershell (load it by this name").count());
    assert_eq!(hints.collect::<Vec<_>>(), [0, 1, 1]);
}

#[test]
#[ignore = "needs the real Gemini CLI"]
fn gemini_cli() {
    let user = with_pool("gemini");
    let plain = requests("gemini", &user, CASUAL, json!([]), &[]).remove(0);
    user.ok(&["install", "gemini", "--yes"]);
    let read = |path: &str| json!({"name": "read_file", "args": {"file_path": path}});
    let subagent = json!({"name": "invoke_agent", "args": {"agent_name": "codebase_investigator", "prompt": NAMED}});
    let script = json!([read(".asf-search/state machines"), read(".asf-skill/xstate"), subagent]);
    let sent = requests("gemini", &user, CASUAL, script, &[]);
    assert_smaller("gemini", &sent[0], &plain, 65);
    assert!(sent[1].contains("Model complex UI logic") && !sent[1].contains("createMachine"));
    assert!(sent[2].contains("createMachine") && sent[2].contains("other files are in"));
    assert!(!sent[3].contains(CASUAL) && sent[3].contains(DESCRIPTION), "the subagent has its own hint");

    let first = requests("gemini", &user, "hello", json!([]), &[]).remove(0);
    assert_has(&text_with(&first, "<available_skills>"), EVERYDAY);
    let second = requests("gemini", &user, CASUAL, json!([]), &["--", "--resume", "latest"]).remove(0);
    assert_listing_then_background(&first, &second);
    assert_eq!(second.matches("Their names:").count(), 1);
}

#[test]
#[ignore = "needs the real Codex"]
fn codex() {
    let user = with_pool("codex");
    let plain = requests("codex", &user, "hello", json!([]), &[]).remove(0);
    user.ok(&["install", "codex"]);
    let trusted = ["--", "--dangerously-bypass-hook-trust"];
    let first = requests("codex", &user, "hello", json!([]), &trusted).remove(0);
    println!("codex by default: {} bytes, from {}", first.len(), plain.len());
    let arguments = json!({"task_name": "a", "message": "a subtask", "fork_turns": "none"});
    let calls = [("spawn_agent", arguments), ("wait_agent", json!({}))];
    let script = calls.map(|(name, args)| json!({"name": name, "namespace": "collaboration", "args": args}));
    let sent = requests("codex", &user, CASUAL, json!(script), &[&trusted[..], &["resume", "--last"]].concat());
    assert_listing_then_background(&first, &sent[0]);
    let of_subagent = sent.iter().find(|request| !request.contains(CASUAL)).unwrap();
    assert!(of_subagent.contains(EVERYDAY) && of_subagent.contains("query --host codex --search"));
}
