//! Tells the lines that a person typed from those that were pasted.

use crate::text::{is_stop_word, words};

/// How a line of a shell session, a diff or a quotation starts.
const PASTED_OPENINGS: &[&str] =
    &[">", "$ ", "❯", "➜", "+", "@@", "---", "===", "diff --git", "Traceback (", "error[", "--> ", "⎿"];

/// How runtimes and package managers open the report of a failure.
#[rustfmt::skip]
const FAILURE_OPENINGS: &[&str] = &[
    "thread '", "Exception in thread ", "Unhandled exception.", "Unhandled Exception:", "Caused by: ", "PHP Fatal error",
    "PHP Warning", "Segmentation fault", "npm ERR!", "npm error code ", "note: run with ", "Stack trace:",
];
/// How the lines of a query start, in the capitals that tell them from English.
#[rustfmt::skip]
const SQL_OPENINGS: &[&str] = &[
    "SELECT ", "INSERT INTO ", "DELETE FROM ", "CREATE TABLE ", "ALTER TABLE ", "FROM ", "JOIN ", "LEFT JOIN ", "INNER JOIN ",
    "WHERE ", "GROUP BY ", "ORDER BY ",
];
const LOG_LEVELS: &[&str] = &["TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "FATAL", "CRITICAL"];
/// The first line of each kind of hint has one of these.
const HINT_MARKS: &[&str] = &["says asf", "by asf", "from asf"];

/// The typed lines and the pasted ones. What asf itself printed is in neither, so that a hint never causes another.
pub fn split(text: &str) -> (String, String) {
    let lines: Vec<&str> = text.lines().collect();
    let (mut typed, mut pasted) = (String::new(), String::new());
    let (mut in_fence, mut in_own_output, mut follows_pasted) = (false, false, false);
    for (at, line) in lines.iter().enumerate() {
        let next = lines.get(at + 1).copied().unwrap_or_default();
        let is_item = |line: &str| line.starts_with(['-', ' ']) || line.starts_with("Order: ") || line == "Plan";
        let opens_hint =
            next.starts_with("- ") && (HINT_MARKS.iter().any(|mark| line.contains(mark)) || line.starts_with("asf"));
        in_own_output = is_own_output(line) || opens_hint || in_own_output && (is_item(line) || line.is_empty());
        let is_fence = line.trim_start().starts_with("```");
        in_fence ^= is_fence;
        // A panic's message follows the line that gives its place.
        let is_message = follows_pasted && lines[at - 1].ends_with(':') && is_report(lines[at - 1]);
        let is_amid_output = is_message || follows_pasted && continues_output(line, next);
        let is_output = is_report(line) || looks_pasted(line) && (follows_pasted || !is_terse_request(line));
        follows_pasted = in_fence || is_output || is_amid_output;
        if !in_own_output {
            if follows_pasted || is_fence { &mut pasted } else { &mut typed }.extend([line, "\n"]);
        }
    }
    (typed, pasted)
}

pub fn is_own_output(line: &str) -> bool {
    let line = line.trim_start_matches(|c: char| !c.is_alphanumeric());
    line.starts_with("asf suggested: ")
        || line.contains(" says: asf suggested: ")
        || line.starts_with("Bundle: ") && line.ends_with(" tokens")
}

/// Whether a line has the form of a failure's report, a stack frame or a log entry, however much of it is English.
pub fn is_report(line: &str) -> bool {
    let trimmed = line.trim_start();
    let is_frame =
        is_indented(line) && ["at ", "from "].iter().any(|word| trimmed.starts_with(word)) && line.contains(':');
    is_frame
        || FAILURE_OPENINGS.iter().any(|opening| trimmed.starts_with(opening))
        || is_diagnostic(trimmed)
        || is_logged(trimmed)
}

/// A place in a file and then a verdict, as in `a.ts(3,5): error TS2322` and ``a.rb:3:in `run'``.
fn is_diagnostic(line: &str) -> bool {
    let Some((place, rest)) = line.split_once(' ') else { return false };
    let is_place = place.contains('.') && place.contains(|c: char| c.is_ascii_digit());
    is_place
        && (place.ends_with(":in")
            || place.ends_with(':') && (rest.starts_with("error") || rest.starts_with("warning")))
}

/// A log entry opens with a time to the second, or with a level beside a time or a date.
fn is_logged(line: &str) -> bool {
    let opening = || line.split_whitespace().take(3).map(|token| token.trim_matches(['[', ']', ':']));
    let is_stamp = |token: &&str| token.starts_with(|c: char| c.is_ascii_digit()) && token.contains([':', '-', '/']);
    let mut stamps = opening().filter(is_stamp);
    if opening().any(|token| LOG_LEVELS.contains(&token)) {
        return stamps.next().is_some();
    }
    stamps.any(|stamp| stamp.matches(':').count() >= 2) && !opening().any(|token| is_stop_word(&token.to_lowercase()))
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
    if PASTED_OPENINGS.iter().chain(SQL_OPENINGS).any(|opening| trimmed.starts_with(opening))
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
    let function_words = || words(trimmed).filter(|(_, word)| word.len() > 1 && is_stop_word(word)).count();
    (plain * 2 <= tokens || is_indented(line) && plain < tokens) && function_words() * 6 < tokens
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
