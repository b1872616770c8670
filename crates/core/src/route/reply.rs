//! Reads a short answer together with the reply that it answers.

use crate::text::{is_stop_word, sentences, words};

/// How much of the end of a reply is searched for an offer, and for a list of options.
const OFFER_BYTES: usize = 400;
const OPTIONS_BYTES: usize = 1200;

/// How people accept an offer, in lower case and without apostrophes.
#[rustfmt::skip]
const ASSENTS: &[&str] = &[
    "yes", "y", "yeah", "yea", "yep", "yup", "ya", "sure", "do it", "do that", "go ahead", "go for it", "proceed",
    "continue", "carry on", "absolutely", "definitely", "of course", "certainly",
    "agreed", "approved", "sí", "dale", "oui", "vas y", "ja", "sim", "да", "давай", "可以", "是",
    "是的", "继续", "はい", "お願いします", "네", "예", "응",
];
/// These accept an offer only when nothing else is said: "ok", but not "ok, not yet", "go back" or "great, thanks".
#[rustfmt::skip]
const NODS: &[&str] = &[
    "ok", "okay", "k", "please", "pls", "go", "lets go", "lets do it", "lets do that", "sounds good", "looks good", "lgtm",
    "great", "perfect", "alright", "si", "vale", "pode", "好", "好的",
];
/// Words that add nothing to either.
const PADDING: &[&str] = &[".", "lets", "do", "on", "then", "now", "and", "just", "cool", "good", "fine", "why not"];
/// What takes an assent back: "yeah no", "sure, but not yet".
#[rustfmt::skip]
const RETRACTIONS: &[&str] = &[
    "no", "nope", "nah", "not", "dont", "never", "wait", "hold", "stop", "cancel", "later", "non", "nein", "não", "нет", "не",
];
#[rustfmt::skip]
const OFFERS: &[&str] = &[
    "want me", "like me", "shall i", "should i", "i can ", "i could ", "i'll ", "i will ", "would you like", "if you want",
    "if you'd like", "ready to", "ready for", "say the word", "next step", "recommend", "i suggest", "let me ",
];
/// What opens an offer. The rest is the request, as the user would have put it.
const FRAMES: &[&str] = &["shall i ", "should i ", "want me to ", "like me to "];
/// A closing line such as "Anything else?" or "Sound good?" has no other words than these and function words.
#[rustfmt::skip]
const COURTESIES: &[&str] = &[
    "ahead", "anything", "continue", "go", "good", "help", "know", "look", "looks", "proceed", "questions", "ready", "right",
    "shall", "something", "sound", "sounds", "think", "thoughts",
];
/// Words that may come before the label of a chosen option: "ok, let's go with option 2".
const BEFORE_A_LABEL: &[&str] = &["yes", "ok", "lets", "go", "with", "do", "the", "option", "approach", "number"];

/// Whether the whole prompt is a sign of assent, which has no words for [`accepted`] to read.
pub fn is_thumbs_up(typed: &str) -> bool {
    typed == "+1" || typed.starts_with(['👍', '👌', '✅']) && words(typed).next().is_none()
}

/// The part of `reply` that a prompt agrees to: the option that it picks, else the offer that it accepts. The prompt is
/// given as [`normalize`](crate::text::phrases::normalize) leaves it.
pub fn accepted<'r>(normal: &str, reply: &'r str) -> Option<&'r str> {
    let option = picked_label(normal).and_then(|label| option(tail(reply, OPTIONS_BYTES), label));
    option.or_else(|| {
        (!reply.is_empty() && agrees(&normal[2..])).then(|| offer(tail(reply, OFFER_BYTES)).map(unframed))?
    })
}

fn agrees(mut rest: &str) -> bool {
    fn after<'t>(text: &'t str, phrases: &[&str]) -> Option<&'t str> {
        phrases.iter().filter_map(|phrase| text.strip_prefix(phrase)?.strip_prefix(' ')).min_by_key(|rest| rest.len())
    }
    let (mut assents, mut nods) = (false, false);
    loop {
        if let Some(next) = after(rest, ASSENTS) {
            (rest, assents) = (next, true);
        } else if let Some(next) = after(rest, NODS) {
            (rest, nods) = (next, true);
        } else if let Some(next) = after(rest, PADDING) {
            rest = next;
        } else {
            let mut opening = rest.split(' ').skip_while(|word| is_stop_word(word) && !RETRACTIONS.contains(word));
            return assents && !opening.next().is_some_and(|word| RETRACTIONS.contains(&word))
                || nods && rest.is_empty();
        }
    }
}

/// "Do you want me to commit?" asks for "commit?".
fn unframed(offer: &str) -> &str {
    let lower = offer.to_ascii_lowercase();
    let is_bare = |(before, _): &(&str, &str)| words(before).all(|(_, word)| is_stop_word(word));
    let rest = FRAMES.iter().find_map(|frame| lower.split_once(frame).filter(is_bare));
    rest.map_or(offer, |(_, rest)| &offer[offer.len() - rest.len()..])
}

fn tail(reply: &str, bytes: usize) -> &str {
    &reply[reply.ceil_char_boundary(reply.len().saturating_sub(bytes))..]
}

/// The digit or letter that a prompt opens with. It has to stand alone, or "a test please" would pick option A.
fn picked_label(normal: &str) -> Option<u8> {
    let mut words = normal[2..].split(' ').skip_while(|word| BEFORE_A_LABEL.contains(word));
    let label = match words.next()?.as_bytes() {
        b"first" => b'1',
        b"second" => b'2',
        b"third" => b'3',
        &[label] if label.is_ascii_alphanumeric() => label,
        _ => return None,
    };
    matches!(words.next()?, "." | "one" | "option" | "please" | "but" | "then").then_some(label)
}

/// The rest of the last line that starts with this label, as `**2.** Rebase` and `- Option B: Merge` do.
fn option(reply: &str, label: u8) -> Option<&str> {
    reply.lines().rev().find_map(|line| {
        let line = line.trim_start_matches([' ', '*', '#', '-', '(', '[']);
        let line = line.strip_prefix("Option ").unwrap_or(line);
        let [found, b'.' | b')' | b']' | b':', ..] = line.as_bytes() else { return None };
        found.eq_ignore_ascii_case(&label).then(|| &line[2..])
    })
}

/// The last question or offer that is about something, with the list that it opens. "Let me know if…" counts only
/// where there is no other.
fn offer(reply: &str) -> Option<&str> {
    let is_subject = |(_, word): (usize, &str)| !is_stop_word(word) && !COURTESIES.contains(&word);
    let (mut firm, mut polite, mut start, mut taken) = (None, None, 0, 0);
    for sentence in sentences(reply) {
        let (from, mut end) = (start, start + sentence.len());
        start = end;
        let lower = sentence.to_lowercase().replace('’', "'");
        let plain = lower.replace("let me know", "");
        let is_firm = plain.contains(['?', '？']) || OFFERS.iter().any(|cue| plain.contains(cue));
        if from < taken || !is_firm && plain.len() == lower.len() {
            continue;
        }
        if sentence.trim_end_matches(['*', ' ', '\r', '\n']).ends_with([':', '：']) {
            let is_item = |line: &&str| line.starts_with(|c: char| !c.is_alphabetic());
            end += reply[end..].split_inclusive('\n').take_while(is_item).map(str::len).sum::<usize>();
        }
        taken = end;
        if words(&reply[from..end].to_lowercase()).any(is_subject) {
            *if is_firm { &mut firm } else { &mut polite } = Some(&reply[from..end]);
        }
    }
    firm.or(polite)
}
