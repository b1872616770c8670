//! A file's text, and the way from a fault in it to a line that can be shown.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use asf_core::catalog::decode::read_text;
use asf_core::catalog::read::MAX_JSON_BYTES;
use asf_core::text::one_line;
use foldhash::HashMap;
use regex::Regex;

use super::finding::{Excerpt, Finding, Rule};

/// An excerpt shows this many bytes on either side of a fault, and at most twice as many of it.
const CONTEXT: usize = 40;

static ENTRY_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i)(?:^|[\s{,])["']?(id|name)["']?\s*:\s*["']([^"'\n]+)"#));

pub struct TextFile {
    pub path: PathBuf,
    pub text: String,
    line_starts: Vec<usize>,
}

/// Compiles a pattern that is part of the program.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("built-in patterns are valid")
}

impl TextFile {
    pub fn new(path: &Path, text: String) -> Self {
        let line_starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1)).collect();
        Self { path: path.to_owned(), text, line_starts }
    }

    /// A file that cannot be read has no lines to show. The catalog's readers have said why.
    pub fn read(path: &Path) -> Self {
        Self::new(path, read_text(path, MAX_JSON_BYTES).unwrap_or_default())
    }

    /// Where each entry of a JSON file gives its id, or else its name.
    pub fn entries(&self) -> HashMap<String, usize> {
        let found = ENTRY_NAME.captures_iter(&self.text).filter_map(|found| Some((found.get(1)?, found.get(2)?)));
        let mut found: Vec<_> = found.collect();
        found.sort_by_key(|(key, _)| key.len());
        found.into_iter().rev().map(|(key, name)| (name.as_str().to_owned(), key.start())).collect()
    }

    /// The range of a line's text, counting from one.
    pub fn line(&self, number: usize) -> Range<usize> {
        let start = self.line_starts.get(number.saturating_sub(1)).copied().unwrap_or_default();
        start..self.line_around(start).end
    }

    pub fn line_around(&self, offset: usize) -> Range<usize> {
        let number = self.line_number(offset);
        self.line_starts[number - 1]..self.line_starts.get(number).map_or(self.text.len(), |next| next - 1)
    }

    pub fn line_number(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    pub fn finding(&self, rule: Rule, span: Range<usize>, message: &str) -> Finding {
        Finding {
            rule: rule.name,
            severity: rule.severity,
            aspect: rule.aspect,
            skill: None,
            path: self.path.to_string_lossy().into_owned(),
            line: self.line_number(span.start),
            message: one_line(message),
            help: rule.help.to_owned(),
            excerpt: (!span.is_empty()).then(|| self.excerpt(span)),
        }
    }

    fn excerpt(&self, span: Range<usize>) -> Excerpt {
        let (text, line) = (&self.text, self.line_around(span.start));
        let span = span.start..text.floor_char_boundary(span.end.min(line.end).min(span.start + 2 * CONTEXT));
        let start = text.ceil_char_boundary(span.start.saturating_sub(CONTEXT)).max(line.start);
        let end = text.floor_char_boundary(span.end + CONTEXT).min(line.end);
        let cut = |is_cut: bool| if is_cut { "…" } else { "" };
        let before = format!("{}{}", cut(start > line.start), visible(&text[start..span.start]));
        let (fault, after) = (visible(&text[span.clone()]), visible(&text[span.end..end]));
        Excerpt {
            span: before.len()..before.len() + fault.len(),
            text: [&before, &fault, &after, cut(end < line.end)].concat(),
        }
    }
}

/// Marks each character that would be obeyed or go unseen.
fn visible(text: &str) -> String {
    let shown = |c: char| match c {
        _ if c.is_whitespace() => ' ',
        _ if one_line(c.encode_utf8(&mut [0; 4])).is_empty() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(shown).collect()
}
