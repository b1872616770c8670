//! Works out what a changed config or a moved ref means for the lockfile, and then makes it so.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use asf_audit::{Finding, safety_findings, unmet_version};
use asf_core::catalog::Skill;
use asf_hosts::store::config::{
    ConfigFile, Draft, Location, LockedSkill, Lockfile, Package, Remote, SourceEntry, lock_configs,
};
use asf_hosts::store::{Durability, replace};

use crate::contents::relative;
use crate::library::{Library, location};
use crate::member::Member;
use crate::select::{Need, Selection};
use crate::store::{self, State};

/// What a plan may fetch.
#[derive(Clone, Copy)]
pub enum Fetch<'a> {
    /// It runs no git. A package that is not in place stays pinned as it is.
    Nothing,
    /// The pinned commits, and the refs that are not pinned yet.
    Needed,
    /// Also the latest commits of these sources.
    Latest(&'a [Remote]),
}

/// A change of one config file's sources. Until it is applied, it has touched nothing but a staging folder.
pub struct Plan {
    /// The sources whose skills or commit change.
    pub sources: Vec<SourceChanges>,
    /// The safety findings in the skills that come in.
    pub findings: Vec<Finding>,
    /// Prerequisites that are missing, or in the wrong version for a skill that nobody asked for by name.
    pub broken: Vec<String>,
    /// Files that are left out, and prerequisites that a teammate may lack.
    pub notes: Vec<String>,
    /// Unmet version ranges of requested skills. A plan that has any cannot be applied.
    conflicts: Vec<String>,
    dir: PathBuf,
    draft: Draft,
    members: Vec<Member>,
    lockfile: Lockfile,
}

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

impl Plan {
    /// `dir` is asf's folder, and `installed` holds the skills that are routed over now.
    pub fn new(dir: &Path, mut draft: Draft, fetch: Fetch<'_>, mut installed: Vec<Skill>) -> anyhow::Result<Self> {
        let (config, mut old_lockfile) = (draft.edited(), draft.lockfile().clone());
        // A leftover entry must not choose the commit of a source that is added now.
        old_lockfile
            .packages
            .retain(|package| draft.original().git_sources().any(|(remote, _)| remote.url == package.remote.url));
        let open = |entry| Member::open(dir, &config, entry, &old_lockfile, fetch);
        let mut members = config.sources.iter().map(open).collect::<anyhow::Result<Vec<_>>>()?;
        let own_folders = own_folders(dir, &draft);
        installed.retain(|skill| !own_folders.iter().any(|folder| skill.path.starts_with(folder)));

        let mut selection = select(&members, &installed)?;
        // What a source was not asked for is not on disk, so a prerequisite may take another fetch to find.
        let is_unfound = |need: &Need| {
            !selection.is_elsewhere(need.dependent) && need.provider.is_none_or(|at| selection.is_elsewhere(at))
        };
        if !matches!(fetch, Fetch::Nothing) && selection.needs.iter().any(is_unfound) {
            members.iter_mut().try_for_each(|member| member.complete(dir, &config))?;
            selection = select(&members, &installed)?;
        }

        let (mut sources, mut incoming, mut packages) = (Vec::new(), HashSet::new(), Vec::new());
        let differ = Differ { selection: &selection, dependents: &selection.dependents() };
        for (source, member) in members.iter().enumerate() {
            let old = earlier_skills(&member.entry.location, &draft);
            let new = member.lock(&selection, source)?;
            let package = member.package(new.iter().map(|(_, skill)| skill.clone()).collect());
            let skills = if member.library.is_some() { differ.changes(&old, &new, &mut incoming) } else { Vec::new() };
            sources.push(SourceChanges::new(&member.entry.location, &old_lockfile, package.as_ref(), skills));
            packages.extend(package);
        }
        let is_kept =
            |entry: &&SourceEntry| members.iter().any(|member| is_same(&member.entry.location, &entry.location));
        for SourceEntry { location, .. } in draft.original().sources.iter().filter(|entry| !is_kept(entry)) {
            let skills = differ.changes(&earlier_skills(location, &draft), &[], &mut incoming);
            sources.push(SourceChanges::new(location, &old_lockfile, None, skills));
        }
        sources.retain(|source| !source.skills.is_empty() || source.old_commit != source.new_commit);

        // A local source has no lockfile, so the config itself lists the prerequisites that are taken from it.
        for (source, Member { entry, library, .. }) in members.iter().enumerate() {
            if matches!(entry.location, Location::Path(_)) && !entry.skills.is_empty() && library.is_some() {
                let mut skills: Vec<String> =
                    selection.taken_from(source).map(|(_, skill)| skill.id().to_owned()).collect();
                skills.sort();
                skills.dedup();
                draft.set_source(Some(entry), &SourceEntry { skills, ..entry.clone() })?;
            }
        }
        let mut plan = Self {
            sources,
            findings: findings(&members, &selection, &incoming),
            conflicts: Vec::new(),
            broken: Vec::new(),
            notes: Vec::new(),
            dir: dir.to_owned(),
            draft,
            members,
            lockfile: Lockfile::new(packages),
        };
        plan.check_needs(&selection, &incoming);
        let is_touched = |source: &usize| selection.taken_from(*source).any(|(at, _)| incoming.contains(&at));
        let left_out =
            (0..plan.members.len()).filter(is_touched).flat_map(|at| plan.members[at].left_out(&selection, at));
        plan.notes.extend(left_out.collect::<Vec<_>>());
        Ok(plan)
    }

