//! The skills that a task asks for, or refuses, by name.

use super::library::{Library, SkillNumber};
use crate::text::{Cue, background, names, terms_of, words};

/// Words that may stand between a refusal and the name.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "the", "a", "use", "using", "with", "load", "loading", "run", "running", "invoke", "invoking", "call", "calling",
    "need", "want", "to", "for", "skill",
];
/// A bare word names a skill only if fewer than one skill in this many has the word.
const RARE: u32 = 500;

#[derive(Debug, Default)]
pub struct Naming {
    /// With the offset of the name, in the order of the task.
    pub asked: Vec<(SkillNumber, usize)>,
    pub refused: Vec<SkillNumber>,
}

impl Naming {
    pub fn new(task: &str, library: &Library) -> Self {
        let mut naming = Self::default();
        let mut refused_until = None;
        for name in names(task) {
            let Some(skill) = library.named(name.text) else { continue };
            if name.cue == Cue::Bare && !is_rare(name.text) {
                continue;
            }
            let continues_refusal = refused_until.is_some_and(|end| is_alternative(&task[end..name.offset]));
            if continues_refusal || is_refusal(&task[..name.offset]) {
                refused_until = Some(name.offset + name.text.len());
                naming.refused.push(skill);
            } else if naming.offset_of(skill).is_none() {
                naming.asked.push((skill, name.offset));
            }
        }
        naming.asked.retain(|(skill, _)| !naming.refused.contains(skill));
        naming
    }

    pub fn offset_of(&self, skill: SkillNumber) -> Option<usize> {
        self.asked.iter().find(|&&(asked, _)| asked == skill).map(|&(_, offset)| offset)
    }
}

fn is_rare(word: &str) -> bool {
    let mut whole = None;
    terms_of(word, |text, _| _ = whole.get_or_insert_with(|| background::counts(text)));
    word.len() > 2 && whole.is_some_and(|counts| counts.texts * RARE < counts.skills)
}

/// Whether the words just before a name turn it down: "without x", "don't use the x skill", "instead of x".
fn is_refusal(before: &str) -> bool {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(60))..];
    let clause = near.rsplit(['.', ',', ';', '!', '?', '\n', '，', '。']).next().unwrap_or(near).to_lowercase();
    let telling = telling_words(&clause);
    match telling[..] {
        [.., "why", "not"] => false,
        [.., "not" | "no" | "never" | "without" | "avoid" | "skip" | "stop" | "except" | "dont"] => true,
        [.., "don", "t"] | [.., "instead", "of"] | [.., "rather" | "other", "than"] => true,
        [.., last] => ["不要用", "不要使用", "不用", "别用"].iter().any(|cue| last.ends_with(cue)),
        [] => false,
    }
}

/// Whether the text between two names makes them alternatives: "x or the y skill".
fn is_alternative(between: &str) -> bool {
    between.len() <= 60 && !between.contains(['.', ';', '\n']) && matches!(telling_words(between)[..], ["or" | "nor"])
}

fn telling_words(text: &str) -> Vec<&str> {
    words(text).map(|(_, word)| word).filter(|word| !FILLERS.contains(word)).collect()
}
