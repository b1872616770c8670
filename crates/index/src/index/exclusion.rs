//! Finds the part of a description that says what a skill is not for.

use crate::text::words;

/// What opens an exclusion anywhere in a sentence.
#[rustfmt::skip]
const CUES: &[&str] = &[
    "do not use", "do not trigger", "do not activate", "do not invoke", "do not load", "never use", "not for",
    "not intended for", "not meant for", "not suitable for", "not when", "not to be used", "when not to use",
    "should not be used", "skip when", "skip if", "skip for", "does not cover", "does not handle", "does not apply",
];
/// What opens one only at the start of a clause: "use when a workflow does not trigger" excludes nothing.
const OPENING_CUES: &[&str] = &["does not trigger", "should not trigger", "never for"];
/// Words after which "do not" or "does not" still speaks of the skill.
const ADDRESSING: &[&str] = &["and", "but", "it", "please", "skill", "so", "this", "tool"];
const CHINESE_CUES: &[&str] = &["不适用", "不用于", "不要用于", "不负责"];

/// What comes before a sentence's exclusion, and what comes after it.
pub fn without_exclusion(sentence: &str) -> impl Iterator<Item = &str> {
    let lower = sentence.to_ascii_lowercase();
    let in_chinese = CHINESE_CUES.iter().filter(|_| !lower.is_ascii()).filter_map(|cue| lower.find(cue));
    let start = in_chinese.chain(english_start(sentence, &lower)).min().unwrap_or(lower.len());
    let (before, rest) = lower.split_at(start);
    let closing = rest.find(')').filter(|_| before.ends_with('('));
    let end = closing.or_else(|| ["; use it", "; use this"].iter().find_map(|resumption| rest.find(resumption)));
    [&sentence[..start]].into_iter().chain(end.map(|end| &sentence[start + end..]))
}

fn english_start(sentence: &str, lower: &str) -> Option<usize> {
    let (offsets, mut spelled): (Vec<usize>, Vec<&str>) = words(lower).unzip();
    for at in 1..spelled.len() {
        if let (Some(verb), "t") = (spelled[at - 1].strip_suffix('n'), spelled[at]) {
            (spelled[at - 1], spelled[at]) = (verb, "not");
        }
    }
    let opens_exclusion = |&at: &usize| {
        let (before, rest) = (lower[..offsets[at]].trim_end_matches([' ', '*']), &spelled[at..]);
        let follows = |cue: &&str| {
            cue.starts_with(rest[0]) && cue.split(' ').eq(rest.iter().copied().take(cue.split(' ').count()))
        };
        let opens_clause = before.is_empty() || before.ends_with(['(', ';', '—']);
        // In "components that do not use tokens", the words describe something else and instruct nobody.
        let has_subject = matches!(rest[0], "do" | "does" | "never")
            && at > 0
            && before.ends_with(char::is_alphanumeric)
            && !ADDRESSING.contains(&spelled[at - 1])
            && !sentence[offsets[at]..].starts_with(char::is_uppercase);
        CUES.iter().any(follows) && !has_subject
            || opens_clause && OPENING_CUES.iter().any(follows)
            || before.ends_with('(') && rest[0] == "not" && !matches!(rest, [_, "just" | "only", ..])
    };
    (0..spelled.len()).find(opens_exclusion).map(|at| offsets[at])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keeps_sheets(sentence: &str) -> bool {
        without_exclusion(sentence).any(|kept| kept.contains("sheets"))
    }

    #[test]
    fn only_what_is_excluded_goes() {
        for excluding in [
            "Not for sheets.",
            "Doesn’t handle sheets.",
            "It should not be used for sheets.",
            "Don't trigger on sheets.",
            "Does NOT trigger for sheets.",
            "Slides; never for sheets.",
            "Do **not** use for sheets.",
            "Edit slides (not sheets).",
            "Not for docs; use x for sheets.",
            "编辑幻灯片，不适用于 sheets。",
        ] {
            assert!(!keeps_sheets(excluding), "{excluding}");
        }
        for including in [
            "Not for docs; use it for sheets.",
            "Edit slides (not docs) and sheets.",
            "Edit slides (not just sheets).",
            "Use when a macro does not trigger in sheets.",
            "Finds components that do not use design tokens or sheets.",
            "Use when the team does not use sheets.",
            "Use when Excel cannot format sheets.",
        ] {
            assert!(keeps_sheets(including), "{including}");
        }
    }
}
