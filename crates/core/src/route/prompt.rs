//! Separates what a person typed from what was pasted, quoted or added by a program.

use std::borrow::Cow;

use super::aside::{Aside, asides};
use crate::text::{is_stop_word, words};

/// Of a longer prompt, the opening and the close are read: that is where people say what they want.
const OPENING_BYTES: usize = 6 << 10;
const CLOSING_BYTES: usize = 2 << 10;

/// How a line of a shell session, a diff or a quotation starts.
const PASTED_OPENINGS: &[&str] =
    &[">", "$ ", "❯", "➜", "+", "@@", "---", "===", "diff --git", "Traceback (", "error[", "--> ", "⎿"];

/// Why a prompt asks nothing of the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NotARequest {
    Command,
    MachineMade,
}

#[derive(Debug, Default)]
pub struct Prompt<'a> {
    pub typed: Cow<'a, str>,
    /// Tracebacks, logs, diffs, code and quotations. They show a situation, and ask for nothing.
    pub pasted: String,
    /// The parts of `typed` that ask for nothing, in order.
    pub asides: Vec<Aside>,
    pub not_a_request: Option<NotARequest>,
}

impl<'a> Prompt<'a> {
    pub fn new(whole: &'a str) -> Self {
        let whole = whole.trim();
        let mut text = whole;
        while let Some(rest) = after_wrapper(text) {
            text = rest.trim_start();
        }
        while let Some(rest) = before_wrapper(text) {
            text = rest.trim_end();
        }
        if text.is_empty() && !whole.is_empty() {
            return Self { typed: bounded(whole), not_a_request: Some(NotARequest::MachineMade), ..Self::default() };
        }
        let text = after_editor_context(text).unwrap_or(text);
        let not_a_request = is_command(text).then_some(NotARequest::Command);
        let text = bounded(text);
        let (typed, pasted) = if text.contains('\n') || is_own_output(&text) {
            let (typed, pasted) = split(&text);
            (typed.into(), pasted)
        } else {
            (text, String::new())
        };
        Self { asides: asides(&typed), typed, pasted, not_a_request }
    }
}

/// The typed lines and the pasted ones. What asf itself printed is in neither, so that a hint never causes another.
fn split(text: &str) -> (String, String) {
    let lines: Vec<&str> = text.lines().collect();
    let (mut typed, mut pasted) = (String::new(), String::new());
    let (mut in_fence, mut in_own_output, mut follows_pasted) = (false, false, false);
    for (at, line) in lines.iter().enumerate() {
        let next = lines.get(at + 1).copied().unwrap_or_default();
        let is_item = |line: &str| line.starts_with(['-', ' ']) || line.starts_with("Order: ") || line == "Plan";
        let opens_hint = next.starts_with("- ") && (line.contains("from asf") || line.starts_with("asf"));
        in_own_output = is_own_output(line) || opens_hint || in_own_output && (is_item(line) || line.is_empty());
        let is_fence = line.trim_start().starts_with("```");
        in_fence ^= is_fence;
        let is_amid_output = follows_pasted && continues_output(line, next);
        let is_output = looks_pasted(line) && (follows_pasted || !is_terse_request(line));
        follows_pasted = in_fence || is_output || is_amid_output;
        if !in_own_output {
            if follows_pasted || is_fence { &mut pasted } else { &mut typed }.extend([line, "\n"]);
        }
    }
    (typed, pasted)
}

fn is_own_output(line: &str) -> bool {
    let line = line.trim_start_matches(|c: char| !c.is_alphanumeric());
    line.starts_with("asf suggested: ")
        || line.contains(" says: asf suggested: ")
        || line.starts_with("Bundle: ") && line.ends_with(" tokens")
}

