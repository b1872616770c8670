//! Stages 3 and 4: turns the chosen skills into a bundle and a plan.

use std::time::Instant;

use super::answer::{Answer, Caveat, Entry};
use super::decide::Choice;
use super::expand::{Bundle, Member};
use super::library::{Library, SkillNumber};
use super::plan::{Mention, plan};
use super::query::Query;
use super::warning::Warning;
use crate::index::{CardField, Facts};

/// What a bundle is made from.
pub struct Delivery<'a> {
    pub library: &'a Library,
    pub query: &'a Query<'a>,
    pub choice: Choice,
    /// Skills that come whatever the task.
    pub pinned: &'a [String],
    pub refused: &'a [SkillNumber],
    pub warnings: Vec<Warning>,
}

impl Delivery<'_> {
    /// An answer without its ranking. `offset_of` tells where the task speaks of a skill.
    pub fn answer(
        mut self,
        confidence_of: impl Fn(SkillNumber) -> Option<f32>,
        offset_of: impl Fn(SkillNumber) -> Option<usize>,
    ) -> Answer {
        let started = Instant::now();
        let (members, tokens) = self.expand();
        let mut bundle: Vec<Entry> = Vec::with_capacity(members.len());
        // Each match is followed by what it brought in.
        let mut confidence = 1.0;
        for member in &members {
            if !member.is_prerequisite() {
                confidence = confidence_of(member.skill).filter(|_| !member.is_pinned()).unwrap_or(1.0);
            }
            bundle.push(self.entry(member, confidence));
        }
        if tokens > self.query.budget {
            self.warnings.push(Warning::OverBudget { tokens, budget: self.query.budget });
        }
        let expanded_at = Instant::now();
        let mentions = members.iter().map(|member| Mention { skill: member.skill, offset: offset_of(member.skill) });
        let plan = plan(mentions.collect(), self.library, &mut self.warnings);
        let warnings = self.warnings.iter().map(Warning::to_string).collect();
        let mut answer = Answer {
            bundle,
            plan,
            tokens,
            warnings,
            typed_warnings: self.warnings,
            is_request: true,
            ..Answer::default()
        };
        (answer.timings.graph, answer.timings.plan) =
            (millis(started, expanded_at), millis(expanded_at, Instant::now()));
        answer
    }

    fn expand(&self) -> (Vec<Member>, usize) {
        let caveat_of = |skill| self.caveat_of(skill);
        let mut bundle = Bundle::new(self.library, self.query, &caveat_of);
        bundle.add_matches(self.choice.matches.iter().copied());
        let pinned = self.pinned.iter().filter_map(|id| self.library.position(id));
        bundle.add_pinned(pinned.filter(|&skill| caveat_of(skill).is_none()));
        if !self.choice.matches.is_empty() {
            bundle.add_neighbours(&self.choice.relevant);
        }
        let tokens = bundle.tokens;
        (bundle.finish(), tokens)
    }

    fn caveat_of(&self, skill: SkillNumber) -> Option<Caveat> {
        if self.query.mutes(self.library.id(skill)) || self.refused.contains(&skill) {
            Some(Caveat::Muted)
        } else {
            self.library.facts(skill).has(Facts::MANUAL_ONLY).then_some(Caveat::ManualOnly)
        }
    }

    fn entry(&mut self, member: &Member, confidence: f32) -> Entry {
        let id = self.library.id(member.skill).to_owned();
        let via = member.via.map(|via| self.library.id(via).to_owned());
        self.warnings.extend(member.caveat.map(|caveat| match via.clone() {
            Some(skill) => Warning::UnusablePrerequisite { skill, needs: id.clone(), caveat },
            None => Warning::Unusable { skill: id.clone(), caveat },
        }));
        let field = |field| self.library.card_field(member.skill, field).to_owned();
        let (description, path) = (field(CardField::Description), field(CardField::Path));
        Entry { id, description, path, reason: member.reason, confidence, via, caveat: member.caveat }
    }
}

pub fn millis(from: Instant, to: Instant) -> f64 {
    (to - from).as_nanos() as f64 / 1e6
}
