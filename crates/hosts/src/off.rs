//! Finds the skills that a host's settings turn off, in time proportional to the skills plus the rules.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::places::Survey;
use crate::store::{Kind, Listed, Root, Routing};

/// A rule of the host's that keeps skills from its model. It never reaches a source that only asf reads.
#[derive(Debug)]
pub enum Off {
    /// The entry with exactly this id, unless it is a plugin's.
    Id(String),
    /// The entry that answers to this name, in any letter case.
    Name(String),
    /// All those with this `name` in their manifest.
    Namesakes(String),
    /// The skills and commands whose ids start so.
    Prefix(String),
    /// Those in this file or folder.
    Path(PathBuf),
    /// Those that pass this test.
    Where(fn(&Listed<'_>) -> bool),
}

/// Sorted ids. Among several hosts, a skill is off only if no other host offers it.
pub fn turned_off(surveys: &[Survey], routing: &Routing) -> Vec<String> {
    let found: Vec<HashSet<&str>> = surveys.iter().map(|survey| of_host(survey, routing)).collect();
    let is_offered = |id: &str| {
        let path = routing.get(id).map_or("", |skill| skill.card.path);
        let others = surveys.iter().zip(&found).filter(|(_, off)| !off.contains(id));
        // A copy in the other host's folder is indexed under the first one's path.
        let mut roots = others.flat_map(|(survey, _)| survey.user.iter().chain(&survey.project));
        roots.any(|root| Root::from(root).holds(path) || root.source.path.join(id).join("SKILL.md").exists())
    };
    let mut ids: Vec<String> = found.iter().flatten().filter(|id| !is_offered(id)).map(|&id| id.to_owned()).collect();
    ids.sort();
    ids.dedup();
    ids
}

fn of_host<'a>(survey: &Survey, routing: &'a Routing) -> HashSet<&'a str> {
    let (router, mut links) = (routing.with_bundled(), RealPaths::default());
    let (mut ids, mut names, mut paths) = (HashSet::default(), HashSet::default(), HashSet::default());
    let (mut prefixes, mut tests) = (Vec::new(), Vec::new());
    for rule in &survey.off {
        match rule {
            Off::Id(id) if routing.origin(id).is_some_and(|origin| origin.plugin().is_some()) => {}
            Off::Id(id) => _ = ids.insert(id.clone()),
            Off::Name(name) => ids.extend(router.skill(name).map(|skill| skill.manifest.id)),
            Off::Namesakes(name) => _ = names.insert(name),
            Off::Prefix(prefix) => prefixes.push(prefix),
            // The host's own folder and the user's setting may reach one skill through different links.
            Off::Path(path) => _ = paths.insert(links.resolve(path)),
            Off::Where(test) => tests.push(test),
        }
    }
    let roots: Vec<Root> = survey.user.iter().chain(&survey.project).map(Root::from).collect();
    let candidates = routing.skills().filter(|skill| roots.iter().any(|root| root.holds(skill.card.path)));
    let bundled = routing.view.bundled.iter().flat_map(|index| (0..index.len()).map(|at| index.id(at)));
    let bundled = bundled.filter_map(|id| routing.get(id)).filter(|skill| skill.kind == Kind::Bundled);
    let is_off = |skill: &Listed<'_>| {
        ids.contains(skill.id)
            || skill.kind != Kind::Subagent && prefixes.iter().any(|prefix| skill.id.starts_with(*prefix))
            || !names.is_empty() && router.skill(skill.id).is_some_and(|it| names.contains(&it.manifest.name))
            || !paths.is_empty() && links.resolve(skill.card.path.as_ref()).ancestors().any(|it| paths.contains(it))
            || tests.iter().any(|test| test(skill))
    };
    candidates.chain(bundled).filter(is_off).map(|skill| skill.id).collect()
}

/// Resolves links as `fs::canonicalize` does, but looks at a folder that many paths share only once.
#[derive(Default)]
struct RealPaths(HashMap<PathBuf, PathBuf>);

impl RealPaths {
    fn resolve(&mut self, path: &Path) -> PathBuf {
        if let Some(real) = self.0.get(path) {
            return real.clone();
        }
        let real = match path.parent().zip(path.file_name()).filter(|_| !path.is_symlink()) {
            Some((parent, name)) => self.resolve(parent).join(name),
            None => fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()),
        };
        self.0.insert(path.to_owned(), real.clone());
        real
    }
}