    pub fn config(&self) -> &ConfigFile {
        self.draft.original()
    }

    pub fn ensure_no_conflicts(&self) -> anyhow::Result<()> {
        ensure!(self.conflicts.is_empty(), "{}; nothing was changed", self.conflicts.join("\n"));
        Ok(())
    }

    /// Returns the files that it wrote or removed. The packages come first and the config last, so that nothing
    /// ever names what is not there yet.
    pub fn apply(self) -> anyhow::Result<Vec<PathBuf>> {
        self.ensure_no_conflicts()?;
        let lock = lock_configs(&self.dir);
        self.draft.ensure_current()?;
        for member in &self.members {
            if let (Location::Git(remote), Some(library)) = (&member.entry.location, &member.library)
                && let Some(package) = self.lockfile.package(&remote.url)
                && store::state(&self.dir, package) != State::Intact
            {
                store::place(&self.dir, &library.root, package)?;
            }
        }
        let (path, old) = (self.config().lockfile_path(), self.draft.lockfile());
        if self.lockfile != *old {
            write_lockfile(&path, &self.lockfile)?;
        }
        if let Err(error) = self.draft.save(&self.lockfile) {
            if self.lockfile != *old && ConfigFile::read(&self.config().path).sources == self.config().sources {
                _ = write_lockfile(&path, old);
            }
            return Err(error);
        }
        drop(lock);
        store::collect_garbage(&self.dir);
        let config = self.draft.is_edited().then(|| self.config().path.clone());
        Ok(config.into_iter().chain((self.lockfile != *old).then_some(path)).collect())
    }

    /// Only what this plan touches is reported, so an old fault elsewhere does not block it.
    fn check_needs(&mut self, selection: &Selection, incoming: &HashSet<usize>) {
        for &Need { dependent, ref link, provider } in &selection.needs {
            if !incoming.contains(&dependent) && !provider.is_some_and(|at| incoming.contains(&at)) {
                continue;
            }
            let need = format!("`{}` needs `{}`", selection.skills[dependent].id(), link.target);
            let Some(provider) = provider else {
                self.broken.push(format!("{need}, which no source has; add one that does"));
                continue;
            };
            let (needed, member) = (&selection.skills[provider], self.members.get(selection.skills[dependent].source));
            if let Some(reason) = link.name_and_range().1.and_then(|range| unmet_version(range, needed)) {
                let is_chosen = member.is_some_and(|member| !member.entry.skills.is_empty());
                (if is_chosen { &mut self.conflicts } else { &mut self.broken }).push(format!("{need}, but {reason}"));
            } else if self.draft.is_project()
                && selection.is_elsewhere(provider)
                && !needed.path.starts_with(self.config().folder())
            {
                self.notes.push(format!("{need}, which you have but the project does not, so a teammate may lack it"));
            }
        }
    }
}

impl SourceChanges {
    fn new(location: &Location, old_lockfile: &Lockfile, package: Option<&Package>, skills: Vec<Change>) -> Self {
        let old = location.remote().and_then(|remote| old_lockfile.package(&remote.url));
        let [old_commit, new_commit] = [old, package].map(|package| Some(package?.short_commit().to_owned()));
        Self { location: location.clone(), old_commit, new_commit, skills }
    }
}

struct Differ<'a> {
    selection: &'a Selection,
    dependents: &'a dyn Fn(&str) -> Vec<String>,
}

