//! The two fitted models. A signal is one row: its name, its weight and its value for a candidate.
//!
//! eval/fit.py fits the weights and writes them here.

use libm::{expf, log1pf, logf};

use super::evidence::{Evidence, StackEvidence};
use crate::tuning::{tuning, weight};

pub struct Signal(pub &'static str, pub f32, pub fn(&Evidence) -> f32);

/// A candidate's score is multiplied by e to the weighted sum of these.
#[rustfmt::skip]
pub const BOOSTS: &[Signal] = &[
    Signal("described for the situation", 0.17, |e| for_skills(e, e.situation_in_summary)),
    Signal("matches much of the prompt", 0.45, Evidence::coverage),
    Signal("name with unexplained words", -0.15, |e| for_skills(e, log1pf(e.unexplained_words))),
    Signal("quotes the prompt", 0.47, |e| for_skills(e, flag(e.phrase_share > 0.0))),
    Signal("other stack", -1.18, |e| flag(e.stack == StackEvidence::Other)),
    Signal("stack not asked for", -0.09, |e| for_skills(e, flag(e.stack == StackEvidence::Unasked))),
    Signal("own skill", 0.67, |e| flag(e.is_own)),
    Signal("habit", 0.86, |e| log1pf(e.uses.min(tuning().habit_uses))),
    Signal("next after a loaded skill", 1.13, |e| flag(e.follows_loaded)),
];

/// The weighted sum of these is the log-odds that suggesting a candidate is right. None depends on the size of the
/// catalog: a good match is as good among five skills as among thousands.
#[rustfmt::skip]
pub const CONFIDENCE: &[Signal] = &[
    Signal("to begin with", -2.88, |_| 1.0),
    Signal("gap to the leader", 1.12, |e| logf(e.standing.share.max(0.01))),
    Signal("close rivals", -3.70, |e| e.standing.fifth),
    Signal("lead over the next", -1.72, |e| e.standing.lead),
    Signal("lead that rests on matched words", 1.52, |e| e.standing.lead * log1pf(e.strength)),
    Signal("rare words in the summary", 2.15, |e| log1pf(e.in_summary)),
    Signal("rare words in the body", 2.64, |e| log1pf(e.in_body)),
    Signal("first stressed words", 0.30, |e| e.strength.min(tuning().first_strength)),
    Signal("words that merely occur in it", -1.10, |e| for_skills(e, log1pf(e.words))),
    Signal("share of the prompt that it matches", 0.78, |e| for_skills(e, e.coverage())),
    Signal("adjacent words in the summary", 0.63, |e| for_skills(e, log1pf(e.pairs))),
    Signal("its score", 0.55, |e| for_skills(e, log1pf(e.standing.score.max(0.0)))),
    Signal("one of its trigger phrases", -0.19, |e| flag(e.phrase_share > 0.0)),
    Signal("unexplained words in its name", -0.70, |e| for_skills(e, log1pf(e.unexplained_words))),
    Signal("only an everyday name matched", -3.64, |e| flag(e.is_homonym)),
    Signal("a situation in the summary", 0.45, |e| e.situation_in_summary),
    Signal("a situation in the name", 0.79, |e| for_skills(e, e.situation_in_name)),
    Signal("rivals that serve the same situation", 1.80, |e| e.standing.fifth * e.situation_fit),
    Signal("fit to a situation", 1.58, |e| e.situation_fit / (1.0 + e.strength / tuning().halving_strength)),
    Signal("a situation that its words showed already", -0.85, |e| e.situation_fit * log1pf(e.strength)),
    Signal("for another stack", -2.32, |e| flag(e.stack == StackEvidence::Other)),
    Signal("for a stack that the prompt names", 1.61, |e| flag(e.stack == StackEvidence::Asked)),
    Signal("a tool", -3.03, |e| flag(e.is_tool)),
    Signal("a tool, whose arguments fill the prompt", 3.64, |e| flag(e.is_tool) * log1pf(e.task.terms)),
    Signal("task-like words", 3.83, |e| e.task.task_likeness),
    Signal("function words", -0.72, |e| e.task.function_share),
    Signal("follow-up words", -0.40, |e| e.task.follow_ups.min(tuning().max_follow_ups)),
    Signal("a question", -0.52, |e| flag(e.task.is_question)),
    Signal("the words are the last reply's", -1.24, |e| flag(e.task.accepts_offer)),
];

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
    (1.0 / (1.0 + expf(-sum(CONFIDENCE, evidence)))).max(of_bare_situation(evidence)).max(of_phrase(evidence))
}

/// A trigger phrase is often everyday words, which the model takes for chat. Its author has said otherwise, and is
/// believed as far as the prompt is that phrase.
pub fn of_phrase(e: &Evidence) -> f32 {
    flag(e.stack != StackEvidence::Other) * e.phrase_share.sqrt() * e.standing.share * tuning().whole_phrase
}

/// A bare traceback or "it's still doing it" has no words for the model to weigh. The best match is then about as sure
/// as the situation, if its name says no more than that.
pub fn of_bare_situation(e: &Evidence) -> f32 {
    let holds = e.task.is_bare && e.standing.share >= 1.0 && e.unexplained_words == 0.0;
    flag(holds) * e.situation_in_name * tuning().bare_situation
}

fn sum(signals: &[Signal], evidence: &Evidence) -> f32 {
    signals.iter().map(|signal| signal.weighted(evidence)).sum()
}
