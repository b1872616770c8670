//! Gives each ranked candidate its confidence, and decides which deserve a place.

use super::evidence::{Evidence, Examiner, Standing};
use super::library::SkillNumber;
use super::naming::Naming;
use super::query::Sensitivity;
use super::recall::Candidate;
use super::rerank::Explained;
use super::shortlist::{Shortlist, TINY};
use super::signals;
use crate::tuning::tuning;

/// A candidate with a low score may earn a place by novelty down to this rank.
const NOVEL_RANKS: usize = 5;

/// A ranked candidate.
#[derive(Debug, Clone, Copy)]
pub struct Judged {
    pub candidate: Candidate,
    pub evidence: Evidence,
    pub confidence: f32,
    /// Whether the task names it, or has one of the user's trigger phrases for it.
    pub is_named: bool,
    /// What it earns from words that no better candidate explains, as a share of what the leader earns.
    added: f32,
    /// Its [`Examiner::telling_words`].
    words: u64,
}

/// The skills that get a place, and those that a soft edge may bring in.
#[derive(Default)]
pub struct Choice {
    pub matches: Vec<SkillNumber>,
    pub relevant: Vec<SkillNumber>,
}

impl Judged {
    /// Its confidence, unless it is too far behind the leader to be suggested.
    fn claim(&self) -> f32 {
        if self.evidence.standing.share >= tuning().least_share_to_join { self.confidence } else { 0.0 }
    }
}

pub fn needed(sensitivity: Sensitivity) -> f32 {
    match sensitivity {
        Sensitivity::Quiet => tuning().needed_when_quiet,
        Sensitivity::Normal => tuning().needed_when_normal,
        Sensitivity::Eager => tuning().needed_when_eager,
    }
}

/// `ranking` is best first.
pub fn judge(ranking: &[Candidate], shortlist: &Shortlist, examiner: &Examiner<'_>, naming: &Naming) -> Vec<Judged> {
    let Some(leader) = ranking.first() else { return Vec::new() };
    let share_at = |rank: usize| ranking.get(rank).map_or(0.0, |found| found.score / leader.score.max(TINY));
    let mut explained = Explained::default();
    let judge_one = |(rank, candidate): (usize, &Candidate)| {
        let earned = shortlist.earned(candidate);
        let left = if rank == 0 { shortlist.total(candidate) } else { explained.left_of(earned) };
        explained.add(earned);
        let (share, lead) = if rank == 0 { (1.0, 1.0 - share_at(1)) } else { (share_at(rank), 0.0) };
        let standing = Standing { score: candidate.score, share, lead, fifth: share_at(4) };
        let evidence = Evidence { standing, ..*shortlist.evidence(candidate) };
        let is_named = naming.offset_of(candidate.skill).is_some();
        let confidence = if is_named { 1.0 } else { signals::confidence(&evidence) };
        let words = examiner.telling_words(shortlist.hits(candidate));
        Judged { words, candidate: *candidate, evidence, confidence, is_named, added: left / shortlist.total(leader) }
    };
    ranking.iter().enumerate().map(judge_one).collect()
}

/// How sure asf is that it has something to suggest. Two likely candidates are surer than either alone.
pub fn overall_confidence(usable: &[Judged]) -> f32 {
    let best_two =
        |(best, second): (f32, f32), found: &Judged| (best.max(found.claim()), second.max(best.min(found.claim())));
    // The model is fitted to the best tool alone.
    let counted = usable.iter().enumerate().filter(|(rank, found)| *rank == 0 || !found.evidence.is_tool);
    let (best, second) = counted.map(|(_, found)| found).fold((0.0, 0.0), best_two);
    best + (1.0 - best) * second * tuning().runner_up_share
}

/// A search takes the candidates that are close to the best, or answer a part of the task that no better one does.
/// So does a prompt for tools, since a plan needs all its steps. A skill costs the model a long read, and needs a
/// confidence of its own.
pub fn choose(usable: &[Judged], sensitivity: Option<Sensitivity>) -> Choice {
    let (mut choice, tuning) = (Choice::default(), tuning());
    let speaks = sensitivity.is_none_or(|sensitivity| overall_confidence(usable) >= needed(sensitivity));
    let Some(best) = usable.first().filter(|_| speaks) else { return choice };
    let length = libm::logf(best.evidence.task.terms.max(1.0));
    let share = (tuning.match_share - tuning.match_share_by_length * length).max(tuning.least_match_share);
    let floor = best.candidate.score * share;
    let mut covered = 0;
    for (rank, found) in usable.iter().enumerate() {
        let (is_match, is_relevant) = if sensitivity.is_none() || found.evidence.is_tool && best.evidence.is_tool {
            let is_novel = rank < NOVEL_RANKS && found.added >= tuning.novel_share;
            let fits = rank == 0 || (found.candidate.score >= floor || is_novel) && !found.evidence.is_homonym;
            (fits, found.candidate.score >= floor * tuning.neighbour_share)
        } else {
            // Whoever names a skill has chosen among those that match the same words.
            let is_rival = best.is_named && found.words != 0 && found.words & !covered == 0;
            let claim = if is_rival { 0.0 } else { found.claim() };
            (claim >= tuning.needed_to_join, claim >= tuning.needed_to_join * tuning.neighbour_share)
        };
        if is_match || found.is_named {
            choice.matches.push(found.candidate.skill);
            covered |= found.words;
        }
        choice.relevant.extend(is_relevant.then_some(found.candidate.skill));
    }
    choice
}
