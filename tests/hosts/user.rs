//! A user with a home folder and a project, and the events that their hosts send.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Home, Run, run};

pub const LEDGER: &str = "reconcile the ledger against the bank statements";
pub const LEDGER_DESCRIPTION: &str = "Reconcile a ledger against bank statements";
pub const KILN: &str = "schedule a kiln firing for the glazed pottery";
pub const KILN_DESCRIPTION: &str = "Schedule a kiln firing for glazed pottery";

pub struct User {
    home: Home,
    pub env: Vec<(&'static str, String)>,
}

impl Deref for User {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl User {
    /// With `~/.asf`, so that asf's files lie in the same place on every platform.
    pub fn new() -> Self {
        let home = Home::new();
        for folder in [".asf", "project"] {
            fs::create_dir(home.path(folder)).unwrap();
        }
        Self { home, env: Vec::new() }
    }

    /// With the skill `books` and two others in a host's user-level folder.
    pub fn with_skills(folder: &str) -> Self {
        let user = Self::new();
        user.described(&format!("{folder}/skills/books"), LEDGER_DESCRIPTION);
        user.described(&format!("{folder}/skills/slides"), "Design presentation slides");
        user.described(&format!("{folder}/skills/weather"), "Fetch a weather forecast");
        user
    }

    pub fn installed(host: &str) -> Self {
        let user = Self::with_skills(&format!(".{host}"));
        user.ok(&["install", host]);
        user
    }

    pub fn described(&self, folder: &str, description: &str) -> &Self {
        let name = folder.rsplit('/').next().unwrap();
        self.skill(folder, &format!("name: {name}\ndescription: {description}"), "Steps.");
        self
    }

    pub fn project(&self) -> PathBuf {
        self.path("project").canonicalize().unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.home.command(args);
        command.current_dir(self.project()).envs(self.env.iter().cloned());
        command
    }

    pub fn asf(&self, args: &[&str]) -> Run {
        run(&mut self.command(args), b"")
    }

    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Run {
        self.asf(args).exits(0)
    }

    pub fn json(&self, file: &str) -> Value {
        serde_json::from_str(&self.read(file)).unwrap()
    }

    /// An event of one conversation in the project, with `fields` on top.
    pub fn event(&self, name: &str, fields: Value) -> Value {
        let mut event = json!({"hook_event_name": name, "session_id": "one", "cwd": self.project()});
        event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        event
    }

    /// The hook's reply; null if it is silent.
    #[track_caller]
    pub fn send(&self, host: &str, name: &str, fields: Value) -> Value {
        let run = run(&mut self.command(&["hook", host]), self.event(name, fields).to_string().as_bytes()).exits(0);
        assert_eq!(run.stderr, "");
        if run.stdout.is_empty() { Value::Null } else { run.json() }
    }

    #[track_caller]
    pub fn start(&self, host: &str) -> String {
        context(&self.send(host, "SessionStart", json!({"source": "startup"})))
    }

    /// What the model is told for a prompt that belongs to no conversation.
    #[track_caller]
    pub fn hint(&self, host: &str, prompt: &str) -> String {
        let name = if host == "gemini" { "BeforeAgent" } else { "UserPromptSubmit" };
        context(&self.send(host, name, json!({"prompt": prompt, "session_id": null})))
    }

    /// Every file and folder outside asf's own folder.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, String> {
        let mut all = BTreeMap::new();
        walk(self.root(), &mut all);
        all.retain(|path, _| !path.starts_with(self.path(".asf")));
        all
    }

    /// The files of this name under asf's folder, other than the index of a host's bundled skills.
    pub fn stored(&self, name: &str) -> Vec<PathBuf> {
        let mut all = BTreeMap::new();
        walk(&self.path(".asf"), &mut all);
        all.into_keys().filter(|path| path.ends_with(name) && !path.ends_with("bundled/index.asf")).collect()
    }
}

pub fn context(reply: &Value) -> String {
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
}

/// The skills that a hint lists.
pub fn named(hint: &str) -> Vec<&str> {
    hint.lines()
        .filter_map(|line| line.strip_prefix("- ")?.split(' ').next().map(|id| id.trim_end_matches(':')))
        .collect()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in {text:?}");
}

pub fn walk(folder: &Path, all: &mut BTreeMap<PathBuf, String>) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        if entry.file_type().unwrap().is_dir() {
            walk(&entry.path(), all);
        }
        all.insert(entry.path(), String::from_utf8_lossy(&fs::read(entry.path()).unwrap_or_default()).into_owned());
    }
}
