//! `asf config`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use asf_hosts::store::config::{ConfigFile, Limits, Location, Project, SourceEntry, Trust};
use asf_hosts::store::{self, Config};
use serde_json::{Value, json};

use super::report::line;
use super::{config_here, working_dir};
use crate::cli::print::warn;

const UNTRUSTED: &str = "ignored until `asf trust`";

/// Show the config files, and each value in force with where it comes from
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  asf config\n  asf config --json")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// One value, or one file's part of a list.
struct Row {
    key: String,
    value: Value,
    /// `default`, `user` or `project`.
    from: &'static str,
    /// Why it has less effect than its file asks for.
    note: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let dir = store::default_index_dir()?;
    let config = config_here(&dir)?;
    let (files, rows) = (files(&config, &Config::project_file(&working_dir()?)), rows(&config));
    let trust = config.project.as_ref().map(|project| project.trust);
    if args.json {
        let files = files
            .iter()
            .map(|(kind, path)| json!({"kind": kind, "path": path.to_string_lossy(), "exists": path.exists()}));
        let rows = rows
            .iter()
            .map(|Row { key, value, from, note }| json!({"key": key, "value": value, "from": from, "note": note}));
        let report = json!({
            "folder": dir.to_string_lossy(),
            "files": files.collect::<Value>(),
            "trust": trust,
            "values": rows.collect::<Value>(),
            "problems": config.problems,
        });
        line(report)?;
        return Ok(ExitCode::SUCCESS);
    }
    line(format_args!("{:16}  {}", "asf's folder", dir.display()))?;
    for (kind, path) in &files {
        let state = match trust.filter(|_| *kind == "project config") {
            _ if !path.exists() => "(does not exist)",
            Some(Trust::Trusted) => "(trusted)",
            Some(Trust::Untrusted) => "(not trusted)",
            Some(Trust::Lapsed) => "(changed after you trusted it)",
            None => "",
        };
        line(format_args!("{kind:16}  {} {state}", path.display()))?;
    }
    line("")?;
    for Row { key, value, from, note } in &rows {
        let value = if value.is_null() { "the host's".to_owned() } else { value.to_string() };
        let note = note.as_ref().map(|note| format!(", {note}")).unwrap_or_default();
        line(format_args!("{:44}  # {from}{note}", format!("{key} = {value}")))?;
    }
    config.problems.iter().for_each(warn);
    Ok(ExitCode::SUCCESS)
}

pub fn limit_rows(limits: Limits) -> [(&'static str, Option<usize>); 4] {
    let Limits { budget, max_skills, hint_chars, listing_chars } = limits;
    [("budget", budget), ("max_skills", max_skills), ("hint_chars", hint_chars), ("listing_chars", listing_chars)]
}

fn files(config: &Config, project_file: &Path) -> Vec<(&'static str, PathBuf)> {
    let lockfile = |kind, file: &ConfigFile| Some((kind, file.lockfile_path())).filter(|(_, path)| path.exists());
    let files = [
        Some(("user config", config.user.path.clone())),
        lockfile("user lockfile", &config.user),
        Some(("project config", project_file.to_owned())),
        config.project.as_ref().and_then(|project| lockfile("project lockfile", &project.file)),
    ];
    files.into_iter().flatten().collect()
}

fn rows(config: &Config) -> Vec<Row> {
    let Config { settings, user, project, .. } = config;
    let unset = ConfigFile::default();
    let of_project = project.as_ref().map_or(&unset, |project| &project.file);
    let in_force = json!(settings);
    let written = single_values(user).into_iter().zip(single_values(of_project));
    let mut rows: Vec<Row> =
        written.map(|((key, users), (_, projects))| single_row(key, &in_force[key], &users, &projects)).collect();
    rows.extend(list_rows(user, None));
    rows.extend(project.iter().flat_map(|project| list_rows(&project.file, Some(project))));
    rows
}

/// The keys that take one value. Those that `file` does not set are null.
fn single_values(file: &ConfigFile) -> Vec<(&'static str, Value)> {
    let limits = limit_rows(file.limits).map(|(key, limit)| (key, json!(limit)));
    [&[("sensitivity", json!(file.sensitivity))][..], &limits, &[("usage", json!(file.usage))]].concat()
}

fn single_row(key: &str, in_force: &Value, users: &Value, projects: &Value) -> Row {
    let is_raised = projects.is_number() && projects != in_force;
    let from = if is_raised || !projects.is_null() && projects == in_force {
        "project"
    } else if users.is_null() {
        "default"
    } else {
        "user"
    };
    let note = is_raised.then(|| format!("raised from {projects} until `asf trust`"));
    Row { key: key.to_owned(), value: in_force.clone(), from, note }
}

fn list_rows(file: &ConfigFile, project: Option<&Project>) -> Vec<Row> {
    let from = if project.is_some() { "project" } else { "user" };
    let row = |key: &str, value: Value, note: Option<&str>| Row {
        key: key.to_owned(),
        value,
        from,
        note: note.map(str::to_owned),
    };
    let untrusted = project.filter(|project| project.trust != Trust::Trusted).map(|_| UNTRUSTED);
    let is_approved = |name: &&String| project.is_none_or(|project| project.approved_mutes.contains(name));
    let (muted, unsuggested): (Vec<&String>, Vec<&String>) = file.mute.iter().partition(is_approved);
    let source = |SourceEntry { location, skills }: &SourceEntry| {
        let value = if skills.is_empty() {
            json!(location.to_string())
        } else {
            json!({"source": location.to_string(), "skills": skills})
        };
        row("sources", json!([value]), untrusted.filter(|_| matches!(location, Location::Git(_))))
    };
    let mut rows: Vec<Row> = file.sources.iter().map(source).collect();
    rows.extend([
        row("pin", json!(file.pin), untrusted),
        row("mute", json!(muted), None),
        row("mute", json!(unsuggested), Some("stops only suggestions until `asf trust`")),
        row("ignore_rules", json!(file.ignore_rules), None),
    ]);
    rows.extend(
        file.triggers.iter().map(|(skill, phrases)| row(&format!("triggers.{skill}"), json!(phrases), untrusted)),
    );
    rows.retain(|row| row.value != json!([]));
    rows
}
