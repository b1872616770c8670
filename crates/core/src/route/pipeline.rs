//! One task's way through the stages.

use std::time::Instant;

use super::answer::{Answer, Ranked};
use super::decide::{self, Choice, Judged};
use super::deliver::{Delivery, millis};
use super::evidence::{Examiner, followers};
use super::explain::{Explanation, earnings, verdict};
use super::library::{Library, SkillNumber};
use super::mention::names_folder;
use super::naming::Naming;
use super::prompt::Prompt;
use super::query::Query;
use super::recall::{Candidate, Recalled, recall};
use super::rerank::rerank;
use super::shortlist::Shortlist;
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
    prompt: &'a Prompt<'a>,
    terms: &'a Terms<'a>,
    naming: &'a Naming,
    examiner: Examiner<'a>,
    /// The skills that stay in the running whatever they score.
    kept: &'a [SkillNumber],
    recalled: Recalled,
    started: Instant,
    recalled_at: Instant,
}

/// Runs stage 1, and hands the result to `rest`.
pub fn with_recall<T>(library: &Library, query: &Query<'_>, rest: impl FnOnce(&Pipeline<'_>) -> T) -> T {
    let started = Instant::now();
    let prompt = &Prompt::new(query.task);
    let wording = Wording::new(prompt, &query.context.last_reply);
    let terms = &Terms::new(&wording, library);
    let mut naming = Naming::new(prompt, library);
    naming.add_triggered(prompt, query.triggers, library);
    let followers = followers(query.context, library);
    let kept: &Vec<_> = &naming.asked.iter().map(|&(skill, _)| skill).chain(followers.iter().copied()).collect();
    let recalled = recall(terms, library, kept);
    let recalled_at = Instant::now();
    let examiner = Examiner::new(library, query.context, &wording, terms, &followers);
    rest(&Pipeline { library, query, prompt, terms, naming: &naming, examiner, kept, recalled, started, recalled_at })
}

