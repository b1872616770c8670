//! Stage 3: walks the graph from the matches, within the budget.

use foldhash::{HashMap, HashSet};

use super::answer::{Caveat, Reason};
use super::library::{Library, SkillNumber};
use super::query::Query;
use crate::catalog::{Edge, Relation};
use crate::index::Facts;

/// Soft edges are followed from this many members, since a bundle may hold thousands of prerequisites.
const MAX_SOFT_SOURCES: usize = 32;

/// A skill in the bundle.
#[derive(Debug, Clone, Copy)]
pub struct Member {
    pub skill: SkillNumber,
    pub reason: Reason,
    pub via: Option<SkillNumber>,
    pub caveat: Option<Caveat>,
    /// Which match it goes with.
    group: usize,
}

impl Member {
    pub fn is_prerequisite(&self) -> bool {
        self.reason == Reason::DependsOn
    }

    pub fn is_pinned(&self) -> bool {
        self.reason == Reason::Pinned
    }
}

/// A bundle that is closed under `depends_on` after every step.
pub struct Bundle<'a> {
    library: &'a Library,
    query: &'a Query<'a>,
    caveat_of: &'a dyn Fn(SkillNumber) -> Option<Caveat>,
    members: Vec<Member>,
    present: HashSet<SkillNumber>,
    /// The skills that members conflict with or are similar to.
    rivals: HashMap<SkillNumber, Relation>,
    places: usize,
    pub tokens: usize,
}

impl<'a> Bundle<'a> {
    pub fn new(
        library: &'a Library,
        query: &'a Query<'a>,
        caveat_of: &'a dyn Fn(SkillNumber) -> Option<Caveat>,
    ) -> Self {
        Self {
            library,
            query,
            caveat_of,
            members: Vec::new(),
            present: HashSet::default(),
            rivals: HashMap::default(),
            places: 0,
            tokens: 0,
        }
    }

    /// Gives each match a place, best first, while places and budget last.
    pub fn add_matches(&mut self, matches: impl Iterator<Item = SkillNumber>) {
        for skill in matches {
            if self.places < self.query.max_skills && self.try_add(skill, Reason::Match, None) {
                self.places += 1;
            }
        }
    }

    /// Follows soft edges breadth first to the skills that are `relevant` to the task.
    pub fn add_neighbours(&mut self, relevant: &[SkillNumber]) {
        let mut next = 0;
        while self.places < self.query.max_skills
            && next < MAX_SOFT_SOURCES
            && let Some(&from) = self.members.get(next)
        {
            next += 1;
            for &skill in relevant {
                if self.places < self.query.max_skills
                    && let Some(reason) = self.soft_reason(from.skill, skill)
                    && self.try_add(skill, reason, Some(from))
                {
                    self.places += 1;
                }
            }
        }
    }

    /// Pins take no place, and no rival keeps them out.
    pub fn add_pinned(&mut self, pinned: impl Iterator<Item = SkillNumber>) {
        for skill in pinned {
            self.try_add(skill, Reason::Pinned, None);
        }
    }

    /// The best match first, each match followed by what it brought in.
    pub fn finish(mut self) -> Vec<Member> {
        self.members.sort_by_cached_key(|member| member.group);
        self.members
    }

    fn soft_reason(&self, from: SkillNumber, to: SkillNumber) -> Option<Reason> {
        let is_flow = |edge: Edge| edge.relation == Relation::FeedsInto;
        if self.present.contains(&to) || !self.library.facts(to).has(Facts::CAN_TAG_ALONG) {
            None
        } else if self.library.edge(from, to, is_flow).or_else(|| self.library.edge(to, from, is_flow)).is_some() {
            Some(Reason::Flow)
        } else {
            self.library.edge(from, to, |edge| edge.relation == Relation::Related).map(|_| Reason::Related)
        }
    }

    /// Adds the skill with all its prerequisites, or nothing. Only the first may exceed the budget.
    fn try_add(&mut self, skill: SkillNumber, reason: Reason, via: Option<Member>) -> bool {
        if self.present.contains(&skill) || reason != Reason::Pinned && self.rivalry(skill).is_some() {
            return false;
        }
        let group = via.map_or(self.members.len(), |via| via.group);
        let mut pending = vec![Member { skill, reason, via: via.map(|via| via.skill), caveat: None, group }];
        let (mut newcomers, mut seen, mut tokens) = (Vec::new(), HashSet::default(), self.tokens);
        // Depth first, so that each skill is followed by what it needs.
        while let Some(member) = pending.pop() {
            if self.present.contains(&member.skill) || !seen.insert(member.skill) {
                continue;
            }
            tokens += self.cost(member.skill);
            if tokens > self.query.budget && !self.members.is_empty() {
                return false;
            }
            newcomers.push(member);
            let first = pending.len();
            let needed = self.library.prerequisites(member.skill).flatten();
            pending.extend(needed.map(|skill| Member {
                skill,
                reason: Reason::DependsOn,
                via: Some(member.skill),
                ..member
            }));
            pending[first..].reverse();
        }
        self.tokens = tokens;
        newcomers.into_iter().for_each(|member| self.admit(member));
        true
    }

    fn admit(&mut self, member: Member) {
        let conflicts = member.reason != Reason::Pinned && self.rivalry(member.skill) == Some(Relation::ConflictsWith);
        let caveat = (self.caveat_of)(member.skill).or(conflicts.then_some(Caveat::InConflict));
        for (rival, relation) in exclusions(self.library, member.skill) {
            let known = self.rivals.entry(rival).or_insert(relation);
            *known = relation.min(*known);
        }
        self.present.insert(member.skill);
        self.members.push(Member { caveat, ..member });
    }

    /// How the skill excludes a member, whichever of the two declared it.
    fn rivalry(&self, skill: SkillNumber) -> Option<Relation> {
        let own = exclusions(self.library, skill).filter(|(rival, _)| self.present.contains(rival));
        own.map(|(_, relation)| relation).chain(self.rivals.get(&skill).copied()).min()
    }

    fn cost(&self, skill: SkillNumber) -> usize {
        let schema = if self.query.counts_schemas { self.library.facts(skill).schema_tokens.get() } else { 0 };
        self.library.tokens(skill) + usize::from(schema)
    }
}

fn exclusions(library: &Library, skill: SkillNumber) -> impl Iterator<Item = (SkillNumber, Relation)> {
    let relations = library.edges(skill).map(|(target, edge)| (target, edge.relation));
    relations.filter(|(_, relation)| matches!(relation, Relation::ConflictsWith | Relation::SimilarTo))
}
