//! Brings a host's indexes and view up to date, and opens them for a prompt.
//!
//! A host has one index of its user-level skills and the user's own sources, and a small one for each project.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use asf_core::catalog::Source;
use asf_core::error::Error;
use asf_core::index::Index;
use asf_core::route::Router;

use super::Host;
use super::install::Record;
use super::lookup::subfolders;
use super::places::{Off, Places, Survey, path_key};
use crate::store::{self, Config, Recipe, Routing, Shelf, View};

const PROJECTS: &str = "projects";
const PROJECTS_KEPT: Duration = Duration::from_secs(30 * 24 * 3600);

/// What a hook would route over, and what went wrong on the way without stopping it.
pub struct Synced {
    pub routing: Routing,
    pub problems: Vec<String>,
}

/// `dir` is asf's folder.
pub fn sync(host: &dyn Host, places: &Places, dir: &Path, saving: Saving) -> anyhow::Result<Synced> {
    let cache = places.cache(host, dir);
    let mut troubles = Vec::new();
    let mut refresh = |dir: &Path, recipe: &Recipe<'_>| match saving {
        Saving::ToDisk => store::refresh(dir, Index::open(dir), recipe, &mut |error| troubles.push(error)),
        Saving::Nothing => recipe.build(recipe.scan()?, &|| ()),
    };
    let (mut config, everywhere) = (Config::of_user(dir), places.without_project());
    let mut survey = host.survey(&everywhere);

    let own = Index::open(dir);
    let remembered = store::remembered_sources(dir, &own);
    let own = own.ok().filter(|_| remembered.is_empty());
    let users = remembered.into_iter().filter(store::is_users).map(|source| Source { optional: true, ..source });
    let shelves = survey
        .user
        .iter()
        .cloned()
        .chain(users.map(Shelf::from))
        .chain(config.sources.iter().map(Shelf::from))
        .collect();
    let recipe = Recipe { shelves, clash: survey.clash, ..Recipe::default() };
    let user_index = refresh(&cache, &recipe)?;
    let mut layers: Vec<Index> = [user_index.clone()].into_iter().chain(own.clone()).collect();
    let mut views = vec![(cache.clone(), view(host, &everywhere, &survey, &config, &layers, own.is_some()))];

    if let Some(project) = &places.project {
        (survey, config) = (host.survey(places), config.in_project(project));
        let trusted = config.project_sources.iter().filter(|source| source.package.is_some() || !survey.is_untrusted);
        let shelves = survey
            .project
            .iter()
            .cloned()
            .chain(trusted.map(Shelf::from))
            .filter(|shelf| is_projects(shelf, &survey.user));
        let recipe = Recipe { shelves: shelves.collect(), over: Some(&user_index), ..recipe };
        let project_dir = project_dir(&cache, project);
        if !recipe.shelves.is_empty() {
            layers.insert(0, refresh(&project_dir, &recipe)?);
        }
        let view = view(host, places, &survey, &config, &layers, own.is_some());
        views.push((project_dir, View { has_project_index: !recipe.shelves.is_empty(), ..view }));
    }
    if saving == Saving::ToDisk {
        troubles.extend(views.iter().filter_map(|(dir, view)| view.save(dir).err()));
        remove_old_projects(&cache);
    }
    let (_, view) = views.pop().expect("there is always the user's view");
    let problems = config.problems.into_iter().chain(troubles.iter().map(Error::to_string)).collect();
    Ok(Synced { routing: Routing { router: Router::layered(layers), view }, problems })
}

/// Whether a sync may write.
#[derive(Clone, Copy, PartialEq)]
pub enum Saving {
    ToDisk,
    Nothing,
}

