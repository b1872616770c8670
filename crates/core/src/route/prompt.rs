//! Separates what a person typed from what was pasted, quoted or added by a program.

use std::borrow::Cow;

use super::aside::{Aside, asides};
use super::pasted::{is_own_output, is_report, split};

/// Of a longer prompt, the opening and the close are read: that is where people say what they want.
const OPENING_BYTES: usize = 6 << 10;
const CLOSING_BYTES: usize = 2 << 10;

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
        let (typed, pasted) = if text.contains('\n') || is_own_output(&text) || is_report(&text) {
            let (typed, pasted) = split(&text);
            (typed.into(), pasted)
        } else {
            (text, String::new())
        };
        Self { asides: asides(&typed), typed, pasted, not_a_request }
    }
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
