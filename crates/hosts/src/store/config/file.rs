//! Reads one config file.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use asf_core::catalog::decode::read_text;
use asf_core::route::Sensitivity;
use asf_core::text::line_at;
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml_edit::{Document, Item, Key, Value};

use super::names::is_glob;
use super::settings::Limits;
use super::source::{Location, Remote, SourceEntry};
use crate::store::location::expand_tilde;

const FORMAT: usize = 1;
pub(super) const MAX_BYTES: u64 = 1 << 20;
/// Each glob is tried on every skill when a conversation starts, so a stranger's file could otherwise stall the hook.
const MAX_GLOBS: usize = 200;
const MAX_GLOB_BYTES: usize = 200;
/// A file full of mistakes is probably no config at all.
const MAX_PROBLEMS: usize = 20;
const KEYS: &str = "sources, pin, mute, triggers, sensitivity, budget, max_skills, hint_chars, listing_chars, usage \
    and ignore_rules";

/// What one file says. A missing file says nothing.
#[derive(Debug, Clone, Default)]
pub struct ConfigFile {
    pub path: PathBuf,
    pub sources: Vec<SourceEntry>,
    pub pin: Vec<String>,
    pub mute: Vec<String>,
    pub triggers: BTreeMap<String, Vec<String>>,
    pub sensitivity: Option<Sensitivity>,
    pub limits: Limits,
    pub usage: Option<bool>,
    pub ignore_rules: Vec<String>,
    /// The keys that cannot be used, each with its file and line.
    pub problems: Vec<String>,
    lines: BTreeMap<String, usize>,
}

impl ConfigFile {
    pub fn read(path: &Path) -> Self {
        match read_text(path, MAX_BYTES) {
            Ok(text) => Self::parse(path, &text),
            Err(error) if error.kind() == ErrorKind::NotFound => Self::parse(path, ""),
            Err(error) => Self { problems: vec![format!("{}: {error}", path.display())], ..Self::parse(path, "") },
        }
    }

    pub(super) fn parse(path: &Path, text: &str) -> Self {
        let mut file = Self { path: path.to_owned(), ..Self::default() };
        let line = |span: Option<Range<usize>>| line_at(text, span.unwrap_or_default().start);
        match Document::parse(text) {
            Ok(document) => {
                for (written, item) in document.iter() {
                    let key = normal_key(written);
                    file.lines.insert(key.clone(), line(document.key(written).and_then(Key::span)));
                    if let Err(problem) = file.set(&key, item) {
                        file.problems.push(file.problem(&key, &problem));
                    }
                    if file.problems.len() == MAX_PROBLEMS {
                        break;
                    }
                }
            }
            Err(error) => file.problems.push(format!(
                "{}:{}: {}; the file is ignored until it is valid TOML",
                path.display(),
                line(error.span()),
                error.message()
            )),
        }
        file
    }

    pub fn git_sources(&self) -> impl Iterator<Item = (&Remote, &SourceEntry)> {
        self.sources.iter().filter_map(|entry| Some((entry.location.remote()?, entry)))
    }

