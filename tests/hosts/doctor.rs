//! `asf doctor` explains what the hook keeps quiet about.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::install::{executable_at, run_as};
use crate::transaction::with_mounts;
use crate::user::*;

#[test]
fn a_moved_executable_with_hidden_skills_is_a_problem_that_its_remedy_fixes() {
    let user = User::with_skills(".gemini");
    let executable = executable_at(&user, "bin/asf");
    run_as(&user, &executable, &["install", "gemini", "--listing", "names"], "").exits(0);
    fs::remove_file(executable).unwrap();
    user.asf(&["doctor"])
        .exits(1)
        .prints("moved or deleted")
        .prints("skills are hidden")
        .prints("`asf install gemini --listing names`");
    let report = user.asf(&["doctor", "--json"]).exits(1).json();
    assert_eq!(report["ok"], false);
    let checks = report["sections"][1]["checks"].as_array().unwrap();
    assert!(checks.iter().all(|check| (check["status"] == "ok") != check["remedy"].is_string()));
    user.ok(&["install", "gemini", "--listing", "names"]);
    user.ok(&["doctor"]).prints("the installed command answers");
}

#[test]
fn the_installed_command_is_really_run() {
    let user = User::with_skills(".codex");
    let executable = executable_at(&user, "bin/asf");
    run_as(&user, &executable, &["install", "codex"], "").exits(0);
    fs::remove_file(&executable).unwrap();
    user.write("bin/asf", "not a program");
    user.asf(&["doctor"]).exits(1).prints("gave no hint");
}

#[test]
fn damage_skipped_skills_and_a_hosts_switches_are_reported() {
    User::new().ok(&["doctor"]).prints("not installed in any host");
    let user = User::installed("claude");
    symlink("nowhere", user.path(".claude/skills/dangling")).unwrap();
    fs::write(&user.stored("index.asf")[0], "damaged").unwrap();
    user.ok(&["doctor"]).prints("was damaged").prints("skills/dangling").prints("checksum is right");
    user.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    fs::remove_file(user.path(".claude/skills/asf/hooks/hooks.json")).unwrap();
    user.asf(&["doctor"]).exits(1).prints("disableAllHooks").prints("hooks.json no longer holds");
}

#[test]
fn a_name_in_the_config_that_no_host_has_is_reported() {
    let user = User::installed("claude");
    user.described(".codex/skills/kiln", KILN_DESCRIPTION).ok(&["install", "codex"]);
    user.write(".asf/config.toml", "pin = ['kiln', 'bokos']\nmute = ['slides']\n[triggers]\nwether = ['rain']");
    user.ok(&["doctor"]).prints("no hook has here: bokos, wether\n");
}

#[test]
fn a_policy_that_stops_claude_codes_hooks_or_plugin_is_named() {
    let user = User::installed("claude");
    let skills_folder = json!([{"source": "skills-dir"}]);
    for (policy, value, code, is_named) in [
        ("allowManagedHooksOnly", json!(true), 1, true),
        ("allowManagedModsOnly", json!(true), 0, true),
        ("strictKnownMarketplaces", json!([]), 1, true),
        ("strictKnownMarketplaces", skills_folder.clone(), 0, false),
        ("blockedMarketplaces", skills_folder, 1, true),
        ("blockedMarketplaces", json!([{"source": "github", "repo": "a/b"}]), 0, false),
    ] {
        user.write("etc/claude-code/managed-settings.json", json!({policy: value}).to_string());
        let Some(doctor) = with_mounts(&user, "mount --bind ../etc /etc", &["doctor"]) else { return };
        assert_eq!(doctor.exits(code).stdout.contains(policy), is_named, "{policy}: {value}");
    }
}

#[test]
fn geminis_container_is_a_problem_once_skills_are_hidden() {
    let mut user = User::with_skills(".gemini");
    user.write(".gemini/settings.json", r#"{"tools": {"sandbox": {"enabled": true, "command": "podman"}}}"#);
    user.ok(&["install", "gemini"]);
    user.ok(&["doctor"]).prints("in a container");
    user.ok(&["install", "gemini", "--listing", "names"]);
    user.asf(&["doctor"]).exits(1).prints("in a container");
    user.env.push(("GEMINI_SANDBOX", "false".to_owned()));
    user.ok(&["doctor"]);
}

#[test]
fn a_hook_for_another_shell_and_codexs_switch_are_problems() {
    let user = User::installed("codex");
    user.write(".codex/asf-install.json", user.read(".codex/asf-install.json").replace("posix", "powershell"));
    user.asf(&["doctor"]).exits(1).prints("another shell");
    user.ok(&["install", "codex"]);
    user.ok(&["doctor"]);
    user.write(".codex/config.toml", "[features]\nhooks = false\n");
    user.asf(&["doctor"]).exits(1).prints("features.hooks");
}
