//! Which sources an index has, and how it follows them.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::support::ids;
use crate::user::*;

fn found(user: &User, words: &str) -> String {
    ids(&user.ok(&["query", words, "--search", "--json"]).json(), "bundle").join(" ")
}

#[test]
fn a_deleted_skill_goes_at_once_and_other_changes_with_the_next_conversation() {
    let user = User::installed("claude");
    fs::remove_dir_all(user.path(".claude/skills/books")).unwrap();
    user.described(".claude/skills/kiln", KILN_DESCRIPTION);
    assert_eq!([user.hint("claude", LEDGER), user.hint("claude", KILN)], ["", ""]);
    user.start("claude");
    assert_eq!(named(&user.hint("claude", KILN)), ["kiln"]);
    user.described(".claude/skills/kiln", LEDGER_DESCRIPTION);
    user.start("claude");
    assert_eq!(named(&user.hint("claude", LEDGER)), ["kiln"]);
}

#[test]
fn a_new_project_has_its_own_skills_and_rebuilds_nothing_of_the_users() {
    let user = User::installed("claude");
    let [index] = &user.stored("index.asf")[..] else { panic!() };
    let inode = index.metadata().unwrap().ino();
    user.skill("second/.claude/skills/kiln", &format!("description: {KILN_DESCRIPTION}\ndepends_on: [weather]"), "");
    user.write("second/.git/HEAD", "").write("second/src/file", "");
    let cwd = user.path("second/src");
    user.send("claude", "SessionStart", json!({"cwd": cwd}));
    assert_eq!(
        named(&context(&user.send("claude", "UserPromptSubmit", json!({"cwd": cwd, "prompt": KILN})))),
        ["kiln", "weather"]
    );
    assert_eq!(user.hint("claude", KILN), "");
    assert_eq!(index.metadata().unwrap().ino(), inode);
}

#[test]
fn the_users_sources_survive_an_install_a_bare_ingest_and_a_damaged_index() {
    let user = User::with_skills(".claude");
    user.described("project/skills/kiln", KILN_DESCRIPTION);
    user.ok(&["ingest", "--sources", "./skills", "--out", "~/.asf"]).prints("Indexed 1 skill ");
    assert_eq!(found(&user, "ledger"), "");
    user.ok(&["install", "claude"]).prints("Indexed 4 skills");
    assert_has(&user.hint("claude", KILN), "- kiln (read ");
    assert_eq!(found(&user, "ledger"), "books");
    user.ok(&["ingest"]).prints("Indexed 4 skills");
    user.write(".asf/index.asf", "damaged");
    assert_eq!(found(&user, "kiln"), "kiln");
}

#[test]
fn add_keeps_the_earlier_sources_and_reaches_a_running_conversation() {
    let user = User::installed("codex");
    user.described("a/kiln", KILN_DESCRIPTION).described("b/loom", "Warp a weaving loom");
    user.ok(&["ingest", "../a"]);
    user.ok(&["ingest", "--add", "../b"]).prints("Indexed 5 skills");
    assert_eq!(named(&user.hint("codex", KILN)), ["kiln"]);
}

#[test]
fn a_first_query_indexes_the_hosts_folders_or_says_what_to_run() {
    let user = User::new();
    user.asf(&["query", "x"]).exits(1).says("asf ingest --sources PATH");
    user.asf(&["query", "x"]).exits(1).says("asf ingest --sources PATH");
    user.asf(&["ingest"]).exits(1).says("asf ingest --sources PATH");
    user.described(".gemini/skills/books", LEDGER_DESCRIPTION)
        .described("project/.claude/skills/kiln", KILN_DESCRIPTION);
    assert_eq!([found(&user, "ledger"), found(&user, "kiln")], ["books", "kiln"]);
    fs::remove_dir_all(user.path(".gemini/skills/books")).unwrap();
    user.described(".codex/skills/loom", "Warp a weaving loom");
    assert_eq!([found(&user, "ledger"), found(&user, "loom")], ["", "loom"]);
    user.ok(&["ingest", "--out", "../other"]).prints("Indexed 2 skills");
}

#[test]
fn old_conversations_are_cleaned_up() {
    let user = User::installed("claude");
    user.write(".asf/conversations/old", "").write(".asf/conversations/new", "");
    let month_ago = SystemTime::now() - Duration::from_secs(30 * 24 * 3600);
    fs::File::open(user.path(".asf/conversations/old")).unwrap().set_modified(month_ago).unwrap();
    user.start("claude");
    assert_eq!(["old", "new"].map(|name| user.path(".asf/conversations").join(name).exists()), [false, true]);
}

#[test]
fn ingest_names_the_sources_that_it_drops_even_when_asfs_folder_moves() {
    let user = User::new();
    std::fs::remove_dir(user.path(".asf")).unwrap();
    user.described("project/one/books", LEDGER_DESCRIPTION).described("project/two/kiln", KILN_DESCRIPTION);
    user.ok(&["ingest", "--sources", "one"]);
    user.ok(&["ingest", "--sources", "two", "--out", "~/.asf"]).says("one is no longer a source");
    assert_eq!(user.ok(&["ingest", "--add", "one"]).stderr, "");
    user.ok(&["ingest", "--sources", "one"]).says("two is no longer a source");
}
