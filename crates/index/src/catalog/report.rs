//! Every file that did not become a skill, or did with a warning.

use std::fmt;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use serde::{Deserialize, Serialize, Serializer};

/// A file lists this many invalid entries, and as many warnings. The rest are counted.
const MAX_LISTED: usize = 100;

/// The files that were skipped, and the warnings about those that were indexed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub skipped: Vec<Skipped>,
    pub warnings: Vec<Warning>,
}

/// A file, or an entry of one, that was left out.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Skipped {
    #[serde(serialize_with = "lossy_path")]
    pub path: PathBuf,
    pub reason: Skip,
    /// The cause and its remedy, where the reason does not say it all.
    pub detail: String,
}

/// Why something was left out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Skip {
    Unreadable,
    Invalid,
    Copy,
    Shadowed,
    NotASkill,
}

/// A flaw in a file that was indexed all the same.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Warning {
    #[serde(serialize_with = "lossy_path")]
    pub path: PathBuf,
    pub line: usize,
    pub rule: FlawKind,
    pub message: String,
}

/// What is wrong with a file that was indexed. The names are stored in the index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FlawKind {
    CutAtHash,
    DuplicateId,
    InvalidYaml,
    NamedList,
    NoDescription,
    NoFrontmatter,
    TooManyLinks,
    UnclosedFrontmatter,
    UnknownEncoding,
    /// A kind that a later release wrote.
    #[serde(other)]
    Other,
}

/// A [`Warning`] from a parser, which does not know the path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Flaw {
    pub line: usize,
    pub rule: FlawKind,
    pub message: String,
}

impl Report {
    pub fn skip(&mut self, path: &Path, reason: Skip, detail: impl fmt::Display) {
        self.skipped.push(Skipped { path: path.to_owned(), reason, detail: detail.to_string() });
    }

    /// Lists the invalid entries of one file.
    pub fn skip_entries(&mut self, path: &Path, mut details: impl ExactSizeIterator<Item = String>) {
        details.by_ref().take(MAX_LISTED).for_each(|detail| self.skip(path, Skip::Invalid, detail));
        if details.len() > 0 {
            self.skip(path, Skip::Invalid, format_args!("{} more entries; fix those above to see them", details.len()));
        }
    }

    pub fn warn(&mut self, path: &Path, flaws: impl IntoIterator<Item = Flaw>) {
        let located = |Flaw { line, rule, message }| Warning { path: path.to_owned(), line, rule, message };
        let mut flaws = flaws.into_iter();
        self.warnings.extend(flaws.by_ref().take(MAX_LISTED).map(located));
        if let Some(next) = flaws.next() {
            let message = format!("{} more warnings; fix those above to see them", 1 + flaws.count());
            self.warnings.push(located(Flaw { message, ..next }));
        }
    }

    /// Sources may overlap, and then report a file twice.
    pub fn drop_repeats(&mut self) {
        let (mut skipped, mut warnings) = (HashSet::default(), HashSet::default());
        self.skipped.retain(|file| skipped.insert(file.clone()));
        self.warnings.retain(|warning| warnings.insert(warning.clone()));
    }

    pub fn append(&mut self, other: Self) {
        self.skipped.extend(other.skipped);
        self.warnings.extend(other.warnings);
    }
}

impl Skip {
    /// Whether the user has something to fix.
    pub fn is_problem(self) -> bool {
        matches!(self, Self::Unreadable | Self::Invalid)
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unreadable => "unreadable",
            Self::Invalid => "invalid",
            Self::Copy => "a copy",
            Self::Shadowed => "shadowed",
            Self::NotASkill => "not a skill",
        })
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_line(f, &format!("{}: {}: {}", self.path.display(), self.reason, self.detail))
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_line(f, &format!("{}:{}: {}", self.path.display(), self.line, self.message))
    }
}

/// A file name may hold a line break, and would then forge a line of the report.
fn write_line(f: &mut fmt::Formatter<'_>, line: &str) -> fmt::Result {
    f.write_str(&line.replace(char::is_control, "\u{FFFD}"))
}

/// serde refuses a path that is not UTF-8, and one odd file name must not fail a whole index.
pub(super) fn lossy_path<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}
