//! Settings are edited in place or not at all.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use crate::support::{ASF, Run, run};
use crate::user::*;

const INSTALLS: [&[&str]; 15] = [
    &["claude"],
    &["claude", "--project"],
    &["claude", "--settings", "--listing", "names"],
    &["gemini", "--listing", "names", "--restrict-tools"],
    &["gemini", "--project", "--listing", "none"],
    &["codex"],
    &["codex", "--project"],
    &["cursor"],
    &["cursor", "--project"],
    &["opencode"],
    &["opencode", "--project"],
    &["copilot", "--listing", "names"],
    &["copilot", "--project"],
    &["pi"],
    &["pi", "--project"],
];

/// A hard link or a copy of the executable at `relative`. Another process copies, so that no thread of this
/// one holds the file open while it is run.
pub fn executable_at(user: &User, relative: &str) -> PathBuf {
    let path = user.path(relative);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    assert!(fs::hard_link(ASF, &path).is_ok() || Command::new("cp").arg(ASF).arg(&path).status().unwrap().success());
    path
}

pub fn run_as(user: &User, program: impl AsRef<std::ffi::OsStr>, args: &[&str], input: &str) -> Run {
    let mut command = Command::new(program);
    command.args(args).env_clear().env("HOME", user.root()).current_dir(user.project());
    run(&mut command, input.as_bytes())
}

fn uninstall(user: &User, install: &[&str]) {
    let scope = install.iter().filter(|&&flag| flag == "--project");
    user.ok(&["uninstall", install[0]].iter().chain(scope).copied().collect::<Vec<_>>());
}

#[test]
fn a_dry_run_and_a_second_install_change_nothing_and_uninstall_leaves_nothing() {
    for flags in INSTALLS {
        let mut user = User::with_skills(".agents");
        user.env.push(("GEMINI_CLI_TRUST_WORKSPACE", "true".to_owned()));
        let (install, before) = ([&["install"], flags].concat(), user.snapshot());
        user.ok(&[&install[..], &["--dry-run"]].concat()).prints("--- /dev/null\n+++ ");
        assert_eq!((user.snapshot(), fs::read_dir(user.path(".asf")).unwrap().count()), (before.clone(), 0));
        user.ok(&install).prints("created");
        let installed = user.snapshot();
        user.ok(&install).prints("nothing changed");
        assert_eq!(user.snapshot(), installed);
        user.ok(&["doctor"]);
        uninstall(&user, flags);
        assert_eq!(user.snapshot(), before, "{flags:?}");
    }
}

#[test]
fn a_file_that_the_host_cannot_read_is_refused_by_name_and_line() {
    let cases: [(&[&str], &str, &[u8], &str); 8] = [
        (&["gemini", "--listing", "names"], ".gemini/settings.json", b"{\n\"model\":{},}", "line 2"),
        (&["claude", "--settings"], ".claude/settings.json", b"{\n\"model\":\"x\",}", "line 2"),
        (&["claude", "--settings"], ".claude/settings.json", b"{\n// comment\n}", "line 2"),
        (&["gemini", "--listing", "names"], ".gemini/settings.json", b"{\n\n\"model\": {\"na", "line 3"),
        (
            &["gemini", "--listing", "names"],
            ".gemini/settings.json",
            b"{\"skills\": {\"disabled\": \"x\"}}",
            "not a list",
        ),
        (&["codex"], ".codex/hooks.json", b"{\"a\": 1\n\"b\": 2}", "line 1"),
        (&["codex"], ".codex/hooks.json", b"\xFF\xFE{\0}\0", "not UTF-8"),
        (&["cursor"], ".cursor/hooks.json", b"[]", "JSON object"),
    ];
    for (flags, file, bytes, cause) in cases {
        let user = User::with_skills(".agents");
        user.write(file, bytes);
        let before = user.snapshot();
        user.asf(&[&["install"], flags].concat()).exits(1).says(file).says(cause).says("nothing was changed");
        assert_eq!(user.snapshot(), before);
    }
}

