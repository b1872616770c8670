//! What a host and a project route over: folders, plugins, names and settings.

use std::fs;

use serde_json::{Value, json};

use crate::support::{ids, run};
use crate::user::{KILN, KILN_DESCRIPTION, LEDGER, User, assert_has, context};

const ROLLBACK: &str = "Roll production back to the previous release";

/// A command or a subagent type.
pub fn prompt_file(user: &User, file: &str, frontmatter: &str) {
    user.write(file, format!("---\n{frontmatter}\n---\nSteps.\n"));
}

/// The ids of what `asf query` would suggest from `folder`.
#[track_caller]
fn suggested_in(user: &User, folder: &str, flags: &[&str], prompt: &str) -> Vec<String> {
    let mut command = user.command(&[&["query", "--json", prompt], flags].concat());
    let answer = run(command.current_dir(user.path(folder)), b"").exits(0).json();
    ids(&answer, "bundle").into_iter().map(str::to_owned).collect()
}

#[track_caller]
fn suggested(user: &User, prompt: &str) -> Vec<String> {
    suggested_in(user, "project", &[], prompt)
}

fn start_in(user: &User, folder: &str) {
    fs::create_dir_all(user.path(folder)).unwrap();
    user.send("claude", "SessionStart", json!({"source": "startup", "cwd": user.path(folder)}));
}

/// What the user is shown for a prompt.
fn shown(user: &User, prompt: &str) -> Value {
    user.send("claude", "UserPromptSubmit", json!({"prompt": prompt, "session_id": null}))["systemMessage"].take()
}

#[test]
fn a_projects_command_is_suggested_in_that_project_only() {
    let user = User::installed("claude");
    prompt_file(&user, "project/.claude/commands/rollback.md", &format!("description: {ROLLBACK}"));
    user.start("claude");
    assert_has(shown(&user, ROLLBACK).as_str().unwrap(), "rollback");
    start_in(&user, "other");
    let elsewhere = user.send("claude", "UserPromptSubmit", json!({"prompt": ROLLBACK, "cwd": user.path("other")}));
    assert!(!context(&elsewhere).contains("rollback"), "{elsewhere}");
}

#[test]
fn a_subfolders_skill_is_given_by_path() {
    let user = User::installed("claude");
    user.described("project/services/api/.claude/skills/api-endpoint", "Add a REST endpoint to the API service");
    user.described("project/services/api/.claude/skills/books", KILN_DESCRIPTION);
    for folder in ["node_modules/dependency", "clone"] {
        user.described(&format!("project/{folder}/.claude/skills/rollback"), ROLLBACK);
    }
    fs::create_dir(user.path("project/clone/.git")).unwrap();
    user.start("claude");
    let hint = user.hint("claude", "add an endpoint to services/api");
    assert_has(&hint, "project/services/api/.claude/skills/api-endpoint/SKILL.md");
    assert_eq!(suggested(&user, KILN), ["services/api:books"]);
    assert_eq!(suggested(&user, LEDGER), ["books"]);
    assert_eq!(suggested(&user, ROLLBACK), [""; 0]);
}

#[test]
fn a_subagent_type_may_share_a_skills_name() {
    let user = User::installed("claude");
    prompt_file(&user, ".claude/agents/potter.md", &format!("name: books\ndescription: {KILN_DESCRIPTION}"));
    assert_eq!(suggested(&user, KILN), ["@books"]);
    assert_eq!(suggested(&user, LEDGER), ["books"]);
    user.write(".claude/settings.json", r#"{"permissions": {"deny": ["Skill"]}}"#);
    assert_eq!((suggested(&user, KILN).len(), suggested(&user, LEDGER).len()), (1, 0));
    user.write(".claude/settings.json", r#"{"permissions": {"deny": ["Agent(books)"]}}"#);
    assert_eq!((suggested(&user, KILN).len(), suggested(&user, LEDGER).len()), (0, 1));
}

#[test]
fn a_bundled_skill_keeps_a_weaker_match_out_and_is_never_offered() {
    let (user, prompt) = (User::installed("claude"), "create a chart of revenue by month");
    user.described(
        ".claude/skills/helm-chart-scaffolding",
        "Design and manage Helm charts for Kubernetes applications",
    );
    let answer = user.ok(&["query", "--json", "--sensitivity", "eager", prompt]).json();
    assert_eq!(ids(&answer, "ranking")[..2], ["dataviz", "helm-chart-scaffolding"]);
    assert_eq!((&answer["bundle"], &answer["warnings"]), (&json!([]), &json!([])));
    assert_eq!(suggested(&user, "scaffold a helm chart for kubernetes"), ["helm-chart-scaffolding"]);
    assert_eq!(suggested_in(&user, "project", &["--search"], prompt), ["helm-chart-scaffolding"]);
    assert_eq!(user.ok(&["list", "--json"]).json()["total"], 4);

    user.write(".claude/settings.json", r#"{"skillOverrides": {"dataviz": "off"}}"#);
    assert_eq!(ids(&user.ok(&["query", "--json", prompt]).json(), "ranking")[0], "helm-chart-scaffolding");
}

#[test]
fn the_users_skill_replaces_a_bundled_one_of_its_name() {
    let user = User::installed("claude");
    user.described(".claude/skills/dataviz", KILN_DESCRIPTION);
    assert_eq!(suggested(&user, KILN), ["dataviz"]);
}

#[test]
fn an_edited_config_counts_from_the_next_prompt() {
    let user = User::installed("claude");
    user.described("shared/pottery", KILN_DESCRIPTION);
    user.start("claude");
    assert_has(shown(&user, LEDGER).as_str().unwrap(), "books");
    user.write(".asf/config.toml", "mute = ['books']");
    assert_eq!(shown(&user, LEDGER), Value::Null);
    user.write(".asf/config.toml", "sources = ['~/shared']");
    assert_has(shown(&user, KILN).as_str().unwrap(), "pottery");
    user.described("project/runbooks/rollback", ROLLBACK).write("project/.asf.toml", "sources = ['runbooks']");
    assert_has(shown(&user, ROLLBACK).as_str().unwrap(), "rollback");
}

#[test]
fn a_skill_that_was_added_and_turned_off_stays_out_of_an_open_conversation() {
    let user = User::installed("claude");
    user.start("claude");
    user.described(".claude/skills/pottery", KILN_DESCRIPTION);
    user.write(".claude/settings.json", r#"{"skillOverrides": {"pottery": "off"}}"#);
    start_in(&user, "other");
    assert!(!user.hint("claude", KILN).contains("pottery"));
    assert_has(&user.hint("claude", LEDGER), "books");
}

#[test]
fn a_start_rewrites_nothing_that_is_unchanged() {
    let user = User::installed("claude");
    user.described("project/.claude/skills/pottery", KILN_DESCRIPTION);
    let inodes = || -> Vec<u64> {
        user.start("claude");
        let files = [user.stored("index.asf"), user.stored("view.json")].concat();
        files.iter().map(|file| std::os::unix::fs::MetadataExt::ino(&file.metadata().unwrap())).collect()
    };
    assert_eq!(inodes(), inodes());
}
