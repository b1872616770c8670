//! Brings a host's indexes and view up to date, and opens them for a prompt.
//!
//! A host has one index of its user-level skills and the user's own sources, and a small one for each project.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use asf_core::catalog::Source;
use asf_core::index::Index;
use asf_core::route::Router;

use super::Host;
use super::lookup::subfolders;
use super::places::{Places, path_key};
use super::resolver::{Resolver, Synced};
use crate::store::bundled::{self, Bundled};
use crate::store::{self, Problem, Recipe, Routing, View};

const BUNDLED: &str = "bundled";
const PROJECTS: &str = "projects";
const PROJECTS_KEPT: Duration = Duration::from_secs(30 * 24 * 3600);

/// Whether a sync may write.
#[derive(Clone, Copy, PartialEq)]
pub enum Saving {
    ToDisk,
    Nothing,
}

/// What the host's hook routes over, with every source scanned for changes. `dir` is asf's folder.
pub fn sync(host: &dyn Host, places: &Places, dir: &Path, saving: Saving) -> anyhow::Result<Synced> {
    sync_over(None, host, places, dir, saving)
}

/// What the last sync left, at the cost of one small file, a look at each config file and a mapping for each index.
/// Before the first sync, asf's own index serves.
pub fn open(host: &dyn Host, places: Option<&Places>, dir: &Path) -> Option<Routing> {
    let cache = places.map(|places| (places, places.cache(host, dir)));
    let Some(((places, cache), user_index)) =
        cache.and_then(|found| Index::open_unverified(&found.1).ok().map(|index| (found, index)))
    else {
        return Some(Routing { router: Router::new(Index::open_unverified(dir).ok()?), view: View::default() });
    };
    let view_dir = view_dir(&cache, places);
    let mut view = match View::load(&view_dir) {
        Some(view) if view.inputs.are_unchanged(&user_index) => view,
        outdated => return catch_up(outdated.as_ref(), user_index, host, places, dir),
    };
    let open_if = |is_used: bool, dir: &Path| is_used.then(|| Index::open_unverified(dir).ok()).flatten();
    view.bundled = Bundled::stored_in(host.bundled_skills().map(|_| cache.join(BUNDLED)));
    let layers = [open_if(view.has_project_index, &view_dir), Some(user_index), open_if(view.has_own_index, dir)];
    Some(Routing { router: Router::layered(layers.into_iter().flatten().collect()), view })
}

/// Builds the host's user-level index again, even if its sources look unchanged.
pub fn rebuild(host: &dyn Host, places: &Places, dir: &Path) -> anyhow::Result<()> {
    let (added, _) = added_in(dir);
    let recipe = Resolver::new(vec![host.survey(places)], dir, None).user_recipe(added);
    let cache = places.cache(host, dir);
    Ok(store::rebuild(&cache, &Index::open(&cache), &recipe)?)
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

fn view_dir(cache: &Path, places: &Places) -> PathBuf {
    places.project.as_ref().map_or_else(|| cache.to_owned(), |project| project_dir(cache, project))
}

/// Makes the view again in the middle of a conversation. The user's sources are scanned only if the list of them has
/// changed, or asf has. The view is saved before that, so a rebuild that outlasts the hook's deadline costs one prompt.
fn catch_up(old: Option<&View>, user_index: Index, host: &dyn Host, places: &Places, dir: &Path) -> Option<Routing> {
    let routing = sync_over(Some(user_index), host, places, dir, Saving::ToDisk).ok()?.routing;
    if old.is_some_and(|old| old.inputs.recipe_stamp == routing.view.inputs.recipe_stamp) {
        return Some(routing);
    }
    Some(sync(host, places, dir, Saving::ToDisk).map_or(routing, |synced| synced.routing))
}

/// With `user_index`, that is taken as it is.
fn sync_over(
    user_index: Option<Index>,
    host: &dyn Host,
    places: &Places,
    dir: &Path,
    saving: Saving,
) -> anyhow::Result<Synced> {
    let cache = places.cache(host, dir);
    let view_dir = view_dir(&cache, places);
    if saving == Saving::ToDisk {
        remove_old_projects(&cache);
    }
    let mut problems = Vec::new();
    let mut refresh = |dir: &Path, recipe: &Recipe<'_>| match saving {
        Saving::ToDisk => store::refresh(dir, Index::open(dir), recipe, &mut problems),
        Saving::Nothing => recipe.build_again(recipe.scan()?, None),
    };
    let resolver = Resolver::new(vec![host.survey(places)], dir, places.project.as_deref());
    let (added, own_index) = added_in(dir);
    let own_index = own_index.map(|index| current(index, dir, saving));
    let user_recipe = resolver.user_recipe(added);
    let user_index = user_index.map_or_else(|| refresh(&cache, &user_recipe), Ok)?;
    let project_recipe = resolver.project_recipe(&user_index);
    let project_index = project_recipe.as_ref().map(|recipe| refresh(&view_dir, recipe)).transpose()?;
    let bundled = host.bundled_skills().map(|list| bundled_index(list, &cache.join(BUNDLED), saving)).transpose()?;

    let (has_project_index, has_own_index) = (project_index.is_some(), own_index.is_some());
    let layers = [project_index, Some(user_index.clone()), own_index].into_iter().flatten().collect();
    let roots = project_recipe.iter().chain([&user_recipe]).flat_map(|recipe| &recipe.roots);
    let mut synced = resolver.finish(layers, bundled, roots);
    let view = &mut synced.routing.view;
    (view.has_project_index, view.has_own_index) = (has_project_index, has_own_index);
    (view.inputs.index_checksum, view.inputs.recipe_stamp) = (user_index.checksum(), user_recipe.stamp());
    view.hides_skills = host.hides_skills(places);
    if saving == Saving::ToDisk {
        problems.extend(view.save(&view_dir).err().map(Problem::Unsaved));
    }
    synced.problems.append(&mut problems);
    Ok(synced)
}

/// The sources that the user gave to `asf ingest`, which may be missing here. Or, if asf's own index was not built from
/// files, that index.
fn added_in(dir: &Path) -> (Vec<Source>, Option<Index>) {
    let own = Index::open(dir);
    let remembered = store::remembered_sources(dir, &own);
    let own = own.ok().filter(|_| remembered.is_empty());
    let added = remembered.into_iter().filter(store::added_by_user);
    (added.map(|source| Source { optional: true, ..source }).collect(), own)
}

/// An index without sources, compiled again if another version of asf made it.
fn current(index: Index, dir: &Path, saving: Saving) -> Index {
    if saving == Saving::Nothing {
        return index;
    }
    store::refresh(dir, Ok(index.clone()), &Recipe::default(), &mut Vec::new()).unwrap_or(index)
}

fn bundled_index(list: &str, dir: &Path, saving: Saving) -> anyhow::Result<Index> {
    if let Some(index) = bundled::open(dir, list) {
        return Ok(index);
    }
    let index = bundled::build(list)?;
    if saving == Saving::ToDisk {
        // The view lies in the same cache, and its failure to save is reported.
        _ = index.save(dir);
    }
    Ok(index)
}
