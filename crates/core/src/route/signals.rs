//! The two fitted models. A signal is one row: its name, its weight and its value for a candidate.
//!
//! eval/fit.py fits the weights and writes them here.

use libm::{expf, log1pf, logf};

use super::evidence::{Evidence, StackEvidence};
use crate::tuning::weight;

pub struct Signal(pub &'static str, pub f32, pub fn(&Evidence) -> f32);

/// A candidate's score is multiplied by e to the weighted sum of these.
#[rustfmt::skip]
pub const BOOSTS: &[Signal] = &[
    Signal("named for the situation", 0.36, |e| for_skills(e, e.situation_in_name * flag(e.unexplained_words == 0.0)) / (1.0 + e.task.rarity)),
    Signal("name with unexplained words", -0.16, |e| for_skills(e, log1pf(e.unexplained_words))),
    Signal("quotes the prompt", 0.40, |e| for_skills(e, flag(e.has_phrase))),
    Signal("same stack", 0.11, |e| flag(e.stack == StackEvidence::Same)),
    Signal("other stack", -0.72, |e| flag(e.stack == StackEvidence::Other)),
    Signal("stack not asked for", -0.05, |e| for_skills(e, flag(e.stack == StackEvidence::Unasked))),
    Signal("own skill", 0.25, |e| flag(e.is_own)),
    Signal("habit", 0.61, |e| log1pf(e.uses.min(HABIT_USES))),
    Signal("next after a loaded skill", 0.62, |e| flag(e.follows_loaded)),
];

/// The weighted sum of these is the log-odds that suggesting a candidate is right.
#[rustfmt::skip]
pub const CONFIDENCE: &[Signal] = &[
    Signal("to begin with", -4.10, |_| 1.0),
    Signal("gap to the leader", 1.58, |e| logf(e.standing.share.max(0.01))),
    Signal("close rivals", -4.17, |e| e.standing.fifth),
    Signal("lead over the next", -2.03, |e| e.standing.lead),
    Signal("lead that rests on matched words", 1.91, |e| e.standing.lead * log1pf(e.strength)),
    Signal("rare words in the summary", 3.22, |e| log1pf(e.in_summary)),
    Signal("rare words in the body", 1.96, |e| log1pf(e.in_body)),
    Signal("first stressed words", 0.19, |e| e.strength.min(6.0)),
    Signal("many matches, as any long prompt has", -0.21, |e| log1pf(e.strength).powi(2)),
    Signal("one of its trigger phrases", 0.11, |e| flag(e.has_phrase)),
    Signal("unexplained words in its name", -0.64, |e| for_skills(e, log1pf(e.unexplained_words))),
    Signal("only an everyday name matched", -3.69, |e| flag(e.is_homonym)),
    Signal("a situation in the summary", 0.81, |e| e.situation_in_summary),
    Signal("fit to a situation", 2.99, |e| e.situation_fit / (1.0 + e.strength / 4.0)),
    Signal("a situation that its words showed already", -0.59, |e| e.situation_fit * log1pf(e.strength)),
    Signal("for another stack", -3.25, |e| flag(e.stack == StackEvidence::Other)),
    Signal("for a stack that the prompt names", 1.01, |e| flag(e.stack == StackEvidence::Asked)),
    Signal("words that an own skill shares with all the project's talk", -1.09, |e| flag(e.is_own) * log1pf(e.strength)),
    Signal("follows a loaded skill", 1.35, |e| flag(e.follows_loaded)),
    Signal("a tool", -4.53, |e| flag(e.is_tool)),
    Signal("a tool, whose arguments fill the prompt", 3.91, |e| flag(e.is_tool) * log1pf(e.task.terms)),
    Signal("task-like words", 2.69, |e| e.task.task_likeness),
    Signal("function words", -0.60, |e| e.task.function_share),
    Signal("follow-up words", -0.31, |e| e.task.follow_ups.min(2.0)),
    Signal("a question", -0.67, |e| flag(e.task.is_question)),
    Signal("the words are the last reply's", -1.01, |e| flag(e.task.accepts_offer)),
    Signal("size of the catalog", 0.51, |e| logf(e.task.catalog_size.clamp(5.0, 600.0))),
];

/// More uses than this make a skill no more of a habit, so that habit never outweighs a much better match.
const HABIT_USES: f32 = 5.0;

fn flag(holds: bool) -> f32 {
    f32::from(holds)
}

/// A tool's name is an identifier, and says less about its subject than a skill's does.
fn for_skills(evidence: &Evidence, value: f32) -> f32 {
    if evidence.is_tool { 0.0 } else { value }
}

impl Signal {
    pub fn weighted(&self, evidence: &Evidence) -> f32 {
        weight(self.0, self.1) * self.2(evidence)
    }
}

pub fn boost(evidence: &Evidence) -> f32 {
    expf(sum(BOOSTS, evidence))
}

pub fn confidence(evidence: &Evidence) -> f32 {
    1.0 / (1.0 + expf(-sum(CONFIDENCE, evidence)))
}

fn sum(signals: &[Signal], evidence: &Evidence) -> f32 {
    signals.iter().map(|signal| signal.weighted(evidence)).sum()
}
