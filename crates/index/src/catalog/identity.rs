//! Makes ids unique: copies count once, and a different skill with a taken id is qualified.

use std::hash::BuildHasher;
use std::path::Path;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::manifest::Manifest;
use super::report::{Flaw, FlawKind, Report, Skip};
use super::scan::Source;
use super::skill::{Format, Skill};
use crate::text::one_line;

/// Of the skills with one name, description and body, only this many can have copies.
const MAX_COMPARED: usize = 16;

/// Earlier skills take precedence. The result is sorted by id, which is how ties break everywhere else.
pub fn make_unique(skills: Vec<Skill>, sources: &[Source], report: &mut Report) -> Vec<Skill> {
    let mut skills = without_copies(skills, report);
    let mut taken: HashSet<String> = skills.iter().map(|skill| skill.id().to_owned()).collect();
    let mut first_source = HashMap::default();
    let mut clashes = HashMap::<String, usize>::default();
    for skill in &mut skills {
        let id = skill.id().to_owned();
        let Some(&rival_source) = first_source.get(&id) else {
            first_source.insert(id, skill.source);
            continue;
        };
        let source = sources.get(skill.source).filter(|_| rival_source != skill.source);
        let qualified = format!("{}:{id}", qualifier(skill, source));
        let attempts = clashes.entry(qualified.clone()).or_default();
        skill.manifest.id = loop {
            *attempts += 1;
            let candidate = if *attempts == 1 { qualified.clone() } else { format!("{qualified}-{attempts}") };
            if taken.insert(candidate.clone()) {
                break candidate;
            }
        };
        let message = format!("another skill has the id `{id}`, so this one is `{}`; rename one to choose", skill.id());
        report.warn(&skill.path, [Flaw { line: 1, rule: FlawKind::DuplicateId, message }]);
        skill.aliases.push(id);
    }
    skills.sort_unstable_by(|a, b| a.id().cmp(b.id()));
    skills
}

fn without_copies(skills: Vec<Skill>, report: &mut Report) -> Vec<Skill> {
    let mut kept: Vec<Skill> = Vec::with_capacity(skills.len());
    let mut by_content = HashMap::<u64, Vec<usize>>::default();
    let mut aliases = HashSet::default();
    for skill in skills {
        let manifest = &skill.manifest;
        let written_id = (skill.format == Format::Manifest).then_some(&manifest.id);
        let labels = (written_id, &manifest.name, &manifest.server, &manifest.version);
        let content = FixedState::default().hash_one((labels, &manifest.description, &skill.body));
        let alike = by_content.entry(content).or_default();
        if let Some(&original) = alike.iter().take(MAX_COMPARED).find(|&&at| is_copy(&kept[at], &skill)) {
            let first = &kept[original];
            // A file that two sources lead to is no copy.
            if first.path != skill.path || first.source == skill.source {
                let detail = format_args!("the same as `{}` in {}", first.id(), first.path.display());
                report.skip(&skill.path, Skip::Copy, detail);
            }
            let is_known = [&first.manifest.id, &first.manifest.name].contains(&&skill.manifest.id);
            if !is_known && aliases.insert((original, skill.manifest.id.clone())) {
                kept[original].aliases.push(skill.manifest.id);
            }
        } else {
            alike.push(kept.len());
            kept.push(skill);
        }
    }
    kept
}

/// A folder's id is its name, which is no part of the content.
fn is_copy(a: &Skill, b: &Skill) -> bool {
    let id = if b.format == Format::Manifest { b.id() } else { a.id() };
    a.body == b.body && a.manifest == Manifest { id: id.to_owned(), ..b.manifest.clone() }
}

/// The tool's server, else the nearest distinctive name in the path of its source, else of its file.
pub(super) fn qualifier(skill: &Skill, source: Option<&Source>) -> String {
    if let Some(server) = &skill.manifest.server {
        return server.clone();
    }
    let own_levels = match skill.format {
        Format::Manifest => 0,
        Format::Note | Format::Map => 1,
        Format::Folder => 2,
    };
    let (path, skipped) = source.map_or((&skill.path, own_levels), |source| (&source.path, 0));
    let distinctive = |place: &Path| {
        let name = one_line(place.file_stem()?.to_string_lossy().trim_start_matches('.'));
        (name != "skills" && name != skill.id()).then_some(name)
    };
    path.ancestors().skip(skipped).find_map(distinctive).unwrap_or_else(|| "other".to_owned())
}
