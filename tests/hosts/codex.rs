//! Codex's trust, its config and its events.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::user::*;

/// Puts a `codex` on the PATH that reports the installed hook with this trust.
pub fn reports(user: &mut User, trust: &str) {
    let command = &user.json(".codex/hooks.json")["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"];
    let hook = json!({"command": command, "sourcePath": user.path(".codex/hooks.json"), "trustStatus": trust});
    let reply = json!({"id": 2, "result": {"data": [{"hooks": [hook]}]}}).to_string().replace('\'', r"'\''");
    user.write("bin/codex", format!("#!/bin/sh\nread a; echo '{{\"id\":1}}'; read b; read c; echo '{reply}'\n"));
    fs::set_permissions(user.path("bin/codex"), fs::Permissions::from_mode(0o755)).unwrap();
    user.env.push(("PATH", user.path("bin").display().to_string()));
}

#[test]
fn the_listing_goes_only_once_the_hook_is_trusted() {
    let mut user = User::with_skills(".codex");
    let config = "# mine\r\nmodel = 'x'\r\n\r\n[tui]\r\ntheme = \"dark\"";
    user.write(".codex/config.toml", config);
    let install = ["install", "codex", "--listing", "none"];
    user.ok(&install).prints("until you trust it");
    reports(&mut user, "untrusted");
    user.ok(&install).prints("until you trust it");
    user.asf(&["doctor"]).exits(1).prints("does not trust");
    assert_eq!((user.read(".codex/config.toml").as_str(), user.start("codex").as_str()), (config, ""));

    reports(&mut user, "trusted");
    user.ok(&install);
    assert_eq!(
        user.read(".codex/config.toml"),
        format!("{config}\r\n\r\n[skills]\r\ninclude_instructions = false # Written by asf install.\r\n")
    );
    assert_has(&user.start("codex"), "query --host codex");
    user.ok(&["doctor"]).prints("Codex trusts the hooks");
    user.write(".codex/config.toml", format!("added = 1\r\n{}", user.read(".codex/config.toml")));
    user.ok(&["uninstall", "codex"]);
    assert_eq!(user.read(".codex/config.toml"), format!("added = 1\r\n{config}\r\n"));
}

#[test]
fn a_hint_gives_the_path_unless_codex_inserts_the_skill_itself() {
    let user = User::installed("codex");
    assert_has(
        &user.hint("codex", LEDGER),
        &format!("- books (read {})", user.path(".codex/skills/books/SKILL.md").display()),
    );
    assert_eq!(user.hint("codex", &format!("$books {LEDGER}")), "");
}

#[test]
fn namesakes_are_both_kept_and_disabled_skills_are_not() {
    let user = User::with_skills(".codex");
    user.described("project/.agents/skills/deep/er/books", KILN_DESCRIPTION);
    user.ok(&["install", "codex"]);
    assert_eq!(named(&user.hint("codex", KILN)), ["project:books"]);
    for rule in ["name = 'books'".to_owned(), format!("path = {:?}", user.path(".codex/skills/books/SKILL.md"))] {
        user.write(".codex/config.toml", format!("[[skills.config]]\n{rule}\nenabled = false"));
        user.start("codex");
        assert_eq!(user.hint("codex", LEDGER), "", "{rule}");
    }
}

#[test]
fn the_last_rule_of_the_users_config_decides_for_every_namesake() {
    let user = User::installed("codex");
    user.described("project/.agents/skills/books", KILN_DESCRIPTION);
    let hints_with = |file: &str, states: &[bool]| {
        let rule = |state| format!("[[skills.config]]\nname = 'books'\nenabled = {state}\n");
        user.write(file, states.iter().map(rule).collect::<String>());
        user.start("codex");
        [LEDGER, KILN].map(|prompt| !user.hint("codex", prompt).is_empty())
    };
    assert_eq!(hints_with(".codex/config.toml", &[true, false]), [false, false]);
    assert_eq!(hints_with(".codex/config.toml", &[false, true]), [true, true]);
    assert_eq!(hints_with("project/.codex/config.toml", &[false]), [true, true]);
}

#[test]
fn a_skill_whose_policy_forbids_it_is_not_volunteered() {
    let user = User::installed("codex");
    for is_allowed in [false, true] {
        let policy = format!("policy:\r\n  allow_implicit_invocation: {is_allowed}\r\n");
        user.write(".codex/skills/books/agents/openai.yaml", policy);
        user.start("codex");
        assert_eq!(!user.hint("codex", LEDGER).is_empty(), is_allowed);
    }
}

#[test]
fn a_project_gets_hooks_and_a_marked_block() {
    let user = User::with_skills(".codex");
    user.write("project/AGENTS.md", "# Ours\r\n");
    user.ok(&["install", "codex", "--project"]);
    assert!(user.json("project/.codex/hooks.json")["hooks"]["UserPromptSubmit"].is_array());
    assert!(!user.path(".codex/hooks.json").exists());
    let agents = user.read("project/AGENTS.md");
    assert!(agents.starts_with("# Ours\r\n\r\n<!-- asf:start -->\r\n") && agents.contains("asf query"), "{agents}");
    user.write("project/AGENTS.md", format!("{agents}Later\r\n"));
    user.ok(&["uninstall", "codex", "--project"]);
    assert_eq!(user.read("project/AGENTS.md"), "# Ours\r\nLater\r\n");
    assert!(!user.path("project/.codex").exists());
}
