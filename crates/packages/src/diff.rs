//! How the skills of each source differ from those that it gave before.

use std::collections::{HashMap, HashSet};

use asf_core::catalog::Skill;
use asf_core::catalog::resolve::is_qualified_as;
use asf_hosts::store::config::{Draft, Location, LockedSkill, Package};

use crate::library::Library;
use crate::member::Outcome;
use crate::select::{Dependents, Selection};

pub struct SourceChanges {
    pub location: Location,
    /// Abbreviated; none for a local source, and for one that is new or gone.
    pub old_commit: Option<String>,
    pub new_commit: Option<String>,
    pub skills: Vec<Change>,
}

pub struct Change {
    pub id: String,
    pub kind: ChangeKind,
    /// The skills that depend on this one, directly or not. Not worked out for an added skill.
    pub dependents: Vec<String>,
}

pub enum ChangeKind {
    Added { version: Option<String>, description: String, needed_by: Option<String> },
    Changed { old_version: Option<String>, version: Option<String> },
    Removed { version: Option<String> },
}

/// The sources whose skills or commit change.
pub struct Diff {
    pub sources: Vec<SourceChanges>,
    /// The positions in the selection of the skills that are added or changed.
    pub incoming: HashSet<usize>,
}

struct Comparison<'a> {
    draft: &'a Draft,
    selection: &'a Selection,
    dependents: Dependents<'a>,
    diff: Diff,
}

impl Diff {
    /// Compares `outcomes` with the draft's file as it was opened.
    pub fn new(draft: &Draft, selection: &Selection, outcomes: &[Outcome<'_>]) -> Self {
        let diff = Self { sources: Vec::new(), incoming: HashSet::new() };
        let mut comparison = Comparison { draft, selection, dependents: selection.dependents(), diff };
        for Outcome { member, skills, package } in outcomes.iter().filter(|outcome| outcome.member.library.is_some()) {
            comparison.source(&member.entry.location, skills, package.as_ref());
        }
        for entry in &draft.original().sources {
            if !outcomes.iter().any(|outcome| is_same(&outcome.member.entry.location, &entry.location)) {
                comparison.source(&entry.location, &[], None);
            }
        }
        comparison.diff
    }
}

impl Comparison<'_> {
    fn source(&mut self, location: &Location, new: &[(usize, LockedSkill)], package: Option<&Package>) {
        let old_package = location.remote().and_then(|remote| self.draft.pinned(&remote.url));
        let old = old_package.map_or_else(|| earlier_local_skills(location, self.draft), |old| old.skills.clone());
        let skills = self.skills(&old, new);
        let [old_commit, new_commit] = [old_package, package].map(|package| Some(package?.short_commit().to_owned()));
        if !skills.is_empty() || old_commit != new_commit {
            self.diff.sources.push(SourceChanges { location: location.clone(), old_commit, new_commit, skills });
        }
    }

    fn skills(&mut self, old: &[LockedSkill], new: &[(usize, LockedSkill)]) -> Vec<Change> {
        // Two skills may have one id, so the path decides first. A skill whose path is gone may have moved.
        let mut in_place: HashMap<_, _> = old.iter().map(|skill| ((&skill.id, &skill.path), skill)).collect();
        let earlier: Vec<_> = new.iter().map(|(_, skill)| in_place.remove(&(&skill.id, &skill.path))).collect();
        let mut gone: Vec<&LockedSkill> = in_place.into_values().collect();
        gone.sort();
        let mut changes = Vec::new();
        for ((at, skill), earlier) in new.iter().zip(earlier) {
            let earlier = earlier.or_else(|| Some(gone.remove(gone.iter().position(|old| old.id == skill.id)?)));
            if earlier.is_some_and(|old| old.hash == skill.hash) {
                continue;
            }
            self.diff.incoming.insert(*at);
            changes.push(match earlier {
                Some(old) => {
                    let (old_version, version) = (old.version.clone(), skill.version.clone());
                    self.with_dependents(&skill.id, Some(*at), ChangeKind::Changed { old_version, version })
                }
                None => self.added(*at),
            });
        }
        for skill in gone {
            changes.push(self.with_dependents(&skill.id, None, ChangeKind::Removed { version: skill.version.clone() }));
        }
        changes
    }

    fn added(&self, at: usize) -> Change {
        let manifest = &self.selection.skills[at].manifest;
        let kind = ChangeKind::Added {
            version: manifest.version.clone(),
            description: manifest.description.clone(),
            needed_by: self.selection.taken[&at].map(|dependent| self.selection.skills[dependent].id().to_owned()),
        };
        Change { id: manifest.id.clone(), kind, dependents: Vec::new() }
    }

    fn with_dependents(&self, id: &str, at: Option<usize>, kind: ChangeKind) -> Change {
        Change { id: id.to_owned(), kind, dependents: self.dependents.of(id, at) }
    }
}

/// Whether the lockfile, or for a local source the config, counts these as one source.
fn is_same(a: &Location, b: &Location) -> bool {
    matches!((a, b), (Location::Git(a), Location::Git(b)) if a.url == b.url) || a == b
}

/// What a folder or a file gave before the draft was edited. It is not pinned, so that is read from it as it is now.
fn earlier_local_skills(location: &Location, draft: &Draft) -> Vec<LockedSkill> {
    let config = draft.original();
    let entry = config.sources.iter().find(|entry| entry.location == *location);
    let (Some(entry), Location::Path(written)) = (entry, location) else { return Vec::new() };
    let Ok(library) = Library::read(&config.resolve(written)) else { return Vec::new() };
    let is_taken = |skill: &&Skill| {
        entry.skills.is_empty() || entry.skills.iter().any(|id| id == skill.id() || is_qualified_as(skill, id))
    };
    library.skills.iter().filter(is_taken).map(|skill| library.describe(skill, String::new())).collect()
}
