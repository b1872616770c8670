//! The skills that a task asks for, or refuses, by name.

use std::collections::BTreeMap;

use super::aside::aside_at;
use super::library::{Library, SkillNumber};
use super::prompt::Prompt;
use crate::text::phrases::{find_trigger, normalize};
use crate::text::{Cue, Name, background, is_stop_word, names, quoted_names, terms_of, words};
use crate::tuning::tuning;

/// Words that may stand between a refusal and the name.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "the", "a", "use", "using", "with", "load", "loading", "run", "running", "invoke", "invoking", "call", "calling",
    "need", "want", "to", "for", "skill", "skills", "you", "ever", "either", "called", "named", "suggest", "suggesting",
    "recommend", "recommending",
];
/// With the `t` of "don't".
const NEGATIONS: &[&str] = &["not", "t", "dont", "never"];

#[derive(Debug, Default)]
pub struct Naming {
    /// With the offset of the name, in the order of the task.
    pub asked: Vec<(SkillNumber, usize)>,
    pub refused: Vec<SkillNumber>,
}

impl Naming {
    pub fn new<'t>(prompt: &'t Prompt<'_>, library: &Library) -> Self {
        let (mut naming, task) = (Self::default(), &*prompt.typed);
        let known = |name: Name<'t>| Some((name, library.named(name.text)?));
        let unquoted = names(task).filter(|name| name.cue != Cue::Bare || !is_stop_word(name.text));
        let mut found: Vec<_> = quoted_names(task).chain(unquoted).filter_map(known).collect();
        found.sort_by_cached_key(|(name, _)| name.offset);
        let (mut end, mut is_refusing) = (0, false);
        for (name, skill) in found {
            if name.offset < end || !is_meant_as_name(name, task) {
                continue;
            }
            let between = &task[end..name.offset];
            end = name.offset + name.text.len();
            is_refusing = is_refusing && continues_list(between, &task[end..]) || is_refusal(&task[..name.offset]);
            if is_refusing {
                naming.refused.push(skill);
            } else if naming.offset_of(skill).is_none() && aside_at(&prompt.asides, name.offset).is_none() {
                naming.asked.push((skill, name.offset));
            }
        }
        naming.asked.retain(|(skill, _)| !naming.refused.contains(skill));
        naming
    }

    /// Adds the skills whose configured phrases are anywhere in what was typed or pasted, as whole words.
    pub fn add_triggered(&mut self, prompt: &Prompt<'_>, triggers: &BTreeMap<String, Vec<String>>, library: &Library) {
        if triggers.is_empty() {
            return;
        }
        let prompt = [&prompt.typed, "\n", &prompt.pasted].concat();
        let normal = normalize(&prompt);
        for (id, phrases) in triggers {
            if let Some(offset) = phrases.iter().find_map(|phrase| find_trigger(phrase, &prompt, &normal))
                && let Some(skill) = library.named(id)
                && !self.refused.contains(&skill)
                && self.offset_of(skill).is_none()
            {
                self.asked.push((skill, offset));
            }
        }
    }

    pub fn offset_of(&self, skill: SkillNumber) -> Option<usize> {
        self.asked.iter().find(|&&(asked, _)| asked == skill).map(|&(_, offset)| offset)
    }
}

/// Everyday words are often something else: `$DEBUG` is a variable, `git commit` a command, and "the `search` field"
/// a field.
fn is_meant_as_name(name: Name<'_>, task: &str) -> bool {
    let (before, after) = (&task[..name.offset], &task[name.offset + name.text.len()..]);
    let is_plain = name.text.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b' ');
    if before.ends_with('$') {
        return name.text.contains(char::is_lowercase);
    } else if !is_plain || !before.ends_with('`') {
        return name.cue != Cue::Bare || is_rare(name.text);
    }
    let previous = before.trim_end_matches(['`', ' ']).rsplit(' ').next().unwrap_or_default().to_lowercase();
    let next = after.trim_start_matches(['`', ' ']);
    let stands_alone = !next.starts_with(char::is_alphanumeric) && !is_stop_word(&previous);
    let is_asked_for = ["use", "using", "with", "load", "invoke", "without", "of"].contains(&previous.as_str());
    stands_alone || is_asked_for || next.starts_with("skill") || is_rare(name.text)
}

fn is_rare(word: &str) -> bool {
    let mut whole = None;
    terms_of(word, |text, _| _ = whole.get_or_insert_with(|| background::counts(text)));
    word.len() > 2 && whole.is_some_and(|counts| counts.texts * tuning().rare_among_skills < counts.skills)
}

/// Whether the words just before a name turn it down: "without x", "don't use the x skill", "instead of x".
fn is_refusal(before: &str) -> bool {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(60))..];
    let clause = near.rsplit(['.', ',', ';', '!', '?', '\n', '，', '。']).next().unwrap_or(near).to_lowercase();
    let cues = without_fillers(&clause);
    match cues[..] {
        // "Don't skip x", "why are you not using x?" and "you did not use x" all ask for it.
        [.., earlier, "skip" | "avoid" | "stop" | "without"] if NEGATIONS.contains(&earlier) => false,
        [.., earlier, _, "without"] if NEGATIONS.contains(&earlier) => false,
        _ if cues.contains(&"why") || cues.contains(&"did") => false,
        [.., "are" | "re" | "have" | "ve" | "still" | "if", "not"] => false,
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
    match without_fillers(between)[..] {
        ["or" | "nor"] => true,
        ["and"] => is_plain && !between.contains(','),
        [] => is_plain && between.contains(',') && ends_item,
        _ => false,
    }
}

fn without_fillers(text: &str) -> Vec<&str> {
    words(text).map(|(_, word)| word).filter(|word| !FILLERS.contains(word)).collect()
}
