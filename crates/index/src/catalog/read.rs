//! Reads the files of a scan into a catalog, in parallel.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::decode::{self, NOT_UTF8};
use super::report::{Flaw, FlawKind, Report, Skip};
use super::scan::{Found, Kind, Scan, Source, kind_of, lowercase_name};
use super::skill::{Format, Origin, Skill};
use super::{identity, manifest_file, markdown};
use crate::error::{Error, Result};

/// Thirty times the largest SKILL.md seen in public repositories.
pub const MAX_MARKDOWN_BYTES: u64 = 8 << 20;
pub const MAX_JSON_BYTES: u64 = 256 << 20;

/// The names of a page that describes its folder, such as a category of skills.
const FOLDER_PAGES: &[&str] = &["_index", "about", "category", "description", "index", "overview"];

/// Skills with distinct ids, sorted by id, and a report on every other file.
#[derive(Debug, Default)]
pub struct Catalog {
    pub sources: Vec<Source>,
    pub skills: Vec<Skill>,
    pub report: Report,
}

/// What one file gave.
#[derive(Clone, Default)]
struct Parsed {
    skills: Vec<Skill>,
    report: Report,
    /// A Markdown file that is a note only if its neighbours are.
    may_be_prose: bool,
}

impl Catalog {
    /// Reads every file, calling `on_file` after each. One bad file never stops the others, but a
    /// required source that yields nothing is an error. The `given` skills join those of the files.
    pub fn read(scan: Scan, given: Vec<Skill>, on_file: &(dyn Fn() + Sync)) -> Result<Self> {
        let (mut skills, report) = read_files(&scan, on_file);
        let with_skills: HashSet<usize> = skills.iter().map(|skill| skill.source).collect();
        if let Some((_, source)) =
            scan.sources.iter().enumerate().find(|(at, source)| !source.optional && !with_skills.contains(at))
        {
            return Err(empty_source(&source.path, &report));
        }
        skills.extend(given.into_iter().map(|skill| Skill { source: scan.sources.len(), ..skill }));
        Ok(Self::new(scan.sources, skills, report))
    }

    /// Makes the ids of `skills` unique. Earlier skills take precedence.
    pub fn new(sources: Vec<Source>, skills: Vec<Skill>, mut report: Report) -> Self {
        report.drop_repeats();
        let skills = identity::make_unique(skills, &sources, &mut report);
        Self { sources, skills, report }
    }
}

/// The skills of every file in the scan's order, before copies and clashes of id are resolved.
pub fn read_files(scan: &Scan, on_file: &(dyn Fn() + Sync)) -> (Vec<Skill>, Report) {
    let parsed: Vec<Parsed> = read_each_once(&scan.files, on_file);
    let mut report = scan.report.clone();
    let vaults = Vaults::new(&parsed);
    let is_prose = |file: &Parsed| file.may_be_prose && !file.skills.iter().all(|note| vaults.holds(note));
    let prose: Vec<bool> = parsed.iter().map(is_prose).collect();
    let mut skills = Vec::with_capacity(parsed.len());
    for ((file, found), is_prose) in parsed.into_iter().zip(&scan.files).zip(prose) {
        if is_prose {
            report.skip(&found.path, Skip::NotASkill, "a document beside skills; name it as a source to index it");
        } else {
            skills.extend(file.skills);
            report.append(file.report);
        }
    }
    (skills, report)
}

/// Sources may overlap, and hosts link to one another's folders. `on_file` is called after each read.
fn read_each_once(files: &[Found], on_file: &(dyn Fn() + Sync)) -> Vec<Parsed> {
    // The names of the file and of its folder decide the id, so they are part of the key as they are written.
    let key = |file: &Found| {
        let folder = file.path.parent().unwrap_or(&file.path);
        let names: PathBuf = file.path.iter().rev().take(2).collect();
        (folder.canonicalize().unwrap_or_else(|_| folder.to_owned()), names, file.kind, file.is_named)
    };
    let keys: Vec<_> = files.par_iter().map(key).collect();
    let mut first_with = HashMap::default();
    let firsts: Vec<usize> = keys.iter().enumerate().map(|(at, key)| *first_with.entry(key).or_insert(at)).collect();
    let read = |(at, file): (usize, &Found)| (firsts[at] == at).then(|| read_file(file)).inspect(|_| on_file());
    let mut parsed: Vec<Parsed> = files.par_iter().enumerate().map(read).map(Option::unwrap_or_default).collect();
    for (at, &first) in firsts.iter().enumerate().filter(|&(at, &first)| first != at) {
        parsed[at] = parsed[first].clone().found_as(&files[at]);
    }
    parsed
}

impl Parsed {
    fn found_as(mut self, file: &Found) -> Self {
        self.skills.iter_mut().for_each(|skill| (skill.source, skill.path) = (file.source, file.path.clone()));
        self.report.skipped.iter_mut().for_each(|skipped| skipped.path.clone_from(&file.path));
        self.report.warnings.iter_mut().for_each(|warning| warning.path.clone_from(&file.path));
        self
    }
}

