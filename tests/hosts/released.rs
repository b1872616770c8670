//! A home folder as release 61c2167 left it, with installs in four hosts, indexes and a config.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use asf_hosts::store::stable_hash;
use serde_json::{Value, json};

use crate::commands::executables_in;
use crate::ownership::{copy, disabled};
use crate::support::{Run, ids, run};
use crate::user::*;

/// An index's checksum lies in these bytes, and covers all that follows.
const CHECKSUM: std::ops::Range<usize> = 16..20;

struct Released {
    user: User,
    /// The name of the home folder in the temporary one.
    name: String,
    /// Its files before asf ran.
    before: BTreeMap<PathBuf, String>,
}

impl Released {
    /// The fixture's home is a placeholder. The real one gets the same length, so that offsets in indexes hold.
    fn new() -> Self {
        let fixture: Value = serde_json::from_str(include_str!("fixtures/home-1.json")).unwrap();
        let files = |key: &str| {
            fixture[key].as_object().unwrap().iter().map(|(path, text)| (path.as_str(), text.as_str().unwrap()))
        };
        let (user, placeholder) = (User::new(), fixture["home"].as_str().unwrap());
        let root = user.root().canonicalize().unwrap();
        let name = "h".repeat(placeholder.len() - root.as_os_str().len() - 1);
        let home = root.join(&name).display().to_string();
        // File names hold hashes of folders, and records hold hashes of files.
        let folders =
            ["project", ".claude", ".gemini", ".codex", ".cursor"].map(|name| format!("{placeholder}/{name}"));
        let hashed = folders.iter().map(String::as_str).chain(files("after").map(|(_, text)| text));
        let hashes: Vec<_> =
            hashed.map(|old| (stable_hash(old), stable_hash(old.replace(placeholder, &home)))).collect();
        let fill = |text: &str| {
            hashes.iter().fold(text.replace(placeholder, &home), |text, (old, new)| text.replace(old, new))
        };

        let write = |path: &str, bytes: &[u8]| _ = user.write(&format!("{name}/{}", fill(path)), bytes);
        files("before").for_each(|(path, text)| write(path, text.as_bytes()));
        let before = files_in(home.as_ref());
        files("after").for_each(|(path, text)| write(path, fill(text).as_bytes()));
        for (path, hex) in files("indexes") {
            let to_hex = |text: &str| text.bytes().map(|byte| format!("{byte:02x}")).collect::<String>();
            let hex = hex.replace(&to_hex(placeholder), &to_hex(&home));
            let mut index: Vec<u8> =
                (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect();
            let checksum = crc32fast::hash(&index[CHECKSUM.end..]);
            index[CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
            write(path, &index);
        }
        executables_in(&user, &format!("{name}/bin"));
        Self { user, name, before }
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.user.root().canonicalize().unwrap().join(&self.name).join(relative)
    }

    fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    fn command(&self, program: impl AsRef<Path>, folder: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("HOME", self.path(".").components().as_path()).current_dir(self.path(folder));
        command.env("GEMINI_CLI_TRUST_WORKSPACE", "true");
        command
    }

    #[track_caller]
    fn ok(&self, folder: &str, args: &[&str]) -> Run {
        run(self.command(self.path("bin/asf"), folder).args(args), b"").exits(0)
    }

    /// Runs the command that `file` has for `event`, in the project at `folder`.
    fn fire(&self, file: &str, event: &str, folder: &str, prompt: &str) -> String {
        let hooks: Value = serde_json::from_str(&self.read(file)).unwrap();
        let entry = hooks["hooks"][event].as_array().unwrap().last().unwrap();
        let handler = entry["hooks"].get(0).unwrap_or(entry);
        let line = handler["command"].as_str().unwrap();
        let (program, args) = match handler["args"].as_array() {
            Some(args) => (line, args.iter().filter_map(Value::as_str).collect()),
            None => ("/bin/sh", vec!["-c", line]),
        };
        let cwd = self.path(folder);
        let event = json!({"hook_event_name": event, "cwd": cwd, "workspace_roots": [cwd], "prompt": prompt});
        run(self.command(program, folder).args(args), event.to_string().as_bytes()).exits(0).stdout
    }
}

/// All but asf's own folder and the executables.
fn files_in(home: &Path) -> BTreeMap<PathBuf, String> {
    let mut all = BTreeMap::new();
    fs::read_dir(home).unwrap().map(|entry| entry.unwrap().path()).for_each(|folder| {
        if !folder.ends_with(".asf") && !folder.ends_with("bin") {
            walk(&folder, &mut all);
        }
    });
    all
}

#[test]
fn its_hooks_answer_its_files_open_and_it_is_uninstalled_exactly() {
    let home = Released::new();
    assert_eq!(asf::Index::open(home.path(".asf")).unwrap().len(), 1);
    for (file, start, prompt) in [
        (".claude/skills/asf/hooks/hooks.json", "SessionStart", "UserPromptSubmit"),
        ("project/.claude/settings.local.json", "SessionStart", "UserPromptSubmit"),
        (".gemini/extensions/asf/hooks/hooks.json", "SessionStart", "BeforeAgent"),
        ("project/.gemini/settings.json", "SessionStart", "BeforeAgent"),
        (".codex/hooks.json", "SessionStart", "UserPromptSubmit"),
        ("project/.codex/hooks.json", "SessionStart", "UserPromptSubmit"),
        (".cursor/hooks.json", "sessionStart", "beforeSubmitPrompt"),
    ] {
        home.fire(file, start, "project", "");
        assert_has(&home.fire(file, prompt, "project", LEDGER), "- books");
        assert_has(&home.fire(file, prompt, "project", KILN), "- kiln");
    }
    assert_eq!(ids(&home.ok("project", &["query", "--json", "cone six"]).json(), "bundle")[0], "kiln");
    let doctor = home.ok("project", &["doctor"]).stdout;
    assert_eq!(doctor.matches("the installed command answers").count(), 7, "{doctor}");
    home.ok("project", &["uninstall"]);
    assert_eq!(files_in(&home.path("")), home.before);
}

#[test]
fn a_reinstall_migrates_it_and_keeps_the_hook_that_codex_trusts() {
    let home = Released::new();
    let prompt_hooks =
        || serde_json::from_str::<Value>(&home.read(".codex/hooks.json")).unwrap()["hooks"]["UserPromptSubmit"].take();
    let trusted = prompt_hooks();
    home.ok("project", &["install", "--yes"]);
    assert_eq!(prompt_hooks(), trusted);
    assert_has(&home.read(".claude/skills/asf/hooks/hooks.json"), "bin/asf-hook");
    assert_has(&home.read(".gemini/settings.json"), "names that asf hid");
    assert_has(&home.read(".gemini/settings.json"), "--server=notes");
    home.ok("project", &["doctor"]);
    home.ok("project", &["uninstall"]);
    assert_eq!(files_in(&home.path("")), home.before);
}

#[test]
fn its_unmarked_names_are_recognised_in_a_worktree_and_a_copied_profile() {
    let home = Released::new();
    copy(&home.path("project"), &home.path("worktree"));
    let installed = files_in(&home.path(""));
    home.fire("worktree/.gemini/settings.json", "SessionStart", "worktree", "");
    assert_has(&home.fire("worktree/.gemini/settings.json", "BeforeAgent", "worktree", LEDGER), "- books");
    home.ok("worktree", &["uninstall", "gemini", "--project"]);
    assert!(!home.path("worktree/.gemini").exists());

    copy(&home.path(".claude"), &home.path("work"));
    let mut uninstall = home.command(home.path("bin/asf"), "project");
    run(uninstall.args(["uninstall", "claude"]).env("CLAUDE_CONFIG_DIR", home.path("work")), b"").exits(0);
    assert!(!home.path("work/skills/asf").exists());
    let now = files_in(&home.path(""));
    let mut originals = installed.iter().filter(|(path, _)| !path.starts_with(home.path("worktree")));
    assert_eq!(originals.find(|&(path, text)| now.get(path) != Some(text)), None);
}

#[test]
fn an_unmarked_name_that_the_user_enables_and_later_disables_stays_off() {
    let (home, file) = (Released::new(), ".gemini/settings.json");
    let installed = home.read(file);
    fs::write(home.path(file), installed.replace("\"books\",", "")).unwrap();
    home.fire(".gemini/extensions/asf/hooks/hooks.json", "SessionStart", "team", "");
    fs::write(home.path(file), installed).unwrap();
    home.ok("team", &["uninstall", "gemini"]);
    assert_eq!(disabled(&home.read(file)), ["other", "books"]);
}
