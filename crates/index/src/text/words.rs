//! Finds the words of a text without copying it.

use unicode_normalization::char::is_combining_mark;

/// The words of `text` with their byte offsets. A run of an unspaced script is one word, and `C++`,
/// `C#` and `.NET` keep their symbols.
#[inline]
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = word_start(text, at)?;
        at = word_end(text, start);
        at += symbol_suffix(text, start, at);
        let start = start - usize::from(is_dot_net(text, start, at));
        Some((start, &text[start..at]))
    })
}

/// Scripts that put no spaces between words, and Korean, whose words carry their particles.
#[inline]
pub fn is_unspaced(c: char) -> bool {
    !c.is_ascii()
        && matches!(c,
        '\u{0E00}'..='\u{0EFF}' | '\u{1000}'..='\u{11FF}' | '\u{1780}'..='\u{17FF}'
        | '\u{3005}' | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}'
        | '\u{F900}'..='\u{FAFF}' | '\u{FF66}'..='\u{FF9F}' | '\u{20000}'..='\u{323AF}')
}

#[inline]
fn word_start(text: &str, mut at: usize) -> Option<usize> {
    loop {
        let byte = *text.as_bytes().get(at)?;
        if byte.is_ascii_alphanumeric() {
            return Some(at);
        } else if byte.is_ascii() {
            at += 1;
        } else {
            let c = text[at..].chars().next()?;
            if c.is_alphanumeric() {
                return Some(at);
            }
            at += c.len_utf8();
        }
    }
}

#[inline]
fn word_end(text: &str, start: usize) -> usize {
    let bytes = text.as_bytes();
    let mut at = start;
    while bytes.get(at).is_some_and(u8::is_ascii_alphanumeric) {
        at += 1;
    }
    if bytes.get(at).is_none_or(u8::is_ascii) {
        return at;
    }
    let unspaced = text[start..].starts_with(is_unspaced);
    let ends_word = |c: char| if c.is_alphanumeric() { is_unspaced(c) != unspaced } else { !is_combining_mark(c) };
    text[at..].find(ends_word).map_or(text.len(), |length| at + length)
}

fn symbol_suffix(text: &str, start: usize, end: usize) -> usize {
    if end - start != 1 {
        return 0;
    }
    match &text.as_bytes()[start..] {
        [b'c' | b'C' | b'g' | b'G', b'+', b'+', ..] => 2,
        [letter, b'#', rest @ ..]
            if letter.is_ascii_alphabetic() && !rest.first().is_some_and(u8::is_ascii_lowercase) =>
        {
            1
        }
        _ => 0,
    }
}

/// `.net` and `ASP.NET` are the platform; `example.net` is not.
fn is_dot_net(text: &str, start: usize, end: usize) -> bool {
    let (before, word) = (&text.as_bytes()[..start], &text.as_bytes()[start..end]);
    let [earlier @ .., b'.'] = before else { return false };
    word == b"NET" || (word.eq_ignore_ascii_case(b"net") && !earlier.last().is_some_and(u8::is_ascii_alphanumeric))
}
