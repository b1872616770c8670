//! `asf mute`, `unmute`, `pin`, `unpin` and `trigger`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{bail, ensure};
use asf_core::route::Router;
use asf_core::text::{name_key, one_line};
use asf_hosts::store::config::names::{self, is_exception, is_glob, matcher, matching, select, subject};
use asf_hosts::store::config::{ConfigFile, Draft, Trust, lock_configs};
use asf_hosts::store::{self, Config};

use super::report::{line, listed};
use super::{Scope, config_here, known_skills};
use crate::cli::print::warn;

#[derive(clap::Args)]
pub struct Names {
    /// A skill, or a glob such as 'django-*', which also covers skills that are added later
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
    #[command(flatten)]
    scope: Scope,
}

/// Always suggest a skill when a prompt holds one of these phrases
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  asf trigger systematic-debugging \"tests still red\"\n  asf trigger pdf acrobat --remove"
)]
pub struct TriggerArgs {
    /// A skill, or a glob
    name: String,
    /// Whole words, in any letter case. Put quotes around a phrase of several words
    #[arg(value_name = "PHRASE", required_unless_present = "remove")]
    phrases: Vec<String>,
    /// Remove these phrases, or all of the skill's if none is given
    #[arg(long)]
    remove: bool,
    #[command(flatten)]
    scope: Scope,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Correction {
    Mute,
    Unmute,
    Pin,
    Unpin,
}

#[derive(Clone, Copy)]
enum List {
    Mute,
    Pin,
}

/// A config file that is being edited, and what its names stand for.
struct Editor {
    draft: Draft,
    config: Config,
    router: Router,
}

pub fn run(correction: Correction, Names { names, scope }: Names) -> anyhow::Result<ExitCode> {
    let dir = store::default_index_dir()?;
    let _lock = lock_configs(&dir);
    let mut editor = Editor::open(&dir, scope)?;
    let is_undo = matches!(correction, Correction::Unmute | Correction::Unpin);
    let names = names.iter().map(|name| editor.resolve(name, is_undo)).collect::<anyhow::Result<Vec<_>>>()?;
    for name in &names {
        match correction {
            Correction::Mute => editor.include(List::Mute, name)?,
            Correction::Unmute => editor.exclude(List::Mute, name)?,
            Correction::Unpin => editor.exclude(List::Pin, name)?,
            // A mute outranks a pin.
            Correction::Pin => editor.exclude(List::Mute, name).and_then(|()| editor.include(List::Pin, name))?,
        }
    }
    let shown = listed(names.iter().map(|name| editor.describe(name)));
    let (done, needless) = match correction {
        Correction::Mute => ("Muted", "Already muted"),
        Correction::Unmute => ("Unmuted", "Not muted"),
        Correction::Pin => ("Pinned", "Already pinned"),
        Correction::Unpin => ("Unpinned", "Not pinned"),
    };
    editor.save(&format!("{done} {shown}"), &format!("{needless}: {shown}"), correction == Correction::Pin)?;
    if correction == Correction::Pin {
        names.iter().for_each(|name| editor.warn_if_manual_only(name));
    }
    if scope.project {
        warn_if_overruled(correction, &names, &config_here(&dir)?.user, &editor.router);
    }
    Ok(ExitCode::SUCCESS)
}

pub fn trigger(TriggerArgs { name, phrases, remove, scope }: TriggerArgs) -> anyhow::Result<ExitCode> {
    let dir = store::default_index_dir()?;
    let _lock = lock_configs(&dir);
    let mut editor = Editor::open(&dir, scope)?;
    let name = editor.resolve(&name, remove)?;
    let phrases: Vec<String> = phrases.iter().map(|phrase| one_line(phrase)).collect();
    ensure!(!phrases.iter().any(String::is_empty), "a phrase cannot be empty");
    let same = |a: &str, b: &str| one_line(a).to_lowercase() == one_line(b).to_lowercase();
    let quoted = listed(phrases.iter().map(|phrase| format!("\"{phrase}\"")));
    let own = editor.draft.original().triggers.clone();
    let own: Vec<_> = own.iter().filter(|(key, _)| editor.is_same(key, &name)).collect();
    if remove {
        let is_unwanted = |written: &str| phrases.is_empty() || phrases.iter().any(|phrase| same(phrase, written));
        own.iter().try_for_each(|(key, _)| editor.draft.remove(&["triggers", key], is_unwanted))?;
        let what = if phrases.is_empty() { "the triggers" } else { &quoted };
        editor.save(&format!("Removed {what} of {name}"), &format!("{name} has no such trigger"), false)?;
        return Ok(ExitCode::SUCCESS);
    }
    let key = own.first().map_or(&name, |(key, _)| key);
    let mut present: Vec<&String> = own.iter().flat_map(|(_, phrases)| *phrases).collect();
    for phrase in &phrases {
        if !present.iter().any(|other| same(other, phrase)) {
            editor.draft.push(&["triggers", key], phrase)?;
            present.push(phrase);
        }
    }
    let shown = editor.describe(&name);
    editor.save(&format!("Added {quoted} as a trigger of {shown}"), &format!("{shown} already has {quoted}"), true)?;
    editor.warn_if_manual_only(&name);
    let muted = select(&editor.config.settings.mute, &editor.router);
    for id in matching(&name, &editor.router).iter().filter(|id| muted.contains(id)) {
        warn(format_args!("{id} is muted, so no trigger brings it up; run `asf unmute {id}`"));
    }
    Ok(ExitCode::SUCCESS)
}

impl List {
    fn key(self) -> &'static str {
        match self {
            Self::Mute => "mute",
            Self::Pin => "pin",
        }
    }

