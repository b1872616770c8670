//! Finds the places where a text may be naming a skill.

const LONGEST_NAME: usize = 128;

/// What marks a word as a name rather than ordinary language.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cue {
    /// `/x`, `$x`, backticks or "the x skill".
    Marked,
    /// `pdf-export`, `get_weather`, `getWeather`.
    ManyParts,
    /// Nothing: it is a name only if the word is rare.
    Bare,
}

/// A word or identifier that may be a skill's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Name<'a> {
    pub offset: usize,
    pub text: &'a str,
    pub cue: Cue,
}

/// The form under which names are compared: letter case and the choice of separator do not count.
pub fn name_key(name: &str) -> String {
    let key = name.trim().to_lowercase();
    if key.contains(['_', ' ']) { key.replace(['_', ' '], "-") } else { key }
}

/// Every identifier of `text` that is not a part of a path or an address.
pub fn names(text: &str) -> impl Iterator<Item = Name<'_>> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + bytes[at..].iter().position(u8::is_ascii_alphanumeric)?;
            let many_parts;
            (at, many_parts) = identifier_end(bytes, start);
            if let Some(cue) = cue(&bytes[..start], &bytes[at..], many_parts) {
                return Some(Name { offset: start, text: &text[start..at], cue });
            }
        }
    })
}

/// Each short span between backticks, whole: a name may hold spaces, symbols or any script.
pub fn quoted_names(text: &str) -> impl Iterator<Item = Name<'_>> {
    let mut ticks = text.match_indices('`').map(|(at, _)| at);
    let spans = std::iter::from_fn(move || Some(ticks.next()? + 1..ticks.next()?));
    spans.filter(|span| (1..=LONGEST_NAME).contains(&span.len())).map(|span| Name {
        offset: span.start,
        text: &text[span],
        cue: Cue::Marked,
    })
}

/// The names with a cue, in a text too long to look at every word of: only those with a hyphen, an
/// underscore, a colon, a backtick or "skill" beside them are found.
pub fn marked_names(text: &str) -> impl Iterator<Item = Name<'_>> {
    let bytes = text.as_bytes();
    let is_inside = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_.:".contains(byte);
    let mut done = 0;
    let around = move |at: usize| {
        if at <= done || !bytes[at - 1].is_ascii_alphanumeric() {
            return None;
        }
        let run = at - bytes[done..at].iter().rev().take_while(is_inside).count();
        let start = run + bytes[run..at].iter().position(u8::is_ascii_alphanumeric)?;
        let (end, many_parts) = identifier_end(bytes, start);
        done = end.max(at);
        let cue = cue(&bytes[..start], &bytes[end..], many_parts).filter(|&cue| cue != Cue::Bare)?;
        Some(Name { offset: start, text: &text[start..end], cue })
    };
    let joined = memchr::memchr3_iter(b'-', b'_', b'`', bytes).filter_map(around);
    let is_qualifier = |&at: &usize| bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
    let qualified = memchr::memchr_iter(b':', bytes).filter(is_qualifier).filter_map(around);
    joined.chain(qualified).chain(memchr::memmem::find_iter(bytes, " skill").filter_map(around))
}

fn identifier_end(bytes: &[u8], start: usize) -> (usize, bool) {
    let (mut at, mut many_parts) = (start + 1, false);
    loop {
        match bytes[at..] {
            [b'a'..=b'z' | b'0'..=b'9', ..] => {}
            [b'A'..=b'Z', ..] => many_parts |= bytes[start].is_ascii_lowercase(),
            [b'-' | b'_' | b'.' | b':', next, ..] if next.is_ascii_alphanumeric() || next == b'_' => many_parts = true,
            _ => return (at, many_parts),
        }
        at += 1;
    }
}

fn cue(before: &[u8], after: &[u8], many_parts: bool) -> Option<Cue> {
    match (before, after) {
        (_, [b'/' | b'\\', b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9', ..]) => None,
        ([.., b'`'], [b'`', ..]) | ([b'/' | b'$'] | [.., b' ' | b'\n' | b'(' | b'`' | b'"', b'/' | b'$'], _) => {
            Some(Cue::Marked)
        }
        ([.., b'/' | b'\\'], _) => None,
        _ if is_called_a_skill(before, after) => Some(Cue::Marked),
        _ if many_parts => Some(Cue::ManyParts),
        _ => Some(Cue::Bare),
    }
}

fn is_called_a_skill(before: &[u8], after: &[u8]) -> bool {
    let quotes = |bytes: &mut dyn Iterator<Item = &u8>| bytes.take_while(|byte| b"\"'*".contains(byte)).count();
    let [b' ', b's' | b'S', b'k', b'i', b'l', b'l', rest @ ..] = &after[quotes(&mut after.iter())..] else {
        return false;
    };
    // "a new skill" and "which research skill" name nothing.
    let before = &before[..before.len() - quotes(&mut before.iter().rev())];
    let previous = before.trim_ascii_end().rsplit(|byte| !byte.is_ascii_alphabetic()).next().unwrap_or_default();
    let is_definite = ["the", "my", "our", "your", "use", "using", ""]
        .iter()
        .any(|word| previous.eq_ignore_ascii_case(word.as_bytes()));
    is_definite && !rest.first().is_some_and(u8::is_ascii_alphabetic)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_names_from_words_and_paths() {
        let text = "run /ship or $tidy with `docx`, the pdf skill, a new skill, getUser and pr-review. See src/code-gen/x /tmp/a";
        let found: Vec<_> = names(text).filter(|name| name.cue != Cue::Bare).map(|name| name.text).collect();
        assert_eq!(found, ["ship", "tidy", "docx", "pdf", "getUser", "pr-review"]);
    }
}
