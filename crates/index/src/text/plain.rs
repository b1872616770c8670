//! Keeps other people's text harmless and short.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;

/// `text` on one line, without control characters or the invisible ones that reorder or hide text.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !line.is_empty() && !line.ends_with(' ') {
            line.push(' ');
        }
        for (at, part) in word.split('\u{1b}').enumerate() {
            let part = if at == 0 { part } else { after_colour(part) };
            line.extend(part.chars().filter(|&c| !is_hidden(c)));
        }
    }
    line.truncate(line.trim_end().len());
    line
}

/// The text that follows an escape character, without the `[31m` that would have coloured it.
fn after_colour(text: &str) -> &str {
    let rest = text.strip_prefix('[').map(|code| code.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';'));
    rest.and_then(|rest| rest.strip_prefix('m')).unwrap_or(text)
}

/// The joiners U+200C and U+200D are not among these: Persian and emoji need them.
fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}'
            | '\u{FEFF}' | '\u{E0000}'..='\u{E007F}')
}

/// `text` in at most `limit` characters, cut at a word's end where one is near and marked with `…`.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if char_offset(text, limit).is_none() {
        return text.into();
    }
    let Some(room) = limit.checked_sub(1).and_then(|kept| char_offset(text, kept)) else {
        return "".into();
    };
    let end = match text[..text.ceil_char_boundary(room + 1)].rfind(' ') {
        Some(space) if room - space <= 24 => space,
        _ => text.grapheme_indices(true).map(|(at, _)| at).take_while(|&at| at <= room).last().unwrap_or(0),
    };
    format!("{}…", text[..end].trim_end_matches([' ', ',', ';', ':'])).into()
}

/// Where the character at this position starts. `Chars` skips ahead in blocks, which `CharIndices` does not.
pub fn char_offset(text: &str, position: usize) -> Option<usize> {
    if text.as_bytes().get(..=position)?.is_ascii() {
        return Some(position);
    }
    let mut chars = text.chars();
    let found = chars.nth(position)?;
    Some(text.len() - chars.as_str().len() - found.len_utf8())
}

/// An estimate for any model: four ASCII characters to a token, and a token for every other character.
pub fn estimate_tokens(text: &str) -> usize {
    let ascii = if text.is_ascii() { text.len() } else { text.bytes().filter(u8::is_ascii).count() };
    ascii.div_ceil(4) + (text.chars().count() - ascii)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_line_drops_escapes_and_line_breaks() {
        assert_eq!(one_line(" a\n- b\u{1b}[1;31m \u{202E} c\u{2028}d\u{1b}[2J "), "a - b c d[2J");
    }

    #[test]
    fn shorten_keeps_words_and_clusters_whole() {
        assert_eq!(shorten("one two three", 13), "one two three");
        assert_eq!(shorten("one two, three", 12), "one two…");
        assert_eq!(shorten("生成每周工作周报", 4), "生成每…");
        assert_eq!(shorten("e\u{301}e\u{301}e\u{301}", 4), "e\u{301}…");
        assert_eq!(shorten("abc", 0), "");
    }
}
