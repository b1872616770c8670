//! `asf why`, and what the agent's actions and last reply bring.

use serde_json::json;

use crate::crowd::*;
use crate::support::{ASF, run};
use crate::user::*;

/// Runs the command that `asf why` printed after `label`, as a user would paste it.
fn paste(user: &User, why: &str, label: &str) {
    let line = why.lines().rev().find_map(|line| line.trim_start().strip_prefix(label)).expect(why);
    let mut shell = std::process::Command::new("/bin/sh");
    shell.args(["-c", line]).current_dir(user.project()).env_clear().env("HOME", user.root());
    run(shell.env("PATH", std::path::Path::new(ASF).parent().unwrap()), b"").exits(0);
}

#[test]
fn its_command_turns_a_miss_into_a_suggestion_in_the_same_conversation() {
    let user = crowded("claude");
    user.ok(&["install", "claude"]);
    let (talk, prompt) = (Talk::start(&user, "one"), "hm, Tuesday chores $(again)");
    assert!(suggested(&talk.prompt(prompt)).is_empty());
    talk.call("Skill", json!({"skill": "books"}));
    let why = user.ok(&["why"]).prints("suggested   nothing").prints("books: it shares too few words").stdout;
    assert_has(&why, "loaded      books (with no description)");
    paste(&user, &why, "to suggest");
    assert_eq!(suggested(&Talk::start(&user, "two").prompt(prompt)), ["books"]);

    user.write(".asf/config.toml", "sensitivity = 'quiet'");
    let (talk, prompt) = (
        Talk::start(&user, "three"),
        "the neighbours keep arguing about umbrellas, boots, cricket scores and whose forecasts were sillier last summer",
    );
    assert!(suggested(&talk.prompt(prompt)).is_empty());
    let why = user.ok(&["why", "--last", "1"]).prints("came close  weather: only ").stdout;
    assert_has(&why, "% sure, from \"forecasts\"");
    paste(&user, &why, "to suggest");
    assert_eq!(suggested(&talk.prompt(prompt)), ["weather"]);
}

#[test]
fn its_command_stops_a_suggestion_and_brings_it_back() {
    let user = User::installed("claude");
    user.asf(&["why"]).exits(1).says("no host has a transcript for this folder");
    assert_eq!(suggested(&Talk::start(&user, "one").prompt(LEDGER)), ["books"]);
    paste(&user, &user.ok(&["why"]).prints("suggested   books").stdout, "to stop");
    let talk = Talk::start(&user, "two");
    assert!(suggested(&talk.prompt(LEDGER)).is_empty());
    paste(&user, &user.ok(&["why", "--last", "1"]).prints("books: it is muted").stdout, "to suggest");
    assert_eq!(suggested(&talk.prompt(LEDGER)), ["books"]);
}

#[test]
fn the_last_reply_explains_a_bare_yes_unless_usage_is_off() {
    let user = crowded("claude");
    user.described(".claude/skills/open-pull-request", "Open a pull request for the current branch");
    user.ok(&["install", "claude"]);
    let yes = |id: &str| {
        let talk = Talk::start(&user, id);
        talk.reply("The tests pass now. Shall I open the pull request?");
        talk.record(json!({"type": "api-request-blob", "text": "x".repeat(20_000)}));
        talk.prompt("yes")
    };
    assert_eq!(suggested(&yes("one")), ["open-pull-request"]);
    user.write(".asf/config.toml", "usage = false");
    assert!(yes("two").is_null());
}

#[test]
fn an_action_brings_its_skill_once_on_every_host() {
    let read = json!({"file_path": "scripts/build.ps1"});
    let patch = json!({"command": "*** Begin Patch\n*** Update File: scripts/build.ps1\n"});
    for (host, event, on_file, shell) in [
        ("claude", "PreToolUse", ("Read", &read), "Bash"),
        ("gemini", "AfterTool", ("read_file", &read), "run_shell_command"),
        ("codex", "PreToolUse", ("apply_patch", &patch), "Bash"),
    ] {
        let user = crowded(host);
        user.described(&format!(".{host}/skills/powershell"), "Conventions for writing PowerShell scripts");
        user.described(&format!(".{host}/skills/commit"), "Write a conventional commit message for staged changes");
        user.ok(&["install", host]);
        user.start(host);
        let (stage, list) = (json!({"command": "git add -A"}), json!({"command": "ls -la"}));
        let calls = [on_file, on_file, (shell, &list), (shell, &stage), (shell, &stage)];
        let replies =
            calls.map(|(tool, input)| user.send(host, event, json!({"tool_name": tool, "tool_input": input})));
        assert_eq!(
            replies.each_ref().map(|reply| suggested(reply).concat()),
            ["powershell", "", "", "commit", ""],
            "{host}"
        );
    }
}

#[test]
fn its_command_undoes_the_pin_or_trigger_that_caused_a_suggestion() {
    for cause in
        [&["pin", "books"][..], &["trigger", "books", "month end"], &["trigger", "books", "month end", "--project"]]
    {
        let user = User::installed("claude");
        user.ok(cause);
        assert_eq!(suggested(&Talk::start(&user, "one").prompt("it is month end")), ["books"]);
        paste(&user, &user.ok(&["why"]).stdout, "to stop");
        let talk = Talk::start(&user, "two");
        assert!(suggested(&talk.prompt("it is month end")).is_empty(), "{cause:?}");
        assert_eq!(suggested(&talk.prompt(LEDGER)), ["books"], "{cause:?}");
    }
}

#[test]
fn a_muted_skill_that_would_not_match_needs_a_trigger_too() {
    let user = User::installed("claude");
    user.ok(&["mute", "books"]);
    let talk = Talk::start(&user, "one");
    talk.prompt("Tuesday chores");
    talk.call("Skill", json!({"skill": "books"}));
    user.ok(&["why"]).prints("asf unmute books").prints("asf trigger books 'Tuesday chores'");
}
