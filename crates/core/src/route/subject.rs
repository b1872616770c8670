//! What a skill's name says that it is about. `python-testing-patterns` is about testing, in Python.

use super::stack::is_technology;
use crate::text::{is_stop_word, words};

/// The words of an id, without the namespace of `plugin:skill`.
pub fn name_words(id: &str) -> impl Iterator<Item = &str> {
    let name = id.rsplit(':').next().unwrap_or(id);
    // `go-to-market` and `spring-cleaning` name no technology.
    let is_false_friend =
        move |&(at, word): &(usize, &str)| match (word, name.get(at + word.len() + 1..).unwrap_or_default()) {
            ("go", rest) => ["to-", "no-", "live"].iter().any(|next| rest.starts_with(next)),
            ("spring", rest) => !rest.starts_with("boot"),
            _ => false,
        };
    words(name).filter(move |word| !is_false_friend(word)).map(|(_, word)| word)
}

/// Whether a word of a name narrows down what the skill is for, other than by its language or framework.
pub fn is_subject_word(word: &str) -> bool {
    !is_filler(word) && !is_stop_word(word) && !is_technology(word)
}

/// Words that authors add to a name whatever its subject.
#[rustfmt::skip]
fn is_filler(word: &str) -> bool {
    matches!(word,
        "advanced" | "advisor" | "assistant" | "author" | "authoring" | "basics" | "best" | "builder" | "code" | "coding"
        | "conventions" | "creator" | "dev" | "developer" | "development" | "engineer" | "essentials" | "expert"
        | "fundamentals" | "generator" | "guide" | "guidelines" | "helper" | "idioms" | "implementation" | "manager"
        | "master" | "mastery" | "modern" | "ops" | "pattern" | "patterns" | "practices" | "principles" | "pro" | "rules"
        | "senior" | "specialist" | "standards" | "strategies" | "style" | "systematic" | "templates" | "toolkit" | "tools"
        | "using" | "utils" | "workflow" | "workflows" | "writer")
}
