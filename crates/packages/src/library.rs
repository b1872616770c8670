//! The skills that one source offers.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use asf_core::catalog::read::read_files;
use asf_core::catalog::resolve::qualified_names;
use asf_core::catalog::{Format, Scan, Skill, Source};
use asf_hosts::store::config::{Location, LockedSkill};

use crate::contents::relative;

pub struct Library {
    pub root: PathBuf,
    /// Without their bodies.
    pub skills: Vec<Skill>,
    /// The files that should have given a skill and did not.
    pub unreadable: Vec<String>,
}

impl Library {
    pub fn read(root: &Path) -> anyhow::Result<Self> {
        let scan = Scan::new(&[Source::new(root)])?;
        let root = scan.sources[0].path.clone();
        let (mut skills, report) = read_files(&scan, &|| ());
        // Repositories often hold a copy of each skill for each host.
        let mut seen = HashSet::new();
        skills.retain_mut(|skill| {
            seen.insert((skill.id().to_owned(), skill.manifest.description.clone(), std::mem::take(&mut skill.body)))
        });
        let problems = report.skipped.iter().filter(|file| file.reason.is_problem());
        let unreadable = problems.map(|file| format!("{}: {}", relative(&file.path, &root), file.detail)).collect();
        Ok(Self { root, skills, unreadable })
    }

    pub fn ensure_skills(&self, source: &Location) -> anyhow::Result<()> {
        let expected = "it should hold SKILL.md folders, JSON manifests or Markdown notes";
        let detail = self.unreadable.first().map_or(expected, String::as_str);
        ensure!(!self.skills.is_empty(), "{source} has no skills: {detail}");
        Ok(())
    }

    /// One of its skills, as a config lists it.
    pub fn name(&self, skill: &Skill) -> String {
        let has_namesake = self.skills.iter().any(|other| other.id() == skill.id() && other.path != skill.path);
        has_namesake.then(|| qualified_names(skill).next()).flatten().unwrap_or_else(|| skill.id().to_owned())
    }

    /// One of its skills, as a lockfile lists it.
    pub fn describe(&self, skill: &Skill, hash: String) -> LockedSkill {
        let (id, version) = (skill.id().to_owned(), skill.manifest.version.clone());
        LockedSkill { id, path: relative(location(skill), &self.root), version, hash }
    }
}

/// The folder or the file that holds all of a skill.
pub fn location(skill: &Skill) -> &Path {
    skill.path.parent().filter(|_| skill.format == Format::Folder).unwrap_or(&skill.path)
}
