//! Claude Code's skills, settings and events.

use serde_json::{Value, json};

use crate::user::*;

fn with_plugin(user: &User) {
    let root = ".claude/plugins/cache/market/pottery/1.0.0";
    user.described(&format!("{root}/skills/kiln"), KILN_DESCRIPTION);
    let installed =
        json!({"version": 2, "plugins": {"pottery@market": [{"scope": "user", "installPath": user.path(root)}]}});
    user.write(".claude/plugins/installed_plugins.json", installed.to_string());
}

#[test]
fn a_plugins_skill_goes_by_its_full_name_while_the_plugin_is_enabled() {
    let user = User::installed("claude");
    with_plugin(&user);
    let enable = |file: &str, state: bool| {
        user.write(file, json!({"enabledPlugins": {"pottery@market": state}}).to_string());
        user.start("claude");
        user.hint("claude", KILN)
    };
    assert_eq!(enable(".claude/settings.json", false), "");
    assert_has(&enable("project/.claude/settings.json", true), "- pottery:kiln (load it by this name");
    assert_has(&enable(".claude/settings.json", true), "- pottery:kiln (load it by this name");
    assert_eq!(enable("project/.claude/settings.local.json", false), "");
}

#[test]
fn a_plugin_that_is_one_skill_goes_by_that_skills_name() {
    let user = User::installed("claude");
    with_plugin(&user);
    let root = ".claude/plugins/cache/market/pottery/1.0.0";
    std::fs::remove_dir_all(user.path(&format!("{root}/skills"))).unwrap();
    user.skill(root, &format!("name: firing\ndescription: {KILN_DESCRIPTION}"), "");
    user.write(".claude/settings.json", r#"{"enabledPlugins": {"pottery@market": true}}"#);
    for manifest in [json!({"name": "pottery"}), json!({"name": "pottery", "skills": ["./"]})] {
        user.write(&format!("{root}/.claude-plugin/plugin.json"), manifest.to_string());
        user.start("claude");
        assert_has(&user.hint("claude", KILN), "- pottery:firing (load it by this name");
    }
}

#[test]
fn a_skill_that_the_user_turned_off_is_never_suggested() {
    let user = User::installed("claude");
    let hint_with = |settings: Value| {
        user.write(".claude/settings.json", settings.to_string());
        user.start("claude");
        user.hint("claude", LEDGER)
    };
    for state in ["off", "user-invocable-only"] {
        assert_eq!(hint_with(json!({"skillOverrides": {"books": state}})), "");
    }
    for rule in ["Skill", "Skill(books)", "Skill(books *)", "Skill(boo:*)"] {
        assert_eq!(hint_with(json!({"permissions": {"deny": [rule]}})), "", "{rule}");
    }
    let others = json!({"skillOverrides": {"books": "name-only"}, "permissions": {"deny": ["Skill(slides)"]}});
    assert_eq!(named(&hint_with(others)), ["books"]);
}

#[test]
fn a_skill_goes_by_its_folder_and_the_users_beats_the_projects() {
    let user = User::with_skills(".claude");
    user.described("project/.claude/skills/books", "Catalogue rare incunabula and vellum manuscripts");
    user.skill("project/.claude/skills/kiln", &format!("id: other\nname: Firing\ndescription: {KILN_DESCRIPTION}"), "");
    user.ok(&["install", "claude"]);
    assert_eq!(named(&user.hint("claude", KILN)), ["kiln"]);
    assert_eq!(named(&user.hint("claude", LEDGER)), ["books"]);
    assert_eq!(user.hint("claude", "catalogue rare incunabula and vellum manuscripts"), "");
}

#[test]
fn a_subagent_gets_its_own_hint_and_no_permission() {
    let user = User::installed("claude");
    user.send("claude", "UserPromptSubmit", json!({"prompt": LEDGER}));
    let input = json!({"prompt": LEDGER, "subagent_type": "general-purpose"});
    let reply = user.send("claude", "PreToolUse", json!({"tool_name": "Agent", "tool_input": input}));
    let output = reply["hookSpecificOutput"].as_object().unwrap();
    assert_eq!(output.keys().collect::<Vec<_>>(), ["hookEventName", "updatedInput"]);
    assert_eq!(output["updatedInput"]["subagent_type"], "general-purpose");
    let task = output["updatedInput"]["prompt"].as_str().unwrap();
    assert!(task.starts_with(LEDGER));
    assert_eq!(named(task), ["books"]);
}

#[test]
fn loading_a_skill_names_the_prerequisites_not_yet_loaded() {
    let user = User::with_skills(".claude");
    user.skill(".claude/skills/kiln", "description: Fires\ndepends_on: [weather, books]", "");
    user.ok(&["install", "claude"]);
    let load = |skill: &str| {
        context(&user.send("claude", "PreToolUse", json!({"tool_name": "Skill", "tool_input": {"skill": skill}})))
    };
    assert_eq!(load("books"), "");
    assert_eq!(named(&load("kiln")), ["weather"]);
    assert_eq!(load("weather"), "");
    assert_eq!(load("kiln"), "");
}

#[test]
fn the_listing_loses_only_what_is_indexed_and_says_how_to_search() {
    let user = User::installed("claude");
    let text = format!("Skills:\n\n- books: {LEDGER_DESCRIPTION}\n- review: Bundled");
    let trim = |listing: &str| user.send("claude", "SkillListing", json!({"listing": listing, "text": text}));
    assert!(trim("names")["text"].as_str().unwrap().starts_with("Skills:\n\n- books\n- review: Bundled\n"));
    let none = trim("none")["text"].as_str().unwrap().to_owned();
    assert!(none.starts_with("Skills:\n\n- review: Bundled\n"));
    assert_has(&none, "query --host claude --search \"WORDS\"");
    user.ok(&["query", "--host", "claude", "--search", "ledger"]).prints("books");
    assert!(trim("auto").is_null());
}

#[test]
fn each_hosts_variable_moves_its_folder() {
    for (host, variable, folder) in [
        ("claude", "CLAUDE_CONFIG_DIR", "moved"),
        ("codex", "CODEX_HOME", "moved"),
        ("gemini", "GEMINI_CLI_HOME", "moved/.gemini"),
    ] {
        let mut user = User::with_skills(folder);
        user.env.push((variable, user.path("moved").display().to_string()));
        user.ok(&["install", host]);
        assert_eq!(named(&user.hint(host, LEDGER)), ["books"]);
        assert!(!user.path(&format!(".{host}")).exists());
    }
}

#[test]
fn an_mcp_tool_is_named_as_the_host_spells_it() {
    let user = User::installed("claude");
    user.write(
        "tools.json",
        json!([{"name": "fire.kiln", "server": "my-studio", "description": KILN_DESCRIPTION}]).to_string(),
    );
    user.ok(&["ingest", "../tools.json"]);
    assert_has(&user.hint("claude", KILN), "select:mcp__my-studio__fire_kiln)");
}

#[test]
fn plugins_in_a_local_marketplace_and_in_the_skills_folder_are_found() {
    let user = User::new();
    let market = json!({"market": {"source": {"source": "directory"}, "installLocation": user.path("market")}});
    user.write(".claude/plugins/known_marketplaces.json", market.to_string());
    user.write(".claude/settings.json", r#"{"enabledPlugins": {"pottery@market": true}}"#);
    user.write(
        "market/.claude-plugin/marketplace.json",
        r#"{"plugins": [{"name": "pottery", "source": "./", "skills": ["./skills/kiln"]}]}"#,
    );
    user.described("market/skills/kiln", KILN_DESCRIPTION).described("market/skills/unlisted", "Of another plugin");
    user.described(".claude/skills/any/skills/books", LEDGER_DESCRIPTION);
    user.write(".claude/skills/any/.claude-plugin/plugin.json", r#"{"name": "office"}"#);
    user.ok(&["install", "claude"]).prints("Indexed 2 skills");
    assert_eq!(named(&user.hint("claude", KILN)), ["pottery:kiln"]);
    assert_eq!(named(&user.hint("claude", LEDGER)), ["office:books"]);
}

#[test]
fn a_skill_for_certain_paths_is_given_by_its_file() {
    let user = User::with_skills(".claude");
    user.skill(".claude/skills/kiln", &format!("description: {KILN_DESCRIPTION}\npaths: ['*.glaze']"), "");
    user.ok(&["install", "claude"]);
    assert_has(&user.hint("claude", KILN), "- kiln (read ");
}
