//! Skills that asf routes and the host knows nothing of.

use serde_json::json;

use crate::crowd::{Talk, suggested};
use crate::user::*;

/// Beside the host's three skills, a folder with `kiln`, which needs `glaze`, and the manual-only `release`.
fn with_folder(host: &str) -> User {
    let user = User::with_skills(&format!(".{host}"));
    user.skill("lib/kiln", &format!("description: {KILN_DESCRIPTION}\ndepends_on: [glaze]"), "");
    user.described("lib/glaze", "Mix minerals").described("lib/weather", "Predict avalanches on alpine slopes");
    user.skill("lib/release", "description: Publish a version\ndisable-model-invocation: true", "");
    user.write(".asf/config.toml", "sources = ['../lib']");
    user.ok(&["install", host]);
    user
}

#[test]
fn the_model_is_told_how_to_search_them() {
    assert_has(&with_folder("gemini").start("gemini"), ".asf-search/WORDS");
    assert_has(&with_folder("codex").start("codex"), "query --host codex --search");
}

#[test]
fn a_manual_only_one_comes_when_its_name_is_typed() {
    let user = with_folder("claude");
    user.start("claude");
    assert_has(&user.hint("claude", "/release 1.2"), "release/SKILL.md");
    assert_eq!(user.hint("claude", "/books"), "", "the host loads its own");
    user.ok(&["pin", "release"]).says("only when you type /release");
    user.ok(&["trigger", "release", "ship it"]).says("only when you type /release");
}

#[test]
fn why_credits_a_read_to_the_namesake_that_was_suggested() {
    let user = with_folder("claude");
    let talk = Talk::start(&user, "one");
    let reply = talk.prompt("predict avalanches on the alpine slopes");
    let [id] = suggested(&reply)[..] else { panic!("{reply}") };
    assert_ne!(id, "weather");
    talk.call("Read", json!({"file_path": user.path("lib/weather/SKILL.md")}));
    let why = user.ok(&["why"]).prints(&format!("loaded      {id}\n")).stdout;
    assert!(!why.contains("asf mute"), "{why}");
}

#[test]
fn why_does_not_offer_to_mute_a_prerequisite() {
    let user = with_folder("claude");
    assert_eq!(suggested(&Talk::start(&user, "one").prompt(KILN)), ["kiln", "glaze"]);
    assert!(!user.ok(&["why"]).prints("asf mute kiln").stdout.contains("asf mute glaze"));
}

#[test]
fn why_and_stats_read_gemini_clis_transcript() {
    let user = with_folder("gemini");
    let read = json!({"name": "read_file", "status": "success", "args": {"file_path": ".asf-skill/kiln"}});
    let output = "Steps.\n<hook_context>More.</hook_context>\n[System] Tool input parameters were modified by a hook.";
    let rows = [
        json!({"type": "user", "content": [{"text": KILN}]}),
        json!({"type": "user", "content": [{"functionResponse": {"response": {"output": output}}}]}),
        json!({"type": "gemini", "content": "", "toolCalls": [read]}),
    ];
    user.write(".gemini/tmp/project/.project_root", user.project().to_str().unwrap());
    user.write(".gemini/tmp/project/chats/one.jsonl", rows.map(|row| format!("{row}\n")).concat());
    assert!(!user.ok(&["why"]).prints("loaded      kiln").stdout.contains("[System]"));
    user.ok(&["stats", "--host", "gemini"]).prints("1 by the model    0 by you  kiln").prints("Replay of 1 prompt:");
}

#[test]
fn a_subagent_without_the_skill_tool_reads_a_copy_of_the_hosts_skill() {
    let user = with_folder("claude");
    user.write(".claude/agents/reader.md", "---\nname: reader\ndescription: Reads\ntools: Read\n---\nRead.");
    let (talk, file) = (Talk::start(&user, "one"), user.path(".claude/skills/books/SKILL.md"));
    let is_copied = |agent: &str| {
        let call =
            json!({"tool_name": "Read", "tool_input": {"file_path": file}, "agent_type": agent, "agent_id": agent});
        talk.send("PreToolUse", call)["hookSpecificOutput"]["updatedInput"].is_object()
    };
    assert_eq!(["", "reader"].map(is_copied), [false, true]);
}
