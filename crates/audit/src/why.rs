//! Explains one past prompt: which skills came close, why they fell short, and what would change the outcome.

use std::cmp::Reverse;

use asf_core::route::{Answer, Ranked, Reason};
use asf_core::text::phrases::{find_trigger, normalize};
use asf_core::text::{is_stop_word, one_line, term_of, words};
use asf_hosts::store::{Kind, Routing};
use asf_hosts::transcript::{Seen, Turn};

const NEAR_MISSES: usize = 3;
const CLOSE_CONFIDENCE: f32 = 0.05;
const MATCHED_WORDS: usize = 3;
/// A longer trigger would hardly be typed again.
const PHRASE_WORDS: usize = 5;

pub struct Account {
    pub near_misses: Vec<NearMiss>,
    pub corrections: Vec<Correction>,
}

pub struct NearMiss {
    pub id: String,
    pub reason: String,
}

pub enum Correction {
    Trigger { id: String, phrase: String },
    Unmute { id: String },
    Mute { id: String },
    Unpin { id: String },
    RemoveTrigger { id: String, phrase: String },
}

/// The transcript says what asf did. The reasons come from routing the prompt again, with today's skills and config.
pub fn account(turn: &Turn, routing: &Routing) -> Account {
    let (prompt, settings) = (turn.prompt.as_deref().unwrap_or_default(), &routing.view.settings);
    let context = routing.context().last_reply(&turn.last_reply);
    let answer = routing.answer(settings.prompt(prompt).context(&context).muted(&[]).explained());
    let is_muted = |id: &str| routing.is_muted(id) || settings.unsuggested.iter().any(|other| other == id);

    let loaded = || turn.loads.iter().filter_map(|load| Some((routing.id_of(&load.name)?, load.seen)));
    let missed: Vec<&str> = loaded().filter(|&(_, seen)| seen != Seen::Suggested).map(|(id, _)| id).collect();
    // Where nothing was suggested, the best match is shown however weak it is.
    let is_close = |&(rank, ranked): &(usize, &Ranked)| rank == 0 || ranked.confidence >= CLOSE_CONFIDENCE;
    let ranked = answer.ranking.iter().enumerate().filter(is_close).map(|(_, ranked)| ranked.id.as_str());
    let mut close: Vec<&str> =
        ranked.filter(|id| !turn.suggested.iter().any(|name| name == id)).take(NEAR_MISSES).collect();
    let unranked: Vec<&str> = missed.iter().copied().filter(|id| !close.contains(id)).collect();
    close.extend(unranked);

    let can_be_suggested = |id: &&str| {
        routing.get(id).is_some_and(|skill| skill.kind != Kind::Bundled && !skill.is_manual_only) && !routing.is_off(id)
    };
    let fits = |id: &str| answer.bundle.iter().any(|entry| entry.id == id);
    let is_suggested_today = |id: &str| !is_muted(id) && fits(id);
    // With nothing suggested or loaded, the closest skill is the likeliest to have been wanted.
    let guess = close.first().copied().filter(|_| turn.suggested.is_empty() && turn.loads.is_empty());
    let wanted = missed.iter().copied().chain(guess).filter(can_be_suggested).filter(|id| !is_suggested_today(id));
    let additions = wanted.flat_map(|id| {
        let unmute = is_muted(id).then(|| Correction::Unmute { id: id.to_owned() });
        let trigger = phrase(prompt).filter(|_| !fits(id));
        unmute.into_iter().chain(trigger.map(|phrase| Correction::Trigger { id: id.to_owned(), phrase }))
    });
    let ignored = turn.suggested.iter().filter(|name| !loaded().any(|(id, _)| id == *name) && !is_muted(name));
    // A prerequisite goes with the skill that needs it, whether it is muted or not.
    let needed = |id: &String| routing.router.prerequisites(id).flatten().map(str::to_owned).collect::<Vec<_>>();
    let prerequisites: Vec<String> = turn.suggested.iter().flat_map(needed).collect();
    let ignored = ignored.filter(|name| !prerequisites.contains(name));
    let corrections = additions.chain(ignored.map(|id| way_to_stop(id, prompt, &answer, routing))).collect();

    let near_miss =
        |&id: &&str| NearMiss { id: id.to_owned(), reason: reason(id, prompt, &answer, routing, is_muted(id)) };
    Account { near_misses: close.iter().map(near_miss).collect(), corrections }
}

