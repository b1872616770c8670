//! Which descriptions the model starts with.

use serde_json::json;

use crate::crowd::*;
use crate::user::*;

const USER: &str = ".claude/skills";

fn installed() -> User {
    let user = crowded("claude");
    user.ok(&["install", "claude"]);
    user
}

fn chosen(user: &User, id: &str) -> String {
    Talk::start(user, id).listing(&host_listing(user, &[USER], 20_000))
}

#[test]
fn a_catalog_that_the_host_shows_whole_is_left_alone() {
    let user = User::installed("claude");
    crowd(&user, ".claude", 40);
    let (talk, whole) = (Talk::start(&user, "one"), host_listing(&user, &[USER], 23_000));
    assert_eq!((described(&whole).len(), talk.listing(&whole)), (44, whole.clone()));
    let hint = context(&talk.prompt(LEDGER));
    assert_eq!((named(&hint), described(&hint)), (vec!["books"], vec![]), "the description is not repeated");
}

#[test]
fn on_the_first_day_every_name_stays_and_everyday_skills_are_described_for_less() {
    let user = installed();
    let (by_host, listing) = (host_listing(&user, &[USER], 20_000), chosen(&user, "one"));
    assert!(!described(&by_host).contains(&"what-broke") && described(&listing).contains(&"what-broke"));
    assert_eq!(listing.matches("\n- ").count(), by_host.matches("\n- ").count());
    assert!(listing.len() * 10 < by_host.len() * 6, "{} and {}", listing.len(), by_host.len());
    assert_has(&listing, "\n- review: Bundled\n");
    assert_has(&listing, " Use when spectrometer0 drifts, when isotope standards disagree");
    assert_eq!(listing, chosen(&user, "two"));
}

#[test]
fn pins_use_the_project_and_the_graph_decide_what_is_described() {
    let user = installed();
    let signals = ["lab-141", "lab-142", "lab-143", "lab-144", "lab-145", "own-lab"];
    let listing = chosen(&user, "before");
    assert!(!signals.iter().any(|id| described(&listing).contains(id)));

    user.write(".asf/config.toml", "pin = ['lab-141']");
    user.write(".claude.json", json!({"skillUsage": {"lab-142": {"usageCount": 2}}}).to_string());
    let used = ".claude/skills/lab-142/SKILL.md";
    user.write(used, user.read(used).replace("name:", "complements: [lab-143]\nname:"));
    user.write("project/CLAUDE.md", "Calibrate with lab-144 before a release.");
    Talk::start(&user, "earlier").call("Skill", json!({"skill": "lab-145"}));
    user.described("project/.claude/skills/own-lab", "Tabulates isotope ratios for geochemistry");
    let by_host = host_listing(&user, &[USER, "project/.claude/skills"], 20_000);
    let listing = Talk::start(&user, "after").listing(&by_host);
    assert_eq!(signals.map(|id| described(&listing).contains(&id)), [true; 6]);

    user.write(".asf/config.toml", "usage = false");
    let listing = chosen(&user, "private");
    assert!(!["lab-142", "lab-145"].iter().any(|id| described(&listing).contains(id)));
    assert_eq!(user.path(".asf/cache/usage").read_dir().unwrap().count(), 0);
}

#[test]
fn listing_chars_bounds_the_descriptions() {
    let user = installed();
    user.write(".asf/config.toml", "listing_chars = 75");
    assert_eq!(described(&chosen(&user, "one")), ["what-broke", "review"]);
}

#[test]
fn a_description_that_the_user_took_out_stays_out() {
    let user = installed();
    user.write(".claude/settings.json", r#"{"skillOverrides": {"what-broke": "name-only"}}"#);
    assert_has(&chosen(&user, "one"), "\n- what-broke\n");
}

#[test]
fn the_module_of_an_earlier_install_gets_the_chosen_listing_too() {
    let user = installed();
    let text = host_listing(&user, &[USER], 20_000).replace("\n- asf:search", "");
    let reply = user.send("claude", "SkillListing", json!({"listing": "auto", "text": text, "session_id": null}));
    let listing = reply["text"].as_str().unwrap();
    assert!(described(listing).contains(&"what-broke"));
    assert_has(listing, "query --host claude --search");
}

#[test]
fn the_model_searches_through_a_skill() {
    let user = installed();
    assert_has(&chosen(&user, "one"), "use the skill asf:search with keywords");
    let reply = Talk::start(&user, "two").call("Skill", json!({"skill": "asf:search", "args": "spectrometer149"}));
    assert_eq!(described(&context(&reply))[0], "lab-149");
    assert_eq!(reply["hookSpecificOutput"].as_object().unwrap().len(), 2, "no permission is granted");
}

#[test]
fn a_long_list_of_subagent_types_is_chosen_too() {
    let user = User::installed("claude");
    let mut text = "Available agent types for the Agent tool:\n- Explore: Searches. (Tools: *)".to_owned();
    let specialist = "Calibrates spectrometer optics and tabulates isotope ratios. ".repeat(6);
    for (name, description) in (0..80).map(|n| (format!("lab-{n}"), &*specialist)).chain([("fixer".into(), DEBUGGING)])
    {
        user.write(
            &format!(".claude/agents/{name}.md"),
            format!("---\nname: {name}\ndescription: {description}\n---\n"),
        );
        text += &format!("\n- {name}: {description} (Tools: Read)");
    }
    text += "\n\nLaunch them together.";
    user.ok(&["install", "claude"]).prints("Of the 81 subagent types, asf describes ");
    let reply = Talk::start(&user, "one").send("AgentListing", json!({"listing": "auto", "text": text}));
    let listing = reply["text"].as_str().unwrap();
    assert!(listing.len() * 2 < text.len());
    assert_eq!(listing.matches("\n- ").count(), 82);
    assert_has(listing, &format!("\n- fixer: {DEBUGGING} (Tools: Read)\n\nLaunch them together."));
}

#[test]
fn codex_and_cursor_get_the_choice_as_context() {
    let user = crowded("codex");
    user.ok(&["install", "codex"]);
    let opening = user.start("codex");
    assert!(described(&opening)[0] == "what-broke" && opening.len() < 9500, "{opening}");
    assert_eq!(user.send("codex", "SessionStart", json!({"source": "resume"})), json!(null));

    user.ok(&["install", "cursor"]);
    let reply =
        user.send("cursor", "sessionStart", json!({"conversation_id": "c", "workspace_roots": [user.project()]}));
    let opening = reply["additional_context"].as_str().unwrap();
    assert_eq!(described(opening)[0], "what-broke");
    assert_has(opening, "query --host cursor --search");
}

#[test]
fn a_codex_subagent_gets_the_listing_unless_it_has_its_parents() {
    let user = crowded("codex");
    user.ok(&["install", "codex"]);
    let start = |header: serde_json::Value| {
        user.write("rollout.jsonl", json!({"type": "session_meta", "payload": header}).to_string());
        context(&user.send(
            "codex",
            "SubagentStart",
            json!({"agent_id": "a", "transcript_path": user.path("rollout.jsonl")}),
        ))
    };
    assert_has(&start(json!({"cwd": "/"})), "query --host codex --search");
    assert_eq!(start(json!({"cwd": "/", "forked_from_id": "one"})), "");
}
