//! `asf install` and `asf uninstall` without a host.

use std::fs;

use crate::support::run;
use crate::transaction::{Terminal, add_many_skills};
use crate::user::*;

/// With Claude Code and Gemini CLI, and no other host.
fn user() -> User {
    let user = User::with_skills(".claude");
    add_many_skills(&user, ".gemini");
    user.write(".gemini/settings.json", r#"{"mcpServers": {"notes": {"command": "notes"}}}"#);
    user
}

fn hides(user: &User) -> bool {
    user.json(".gemini/settings.json")["skills"]["disabled"].is_array()
}

#[test]
fn off_a_terminal_it_shows_what_it_would_do_and_changes_nothing() {
    let user = user();
    let before = user.snapshot();
    let mention = format!("asf ingest --mcp {}", user.path(".gemini/settings.json").display());
    let install = user.asf(&["install"]).exits(1).says("--yes").prints("Found Claude Code and Gemini CLI.");
    install.prints("skills/asf/hooks/hooks.json").prints("extensions/asf").prints(&mention);
    user.ok(&["install", "--dry-run"]).prints("skills/asf/hooks/hooks.json").prints("extensions/asf");
    assert_eq!((user.snapshot(), fs::read_dir(user.path(".asf")).unwrap().count()), (before, 0));
    User::new().asf(&["install", "--yes"]).exits(1).says("found none of Claude Code");
}

#[test]
fn on_a_terminal_it_asks_and_then_asks_about_hiding() {
    for answers in [&["n"][..], &["y", "n"], &["y", "y"]] {
        let user = user();
        let Some(mut install) = Terminal::start(&user, "install") else { return };
        for (answer, question) in answers.iter().zip(["Install asf in Claude Code and Gemini CLI?", "Hide "]) {
            assert_has(&install.question(), question);
            install.answer(answer);
        }
        assert_eq!(install.exit_code() == Some(0), answers[0] == "y");
        assert_eq!(
            (user.path(".claude/skills/asf").exists(), hides(&user)),
            (answers[0] == "y", answers == ["y", "y"])
        );
    }
}

#[test]
fn yes_installs_everywhere_and_uninstall_undoes_every_host_and_project() {
    let user = user();
    user.write("other/README", "");
    let before = user.snapshot();
    user.ok(&["install", "--yes"]);
    assert!(hides(&user) && !user.path(".codex").exists());
    assert_eq!(named(&user.hint("claude", LEDGER)), ["books"]);
    run(user.command(&["install", "codex", "--project"]).current_dir(user.path("other")), b"").exits(0);
    user.ok(&["doctor"]);
    user.ok(&["uninstall"]).prints("Removed asf from Codex");
    assert_eq!(user.snapshot(), before);
    user.ok(&["uninstall"]).prints("not installed in any host");
    user.ok(&["install", "gemini", "--yes"]);
    assert!(hides(&user));
}

#[test]
fn on_gemini_the_chosen_skills_stay_with_the_host_and_a_modest_listing_is_left_alone() {
    let user = user();
    user.write(".asf/config.toml", "pin = ['s99']");
    let install = user.ok(&["install", "gemini"]).prints("without asf  120 of 120 skills described");
    install.prints("with asf     the same").prints("With --yes");
    assert!(!user.ok(&["install", "gemini", "--yes"]).stdout.contains("the same"));
    let hidden = crate::ownership::disabled(&user.read(".gemini/settings.json"));
    assert!((80..115).contains(&hidden.len()) && !hidden.contains(&"s99".to_owned()), "{hidden:?}");

    (40..120).for_each(|number| fs::remove_dir_all(user.path(&format!(".gemini/skills/s{number}"))).unwrap());
    user.ok(&["install", "gemini", "--yes"]).prints("with asf     the same");
    assert!(!hides(&user));
}

#[test]
fn an_earlier_install_keeps_its_options_and_one_hosts_failure_spares_the_others() {
    let user = user();
    user.ok(&["install", "gemini", "--listing", "full", "--gateway"]);
    let settings = user.read(".gemini/settings.json");
    user.write(".codex/hooks.json", "{").write(".cursor/hooks.json", "{}");
    user.asf(&["install", "--yes"]).exits(1).says("Codex").says("hooks.json");
    assert_eq!(user.read(".gemini/settings.json"), settings);
    assert_has(&user.read(".cursor/hooks.json"), "beforeSubmitPrompt");
    user.asf(&["install", "--yes", "--gateway"]).exits(2).says("asf install gemini");
}
