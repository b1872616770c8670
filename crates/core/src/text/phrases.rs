//! Finds known phrases in a text, whatever its letter case and punctuation.

use fst::raw::{Fst, Node, Output};

use super::words::{is_unspaced, words};

/// How many words a `~` in a phrase may stand for.
const LONGEST_GAP: usize = 3;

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
fn phrase_starts(normal: &str) -> impl Iterator<Item = usize> {
    let mut previous = ' ';
    let is_start = move |&(_, c): &(usize, char)| std::mem::replace(&mut previous, c) == ' ' || is_unspaced(c);
    normal.char_indices().filter(is_start).map(|(at, _)| at)
}

/// Where `text`, whose [`normalize`]d form is `normal`, has a user's trigger phrase. One without words, such as an
/// emoji, is sought as it is.
pub fn find_trigger(phrase: &str, text: &str, normal: &str) -> Option<usize> {
    match phrase_key(phrase) {
        key if key.is_empty() => text.find(phrase.trim()).filter(|_| !phrase.trim().is_empty()),
        key => phrase_starts(normal).find(|&start| normal[start..].starts_with(&key)),
    }
}

/// Calls `found` with the range and the value of each key of `fst` that is `prefix` and then a phrase of `normal`.
/// In a key, `*` stands for the rest of a word and `~ ` for a few words. What comes before either has to be a key too.
pub fn find_phrases(fst: &Fst<&[u8]>, prefix: &str, normal: &str, mut found: impl FnMut(std::ops::Range<usize>, u64)) {
    let Some(root) = prefix.bytes().try_fold((fst.root(), Output::zero()), |state, byte| step(fst, state, byte)) else {
        return;
    };
    for start in phrase_starts(normal) {
        walk(fst, root, &normal.as_bytes()[start..], &mut |left, value| found(start..normal.len() - left, value));
    }
}

/// A node, and the output gathered on the way to it.
pub type State<'f> = (Node<'f>, Output);

pub fn step<'f>(fst: &'f Fst<&[u8]>, (node, output): State<'f>, byte: u8) -> Option<State<'f>> {
    let transition = node.transition(node.find_input(byte)?);
    Some((fst.node(transition.addr), output.cat(transition.out)))
}

/// `found` gets the number of bytes left after a match, and its value.
fn walk<'f>(fst: &'f Fst<&[u8]>, mut state: State<'f>, mut text: &[u8], found: &mut impl FnMut(usize, u64)) {
    let rest_of_word = |text: &[u8]| text.iter().position(|&byte| byte == b' ').unwrap_or(text.len());
    while let [byte, rest @ ..] = text
        && let Some(next) = step(fst, state, *byte)
    {
        (state, text) = (next, rest);
        if !state.0.is_final() {
            continue;
        }
        found(text.len(), state.1.cat(state.0.final_output()).value());
        if *byte != b' ' {
            if let Some(any_ending) = step(fst, state, b'*') {
                walk(fst, any_ending, &text[rest_of_word(text)..], found);
            }
        } else if let Some(gap) = step(fst, state, b'~').and_then(|tilde| step(fst, tilde, b' ')) {
            let mut later = text;
            for _ in 0..=LONGEST_GAP {
                walk(fst, gap, later, found);
                match later.get(rest_of_word(later) + 1..) {
                    Some(after_word) if !later.starts_with(b". ") => later = after_word,
                    _ => break,
                }
            }
        }
    }
}

/// The dot of `a.txt` ends none.
fn ends_sentence(gap: &str) -> bool {
    gap != " " && (gap.len() > 1 && gap.contains(['.', '?', '!', '。', '？', '！']) || gap.contains('\n'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_whole_words_endings_and_gaps_within_a_sentence() {
        let keys = [". ship ", "deploy", "deploy* ", "dont ", "write ", "write ~ test ", "周报"];
        let map = fst::Map::from_iter(keys.into_iter().zip(0..)).unwrap();
        let fst = Fst::new(map.as_fst().as_bytes()).unwrap();
        let found = |text: &str| {
            let mut found = Vec::new();
            find_phrases(&fst, "", &normalize(text), |_, value| found.push(keys[value as usize]));
            found.retain(|key| !["deploy", "write "].contains(key));
            found.concat()
        };
        assert_eq!(found("Don’t. Ship it, deploying 写周报吧"), "dont . ship deploy* 周报");
        assert_eq!(found("write a small unit TEST"), "write ~ test ");
        assert_eq!(found("we ship redeploy. write it. test. write a b c d test, write testers"), "");
    }
}
