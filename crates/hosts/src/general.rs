//! The catalog of the commands that no host calls: asf's own index, with the project's skills laid over it.

use std::env;
use std::path::Path;

use anyhow::bail;
use asf_core::catalog::Source;
use asf_core::error::Error;
use asf_core::index::Index;
use asf_core::route::Router;

use super::install::Record;
use super::places::Places;
use super::sync::{Synced, is_projects, project_dir, remove_old_projects};
use super::{HOSTS, Host};
use crate::store::{self, Config, Recipe, Routing, Shelf, View};

const NO_SKILLS: &str = "no skills in the folders of Claude Code, Gemini CLI, Codex or Cursor; \
    run `asf ingest --sources PATH` to index yours";

/// The hosts whose folders an index takes in.
#[derive(Clone, Copy)]
pub enum Hosts<'a> {
    All,
    /// Those that asf is installed in, and those with a folder among these sources.
    Among(&'a [Source]),
}

/// The recipe for the index in `dir`. Only the one in asf's own folder follows the config and the installs.
pub fn recipe(dir: &Path, users: Vec<Source>, hosts: Hosts<'_>) -> Recipe<'static> {
    if is_own_folder(dir) {
        let config = Config::of_user(dir);
        let folders = chosen(hosts).flat_map(|(host, places)| host.survey(&places.without_project()).user);
        let shelves =
            folders.chain(users.into_iter().map(Shelf::from)).chain(config.sources.iter().map(Shelf::from)).collect();
        return Recipe { shelves, ..Recipe::default() };
    }
    let folders: Vec<Source> = match hosts {
        Hosts::All => {
            let surveys = chosen(hosts).map(|(host, places)| host.survey(&places));
            surveys.flat_map(|survey| [survey.user, survey.project]).flatten().map(|shelf| shelf.source).collect()
        }
        Hosts::Among(sources) => sources.iter().filter(|source| !store::is_users(source)).cloned().collect(),
    };
    Recipe::plain(folders.into_iter().chain(users))
}

/// The index in `dir`, rebuilt if need be. If asf's own folder has none yet, the hosts' skills make one.
pub fn open(dir: &Path) -> anyhow::Result<Synced> {
    let opened = Index::open(dir);
    let remembered = store::remembered_sources(dir, &opened);
    let is_first = remembered.is_empty() && is_own_folder(dir) && matches!(opened, Err(Error::NoIndex { .. }));
    let hosts = if is_first { Hosts::All } else { Hosts::Among(&remembered) };
    let mut problems = Vec::new();
    let index = if remembered.is_empty() && !is_first {
        opened?
    } else {
        let recipe = if is_own_folder(dir) {
            recipe(dir, users_among(&remembered), hosts)
        } else {
            Recipe::plain(remembered.iter().cloned())
        };
        store::refresh(dir, opened, &recipe, &mut |error| {
            problems.push(format!("the index may be out of date: {error}"))
        })?
    };
    let mut synced = with_project(dir, index)?;
    if is_first || !remembered.is_empty() && !remembered.iter().any(store::is_users) {
        ensure_skills(&synced.routing.router)?;
    }
    synced.problems.append(&mut problems);
    Ok(synced)
}

/// Builds the index in `dir` again from its sources, even if they look unchanged.
pub fn rebuild(dir: &Path) -> anyhow::Result<()> {
    let remembered = store::remembered_sources(dir, &Index::open(dir));
    if !remembered.is_empty() {
        let recipe = recipe(dir, users_among(&remembered), Hosts::Among(&remembered));
        store::save(&recipe.build(recipe.scan()?, &|| ())?, dir)?;
    }
    Ok(())
}

/// `index` under the config and the skills of the working directory, if `dir` is asf's own folder.
pub fn with_project(dir: &Path, index: Index) -> anyhow::Result<Synced> {
    let Some(project) = env::current_dir().ok().filter(|_| is_own_folder(dir)) else {
        return Ok(Synced {
            routing: Routing { router: Router::new(index), view: View::default() },
            problems: Vec::new(),
        });
    };
    let Config { settings, project_sources, mut problems, .. } = Config::of_user(dir).in_project(&project);
    let sources = index.meta().sources;
    let users: Vec<Shelf> = sources.iter().cloned().map(Shelf::from).collect();
    let folders = chosen(Hosts::Among(&sources)).flat_map(|(host, places)| host.survey(&places).project);
    let shelves =
        folders.chain(project_sources.iter().map(Shelf::from)).filter(|shelf| is_projects(shelf, &users)).collect();
    let recipe = Recipe { shelves, over: Some(&index), ..Recipe::default() };
    let mut layers = Vec::new();
    if !recipe.shelves.is_empty() {
        remove_old_projects(&store::cache_dir(dir));
        let cache = project_dir(&store::cache_dir(dir), &project);
        layers
            .push(store::refresh(&cache, Index::open(&cache), &recipe, &mut |error| problems.push(error.to_string()))?);
    }
    layers.push(index);
    let router = Router::layered(layers);
    let view = View { settings: settings.resolved(&router), ..View::default() };
    Ok(Synced { routing: Routing { router, view }, problems })
}

pub fn ensure_skills(router: &Router) -> anyhow::Result<()> {
    if router.layers().all(Index::is_empty) {
        bail!(NO_SKILLS);
    }
    Ok(())
}

pub fn is_own_folder(dir: &Path) -> bool {
    let absolute = |dir: &Path| std::path::absolute(dir).ok();
    store::default_index_dir().is_ok_and(|own| absolute(&own) == absolute(dir))
}

/// The hosts that asf is installed in, for the user or for the working directory.
pub fn installed() -> impl Iterator<Item = (&'static dyn Host, Places)> {
    chosen(Hosts::Among(&[]))
}

/// The sources that the user named.
pub fn users_among(sources: &[Source]) -> Vec<Source> {
    sources.iter().filter(|source| store::is_users(source)).cloned().collect()
}

fn chosen(hosts: Hosts<'_>) -> impl Iterator<Item = (&'static dyn Host, Places)> {
    let is_chosen = move |(host, places): &(&dyn Host, Places)| match hosts {
        Hosts::All => true,
        Hosts::Among(sources) => {
            let is_remembered =
                |shelf: &Shelf| shelf.source.path.starts_with(&places.config) && sources.contains(&shelf.source);
            Record::in_force(places).is_some()
                || !sources.is_empty() && host.survey(&places.without_project()).user.iter().any(is_remembered)
        }
    };
    HOSTS.into_iter().filter_map(|host| Some((host, Places::here(host).ok()?))).filter(is_chosen)
}
