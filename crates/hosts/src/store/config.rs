//! The user's config file, and a project's override of it.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use asf_core::catalog::Source;
use asf_core::catalog::decode::read_text;
use asf_core::route::{Query, Sensitivity};
use asf_core::text::line_at;
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Serialize};
use toml_edit::{Document, Item};

use super::location::{config_file, expand_tilde, up_to_repository};
use super::recipe::Shelf;

const FORMAT: usize = 1;
const PROJECT_FILE: &str = ".asf.toml";
const MAX_BYTES: u64 = 1 << 20;

/// What shapes each answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub sensitivity: Sensitivity,
    pub budget: usize,
    pub max_skills: usize,
    pub hint_chars: usize,
    pub pin: Vec<String>,
    pub mute: Vec<String>,
}

/// Both files as one. A key that cannot be used is left out and named in `problems`.
#[derive(Debug, Clone, Default)]
pub struct Config {
    pub settings: Settings,
    pub sources: Vec<Shelf>,
    pub project_sources: Vec<Shelf>,
    pub triggers: BTreeMap<String, Vec<String>>,
    pub problems: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Author {
    User,
    Project,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sensitivity: Sensitivity::default(),
            budget: Query::DEFAULT_BUDGET,
            max_skills: Query::DEFAULT_MAX_SKILLS,
            hint_chars: 2500,
            pin: Vec::new(),
            mute: Vec::new(),
        }
    }
}

impl Settings {
    /// A search for `task` within these limits.
    pub fn search<'a>(&'a self, task: &'a str) -> Query<'a> {
        Query::new(task).budget(self.budget).max_skills(self.max_skills).muted(&self.mute)
    }

    /// What a hook asks about `task`.
    pub fn prompt<'a>(&'a self, task: &'a str) -> Query<'a> {
        self.search(task).sensitivity(self.sensitivity).pinned(&self.pin)
    }
}

impl Config {
    /// The config of the user whose asf folder is `dir`.
    pub fn of_user(dir: &Path) -> Self {
        let mut config = Self::default();
        config.read(&config_file(dir), Author::User);
        config
    }

    /// With the override nearest to the folder `project`, if there is one.
    pub fn in_project(mut self, project: &Path) -> Self {
        if let Some(file) = up_to_repository(project).map(|folder| folder.join(PROJECT_FILE)).find(|file| file.exists())
        {
            self.read(&file, Author::Project);
        }
        self
    }

    fn read(&mut self, file: &Path, author: Author) {
        let text = match read_text(file, MAX_BYTES) {
            Ok(text) => text,
            Err(error) if error.kind() == ErrorKind::NotFound => return,
            Err(error) => return self.problems.push(format!("{}: {error}", file.display())),
        };
        let located = |span: Option<std::ops::Range<usize>>, problem: &str| {
            format!("{}:{}: {problem}", file.display(), line_at(&text, span.unwrap_or_default().start))
        };
        let document = match Document::parse(text.as_str()) {
            Ok(document) => document,
            Err(error) => {
                let problem = format!("{}; the file is ignored until it is valid TOML", error.message());
                return self.problems.push(located(error.span(), &problem));
            }
        };
        for (key, item) in document.iter() {
            if let Err(problem) = self.set(key, item, file.parent().unwrap_or(file), author) {
                let span = document.key(key).and_then(toml_edit::Key::span);
                self.problems.push(located(span, &format!("`{key}` {problem}")));
            }
        }
    }

    fn set(&mut self, key: &str, item: &Item, folder: &Path, author: Author) -> Result<(), String> {
        match key.to_lowercase().replace('-', "_").as_str() {
            "format" if number(item)? > FORMAT => return Err(format!("is above {FORMAT}; upgrade asf")),
            "format" => {}
            "pin" | "triggers" if author == Author::Project => {
                return Err("is ignored in a project's file; move it to your own config file".to_owned());
            }
            "sensitivity" => {
                self.settings.sensitivity = word(item).ok_or("must be \"quiet\", \"normal\" or \"eager\"")?
            }
            "budget" => self.settings.budget = number(item)?,
            "max_skills" => self.settings.max_skills = number(item)?,
            "hint_chars" => self.settings.hint_chars = number(item)?,
            "pin" => self.settings.pin = strings(item)?,
            "mute" => self.settings.mute.extend(strings(item)?),
            "triggers" => {
                for (skill, phrases) in item.as_table_like().ok_or("must be a table of skills and phrases")?.iter() {
                    self.triggers.insert(skill.to_owned(), strings(phrases)?);
                }
            }
            "sources" => {
                let paths = strings(item)?.into_iter().map(|path| folder.join(expand_tilde(path.as_ref())));
                let outcomes: Vec<_> = paths.map(|path| self.add_source(path, folder, author)).collect();
                return outcomes.into_iter().collect();
            }
            _ => {
                let keys = "sources, pin, mute, triggers, sensitivity, budget, max_skills and hint_chars";
                return Err(format!("is not a setting; there are {keys}"));
            }
        }
        Ok(())
    }

    fn add_source(&mut self, path: PathBuf, folder: &Path, author: Author) -> Result<(), String> {
        let real = |path: &Path| fs::canonicalize(path).map_err(|error| format!("names {}: {error}", path.display()));
        let real_path = real(&path)?;
        let shelf = Shelf::from(Source { optional: true, ..Source::new(&path) });
        if author == Author::User {
            self.sources.push(shelf);
            return Ok(());
        }
        let project = real(folder)?;
        if !real_path.starts_with(&project) {
            return Err(format!("names {}, which is outside the project and so ignored", path.display()));
        }
        self.project_sources.push(Shelf { within: Some(project), ..shelf });
        Ok(())
    }
}

fn number(item: &Item) -> Result<usize, &'static str> {
    let number = item.as_integer().or_else(|| item.as_str()?.trim().parse().ok());
    number.and_then(|number| number.try_into().ok()).ok_or("must be a whole number, zero or more")
}

fn word<Choice: DeserializeOwned>(item: &Item) -> Option<Choice> {
    let word = item.as_str()?.trim().to_lowercase();
    Choice::deserialize(IntoDeserializer::<serde::de::value::Error>::into_deserializer(word)).ok()
}

/// A list of strings, or one string.
fn strings(item: &Item) -> Result<Vec<String>, &'static str> {
    let texts = match item.as_array() {
        Some(array) => array.iter().map(|value| value.as_str().map(str::to_owned)).collect(),
        None => item.as_str().map(|text| vec![text.to_owned()]),
    };
    texts.ok_or("must be a list of strings")
}
