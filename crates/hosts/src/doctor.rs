//! Finds out why a hook would not help. The hook itself never says.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use asf_core::error::Error;
use asf_core::index::{FILE_NAME, Index};
use asf_core::text::{one_line, shorten};
use serde::Serialize;
use serde_json::Value;

use super::child::Child;
use super::install::{Edit, Options, Record, executable, is_same_file, prepare_uninstall};
use super::lookup::entries;
use super::{HOSTS, Host, Places, Saving, Synced, sync};
use crate::hook::is_disabled;
use crate::store::{self, Config, Routing};

const LISTED: usize = 10;

/// The checks of one host, or of asf's own files.
#[derive(Serialize)]
pub struct Section {
    pub name: &'static str,
    pub checks: Vec<Check>,
}

#[derive(Serialize)]
pub struct Check {
    pub status: Status,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    Warning,
    Problem,
}

impl Check {
    pub fn fine(message: impl Into<String>) -> Self {
        Self { status: Status::Ok, message: message.into(), remedy: None }
    }

    pub fn warning(message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { status: Status::Warning, message: message.into(), remedy: Some(remedy.into()) }
    }

    pub fn problem(message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { status: Status::Problem, ..Self::warning(message, remedy) }
    }
}

/// Checks asf's folder `dir` and each host that asf is installed in, as seen from the working directory.
/// Indexes are brought up to date on the way, as they are when a conversation starts.
pub fn examine(dir: &Path) -> anyhow::Result<Vec<Section>> {
    let mut sections = vec![Section { name: "asf", checks: own_checks(dir) }];
    let mut unknown = config(dir).settings.named_skills();
    for host in HOSTS {
        let places = Places::here(host)?;
        let records: Vec<_> = Record::applying(&places).collect();
        let mut checks = unrecorded_installs(host, &places, dir, &records);
        checks.extend(host.installer().unclear_settings(&places));
        if !records.is_empty() {
            checks.extend(host_checks(host, &places, dir, records, &mut unknown));
        }
        sections.extend((!checks.is_empty()).then(|| Section { name: host.name(), checks }));
    }
    if let [own] = &mut sections[..] {
        own.checks.push(Check::warning("asf is not installed in any host", "run `asf install`"));
    } else if !unknown.is_empty() {
        sections[0].checks.push(Check::warning(
            format!("the config names skills that no hook has here: {}", shorten(&one_line(&unknown.join(", ")), 200)),
            "check their spelling against `asf list`",
        ));
    }
    Ok(sections)
}

fn own_checks(dir: &Path) -> Vec<Check> {
    let mut checks =
        vec![Check::fine(format!("version {}, with its files in {}", env!("CARGO_PKG_VERSION"), dir.display()))];
    checks.extend(is_disabled().then(|| Check::problem("ASF_DISABLE is set, so every hook is silent", "unset it")));
    let opened = Index::open(dir);
    let sources = store::remembered_sources(dir, &opened);
    let gone = sources.iter().filter(|source| store::added_by_user(source) && !source.path.exists());
    checks.extend(gone.map(|source| {
        Check::problem(
            format!("the source {} is gone", source.path.display()),
            "restore it, or run `asf ingest --sources` without it",
        )
    }));
    match opened {
        Ok(index) => checks.push(index_check(dir, index.len())),
        Err(Error::NoIndex { .. }) => {}
        Err(error) => checks.push(Check::problem(error.to_string(), "run `asf ingest`")),
    }
    let remedy = "run the command that this names, or else fix the file";
    checks.extend(config(dir).problems.into_iter().map(|problem| Check::problem(problem, remedy)));
    checks
}

fn config(dir: &Path) -> Config {
    Config::of_user(dir).in_project(&std::env::current_dir().unwrap_or_default())
}