    fn of(self, file: &ConfigFile) -> &[String] {
        match self {
            Self::Mute => &file.mute,
            Self::Pin => &file.pin,
        }
    }
}

impl Editor {
    fn open(dir: &Path, scope: Scope) -> anyhow::Result<Self> {
        Ok(Self { draft: scope.open(dir)?, config: config_here(dir)?, router: known_skills(dir) })
    }

    /// A skill's id, or a glob as it is. An undo also takes a name that only the config still knows.
    fn resolve(&self, name: &str, is_undo: bool) -> anyhow::Result<String> {
        let file = self.draft.original();
        let mut written = file.mute.iter().chain(&file.pin).chain(file.triggers.keys());
        let suggestion = || names::suggestion(name, names::ids(&self.router));
        match matching(name, &self.router).pop() {
            Some(id) if !is_glob(name) => return Ok(id),
            Some(_) => {}
            None if is_undo && written.any(|entry| matcher(name)(subject(entry))) => {}
            None if is_glob(name) && !is_exception(name) => warn(format_args!("`{name}` covers no skill yet")),
            None => bail!("no skill is called `{name}`{}", suggestion()),
        }
        Ok(name.to_owned())
    }

    /// Makes `list` select `name`.
    fn include(&mut self, list: List, name: &str) -> anyhow::Result<()> {
        self.remove_entries(list, |editor, entry| is_exception(entry) && editor.covers(name, subject(entry)))?;
        let entries = list.of(&self.draft.edited()).to_vec();
        let is_written = !is_glob(name) || entries.iter().any(|entry| self.is_same(entry, name));
        let selected = select(&entries, &self.router);
        if !is_written || !matching(name, &self.router).iter().all(|id| selected.contains(id)) {
            self.draft.push(&[list.key()], name)?;
        }
        Ok(())
    }

