//! The real CLIs' models read a package's skill and its files, in the default permission mode.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::packages::{add, fetched, studio, user_of};
use crate::real::requests_from;
use crate::user::*;

const REFERENCE: &str = "Cone 6 is 1222 C.";

/// The user, and the folder of the package's `kiln`.
fn with_package(host: &str) -> (User, PathBuf) {
    let server = studio();
    let user = user_of(&server);
    user.write(&format!(".{host}/.keep"), "");
    add(&user, "studio", &[]).exits(0);
    user.ok(&["install", host]);
    let folder = fetched(&user, "cones.md").ancestors().nth(2).unwrap().to_owned();
    (user, folder)
}

/// The model reads the skill where its hint says, and then a file beside it.
fn assert_reads(host: &str, user: &User, folder: &Path, read: fn(PathBuf) -> Value, extra: &[&str]) {
    let script = json!(["SKILL.md", "references/cones.md"].map(|file| read(folder.join(file))));
    let sent = requests_from(host, user, &user.project(), KILN, script, extra);
    assert_has(&sent[0], &format!("read {}", folder.join("SKILL.md").display()));
    assert!(!sent[0].contains("Steps.") && sent[1].contains("Steps."));
    assert!(!sent[1].contains(REFERENCE) && sent[2].contains(REFERENCE));
}

#[test]
#[ignore = "needs the real Claude Code"]
fn claude_code() {
    let (user, folder) = with_package("claude");
    let read = |file| json!({"tool": "Read", "input": {"file_path": file}});
    assert_reads("claude", &user, &folder, read, &[]);

    let rule = format!("Read(/{}/**)", folder.display());
    user.write(".claude/settings.json", json!({"permissions": {"deny": [rule]}}).to_string());
    let script = json!([read(folder.join("references/cones.md"))]);
    let sent = requests_from("claude", &user, &user.project(), KILN, script, &[]);
    assert!(!sent[1].contains(REFERENCE), "the user's rule holds");
}

#[test]
#[ignore = "needs the real Claude Code"]
fn a_subagent_of_claude_code() {
    let (user, folder) = with_package("claude");
    user.write(".claude/agents/reader.md", "---\nname: reader\ndescription: Reads\ntools: Read\n---\nRead.");
    let task = json!({"description": "Fire", "prompt": KILN, "subagent_type": "reader", "run_in_background": false});
    let read = json!({"tool": "Read", "input": {"file_path": folder.join("references/cones.md")}});
    let script = json!([{"tool": "Agent", "input": task}, read]);
    let sent = requests_from("claude", &user, &user.project(), "hello", script, &[]);
    assert!(sent[2].contains(REFERENCE) && !sent[2].contains("\"hello\""), "the subagent has read the file");
}

#[test]
#[ignore = "needs the real Gemini CLI"]
fn gemini_cli() {
    let (user, _) = with_package("gemini");
    // The copy's name depends on the conversation's id.
    let id = ["--", "--session-id", "00000000-0000-4000-8000-000000000001"];
    let transcript = user.write(".gemini/tmp/project/chats/.keep", "").path(".gemini/tmp/project/chats/session.jsonl");
    let event = json!({"session_id": id[2], "transcript_path": transcript, "prompt": KILN});
    let hint = context(&user.send("gemini", "BeforeAgent", event));
    let copy = Path::new(hint.split(['(', ')']).find_map(|part| part.strip_prefix("read ")).unwrap()).parent().unwrap();
    std::fs::remove_dir_all(user.path(".gemini/tmp")).unwrap();
    user.send("gemini", "PreCompress", json!({"session_id": id[2], "trigger": "manual"}));
    assert_reads("gemini", &user, copy, |file| json!({"name": "read_file", "args": {"file_path": file}}), &id);
}

#[test]
#[ignore = "needs the real Codex"]
fn codex() {
    let (user, folder) = with_package("codex");
    let read =
        |file: PathBuf| json!({"js": format!("text(await tools.exec_command({{cmd: 'cat {}'}}))", file.display())});
    assert_reads("codex", &user, &folder, read, &["--", "--dangerously-bypass-hook-trust"]);
}
