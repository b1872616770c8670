//! One thing that an author should fix, and the rules that find such things.

use std::cmp::Ordering;
use std::ops::Range;

use serde::Serialize;

/// How many names a message lists before "and N more".
const LISTED: usize = 4;
/// Of one rule for one skill. Each finding searches the file for its line, so their number has to be bounded.
pub const MAX_FINDINGS: usize = 50;

#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    pub aspect: Aspect,
    /// Absent where the file gave no skill.
    pub skill: Option<String>,
    pub path: String,
    pub line: usize,
    pub message: String,
    pub help: String,
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

/// A part of the finding's line, safe to print, and the range of it that is at fault.
#[derive(Debug, Clone)]
pub struct Excerpt {
    pub text: String,
    pub span: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// The column of the scorecard that a finding counts against, most serious first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Aspect {
    Safety,
    Executability,
    Completeness,
    Maintainability,
    Cost,
}

#[derive(Debug, Clone, Copy)]
pub struct Rule {
    pub name: &'static str,
    pub severity: Severity,
    pub aspect: Aspect,
    pub help: &'static str,
}

impl Rule {
    pub const fn error(name: &'static str, aspect: Aspect, help: &'static str) -> Self {
        Self { name, severity: Severity::Error, aspect, help }
    }

    pub const fn warning(name: &'static str, aspect: Aspect, help: &'static str) -> Self {
        Self { name, severity: Severity::Warning, aspect, help }
    }
}

impl Finding {
    pub fn worst_first(&self, other: &Self) -> Ordering {
        (self.severity, self.aspect, self.rule).cmp(&(other.severity, other.aspect, other.rule))
    }

    pub fn by_place(&self, other: &Self) -> Ordering {
        (&self.path, self.line, self.rule).cmp(&(&other.path, other.line, other.rule))
    }
}

/// "`a`, `b`, `c`, `d` and 3 more".
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(LISTED).map(|name| format!("`{}`", name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
