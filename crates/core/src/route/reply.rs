//! Reads a short answer together with the reply that it answers.

use crate::text::sentences;

/// How much of the end of a reply is read.
const TAIL_BYTES: usize = 400;

/// How people accept an offer, in lower case and without apostrophes.
#[rustfmt::skip]
const ASSENTS: &[&str] = &[
    "yes", "y", "yeah", "yea", "yep", "yup", "ya", "sure", "ok", "okay", "k", "please", "pls", "go", "do it", "do that",
    "lets do it", "lets do that", "lets go", "proceed", "continue", "sounds good", "looks good", "lgtm", "agreed",
    "approved", "alright", "sí", "si", "dale", "vale", "oui", "vas y", "ja", "sim", "pode", "да", "давай", "好", "好的",
    "可以", "是", "是的", "继续", "はい", "お願いします", "네", "예", "응",
];
const OFFERS: &[&str] =
    &["want me", "shall i", "should i", "i can ", "would you like", "ready to", "say the word", "next step", "let me "];

/// Whether a prompt opens by agreeing. It is given as [`normalize`](crate::text::phrases::normalize) leaves it.
pub fn opens_with_assent(normal: &str) -> bool {
    ASSENTS.iter().any(|assent| normal[2..].strip_prefix(assent).is_some_and(|rest| rest.starts_with(' ')))
}

/// The last question or offer at the end of a reply, else its last sentence.
pub fn offer(reply: &str) -> Option<&str> {
    let tail = &reply[reply.ceil_char_boundary(reply.len().saturating_sub(TAIL_BYTES))..];
    let is_offer = |sentence: &&str| {
        let lower = sentence.to_lowercase();
        sentence.contains(['?', '？']) || OFFERS.iter().any(|cue| lower.contains(cue))
    };
    sentences(tail).filter(is_offer).last().or_else(|| sentences(tail.trim_end()).last())
}
