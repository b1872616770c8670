//! Background, and what asf knows that a conversation's model has been told.

use serde_json::{Value, json};

use crate::crowd::*;
use crate::support::run;
use crate::user::*;

const FAINT: &str = "the numbers from the bank look off to me this month, and I cannot tell why";

/// A crowded catalog in which the listing describes nothing.
fn undescribed() -> User {
    let user = crowded("claude");
    user.write(".asf/config.toml", "listing_chars = 0");
    user.ok(&["install", "claude"]);
    user
}

#[test]
fn a_faint_match_is_described_once_with_no_line_for_the_user() {
    let user = undescribed();
    user.write(".asf/config.toml", "listing_chars = 0\nsensitivity = 'quiet'");
    let talk = Talk::start(&user, "one");
    let reply = talk.prompt(FAINT);
    assert!(reply.get("systemMessage").is_none() && described(&context(&reply)).contains(&"books"), "{reply}");
    assert!(!context(&talk.prompt(FAINT)).contains("books"));
    let reply = talk.prompt("use the `books` skill");
    assert_eq!(suggested(&reply), ["books"]);
    assert!(!context(&reply).contains(LEDGER_DESCRIPTION));
}

#[test]
fn the_first_prompt_repeats_nothing_of_a_listing_that_is_yet_to_be_made() {
    let user = crowded("claude");
    user.ok(&["install", "claude"]);
    let reply = Talk::start(&user, "one").prompt("use the `what-broke` skill");
    assert_eq!(suggested(&reply), ["what-broke"]);
    assert!(!context(&reply).contains(DEBUGGING));
}

#[test]
fn listing_and_background_together_stay_under_the_hosts_own_listing() {
    let user = crowded("claude");
    user.write(".asf/config.toml", "max_skills = 1");
    user.ok(&["install", "claude"]);
    let (talk, by_host) = (Talk::start(&user, "one"), host_listing(&user, &[".claude/skills"], 20_000));
    let listing = talk.listing(&by_host);
    let prompt =
        |n: usize| talk.prompt(&format!("are spectrometer{n}, spectrometer{} or spectrometer{} odd?", n + 1, n + 2));
    let hints: Vec<String> = (0..150).step_by(3).map(|n| context(&prompt(n))).collect();
    let background: usize =
        hints.iter().filter_map(|hint| hint.split_once("More of the")).map(|(_, it)| it.len()).sum();
    assert!(background > 3000 && listing.len() + background <= by_host.len(), "{background}");
}

#[test]
fn a_hint_that_never_reached_the_model_is_given_again() {
    let user = undescribed();
    let talk = Talk::start(&user, "blocked");
    let submit = |id: &str| talk.send("UserPromptSubmit", json!({"prompt": LEDGER, "prompt_id": id}));
    assert_eq!(suggested(&submit("1")), ["books"]);
    assert!(suggested(&submit("1")).is_empty(), "a hook that is installed twice speaks once");
    talk.record(json!({"type": "system", "content": "UserPromptSubmit operation blocked by hook"}));
    assert_has(&context(&submit("2")), LEDGER_DESCRIPTION);
    talk.reply("Done.");
    assert!(suggested(&submit("3")).is_empty());
    talk.send("SessionStart", json!({"source": "resume"}));
    assert_eq!(suggested(&submit("4")), ["books"], "it may have been resumed at an earlier turn");
}

#[test]
fn an_unused_suggestion_is_repeated_once_when_the_talk_comes_back_to_it() {
    let user = undescribed();
    let talk = Talk::start(&user, "one");
    let speaks = |prompt: &str| {
        let reply = talk.prompt(prompt);
        talk.reply("Done.");
        !suggested(&reply).is_empty()
    };
    assert_eq!(
        [LEDGER, LEDGER, "thanks", LEDGER, "thanks", LEDGER].map(speaks),
        [true, false, false, true, false, false]
    );
}

