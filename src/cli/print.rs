//! Writing to the terminal.

use std::fmt::Display;
use std::io::{Write, stderr};

/// A line on stderr. File names and skill text come from strangers, so control characters are shown
/// rather than obeyed; and unlike `eprintln!` this does not panic on a closed stream.
pub fn message(text: impl Display) {
    let is_obeyed = |c: char| c.is_control() && c != '\n';
    _ = writeln!(stderr(), "{}", text.to_string().replace(is_obeyed, "\u{FFFD}"));
}

pub fn warn(text: impl Display) {
    message(format_args!("warning: {text}"));
}

/// `1 skill`, `2 skills`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
