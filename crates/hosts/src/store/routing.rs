//! A catalog as one host sees it from one project: what it holds, and its answer to a query.

use std::path::Path;

use asf_core::index::{Facts, Index};
use asf_core::route::{Answer, Context, Entry, Query, Reason, Router, Warning};
use asf_core::tuning::tuning;

use super::root::{Kind, Origin, SUBAGENT_PREFIX};
use super::view::{View, is_skill_file};

/// How often a query is routed again without the skills that turned out to be deleted.
const REROUTES: usize = 3;

/// A router, and how to ask it.
pub struct Routing {
    pub router: Router,
    pub view: View,
}

/// An entry of the catalog, read without parsing.
#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub id: &'a str,
    /// Empty if it has no file.
    pub path: &'a str,
    pub kind: Kind,
    pub origin: &'a Origin,
    /// Whether the host offers it by name from the start of a conversation.
    pub loaded_by_host: bool,
    pub is_manual_only: bool,
    layer: &'a Index,
    position: usize,
}

impl<'a> Listed<'a> {
    /// What the host calls it.
    pub fn name(&self) -> &'a str {
        self.id.strip_prefix(SUBAGENT_PREFIX).filter(|_| self.kind == Kind::Subagent).unwrap_or(self.id)
    }

    pub fn description(&self) -> &'a str {
        self.layer.description(self.position)
    }

    pub fn belongs_to_project(&self) -> bool {
        *self.origin == Origin::Project
    }
}