#[test]
fn unused_suggestions_silence_a_weak_match_but_not_a_strong_one() {
    let user = undescribed();
    user.described(".claude/skills/kiln", KILN_DESCRIPTION);
    let (weak, talk) = ("is the forecast ready", Talk::start(&user, "one"));
    for prompt in [LEDGER, KILN, "design the presentation slides"] {
        assert_eq!(suggested(&talk.prompt(prompt)).len(), 1, "{prompt}");
    }
    assert!(suggested(&talk.prompt(weak)).is_empty());
    assert_eq!(suggested(&Talk::start(&user, "two").prompt(weak)), ["weather"]);
    assert_eq!(suggested(&talk.prompt("fetch the weather forecast")), ["weather"]);
}

#[test]
fn unused_suggestions_for_actions_silence_no_prompt() {
    let user = undescribed();
    let kinds = ["one", "two", "three"];
    for kind in kinds {
        let skill = format!("---\ndescription: Format {kind} files\npaths: ['*.{kind}']\n---\nSteps");
        user.write(&format!(".claude/skills/format-{kind}/SKILL.md"), skill);
    }
    let talk = Talk::start(&user, "one");
    for kind in kinds {
        let read = json!({"tool_name": "Read", "tool_input": {"file_path": format!("a.{kind}")}});
        assert_eq!(suggested(&talk.send("PreToolUse", read)), [format!("format-{kind}")]);
    }
    assert_eq!(suggested(&talk.prompt("is the forecast ready")), ["weather"]);
}

#[test]
fn a_rewind_takes_back_the_later_hints_alone() {
    let user = undescribed();
    user.described(".claude/skills/kiln", KILN_DESCRIPTION);
    let talk = Talk::start(&user, "one");
    let speaks = |turns: usize, prompt: &str| {
        talk.send("TurnCount", json!({"turns": turns}));
        !suggested(&talk.prompt(prompt)).is_empty()
    };
    assert_eq!([speaks(0, LEDGER), speaks(1, KILN), speaks(2, KILN)], [true, true, false]);
    talk.send("SessionStart", json!({"source": "resume"}));
    assert!(speaks(1, KILN));
    talk.send("TurnCount", json!({"turns": 2}));
    assert!(!context(&talk.prompt(LEDGER)).contains(LEDGER_DESCRIPTION));
}

#[test]
fn a_runner_up_is_never_suggested_alone() {
    let user = undescribed();
    user.described(".claude/skills/deploy-staging", "Ship or deploy the current branch to staging");
    user.described(".claude/skills/deploy-production", "Deploy what is on staging to production");
    let talk = Talk::start(&user, "one");
    assert_eq!(suggested(&talk.prompt("ship it to staging"))[0], "deploy-staging");
    let second = talk.prompt("deploy to staging");
    assert!(suggested(&second).first().is_none_or(|id| *id == "deploy-staging"), "{second}");
}

#[test]
fn a_subagent_without_the_skill_tool_gets_a_path() {
    let user = User::installed("claude");
    for (name, tools) in [("reader", "tools: Read, Grep"), ("loader", "tools: [Read, Skill]"), ("any", "model: haiku")]
    {
        user.write(
            &format!(".claude/agents/{name}.md"),
            format!("---\nname: {name}\ndescription: Helps\n{tools}\n---\n"),
        );
    }
    let talk = Talk::start(&user, "one");
    let task = |agent: &str| {
        let reply = talk.call("Agent", json!({"prompt": LEDGER, "subagent_type": agent}));
        reply["hookSpecificOutput"]["updatedInput"]["prompt"].as_str().unwrap().to_owned()
    };
    assert_has(&task("reader"), &format!("books/SKILL.md): {LEDGER_DESCRIPTION}"));
    for agent in ["loader", "any", "Explore"] {
        assert!(task(agent).ends_with("- books (load it by this name with the Skill tool)"), "{agent}");
    }
}

