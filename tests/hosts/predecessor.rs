//! What the Node tool's installer left is replaced, and nothing beside it.

use serde_json::json;

use crate::user::*;

#[test]
fn its_json_entries_go() {
    let user = User::new();
    let old = json!({"name": "asf-skill-router", "command": "node /home/u/.npm/_npx/asf/hooks/beforeToolSelection.js"});
    let theirs = json!({"command": "other"});
    let settings = |hooks| json!({"hooks": {"BeforeToolSelection": [{"matcher": "*", "hooks": hooks}]}});
    user.write(".gemini/settings.json", settings(json!([old, theirs])).to_string());
    user.write("project/.gemini/settings.json", r#"{"skillRouter": {"provider": "agentskillfinder"}, "a": 1}"#);
    user.write("project/.codex/hooks.json", r#"{"preToolUse": {"command": "asf query", "description": "x"}}"#);
    let pasted = json!({"hooks": [{"command": r"node C:\Users\u\.npm\_npx\asf\hooks\preToolUse.js"}]});
    user.write(".claude/settings.json", json!({"hooks": {"PreToolUse": [pasted]}}).to_string());
    user.write("project/.cursor/rules/asf.mdc", "---\ndescription: agentskillfinder\n---\n");
    for install in [&["gemini"][..], &["codex", "--project"], &["claude"], &["cursor"]] {
        user.ok(&[&["install"], install].concat());
    }
    assert_eq!(user.json(".gemini/settings.json"), settings(json!([theirs])));
    assert_eq!(user.json("project/.gemini/settings.json"), json!({"a": 1}));
    assert_eq!(user.json("project/.codex/hooks.json").as_object().unwrap().keys().collect::<Vec<_>>(), ["hooks"]);
    assert_eq!(user.json(".claude/settings.json"), json!({"hooks": {}}));
    assert!(!user.read("project/.cursor/rules/asf.mdc").contains("agentskillfinder"));
}

#[test]
fn of_its_markdown_only_lines_that_are_surely_its_own_go() {
    let heading = "# Mine\n\n## ASF Routing (agentskillfinder)\n\n";
    let fence = "```json\n{\"command\": \"node /h/.npm/_npx/asf/hooks/preToolUse.js\"}\n```\n";
    let claude =
        format!("{heading}ASF routes tools.\nMy own line.\n\n### Hooks\n\n#### PreToolUse\n\n{fence}I like ASF.\n");
    let codex = format!(
        "{heading}Route with ASF:\n\n```bash\nasf query \"x\"\n```\n\nUse the SkillBundle.\n```bash\nasf query mine\n```\n"
    );
    let cases = [
        ("claude", ".claude/CLAUDE.md", claude, "# Mine\n\nMy own line.\n\nI like ASF.\n"),
        ("codex", "project/AGENTS.md", codex, "# Mine\n\n```bash\nasf query mine\n```\n"),
    ];
    for (host, file, before, after) in cases {
        let user = User::new();
        user.write(file, &before);
        user.ok(&["install", host]);
        crate::support::run(user.command(&["install", host]).current_dir(user.root()), b"").exits(0);
        assert_eq!(user.read(file), after);
        user.ok(&["uninstall", host]);
        assert_eq!(user.read(file), before);
    }
}

#[test]
fn a_file_that_is_only_searched_for_its_entries_may_be_unreadable() {
    let user = User::new();
    user.write(".claude/CLAUDE.md", b"caf\xE9").write(".claude/settings.json", "{");
    user.ok(&["install", "claude"]);
    user.ok(&["uninstall", "claude"]).prints("removed");
}