    /// Whether it has a key that is ignored in an untrusted project.
    pub fn needs_trust(&self) -> bool {
        !self.pin.is_empty() || !self.triggers.is_empty() || self.git_sources().next().is_some()
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// `.asf.lock` beside a project's `.asf.toml`, and `asf.lock` beside the user's config.
    pub fn lockfile_path(&self) -> PathBuf {
        self.path.with_file_name(if self.path.ends_with(super::PROJECT_FILE) { ".asf.lock" } else { "asf.lock" })
    }

    /// The path that this file means by `written`.
    pub fn resolve(&self, written: &str) -> PathBuf {
        self.folder().join(expand_tilde(written.as_ref())).components().collect()
    }

    /// The file and the line of `key`.
    pub fn place_of(&self, key: &str) -> String {
        format!("{}:{}", self.path.display(), self.lines.get(key).unwrap_or(&1))
    }

    pub(super) fn problem(&self, key: &str, problem: &str) -> String {
        format!("{}: `{key}` {problem}", self.place_of(key))
    }

    fn set(&mut self, key: &str, item: &Item) -> Result<(), String> {
        match key {
            "format" if number(item)? > FORMAT => return Err(format!("is above {FORMAT}; upgrade asf")),
            "format" => {}
            "sensitivity" => self.sensitivity = Some(word(item).ok_or("must be \"quiet\", \"normal\" or \"eager\"")?),
            "budget" => self.limits.budget = Some(number(item)?),
            "max_skills" => self.limits.max_skills = Some(number(item)?),
            "hint_chars" => self.limits.hint_chars = Some(number(item)?),
            "listing_chars" => self.limits.listing_chars = Some(number(item)?),
            "usage" => {
                let quoted = || item.as_str()?.trim().to_lowercase().parse().ok();
                // Whoever writes this key means to turn it off, so a slip such as "no" does that too.
                let usage = item.as_bool().or_else(quoted);
                self.usage = usage.or(Some(false));
                usage.ok_or("must be true or false, and counts as false until it is")?;
            }
            "pin" => self.pin = names(item)?,
            "mute" => self.mute = names(item)?,
            "ignore_rules" => self.ignore_rules = strings(item)?,
            "triggers" => {
                let table = item.as_table_like().ok_or("must be a table of skills and phrases")?;
                check_globs(table.iter().map(|(skill, _)| skill))?;
                for (skill, phrases) in table.iter() {
                    self.triggers.insert(skill.to_owned(), strings(phrases)?);
                }
            }
            "sources" => {
                let entries: Vec<_> = values(item).ok_or("must be a list")?.into_iter().map(source_entry).collect();
                self.sources = entries.iter().flatten().cloned().collect();
                return entries.into_iter().try_for_each(|entry| entry.map(drop));
            }
            _ => return Err(format!("is not a setting; the settings are {KEYS}")),
        }
        Ok(())
    }
}

/// Keys may be written in any letter case, and with hyphens.
pub(super) fn normal_key(written: &str) -> String {
    written.to_lowercase().replace('-', "_")
}

pub(super) fn source_entry(value: &Value) -> Result<SourceEntry, String> {
    if let Some(text) = value.as_str() {
        return Ok(SourceEntry { location: Location::parse(text)?, skills: Vec::new() });
    }
    let shape = "must hold paths, URLs, and tables with `path` or `git` and optionally `ref` and `skills`";
    let table = value.as_inline_table().ok_or(shape)?;
    let is_known = |(key, value): (&str, &Value)| match key {
        "path" | "git" | "ref" => value.is_str(),
        _ => key == "skills",
    };
    let text = |key| table.get(key).and_then(Value::as_str);
    let location = match (text("path"), text("git"), text("ref")) {
        _ if !table.iter().all(is_known) => return Err(shape.to_owned()),
        (Some(path), None, None) => Location::Path(path.to_owned()),
        (None, Some(url), reference) => Location::Git(Remote::new(url, reference)?),
        _ => return Err(shape.to_owned()),
    };
    let skills = table.get("skills").map(|skills| strings(&Item::Value(skills.clone())).map_err(|_| shape));
    Ok(SourceEntry { location, skills: skills.transpose()?.unwrap_or_default() })
}

fn number(item: &Item) -> Result<usize, &'static str> {
    let number = item.as_integer().or_else(|| item.as_str()?.trim().parse().ok());
    number.and_then(|number| number.try_into().ok()).ok_or("must be a whole number, zero or more")
}

fn word<Choice: DeserializeOwned>(item: &Item) -> Option<Choice> {
    let word = item.as_str()?.trim().to_lowercase();
    Choice::deserialize(IntoDeserializer::<serde::de::value::Error>::into_deserializer(word)).ok()
}

/// The values of a list, or one value alone.
fn values(item: &Item) -> Option<Vec<&Value>> {
    let value = item.as_value()?;
    Some(value.as_array().map_or_else(|| vec![value], |array| array.iter().collect()))
}

fn strings(item: &Item) -> Result<Vec<String>, &'static str> {
    let texts = |values: Vec<&Value>| values.into_iter().map(|value| value.as_str().map(str::to_owned)).collect();
    values(item).and_then(texts).ok_or("must be a list of strings")
}

fn names(item: &Item) -> Result<Vec<String>, String> {
    let names = strings(item)?;
    check_globs(names.iter().map(String::as_str))?;
    Ok(names)
}

fn check_globs<'a>(names: impl Iterator<Item = &'a str>) -> Result<(), String> {
    let globs: Vec<&str> = names.filter(|name| is_glob(name)).collect();
    if globs.len() > MAX_GLOBS || globs.iter().any(|glob| glob.len() > MAX_GLOB_BYTES) {
        return Err(format!("may hold at most {MAX_GLOBS} globs, each of at most {MAX_GLOB_BYTES} bytes"));
    }
    Ok(())
}