    /// Makes `list` not select `name`. Where a wider glob or the project's file still would, that takes an exception.
    fn exclude(&mut self, list: List, name: &str) -> anyhow::Result<()> {
        // An exception for this very name stays. One that is narrower than a glob has no purpose left.
        let is_own_exception = |editor: &Self, entry: &str| is_exception(entry) && editor.is_same(subject(entry), name);
        self.remove_entries(list, |editor, entry| {
            editor.covers(name, subject(entry)) && !is_own_exception(editor, entry)
        })?;
        let project = self.config.project.as_ref().filter(|_| !self.draft.is_project());
        let project = project.filter(|project| matches!(list, List::Mute) || project.trust == Trust::Trusted);
        let inherited = project.map_or(&[][..], |project| list.of(&project.file)).iter().map(|name| match list {
            List::Mute => name.clone(),
            List::Pin => names::as_project_means(name, &self.router),
        });
        let entries: Vec<String> = inherited.chain(list.of(&self.draft.edited()).iter().cloned()).collect();
        let selected = select(&entries, &self.router);
        if matching(name, &self.router).iter().any(|id| selected.contains(id)) {
            self.draft.push(&[list.key()], format!("!{name}"))?;
        }
        Ok(())
    }

    fn remove_entries(&mut self, list: List, is_unwanted: impl Fn(&Self, &str) -> bool) -> anyhow::Result<()> {
        let mut unwanted = list.of(&self.draft.edited()).to_vec();
        unwanted.retain(|entry| is_unwanted(self, entry));
        self.draft.remove(&[list.key()], |entry| unwanted.iter().any(|other| other == entry))
    }

    /// Whether `name` stands for everything that `other` does.
    fn covers(&self, name: &str, other: &str) -> bool {
        matcher(name)(other) || self.is_same(name, other)
    }

    fn is_same(&self, a: &str, b: &str) -> bool {
        let id = |name: &str| self.router.skill(name).map(|skill| skill.manifest.id);
        name_key(a) == name_key(b) || id(a).is_some_and(|first| Some(first) == id(b))
    }

    fn warn_if_manual_only(&self, name: &str) {
        let is_manual_only = |id: &String| self.router.skill(id).is_some_and(|skill| skill.manifest.manual_only);
        for id in matching(name, &self.router).into_iter().filter(is_manual_only) {
            warn(format_args!("{id} is manual-only (disable-model-invocation), so it comes only when you type /{id}"));
        }
    }

    /// A name, or a glob with what it covers now.
    fn describe(&self, name: &str) -> String {
        let ids = matching(name, &self.router);
        if is_glob(name) && !ids.is_empty() { format!("{name} ({})", listed(ids)) } else { name.to_owned() }
    }

    fn save(&self, done: &str, needless: &str, needs_trust: bool) -> anyhow::Result<()> {
        let draft = &self.draft;
        let path = draft.original().path.display();
        let known = &draft.original().problems;
        if let Some(problem) = draft.edited().problems.first().filter(|_| known.is_empty()) {
            bail!("{problem}; nothing was changed");
        }
        // Saving replaces the approval that the opened file is checked against.
        let is_trusted = draft.is_trusted();
        draft.save(draft.lockfile())?;
        known.iter().for_each(warn);
        if !draft.is_edited() {
            line(format_args!("{needless}. {path} is unchanged."))?;
        } else if needs_trust && !is_trusted {
            line(format_args!("{done} in {path}. It counts once you have read that file and run `asf trust`."))?;
        } else {
            line(format_args!("{done} in {path}. It counts from your next prompt."))?;
        }
        Ok(())
    }
}

/// The user's own file has the last word over a project's.
fn warn_if_overruled(correction: Correction, names: &[String], users: &ConfigFile, router: &Router) {
    let (opposed, command) = match correction {
        Correction::Mute => (exempted(&users.mute, router), "mute"),
        Correction::Unmute | Correction::Pin => (select(&users.mute, router), "unmute"),
        Correction::Unpin => (select(&users.pin, router), "unpin"),
    };
    for id in names.iter().flat_map(|name| matching(name, router)).filter(|id| opposed.contains(id)) {
        warn(format_args!("{} overrules this for {id}; `asf {command} {id}` changes that", users.path.display()));
    }
}

/// The skills for which an exception is the last word of `entries`.
fn exempted(entries: &[String], router: &Router) -> Vec<String> {
    let selected = select(entries, router);
    let exceptions = entries.iter().filter(|entry| is_exception(entry));
    exceptions.flat_map(|entry| matching(subject(entry), router)).filter(|id| !selected.contains(id)).collect()
}
