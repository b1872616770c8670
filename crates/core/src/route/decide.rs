//! Decides whether to speak, and how many candidates deserve a place.

use super::library::{Library, SkillNumber};
use super::naming::Naming;
use super::query::Sensitivity;
use super::recall::{Candidate, Recalled};
use super::rerank::Explained;
use super::terms::{Kind, Terms};
use super::wording::Wording;
use crate::index::{Facts, idf};
use crate::text::background::Counts;
use crate::tuning::tuning;

/// A candidate with a low score may earn a place by novelty down to this rank.
const NOVEL_RANKS: usize = 5;

/// What speaks for and against suggesting the best candidate, in the order of [`Signals::NAMES`].
#[derive(Debug, Clone, Copy)]
pub struct Signals(pub [f32; 12]);

impl Signals {
    pub const NAMES: [&str; 12] = [
        "unusual words matched",
        "phrases matched",
        "share of the prompt matched",
        "share of the name matched",
        "only an everyday name matched",
        "close rivals",
        "a tool, which matches little of a long prompt",
        "size of the catalog",
        "task-like words",
        "length of the prompt",
        "function words",
        "follow-up words",
    ];

    /// What each signal adds to the confidence.
    pub fn weighted(&self) -> impl Iterator<Item = f32> {
        self.0.iter().zip(tuning().confidence).map(|(signal, weight)| signal * weight)
    }

    pub fn confidence(&self) -> f32 {
        self.weighted().sum::<f32>() + tuning().confidence[self.0.len()]
    }
}

pub fn needed(sensitivity: Sensitivity) -> f32 {
    tuning().needed[sensitivity as usize]
}

/// Everything that the decisions look at.
pub struct Evidence<'a> {
    pub wording: &'a Wording,
    pub naming: &'a Naming,
    pub terms: &'a Terms<'a>,
    pub recalled: &'a Recalled,
    pub library: &'a Library,
}

impl Evidence<'_> {
    /// `ranking` is best first, and not empty.
    pub fn signals(&self, ranking: &[Candidate]) -> Signals {
        let (best, skills) = (&ranking[0], self.library.len() as u32);
        let (mut strength, mut matched, mut in_name, mut pairs) = (0.0, 0.0, 0.0, 0.0);
        for (hit, term) in self.recalled.hits(best).iter().zip(&self.terms.terms).filter(|(hit, _)| hit.impact() > 0.0)
        {
            pairs += f32::from(term.kind == Kind::Pair);
            if term.kind == Kind::Word {
                // A word that many of the catalog's skills share shows that the task is on its topic.
                let topical = 2.0 - idf(term.summaries, skills) / idf(0, skills);
                let unusualness = unusualness(term.general);
                strength += unusualness * topical * (hit.impact() + 3.0 * f32::from(hit.in_summary()));
                // A passing mention in the body is no full match.
                matched += unusualness * if hit.in_summary() { 1.0 } else { (hit.impact() / 2.0).min(1.0) };
                in_name += term.mass * f32::from(hit.in_name());
            }
        }
        let (general, wording, facts) = (&self.terms.general, self.wording, self.library.facts(best.skill));
        // Skills put the words of tasks in their descriptions, and the words of chat only in their bodies.
        let task_likeness =
            general.iter().map(|counts| ((counts.summaries as f32 + 0.5) / (counts.texts as f32 + 2.0)).sqrt());
        Signals([
            libm::logf(strength + 0.001),
            libm::log1pf(pairs),
            matched / general.iter().copied().map(unusualness).sum::<f32>().max(0.01),
            (in_name / facts.masses()[0].max(0.1)).min(1.0),
            f32::from(self.is_homonym(best)),
            ranking.get(4).map_or(0.0, |fifth| fifth.score / best.score).max(0.3),
            f32::from(!facts.has(Facts::HAS_BODY)) * libm::logf(general.len().max(1) as f32),
            libm::logf(skills.clamp(400, 4000) as f32 / 400.0),
            task_likeness.sum::<f32>() / general.len().max(1) as f32,
            libm::log1pf(wording.words as f32),
            wording.stop_words as f32 / wording.words.max(1) as f32,
            wording.follow_ups.min(2) as f32,
        ])
    }

    /// The share of the best score that earns a place. A longer task has room for more skills.
    pub fn floor(&self) -> f32 {
        let [share, per_fold] = tuning().match_floor;
        (share - per_fold * libm::logf(self.terms.general.len().max(1) as f32)).max(0.15)
    }

    /// The candidates that are close to the best, or answer a part of the task that no better one does.
    pub fn matches(&self, ranking: &[Candidate], floor: f32) -> Vec<SkillNumber> {
        let Some((best, others)) = ranking.split_first() else { return Vec::new() };
        let (mut matches, mut explained) = (vec![best.skill], Explained::default());
        explained.add(self.recalled.earned(best));
        let enough = tuning().novelty * self.recalled.earned(best).iter().sum::<f32>();
        for (rank, candidate) in (2..).zip(others) {
            let earned = self.recalled.earned(candidate);
            let is_novel = || rank <= NOVEL_RANKS && explained.left_of(earned) >= enough.max(f32::MIN_POSITIVE);
            let fits = (candidate.score >= best.score * floor || is_novel()) && !self.is_homonym(candidate);
            if fits || self.naming.offset_of(candidate.skill).is_some() {
                matches.push(candidate.skill);
                explained.add(earned);
            }
        }
        matches
    }

    /// Whether a task of some length shares nothing with the candidate's summary but its name, and that
    /// is an everyday word: "the linear model" is not about the skill `linear`.
    fn is_homonym(&self, candidate: &Candidate) -> bool {
        let hits = self.recalled.hits(candidate).iter().zip(&self.terms.terms);
        let mut shared = hits.filter(|(hit, term)| hit.in_summary() && term.kind == Kind::Word);
        let (Some((hit, term)), None) = (shared.next(), shared.next()) else { return false };
        let [name_mass, _] = self.library.facts(candidate.skill).masses();
        let is_whole_name = hit.in_name() && term.mass >= 0.8 * name_mass;
        is_whole_name && self.terms.general.len() >= 4 && is_everyday(term.general)
    }
}

/// From zero for a term that every skill has, to one for a term that none has.
fn unusualness(general: Counts) -> f32 {
    idf(general.texts, general.in_script) / idf(0, general.skills)
}

/// Many skills use the word, and few of those are about it: "linear", but not "pdf".
fn is_everyday(general: Counts) -> bool {
    general.texts * 50 >= general.skills && general.summaries * 8 < general.texts
}
