//! The commands that asf installs as hooks, and those that it shows to a model.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use asf_hosts::install::{HookCommand, Shell, is_asf_hook};
use serde_json::json;

use crate::install::{executable_at, run_as};
use crate::support::run;
use crate::user::*;

const AWKWARD: &str = "my tools/it's O’Neil's $x `y` & (z)";

/// Puts both executables in `folder`, and returns the path of `asf`.
pub fn executables_in(user: &User, folder: &str) -> PathBuf {
    let asf = executable_at(user, &format!("{folder}/asf"));
    let (from, to) = (env!("CARGO_BIN_EXE_asf-hook"), asf.with_file_name("asf-hook"));
    assert!(fs::hard_link(from, &to).is_ok() || Command::new("cp").arg(from).arg(to).status().unwrap().success());
    asf
}

fn codex_command(user: &User) -> String {
    user.json(".codex/hooks.json")["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"].as_str().unwrap().to_owned()
}

#[test]
fn an_install_names_asf_hook_unless_asf_was_copied_alone() {
    let user = User::with_skills(".claude");
    let (both, alone) = (executables_in(&user, "both"), executable_at(&user, "alone/asf"));
    for (asf, argv) in
        [(&both, json!([user.path("both/asf-hook"), "claude"])), (&alone, json!([alone, "hook", "claude"]))]
    {
        run_as(&user, asf, &["install", "claude"], "").exits(0);
        let hook = &user.json(".claude/skills/asf/hooks/hooks.json")["hooks"]["UserPromptSubmit"][0]["hooks"][0];
        assert_eq!(
            (&hook["command"], &hook["args"].as_array().unwrap()[..]),
            (&argv[0], &argv.as_array().unwrap()[1..])
        );
        let command = format!("const COMMAND = {};", argv.to_string().replace(',', ", "));
        assert_has(&user.read(".claude/skills/asf/hooks/listing.js"), &command);
        run_as(&user, asf, &["doctor"], "").exits(0).prints("the installed command answers");
    }
}

#[test]
fn both_executables_are_copied_out_of_a_package_runners_cache() {
    let user = User::with_skills(".codex");
    run_as(&user, executables_in(&user, ".npm/_npx/1"), &["install", "codex"], "").exits(0);
    fs::remove_dir_all(user.path(".npm")).unwrap();
    assert_eq!(codex_command(&user), format!("{} codex || true", user.path(".asf/bin/asf-hook").display()));
    run_as(&user, user.path(".asf/bin/asf"), &["doctor"], "").exits(0).prints("the installed command answers");
}

#[test]
fn a_reinstall_keeps_the_command_that_codex_trusts() {
    let user = User::with_skills(".codex");
    let asf = executable_at(&user, "bin/asf");
    run_as(&user, &asf, &["install", "codex"], "").exits(0);
    assert_eq!(codex_command(&user), format!("{} hook codex || true", asf.display()));
    fs::remove_file(&asf).unwrap();
    run_as(&user, executables_in(&user, "bin"), &["install", "codex"], "").exits(0).prints("nothing changed");
}

#[test]
fn asf_hook_shows_the_model_a_command_that_runs_asf() {
    let user = User::with_skills(".gemini");
    let asf = executables_in(&user, AWKWARD);
    run_as(&user, &asf, &["install", "gemini", "--listing", "none"], "").exits(0);
    let event = user.event("SessionStart", json!({"source": "startup"})).to_string();
    let notice = context(&run_as(&user, asf.with_file_name("asf-hook"), &["gemini"], &event).json());
    let search = format!("{} query --host gemini --search \"WORDS\"", Shell::Posix.call(&asf));
    assert_has(&notice, &search);
    run_as(&user, "/bin/sh", &["-c", &search.replace("WORDS", "ledger")], "").exits(0).prints("books");
}

#[test]
fn old_and_new_command_lines_are_recognised_and_no_others() {
    for asf in ["/usr/bin/asf", r"C:\Users\O'Neil\asf.exe", "/my tools/asf"] {
        let asf_hook = PathBuf::from(asf.replace("asf", "asf-hook"));
        for hook in [None, Some(&*asf_hook)].map(|hook| HookCommand::new(Path::new(asf), hook, "codex")) {
            assert!([Shell::Posix, Shell::PowerShell].iter().all(|&shell| is_asf_hook(&hook.line(shell))), "{asf}");
        }
    }
    for theirs in ["/asf/log hook codex || true", "/bin/my-asf-hook codex || true", "/bin/asf-hook codex | tee log"] {
        assert!(!is_asf_hook(theirs), "{theirs}");
    }
}

#[test]
#[ignore = "needs PowerShell; run by .ci/steps/powershell.sh"]
fn powershell_runs_hook_commands_and_shown_commands() {
    let user = User::installed("codex");
    let pwsh = |line: &str, input: &str| {
        let mut command = Command::new(env::var_os("PWSH_BIN").expect("PWSH_BIN names pwsh"));
        command.args(["-NoProfile", "-Command", line]).current_dir(user.project()).env_clear().env("HOME", user.root());
        command.envs([("POWERSHELL_TELEMETRY_OPTOUT", "1"), ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")]);
        command.env("PATH", "/usr/bin:/bin");
        run(&mut command, input.as_bytes()).exits(0)
    };
    let asf = executables_in(&user, AWKWARD);
    let asf_hook = asf.with_file_name("asf-hook");
    let event = user.event("UserPromptSubmit", json!({"prompt": LEDGER, "session_id": null})).to_string();
    let lines = [None, Some(&*asf_hook)].map(|hook| HookCommand::new(&asf, hook, "codex").line(Shell::PowerShell));
    for line in &lines {
        assert_eq!(named(&context(&pwsh(line, &event).json())), ["books"]);
    }
    pwsh(&format!("{} query --host codex --search \"bank ledger\"", Shell::PowerShell.call(&asf)), "").prints("books");
    fs::remove_file(&asf_hook).unwrap();
    assert_eq!(pwsh(&lines[1], &event).stdout, "");
}