/// Of the names in `unknown`, those that this host has a skill for are taken out.
fn host_checks(
    host: &dyn Host,
    places: &Places,
    dir: &Path,
    records: Vec<anyhow::Result<Record>>,
    unknown: &mut Vec<String>,
) -> Vec<Check> {
    let cache = places.cache(host, dir);
    let before = Index::open(&cache);
    let Synced { routing, problems, .. } = match sync(host, places, dir, Saving::ToDisk) {
        Ok(synced) => synced,
        Err(error) => {
            return vec![Check::problem(
                format!("the index cannot be built: {error:#}"),
                "fix that, and run this again",
            )];
        }
    };
    unknown.retain(|name| store::config::names::matching(name, &routing.router).is_empty());
    let mut checks = Vec::new();
    if let Err(Error::BadIndex { path, .. }) = before {
        checks.push(Check::warning(
            format!("{} was damaged or from another version", path.display()),
            "none: it has been rebuilt",
        ));
    }
    checks.extend(Index::open(&cache).map(|_| index_check(&cache, routing.skills().count())));
    let unsaved = problems.iter().filter(|problem| matches!(problem, store::Problem::Unsaved(_)));
    checks.extend(
        unsaved.map(|problem| Check::problem(problem.to_string(), "make that folder writable, or set ASF_INDEX_DIR")),
    );
    checks.extend(catalog_checks(host, &routing));
    checks.extend(crate::duplicates::checks(&routing));
    for record in records {
        match record {
            Ok(record) => checks.extend(install_checks(host, places, &record, &routing)),
            Err(error) => checks.push(Check::problem(
                format!("{error:#}"),
                format!("if you delete it, run `asf uninstall {0}` and then `asf install {0}`", host.name()),
            )),
        }
    }
    checks
}

/// Finds asf's entries in files that no record here accounts for, such as settings copied from another machine.
fn unrecorded_installs(host: &dyn Host, places: &Places, dir: &Path, records: &[anyhow::Result<Record>]) -> Vec<Check> {
    let is_recorded = |path: &Path| records.iter().flatten().flat_map(Record::edits).any(|(other, _)| other == path);
    let check = |project: Option<&Path>| {
        let removal = prepare_uninstall(host, places, dir, project).ok().filter(|removal| !removal.has_record())?;
        let files: Vec<&Path> =
            removal.changes.iter().map(|change| &*change.path).filter(|path| !is_recorded(path)).collect();
        let options = Options { project: project.map(Path::to_owned), ..Options::default() };
        let (install, uninstall) = (options.install_command(host), options.uninstall_command(host));
        let message =
            format!("{} holds entries of asf's, but no install here accounts for them", files.first()?.display());
        let remedy = format!("run `{install}` to take them over, or `{uninstall}` to remove them");
        // Instructions for the model can do no harm, and a teammate may have committed them.
        let is_prose = |file: &&Path| file.extension().is_some_and(|kind| kind == "md" || kind == "mdc");
        Some(if files.iter().all(is_prose) { Check::warning(message, remedy) } else { Check::problem(message, remedy) })
    };
    let project = places.project.as_deref().filter(|project| !places.config.starts_with(project));
    project.map(Some).into_iter().chain([None]).filter_map(check).collect()
}

fn index_check(dir: &Path, skills: usize) -> Check {
    let age = || dir.join(FILE_NAME).metadata().ok()?.modified().ok()?.elapsed().ok();
    let age = match age().unwrap_or(Duration::ZERO).as_secs() / 60 {
        minutes @ ..120 => format!("{minutes} min"),
        minutes @ ..2880 => format!("{} hours", minutes / 60),
        minutes => format!("{} days", minutes / 1440),
    };
    Check::fine(format!("index checksum is right; skills: {skills}, age: {age}"))
}

fn catalog_checks(host: &dyn Host, routing: &Routing) -> Vec<Check> {
    let skipped =
        routing.router.layers().flat_map(|layer| layer.report().skipped).filter(|skipped| skipped.reason.is_problem());
    let mut checks: Vec<Check> =
        skipped.map(|skipped| Check::warning(format!("skipped {skipped}"), "fix or remove the file")).collect();
    if checks.len() > LISTED {
        let more = checks.drain(LISTED..).count();
        checks.push(Check::warning(format!("and {more} more were skipped"), "`asf ingest --verbose` lists them"));
    }
    if routing.router.layers().all(Index::is_empty) {
        let remedy = "add skills there, or run `asf ingest --add PATH`";
        checks.push(Check::warning(format!("there are no skills in {}'s folders", host.title()), remedy));
    }
    let manual: Vec<&str> = routing.skills().filter(|skill| skill.is_manual_only).map(|skill| skill.id).collect();
    let muted: Vec<&str> = routing.view.settings.mute.iter().map(String::as_str).collect();
    for (ids, why) in [(manual, "manual-only (disable-model-invocation)"), (muted, "muted, or turned off in the host")]
    {
        checks.extend(
            (!ids.is_empty())
                .then(|| Check::fine(format!("never suggested, being {why}: {}", shorten(&ids.join(", "), 200)))),
        );
    }
    checks
}

