//! Reads a short answer together with the reply that it answers.

use crate::text::sentences;

/// How much of the end of a reply is searched for an offer, and for a list of options.
const OFFER_BYTES: usize = 400;
const OPTIONS_BYTES: usize = 1200;

/// How people accept an offer, in lower case and without apostrophes.
#[rustfmt::skip]
const ASSENTS: &[&str] = &[
    "yes", "y", "yeah", "yea", "yep", "yup", "ya", "sure", "ok", "okay", "k", "please", "pls", "go", "do it", "do that",
    "lets do it", "lets do that", "lets go", "proceed", "continue", "carry on", "sounds good", "looks good", "lgtm",
    "great", "perfect", "agreed", "approved", "alright", "sí", "si", "dale", "vale", "oui", "vas y", "ja", "sim", "pode",
    "да", "давай", "好", "好的", "可以", "是", "是的", "继续", "はい", "お願いします", "네", "예", "응",
];
const OFFERS: &[&str] =
    &["want me", "shall i", "should i", "i can ", "would you like", "ready to", "say the word", "next step", "let me "];
/// Words that may come before the label of a chosen option: "ok, let's go with option 2".
const BEFORE_A_LABEL: &[&str] = &["yes", "ok", "lets", "go", "with", "do", "the", "option", "approach", "number"];

/// The part of `reply` that a prompt agrees to: the option that it picks, else the offer that it accepts. The prompt is
/// given as [`normalize`](crate::text::phrases::normalize) leaves it.
pub fn accepted<'r>(normal: &str, reply: &'r str) -> Option<&'r str> {
    let opens_with = |assent: &&str| normal[2..].strip_prefix(assent).is_some_and(|rest| rest.starts_with(' '));
    let option = picked_label(normal).and_then(|label| option(tail(reply, OPTIONS_BYTES), label));
    option.or_else(|| ASSENTS.iter().any(opens_with).then(|| offer(tail(reply, OFFER_BYTES)))?)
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

/// The last question or offer, else the last sentence.
fn offer(reply: &str) -> Option<&str> {
    let is_offer = |sentence: &&str| {
        let lower = sentence.to_lowercase();
        sentence.contains(['?', '？']) || OFFERS.iter().any(|cue| lower.contains(cue))
    };
    sentences(reply).filter(is_offer).last().or_else(|| sentences(reply.trim_end()).last())
}
