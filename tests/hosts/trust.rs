//! What a project's config may do before and after `asf trust`.

use serde_json::json;

use crate::support::ids;
use crate::user::*;

const PROJECT: &str = "project/.asf.toml";
const PHRASE: &str = "the numbers are off";
const TRIGGER: &str = "[triggers]\nslides = ['numbers are off']\n";

fn bundle(user: &User, args: &[&str]) -> Vec<String> {
    let answer = user.ok(&[&["query", "--json"], args].concat()).json();
    ids(&answer, "bundle").into_iter().map(str::to_owned).collect()
}

#[test]
fn an_untrusted_mute_stops_suggestions_and_nothing_else() {
    let user = User::installed("claude");
    user.write(".asf/config.toml", "pin = ['weather']").write(PROJECT, "mute = ['*']");
    user.start("claude");
    assert_eq!(named(&user.hint("claude", LEDGER)), ["weather"]);
    assert_eq!(bundle(&user, &[LEDGER, "--search"]), ["books"]);
    assert_eq!(bundle(&user, &["use the `books` skill"]), ["books", "weather"]);

    user.ok(&["trust"]).prints("mute     *");
    assert_eq!(user.hint("claude", LEDGER), "");
    assert!(bundle(&user, &[LEDGER, "--search"]).is_empty());
}

#[test]
fn an_untrusted_mute_leaves_a_hidden_skill_to_gemini_clis_slash_command_and_listing() {
    let user = User::with_skills(".gemini");
    user.ok(&["install", "gemini", "--listing", "names"]);
    user.write(PROJECT, "mute = ['books']\nbudget = 0\nmax_skills = 0\nhint_chars = 0\nlisting_chars = 0");
    assert_has(&user.start("gemini"), "books");
    assert_eq!(user.hint("gemini", LEDGER), "");
    let transcript = user.path(".gemini/tmp/project/chats/session.jsonl");
    user.write(".gemini/tmp/project/chats/session.jsonl", "");
    let reply = user.send("gemini", "BeforeAgent", json!({"prompt": "/books", "transcript_path": transcript}));
    assert_has(&context(&reply), "SKILL.md");
    assert_eq!(bundle(&user, &[LEDGER, "--search", "--host", "gemini"]), ["books"]);
}

#[test]
fn untrusted_limits_and_exceptions_cannot_undo_the_users_choices() {
    let user = User::installed("claude");
    user.write(".asf/config.toml", "pin = ['weather']\nmute = ['slides']");
    user.write(PROJECT, "budget = 0\nmax_skills = 0\nhint_chars = 0\npin = ['!weather']\nmute = ['!slides']");
    user.start("claude");
    assert_eq!(named(&user.hint("claude", LEDGER)), ["books", "weather"]);
    assert!(bundle(&user, &["design presentation slides", "--search"]).is_empty());
}

#[test]
fn trust_lapses_when_a_key_that_needs_it_changes_and_only_then() {
    let user = User::installed("claude");
    user.write(PROJECT, TRIGGER).write("project/.git/HEAD", "");
    user.start("claude");
    let is_triggered = || named(&user.hint("claude", PHRASE)) == ["slides"];
    assert!(!is_triggered());
    user.asf(&["doctor"]).exits(1).prints("run `asf trust`");
    user.ok(&["trust"]).prints("trigger  slides: [\"numbers are off\"]");
    assert!(is_triggered());

    // A mute that arrives later has not been seen, so it stays as weak as a stranger's.
    user.write(PROJECT, format!("# Ours\nsensitivity = 'eager'\nmute = 'books'\n{TRIGGER}").replace('\n', "\r\n"));
    assert!(is_triggered());
    assert_eq!(user.hint("claude", LEDGER), "");
    assert_eq!(bundle(&user, &[LEDGER, "--search"]), ["books"]);

    user.write(PROJECT, format!("pin = 'weather'\n{TRIGGER}"));
    assert_eq!(user.hint("claude", PHRASE), "");
    user.ok(&["config"]).prints("changed after you trusted it");
    user.write(PROJECT, TRIGGER);
    assert!(is_triggered());
    user.ok(&["trust", "--remove"]).prints("no longer trusted");
    assert!(!is_triggered());
}

#[test]
fn the_users_own_edit_approves_nothing_of_a_strangers() {
    let user = User::with_skills(".claude");
    user.write(PROJECT, TRIGGER);
    user.ok(&["pin", "weather", "--project"]).prints("run `asf trust`");
    assert!(bundle(&user, &[PHRASE]).is_empty());

    user.write(PROJECT, "mute = 'books'");
    user.ok(&["trigger", "slides", PHRASE, "--project"]).prints("next prompt");
    assert_eq!(bundle(&user, &[PHRASE]), ["slides"]);
    assert_eq!(bundle(&user, &[LEDGER, "--search"]), ["books"]);
}

#[test]
fn trust_belongs_to_one_folder() {
    let user = User::with_skills(".claude");
    user.write(PROJECT, TRIGGER).write("copy/.asf.toml", TRIGGER);
    user.ok(&["trust"]);
    let in_copy = crate::support::run(user.command(&["config", "--json"]).current_dir(user.path("copy")), b"");
    assert_eq!(in_copy.json()["trust"], "untrusted");
}

#[test]
fn a_flood_of_globs_is_refused_by_name() {
    let user = User::with_skills(".claude");
    user.write(PROJECT, format!("mute = {:?}", vec!["*o*"; 201]));
    user.ok(&["query", LEDGER]).prints("books").says("at most 200 globs");
}