#[test]
fn doctor_finds_an_edit_that_makes_the_host_discard_the_file_and_uninstall_keeps_it() {
    for (end, cause) in [("} // mine", "a comment"), (",}", "Trailing comma")] {
        let (user, file) = (User::with_skills(".claude"), ".claude/settings.json");
        user.write(file, r#"{"model": "x"}"#);
        user.ok(&["install", "claude", "--settings"]);
        user.write(file, user.read(file).trim_end().strip_suffix('}').unwrap().to_owned() + end);
        user.asf(&["doctor"]).exits(1).prints(file).prints(cause);
        user.ok(&["uninstall", "claude"]);
        assert_eq!(user.read(file).replace([' ', '\n'], ""), format!(r#"{{"model":"x"{end}"#).replace(' ', ""));
    }
}

#[test]
fn other_hooks_keep_their_places_before_and_after_asfs() {
    let user = User::new();
    let theirs = |command: &str| json!({"hooks": [{"type": "command", "command": command}]});
    user.write(".codex/hooks.json", json!({"hooks": {"UserPromptSubmit": [theirs("first")]}}).to_string());
    user.ok(&["install", "codex"]);
    let mut file = user.json(".codex/hooks.json");
    let groups = file["hooks"]["UserPromptSubmit"].as_array_mut().unwrap();
    assert_eq!((groups.len(), &groups[0]), (2, &theirs("first")));
    groups.push(theirs("later"));
    user.write(".codex/hooks.json", file.to_string());
    user.ok(&["install", "codex"]);
    assert_eq!(user.read(".codex/hooks.json"), file.to_string());
    user.ok(&["uninstall", "codex"]);
    assert_eq!(
        user.json(".codex/hooks.json"),
        json!({"hooks": {"UserPromptSubmit": [theirs("first"), theirs("later")]}})
    );
}

#[test]
fn links_and_permissions_survive() {
    let user = User::new();
    user.write("dotfiles/claude.json", "{}")
        .write("dotfiles/codex.json", "{}")
        .write(".claude/x", "")
        .write(".codex/x", "");
    fs::set_permissions(user.path("dotfiles/claude.json"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("../dotfiles/claude.json", user.path(".claude/settings.json")).unwrap();
    fs::hard_link(user.path("dotfiles/codex.json"), user.path(".codex/hooks.json")).unwrap();
    user.ok(&["install", "claude", "--settings"]);
    user.ok(&["install", "codex"]);
    assert!(user.path(".claude/settings.json").is_symlink());
    assert_has(&user.read("dotfiles/claude.json"), "hook claude");
    assert_has(&user.read("dotfiles/codex.json"), "hook codex");
    let mode = |file: &str| user.path(file).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!([mode("dotfiles/claude.json"), mode(".claude/asf-install.json")], [0o640, 0o600]);
}

#[test]
fn a_value_that_asf_replaced_comes_back_as_it_was_written() {
    let user = User::new();
    user.write(".claude/settings.json", r#"{"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": 1.50e4}}"#);
    user.ok(&["install", "claude", "--settings", "--listing", "names"]);
    user.write(".claude/settings.json", user.read(".claude/settings.json") + "\n");
    user.ok(&["install", "claude"]);
    let settings: String = user.read(".claude/settings.json").split_whitespace().collect();
    assert_eq!(settings, r#"{"env":{"SLASH_COMMAND_TOOL_CHAR_BUDGET":1.50e4}}"#);
}

#[test]
fn the_written_command_runs_from_an_awkward_path_and_never_blocks() {
    let user = User::with_skills(".codex");
    let executable = executable_at(&user, r#"my tools/C:\bin\it's $x "y"/asf"#);
    run_as(&user, &executable, &["install", "codex"], "").exits(0);
    let file = user.json(".codex/hooks.json");
    let command = file["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"].as_str().unwrap();
    let event = user.event("UserPromptSubmit", json!({"prompt": LEDGER})).to_string();
    run_as(&user, "/bin/sh", &["-c", command], &event).exits(0).prints("- books");
    fs::remove_file(executable).unwrap();
    assert_eq!(run_as(&user, "/bin/sh", &["-c", command], &event).exits(0).stdout, "");
}

#[test]
fn an_executable_in_a_package_runners_cache_is_copied_to_a_lasting_place() {
    let user = User::with_skills(".claude");
    run_as(&user, executable_at(&user, ".npm/_npx/1/asf"), &["install", "claude"], "").exits(0);
    fs::remove_dir_all(user.path(".npm")).unwrap();
    user.ok(&["doctor"]).prints("the installed command answers");
}

#[test]
fn without_its_record_uninstall_removes_what_is_surely_asfs() {
    for flags in [
        &["claude"][..],
        &["claude", "--settings"],
        &["codex"],
        &["gemini"],
        &["cursor"],
        &["opencode"],
        &["copilot"],
        &["pi"],
    ] {
        let user = User::new();
        user.ok(&[&["install"], flags].concat());
        fs::remove_file(user.snapshot().into_keys().find(|path| path.ends_with("asf-install.json")).unwrap()).unwrap();
        uninstall(&user, flags);
        assert!(user.snapshot().values().all(|text| !text.contains("asf")), "{:?}", user.snapshot());
    }
}

#[test]
fn a_skill_called_asf_is_not_overwritten_and_a_flag_for_another_host_is_refused() {
    let user = User::new();
    user.described(".claude/skills/asf", "Mine");
    user.asf(&["install", "claude"]).exits(1).says("rename it");
    user.asf(&["install", "codex", "--restrict-tools"]).exits(2);
}

#[test]
fn without_its_record_uninstall_says_where_skills_may_still_be_hidden() {
    let user = User::with_skills(".gemini");
    user.ok(&["install", "gemini", "--listing", "names"]);
    fs::remove_file(user.path(".gemini/asf-install.json")).unwrap();
    user.ok(&["uninstall", "gemini"]).says("`skills.disabled`");
}

#[test]
fn a_file_of_the_users_in_the_place_of_one_of_asfs_is_refused() {
    for (host, file) in [
        ("cursor", "project/.cursor/rules/asf.mdc"),
        ("gemini", ".gemini/extensions/asf/gemini-extension.json"),
        ("claude", ".claude/skills/asf/hooks/hooks.json"),
    ] {
        let user = User::new();
        user.write(file, r#"{"mine": true}"#);
        let before = user.snapshot();
        user.asf(&["install", host]).exits(1).says("asf did not write this file");
        assert_eq!(user.snapshot(), before);
    }
}