fn install_checks(host: &dyn Host, places: &Places, record: &Record, routing: &Routing) -> Vec<Check> {
    let again = format!("run `{}`", record.options.install_command(host));
    if record.is_unfinished {
        let remedy = format!("{again}, or `{}`", record.options.uninstall_command(host));
        return vec![Check::problem("an install was interrupted before it had written every file", remedy)];
    }
    let drift = |(path, edits): (&Path, &[Edit])| {
        let has_hooks = edits.iter().any(Edit::is_hook);
        let message = format!("{} no longer holds all that asf installed", path.display());
        if has_hooks { Check::problem(message, &again) } else { Check::warning(message, &again) }
    };
    let unreadable = |(path, _): (&Path, &[Edit])| {
        let error = host.dialect().check(path, &fs::read_to_string(path).ok()?).err()?;
        Some(Check::problem(format!("{}: {error}", path.display()), "run this again once it is fixed"))
    };
    let shared = record.edits().filter(|(_, edits)| !edits.iter().all(Edit::is_clean_up));
    let mut checks: Vec<Check> = shared.filter_map(unreadable).chain(record.drifted().map(drift)).collect();
    let program = record.hook(host.name()).program;
    let installed = program.display();
    if !program.is_file() {
        checks.push(Check::problem(format!("the hook runs {installed}, which has been moved or deleted"), &again));
    } else if executable().is_ok_and(|running| !is_same_file(&running, &record.executable)) {
        checks.push(Check::warning(format!("the hook runs {installed}, which is not this executable"), &again));
    }
    if record.is_from_first_release() {
        let message = "an earlier asf made this install; it works, but a new one adds hooks and survives being copied";
        checks.push(Check::warning(message, &again));
    }
    if record.shell.is_some_and(|shell| shell != host.shell()) {
        checks.push(Check::problem(
            format!("the hook was written for another shell than {} uses here", host.title()),
            &again,
        ));
    }
    // A prompt that names a skill always gets a hint.
    let is_suggested = |id: &&str| {
        routing.answer(routing.view.settings.prompt(&naming(id))).bundle.iter().any(|entry| entry.id == *id)
    };
    let sample = routing.skills().map(|skill| skill.id).find(is_suggested);
    if let Some(id) = sample.filter(|_| program.is_file() && !is_disabled()) {
        checks.push(match try_hook(host, places, record, id) {
            Some(()) => Check::fine("the installed command answers a prompt"),
            None => {
                Check::problem(format!("the installed command gave no hint for \"{}\"", one_line(&naming(id))), &again)
            }
        });
    }
    checks.extend(host.installer().checks(places, record));
    if host.hides_skills(places) && (is_disabled() || checks.iter().any(|check| check.status == Status::Problem)) {
        let remedy = format!("fix the above, or run `{}` to list them again", record.options.uninstall_command(host));
        checks.push(Check::problem(
            "skills are hidden from the model, and the hook that offers them may not work",
            remedy,
        ));
    }
    checks
}

fn naming(id: &str) -> String {
    format!("use the `{id}` skill")
}

/// Runs the installed command as the host would, and says whether its reply names the skill `id`.
fn try_hook(host: &dyn Host, places: &Places, record: &Record, id: &str) -> Option<()> {
    let hook = record.hook(host.name());
    let mut command = Command::new(hook.program);
    command.args(&hook.arguments);
    if host.installer().runs_hook_in_shell(&record.options) {
        command = host.shell().command(&hook.line(host.shell()))?;
    }
    let mut child = Child::spawn(&mut command).ok()?;
    child.send(&host.installer().sample_event(&places.project_or_home().to_string_lossy(), &naming(id)))?;
    child.receive(|reply| mentions(reply, id)).map(drop)
}

fn mentions(value: &Value, text: &str) -> bool {
    match value {
        Value::String(string) => string.contains(text),
        Value::Array(items) => items.iter().any(|item| mentions(item, text)),
        _ => entries(value).any(|(_, value)| mentions(value, text)),
    }
}
