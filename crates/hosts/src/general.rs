//! The catalog of a command that names no host.
//!
//! With asf installed in exactly one host, that is what its hook routes over. Otherwise it is asf's own index, which
//! takes in several hosts' folders, with the project's skills laid over it. An index in another folder stands alone.

use std::env;
use std::path::Path;

use anyhow::bail;
use asf_core::catalog::Source;
use asf_core::error::Error;
use asf_core::index::Index;
use asf_core::route::Router;

use super::install::Record;
use super::places::{Places, Survey};
use super::resolver::{Resolver, Synced};
use super::sync::{self, Saving, project_dir, remove_old_projects};
use super::{HOSTS, Host};
use crate::store::{self, Kind, Problem, Recipe, Routing, SkillRoot, View};

/// The hosts whose folders an index takes in.
#[derive(Clone, Copy)]
pub enum Hosts<'a> {
    All,
    /// Those that asf is installed in, and those with a folder among these sources.
    Among(&'a [Source]),
}

/// The recipe for the index in `dir`. Only the one in asf's own folder follows the config and the installs.
pub fn recipe(dir: &Path, added: Vec<Source>, hosts: Hosts<'_>) -> Recipe<'static> {
    if is_own_folder(dir) {
        return Resolver::new(surveys(hosts), dir, None).user_recipe(added);
    }
    let folders: Vec<Source> = match hosts {
        Hosts::All => {
            let roots = surveys(hosts).into_iter().flat_map(|survey| [survey.user, survey.project]).flatten();
            roots.filter(|root| root.kind == Kind::Skill).map(|root| root.source).collect()
        }
        Hosts::Among(sources) => sources.iter().filter(|source| !store::added_by_user(source)).cloned().collect(),
    };
    Recipe::plain(folders.into_iter().chain(added))
}

/// The catalog of `dir`, rebuilt if need be. If asf's own folder has no index yet, the hosts' skills make one.
pub fn open(dir: &Path) -> anyhow::Result<Synced> {
    let opened = Index::open(dir);
    let remembered = store::remembered_sources(dir, &opened);
    let added = store::added_sources(&remembered);
    // An index from another machine can only be used as it is.
    if let Some((host, places)) = sole_host(dir).filter(|_| added.is_empty() || added.iter().any(|it| it.path.exists()))
    {
        let mut synced = sync::sync(host, &places, dir, Saving::ToDisk)?;
        let missing = added.into_iter().filter(|source| !source.path.exists());
        synced.problems.extend(missing.map(|source| Problem::Stale(Error::MissingSource { path: source.path })));
        ensure_skills(&synced.routing.router)?;
        return Ok(synced);
    }
    let is_first = remembered.is_empty() && is_own_folder(dir) && matches!(opened, Err(Error::NoIndex { .. }));
    let needs_host_skills = is_first || !remembered.is_empty() && added.is_empty();
    let mut problems = Vec::new();
    let index = if is_first {
        let hosts = if installed().next().is_some() { Hosts::Among(&[]) } else { Hosts::All };
        store::refresh(dir, opened, &recipe(dir, added, hosts), &mut problems)?
    } else if remembered.is_empty() {
        store::refresh(dir, Ok(opened?), &Recipe::default(), &mut problems)?
    } else if is_own_folder(dir) {
        store::refresh(dir, opened, &recipe(dir, added, Hosts::Among(&remembered)), &mut problems)?
    } else {
        store::refresh(dir, opened, &Recipe::plain(remembered), &mut problems)?
    };
    let mut synced = with_project(dir, index)?;
    if needs_host_skills {
        ensure_skills(&synced.routing.router)?;
    }
    synced.problems.append(&mut problems);
    Ok(synced)
}

/// Builds the catalog of `dir` again from its sources, even if they look unchanged.
pub fn rebuild(dir: &Path) -> anyhow::Result<()> {
    if let Some((host, places)) = sole_host(dir) {
        return sync::rebuild(host, &places, dir);
    }
    let opened = Index::open(dir);
    let remembered = store::remembered_sources(dir, &opened);
    if !remembered.is_empty() {
        let recipe = recipe(dir, store::added_sources(&remembered), Hosts::Among(&remembered));
        store::rebuild(dir, &opened, &recipe)?;
    }
    Ok(())
}

/// `index` under the config, the hosts' settings and the skills of the working directory, if `dir` is asf's own folder.
pub fn with_project(dir: &Path, index: Index) -> anyhow::Result<Synced> {
    let Some(project) = env::current_dir().ok().filter(|_| is_own_folder(dir)) else {
        let routing = Routing { router: Router::new(index), view: View::default() };
        return Ok(Synced { routing, problems: Vec::new() });
    };
    let sources = index.meta().sources;
    let resolver = Resolver::new(surveys(Hosts::Among(&sources)), dir, Some(&project));
    let user_recipe = resolver.user_recipe(store::added_sources(&sources));
    let project_recipe = resolver.project_recipe(&index);
    let (mut layers, mut problems) = (Vec::new(), Vec::new());
    if let Some(recipe) = &project_recipe {
        remove_old_projects(&store::cache_dir(dir));
        let cache = project_dir(&store::cache_dir(dir), &project);
        layers.push(store::refresh(&cache, Index::open(&cache), recipe, &mut problems)?);
    }
    layers.push(index.clone());
    let roots = project_recipe.iter().chain([&user_recipe]).flat_map(|recipe| &recipe.roots);
    let mut synced = resolver.finish(layers, None, roots);
    synced.problems.append(&mut problems);
    Ok(synced)
}

pub fn ensure_skills(router: &Router) -> anyhow::Result<()> {
    if router.layers().all(Index::is_empty) {
        let titles = HOSTS.map(Host::title);
        let (last, others) = titles.split_last().expect("there are hosts");
        bail!(
            "no skills in the folders of {} or {last}; run `asf ingest --sources PATH` to index yours",
            others.join(", ")
        );
    }
    Ok(())
}

pub fn is_own_folder(dir: &Path) -> bool {
    let absolute = |dir: &Path| std::path::absolute(dir).ok();
    store::default_index_dir().is_ok_and(|own| absolute(&own) == absolute(dir))
}

/// The hosts that asf is installed in, for the user or for the working directory.
pub fn installed() -> impl Iterator<Item = (&'static dyn Host, Places)> {
    everywhere().filter(|(_, places)| Record::in_force(places).is_some())
}

/// The host whose hook answers for `dir`, if that is asf's own folder and asf is installed in no other.
pub fn sole_host(dir: &Path) -> Option<(&'static dyn Host, Places)> {
    let mut hosts = installed().filter(|_| is_own_folder(dir));
    hosts.next().filter(|_| hosts.next().is_none())
}

fn everywhere() -> impl Iterator<Item = (&'static dyn Host, Places)> {
    HOSTS.into_iter().filter_map(|host| Some((host, Places::here(host).ok()?)))
}

fn surveys(hosts: Hosts<'_>) -> Vec<Survey> {
    let survey = |(host, places): (&dyn Host, Places)| {
        let survey = Survey { is_absent: !places.config.exists(), ..host.survey(&places) };
        let Hosts::Among(sources) = hosts else { return Some(survey) };
        let is_remembered =
            |root: &SkillRoot| root.source.path.starts_with(&places.config) && sources.contains(&root.source);
        (survey.user.iter().any(is_remembered) || Record::in_force(&places).is_some()).then_some(survey)
    };
    everywhere().filter_map(survey).collect()
}
