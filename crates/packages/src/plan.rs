//! Works out what a changed config or a moved ref means for the lockfile, and then makes it so.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use asf_audit::{Finding, unmet_version};
use asf_core::catalog::Skill;
use asf_hosts::store::config::{ConfigFile, Draft, Location, Lockfile, SourceEntry, lock_configs};
use asf_hosts::store::{Durability, replace};

use crate::diff::{ChangeKind, Diff, SourceChanges};
use crate::library::location;
use crate::member::{Fetch, Member};
use crate::select::{Need, Selection};
use crate::store::{self, State};

/// A change of one config file's sources. Until it is applied, it has touched nothing but a staging folder.
pub struct Plan {
    /// The sources whose skills or commit change.
    pub sources: Vec<SourceChanges>,
    /// The safety findings in the skills that come in.
    pub findings: Vec<Finding>,
    /// Prerequisites that are missing, or in the wrong version for a skill that nobody asked for by name.
    pub broken: Vec<String>,
    /// Files that are left out, skills that cannot go, and prerequisites that a teammate may lack.
    pub notes: Vec<String>,
    /// Unmet version ranges of requested skills. A plan that has any cannot be applied.
    conflicts: Vec<String>,
    dir: PathBuf,
    draft: Draft,
    members: Vec<Member>,
    lockfile: Lockfile,
}

impl Plan {
    /// `dir` is asf's folder, and `installed` holds the skills that are routed over now.
    pub fn new(dir: &Path, mut draft: Draft, fetch: Fetch<'_>, mut installed: Vec<Skill>) -> anyhow::Result<Self> {
        let (config, own_folders) = (draft.edited(), own_folders(dir, &draft));
        installed.retain(|skill| !own_folders.iter().any(|folder| skill.path.starts_with(folder)));
        let members = config.sources.iter().map(|entry| Member::open(dir, &draft, entry, fetch));
        let mut members = members.collect::<anyhow::Result<Vec<_>>>()?;
        let mut selection = select(&draft, &members, &installed)?;
        // What a source was not asked for is not on disk, so a prerequisite may take another fetch to find.
        if !matches!(fetch, Fetch::Nothing) && !selection.is_self_contained() {
            members.iter_mut().try_for_each(|member| member.complete(dir, &config))?;
            selection = select(&draft, &members, &installed)?;
        }
        list_local_prerequisites(&mut draft, &members, &selection)?;

        let outcomes = members.iter().enumerate().map(|(source, member)| member.outcome(&selection, source));
        let outcomes = outcomes.collect::<anyhow::Result<Vec<_>>>()?;
        let Diff { sources, incoming } = Diff::new(&draft, &selection, &outcomes);
        let lockfile = Lockfile::new(outcomes.into_iter().filter_map(|outcome| outcome.package).collect());
        let (mut findings, mut notes) = (Vec::new(), Vec::new());
        for (source, member) in members.iter().enumerate() {
            let skills = selection.taken_from(source).filter(|(at, _)| incoming.contains(at));
            let paths: BTreeSet<&Path> = skills.map(|(_, skill)| location(skill)).collect();
            findings.extend(member.safety_findings(&paths));
            notes.extend(member.left_out(&paths));
            for (at, skill) in selection.taken_from(source) {
                if let Some(dependent) = selection.taken[&at].filter(|_| was_listed(&draft, &member.entry, skill.id()))
                {
                    notes.push(format!(
                        "`{}` stays, since `{}` needs it",
                        skill.id(),
                        selection.skills[dependent].id()
                    ));
                }
            }
        }
        let (broken, conflicts) = (Vec::new(), Vec::new());
        let mut plan =
            Self { sources, findings, broken, notes, conflicts, dir: dir.to_owned(), draft, members, lockfile };
        plan.check_needs(&selection, &incoming);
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
        let updated = self.sources.iter().filter(|it| it.new_commit.is_some() && it.new_commit != it.old_commit);
        let removed = updated.flat_map(|it| &it.skills).filter(|it| matches!(it.kind, ChangeKind::Removed { .. }));
        let stranded: HashSet<&str> = removed.flat_map(|change| &change.dependents).map(String::as_str).collect();
        for &Need { dependent, ref link, provider } in &selection.needs {
            let is_touched = provider.map_or_else(
                || stranded.contains(selection.skills[dependent].id()),
                |provider| incoming.contains(&provider),
            );
            if !incoming.contains(&dependent) && !is_touched {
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

fn select(draft: &Draft, members: &[Member], installed: &[Skill]) -> anyhow::Result<Selection> {
    let offers: Vec<_> = members
        .iter()
        .map(|member| member.library.as_ref().map(|library| (&member.entry, &library.skills[..])))
        .collect();
    let flag = if draft.is_project() { " --project" } else { "" };
    Selection::new(&offers, installed, |entry, name| {
        let remove = format!("asf remove {} --skill {name}{flag}", entry.location);
        let remedy = format!("\nIf it was renamed or deleted, run `{remove}`, run this again, and add any new name.");
        was_listed(draft, entry, name).then_some(remedy)
    })
}

/// Whether the draft's file asked this source for the skill before it was edited.
fn was_listed(draft: &Draft, entry: &SourceEntry, name: &str) -> bool {
    let mut sources = draft.original().sources.iter();
    sources.any(|old| old.location == entry.location && old.skills.iter().any(|listed| listed == name))
}

/// Where the skills lie that came through the draft's file before it was edited.
fn own_folders(dir: &Path, draft: &Draft) -> Vec<PathBuf> {
    let local = draft.original().sources.iter().filter_map(|entry| match &entry.location {
        Location::Path(written) => Some(draft.original().resolve(written)),
        Location::Git(_) => None,
    });
    local.chain(draft.lockfile().packages.iter().map(|package| package.folder(dir))).collect()
}

/// A local source has no lockfile, so the config itself lists the prerequisites that are taken from it.
fn list_local_prerequisites(draft: &mut Draft, members: &[Member], selection: &Selection) -> anyhow::Result<()> {
    for (source, Member { entry, library, .. }) in members.iter().enumerate() {
        if entry.location.remote().is_none()
            && !entry.skills.is_empty()
            && let Some(library) = library
        {
            let names: BTreeSet<String> = selection.taken_from(source).map(|(_, skill)| library.name(skill)).collect();
            let skills = names.into_iter().collect();
            draft.set_source(Some(entry), &SourceEntry { skills, ..entry.clone() })?;
        }
    }
    Ok(())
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
