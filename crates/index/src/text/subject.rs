//! What a skill's name says that it is about. `python-testing-patterns` is about testing, in Python.

use super::stop_words::is_stop_word;
use super::technologies::{Technologies, is_technology};
use super::words::words;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Subject {
    pub technologies: Technologies,
    /// How many of the name's words are [subject words](is_subject_word).
    pub words: u8,
}

impl Subject {
    pub fn of(id: &str) -> Self {
        let words = name_words(id).filter(|word| is_subject_word(word)).count();
        Self { technologies: Technologies::named_by(name_words(id)), words: words.try_into().unwrap_or(u8::MAX) }
    }
}

/// The words of an id, without the namespace of `plugin:skill`.
pub fn name_words(id: &str) -> impl Iterator<Item = &str> {
    let name = &id[id.bytes().rposition(|byte| byte == b':').map_or(0, |colon| colon + 1)..];
    let is_kept = move |&(at, word): &(usize, &str)| !is_false_friend(&name[..at], word, &name[at + word.len()..]);
    words(name).filter(is_kept).map(|(_, word)| word)
}

/// Whether a technology's name is the ordinary word, as in `go-to-market`, `good-to-go` and `spring-cleaning`.
fn is_false_friend(before: &str, word: &str, after: &str) -> bool {
    let next = || after.split(['-', '_', ' ']).nth(1).unwrap_or_default();
    match word {
        "go" => {
            matches!(next(), "to" | "no" | "live" | "ahead" | "back" | "for")
                || matches!(before.rsplit(['-', '_', ' ']).nth(1), Some("to" | "no" | "lets" | "the"))
        }
        "spring" => !matches!(next(), "boot" | "cloud" | "data" | "framework" | "mvc" | "security"),
        _ => false,
    }
}

/// Whether a word of a name narrows down what the skill is for, other than by its language or framework.
pub fn is_subject_word(word: &str) -> bool {
    !is_filler(word) && !is_stop_word(word) && !is_technology(word)
}

/// Words that authors add to a name whatever its subject.
#[rustfmt::skip]
pub fn is_filler(word: &str) -> bool {
    matches!(word,
        "advanced" | "advisor" | "assistant" | "author" | "authoring" | "basics" | "best" | "builder" | "code" | "coding"
        | "conventions" | "creator" | "dev" | "developer" | "development" | "engineer" | "essentials" | "expert"
        | "cookbook" | "excellence" | "handbook" | "playbook" | "wizard"
        | "fundamentals" | "generator" | "guide" | "guidelines" | "helper" | "idioms" | "implementation" | "manager"
        | "master" | "mastery" | "modern" | "ops" | "pattern" | "patterns" | "practices" | "principles" | "pro" | "rules"
        | "senior" | "specialist" | "standards" | "strategies" | "style" | "systematic" | "templates" | "toolkit" | "tools"
        | "using" | "utils" | "workflow" | "workflows" | "writer")
}
