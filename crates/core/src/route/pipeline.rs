//! One task's way through the stages.

use std::time::Instant;

use super::answer::{Answer, Caveat, Entry, Ranked, Timings};
use super::decide::{self, Evidence, Signals};
use super::expand::{Bundle, Member};
use super::explain::{Explanation, earnings};
use super::library::{Library, SkillNumber};
use super::naming::Naming;
use super::plan::{Mention, plan};
use super::prompt::{NotATask, task_of};
use super::query::Query;
use super::recall::{Candidate, Recalled, recall};
use super::rerank::{self, rerank};
use super::stack::{Stack, StackFit};
use super::terms::Terms;
use super::warning::Warning;
use super::wording::Wording;
use crate::index::Facts;
use crate::tuning::tuning;

const RANKED: usize = 10;

/// A task after stage 1. Stage 2 is a call of its own, so that a caller can replace it.
pub struct Pipeline<'a> {
    library: &'a Library,
    query: &'a Query<'a>,
    not_a_task: Option<NotATask>,
    wording: Wording,
    terms: Terms<'a>,
    naming: Naming,
    recalled: Recalled,
    started: Instant,
    recalled_at: Instant,
}

/// Why asf speaks or stays silent.
#[derive(Clone, Copy)]
enum Verdict {
    NotATask(NotATask),
    NoMatch,
    Search,
    Named,
    Judged { signals: Signals, needed: f32 },
}

impl<'a> Pipeline<'a> {
    pub fn recall(library: &'a Library, query: &'a Query<'a>) -> Self {
        let started = Instant::now();
        let (task, not_a_task) = task_of(query.task);
        let wording = Wording::new(&task);
        let terms = Terms::new(&wording, library);
        let mut naming = Naming::new(&task, library);
        naming.add_triggered(&task, query.triggers, library);
        let named: Vec<_> = naming.asked.iter().map(|&(skill, _)| skill).collect();
        let recalled = recall(&terms, library.len(), &named);
        Self { library, query, not_a_task, wording, terms, naming, recalled, started, recalled_at: Instant::now() }
    }

    pub fn candidates(&self) -> &[Candidate] {
        &self.recalled.candidates
    }

    pub fn rerank(&self) -> Vec<Candidate> {
        rerank(&self.recalled, &self.terms, self.library)
    }

    /// Everything after stage 2, given the rescored candidates in any order.
    pub fn finish(self, reranked: Vec<Candidate>) -> Answer {
        let ranking = self.rank(reranked);
        let mut warnings = Vec::new();
        let usable = self.usable(&ranking, &mut warnings);
        let verdict = self.judge(&usable);
        let ranked_at = Instant::now();

        let (members, tokens) = self.expand(if verdict.speaks() { &usable } else { &[] });
        let confidence = |skill| {
            let rank = ranking.iter().position(|found| found.skill == skill);
            rank.map_or(1.0, |rank| {
                let share = ranking[rank].score / ranking[0].score.max(f32::MIN_POSITIVE);
                share / (1.0 + libm::expf(-self.evidence().signals(&ranking[rank..]).confidence()))
            })
        };
        let bundle = members.iter().map(|member| self.entry(member, confidence(member.skill), &mut warnings)).collect();
        if tokens > self.query.budget {
            warnings.push(Warning::OverBudget { tokens, budget: self.query.budget });
        }
        let expanded_at = Instant::now();

        let mentions = members
            .iter()
            .map(|member| Mention { skill: member.skill, offset: self.offset_of(member.skill, &ranking) });
        let plan = plan(mentions.collect(), self.library, &mut warnings);
        let ranking = &ranking[..ranking.len().min(RANKED)];
        let explanation = self.query.explains.then(|| Explanation {
            verdict: verdict.describe(),
            #[cfg(feature = "unstable")]
            signals: if let Verdict::Judged { signals, .. } = verdict { signals.0.to_vec() } else { Vec::new() },
            earnings: ranking.iter().map(|candidate| earnings(candidate, &self.recalled, &self.terms)).collect(),
        });
        let ranking = ranking
            .iter()
            .map(|found| Ranked {
                id: self.library.id(found.skill).to_owned(),
                score: found.score,
                confidence: confidence(found.skill),
            })
            .collect();
        let timings = timings([self.started, self.recalled_at, ranked_at, expanded_at, Instant::now()]);
        Answer {
            ranking,
            bundle,
            plan,
            tokens,
            warnings: warnings.iter().map(Warning::to_string).collect(),
            timings,
            explanation,
            typed_warnings: warnings,
            is_request: self.not_a_task.is_none(),
        }
    }

