//! Writing to the terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write, stderr, stdin, stdout};

/// File names and skill text come from strangers, so control characters are shown rather than obeyed.
pub fn printable(text: impl Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}")
}

/// A [`printable`] line on stdout.
pub fn output(text: impl Display) -> io::Result<()> {
    writeln!(stdout(), "{}", printable(text))
}

/// A [`printable`] line on stderr. Unlike `eprintln!`, this does not panic on a closed stream.
pub fn message(text: impl Display) {
    _ = writeln!(stderr(), "{}", printable(text));
}

/// Asks a yes-or-no question. Off a terminal the answer is no.
pub fn confirm(question: &str) -> bool {
    let mut answer = String::new();
    stdin().is_terminal()
        && stderr().is_terminal()
        && write!(stderr(), "{} [y/N] ", printable(question)).and_then(|()| stdin().read_line(&mut answer)).is_ok()
        && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

pub fn warn(text: impl Display) {
    message(format_args!("warning: {text}"));
}

/// `1 skill`, `2 skills`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