/// Output and code are mostly symbols, numbers and identifiers, and have few function words.
fn looks_pasted(line: &str) -> bool {
    let trimmed = line.trim();
    let Some(first) = trimmed.split_whitespace().next() else { return false };
    let is_severity = |label: &str| {
        label.ends_with("Error")
            || label.ends_with("Exception")
            || ["error", "fatal", "panic", "warning"].contains(&label)
    };
    if PASTED_OPENINGS.iter().any(|opening| trimmed.starts_with(opening))
        || first.strip_suffix(':').is_some_and(is_severity)
    {
        return true;
    }
    let is_plain = |token: &&str| {
        let word = token.trim_matches(['.', ',', '?', '!', ':', '(', ')', '"', '*']);
        word.chars().all(|c| c.is_alphabetic() || matches!(c, '\'' | '’' | '-'))
            || word.chars().any(|c| !c.is_ascii() && c.is_alphabetic())
    };
    let (tokens, plain) = (trimmed.split_whitespace().count(), trimmed.split_whitespace().filter(is_plain).count());
    let function_words = words(trimmed).filter(|(_, word)| word.len() > 1 && is_stop_word(word)).count();
    function_words * 6 < tokens && (plain * 2 <= tokens || is_indented(line) && plain < tokens)
}

/// Whether a line that follows output is more of it, as a traceback's source lines and `exit status 2` are.
fn continues_output(line: &str, next: &str) -> bool {
    let is_status = || line.ends_with(|c: char| c.is_ascii_digit()) && !words(line).any(|(_, word)| is_stop_word(word));
    !line.trim().is_empty() && (is_indented(line) || is_indented(next) || looks_pasted(next) || is_status())
}

/// A nested list's item is not.
fn is_indented(line: &str) -> bool {
    line.starts_with(['\t', ' ']) && !line.trim_start().starts_with(['-', '*'])
}

/// A word and the things that it is about, with none of the punctuation of code: `review src/a.py #12`.
fn is_terse_request(line: &str) -> bool {
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let line = [". ", ") ", "- ", "* "].iter().find_map(|mark| unnumbered.strip_prefix(mark)).unwrap_or(line);
    let first = line.split(' ').next().unwrap_or_default();
    // Logs put their levels in capitals.
    let is_word = first.starts_with(char::is_alphabetic)
        && first.contains(char::is_lowercase)
        && first.chars().all(|c| c.is_alphanumeric() || c == '-');
    let is_reference = |token: &str| {
        token.contains("://") || token.chars().all(|c| c.is_alphanumeric() || "/\\._-@~#`,?!".contains(c))
    };
    (is_word || first.starts_with('@') && first.contains(['.', '/'])) && line.split_whitespace().all(is_reference)
}

/// What follows a leading `<task-notification>…</task-notification>`. HTML's own tags have one-part names.
fn after_wrapper(text: &str) -> Option<&str> {
    let opened = text.strip_prefix('<')?;
    let name = &opened[..opened.find(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_')?];
    name.contains(['-', '_']).then(|| opened.split_once(&format!("</{name}>")))?.map(|(_, rest)| rest)
}

/// What precedes such a wrapper at the end, on lines of its own.
fn before_wrapper(text: &str) -> Option<&str> {
    let (rest, name) = text.strip_suffix('>')?.rsplit_once("</")?;
    name.contains(['-', '_']).then(|| rest.rsplit_once(&format!("\n<{name}>")))?.map(|(before, _)| before)
}

/// An editor lists its open files under headings, and puts the prompt under a last one such as `## My request:`.
fn after_editor_context(text: &str) -> Option<&str> {
    let mut headings = text.strip_prefix('#')?.rmatch_indices("\n#").map(|(at, _)| &text[at + 2..]);
    headings.find_map(|section| {
        let (heading, rest) = section.split_at(section.find([':', '\n'])?);
        let title = heading.trim_start_matches(['#', ' ']).to_ascii_lowercase();
        let is_request = title.starts_with("my request") || title.starts_with("user request");
        Some(rest.strip_prefix(':').filter(|_| is_request)?.trim_start())
    })
}

/// `/ship` and `/plugin:ship now`, but not `/etc/hosts is wrong` or `/report.pdf`.
fn is_command(text: &str) -> bool {
    let name = text.strip_prefix('/').and_then(|rest| rest.split(char::is_whitespace).next());
    name.is_some_and(|name| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c)))
}

fn bounded(text: &str) -> Cow<'_, str> {
    if text.len() <= OPENING_BYTES + CLOSING_BYTES {
        return text.into();
    }
    let (opening, close) =
        (text.floor_char_boundary(OPENING_BYTES), text.ceil_char_boundary(text.len() - CLOSING_BYTES));
    [&text[..opening], "\n", &text[close..]].concat().into()
}