    /// Best first, with the skills that the task names in front and those that it refuses gone.
    fn rank(&self, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
        candidates.retain(|candidate| !self.naming.refused.contains(&candidate.skill));
        let stack = Stack::new(&self.query.context.stack);
        for candidate in
            candidates.iter_mut().filter(|found| stack.fit(self.library.id(found.skill)) == StackFit::Other)
        {
            candidate.score /= 2.0;
        }
        let best = candidates.iter().map(|candidate| candidate.score).fold(1.0, f32::max);
        for candidate in candidates.iter_mut().filter(|candidate| self.naming.offset_of(candidate.skill).is_some()) {
            candidate.score = best + candidate.score.max(0.0) / 10.0 + 0.01;
        }
        candidates.sort_unstable_by(|a, b| {
            b.score.total_cmp(&a.score).then_with(|| self.library.id(a.skill).cmp(self.library.id(b.skill)))
        });
        let is_offered = |candidate: &Candidate| {
            let is_unsuggested = self.query.unsuggested.iter().any(|id| id == self.library.id(candidate.skill))
                && self.naming.offset_of(candidate.skill).is_none();
            self.library.visible(candidate.skill) == candidate.skill
                && !self.is_muted(candidate.skill)
                && !is_unsuggested
        };
        candidates.into_iter().filter(is_offered).take(rerank::KEPT).collect()
    }

    /// The ranking without manual-only skills, unless a search asks for one by name. Where one leads,
    /// the task is about that skill, and a hook offers no lookalike.
    fn usable(&self, ranking: &[Candidate], warnings: &mut Vec<Warning>) -> Vec<Candidate> {
        let is_search = self.query.sensitivity.is_none();
        let is_withheld = |candidate: &Candidate| {
            let is_asked_for = is_search && self.naming.offset_of(candidate.skill).is_some();
            self.library.facts(candidate.skill).has(Facts::MANUAL_ONLY) && !is_asked_for
        };
        let mut floor = f32::NEG_INFINITY;
        if let Some(best) = ranking.first().filter(|best| is_withheld(best)) {
            warnings.push(Warning::BestIsManualOnly { skill: self.library.id(best.skill).to_owned() });
            if !is_search {
                floor = best.score * 0.9;
            }
        }
        ranking.iter().filter(|candidate| !is_withheld(candidate) && candidate.score >= floor).copied().collect()
    }

