//! Which words earned each score, from the very numbers that the scorer used.

use super::decide::{Judged, needed, overall_confidence};
use super::prompt::NotARequest;
use super::query::Sensitivity;
use super::recall::Candidate;
use super::shortlist::Shortlist;
use super::signals::{CONFIDENCE, of_bare_situation, of_phrase};
use super::terms::Terms;
use crate::index::Hit;

#[derive(Debug, Clone)]
pub struct Explanation {
    /// Why asf spoke or stayed silent.
    pub verdict: String,
    /// What is known of each skill of the ranking, for refitting the signals.
    #[cfg(feature = "unstable")]
    pub(crate) evidence: Vec<super::evidence::Evidence>,
    /// For each skill of the ranking, its terms from the highest-scoring down.
    pub earnings: Vec<Vec<Earning>>,
}

/// What one term added to a recall score.
#[derive(Debug, Clone)]
pub struct Earning {
    pub term: String,
    pub field: &'static str,
    pub score: f32,
}

pub fn earnings(candidate: &Candidate, shortlist: &Shortlist, terms: &Terms<'_>) -> Vec<Earning> {
    let hits = shortlist.hits(candidate).iter().zip(&terms.terms).filter(|(hit, _)| hit.impact() > 0.0);
    let mut earnings: Vec<_> = hits
        .map(|(&hit, term)| Earning {
            term: term.text.to_string(),
            field: field_of(hit),
            score: term.weight * hit.impact(),
        })
        .collect();
    earnings.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.term.cmp(&b.term)));
    earnings
}

/// Why asf speaks or stays silent, with the signals of the most confident candidate.
pub fn verdict(not_a_request: Option<NotARequest>, sensitivity: Option<Sensitivity>, usable: &[Judged]) -> String {
    let best = usable.iter().rev().max_by(|a, b| a.confidence.total_cmp(&b.confidence));
    match (sensitivity, not_a_request, best) {
        (Some(_), Some(NotARequest::Command), _) => {
            "silent: the prompt is a /command, which the host handles".to_owned()
        }
        (Some(_), Some(NotARequest::MachineMade), _) => "silent: a program wrote this message".to_owned(),
        (.., None) => "silent: no skill that may be suggested shares a word with the prompt".to_owned(),
        (None, ..) => "a search gives the best matches, however weak".to_owned(),
        (.., Some(best)) if best.is_named => "the prompt names the first skill, or has its trigger".to_owned(),
        (Some(sensitivity), _, Some(best)) if of_bare_situation(&best.evidence) >= needed(sensitivity) => {
            "suggested: the prompt shows a situation and little else, and the first skill is named for it".to_owned()
        }
        (Some(sensitivity), _, Some(best)) if of_phrase(&best.evidence) >= needed(sensitivity) => {
            "suggested: most of the prompt is a phrase that the skill gives as its trigger".to_owned()
        }
        (Some(sensitivity), _, Some(best)) => {
            let (confidence, needed) = (overall_confidence(usable), needed(sensitivity));
            let outcome = if confidence >= needed { "suggested" } else { "silent" };
            let parts = CONFIDENCE.iter().map(|signal| (signal.0, signal.weighted(&best.evidence)));
            let lines =
                parts.filter(|(_, part)| part.abs() >= 0.05).map(|(name, part)| format!("\n  {part:+6.1} {name}"));
            format!(
                "{outcome}: confidence {confidence:.2}, of {needed:.2} needed. The surest skill, in log-odds:{}",
                lines.collect::<String>()
            )
        }
    }
}

fn field_of(hit: Hit) -> &'static str {
    match (hit.in_name(), hit.in_summary()) {
        (true, _) => "name",
        (false, true) => "description",
        (false, false) => "details",
    }
}
