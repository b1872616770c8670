//! Reads what a sentence says of a skill that it names: that it is a prerequisite, that it comes next, or neither.
//!
//! A prerequisite is always delivered, so anything conditional, negated or quoted does not count as one.

use std::cell::OnceCell;
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::skill::Relation;
use crate::text::sentence_around;

/// How far above a sentence its heading is looked for, in bytes.
const HEADING_DISTANCE: usize = 1000;

/// Words that say nothing about the relation. `this` stays, so "this skill" is kept as `this`.
const FILLER: &[&str] = &["the", "a", "an", "and", "skill", "skills", "following", "you", "please", "always"];
const NEGATIONS: &[&str] = &["not", "no", "never", "don't", "don’t", "doesn't", "without", "instead"];
const CONDITIONS: &[&str] = &["if", "when", "whenever", "unless", "optional", "optionally", "otherwise"];
/// These weaken a name that follows them.
const HEDGES: &[&str] = &["may", "can", "consider", "recommend", "recommended", "for", "since", "because", "either"];
const REQUIREMENTS: &[&str] = &["prerequisite", "prerequisites", "required", "requires", "depends"];
const READING: &[&str] = &["read", "load", "understand"];
const RUNNING: &[&str] = &["run", "complete", "invoke", "use", "follow", "apply"];
/// "Before" one of these means before the whole skill, and not before one of its steps.
const BEGINNINGS: &[&str] =
    &["start", "starting", "begin", "beginning", "anything", "proceeding", "continuing", "this"];
const ENDINGS: &[&str] = &["done", "complete", "completed", "finished", "finishing", "completing"];

/// A Markdown text whose sentences name other skills.
pub struct Body<'a> {
    text: &'a str,
    /// Code blocks and code spans, in order. Few texts need them.
    code: OnceCell<Vec<Range<usize>>>,
}

/// The words of a sentence on either side of a name, in lower case and without filler or other names.
struct Sentence<'a> {
    /// The line up to the name, which may hold earlier sentences.
    line_before: &'a str,
    text_before: &'a str,
    text_after: &'a str,
    before: Vec<String>,
    after: Vec<String>,
    heading: Vec<String>,
}

impl<'a> Body<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, code: OnceCell::new() }
    }

    /// The relation to the skill that is named or linked at `span`.
    pub fn relation(&self, span: Range<usize>) -> Relation {
        let sentence = Sentence::around(self.text, span.clone());
        let relation = if sentence.line_before.trim_start().starts_with('|') || has(&sentence.before, NEGATIONS) {
            Relation::Related
        } else if has(&sentence.before, &["sub-skill", "subskill"]) && has(&sentence.before, REQUIREMENTS) {
            // A sub-skill runs at the point where it is named.
            let is_near_the_top = span.start * 4 < self.text.len() - span.end;
            let runs_first = is_near_the_top || sentence.says_first() || sentence.is_under_prerequisites();
            if runs_first && !sentence.is_hedged() { Relation::DependsOn } else { Relation::FeedsInto }
        } else if sentence.states_prerequisite() {
            Relation::DependsOn
        } else if sentence.states_next_step() {
            Relation::FeedsInto
        } else {
            Relation::Related
        };
        if relation != Relation::Related && (sentence.is_example() || self.is_in_code(span)) {
            return Relation::Related;
        }
        relation
    }

    /// Whether `span` is in a code block, or in a code span that holds more than a name and its arguments.
    fn is_in_code(&self, span: Range<usize>) -> bool {
        let code = self.code.get_or_init(|| {
            let events = Parser::new(self.text).into_offset_iter();
            let is_code = |event: &Event<'_>| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
            events.filter_map(|(event, range)| is_code(&event).then_some(range)).collect()
        });
        let around = code.get(code.partition_point(|range| range.end <= span.start));
        around.and_then(|range| self.text.get(range.start..span.start)).is_some_and(|lead| lead.contains([' ', '\n']))
    }
}

impl<'a> Sentence<'a> {
    fn around(text: &'a str, span: Range<usize>) -> Self {
        let whole = sentence_around(text, span.clone());
        let (text_before, text_after) = (&text[whole.start..span.start], &text[span.end..whole.end]);
        let earliest = text.floor_char_boundary(whole.start.saturating_sub(HEADING_DISTANCE));
        let above = &text[earliest..whole.start];
        let line_before = text[earliest..span.start].rsplit('\n').next().unwrap_or_default();
        // A line such as "**Required skills:**" heads the list below it.
        let is_heading = |line: &&str| line.starts_with('#') || line.trim_end_matches(['*', ' ']).ends_with(':');
        let heading = above.lines().rev().find(is_heading).unwrap_or_default();
        Self {
            line_before,
            text_before,
            text_after,
            before: words(text_before),
            after: words(text_after),
            heading: words(heading),
        }
    }

