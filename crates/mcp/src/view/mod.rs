//! The views of a catalog that a model or a person can ask for. As JSON, each is both the result of an MCP tool
//! and the `--json` output of a command.

mod body;
mod detail;
mod listing;
mod origin;
mod roots;

use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use asf_core::catalog::{Format, Skill, Source};
use asf_core::route::{Answer, Query};
use asf_core::text::{one_line, shorten};
use asf_hosts::store::{Kind, Routing};
pub use body::{Body, Part};
pub use detail::Detail;
pub use roots::Root;
use serde::Serialize;

/// A catalog, and where its reader finds the files.
pub struct View {
    routing: Routing,
    roots: roots::Roots,
}

/// An answer, with the bodies of its skills if they were asked for.
#[derive(Serialize)]
pub struct Search {
    #[serde(flatten)]
    answer: Answer,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bodies: Vec<Body>,
}

/// What the catalog was read from, and what could not be read.
#[derive(Serialize)]
pub struct Status {
    skills: usize,
    sources: Vec<String>,
    skipped: usize,
    problems: Vec<String>,
}

const PROBLEMS_SHOWN: usize = 20;

impl View {
    pub fn new(routing: Routing, roots: &[Root]) -> Self {
        let sources: Vec<_> =
            routing.router.layers().flat_map(|layer| layer.meta().sources).map(|it| it.path).collect();
        Self { roots: roots::Roots::new(roots, &sources), routing }
    }

    pub fn sources(&self) -> impl Iterator<Item = Source> {
        self.routing.router.layers().flat_map(|layer| layer.meta().sources)
    }

    /// A search within the user's limits, and without what the user has muted.
    pub fn query<'a>(&'a self, task: &'a str) -> Query<'a> {
        self.routing.view.settings.search(task)
    }

    /// With `body_bytes`, the bodies too, in running order and cut to that many bytes in total.
    pub fn search(&self, query: Query<'_>, body_bytes: Option<usize>) -> Search {
        let mut answer = self.routing.answer(query);
        for entry in &mut answer.bundle {
            entry.path = self.reported(entry.path.as_ref());
        }
        let mut bodies = Vec::new();
        if let Some(mut bytes_left) = body_bytes {
            let is_usable = |id| answer.bundle.iter().any(|entry| entry.id == id && entry.caveat.is_none());
            for id in answer.plan.iter().map(|step| step.id.as_str()).filter(|&id| is_usable(id)) {
                match self.read(id, Part::default(), 0, &mut bytes_left) {
                    Ok(body) => bodies.push(body),
                    Err(error) => answer.warnings.push(format!("{error:#}")),
                }
            }
        }
        Search { answer, bodies }
    }

    pub fn status(&self) -> Status {
        let skipped: Vec<_> = self.routing.router.layers().flat_map(|layer| layer.report().skipped).collect();
        let problems = skipped.iter().filter(|skipped| skipped.reason.is_problem()).take(PROBLEMS_SHOWN);
        Status {
            skills: self.routing.skills().count(),
            sources: self.sources().map(|source| self.reported(&source.path)).collect(),
            skipped: skipped.len(),
            problems: problems
                .map(|skipped| format!("{}: {}", self.reported(&skipped.path), one_line(&skipped.detail)))
                .collect(),
        }
    }

    /// The ids of the skills that have a folder of their own.
    pub(crate) fn folder_ids(&self) -> Vec<String> {
        self.routing.skills().filter(|skill| skill.kind == Kind::Skill).map(|skill| skill.id.to_owned()).collect()
    }

    /// The SKILL.md of the skill with exactly this id.
    pub(crate) fn skill_file(&self, id: &str) -> Option<PathBuf> {
        let skill = self.routing.router.skill(id).filter(|skill| skill.id() == id && skill.format == Format::Folder)?;
        (!self.routing.is_off(id)).then(|| self.local_path(&skill.path))
    }

    /// A name is only ever looked up in the index, never taken for a path.
    fn skill(&self, name: &str) -> anyhow::Result<Skill> {
        let skill = self.routing.router.skill(name).ok_or_else(|| {
            let ranking = self.routing.answer(self.query(name)).ranking;
            let nearest: Vec<_> = ranking.iter().take(3).map(|ranked| ranked.id.as_str()).collect();
            let advice = if nearest.is_empty() { "search or list them for ids" } else { "the nearest are " };
            anyhow!("no skill `{}`; {advice}{}", shorten(&one_line(name), 100), nearest.join(", "))
        })?;
        ensure!(!self.routing.is_off(skill.id()), "`{}` is turned off in the host's settings", skill.id());
        Ok(skill)
    }

    fn reported(&self, path: &Path) -> String {
        self.roots.rewrite(path).to_string_lossy().into_owned()
    }
}
