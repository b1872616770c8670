//! One entry of a config's `sources`, opened for a plan.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::bail;
use asf_audit::{Finding, safety_findings};
use asf_hosts::store::config::{ConfigFile, Draft, Location, LockedSkill, Package, Remote, SourceEntry};

use crate::contents::{self, relative};
use crate::library::{Library, location};
use crate::select::Selection;
use crate::store::{self, Checkout, State};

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

pub struct Member {
    pub entry: SourceEntry,
    /// None if its files are not at hand. It then stays as it is.
    pub library: Option<Library>,
    /// The package that the lockfile has for it, if its commit stays.
    pinned: Option<Package>,
    /// None if nothing had to be fetched.
    checkout: Option<Checkout>,
}

/// What one member of a plan gives from now on.
pub struct Outcome<'a> {
    pub member: &'a Member,
    /// Each with its position in the selection.
    pub skills: Vec<(usize, LockedSkill)>,
    /// None for a local source.
    pub package: Option<Package>,
}

impl Member {
    pub fn open(dir: &Path, draft: &Draft, entry: &SourceEntry, fetch: Fetch<'_>) -> anyhow::Result<Self> {
        let config = draft.original();
        let mut member = Self { entry: entry.clone(), library: None, pinned: None, checkout: None };
        let remote = match &entry.location {
            Location::Path(written) => {
                return Ok(Self { library: Library::read(&config.resolve(written)).ok(), ..member });
            }
            Location::Git(remote) => remote,
        };
        member.pinned = draft.pinned(&remote.url).cloned().filter(|package| match fetch {
            Fetch::Nothing => true,
            Fetch::Needed => package.remote == *remote,
            Fetch::Latest(remotes) => package.remote == *remote && !remotes.contains(remote),
        });
        match &member.pinned {
            Some(package) if holds(package, entry) && store::state(dir, package) == State::Intact => {
                member.library = Some(Library::read(&package.folder(dir))?);
            }
            _ if !matches!(fetch, Fetch::Nothing) => member.fetch(dir, config)?,
            // Without its files, the lockfile could not follow the edit.
            Some(package) if !package.pins(entry) && config.sources.iter().any(|old| package.pins(old)) => {
                bail!("the files of {remote} are missing or changed; run `asf sync` first")
            }
            _ => {}
        }
        Ok(member)
    }

    /// Fetches the skills of a package that were not taken, if there may be any.
    pub fn complete(&mut self, dir: &Path, config: &ConfigFile) -> anyhow::Result<()> {
        if self.checkout.is_none() && !self.entry.skills.is_empty() { self.fetch(dir, config) } else { Ok(()) }
    }

    /// What `selection` takes from this member, which is its `source`.
    pub fn outcome(&self, selection: &Selection, source: usize) -> anyhow::Result<Outcome<'_>> {
        let Some(library) = &self.library else {
            return Ok(Outcome { member: self, skills: Vec::new(), package: self.pinned.clone() });
        };
        let remote = self.entry.location.remote();
        let (mut hashes, mut skills) = (HashMap::<&Path, String>::new(), Vec::new());
        for (at, skill) in selection.taken_from(source) {
            // A local source is not pinned, so its skills get no hash.
            let hash = hashes.entry(location(skill)).or_default();
            if hash.is_empty() && remote.is_some() {
                *hash = contents::hash(location(skill))?;
            }
            skills.push((at, library.describe(skill, hash.clone())));
        }
        skills.sort_by(|(_, a), (_, b)| a.cmp(b));
        let fetched = self.checkout.as_ref().map(|checkout| &checkout.commit);
        let commit = fetched.or(self.pinned.as_ref().map(|package| &package.commit));
        let package = remote.zip(commit).map(|(remote, commit)| Package {
            remote: remote.clone(),
            requested: self.entry.skills.clone(),
            commit: commit.clone(),
            skills: skills.iter().map(|(_, skill)| skill.clone()).collect(),
        });
        Ok(Outcome { member: self, skills, package })
    }

    /// The findings in the skills at `paths`. Each path in them starts with the source's name.
    pub fn safety_findings(&self, paths: &BTreeSet<&Path>) -> Vec<Finding> {
        let Some(library) = self.library.as_ref().filter(|_| !paths.is_empty()) else { return Vec::new() };
        let above = library.root.parent().unwrap_or(&library.root);
        let findings = safety_findings(&paths.iter().map(PathBuf::from).collect::<Vec<_>>());
        findings
            .into_iter()
            .map(|finding| Finding { path: relative(finding.path.as_ref(), above), ..finding })
            .collect()
    }

    /// The files that someone who takes the skills at `paths` might expect, and will not get.
    pub fn left_out(&self, paths: &BTreeSet<&Path>) -> Vec<String> {
        let Some(library) = self.library.as_ref().filter(|_| !paths.is_empty()) else { return Vec::new() };
        let takes_all = self.entry.skills.is_empty();
        let is_expected =
            |path: &str| takes_all || library.root.join(path).ancestors().any(|above| paths.contains(above));
        let unwritten =
            self.checkout.iter().flat_map(|checkout| &checkout.left_out).filter(|file| is_expected(&file.path));
        let unwritten = unwritten.map(|file| format!("left out {}: {}", file.path, file.reason));
        unwritten.chain(library.unreadable.iter().filter(|_| takes_all).map(|file| format!("skipped {file}"))).collect()
    }

    fn fetch(&mut self, dir: &Path, config: &ConfigFile) -> anyhow::Result<()> {
        let Location::Git(remote) = &self.entry.location else { return Ok(()) };
        let checkout = Checkout::fetch(dir, config, remote, self.pinned.as_ref().map(|package| &*package.commit))?;
        self.pinned.iter().try_for_each(|package| store::verify(&checkout, package))?;
        let library = Library::read(&checkout.root)?;
        library.ensure_skills(&self.entry.location)?;
        (self.library, self.checkout) = (Some(library), Some(checkout));
        Ok(())
    }
}

/// Whether `package` was pinned for `entry`, or for more of the same source's skills.
fn holds(package: &Package, entry: &SourceEntry) -> bool {
    let asks_for_fewer = !entry.skills.is_empty() && entry.skills.iter().all(|name| package.requested.contains(name));
    package.pins(entry) || asks_for_fewer && entry.location.remote() == Some(&package.remote)
}