    fn evidence(&self) -> Evidence<'_> {
        Evidence {
            wording: &self.wording,
            naming: &self.naming,
            terms: &self.terms,
            recalled: &self.recalled,
            library: self.library,
        }
    }

    fn judge(&self, usable: &[Candidate]) -> Verdict {
        match (self.query.sensitivity, self.not_a_task, usable.first()) {
            (Some(_), Some(why), _) => Verdict::NotATask(why),
            (_, _, None) => Verdict::NoMatch,
            (None, ..) => Verdict::Search,
            (.., Some(best)) if self.naming.offset_of(best.skill).is_some() => Verdict::Named,
            (Some(sensitivity), ..) => {
                Verdict::Judged { signals: self.evidence().signals(usable), needed: decide::needed(sensitivity) }
            }
        }
    }

    fn expand(&self, usable: &[Candidate]) -> (Vec<Member>, usize) {
        let caveat_of = |skill| self.caveat_of(skill);
        let mut bundle = Bundle::new(self.library, self.query, &caveat_of);
        let (evidence, best) = (self.evidence(), usable.first().map_or(0.0, |best| best.score));
        let floor = evidence.floor();
        bundle.add_matches(evidence.matches(usable, floor).into_iter());
        if self.not_a_task.is_none() {
            let pinned = self.query.pinned.iter().filter_map(|id| self.library.position(id));
            bundle.add_pinned(pinned.filter(|&skill| caveat_of(skill).is_none()));
        }
        let bearing = usable.iter().take_while(|candidate| candidate.score >= best * floor * tuning().neighbour_floor);
        bundle.add_neighbours(&bearing.map(|candidate| candidate.skill).collect::<Vec<_>>());
        let tokens = bundle.tokens;
        (bundle.finish(), tokens)
    }

    fn is_muted(&self, skill: SkillNumber) -> bool {
        self.query.muted.iter().any(|id| id == self.library.id(skill))
    }

    fn caveat_of(&self, skill: SkillNumber) -> Option<Caveat> {
        if self.is_muted(skill) || self.naming.refused.contains(&skill) {
            Some(Caveat::Muted)
        } else {
            self.library.facts(skill).has(Facts::MANUAL_ONLY).then_some(Caveat::ManualOnly)
        }
    }

    fn entry(&self, member: &Member, confidence: f32, warnings: &mut Vec<Warning>) -> Entry {
        let (id, card) = (self.library.id(member.skill), self.library.card(member.skill));
        let via = member.via.map(|via| self.library.id(via).to_owned());
        match (member.caveat, &via) {
            (Some(caveat), Some(via)) => {
                warnings.push(Warning::UnusablePrerequisite { skill: via.clone(), needs: id.to_owned(), caveat })
            }
            (Some(caveat), None) => warnings.push(Warning::Unusable { skill: id.to_owned(), caveat }),
            (None, _) => {}
        }
        Entry {
            id: id.to_owned(),
            description: card.description.to_owned(),
            path: card.path.to_owned(),
            reason: member.reason,
            confidence,
            via,
            caveat: member.caveat,
        }
    }

    /// Where the task speaks of a skill: at its name, else at the centre of mass of what it earned.
    fn offset_of(&self, skill: SkillNumber, ranking: &[Candidate]) -> Option<usize> {
        self.naming.offset_of(skill).or_else(|| {
            let candidate = ranking.iter().find(|candidate| candidate.skill == skill)?;
            let (mut moment, mut total) = (0.0, 0.0);
            for ((score, hit), term) in
                self.recalled.earned(candidate).iter().zip(self.recalled.hits(candidate)).zip(&self.terms.terms)
            {
                let pull = score * (1.0 + tuning().name_pull * f32::from(hit.in_name()));
                moment += pull * term.place.centre();
                total += pull;
            }
            Some((moment / total) as usize)
        })
    }
}

impl Verdict {
    fn speaks(self) -> bool {
        match self {
            Self::NotATask(_) | Self::NoMatch => false,
            Self::Search | Self::Named => true,
            Self::Judged { signals, needed } => signals.confidence() >= needed,
        }
    }

    fn describe(self) -> String {
        match self {
            Self::NotATask(NotATask::Command) => "silent: the prompt is a /command, which the host handles".to_owned(),
            Self::NotATask(NotATask::MachineMade) => "silent: a program wrote this message".to_owned(),
            Self::NoMatch => "silent: no skill that may be suggested shares a word with the prompt".to_owned(),
            Self::Search => "a search gives the best matches, however weak".to_owned(),
            Self::Named => "the prompt names the first skill".to_owned(),
            Self::Judged { signals, needed } => {
                let outcome = if self.speaks() { "suggested" } else { "silent" };
                let parts = Signals::NAMES.iter().zip(signals.weighted()).filter(|(_, part)| *part != 0.0);
                let parts: String = parts.map(|(name, part)| format!("\n  {part:+6.1} {name}")).collect();
                let start = signals.confidence() - signals.weighted().sum::<f32>();
                format!(
                    "{outcome}: confidence {:.1}, of {needed:.1} needed\n  {start:+6.1} to begin with{parts}",
                    signals.confidence()
                )
            }
        }
    }
}

fn timings([started, recalled, ranked, expanded, planned]: [Instant; 5]) -> Timings {
    let millis = |from: Instant, to: Instant| (to - from).as_nanos() as f64 / 1e6;
    Timings {
        recall: millis(started, recalled),
        rerank: millis(recalled, ranked),
        graph: millis(ranked, expanded),
        plan: millis(expanded, planned),
        total: millis(started, planned),
    }
}