    fn states_prerequisite(&self) -> bool {
        let (before, after) = (&self.before[..], &self.after[..]);
        // "Prerequisite: X" and "This skill requires X", but not "required by X" or "Good design requires X".
        let is_labelled = (has(first(before, 1), REQUIREMENTS)
            || has(first(before, 1), &["this", "it"]) && has(first(before, 2), REQUIREMENTS))
            && !has(last(before, 1), &["by", "of", "to", "from", "in", "see"]);
        let is_assumed = before == ["this", "assumes"]
            || first(before, 3) == ["before", "using", "this"] && !has(last(before, 1), &["see"]);
        let is_called_required = match after {
            [word] => ["required", "prerequisite"].contains(&word.as_str()),
            [verb, word, ..] => verb == "is" && ["required", "prerequisite"].contains(&word.as_str()),
            [] => false,
        };
        let must_be_read = has(last(before, 1), READING) && has(last(before, 3), &["must"]);
        let is_listed = self.is_under_prerequisites() && self.opens_list_item();
        let in_chinese = ["前置条件", "先阅读", "先读", "先用 Read"].iter().any(|cue| self.text_before.contains(cue))
            || self.text_after.contains("必读");
        (is_labelled
            || is_assumed
            || is_called_required
            || must_be_read
            || is_listed
            || self.says_first()
            || in_chinese)
            && !self.is_hedged()
    }

    /// "Run X first", "Read X before you call the API" and "Before you start, use X".
    fn says_first(&self) -> bool {
        let (before, after) = (&self.before[..], &self.after[..]);
        let near = last(before, 3);
        let Some(verb) = near.iter().rposition(|word| is_verb(word)) else { return false };
        let is_reading = has(&near[verb..=verb], READING);
        if has(&near[verb..], &["before", "then", "after"]) || !is_reading && verb + 1 < near.len() {
            return false;
        }
        let is_at_the_start =
            |words: &[String]| has(first(words, 1), &["before"]) && (is_reading || has(first(words, 3), BEGINNINGS));
        // "No token: run X first" is advice for one case.
        let is_an_order = is_reading || before.len() <= 3 || has(near, &["must"]);
        let opens_with_first = has(first(before, 1), &["first"]) || has(near, &["must"]) && has(near, &["first"]);
        is_an_order && (has(first(after, 1), &["first", "beforehand"]) || opens_with_first || is_at_the_start(after))
            || is_at_the_start(before)
    }

    fn states_next_step(&self) -> bool {
        let (before, after) = (&self.before[..], &self.after[..]);
        let ends_with = |phrase: &[&str]| before.len() >= phrase.len() && last(before, phrase.len()) == phrase;
        let handovers: [&[&str]; 6] = [
            &["off", "to"],
            &["over", "to"],
            &["proceed", "to"],
            &["continue", "with"],
            &["on", "to"],
            &["followed", "by"],
        ];
        let is_ordered = last(before, 1).iter().any(|word| is_verb(word));
        let is_at_the_end = has(first(before, 1), &["after", "once", "when"]) && has(before, ENDINGS)
            || has(first(before, 1), &["finally", "afterwards"])
            || has(first(after, 1), &["next", "afterwards"]);
        let is_labelled =
            has(first(before, 1), &["next"]) && !has(first(before, 2), &["time"]) || ends_with(&["next", "step", "is"]);
        let is_listed = has(first(&self.heading, 1), &["next"]) && self.opens_list_item();
        (is_labelled || is_listed || is_ordered && is_at_the_end || handovers.into_iter().any(ends_with))
            && !has(before, &["if", "unless", "optionally"])
    }

    fn is_under_prerequisites(&self) -> bool {
        match &self.heading[..] {
            [word] => REQUIREMENTS.contains(&word.as_str()),
            [word, kind] => word == "required" && ["background", "reading"].contains(&kind.as_str()),
            _ => false,
        }
    }

    fn opens_list_item(&self) -> bool {
        let has_marker = self.line_before.trim_start().starts_with(|c: char| "-*+".contains(c) || c.is_ascii_digit());
        has_marker && words(self.line_before).iter().all(|word| is_verb(word))
    }

    fn is_hedged(&self) -> bool {
        let is_one_of_two = has(last(&self.before, 1), &["or"]) || has(first(&self.after, 1), &["or"]);
        has(&self.before, CONDITIONS)
            || has(&self.before, HEDGES)
            || has(&self.after, CONDITIONS)
            || has(&self.after, &["not"])
            || has(first(&self.heading, 1), CONDITIONS)
            || is_one_of_two
            || self.text_before.contains(['不', '如', '若'])
            || self.text_before.contains("时，")
    }

    fn is_example(&self) -> bool {
        let is_quoted =
            self.line_before.matches('"').count() % 2 == 1 || self.line_before.rfind('“') > self.line_before.rfind('”');
        is_quoted || has(&self.before, &["example", "e.g"]) || has(&self.heading, &["example", "examples"])
    }
}

/// Leaves out what looks like a name or a path, so that each name of a list has the same words around it.
fn words(text: &str) -> Vec<String> {
    let word = |written: &str| {
        let word = written.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase();
        let is_name = written.contains('`') || word.contains(['-', '_', '/', ':']) && word != "sub-skill";
        (!word.is_empty() && !is_name && !FILLER.contains(&word.as_str())).then_some(word)
    };
    text.split_whitespace().filter_map(word).collect()
}

fn is_verb(word: &str) -> bool {
    READING.contains(&word) || RUNNING.contains(&word)
}

fn has(words: &[String], wanted: &[&str]) -> bool {
    words.iter().any(|word| wanted.contains(&word.as_str()))
}

fn first(words: &[String], count: usize) -> &[String] {
    &words[..words.len().min(count)]
}

fn last(words: &[String], count: usize) -> &[String] {
    &words[words.len().saturating_sub(count)..]
}