/// What the last sync left, at the cost of one small file and a mapping for each index. Before the first
/// sync, asf's own index serves.
pub fn open(host: &dyn Host, places: Option<&Places>, dir: &Path) -> Option<Routing> {
    let synced = places.and_then(|places| {
        let cache = places.cache(host, dir);
        let mut dirs = places.project.iter().map(|project| project_dir(&cache, project)).chain([cache.clone()]);
        dirs.find_map(|view_dir| Some((View::load(&view_dir)?, view_dir))).map(|found| (found, cache.clone()))
    });
    let Some(((view, view_dir), cache)) = synced else {
        return Some(Routing { router: Router::new(Index::open_unverified(dir).ok()?), view: View::default() });
    };
    let layers = [(view.has_project_index, view_dir.as_path()), (true, &cache), (view.has_own_index, dir)];
    let layers =
        layers.into_iter().filter(|(is_used, _)| *is_used).filter_map(|(_, dir)| Index::open_unverified(dir).ok());
    Some(Routing { router: Router::layered(layers.collect()), view })
}

/// The indexes of the projects that the host has lately run in.
pub fn project_indexes(cache: &Path) -> impl Iterator<Item = Index> {
    subfolders(&cache.join(PROJECTS)).into_iter().filter_map(|dir| Index::open(dir).ok())
}

/// Removes the host's index and views from asf's folder `dir`, or those of one project alone.
pub fn remove_views(host: &dyn Host, places: &Places, dir: &Path, project: Option<&Path>) {
    let cache = places.cache(host, dir);
    _ = fs::remove_dir_all(project.map_or_else(|| cache.clone(), |project| project_dir(&cache, project)));
}

pub fn remove_old_projects(cache: &Path) {
    store::remove_older(&cache.join(PROJECTS), "", PROJECTS_KEPT);
}

pub fn project_dir(cache: &Path, project: &Path) -> PathBuf {
    cache.join(PROJECTS).join(path_key(project))
}

/// In the home folder itself, a project's folders are the user's.
pub fn is_projects(shelf: &Shelf, users: &[Shelf]) -> bool {
    let real = |shelf: &Shelf| fs::canonicalize(&shelf.source.path).ok();
    real(shelf).is_some_and(|path| !users.iter().any(|users| real(users).as_ref() == Some(&path)))
}

fn view(
    host: &dyn Host,
    places: &Places,
    survey: &Survey,
    config: &Config,
    layers: &[Index],
    has_own_index: bool,
) -> View {
    let router = Router::layered(layers.to_vec());
    let record = Record::in_force(places);
    let folders = survey.user.iter().chain(&survey.project).map(|shelf| shelf.source.clone());
    let skills = survey.needs_both_keys.then(|| router.skills()).into_iter().flatten();
    let view = View {
        passed_over: skills.filter(|skill| skill.lacks_a_key).map(|skill| skill.path).collect(),
        settings: config.settings.resolved(&router),
        host_folders: folders.filter(|folder| folder.path.exists()).collect(),
        has_own_index,
        hides_skills: record.is_some_and(|record| record.hides_skills),
        restrictable: host.restrictable(places, &router),
        ..View::default()
    };
    let mut routing = Routing { router, view };
    let off: Vec<String> = survey.off.iter().flat_map(|off| turned_off(off, &routing)).collect();
    let muted = &mut routing.view.settings.mute;
    muted.extend(off);
    muted.sort();
    muted.dedup();
    routing.view
}

fn turned_off(off: &Off, routing: &Routing) -> Vec<String> {
    let Routing { router, view } = routing;
    let those = |is_off: &dyn Fn(&str, &Path) -> bool| {
        routing
            .skills()
            .filter(|skill| is_off(skill.id, skill.card.path.as_ref()))
            .map(|skill| skill.id.to_owned())
            .collect()
    };
    match off {
        Off::Name(name) => router.skill(name).map(|skill| skill.manifest.id).into_iter().collect(),
        Off::Namesakes(name) => {
            let namesakes = router.skills().filter(|skill| skill.manifest.name == *name && view.is_hosts(&skill.path));
            namesakes.map(|skill| skill.manifest.id).collect()
        }
        Off::Where(is_off) => those(&|_, path| view.is_hosts(path) && is_off(path)),
        Off::Prefix(prefix) => those(&|id, path| id.starts_with(prefix) && view.is_hosts(path)),
        Off::Path(folder) => {
            // The host's own folder and the user's setting may reach one skill through different links.
            let real = fs::canonicalize(folder).unwrap_or_else(|_| folder.clone());
            those(&|_, path| fs::canonicalize(path).is_ok_and(|path| path.starts_with(&real)))
        }
    }
}
