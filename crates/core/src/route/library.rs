//! Several indexes read as one, so that a project's few skills need no rebuild of the user's many.

use std::borrow::Cow;

use crate::catalog::{Edge, Link, Relation, Skill};
use crate::index::{CardField, Facts, Index};
use crate::text::{Subject, estimate_tokens, name_key};

/// What a list spends on each entry besides its id and description.
const ENTRY_TOKENS: usize = 3;

/// A skill's number across all layers. Within a layer, numbers follow the order of ids.
pub type SkillNumber = usize;

/// Indexes in order of precedence: a skill is hidden by one with the same id in an earlier layer.
#[derive(Debug, Clone)]
pub struct Library {
    layers: Vec<Index>,
}

impl Library {
    pub fn new(layers: Vec<Index>) -> Self {
        Self { layers }
    }

    pub fn len(&self) -> usize {
        self.layers.iter().map(Index::len).sum()
    }

    /// Each layer with the number of its first skill.
    pub fn layers(&self) -> impl Iterator<Item = (SkillNumber, &Index)> {
        self.layers.iter().scan(0, |next, layer| Some((std::mem::replace(next, *next + layer.len()), layer)))
    }

    /// The skill's layer and its position there.
    pub fn locate(&self, skill: SkillNumber) -> (&Index, usize) {
        let mut at = skill;
        for layer in &self.layers {
            match at.checked_sub(layer.len()) {
                Some(later) => at = later,
                None => return (layer, at),
            }
        }
        unreachable!("a skill has a layer")
    }

    pub fn position(&self, id: &str) -> Option<SkillNumber> {
        self.layers().find_map(|(first, layer)| Some(first + layer.position(id)?))
    }

    /// The skill with this id, else the one that answers to it as a name.
    pub fn named(&self, name: &str) -> Option<SkillNumber> {
        let is_key = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        let key = if is_key { Cow::Borrowed(name) } else { name_key(name).into() };
        let found = self.layers().find_map(|(first, layer)| Some(first + layer.named(&key)?))?;
        Some(self.position(name).unwrap_or_else(|| self.visible(found)))
    }

    /// The skill itself, or the one that hides it.
    pub fn visible(&self, skill: SkillNumber) -> SkillNumber {
        let mut earlier = self.layers().take_while(|(first, layer)| first + layer.len() <= skill);
        earlier.find_map(|(first, layer)| Some(first + layer.position(self.id(skill))?)).unwrap_or(skill)
    }

    pub fn id(&self, skill: SkillNumber) -> &str {
        let (layer, at) = self.locate(skill);
        layer.id(at)
    }

    pub fn facts(&self, skill: SkillNumber) -> Facts {
        let (layer, at) = self.locate(skill);
        layer.facts(at)
    }

    pub fn prefetch(&self, skill: SkillNumber) {
        let (layer, at) = self.locate(skill);
        layer.prefetch(at);
    }

    pub fn prefetch_rows(&self, skill: SkillNumber) {
        let (layer, at) = self.locate(skill);
        layer.prefetch_rows(at);
    }

    pub fn prefetch_path(&self, skill: SkillNumber) {
        let (layer, at) = self.locate(skill);
        layer.prefetch_path(at);
    }

    pub fn subject(&self, skill: SkillNumber) -> Subject {
        let (layer, at) = self.locate(skill);
        layer.subject(at)
    }

    pub fn card_bytes(&self, skill: SkillNumber, field: CardField) -> &[u8] {
        let (layer, at) = self.locate(skill);
        layer.card_bytes(at, field)
    }

    pub fn card_field(&self, skill: SkillNumber, field: CardField) -> &str {
        let (layer, at) = self.locate(skill);
        layer.card_field(at, field)
    }

    /// The skills that name the files which they apply to.
    pub fn with_paths(&self) -> impl Iterator<Item = SkillNumber> {
        let all = self.layers().flat_map(|(first, layer)| (first..).zip(layer.all_facts()));
        all.filter(|(_, facts)| facts.has(Facts::HAS_PATHS)).map(|(skill, _)| skill)
    }

    /// The globs of those files.
    pub fn paths(&self, skill: SkillNumber) -> Vec<String> {
        let (layer, at) = self.locate(skill);
        layer.conditions(at).paths
    }

    /// What listing the skill costs. Its path is left out, so that no answer depends on where a catalog lies.
    pub fn tokens(&self, skill: SkillNumber) -> usize {
        ENTRY_TOKENS + estimate_tokens(self.id(skill)) + estimate_tokens(self.card_field(skill, CardField::Description))
    }

    /// Every skill that no other hides.
    pub fn all(&self) -> impl Iterator<Item = SkillNumber> {
        (0..self.len()).filter(|&skill| self.visible(skill) == skill)
    }

    /// All of a skill but its body.
    pub fn skill(&self, skill: SkillNumber) -> Skill {
        let (layer, at) = self.locate(skill);
        layer.skill(at)
    }

    /// The edges within the skill's own layer, prerequisites first; then its other relations to other layers.
    pub fn edges(&self, skill: SkillNumber) -> impl Iterator<Item = (SkillNumber, Edge)> {
        let (layer, at) = self.locate(skill);
        let near = layer.edges(at).map(move |(target, edge)| (self.visible(skill - at + target), edge));
        let may_cross = self.layers.len() > 1 && layer.facts(at).has(Facts::HAS_OUTSIDE_LINKS);
        let links: Vec<Link> = if may_cross { layer.skill(at).relations().collect() } else { Vec::new() };
        near.chain(links.into_iter().filter(|link| link.relation != Relation::DependsOn).filter_map(move |link| {
            let target = self.linked(link.name_and_range().0)?;
            let is_outside = !(skill - at..skill - at + layer.len()).contains(&target);
            is_outside.then_some((target, Edge { relation: link.relation, origin: link.origin }))
        }))
    }

    /// The strongest edge from one skill to another that `accepts` takes.
    pub fn edge(&self, from: SkillNumber, to: SkillNumber, accepts: impl Fn(Edge) -> bool) -> Option<Edge> {
        self.edges(from).find(|&(target, edge)| target == to && accepts(edge)).map(|(_, edge)| edge)
    }

    /// What the skill depends on, in any layer; or the name of a prerequisite that no layer holds.
    pub fn prerequisites(&self, skill: SkillNumber) -> impl Iterator<Item = Result<SkillNumber, &str>> {
        let is_hard = |&(_, edge): &(_, Edge)| edge.relation == Relation::DependsOn;
        let near = self.edges(skill).take_while(is_hard).map(|(target, _)| Ok(target));
        near.chain(self.card_field(skill, CardField::Missing).lines().map(|name| self.linked(name).ok_or(name)))
    }

    /// The skill that a link leads to. `plugin:x` and `category/x` may mean `x`.
    fn linked(&self, name: &str) -> Option<SkillNumber> {
        self.named(name).or_else(|| self.named(name.rsplit(['/', ':']).next()?))
    }
}
