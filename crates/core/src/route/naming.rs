//! The skills that a task asks for, or refuses, by name.

use std::collections::BTreeMap;

use super::library::{Library, SkillNumber};
use crate::text::{Cue, Name, background, is_stop_word, names, quoted_names, terms_of, words};

/// Words that may stand between a refusal and the name.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "the", "a", "use", "using", "with", "load", "loading", "run", "running", "invoke", "invoking", "call", "calling",
    "need", "want", "to", "for", "skill", "skills", "you", "ever", "either", "called", "named",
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
    pub fn new<'t>(task: &'t str, library: &Library) -> Self {
        let mut naming = Self::default();
        let known = |name: Name<'t>| Some((name, library.named(name.text)?));
        let unquoted = names(task).filter(|name| name.cue != Cue::Bare || !is_stop_word(name.text));
        let mut found: Vec<_> = quoted_names(task).chain(unquoted).filter_map(known).collect();
        found.sort_by_key(|(name, _)| name.offset);
        let (mut end, mut is_refusing) = (0, false);
        for (name, skill) in found {
            if name.offset < end || name.cue == Cue::Bare && !is_rare(name.text) {
                continue;
            }
            let between = &task[end..name.offset];
            end = name.offset + name.text.len();
            is_refusing = is_refusing && continues_list(between, &task[end..]) || is_refusal(&task[..name.offset]);
            if is_refusing {
                naming.refused.push(skill);
            } else if naming.offset_of(skill).is_none() {
                naming.asked.push((skill, name.offset));
            }
        }
        naming.asked.retain(|(skill, _)| !naming.refused.contains(skill));
        naming
    }

    /// Adds the skills that the user's config gives a phrase of the task.
    pub fn add_triggered(&mut self, task: &str, triggers: &BTreeMap<String, Vec<String>>, library: &Library) {
        let task = task.to_lowercase();
        for (id, phrases) in triggers {
            let offset = phrases.iter().find_map(|phrase| task.find(&phrase.to_lowercase()));
            self.asked.extend(library.named(id).zip(offset));
        }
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
        [.., "why", "not"] | [.., "why", "don", "t"] => false,
        [.., "not" | "no" | "never" | "neither" | "without" | "avoid" | "skip" | "stop" | "except" | "dont"] => true,
        [.., "don" | "shouldn" | "mustn" | "needn", "t"] | [.., "anything", "but"] => true,
        [.., "instead", "of"] | [.., "rather" | "other", "than"] => true,
        // "I can't run x" reports a fault.
        [.., "can", "t"] | [.., "cannot"] => words(&clause).any(|(_, word)| word == "use"),
        [.., last] => ["不要用", "不要使用", "不用", "别用"].iter().any(|cue| last.ends_with(cue)),
        [] => false,
    }
}

/// Whether a name is one more item of a list, given the text before and after it: "x, y or the z skill", but
/// not "x, y is better" or "x and use y".
fn continues_list(between: &str, after: &str) -> bool {
    if between.len() > 60 || between.contains(['.', ';', '\n']) {
        return false;
    }
    let is_plain = words(between).all(|(_, word)| matches!(word, "and" | "the" | "skill"));
    let rest = after.trim_start_matches(['`', ' ']);
    let ends_item = !rest.starts_with(char::is_alphanumeric)
        || words(rest).next().is_some_and(|(_, word)| matches!(word, "or" | "nor" | "and" | "skill" | "skills"));
    match telling_words(between)[..] {
        ["or" | "nor"] => true,
        ["and"] => is_plain && !between.contains(','),
        [] => is_plain && between.contains(',') && ends_item,
        _ => false,
    }
}

fn telling_words(text: &str) -> Vec<&str> {
    words(text).map(|(_, word)| word).filter(|word| !FILLERS.contains(word)).collect()
}