impl Routing {
    /// Everything that is routed, a layer at a time. That is neither what is turned off in the host nor what it bundles.
    pub fn skills(&self) -> impl Iterator<Item = Listed<'_>> {
        self.router.layers().enumerate().flat_map(move |(depth, layer)| {
            let is_hidden = move |id| self.router.layers().take(depth).any(|above| above.position(id).is_some());
            let positions = (0..layer.len()).filter(move |&at| !is_hidden(layer.id(at)) && !self.is_off(layer.id(at)));
            positions.map(move |at| self.listed(layer, at))
        })
    }

    /// The skills and commands that the host itself loads.
    pub fn host_skills(&self) -> impl Iterator<Item = Listed<'_>> {
        self.skills().filter(|skill| skill.loaded_by_host && skill.kind != Kind::Subagent)
    }

    pub fn subagents(&self) -> impl Iterator<Item = Listed<'_>> {
        self.skills().filter(|skill| skill.kind == Kind::Subagent)
    }

    /// The entry with exactly this id, even if it is turned off or bundled.
    pub fn get(&self, id: &str) -> Option<Listed<'_>> {
        self.router.layers().find_map(|layer| Some(self.listed(layer, layer.position(id)?))).or_else(|| {
            let bundled = self.view.bundled.index()?;
            let listed = self.listed(bundled, bundled.position(id)?);
            Some(Listed { kind: Kind::Bundled, origin: &Origin::Host, is_manual_only: false, ..listed })
        })
    }

    /// The subagent type that the host calls `name`.
    pub fn subagent(&self, name: &str) -> Option<Listed<'_>> {
        self.get(&format!("{SUBAGENT_PREFIX}{name}")).filter(|listed| listed.kind == Kind::Subagent)
    }

    /// The id of what a model or a transcript calls `name`. The host writes a plugin's skill as `plugin:skill`.
    pub fn id_of(&self, name: &str) -> Option<&str> {
        let without_plugin = || self.router.id_of(name.rsplit_once(':')?.1);
        self.router.id_of(name).or_else(|| Some(self.subagent(name)?.id)).or_else(without_plugin)
    }

    pub fn kind(&self, id: &str) -> Kind {
        self.get(id).map_or(Kind::Other, |listed| listed.kind)
    }

    pub fn origin(&self, id: &str) -> Option<&Origin> {
        self.get(id).map(|listed| listed.origin)
    }

    /// Whether it is muted in the config or turned off in the host.
    pub fn is_muted(&self, id: &str) -> bool {
        self.view.settings.mute.iter().any(|muted| muted == id)
    }

    /// Whether it is turned off in the host.
    pub fn is_off(&self, id: &str) -> bool {
        self.view.off.binary_search_by(|off| off.as_str().cmp(id)).is_ok()
    }

    /// Whether it may be loaded when it is asked for by name. A mute does not take away what the host itself offers.
    pub fn is_within_reach(&self, skill: &Listed<'_>) -> bool {
        if skill.loaded_by_host { !self.is_off(skill.id) } else { !self.is_muted(skill.id) }
    }

    /// What is known of the project.
    pub fn context(&self) -> Context {
        self.view.project_folder.iter().fold(Context::new().stack(&self.view.stack), Context::project_folder)
    }

    /// The router's answer, without the skills that were deleted since the last sync. A weak suggestion gives way to
    /// a bundled skill of the host's that fits better. That one then leads the ranking, and is never in the bundle.
    pub fn answer(&self, query: Query<'_>) -> Answer {
        let answer = self.answer_of(&self.router, query);
        let matches = answer.bundle.iter().filter(|entry| entry.reason == Reason::Match);
        let is_weak =
            matches.map(|entry| entry.confidence).reduce(f32::max).is_some_and(|best| best < tuning().strong_match);
        if is_weak && !query.is_search() && self.view.bundled.index().is_some() {
            let contested = self.answer_of(&self.with_bundled(), query);
            if contested.ranking.first().is_some_and(|best| self.kind(&best.id) == Kind::Bundled) {
                return contested;
            }
        }
        answer
    }

    fn answer_of(&self, router: &Router, query: Query<'_>) -> Answer {
        let (mut answer, mut deleted) = (router.find(query), Vec::new());
        for reroutes in 0.. {
            let known = deleted.len();
            deleted.extend(answer.bundle.iter().filter(|entry| self.is_deleted(entry)).map(|entry| entry.id.clone()));
            if deleted.len() == known || reroutes == REROUTES {
                break;
            }
            answer = router.find(query.muted(&[&self.view.settings.mute[..], &deleted].concat()));
        }
        answer.ranking.retain(|ranked| !deleted.contains(&ranked.id));
        let is_gone = |entry: &Entry| entry.caveat.is_none() && deleted.contains(&entry.id);
        self.drop_unusable(&mut answer, |entry| is_gone(entry) || self.kind(&entry.id) == Kind::Bundled);
        answer
    }

    /// The router with the bundled skills as its last layer, so that a skill with the same id replaces one.
    pub(crate) fn with_bundled(&self) -> Router {
        Router::layered(self.router.layers().chain(self.view.bundled.index()).cloned().collect())
    }

    fn listed<'a>(&'a self, layer: &'a Index, at: usize) -> Listed<'a> {
        let path = layer.path(at);
        let root = self.view.root_of(path);
        let kind = match root.map(|root| root.kind) {
            Some(Kind::Subagent) => Kind::Subagent,
            _ if is_skill_file(path) => Kind::Skill,
            kind => kind.unwrap_or(Kind::Other),
        };
        let is_passed_over = || self.view.passed_over.iter().any(|file| file == path);
        Listed {
            id: layer.id(at),
            path,
            kind,
            origin: root.map_or(&Origin::User, |root| &root.origin),
            loaded_by_host: root.is_some_and(|root| root.loaded_by_host) && !is_passed_over(),
            is_manual_only: layer.facts(at).has(Facts::MANUAL_ONLY),
            layer,
            position: at,
        }
    }

    /// A file outside the view's roots is not looked for, since its index may come from another machine.
    fn is_deleted(&self, entry: &Entry) -> bool {
        entry.caveat.is_none() && self.view.root_of(&entry.path).is_some() && !Path::new(&entry.path).exists()
    }

    /// Takes entries out of the bundle and its plan. Also drops the warnings that call a bundled skill manual-only
    /// or missing.
    fn drop_unusable(&self, answer: &mut Answer, is_unusable: impl Fn(&Entry) -> bool) {
        for Entry { id, .. } in answer.bundle.extract_if(.., |entry| is_unusable(entry)) {
            answer.plan.retain(|step| step.id != id);
            answer.plan.iter_mut().for_each(|step| step.after.retain(|earlier| *earlier != id));
        }
        answer.typed_warnings.retain(|warning| match warning {
            Warning::BestIsManualOnly { skill: id }
            | Warning::UnusablePrerequisite { needs: id, .. }
            | Warning::MissingPrerequisite { needs: id, .. } => self.kind(id) != Kind::Bundled,
            _ => true,
        });
        answer.warnings = answer.typed_warnings.iter().map(Warning::to_string).collect();
    }
}
