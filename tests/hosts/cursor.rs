//! Cursor's files and replies, against its documented formats.

use serde_json::json;

use crate::support::ASF;
use crate::user::*;

#[test]
fn the_hooks_file_is_flat_and_the_rule_always_applies() {
    let user = User::with_skills(".cursor");
    user.ok(&["install", "cursor"]).prints("experimental");
    let file = user.json(".cursor/hooks.json");
    assert_eq!(file["version"], 1);
    for event in ["sessionStart", "beforeSubmitPrompt"] {
        let [hook] = &file["hooks"][event].as_array().unwrap()[..] else { panic!("{file}") };
        assert_eq!(hook.as_object().unwrap().keys().collect::<Vec<_>>(), ["command", "timeout"]);
        assert_has(hook["command"].as_str().unwrap(), ASF);
    }
    let rule = user.read("project/.cursor/rules/asf.mdc");
    assert!(rule.starts_with("---\ndescription: ") && rule.contains("\nalwaysApply: true\n---\n"), "{rule}");
}

#[test]
fn one_prompt_gets_one_hint_though_claude_codes_hook_runs_too() {
    let user = User::installed("claude");
    user.ok(&["install", "cursor"]);
    user.described("project/.cursor/skills/kiln", KILN_DESCRIPTION);
    let send = |host: &str, name: &str, prompt: &str| {
        let roots = [user.project()];
        let fields = json!({"conversation_id": "c", "cursor_version": "3.20", "workspace_roots": roots, "cwd": null, "transcript_path": null, "prompt": prompt});
        user.send(host, name, fields)
    };
    send("cursor", "sessionStart", "");
    assert!(send("claude", "UserPromptSubmit", LEDGER).is_null());
    for (prompt, skill) in [(LEDGER, "books"), (KILN, "kiln")] {
        let reply = send("cursor", "beforeSubmitPrompt", prompt);
        assert_eq!(reply["continue"], true);
        assert_eq!(named(reply["additional_context"].as_str().unwrap()), [skill]);
    }
    assert_eq!(send("cursor", "beforeSubmitPrompt", "thanks"), json!({"continue": true}));
}

#[test]
fn installing_from_another_project_keeps_the_first_ones_rule() {
    let user = User::installed("cursor");
    user.write("second/file", "");
    crate::support::run(user.command(&["install", "cursor"]).current_dir(user.path("second")), b"").exits(0);
    let rules = || ["project", "second"].map(|folder| user.path(folder).join(".cursor/rules/asf.mdc").exists());
    assert_eq!(rules(), [true, true]);
    user.ok(&["uninstall", "cursor"]);
    assert_eq!(rules(), [false, false]);
}
