//! Random sequences of installs, moves, copies, links and the user's own edits.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::ownership::{copy, disabled};
use crate::support::{ASF, Run, run};
use crate::user::*;

const SKILLS: [&str; 3] = ["books", "slides", "weather"];
const GEMINI_FILES: [&str; 2] = [".gemini/settings.json", "PROJECT/.gemini/settings.json"];
const EDITED_FILES: [&str; 5] =
    [GEMINI_FILES[0], GEMINI_FILES[1], ".claude/settings.json", ".codex/hooks.json", "PROJECT/AGENTS.md"];
const LINKED: [&str; 2] = [GEMINI_FILES[0], ".claude/settings.json"];
const INSTALLS: [&str; 7] = [
    "gemini --listing names",
    "gemini --listing none",
    "gemini --listing names --project",
    "gemini --listing full",
    "claude --settings",
    "codex --project",
    "--yes",
];
const UNINSTALLS: [&str; 4] = ["gemini", "gemini --project", "claude", ""];

#[derive(Debug, Clone)]
enum Step {
    Install(&'static str),
    Uninstall(&'static str),
    MoveHome,
    CopyHome,
    /// Only the settings and the project come along.
    SecondMachine,
    RenameProject,
    /// The file moves to a folder of dotfiles, and a link takes its place.
    Link(&'static str),
    /// A command in a passing copy of Claude Code's folder, which has an install.
    InCopiedProfile(&'static str),
    Write(&'static str),
    Enable(&'static str),
    Disable(&'static str),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        5 => select(&INSTALLS).prop_map(Step::Install),
        1 => select(&UNINSTALLS).prop_map(Step::Uninstall),
        4 => select(&[Step::MoveHome, Step::CopyHome, Step::SecondMachine, Step::RenameProject]),
        3 => select(&LINKED).prop_map(Step::Link),
        2 => select(&["install claude", "uninstall claude"]).prop_map(Step::InCopiedProfile),
        2 => select(&EDITED_FILES).prop_map(Step::Write),
        2 => select(&SKILLS).prop_map(Step::Enable),
        2 => select(&SKILLS).prop_map(Step::Disable),
    ];
    prop::collection::vec(step, 4..14)
}

/// A home folder, and what its user would expect to find in it.
struct World {
    scratch: User,
    home: PathBuf,
    project: String,
    /// Texts that the user wrote, each with its file.
    written: Vec<(&'static str, String)>,
    turned_off: BTreeSet<&'static str>,
    /// Homes that were copied from, as they were left.
    originals: Vec<(PathBuf, BTreeMap<PathBuf, String>)>,
}

impl World {
    fn new() -> Self {
        let scratch = User::with_skills("home/.agents");
        scratch.write("home/project/README", "");
        let (home, project) = (scratch.path("home").canonicalize().unwrap(), "project".to_owned());
        let mut world =
            Self { scratch, home, project, written: Vec::new(), turned_off: BTreeSet::new(), originals: Vec::new() };
        world.take(0, &Step::Write(GEMINI_FILES[0]));
        world
    }

    fn take(&mut self, number: usize, step: &Step) {
        match *step {
            Step::Install(args) => _ = self.asf(&format!("install {args}")).exits(0),
            Step::Uninstall(args) => _ = self.asf(&format!("uninstall {args}")).exits(0),
            Step::MoveHome | Step::CopyHome | Step::SecondMachine => {
                let next = self.home.with_file_name(format!("home-{number}"));
                if matches!(step, Step::MoveHome) {
                    fs::rename(&self.home, &next).unwrap();
                } else {
                    copy(&self.home, &next);
                    self.originals.push((self.home.clone(), contents_of(&self.home)));
                }
                self.home = next;
                if matches!(step, Step::SecondMachine) {
                    _ = fs::remove_dir_all(self.path(".gemini/extensions"));
                    _ = fs::remove_dir_all(self.path(".claude/skills/asf"));
                    contents_of(&self.home)
                        .keys()
                        .filter(|path| is_record(path))
                        .for_each(|path| fs::remove_file(path).unwrap());
                }
            }
            Step::RenameProject => {
                let old = self.path("PROJECT");
                self.project = format!("project-{number}");
                fs::rename(old, self.path("PROJECT")).unwrap();
            }
            Step::Link(file) if self.path(file).is_symlink() => {}
            Step::Link(file) => {
                self.take(number, &Step::Write(file));
                let target = format!("dotfiles/{number}.json");
                self.write(&target, &self.read(file));
                fs::remove_file(self.path(file)).unwrap();
                symlink(format!("../{target}"), self.path(file)).unwrap();
            }
            Step::InCopiedProfile(args) => {
                self.asf("install claude --settings").exits(0);
                let (before, profile) = (contents_of(&self.path(".claude")), self.path(".claude-work"));
                copy(&self.path(".claude"), &profile);
                run(self.command(ASF).env("CLAUDE_CONFIG_DIR", &profile).args(args.split(' ')), b"");
                assert_eq!(contents_of(&self.path(".claude")), before);
                _ = fs::remove_dir_all(profile);
            }
            Step::Write(file) if file.ends_with(".md") => {
                self.written.push((file, format!("Line {number}.\n")));
                self.write(file, &format!("{}Line {number}.\n", self.read(file)));
            }
            Step::Write(file) => {
                self.written.push((file, format!("\"mine-{number}\": \"é\"")));
                self.edit(file, |settings| settings[format!("mine-{number}")] = "é".into());
            }
            // These two do what Gemini CLI's `/skills` command does.
            Step::Enable(skill) => {
                self.turned_off.remove(skill);
                for file in GEMINI_FILES.into_iter().filter(|file| self.disabled_in(file).contains(skill)) {
                    self.edit(file, |settings| {
                        settings["skills"]["disabled"].as_array_mut().unwrap().retain(|name| name != skill)
                    });
                }
            }
            Step::Disable(skill) if self.disabled_in(GEMINI_FILES[0]).contains(skill) => {}
            Step::Disable(skill) => {
                self.turned_off.insert(skill);
                self.edit(GEMINI_FILES[0], |settings| {
                    let list = &mut settings["skills"]["disabled"];
                    *list = list.as_array().into_iter().flatten().cloned().chain([skill.into()]).collect();
                });
            }
        }
    }

    fn assert_nothing_is_lost(&self) {
        self.written.iter().for_each(|(file, text)| assert_has(&self.read(file), text));
        assert!(self.turned_off.iter().all(|skill| self.disabled_in(GEMINI_FILES[0]).contains(*skill)));
        self.originals.iter().for_each(|(home, contents)| assert_eq!(contents_of(home), *contents));
    }

    /// A skill that Gemini CLI does not list has to come from a hook that it would run.
    fn assert_skills_are_reachable_or_doctor_fails(&self) {
        let unlisted: BTreeSet<String> = GEMINI_FILES.iter().flat_map(|file| self.disabled_in(file)).collect();
        if unlisted.is_empty() || self.asf("doctor").code != Some(0) {
            return;
        }
        let hook = [".gemini/extensions/asf/hooks/hooks.json", GEMINI_FILES[1]].iter().find_map(|file| {
            Some(self.json(file)["hooks"]["BeforeAgent"][0]["hooks"][0]["command"].as_str()?.to_owned())
        });
        let fire = |event: &str, prompt: &str| {
            let event = json!({"hook_event_name": event, "cwd": self.path("PROJECT"), "prompt": prompt}).to_string();
            let line = hook.as_deref().unwrap_or("true");
            run(self.command("/bin/sh").args(["-c", line]), event.as_bytes()).stdout
        };
        fire("SessionStart", "");
        for skill in unlisted {
            let is_offered = fire("BeforeAgent", &format!("/{skill}")).contains(&format!("{skill}/SKILL.md"));
            assert_eq!(is_offered, !self.turned_off.contains(&*skill), "{skill}");
        }
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.home.join(relative.replace("PROJECT", &self.project))
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap_or_default()
    }

    fn json(&self, file: &str) -> Value {
        serde_json::from_str(&self.read(file)).unwrap_or_default()
    }

    fn write(&self, file: &str, text: &str) {
        self.scratch.write(self.path(file).to_str().unwrap(), text);
    }

    fn edit(&self, file: &str, edit: impl FnOnce(&mut Value)) {
        let mut settings = self.json(file);
        edit(&mut settings);
        self.write(file, &format!("{settings:#}\n"));
    }

    fn disabled_in(&self, file: &str) -> BTreeSet<String> {
        disabled(&self.json(file).to_string()).into_iter().collect()
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", &self.home).env("GEMINI_CLI_TRUST_WORKSPACE", "true");
        command.current_dir(self.path("PROJECT"));
        command
    }

    fn asf(&self, args: &str) -> Run {
        run(self.command(ASF).args(args.split_whitespace()), b"")
    }
}

fn contents_of(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut all = BTreeMap::new();
    walk(folder, &mut all);
    all
}

fn is_record(path: &Path) -> bool {
    path.file_name().unwrap().to_string_lossy().starts_with("asf-install")
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() })]

    #[test]
    fn nothing_of_the_users_is_lost_and_no_skill_is_unreachable_while_doctor_passes(steps in steps()) {
        let mut world = World::new();
        for (number, step) in (1..).zip(&steps) {
            world.take(number, step);
            world.assert_nothing_is_lost();
            world.assert_skills_are_reachable_or_doctor_fails();
        }
        world.asf("uninstall").exits(0);
        world.assert_nothing_is_lost();
        let unlisted: Vec<String> = GEMINI_FILES.iter().flat_map(|file| world.disabled_in(file)).collect();
        prop_assert_eq!(unlisted, Vec::from_iter(world.turned_off.iter().copied()));
        prop_assert_eq!(EDITED_FILES.iter().find(|file| world.read(file).contains("asf")), None);
        world.asf("doctor").exits(0).prints("not installed in any host");
    }
}
