//! Finds the skills that a host's settings turn off, in time proportional to the skills plus the rules.

use std::fs;
use std::path::{Path, PathBuf};

use asf_core::route::Router;
use foldhash::{HashMap, HashSet};

use super::places::{Off, Selector, Survey, Test};
use crate::store::{Kind, Listed, Root, Routing};

/// Sorted ids. Among several hosts, a skill is off only if no other host offers it.
pub fn turned_off(surveys: &[Survey], routing: &Routing) -> Vec<String> {
    let found: Vec<HashSet<&str>> = surveys.iter().map(|survey| of_host(survey, routing)).collect();
    let is_offered = |id: &str| {
        let path = routing.get(id).map_or("", |skill| skill.path);
        let others = surveys.iter().zip(&found).filter(|(survey, off)| !survey.is_absent && !off.contains(id));
        // A copy in the other host's folder is indexed under the first one's path.
        let mut roots = others.flat_map(|(survey, _)| survey.user.iter().chain(&survey.project));
        roots.any(|root| Root::from(root).holds(path) || root.source.path.join(id).join("SKILL.md").exists())
    };
    let mut ids: Vec<String> = found.iter().flatten().filter(|id| !is_offered(id)).map(|&id| id.to_owned()).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}

fn of_host<'a>(survey: &Survey, routing: &'a Routing) -> HashSet<&'a str> {
    if survey.off.is_empty() {
        return HashSet::default();
    }
    let mut rules = Rules::new(&survey.off, routing);
    let roots: Vec<Root> = survey.user.iter().chain(&survey.project).map(Root::from).collect();
    let candidates = routing.skills().filter(|skill| roots.iter().any(|root| root.holds(skill.path)));
    let bundled = routing.view.bundled.index().into_iter().flat_map(|index| (0..index.len()).map(|at| index.id(at)));
    let bundled = bundled.filter_map(|id| routing.get(id)).filter(|skill| skill.kind == Kind::Bundled);
    candidates.chain(bundled).filter(|skill| rules.turn_off(skill, &routing.router)).map(|skill| skill.id).collect()
}

/// A host's rules, arranged for lookup. Paths are real ones, since a skill's folder and the user's setting may reach
/// one file through different links.
#[derive(Default)]
struct Rules<'a> {
    ids: HashSet<String>,
    prefixes: Vec<&'a str>,
    paths: HashSet<PathBuf>,
    /// The position and the state of the last switch for each name, and for each file.
    name_switches: HashMap<&'a str, (usize, bool)>,
    file_switches: HashMap<PathBuf, (usize, bool)>,
    tests: Vec<&'a Test>,
    real_paths: RealPaths,
}

impl<'a> Rules<'a> {
    fn new(off: &'a [Off], routing: &Routing) -> Self {
        let (mut rules, router) = (Self::default(), routing.with_bundled());
        for rule in off {
            match rule {
                Off::Id(id) if routing.origin(id).is_some_and(|origin| origin.plugin().is_some()) => {}
                Off::Id(id) => _ = rules.ids.insert(id.clone()),
                Off::Name(name) => rules.ids.extend(router.skill(name).map(|skill| skill.manifest.id)),
                Off::Switches(switches) => rules.add_switches(switches),
                Off::Prefix(prefix) => rules.prefixes.push(prefix),
                Off::Path(path) => _ = rules.paths.insert(rules.real_paths.resolve(path)),
                Off::Where(test) => rules.tests.push(test),
            }
        }
        rules
    }

    fn add_switches(&mut self, switches: &'a [(Selector, bool)]) {
        for (position, (selector, is_off)) in switches.iter().enumerate() {
            match selector {
                Selector::Name(name) => self.name_switches.insert(name, (position, *is_off)),
                Selector::File(file) => self.file_switches.insert(self.real_paths.resolve(file), (position, *is_off)),
            };
        }
    }

    fn turn_off(&mut self, skill: &Listed<'_>, router: &Router) -> bool {
        let has_paths = !self.paths.is_empty() || !self.file_switches.is_empty();
        let file = has_paths.then(|| self.real_paths.resolve(skill.path.as_ref()));
        let name =
            (!self.name_switches.is_empty()).then(|| router.skill(skill.id)).flatten().map(|it| it.manifest.name);
        let by_name = name.and_then(|name| self.name_switches.get(name.as_str()));
        let by_file = file.as_ref().and_then(|file| self.file_switches.get(file));
        by_name.max(by_file).is_some_and(|&(_, is_off)| is_off)
            || self.ids.contains(skill.id)
            || skill.kind != Kind::Subagent && self.prefixes.iter().any(|prefix| skill.id.starts_with(prefix))
            || !self.paths.is_empty() && file.iter().flat_map(|file| file.ancestors()).any(|it| self.paths.contains(it))
            || self.tests.iter().any(|test| test(skill))
    }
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
