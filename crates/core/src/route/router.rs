//! The router: the indexes that it reads, and the pipeline that it runs over them.

use super::action;
use super::answer::Answer;
use super::decide::Choice;
use super::deliver::Delivery;
use super::library::Library;
use super::pipeline::{Pipeline, with_recall};
use super::query::Query;
use crate::catalog::{Relation, Skill};
use crate::error::{Error, Result};
use crate::index::{CardField, Facts, Index};

/// A replacement for stage 2 alone, such as a cross-encoder.
pub trait Reranker {
    /// One score for each of `texts`, on any scale, higher for a better fit to `task`. Each text is a
    /// candidate's id and description.
    fn rerank(&self, task: &str, texts: &[String]) -> Result<Vec<f32>, Box<dyn std::error::Error + Send + Sync>>;
}

/// Finds the skills for a task. It does no I/O, and can be shared between threads.
#[derive(Debug, Clone)]
pub struct Router {
    library: Library,
}

impl Router {
    /// A router over one index.
    pub fn new(index: Index) -> Self {
        Self::layered(vec![index])
    }

    /// The manifest of the skill with this id or name, as `asf schema` describes it.
    pub fn manifest(&self, id: &str) -> Option<serde_json::Value> {
        serde_json::to_value(self.skill(id)?.manifest).ok()
    }

    /// A router over several indexes as one catalog. Of skills that share an id, the earliest layer's counts.
    #[doc(hidden)]
    pub fn layered(layers: Vec<Index>) -> Self {
        Self { library: Library::new(layers) }
    }

    /// Runs all four stages, on a `&str` or on a [`Query`] with its own limits.
    pub fn find<'a>(&self, query: impl Into<Query<'a>>) -> Answer {
        let query = query.into();
        if query.task.is_empty() && query.context.has_action() {
            return action::route(&self.library, &query);
        }
        with_recall(&self.library, &query, |pipeline| pipeline.finish())
    }

    /// [`Router::find`] with `reranker` as stage 2. It is not called where nothing matches.
    pub fn find_with<'a>(&self, query: impl Into<Query<'a>>, reranker: &dyn Reranker) -> Result<Answer> {
        let query = query.into();
        if query.task.is_empty() {
            return Ok(self.find(query));
        }
        with_recall(&self.library, &query, |pipeline| self.finish_with(pipeline, query.task, reranker))
    }

    fn finish_with(&self, pipeline: &Pipeline<'_>, task: &str, reranker: &dyn Reranker) -> Result<Answer> {
        let mut candidates = pipeline.candidates();
        let text =
            |skill| format!("{}: {}", self.library.id(skill), self.library.card_field(skill, CardField::Description));
        let texts: Vec<String> = candidates.iter().map(|candidate| text(candidate.skill)).collect();
        let scores =
            if texts.is_empty() { Vec::new() } else { reranker.rerank(task, &texts).map_err(Error::Reranker)? };
        if scores.len() != texts.len() {
            return Err(Error::Reranker(format!("it gave {} scores for {} texts", scores.len(), texts.len()).into()));
        } else if !scores.iter().all(|score| score.is_finite()) {
            return Err(Error::Reranker("it gave a score that is not a finite number".into()));
        }
        // Later stages compare shares of the best score, so negative scores are shifted up to zero.
        let lowest = scores.iter().copied().fold(0.0, f32::min);
        candidates.iter_mut().zip(scores).for_each(|(candidate, score)| candidate.score = score - lowest);
        Ok(pipeline.finish_with(candidates))
    }

    /// Stage 1 alone: the ids of the hundred best matches at most, best first.
    pub fn recall(&self, task: &str) -> Vec<&str> {
        with_recall(&self.library, &Query::new(task), |pipeline| {
            pipeline.candidates().iter().map(|found| self.library.id(found.skill)).collect()
        })
    }

    /// The indexes that it reads, in order of precedence.
    #[doc(hidden)]
    pub fn layers(&self) -> impl Iterator<Item = &Index> {
        self.library.layers().map(|(_, layer)| layer)
    }

    /// All but the body of the skill with this id, else of the one that answers to it as a name.
    #[doc(hidden)]
    pub fn skill(&self, name: &str) -> Option<Skill> {
        Some(self.library.skill(self.library.named(name)?))
    }

    /// The ids of what this skill depends on directly; or the name of a prerequisite that is missing.
    #[doc(hidden)]
    pub fn prerequisites(&self, id: &str) -> impl Iterator<Item = Result<&str, &str>> {
        let needed = self.library.position(id).into_iter().flat_map(|skill| self.library.prerequisites(skill));
        needed.map(|found| found.map(|skill| self.library.id(skill)))
    }

    /// A bundle of these skills and everything that they need, with its plan and warnings. A skill that is
    /// muted or manual-only is left out, unless another one needs it.
    #[doc(hidden)]
    pub fn prerequisites_of(&self, ids: &[String], muted: &[String]) -> Answer {
        let (library, query) = (&self.library, &Query::new("").budget(usize::MAX).muted(muted));
        let delivery =
            Delivery { library, query, choice: Choice::default(), pinned: ids, refused: &[], warnings: Vec::new() };
        delivery.answer(|_| None, |_| None)
    }

    /// The id of the skill with this id, else of the one that answers to it as a name.
    #[doc(hidden)]
    pub fn id_of(&self, name: &str) -> Option<&str> {
        Some(self.library.id(self.library.named(name)?))
    }

    /// The ids of the skills that this one needs, leads to or mentions, the strongest relation first.
    #[doc(hidden)]
    pub fn named_by(&self, id: &str) -> Vec<&str> {
        let edges = self.library.position(id).into_iter().flat_map(|skill| self.library.edges(skill));
        let named = edges.filter(|(_, edge)| !matches!(edge.relation, Relation::ConflictsWith | Relation::SimilarTo));
        named.map(|(skill, _)| self.library.id(skill)).collect()
    }

    /// Whether the skill with this id names the files that it applies to.
    #[doc(hidden)]
    pub fn has_paths(&self, id: &str) -> bool {
        self.library.position(id).is_some_and(|skill| self.library.facts(skill).has(Facts::HAS_PATHS))
    }

    /// The `when_to_use` of the skill with this id.
    #[doc(hidden)]
    pub fn when_to_use(&self, id: &str) -> Option<String> {
        let (layer, at) = self.library.locate(self.library.position(id)?);
        if layer.facts(at).has(Facts::LACKS_WHEN_TO_USE) { None } else { layer.conditions(at).when_to_use }
    }

    /// All but the body of every skill, a layer at a time.
    #[doc(hidden)]
    pub fn skills(&self) -> impl Iterator<Item = Skill> {
        self.library.all().map(|skill| self.library.skill(skill))
    }

    /// What a bundle of every skill would cost.
    #[doc(hidden)]
    pub fn listing_tokens(&self) -> usize {
        self.library.all().map(|skill| self.library.tokens(skill)).sum()
    }
}
