//! The hook exits 0 whatever happens, and no fault leaves a mixture on disk.

use std::fs;
use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Instant;

use serde_json::json;

use crate::support::{ASF, run};
use crate::user::*;

fn prompt(user: &User) -> String {
    user.event("UserPromptSubmit", json!({"prompt": LEDGER, "session_id": null})).to_string()
}

#[test]
fn stdin_may_stay_open_after_nothing_half_an_event_or_a_whole_one() {
    let user = User::installed("claude");
    let whole = prompt(&user);
    let hooks = ["", &whole[..40], &whole].map(|input| {
        let mut hook = user.command(&["hook", "claude"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stdin = hook.stdin.take().unwrap();
        stdin.write_all(input.as_bytes()).unwrap();
        (hook, stdin)
    });
    let has_answered = hooks.map(|(hook, _open)| {
        let output = hook.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(0));
        !output.stdout.is_empty()
    });
    assert_eq!(has_answered, [false, false, true]);
}

/// `asf hook` and `asf-hook`, which start differently, each with pipes for all three streams.
fn spawn_both(user: &User) -> [Child; 2] {
    let mut small = Command::new(env!("CARGO_BIN_EXE_asf-hook"));
    small.arg("claude").env_clear().env("HOME", user.root()).env("USERPROFILE", user.root());
    [user.command(&["hook", "claude"]), small]
        .map(|mut hook| hook.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
}

#[test]
fn stdout_may_be_closed() {
    let user = User::installed("claude");
    for mut hook in spawn_both(&user) {
        drop(hook.stdout.take());
        hook.stdin.take().unwrap().write_all(prompt(&user).as_bytes()).unwrap();
        let output = hook.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}

#[cfg(unix)]
#[test]
fn a_fatal_signal_ends_the_hook_quietly() {
    let user = User::installed("claude");
    for signal in ["SEGV", "BUS", "ABRT"] {
        for mut hook in spawn_both(&user) {
            // This is more than a pipe holds, so the hook has begun to read.
            let mut stdin = hook.stdin.take().unwrap();
            stdin.write_all(&vec![b' '; 256 << 10]).unwrap();
            let kill = format!("kill -s {signal} {}", hook.id());
            assert!(Command::new("/bin/sh").args(["-c", &kill]).status().unwrap().success());
            let output = hook.wait_with_output().unwrap();
            assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{signal}");
        }
    }
}

#[test]
fn wrong_arguments_and_wrong_input_get_silence() {
    let user = User::installed("claude");
    let assert_silent = |command: &mut Command, input: &[u8]| {
        let run = run(command, input).exits(0);
        assert_eq!(run.stdout + &run.stderr, "");
    };
    for args in [&["hook"][..], &["hook", "other"], &["hook", "claude", "--unknown"]] {
        assert_silent(&mut user.command(args), prompt(&user).as_bytes());
    }
    let nested = format!("{{\"tool_input\":{}}}", "[".repeat(100_000));
    for input in [&b""[..], b"[]", b"null", b"\xFF\xFE{", b"{}", br#"{"prompt": 3}"#, nested.as_bytes()] {
        assert_silent(&mut user.command(&["hook", "claude"]), input);
    }
    assert_silent(&mut User::new().command(&["hook", "claude"]), prompt(&user).as_bytes());
    // An empty HOME would make the executable look up the real one.
    assert_silent(user.command(&["hook", "claude"]).env("HOME", user.path("gone")), prompt(&user).as_bytes());
}

#[test]
fn without_a_usable_home_the_index_that_the_environment_names_serves() {
    let mut user = User::with_skills("own");
    user.ok(&["ingest", "../own"]);
    user.env = vec![("HOME", "not-absolute".to_owned()), ("ASF_INDEX_DIR", user.path(".asf").display().to_string())];
    assert_eq!(user.start("claude"), "");
    assert_eq!(named(&user.hint("claude", LEDGER)), ["books"]);
}

#[test]
fn odd_but_whole_events_are_answered() {
    let user = User::installed("claude");
    let half_an_emoji = prompt(&user).replace("statements", r"statements \ud83d");
    let huge = prompt(&user).replace("statements", &format!("statements{}", " ".repeat(2 << 20)));
    let marked = |count| format!("{}{}\r\n", "\u{FEFF}".repeat(count), prompt(&user));
    for input in [half_an_emoji, huge, marked(1), marked(2)] {
        run(&mut user.command(&["hook", "claude"]), input.as_bytes()).exits(0).prints("- books");
    }
    let before = user.snapshot();
    for id in ["../../outside", "/", "a\0b\n", &"x".repeat(10_000)] {
        let speaks = || !user.send("claude", "UserPromptSubmit", json!({"prompt": LEDGER, "session_id": id})).is_null();
        assert_eq!([speaks(), speaks()], [true, false]);
    }
    assert_eq!(user.snapshot(), before);
}

#[test]
fn a_missing_cut_off_corrupt_or_newer_index_is_rebuilt_at_the_next_start() {
    let user = User::installed("claude");
    let [file] = &user.stored("index.asf")[..] else { panic!() };
    let good = fs::read(file).unwrap();
    let newer = [&good[..8], &[99], &good[9..]].concat();
    let corrupt = [&good[..200], &vec![0xA5; good.len() - 200]].concat();
    for bytes in [None, Some(&[][..]), Some(&good[..good.len() / 2]), Some(&corrupt), Some(&newer)] {
        bytes.map_or_else(|| fs::remove_file(file), |bytes| fs::write(file, bytes)).unwrap();
        assert_eq!(user.hint("claude", LEDGER), "");
        user.start("claude");
        assert_eq!(named(&user.hint("claude", LEDGER)), ["books"]);
    }
    for at in (0..good.len()).step_by(good.len() / 150) {
        fs::write(file, [&good[..at], &[!good[at]], &good[at + 1..]].concat()).unwrap();
        user.hint("claude", LEDGER);
    }
}

#[test]
fn a_disk_that_takes_no_writes_leaves_the_old_index_serving() {
    let user = User::installed("claude");
    user.described(".claude/skills/kiln", KILN_DESCRIPTION);
    // A limit on file size binds root too, which permissions do not.
    for event in [user.event("SessionStart", json!({})), user.event("UserPromptSubmit", json!({"prompt": LEDGER}))] {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "ulimit -f 0; exec \"$0\" hook claude", ASF]).env_clear().env("HOME", user.root());
        let run = run(&mut shell, event.to_string().as_bytes()).exits(0);
        assert_eq!(run.stdout.contains("- books"), event["prompt"].is_string());
    }
    fs::remove_dir_all(user.path(".asf/conversations")).unwrap();
    user.write(".asf/conversations", "not a folder");
    assert_eq!(named(&context(&user.send("claude", "UserPromptSubmit", json!({"prompt": LEDGER})))), ["books"]);
}

#[test]
fn fifty_hooks_during_ingests_each_see_one_whole_index() {
    let user = User::new();
    for side in ["old", "new"] {
        user.skill(
            &format!("{side}/{side}-kiln"),
            &format!("description: {KILN_DESCRIPTION}\ndepends_on: [{side}-gas]"),
            "",
        );
        user.described(&format!("{side}/{side}-gas"), "Open the valve");
    }
    user.ok(&["ingest", "../old"]);
    user.ok(&["install", "claude"]);
    let is_done = AtomicBool::new(false);
    let hints: Vec<_> = thread::scope(|scope| {
        scope.spawn(|| {
            for side in ["../new", "../old"].iter().cycle().take_while(|_| !is_done.load(Ordering::Relaxed)) {
                user.ok(&["ingest", side]);
            }
        });
        let converse = || [user.hint("claude", KILN), user.start("claude") + &user.hint("claude", KILN)];
        let hooks: Vec<_> = (0..50).map(|_| scope.spawn(converse)).collect();
        let hints = hooks.into_iter().map(|hook| hook.join()).collect();
        is_done.store(true, Ordering::Relaxed);
        hints
    });
    for hint in hints.into_iter().flat_map(Result::unwrap) {
        assert!(matches!(named(&hint)[..], ["old-kiln", "old-gas"] | ["new-kiln", "new-gas"]), "{hint:?}");
    }
}

#[test]
fn a_killed_install_or_ingest_loses_nothing() {
    const STEPS: u32 = 30;
    let user = User::with_skills(".gemini");
    let settings = "{\n  // mine\n  \"theme\": \"dark\"\n}\n";
    user.described("own/kiln", KILN_DESCRIPTION).write(".gemini/settings.json", settings);
    for args in [&["install", "gemini", "--listing", "names"][..], &["ingest", "../own"]] {
        let started = Instant::now();
        user.ok(args);
        let (duration, installed) = (started.elapsed(), user.read(".gemini/settings.json"));
        for step in 0..STEPS {
            user.ok(&["uninstall", "gemini"]);
            assert_eq!(user.read(".gemini/settings.json"), settings);
            assert!(!user.path(".gemini/extensions/asf/gemini-extension.json").exists());
            let mut child = user.command(args).stdout(Stdio::null()).spawn().unwrap();
            thread::sleep(duration * step / STEPS);
            child.kill().and_then(|()| child.wait()).unwrap();
            assert!([settings, &installed].contains(&user.read(".gemini/settings.json").as_str()));
            user.stored("index.asf").iter().for_each(|file| _ = asf::Index::open(file.parent().unwrap()).unwrap());
        }
        user.ok(&["uninstall", "gemini"]);
    }
}