impl Pipeline<'_> {
    /// Best first.
    pub fn candidates(&self) -> Vec<Candidate> {
        let mut candidates = self.recalled.candidates.clone();
        candidates.sort_unstable_by(Candidate::best_first);
        candidates
    }

    pub fn finish(&self) -> Answer {
        let (reranked, shortlist) = rerank(&self.recalled, self.terms, self.library, &self.examiner, self.kept);
        self.answer(reranked, &shortlist)
    }

    /// Goes on from the [`candidates`](Self::candidates) with the scores of another stage 2.
    pub fn finish_with(&self, mut reranked: Vec<Candidate>) -> Answer {
        let shortlist = Shortlist::new(&mut reranked, &self.recalled, self.terms, &self.examiner);
        self.answer(reranked, &shortlist)
    }

    /// Everything after stage 2, given the rescored candidates in any order.
    fn answer(&self, reranked: Vec<Candidate>, shortlist: &Shortlist) -> Answer {
        let ranking = decide::judge(&self.rank(reranked), shortlist, &self.examiner, self.naming);
        let mut warnings = Vec::new();
        let usable = self.usable(&ranking, &mut warnings);
        let is_request = self.prompt.not_a_request.is_none();
        let sensitivity = self.query.sensitivity;
        let choice =
            if is_request || sensitivity.is_none() { decide::choose(&usable, sensitivity) } else { Choice::default() };
        let ranked_at = Instant::now();

        let (pinned, refused) = (if is_request { self.query.pinned } else { &[] }, &self.naming.refused);
        let judged = |skill| ranking.iter().find(|found| found.candidate.skill == skill);
        let mut answer = Delivery { library: self.library, query: self.query, choice, pinned, refused, warnings }
            .answer(
                |skill| Some(judged(skill)?.confidence),
                |skill| {
                    self.naming.offset_of(skill).or_else(|| Some(self.centre(&judged(skill)?.candidate, shortlist)))
                },
            );
        let ranked = |&Judged { candidate, confidence, .. }: &Judged| Ranked {
            id: self.library.id(candidate.skill).to_owned(),
            score: candidate.score,
            confidence,
        };
        answer.ranking = ranking.iter().map(ranked).collect();
        answer.is_request = is_request;
        answer.explanation = self.query.explains.then(|| Explanation {
            verdict: verdict(self.prompt.not_a_request, sensitivity, &usable),
            earnings: ranking.iter().map(|found| earnings(&found.candidate, shortlist, self.terms)).collect(),
            #[cfg(feature = "unstable")]
            evidence: ranking.iter().map(|found| found.evidence).collect(),
        });
        answer.timings.recall = millis(self.started, self.recalled_at);
        answer.timings.rerank = millis(self.recalled_at, ranked_at);
        answer.timings.total = millis(self.started, Instant::now());
        answer
    }

    /// Best first, with the skills that the task names in front and those that it refuses gone.
    fn rank(&self, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
        let is_named = |candidate: &Candidate| self.naming.offset_of(candidate.skill).is_some();
        candidates.retain(|candidate| !self.naming.refused.contains(&candidate.skill));
        self.keep_to_named_subfolders(&mut candidates);
        let best = candidates.iter().map(|candidate| candidate.score).fold(1.0, f32::max);
        for candidate in candidates.iter_mut().filter(|candidate| is_named(candidate)) {
            candidate.score = best + candidate.score.max(0.0) / 10.0 + 0.01;
        }
        candidates.sort_unstable_by(|a, b| {
            b.score.total_cmp(&a.score).then_with(|| self.library.id(a.skill).cmp(self.library.id(b.skill)))
        });
        let is_offered = |candidate: &Candidate| {
            let id = self.library.id(candidate.skill);
            self.library.visible(candidate.skill) == candidate.skill
                && !self.query.mutes(id)
                && (self.query.volunteers(id) || is_named(candidate))
        };
        candidates.into_iter().filter(is_offered).take(RANKED.max(self.query.max_skills)).collect()
    }

    /// A task that names the subfolder of one candidate has no use for the skills of other subfolders.
    fn keep_to_named_subfolders(&self, candidates: &mut Vec<Candidate>) {
        let subfolder = |candidate: &Candidate| self.query.context.subfolder_of(self.library, candidate.skill);
        let named: Vec<String> =
            candidates.iter().map(subfolder).filter(|folder| names_folder(&self.prompt.typed, folder)).collect();
        if named.is_empty() {
            return;
        }
        candidates.retain(|candidate| {
            let folder = subfolder(candidate);
            named.iter().any(|named| named.starts_with(&folder)) || self.naming.offset_of(candidate.skill).is_some()
        });
    }

    /// The ranking without manual-only skills, unless a search asks for one by name. Where one leads,
    /// the task is about that skill, and a hook offers no lookalike.
    fn usable(&self, ranking: &[Judged], warnings: &mut Vec<Warning>) -> Vec<Judged> {
        let is_search = self.query.sensitivity.is_none();
        let is_withheld = |found: &Judged| {
            self.library.facts(found.candidate.skill).has(Facts::MANUAL_ONLY) && !(is_search && found.is_named)
        };
        let mut floor = f32::NEG_INFINITY;
        if let Some(best) = ranking.first().filter(|best| is_withheld(best)) {
            warnings.push(Warning::BestIsManualOnly { skill: self.library.id(best.candidate.skill).to_owned() });
            if !is_search {
                floor = best.candidate.score * tuning().lookalike_share;
            }
        }
        ranking.iter().filter(|found| !is_withheld(found) && found.candidate.score >= floor).copied().collect()
    }

    /// Where the task speaks of a skill: the centre of mass of what it earned.
    fn centre(&self, candidate: &Candidate, shortlist: &Shortlist) -> usize {
        let (mut moment, mut total) = (0.0, 0.0);
        let cells = shortlist.earned(candidate).iter().zip(shortlist.hits(candidate));
        for ((score, hit), term) in cells.zip(&self.terms.terms) {
            let pull = score * (1.0 + tuning().name_pull * f32::from(hit.in_name()));
            moment += pull * term.place.centre();
            total += pull;
        }
        (moment / total) as usize
    }
}