impl Differ<'_> {
    /// How the skills of one source change. Those that are added or changed also go into `incoming`.
    fn changes(&self, old: &[LockedSkill], new: &[(usize, LockedSkill)], incoming: &mut HashSet<usize>) -> Vec<Change> {
        let unchanged: HashSet<(&str, &str)> = old.iter().map(|skill| (&*skill.id, &*skill.hash)).collect();
        let old: BTreeMap<&str, &LockedSkill> = old.iter().map(|skill| (&*skill.id, skill)).collect();
        let mut changes = Vec::new();
        for (at, LockedSkill { id, version, .. }) in
            new.iter().filter(|(_, skill)| !unchanged.contains(&(&skill.id, &skill.hash)))
        {
            incoming.insert(*at);
            let (id, version, skills) = (id.clone(), version.clone(), &self.selection.skills);
            changes.push(match old.get(&*id) {
                Some(old) => self.change(id, ChangeKind::Changed { old_version: old.version.clone(), version }),
                None => {
                    let needed_by = self.selection.taken[at].map(|dependent| skills[dependent].id().to_owned());
                    let description = skills[*at].manifest.description.clone();
                    Change { id, kind: ChangeKind::Added { version, description, needed_by }, dependents: Vec::new() }
                }
            });
        }
        let kept: HashSet<&str> = new.iter().map(|(_, skill)| &*skill.id).collect();
        let removed = old.values().filter(|skill| !kept.contains(&*skill.id));
        changes.extend(
            removed.map(|skill| self.change(skill.id.clone(), ChangeKind::Removed { version: skill.version.clone() })),
        );
        changes
    }

    fn change(&self, id: String, kind: ChangeKind) -> Change {
        Change { dependents: (self.dependents)(&id), id, kind }
    }
}

fn select(members: &[Member], installed: &[Skill]) -> anyhow::Result<Selection> {
    let offers: Vec<_> = members
        .iter()
        .map(|member| member.library.as_ref().map(|library| (&member.entry, &library.skills[..])))
        .collect();
    Selection::new(&offers, installed)
}

/// Whether the lockfile, or for a local source the config, counts these as one source.
fn is_same(a: &Location, b: &Location) -> bool {
    matches!((a, b), (Location::Git(a), Location::Git(b)) if a.url == b.url) || a == b
}

/// Where the skills lie that came through the draft's file before it was edited.
fn own_folders(dir: &Path, draft: &Draft) -> Vec<PathBuf> {
    let local = draft.original().sources.iter().filter_map(|entry| match &entry.location {
        Location::Path(written) => Some(draft.original().resolve(written)),
        Location::Git(_) => None,
    });
    local.chain(draft.lockfile().packages.iter().map(|package| package.folder(dir))).collect()
}

/// What the source at `location` gave before the draft was edited.
fn earlier_skills(location: &Location, draft: &Draft) -> Vec<LockedSkill> {
    let config = draft.original();
    let Some(entry) = config.sources.iter().find(|entry| is_same(&entry.location, location)) else { return Vec::new() };
    match location {
        Location::Git(remote) => draft.lockfile().package(&remote.url).map(|package| package.skills.clone()),
        Location::Path(written) => Library::read(&config.resolve(written)).ok().map(|library| {
            let is_taken = |skill: &&Skill| entry.skills.is_empty() || entry.skills.iter().any(|id| id == skill.id());
            library.skills.iter().filter(is_taken).map(|skill| library.describe(skill, String::new())).collect()
        }),
    }
    .unwrap_or_default()
}

/// The findings in the skills that come in, with paths as in their repository.
fn findings(members: &[Member], selection: &Selection, incoming: &HashSet<usize>) -> Vec<Finding> {
    let mut paths = HashMap::<usize, Vec<PathBuf>>::new();
    for skill in incoming.iter().map(|&at| &selection.skills[at]) {
        paths.entry(skill.source).or_default().push(location(skill).to_owned());
    }
    let mut findings = Vec::new();
    for (source, member) in members.iter().enumerate() {
        let (Some(mut paths), Some(library)) = (paths.remove(&source), &member.library) else { continue };
        paths.sort();
        paths.dedup();
        let above = library.root.parent().unwrap_or(&library.root);
        let shown = |finding: Finding| Finding { path: relative(finding.path.as_ref(), above), ..finding };
        findings.extend(safety_findings(&paths).into_iter().map(shown));
    }
    findings
}

/// A lockfile that pins nothing is removed.
fn write_lockfile(path: &Path, lockfile: &Lockfile) -> anyhow::Result<()> {
    let written = if lockfile.packages.is_empty() {
        fs::remove_file(path)
    } else {
        replace(path, (serde_json::to_string_pretty(lockfile)? + "\n").as_bytes(), Durability::Lasting)
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}
