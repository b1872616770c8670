//! The parts of a typed text that ask for nothing: what it quotes, and what it tells the model not to do.

use std::ops::Range;

use crate::text::{is_follow_up, is_unspaced, term_of, words};
use crate::tuning::tuning;

/// In words. Past that, a sentence without punctuation has moved on.
const LONGEST_CLAUSE: usize = 16;
/// Words after which an order may begin, besides those that carry on a conversation.
const BEFORE_AN_ORDER: &[&str] = &["please", "pls", "and", "so", "no"];
/// After "don't", these ask for what follows ("don't skip x"), or report a fault ("…but don't work").
#[rustfmt::skip]
const NOT_FORBIDDEN: &[&str] = &[
    "skip", "forget", "miss", "omit", "ignore", "avoid", "neglect", "hesitate", "stop", "mind", "let", "you", "we", "they", "i",
    "know", "understand", "think", "see", "get", "got", "like", "have", "remember", "really", "seem", "work", "appear",
    "exist", "match", "show", "render", "respond", "compile", "seen", "been", "done", "had",
];
/// Words that open another clause. What follows "never merge without" is asked for.
#[rustfmt::skip]
const CONJUNCTIONS: &[&str] = &[
    "and", "but", "then", "just", "only", "instead", "so", "because", "since", "if", "when", "while", "unless", "until",
    "before", "without", "except",
];

#[derive(Debug, Clone)]
pub struct Aside {
    pub range: Range<usize>,
    /// Otherwise it is a quotation.
    pub is_negated: bool,
}

impl Aside {
    /// What each of its words counts for.
    pub fn weight(&self) -> f32 {
        if self.is_negated { tuning().negated_word } else { tuning().pasted_word }
    }
}

/// In order, and without overlaps.
pub fn asides(text: &str) -> Vec<Aside> {
    let (mut found, mut end, mut previous) = (Vec::<Aside>::new(), 0, "");
    let mut is_about_wording = None;
    for (offset, word) in words(text) {
        if offset < end {
            continue;
        }
        let (gap, rest) = (&text[end..offset], &text[offset..]);
        let opens_clause = || end == 0 || is_pause(gap);
        let quoted = quotation(&text[..offset], rest).filter(|_| {
            // One that stands by itself or after a colon is the matter at hand, unless only its wording is.
            let is_handed_over = end == 0 || gap.contains([':', '：', '\n']);
            !is_handed_over
                || *is_about_wording.get_or_insert_with(|| words(text).any(|(_, word)| treats_as_text(word)))
        });
        let length = quoted.or_else(|| prohibition(word, rest, previous, opens_clause));
        found.extend(length.map(|length| Aside { range: offset..offset + length, is_negated: quoted.is_none() }));
        (end, previous) = (offset + length.unwrap_or(0).max(word.len()), word);
    }
    found
}

pub fn aside_at(asides: &[Aside], offset: usize) -> Option<&Aside> {
    asides[asides.partition_point(|aside| aside.range.end <= offset)..].first().filter(|it| it.range.contains(&offset))
}

/// Whether the text between two words parts clauses. The dot of `a.txt` does not.
pub fn ends_clause(gap: &str) -> bool {
    gap.len() > 1 && gap.contains(['.', '?', '!', ';', ',', '。', '；', '？', '！', '，']) || gap.contains('\n')
}

fn is_pause(gap: &str) -> bool {
    gap != " " && (ends_clause(gap) || ["—", "–", " - ", ": ", " (", ") "].iter().any(|mark| gap.contains(mark)))
}

fn treats_as_text(word: &str) -> bool {
    let stems = [
        "translat",
        "rephras",
        "reword",
        "paraphras",
        "proofread",
        "spell",
        "grammar",
        "wording",
        "sentence",
        "phrase",
    ];
    stems.iter().any(|stem| word.get(..stem.len()).is_some_and(|start| start.eq_ignore_ascii_case(stem)))
}

/// The length of the quotation of several words that `rest` starts with, if `before` opens one.
fn quotation(before: &str, rest: &str) -> Option<usize> {
    let mut earlier = before.chars();
    let close = match earlier.next_back()? {
        '"' => '"',
        '“' => '”',
        '«' => '»',
        '「' => '」',
        _ => return None,
    };
    // After a letter or a digit, it closes a quotation or means inches.
    if earlier.next_back().is_some_and(|c| c.is_ascii_alphanumeric()) {
        return None;
    }
    let quoted = &rest[..rest.find([close, '\n']).filter(|&at| rest[at..].starts_with(close))?];
    (quoted.trim_end().contains(' ') || quoted.chars().filter(|&c| is_unspaced(c)).count() > 4).then_some(quoted.len())
}

/// The length of the order not to do something that `rest` starts with. `first` is its first word.
fn prohibition(first: &str, rest: &str, previous: &str, opens_clause: impl Fn() -> bool) -> Option<usize> {
    if !["do", "don", "dont", "never", "no", "let", "lets", "stop"].iter().any(|cue| first.eq_ignore_ascii_case(cue)) {
        return None;
    }
    let (mut clause, mut end) = (Vec::new(), 0);
    for (offset, word) in words(rest).take(LONGEST_CLAUSE) {
        let (gap, lower) = (&rest[end..offset], word.to_ascii_lowercase());
        if is_pause(gap) || gap == " " && CONJUNCTIONS.contains(&lower.as_str()) {
            break;
        }
        clause.push(lower);
        end = offset + word.len();
    }
    let previous = previous.to_ascii_lowercase();
    let is_order =
        opens_clause() || BEFORE_AN_ORDER.contains(&&*previous) || is_follow_up(&previous) && previous != "still";
    let forbids = |verb: &str| is_order && !NOT_FORBIDDEN.contains(&verb);
    let holds = match clause.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["no", "need", ..] => true,
        ["don", "t", "need" | "want", ..] | ["do", "not", "need" | "want", ..] | ["dont", "need" | "want", ..] => {
            is_order || matches!(&*previous, "i" | "we" | "you")
        }
        ["don", "t", verb, ..] | ["do", "not", verb, ..] | ["dont", verb, ..] => forbids(verb),
        // "Never loads" and "never worked" are reports.
        ["never", verb, ..] => forbids(verb) && !verb.ends_with("ed") && (!verb.ends_with('s') || verb.ends_with("ss")),
        ["stop", verb, ..] => {
            is_order && verb.ends_with("ing") && !NOT_FORBIDDEN.iter().any(|other| term_of(other) == term_of(verb))
        }
        ["let", "s", "not", verb, ..] | ["lets", "not", verb, ..] => !NOT_FORBIDDEN.contains(&verb),
        _ => false,
    };
    holds.then_some(end)
}
