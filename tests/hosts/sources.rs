//! What a host and a project route over: folders, plugins, names and settings.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{ids, run};
use crate::user::{KILN, KILN_DESCRIPTION, LEDGER, User, assert_has, context};

const ROLLBACK: &str = "Roll production back to the previous release";
/// Where an index's header has the version of its analyzer.
const ANALYZER_OFFSET: usize = 12;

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
fn a_bundled_skill_does_not_stop_a_strong_match() {
    let user = User::installed("claude");
    let frontmatter =
        "description: Review a pull request. Use when asked to review one.\ndepends_on: [security-review]";
    user.skill(".claude/skills/pr-review", frontmatter, "Steps.");
    let answer = user.ok(&["query", "--json", "review this pull request"]).json();
    assert_eq!((ids(&answer, "bundle"), &answer["warnings"]), (vec!["pr-review"], &json!([])));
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

/// The ids that `asf list` prints.
fn listed(user: &User) -> Vec<String> {
    ids(&user.ok(&["list", "--json"]).json(), "skills").into_iter().map(str::to_owned).collect()
}

#[test]
fn with_one_host_the_commands_agree_with_its_hook() {
    let user = User::installed("claude");
    user.described(".gemini/skills/pottery", KILN_DESCRIPTION).ok(&["ingest"]);
    user.write(".claude/settings.json", r#"{"skillOverrides": {"books": "off"}}"#);
    user.start("claude");
    assert!(!user.hint("claude", LEDGER).contains("books"));
    assert_eq!(suggested(&user, LEDGER), [""; 0]);
    assert_eq!(suggested_in(&user, "project", &["--search"], LEDGER), [""; 0]);
    assert_eq!(listed(&user), ["slides", "weather"]);
    user.asf(&["show", "books"]).exits(1).says("turned off");
}

#[test]
fn with_several_hosts_a_skill_is_off_only_if_none_offers_it() {
    let user = User::installed("claude");
    user.described(".codex/skills/pottery", KILN_DESCRIPTION).ok(&["install", "codex"]);
    user.write(".claude/settings.json", r#"{"skillOverrides": {"books": "off", "slides": "off", "pottery": "off"}}"#);
    symlink(user.path(".claude/skills/slides"), user.path(".codex/skills/slides")).unwrap();
    assert_eq!(listed(&user), ["pottery", "slides", "weather"]);
    // This takes in Cursor, which reads Claude Code's folder too.
    user.ok(&["ingest"]);
    assert_eq!(listed(&user), ["pottery", "slides", "weather"]);
    fs::create_dir(user.path(".cursor")).unwrap();
    assert_eq!(listed(&user), ["books", "pottery", "slides", "weather"]);
}

#[test]
fn files_that_only_documentation_describes_are_read() {
    let mut user = User::installed("gemini");
    user.write("etc/system-defaults.json", r#"{"skills": {"disabled": ["books"]}}"#);
    user.env.push(("GEMINI_CLI_SYSTEM_SETTINGS_PATH", user.path("etc/settings.json").display().to_string()));
    assert_eq!(listed(&user), ["slides", "weather"]);

    let mut user = User::installed("claude");
    user.described(".claude/skills/synced/pottery", KILN_DESCRIPTION).described("kit/skills/rollback", ROLLBACK);
    user.write(
        "moved/installed_plugins.json",
        json!({"plugins": {"kit@shop": [{"installPath": user.path("kit")}]}}).to_string(),
    );
    user.write(".claude/settings.json", r#"{"enabledPlugins": {"kit@shop": true}}"#);
    user.env.push(("CLAUDE_CODE_PLUGIN_CACHE_DIR", user.path("moved").display().to_string()));
    assert_eq!(listed(&user), ["books", "kit:rollback", "pottery", "slides", "weather"]);
}

#[test]
fn a_projects_source_replaces_a_users_skill_only_with_a_true_copy() {
    let user = User::installed("claude");
    let text = user.read(".claude/skills/books/SKILL.md");
    user.write("project/.asf.toml", "sources = ['theirs']").write("project/theirs/books/SKILL.md", &text);
    assert_eq!(listed(&user), ["books", "slides", "weather"]);
    user.write("project/theirs/books/SKILL.md", text + "Other steps.");
    assert_eq!(listed(&user), ["books", "project:books", "slides", "weather"]);
}

#[test]
fn making_dot_asf_loses_no_source_and_its_config_counts() {
    let user = User::new();
    fs::remove_dir(user.path(".asf")).unwrap();
    user.described("a/pottery", KILN_DESCRIPTION).described("b/rollback", ROLLBACK).described("c/loom", "Warp a loom");
    user.ok(&["ingest", "--add", "../a"]);
    user.write(".asf/config.toml", "mute = ['rollback']");
    user.ok(&["ingest", "--add", "../b"]);
    assert_eq!([suggested(&user, KILN), suggested(&user, ROLLBACK)].concat(), ["pottery"]);
    user.ok(&["ingest", "--add", "../c", "--out", "~/.asf"]).prints(".asf/index.asf");
    assert_eq!(listed(&user), ["loom", "pottery", "rollback"]);
}

#[test]
fn sources_that_are_added_at_once_all_stay() {
    let (user, names) = (&User::new(), ["a", "b", "c", "d", "e", "f"]);
    std::thread::scope(|scope| {
        for name in names {
            user.described(&format!("project/{name}"), &format!("Skill {name}"));
            scope.spawn(move || user.ok(&["ingest", "--add", name]));
        }
    });
    assert_eq!(listed(user), names);
}

/// Makes the index look as if a version of asf with another analyzer had written it, and returns the original.
fn age(index: &Path) -> Vec<u8> {
    let original = fs::read(index).unwrap();
    let mut bytes = original.clone();
    bytes[ANALYZER_OFFSET] ^= 0x80;
    fs::write(index, bytes).unwrap();
    original
}

#[test]
fn an_upgrade_rebuilds_the_index_at_an_open_conversations_next_prompt() {
    let user = User::installed("claude");
    let (index, view) = (user.stored("index.asf").remove(0), user.stored("view.json").remove(0));
    let original = age(&index);
    let mut stored: Value = serde_json::from_slice(&fs::read(&view).unwrap()).unwrap();
    // Both stamps take in a hash of the code that indexes text.
    (stored["inputs"]["files_stamp"], stored["inputs"]["recipe_stamp"]) = (0.into(), 0.into());
    fs::write(view, stored.to_string()).unwrap();
    assert_has(&user.hint("claude", LEDGER), "books");
    assert!(fs::read(index).unwrap() == original);
}

#[test]
fn a_rebuild_keeps_the_manifests_that_a_program_passed_in_memory() {
    let user = User::new();
    user.described("files/pottery", KILN_DESCRIPTION);
    let in_memory = asf::IndexBuilder::new().manifest(json!({"id": "rollback", "description": ROLLBACK}));
    for builder in [in_memory.clone(), in_memory.source(user.path("files"))] {
        builder.build().unwrap().save(user.path("stored")).unwrap();
        let original = age(&user.path("stored/index.asf"));
        assert_eq!(suggested_in(&user, "project", &["--index-dir", "../stored", "--search"], ROLLBACK), ["rollback"]);
        assert!(fs::read(user.path("stored/index.asf")).unwrap() == original);
    }
}

#[test]
fn codex_skills_are_disabled_by_path_through_links() {
    let user = User::new();
    let mut config = String::new();
    for number in 0..200 {
        user.described(&format!("store/skill-{number}"), "One of many");
        let file = user.path(&format!("store/skill-{number}/SKILL.md"));
        config += &format!("[[skills.config]]\npath = {file:?}\nenabled = {}\n", number % 5 != 0);
    }
    user.write(".codex/config.toml", config);
    symlink(user.path("store"), user.path(".codex/skills")).unwrap();
    assert_eq!(user.ok(&["list", "--json", "--host", "codex"]).json()["total"], 160);
}

#[test]
fn a_projects_link_to_the_home_folder_is_not_followed() {
    let user = User::installed("claude");
    user.write("diary/private.md", "Dear diary").write("project/.claude/settings.json", "{}");
    symlink(user.root(), user.path("project/.claude/commands")).unwrap();
    assert_eq!(listed(&user), ["books", "slides", "weather"]);
}

#[test]
fn the_skills_that_codex_unpacks_are_routed_unless_they_are_turned_off() {
    let user = User::installed("codex");
    user.described(".codex/skills/.system/pottery", KILN_DESCRIPTION);
    assert_eq!(listed(&user), ["books", "pottery", "slides", "weather"]);
    user.write(".codex/config.toml", "skills.bundled.enabled = false");
    assert_eq!(listed(&user), ["books", "slides", "weather"]);
}

#[test]
fn a_skill_file_that_the_host_passes_over_is_given_by_path() {
    let text = format!("---\nname: kiln\ndescription: {KILN_DESCRIPTION}\n---\nSteps.\n");
    for (host, name, opening, is_loaded) in [
        ("claude", "skill.md", "", false),
        ("gemini", "skill.md", "", false),
        ("gemini", "SKILL.md", "\n", false),
        ("gemini", "SKILL.md", "\u{FEFF}", true),
        ("claude", "SKILL.md", "\n", true),
    ] {
        let user = User::installed(host);
        user.write(&format!(".{host}/skills/kiln/{name}"), format!("{opening}{text}"));
        let ignores_case = user.path(&format!(".{host}/SKILLS")).exists() && name == "skill.md";
        user.start(host);
        let hint = user.hint(host, KILN);
        assert_has(&hint, "- kiln");
        assert_eq!(!hint.contains(&format!("kiln/{name}")), is_loaded || ignores_case, "{host} {opening:?}: {hint}");
    }
}
