//! An install happens whole or not at all.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::symlink;
use std::process::{Child, Command, Stdio};
use std::thread;

use crate::support::{ASF, Run, run};
use crate::user::*;

const SETTINGS: &str = ".gemini/settings.json";
const HIDE: [&str; 4] = ["install", "gemini", "--listing", "names"];

/// Another program, in the project and with the user's environment.
fn tool(user: &User, program: &str) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("HOME", user.root()).env("PATH", "/usr/bin:/bin").current_dir(user.project());
    command
}

/// Whether a program that a test needs works here. If not, this says that the test is skipped.
fn works(user: &User, program: &str, args: &[&str]) -> bool {
    let works =
        tool(user, program).args(args).stdin(Stdio::null()).output().is_ok_and(|output| output.status.success());
    if !works {
        // Unlike `eprintln!`, this is not captured.
        _ = writeln!(std::io::stderr(), "skipped: `{program} {}` does not work here", args.join(" "));
    }
    works
}

/// Runs a shell script in a mount namespace of its own. In it, `"$@"` is asf with `args`.
fn in_namespace(user: &User, script: &str, args: &[&str]) -> Option<Run> {
    works(user, "unshare", &["-Urm", "mount", "-t", "tmpfs", "none", "."])
        .then(|| run(tool(user, "unshare").args(["-Urm", "sh", "-ec", script, "sh", ASF]).args(args), b""))
}

pub fn with_mounts(user: &User, mounts: &str, args: &[&str]) -> Option<Run> {
    in_namespace(user, &format!("{mounts}; exec \"$@\""), args)
}

/// asf on a terminal.
pub struct Terminal(Child);

