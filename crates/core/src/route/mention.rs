//! Words that a prompt mentions rather than uses: those of links, paths and identifiers.

use std::borrow::Cow;
use std::ops::Range;

use super::aside::Aside;
use crate::text::words;

/// The links and paths of a text, in order. The end of a path is left out, since it tells what kind of file is meant.
pub fn addresses(text: &str) -> Vec<Range<usize>> {
    let is_edge = |c: char| !c.is_ascii_graphic() || matches!(c, '`' | '"' | '\'' | '<' | '>' | '[' | ']' | ',');
    let (mut found, mut end) = (Vec::new(), 0);
    while let Some(slash) = text[end..].find('/').map(|at| end + at) {
        let start = text[..slash].trim_end_matches(|c| !is_edge(c)).len();
        end = text[slash..].find(is_edge).map_or(text.len(), |length| slash + length);
        let token = text[start..end].trim_end_matches(|c: char| !c.is_alphanumeric());
        if token.contains("://") {
            found.push(start..end);
        } else if token.contains('.') || token.starts_with(['@', '~']) || token.matches('/').count() > 2 {
            found.push(start..start + token.rfind(['/', '.']).unwrap_or_default());
        }
    }
    found
}

/// Whether `text` has the path `folder`, such as `apps/web/`, as whole names.
pub fn names_folder(text: &str, folder: &str) -> bool {
    let Some(folder) = folder.strip_suffix('/') else { return false };
    let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    text.match_indices(folder)
        .any(|(at, _)| !text[..at].ends_with(is_in_name) && !text[at + folder.len()..].starts_with(is_in_name))
}

/// `$DEBUG`, `--debug`, a part of `debug_mode`, or a word alone in quotes.
pub fn is_identifier(before: &str, word: &str, after: &str) -> bool {
    let is_quoted = ['`', '"'].iter().any(|&quote| before.ends_with(quote) && after.starts_with(quote));
    word.starts_with(char::is_alphabetic)
        && (before.ends_with(['$', '_']) || before.ends_with("--") || after.starts_with('_') || is_quoted)
}

/// Whether the word between these texts ends a file's name.
pub fn is_extension(before: &str, after: &str) -> bool {
    before.strip_suffix('.').is_some_and(|name| name.ends_with(char::is_alphanumeric)) && !after.starts_with(['/', '('])
}

/// The text with a placeholder for each address, aside and identifier, so that they are part of no phrase.
pub fn masked<'a>(text: &'a str, addresses: &[Range<usize>], asides: &[Aside]) -> Cow<'a, str> {
    let mut masked = Cow::Borrowed(text);
    let mut mask = |range: Range<usize>| masked.to_mut().replace_range(range.clone(), &"x".repeat(range.len()));
    if text.contains(['$', '_', '`', '"']) || text.contains("--") {
        let ranges = words(text).map(|(at, word)| at..at + word.len());
        ranges.filter(|at| is_identifier(&text[..at.start], &text[at.clone()], &text[at.end..])).for_each(&mut mask);
    }
    addresses.iter().chain(asides.iter().map(|aside| &aside.range)).cloned().for_each(mask);
    masked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_links_and_paths_but_not_alternatives() {
        let text = "see https://a.io/b, `src/ui/app.tsx` and/or 看@docs/plans. CI/CD 1/2/2025 /";
        let found: Vec<&str> = addresses(text).into_iter().map(|range| &text[range]).collect();
        assert_eq!(found, ["https://a.io/b", "src/ui/app", "@docs"]);
    }
}