fn read_file(file: &Found) -> Parsed {
    let mut parsed = Parsed::default();
    let (path, report) = (&file.path, &mut parsed.report);
    let decoded = decode::read(path, if file.kind == Kind::Json { MAX_JSON_BYTES } else { MAX_MARKDOWN_BYTES });
    let first_bad_line = decoded.as_ref().ok().and_then(|decoded| decoded.first_bad_line);
    match decoded.map(|decoded| decoded.text) {
        Err(error) => report.skip(path, Skip::Unreadable, error),
        Ok(text) if text.contains('\0') && !text.starts_with("---\n") => {
            report.skip(path, Skip::Unreadable, "a binary file, or UTF-16 without a byte order mark; save it as UTF-8");
        }
        Ok(text) if text.trim().is_empty() => {
            let reason = if file.kind == Kind::SkillFile { Skip::Invalid } else { Skip::NotASkill };
            report.skip(path, reason, "the file is empty");
        }
        Ok(text) if file.kind != Kind::Json && !file.is_named && links_to_other_kind(path, &text) => {
            report.skip(path, Skip::Invalid, "a link to a file that is not Markdown; fix or remove it");
        }
        Ok(text) if text.starts_with("---\n# Written by asf install.\n") => {
            report.skip(path, Skip::NotASkill, "asf's own search command");
        }
        Ok(text) => match file.kind {
            Kind::SkillFile => parsed.skills.push(markdown::read_skill(path, &text, report)),
            Kind::Json if file.is_named => parsed.skills = manifest_file::read_named(path, &text, report),
            Kind::Json => parsed.skills = manifest_file::read_found(path, &text, report),
            Kind::Prompt => parsed.skills.push(markdown::read_prompt(path, &text, report)),
            Kind::Note => {
                let note = markdown::read_note(path, &text, report);
                // Subagents and slash commands have descriptions too.
                let is_for_a_host =
                    path.parent().is_some_and(|folder| folder.ends_with("agents") || folder.ends_with("commands"));
                let stem = path.file_stem().unwrap_or_default();
                let is_about_its_folder = FOLDER_PAGES.iter().any(|page| stem.eq_ignore_ascii_case(page));
                parsed.may_be_prose = !file.is_named && (!note.is_described || is_for_a_host || is_about_its_folder);
                parsed.skills.push(note.skill);
            }
        },
    }
    if let Some(line) = first_bad_line.filter(|_| !parsed.skills.is_empty()) {
        parsed.report.warn(path, [Flaw { line, rule: FlawKind::UnknownEncoding, message: NOT_UTF8.to_owned() }]);
    }
    for skill in &mut parsed.skills {
        skill.source = file.source;
    }
    parsed
}

/// A stranger's repository could otherwise link a SKILL.md to the user's keys, and have them shown to a model.
/// A store may name files by their hash, so a file with frontmatter is accepted whatever its name.
fn links_to_other_kind(path: &Path, text: &str) -> bool {
    let is_markdown = |real: PathBuf| kind_of(&lowercase_name(&real)).is_some_and(|kind| kind != Kind::Json);
    !text.trim_start().starts_with("---\n") && path.is_symlink() && !path.canonicalize().is_ok_and(is_markdown)
}

/// Tells notes from the ordinary documents of a repository of skills.
struct Vaults<'a> {
    sources_with_skills: HashSet<usize>,
    folders_with_wikilinks: HashSet<&'a Path>,
}

impl<'a> Vaults<'a> {
    fn new(parsed: &'a [Parsed]) -> Self {
        let (notes, skills): (Vec<&Skill>, Vec<&Skill>) = parsed
            .iter()
            .flat_map(|file| &file.skills)
            .partition(|skill| matches!(skill.format, Format::Note | Format::Map));
        let has_wikilink =
            |note: &&Skill| note.links.iter().any(|link| link.origin == Origin::Linked && link.sentence.contains("[["));
        Self {
            sources_with_skills: skills.iter().map(|skill| skill.source).collect(),
            folders_with_wikilinks: notes
                .into_iter()
                .filter(has_wikilink)
                .filter_map(|note| note.path.parent())
                .collect(),
        }
    }

    fn holds(&self, note: &Skill) -> bool {
        !self.sources_with_skills.contains(&note.source)
            || note.path.parent().is_some_and(|folder| self.folders_with_wikilinks.contains(folder))
    }
}

pub fn empty_source(path: &Path, report: &Report) -> Error {
    let within = report.skipped.iter().filter(|skipped| skipped.path.starts_with(path));
    let detail = match within.min_by_key(|skipped| skipped.reason) {
        Some(skipped) if skipped.path == path => skipped.detail.clone(),
        Some(skipped) if skipped.reason.is_problem() => skipped.to_string(),
        _ => "it should hold SKILL.md folders, JSON manifests or Markdown notes".to_owned(),
    };
    Error::EmptySource { path: path.to_owned(), detail }
}
