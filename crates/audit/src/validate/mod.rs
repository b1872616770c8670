//! The rules of `asf validate`. Each module holds one family.

mod attacks;
mod chains;
mod descriptions;
mod files;
mod plugins;
mod reading;
mod safety;
mod schema;
mod specification;
mod versions;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use asf_core::catalog::read::{empty_source, read_files};
use asf_core::catalog::resolve::Resolver;
use asf_core::catalog::{Catalog, Format, Layout, Scan, Skill, Source};
use asf_core::error::Result;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

pub use self::chains::dangling;
pub use self::plugins::scanned as scanned_extras;
pub use self::safety::safety_findings;
pub use self::versions::unmet_version;
use super::corpus::Corpus;
use super::finding::Finding;
use super::scope::{Loaded, Scope};

pub struct Validation {
    pub skills: usize,
    /// In the order of files and lines.
    pub findings: Vec<Finding>,
}

pub fn validate(scope: Scope) -> Result<Validation> {
    let Loaded { catalog, extras, .. } = match scope {
        Scope::Paths(paths) => read(&paths)?,
        Scope::Loaded(loaded) => loaded,
    };
    let corpus = Corpus::new(catalog, &HashMap::default());
    let (neighbours, named): (Vec<&Skill>, Vec<&Skill>) =
        corpus.skills().iter().partition(|skill| skill.source == NEIGHBOUR);
    let neighbours: HashSet<&Path> = neighbours.iter().map(|skill| skill.path.as_path()).collect();
    let mut findings = check(&corpus, &extras);
    findings.retain(|finding| !neighbours.contains(Path::new(&finding.path)));
    findings.sort_by(Finding::by_place);
    Ok(Validation { skills: named.len(), findings })
}

/// Reads everything in `paths`. A skill or file that is named alone may depend on those beside it.
fn read(paths: &[PathBuf]) -> Result<Loaded> {
    let scan = Scan::new(&paths.iter().map(Source::new).collect::<Vec<_>>())?;
    let (mut skills, mut report) = read_files(&scan, &|| ());
    let extras = plugins::scanned(&report, &scan.sources);
    let with_skills: HashSet<usize> = skills.iter().map(|skill| skill.source).collect();
    for (_, source) in scan.sources.iter().enumerate().filter(|(at, _)| !with_skills.contains(at)) {
        let broken = report.skipped.iter().filter(|file| file.reason.is_problem()).map(|file| &file.path);
        if !broken.chain(&extras).any(|path| path.starts_with(&source.path)) {
            return Err(empty_source(&source.path, &report));
        }
    }
    // Paths that overlap, as `skills skills/a` do, give a file twice.
    let mut first_source = HashMap::default();
    skills.retain(|skill| *first_source.entry(skill.path.clone()).or_insert(skill.source) == skill.source);
    report.warnings.sort_by(|a, b| (&a.path, a.line, &a.message).cmp(&(&b.path, b.line, &b.message)));
    report.warnings.dedup();

    skills.extend(neighbours(&scan, &skills)?);
    Ok(Loaded { catalog: Catalog::new(scan.sources, skills, report), extras, ..Loaded::default() })
}

/// The source of a skill that is read only so that links to it resolve.
const NEIGHBOUR: usize = usize::MAX;

/// The name of every rule, sorted.
pub fn rule_names() -> BTreeSet<&'static str> {
    let families = [
        attacks::RULES,
        chains::RULES,
        descriptions::RULES,
        files::RULES,
        reading::RULES,
        schema::RULES,
        specification::RULES,
        &[plugins::INVALID_PLUGIN, safety::UNCHECKED],
    ];
    families.into_iter().flatten().map(|rule| rule.name).collect()
}

/// Every rule on every skill, and on the files of [`Loaded::extras`].
pub fn check(corpus: &Corpus, extras: &BTreeSet<PathBuf>) -> Vec<Finding> {
    let resolver = Resolver::new(corpus.skills());
    let chains = chains::Chains::new(corpus, &resolver);
    let per_skill = corpus.subjects().filter(|subject| subject.skill.source != NEIGHBOUR).flat_map_iter(|subject| {
        let mut findings = chains.check(subject);
        findings.extend(descriptions::check(subject));
        if subject.skill.format == Format::Folder {
            findings.extend(specification::check(subject));
            findings.extend(safety::check_bundled(subject));
        }
        findings.extend(files::check(subject, corpus, &resolver));
        findings.extend(safety::check(subject));
        findings
    });
    let mut findings: Vec<Finding> = per_skill.collect();
    findings.extend(reading::check(corpus));
    findings.extend(schema::check_manifests(corpus));
    findings.extend(chains.cycles());
    // A command that a host loads is a skill here, and has been checked as one.
    let of_extras = extras.iter().flat_map(|path| plugins::check(path));
    // An extra may lie in another, or in a skill's folder.
    let mut seen: HashSet<_> = findings.iter().map(|it| (it.path.clone(), it.rule)).collect();
    let is_new = |it: &Finding| corpus.file(it.path.as_ref()).is_none() && seen.insert((it.path.clone(), it.rule));
    findings.extend(of_extras.filter(is_new));
    findings
}

/// The skills beside each source that is a single skill or file with relations.
fn neighbours(scan: &Scan, skills: &[Skill]) -> Result<Vec<Skill>> {
    let stands_alone = |skill: &&Skill| {
        let source = scan.sources[skill.source].path.as_path();
        skill.path == source || skill.format == Format::Folder && skill.path.parent() == Some(source)
    };
    let related = skills.iter().filter(stands_alone).filter(|skill| skill.relations().next().is_some());
    let mut places: Vec<_> = related.filter_map(place_of).collect();
    places.sort_unstable();
    places.dedup();
    let sources: Vec<Source> =
        places.into_iter().flat_map(|(folder, extension)| sources_in(folder, extension)).collect();
    let known: HashSet<&PathBuf> = skills.iter().map(|skill| &skill.path).collect();
    let mut scan = Scan::new(&sources)?;
    scan.files.retain(|file| !known.contains(&file.path));
    Ok(read_files(&scan, &|| ()).0.into_iter().map(|skill| Skill { source: NEIGHBOUR, ..skill }).collect())
}

/// The folder of a skill's siblings, and their extension unless they are folders.
fn place_of(skill: &Skill) -> Option<(&Path, Option<&std::ffi::OsStr>)> {
    if skill.format != Format::Folder {
        return Some((skill.path.parent()?, Some(skill.path.extension()?)));
    }
    let mut above = skill.path.ancestors().skip(2).take(3);
    Some((above.clone().find(|folder| folder.ends_with("skills")).or_else(|| above.next())?, None))
}

fn sources_in(folder: &Path, extension: Option<&std::ffi::OsStr>) -> Vec<Source> {
    let optional = |path: PathBuf, layout| Source { layout, optional: true, ..Source::new(path) };
    if extension.is_none() {
        let depth = if folder.ends_with("skills") { 3 } else { 1 };
        return vec![optional(folder.to_owned(), Layout::SkillFolders(depth))];
    }
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<PathBuf> = paths.filter(|path| path.extension() == extension && path.is_file()).collect();
    paths.sort_unstable();
    paths.into_iter().map(|path| optional(path, Layout::Anything)).collect()
}