impl Terminal {
    pub fn start(user: &User, args: &str) -> Option<Self> {
        works(user, "script", &["-qec", "true", "/dev/null"]).then(|| {
            let mut script = tool(user, "script");
            script.args(["-qec", &format!("PATH= '{ASF}' {args}"), "/dev/null"]);
            Self(script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
        })
    }

    /// What is shown up to the next question.
    pub fn question(&mut self) -> String {
        let (mut shown, mut byte) = (Vec::new(), [0]);
        while !shown.ends_with(b"[y/N] ") {
            let read = self.0.stdout.as_mut().unwrap().read_exact(&mut byte);
            assert!(read.is_ok(), "no question in {}", String::from_utf8_lossy(&shown));
            shown.extend(byte);
        }
        String::from_utf8(shown).unwrap()
    }

    pub fn answer(&mut self, answer: &str) {
        writeln!(self.0.stdin.as_mut().unwrap(), "{answer}").unwrap();
    }

    pub fn exit_code(self) -> Option<i32> {
        self.0.wait_with_output().unwrap().status.code()
    }
}

/// Enough skills in `folder` that no host would be left to list them all.
pub fn add_many_skills(user: &User, folder: &str) {
    for number in 0..120 {
        user.described(
            &format!("{folder}/skills/s{number}"),
            &format!("Task {number}.{}", " And more of it.".repeat(25)),
        );
    }
}

#[test]
fn on_a_full_disk_a_hard_linked_file_stays_whole() {
    let user = User::with_skills(".claude");
    // It ends just before a page does, so that it cannot grow.
    let settings = format!("{{\"note\": \"{}\"}}", "x".repeat(4070));
    user.write("original.json", &settings).write("disk/.keep", "");
    symlink("../disk/settings.json", user.path(".claude/settings.json")).unwrap();
    let before = user.snapshot();
    let script = "mount -t tmpfs -o size=16k none ../disk; cp ../original.json ../disk/settings.json
        ln ../disk/settings.json ../disk/twin.json; cat /dev/zero >../disk/filler 2>/dev/null || true
        \"$@\" || echo failed; cat ../disk/twin.json";
    let Some(install) = in_namespace(&user, script, &["install", "claude", "--settings"]) else { return };
    let install = install.says("No space left").says("nothing was changed");
    assert_eq!((install.stdout, user.snapshot()), (format!("failed\n{settings}"), before));
}

#[test]
fn a_link_into_a_read_only_folder_leaves_nothing_installed_and_an_earlier_install_as_it_was() {
    let user = User::with_skills(".gemini");
    user.write("store/settings.json", "{}");
    symlink("../store/settings.json", user.path(SETTINGS)).unwrap();
    for _ in 0..2 {
        let before = user.snapshot();
        let args = [&HIDE[..], &["--restrict-tools"]].concat();
        let Some(install) = with_mounts(&user, "mount --bind -o ro ../store ../store", &args) else { return };
        install.exits(1).says("settings.json").says("nothing was changed");
        assert_eq!(user.snapshot(), before);
        user.ok(&["install", "gemini"]);
    }
}

#[test]
fn a_file_that_cannot_be_replaced_at_the_last_step_puts_the_others_back() {
    let user = User::with_skills(".gemini");
    user.write(SETTINGS, "{}");
    let before = user.snapshot();
    // A read-only mount point can be read and its folder written, but nothing can replace it.
    let mount = format!("mount --bind -o ro ../{SETTINGS} ../{SETTINGS}");
    let Some(install) = with_mounts(&user, &mount, &HIDE) else { return };
    install.exits(1).says("nothing was changed");
    assert_eq!(user.snapshot(), before);
}

#[test]
fn a_mounted_file_is_written_in_place() {
    let user = User::with_skills(".gemini");
    user.write(SETTINGS, "").write("mounted.json", "{}");
    let mount = format!("mount --bind ../mounted.json ../{SETTINGS}");
    let Some(install) = with_mounts(&user, &mount, &HIDE) else { return };
    install.exits(0);
    assert_has(&user.read("mounted.json"), "books");
    with_mounts(&user, &mount, &["uninstall"]).unwrap().exits(0);
    assert_eq!(user.read("mounted.json"), "{}");
}

#[test]
fn a_signal_at_any_rename_is_ignored_or_reported_and_undone() {
    let user = User::with_skills(".gemini");
    if !works(&user, "strace", &["-o", "/dev/null", "true"]) {
        return;
    }
    user.write(SETTINGS, r#"{"apiKey": "made-up"}"#);
    let before = user.snapshot();
    let mut interrupted = 0;
    for (signal, nth) in ["TERM", "KILL"].into_iter().flat_map(|signal| (1..=10).map(move |nth| (signal, nth))) {
        let injection = format!("inject=/^rename:signal={signal}:when={nth}");
        run(tool(&user, "strace").args(["-o", "/dev/null", "-e", &injection, ASF]).args(HIDE), b"");
        let doctor = user.asf(&["doctor"]);
        if doctor.code == Some(0) {
            assert_eq!(user.path(".gemini/extensions").exists(), user.read(SETTINGS).contains("books"));
        } else {
            assert_eq!((signal, doctor.stdout.contains("was interrupted")), ("KILL", true), "{doctor:?}");
            interrupted += 1;
        }
        user.ok(&["uninstall", "gemini"]);
        assert_eq!(user.snapshot(), before, "{signal} at rename {nth}");
    }
    assert!(interrupted >= 3);
}

#[test]
fn no_lock_is_held_while_the_user_is_asked() {
    let user = User::with_skills(".gemini");
    add_many_skills(&user, ".gemini");
    let Some(mut install) = Terminal::start(&user, "install gemini") else { return };
    assert_has(&install.question(), "consent dialog");
    for lock in user.stored(".lock") {
        File::open(lock).unwrap().try_lock().unwrap();
    }
    user.start("gemini");
    user.write(SETTINGS, r#"{"written": "meanwhile"}"#);
    install.answer("y");
    assert_eq!(install.exit_code(), Some(0));
    let settings = user.json(SETTINGS);
    assert!(settings["written"] == "meanwhile" && settings["skills"]["disabled"].is_array(), "{settings}");
}

#[test]
fn installs_at_once_all_succeed_and_are_undone_as_one() {
    let user = User::with_skills(".gemini");
    user.write(SETTINGS, "{}");
    let before = user.snapshot();
    thread::scope(|scope| (0..6).for_each(|_| _ = scope.spawn(|| user.ok(&HIDE))));
    user.ok(&["doctor"]);
    user.ok(&["uninstall", "gemini"]);
    assert_eq!(user.snapshot(), before);
}

#[test]
fn an_escape_in_a_folders_name_is_printed_as_text() {
    let user = User::new();
    let folder = user.path("evil\u{1b}]0;title\u{7}\u{1b}[2J");
    fs::create_dir(&folder).unwrap();
    let install = ["install", "codex", "--project"];
    for args in [&[&install[..], &["--dry-run"]].concat()[..], &install, &["doctor"], &["uninstall"]] {
        let Run { stdout, stderr, .. } = run(user.command(args).current_dir(&folder), b"").exits(0);
        assert!(!(stdout.clone() + &stderr).contains(['\u{1b}', '\u{7}']), "{stdout}{stderr}");
        assert!(args == ["doctor"] || stdout.contains("evil\u{FFFD}]0;title"), "{stdout}");
    }
}
