//! Finds the part of a prompt that a person wrote as a task.

use std::borrow::Cow;

/// Of a longer prompt, the opening and the close are read: that is where people say what they want.
const OPENING_BYTES: usize = 6 << 10;
const CLOSING_BYTES: usize = 2 << 10;

/// How a program opens a turn that it sends in the user's name.
const MACHINE_OPENINGS: &[&str] = &[
    "[Request interrupted",
    "Base directory for this skill:",
    "Caveat: The messages below",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
];

/// Why a prompt is no task.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NotATask {
    Command,
    MachineMade,
}

/// The text to route, and whether a hook should leave it alone.
pub fn task_of(prompt: &str) -> (Cow<'_, str>, Option<NotATask>) {
    let prompt = prompt.trim();
    let mut task = prompt;
    while let Some(rest) = after_wrapper(task) {
        task = rest.trim_start();
    }
    if task.is_empty() && !prompt.is_empty() || MACHINE_OPENINGS.iter().any(|opening| task.starts_with(opening)) {
        return (bounded(prompt), Some(NotATask::MachineMade));
    }
    (bounded(task), is_command(task).then_some(NotATask::Command))
}

/// What follows a leading `<task-notification>…</task-notification>`. HTML's own tags have one-part names.
fn after_wrapper(text: &str) -> Option<&str> {
    let opened = text.strip_prefix('<')?;
    let name = &opened[..opened.find(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_')?];
    name.contains(['-', '_']).then(|| opened.split_once(&format!("</{name}>")))?.map(|(_, rest)| rest)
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
