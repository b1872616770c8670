//! One entry of a config's `sources`, opened for a plan.

use std::collections::HashMap;
use std::path::Path;

use asf_hosts::store::config::{ConfigFile, Location, LockedSkill, Lockfile, Package, SourceEntry};

use crate::contents;
use crate::library::{Library, location};
use crate::plan::Fetch;
use crate::select::Selection;
use crate::store::{self, Checkout, State};

pub struct Member {
    pub entry: SourceEntry,
    /// None if its files are not at hand. It then stays as it is.
    pub library: Option<Library>,
    /// The package that the lockfile has for it, if its commit stays.
    pinned: Option<Package>,
    /// None if nothing had to be fetched.
    checkout: Option<Checkout>,
}

impl Member {
    pub fn open(
        dir: &Path,
        config: &ConfigFile,
        entry: &SourceEntry,
        lockfile: &Lockfile,
        fetch: Fetch<'_>,
    ) -> anyhow::Result<Self> {
        let mut member = Self { entry: entry.clone(), library: None, pinned: None, checkout: None };
        let remote = match &entry.location {
            Location::Path(written) => {
                return Ok(Self { library: Library::read(&config.resolve(written)).ok(), ..member });
            }
            Location::Git(remote) => remote,
        };
        member.pinned = lockfile.package(&remote.url).cloned().filter(|package| match fetch {
            Fetch::Nothing => true,
            Fetch::Needed => package.remote == *remote,
            Fetch::Latest(remotes) => package.remote == *remote && !remotes.contains(remote),
        });
        match &member.pinned {
            Some(package) if package.pins(entry) && store::state(dir, package) == State::Intact => {
                member.library = Some(Library::read(&package.folder(dir))?);
            }
            _ if matches!(fetch, Fetch::Nothing) => {}
            _ => member.fetch(dir, config)?,
        }
        Ok(member)
    }

    /// Fetches the skills of a package that were not taken, if there may be any.
    pub fn complete(&mut self, dir: &Path, config: &ConfigFile) -> anyhow::Result<()> {
        if self.checkout.is_none() && !self.entry.skills.is_empty() { self.fetch(dir, config) } else { Ok(()) }
    }

    /// The skills that `selection` takes from this member, which is its `source`, as a lockfile lists them. A local
    /// source is not pinned, so its skills get no hash.
    pub fn lock(&self, selection: &Selection, source: usize) -> anyhow::Result<Vec<(usize, LockedSkill)>> {
        let Some(library) = &self.library else { return Ok(Vec::new()) };
        let (mut hashes, mut locked) = (HashMap::<&Path, String>::new(), Vec::new());
        for (at, skill) in selection.taken_from(source) {
            let hash = hashes.entry(location(skill)).or_default();
            if hash.is_empty() && matches!(self.entry.location, Location::Git(_)) {
                *hash = contents::hash(location(skill))?;
            }
            locked.push((at, library.describe(skill, hash.clone())));
        }
        locked.sort_by(|(_, a), (_, b)| a.cmp(b));
        Ok(locked)
    }

    /// The lockfile's entry for this member, if it is a git source that gives `skills`.
    pub fn package(&self, skills: Vec<LockedSkill>) -> Option<Package> {
        let (Location::Git(remote), Some(_)) = (&self.entry.location, &self.library) else {
            return self.pinned.clone();
        };
        let commit = self
            .checkout
            .as_ref()
            .map(|checkout| &checkout.commit)
            .or(self.pinned.as_ref().map(|package| &package.commit))?;
        Some(Package { remote: remote.clone(), requested: self.entry.skills.clone(), commit: commit.clone(), skills })
    }

    /// The files that a user of the taken skills might expect, and will not get.
    pub fn left_out(&self, selection: &Selection, source: usize) -> Vec<String> {
        let Some(library) = &self.library else { return Vec::new() };
        let takes_all = self.entry.skills.is_empty();
        let is_expected = |path: &str| {
            let path = library.root.join(path);
            takes_all || selection.taken_from(source).any(|(_, skill)| path.starts_with(location(skill)))
        };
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
