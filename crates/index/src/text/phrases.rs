//! Finds known phrases in a text, whatever its letter case and punctuation.

use super::words::{is_unspaced, words};

/// The words of `text` in lower case and without apostrophes, each followed by a space. A dot stands before the
/// first sentence and after each one: `. dont commit . thanks . `
pub fn normalize(text: &str) -> String {
    let (mut normal, mut end) = (String::with_capacity(text.len() + 8), 0);
    normal.push_str(". ");
    for (offset, word) in words(text) {
        match &text[end..offset] {
            "'" | "’" if end > 0 => _ = normal.pop(),
            gap if end > 0 && ends_sentence(gap) => normal.push_str(". "),
            _ => {}
        }
        if word.is_ascii() {
            normal.push_str(word);
        } else {
            normal.push_str(&word.to_lowercase());
        }
        normal.push(' ');
        end = offset + word.len();
    }
    normal.make_ascii_lowercase();
    normal + ". "
}

/// `phrase` as it occurs in a [`normalize`]d text. It is empty if it has no words.
pub fn phrase_key(phrase: &str) -> String {
    let normal = normalize(phrase);
    let key = normal[2..normal.len() - 2].to_owned();
    if key.trim_end().ends_with(is_unspaced) { key.trim_end().to_owned() } else { key }
}

/// The places in a [`normalize`]d text where a phrase may start: each word, and each character of an unspaced script.
#[inline]
pub(crate) fn phrase_starts(normal: &str) -> Vec<usize> {
    let (mut starts, mut previous) = (Vec::with_capacity(normal.len() / 3), ' ');
    let is_start = |&(_, c): &(usize, char)| std::mem::replace(&mut previous, c) == ' ' || is_unspaced(c);
    starts.extend(normal.char_indices().filter(is_start).map(|(at, _)| at));
    starts
}

/// Where `text`, whose [`normalize`]d form is `normal`, has a user's trigger phrase. One without words, such as an
/// emoji, is sought as it is.
pub fn find_trigger(phrase: &str, text: &str, normal: &str) -> Option<usize> {
    match phrase_key(phrase) {
        key if key.is_empty() => text.find(phrase.trim()).filter(|_| !phrase.trim().is_empty()),
        key => phrase_starts(normal).into_iter().find(|&start| normal[start..].starts_with(&key)),
    }
}

/// The dot of `a.txt` ends none.
fn ends_sentence(gap: &str) -> bool {
    gap != " " && (gap.len() > 1 && gap.contains(['.', '?', '!', '。', '？', '！']) || gap.contains('\n'))
}
