//! Shortens a description so that it still says what the skill does and when to use it.

use std::borrow::Cow;

use crate::text::{char_offset, sentences, shorten};

/// The share of the room that the part on when to use the skill may always take, in percent.
const OCCASION_PERCENT: usize = 55;
/// A cut at a clause has to keep this share of the room, in percent. Otherwise the cut is at a word.
const CLAUSE_PERCENT: usize = 70;

const OCCASION_OPENINGS: &[&str] = &["use ", "useful ", "trigger", "invoke ", "activate", "apply ", "load ", "when "];
const OCCASION_CUES: &[&str] =
    &["use when", "used when", "use this", "use it ", "when the user", "when user", "whenever", "时使用", "适用于"];
const EXCLUSION_CUES: &[&str] = &["not use", "n't use", "not be used", "not for", "not trigger", "never use", "不适用"];
const CLAUSE_ENDS: &[&str] = &[". ", "; ", ", ", " — ", " – ", " - ", " (", "。", "；", "，", "、"];

/// `description` in at most `limit` characters. Each part that is cut short ends with `…`.
pub fn abridge(description: &str, limit: usize) -> Cow<'_, str> {
    if char_offset(description, limit).is_none() {
        return description.into();
    }
    let mut parts = sentences(description);
    let summary_bytes: usize = parts.by_ref().take_while(|part| !states_occasion(part)).map(str::len).sum();
    let (summary, rest) = description.split_at(summary_bytes);
    let Some(occasion) = sentences(rest).next().filter(|_| !summary.is_empty()) else {
        return cut_at_clause(description, limit);
    };
    let reserved = occasion.chars().count().min(limit * OCCASION_PERCENT / 100);
    let summary = cut_at_clause(summary.trim_end(), limit - reserved);
    let rest = cut_at_clause(rest, limit.saturating_sub(summary.chars().count() + 1));
    format!("{summary} {rest}").trim_end().to_owned().into()
}

fn states_occasion(sentence: &str) -> bool {
    let sentence = sentence.trim_start_matches(['-', '*', ' ']).to_ascii_lowercase();
    let has = |cues: &[&str]| cues.iter().any(|cue| sentence.contains(cue));
    (OCCASION_OPENINGS.iter().any(|opening| sentence.starts_with(opening)) || has(OCCASION_CUES))
        && !has(EXCLUSION_CUES)
}

fn cut_at_clause(text: &str, limit: usize) -> Cow<'_, str> {
    let Some(room) = char_offset(text, limit) else { return text.into() };
    let is_in_brackets = |at: usize| text[..at].rfind('(') > text[..at].rfind(')');
    let bytes = &text.as_bytes()[..room];
    let places = ((room * CLAUSE_PERCENT).div_ceil(100)..room).rev().filter(|&at| !bytes[at].is_ascii_alphanumeric());
    let end_at = |at: usize| Some((at, *CLAUSE_ENDS.iter().find(|end| bytes[at..].starts_with(end.as_bytes()))?));
    match places.filter_map(end_at).find(|&(at, _)| !is_in_brackets(at)) {
        Some((at, end @ (". " | "。"))) => text[..at + end.trim_end().len()].into(),
        Some((at, _)) => format!("{}…", &text[..at]).into(),
        None => shorten(text, limit),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_part_on_when_to_use_it_survives() {
        let description = "Fires kilns, mixes glazes, tracks cones, and plans cooling for a studio. It knows many \
            clays. Use when a user asks to fire pottery, to fix a glaze, or to plan a load. Do not use for glass.";
        assert_eq!(
            abridge(description, 120),
            "Fires kilns, mixes glazes, tracks cones… Use when a user asks to fire pottery, to fix a glaze, or to plan a load."
        );
    }

    #[test]
    fn an_exclusion_is_not_taken_for_the_occasion() {
        let description = "Fires kilns, mixes glazes, tracks cones, and plans cooling. Do not use this for glass.";
        assert_eq!(abridge(description, 70), "Fires kilns, mixes glazes, tracks cones, and plans cooling.");
    }

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn the_limit_holds(text in "(Use when |\\. |, |。|\\(|\\)|é|字|word| ){0,60}", limit in 0_usize..90) {
            prop_assert!(abridge(&text, limit).chars().count() <= limit);
        }
    }
}
