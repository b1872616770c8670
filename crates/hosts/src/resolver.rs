//! Decides what some hosts route over in one project: which roots go into which index, and what is turned off.
//!
//! The hook and every command come through here. [`sync`](super::sync) keeps the result for one host, and
//! [`general`](super::general) picks the hosts for a command that names none.

use std::fs;
use std::path::{Path, PathBuf};

use asf_core::catalog::Source;
use asf_core::index::{Facts, Index};
use asf_core::route::Router;

use super::off::turned_off;
use super::places::Survey;
use super::stack;
use crate::project::repository_root;
use crate::store::bundled::Bundled;
use crate::store::{Clash, Config, Inputs, Origin, Problem, Recipe, Root, Routing, SkillRoot, View};

/// A catalog, and what went wrong on the way to it without stopping it.
pub struct Synced {
    pub routing: Routing,
    pub problems: Vec<Problem>,
}

/// The config, and what each host finds.
pub struct Resolver {
    surveys: Vec<Survey>,
    config: Config,
    inputs: Inputs,
    project: Option<PathBuf>,
}

impl Resolver {
    /// `dir` is asf's folder.
    pub fn new(surveys: Vec<Survey>, dir: &Path, project: Option<&Path>) -> Self {
        let config = project.into_iter().fold(Config::of_user(dir), Config::in_project);
        let inputs = Inputs::watching(&config.watched);
        Self { surveys, config, inputs, project: project.map(Path::to_owned) }
    }

    /// The index that every project shares: the hosts' user-level folders, the `added` sources and the config's.
    pub fn user_recipe(&self, added: impl IntoIterator<Item = Source>) -> Recipe<'static> {
        let of_hosts = self.surveys.iter().flat_map(|survey| &survey.user).cloned();
        let roots = of_hosts
            .chain(added.into_iter().map(SkillRoot::from))
            .chain(self.config.sources.iter().map(SkillRoot::from));
        Recipe { roots: roots.collect(), clash: self.clash(), over: None }
    }

    /// The index to lay over `user_index`, if the project has anything to put in it.
    pub fn project_recipe<'a>(&self, user_index: &'a Index) -> Option<Recipe<'a>> {
        let real = |root: &SkillRoot| fs::canonicalize(&root.source.path).ok();
        let is_trusted = self.surveys.is_empty() || self.surveys.iter().any(|survey| !survey.is_untrusted);
        let configured = self.config.project_sources.iter().filter(|source| is_trusted || source.package.is_some());
        let candidates =
            self.surveys.iter().flat_map(|survey| &survey.project).cloned().chain(configured.map(SkillRoot::from));
        let mut roots: Vec<_> = candidates.filter_map(|root| real(&root).map(|path| (root, path))).collect();
        if !roots.is_empty() {
            // In the home folder itself, a project's folders are the user's.
            let of_user: Vec<_> = self.surveys.iter().flat_map(|survey| &survey.user).filter_map(real).collect();
            roots.retain(|(_, path)| !of_user.contains(path));
            // A stranger's `.claude/commands` could be a link to the home folder, whose notes would become commands.
            let enclosed = [self.project.clone(), std::env::home_dir()].map(|it| fs::canonicalize(it?).ok());
            let encloses = |path: &Path| enclosed.iter().flatten().any(|folder| folder.starts_with(path));
            roots.retain(|(root, path)| !matches!(root.origin, Origin::Host) || !encloses(path));
        }
        let of_project = |(root, _): (SkillRoot, _)| match root.origin {
            Origin::Host | Origin::User => SkillRoot { origin: Origin::Project, ..root },
            _ => root,
        };
        (!roots.is_empty()).then(|| Recipe {
            roots: roots.into_iter().map(of_project).collect(),
            clash: self.clash(),
            over: Some(user_index),
        })
    }

    /// The catalog of `layers`, which were built from `roots`.
    pub fn finish<'a>(
        self,
        layers: Vec<Index>,
        bundled: Option<Index>,
        roots: impl Iterator<Item = &'a SkillRoot>,
    ) -> Synced {
        let mut roots: Vec<Root> = roots.filter(|root| root.source.path.exists()).map(Root::from).collect();
        roots.sort_by_key(|root| !root.loaded_by_host);
        let router = Router::layered(layers);
        let view = View {
            settings: self.config.resolved(&router),
            passed_over: self.passed_over(&router),
            stack: self.project.as_deref().map(stack_of).unwrap_or_default(),
            project_folder: self.project.as_deref().and_then(own_folder),
            roots,
            bundled: Bundled::loaded(bundled),
            notice: self.config.notice.map(str::to_owned),
            inputs: self.inputs,
            ..View::default()
        };
        let mut routing = Routing { router, view };
        routing.view.off = turned_off(&self.surveys, &routing);
        let View { settings, off, .. } = &mut routing.view;
        settings.mute.extend_from_slice(off);
        settings.mute.sort_unstable();
        settings.mute.dedup();
        Synced { routing, problems: self.config.problems.into_iter().map(Problem::Config).collect() }
    }

    /// One host's rule says nothing of another host's skills.
    fn clash(&self) -> Clash {
        if let [survey] = &self.surveys[..] { survey.clash } else { Clash::BothKept }
    }

    /// The files in the hosts' folders that they do not load.
    fn passed_over(&self, router: &Router) -> Vec<String> {
        let needs_both_keys = self.surveys.iter().all(|survey| survey.needs_both_keys);
        let skills = router.layers().flat_map(|layer| (0..layer.len()).map(move |at| (layer, at)));
        let passed_over = skills.filter_map(|(layer, at)| {
            let file = layer.path(at);
            let is_incomplete = needs_both_keys && layer.facts(at).has(Facts::LACKS_A_KEY);
            (is_incomplete || is_misspelled(file.as_ref())).then(|| file.to_owned())
        });
        passed_over.collect()
    }
}

/// Hosts open `SKILL.md`, which finds `skill.md` only on a file system that ignores letter case.
fn is_misspelled(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name != "SKILL.md" && name.eq_ignore_ascii_case("SKILL.md"))
        && !file.with_file_name("SKILL.md").exists()
}

/// A repository of dotfiles does not make the home folder one project.
fn stack_of(project: &Path) -> Vec<String> {
    stack::detect(project, repository_root(project).filter(|root| !holds_home(root)))
}

fn holds_home(folder: &Path) -> bool {
    std::env::home_dir().is_some_and(|home| home.starts_with(folder))
}

/// The folder whose skills are the project's own.
fn own_folder(project: &Path) -> Option<String> {
    let root = repository_root(project).unwrap_or(project);
    (!holds_home(root)).then(|| root.to_string_lossy().into_owned())
}