#[test]
fn a_subagent_type_is_suggested_but_not_to_a_subagent() {
    let user = User::installed("claude");
    user.write(".claude/agents/potter.md", format!("---\nname: potter\ndescription: {KILN_DESCRIPTION}\n---\n"));
    let talk = Talk::start(&user, "one");
    assert_eq!(talk.call("Agent", json!({"prompt": KILN, "subagent_type": "general-purpose"})), Value::Null);
    assert_has(&context(&talk.prompt(KILN)), "start it with the Agent tool, as the type potter");
}

#[test]
fn asf_debug_says_why_the_hook_adds_nothing() {
    let user = User::installed("claude");
    let reason = |event: String| {
        let run = run(user.command(&["hook", "claude"]).env("ASF_DEBUG", "1"), event.as_bytes()).exits(0);
        assert_eq!(run.stdout, "");
        run.stderr
    };
    let prompt = |text: &str| user.event("UserPromptSubmit", json!({"prompt": text})).to_string();
    assert_eq!(reason(prompt("thanks")), "asf: no skill matches\n");
    assert_has(&reason(prompt("/books")), "the prompt is a command");
    assert_has(&reason("{".into()), "the event is not JSON");
    assert_has(&reason(user.event("Stop", json!({})).to_string()), "no use for the event `Stop`");
}

#[test]
fn stats_tell_what_the_model_did_with_each_kind_of_hint() {
    let user = undescribed();
    user.write(".asf/config.toml", "listing_chars = 0\nsensitivity = 'quiet'");
    let talk = Talk::start(&user, "one");
    talk.record(json!({"type": "attachment", "attachment": {"type": "skill_listing", "content": "- lab-001: Optics\n- lab-002"}}));
    for (prompt, loads) in [
        ("use the `slides` skill", &["slides"][..]),
        ("use the `weather` skill", &[]),
        (FAINT, &["books"]),
        ("go on", &["lab-001", "lab-002"]),
    ] {
        talk.prompt(prompt);
        loads.iter().for_each(|skill| _ = talk.call("Skill", json!({"skill": skill})));
    }
    let uptake = user.ok(&["stats", "--json"]).json()["uptake"].take();
    let counts = ["suggested", "suggested_and_loaded", "background_and_loaded", "loads", "loads_from_listing"];
    assert_eq!(counts.map(|key| uptake[key].as_u64().unwrap()), [2, 1, 1, 4, 1]);
    assert_eq!(uptake["missed"], json!([{"skill": "lab-002", "prompt": "go on"}]));
}

#[test]
fn a_trigger_brings_its_skill_every_time() {
    let user = User::installed("claude");
    user.write(".asf/config.toml", "[triggers]\nbooks = ['month end']");
    let talk = Talk::start(&user, "one");
    for _ in 0..3 {
        assert_eq!(suggested(&talk.prompt("it is month end")), ["books"]);
    }
}

#[test]
fn background_says_when_to_use_a_skill() {
    let user = undescribed();
    user.described(".claude/skills/books", &format!("{LEDGER_DESCRIPTION}\nwhen_to_use: Before an audit"));
    user.write(".asf/config.toml", "listing_chars = 0\nsensitivity = 'quiet'");
    assert_has(&context(&Talk::start(&user, "one").prompt(FAINT)), ". Before an audit");
}

#[test]
fn a_pasted_hint_causes_no_other() {
    let user = crowded("claude");
    user.ok(&["install", "claude"]);
    let hint = context(&Talk::start(&user, "one").prompt(LEDGER));
    let background = format!("More of the installed skills (listed by asf):\n- books: {LEDGER_DESCRIPTION}");
    for (id, pasted) in [("two", hint), ("three", background)] {
        assert_has(&pasted, "- books");
        assert_eq!(context(&Talk::start(&user, id).prompt(&format!("what is this?\n{pasted}"))), "");
    }
}