/// What the user's own config caused is undone there. A mute would silence the skill for every prompt.
fn way_to_stop(id: &str, prompt: &str, answer: &Answer, routing: &Routing) -> Correction {
    let mut triggers = routing.view.settings.triggers.get(id).into_iter().flatten();
    let is_pinned = answer.bundle.iter().any(|entry| entry.id == id && entry.reason == Reason::Pinned);
    let (id, normal) = (id.to_owned(), normalize(prompt));
    match triggers.find(|phrase| find_trigger(phrase, prompt, &normal).is_some()) {
        Some(phrase) => Correction::RemoveTrigger { id, phrase: phrase.clone() },
        None if is_pinned => Correction::Unpin { id },
        None => Correction::Mute { id },
    }
}

fn reason(id: &str, prompt: &str, answer: &Answer, routing: &Routing, is_muted: bool) -> String {
    let (skill, rank) = (routing.get(id), answer.ranking.iter().position(|ranked| ranked.id == id));
    let reason = match rank {
        _ if routing.is_off(id) => "it is turned off in the host",
        _ if is_muted => "it is muted",
        _ if skill.is_some_and(|skill| skill.kind == Kind::Bundled) => {
            "it is the host's own, which asf leaves to the host"
        }
        _ if skill.is_some_and(|skill| skill.is_manual_only) => "it is manual-only (disable-model-invocation)",
        _ if answer.bundle.iter().any(|entry| entry.id == id) => {
            "it fits today; asf had suggested it already, had grown quieter after unused hints, or had another config"
        }
        None => "it shares too few words with the prompt to be ranked",
        Some(rank) => return too_weak(prompt, rank, answer),
    };
    reason.to_owned()
}

/// Quotes the matching words as they were typed. The router's terms are stems, and some come from the context.
fn too_weak(prompt: &str, rank: usize, answer: &Answer) -> String {
    let earnings = answer.explanation.iter().filter_map(|explanation| explanation.earnings.get(rank)).flatten();
    let typed = earnings.filter_map(|earning| words(prompt).find(|(_, word)| term_of(word) == earning.term));
    let matched: Vec<String> = typed.take(MATCHED_WORDS).map(|(_, word)| format!("\"{word}\"")).collect();
    let source = if matched.is_empty() { "related words".to_owned() } else { matched.join(", ") };
    format!("only {:.0}% sure, from {source}", 100.0 * answer.ranking[rank].confidence)
}

/// The few words in a row, within one clause, that say the most with the fewest function words between them.
fn phrase(prompt: &str) -> Option<String> {
    let line = prompt.lines().find(|line| words(line).next().is_some())?;
    let clauses = line.split([',', ';', ':', '?', '!', '，', '。']).flat_map(|clause| clause.split(". "));
    let runs = clauses.flat_map(|clause| {
        let all: Vec<(usize, &str)> = words(clause).collect();
        let run = |window: &[(usize, &str)]| {
            let telling = window.iter().filter(|(_, word)| !is_stop_word(&word.to_lowercase())).count();
            let ((start, _), (end, last)) = (window[0], window[window.len() - 1]);
            // One telling word would trigger too often, so short of two the longest run is best, as in "do it again".
            let merit = if telling < 2 { window.len() } else { PHRASE_WORDS * 2 + 2 * telling - window.len() };
            (Reverse(merit), window.len(), &clause[start..end + last.len()])
        };
        (1..=PHRASE_WORDS).flat_map(|length| all.windows(length)).map(run).collect::<Vec<_>>()
    });
    runs.min_by_key(|&(merit, length, _)| (merit, length)).map(|(.., text)| one_line(text))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_phrase_is_the_part_of_a_prompt_that_would_be_typed_again() {
        for (prompt, phrase) in [
            ("the order flow is getting out of hand", "order flow"),
            ("hm, tests are red", "tests are red"),
            ("ok, do it again", "do it again"),
            ("rollback", "rollback"),
        ] {
            assert_eq!(super::phrase(prompt).unwrap(), phrase);
        }
    }
}
