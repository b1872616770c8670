//! Turns a word into the terms that stand for it in the index.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;

use super::stop_words::{is_stop_character, is_stop_word};
use super::words::{is_unspaced, words};

/// Longer runs are hashes and encoded data, which nobody types.
const LONGEST_WORD: usize = 64;

/// How a term relates to the word that it came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// A word, a part of an identifier, or two characters of an unspaced script.
    Word,
    /// An identifier whose parts follow, such as `lintbot` for `LintBot`.
    Compound,
}

/// Calls `emit` with each term of `text` and the offset of its word.
pub fn analyze(text: &str, mut emit: impl FnMut(usize, &str, Form)) {
    for (offset, word) in words(text) {
        terms_of(word, |term, form| emit(offset, term, form));
    }
}

/// Calls `emit` with each term of one item of [`words`].
pub fn terms_of(word: &str, mut emit: impl FnMut(&str, Form)) {
    if word.starts_with(is_unspaced) {
        return character_pairs(word, emit);
    }
    if word.len() > LONGEST_WORD {
        return;
    }
    if let Some(spelled) = spell_symbols(word) {
        return emit(&spelled, Form::Word);
    }
    let folded = fold(word);
    let mut emit_stem = |part: &str, form| {
        let lower = lowercase(part);
        if !is_stop_word(&lower) {
            emit(&stem(&lower), form);
        }
    };
    let mut start = 0;
    for cut in part_boundaries(folded.as_bytes()) {
        if start == 0 {
            emit_stem(&folded, Form::Compound);
        }
        emit_stem(&folded[start..cut], Form::Word);
        start = cut;
    }
    emit_stem(&folded[start..], Form::Word);
}

/// The term for two adjacent words. No word holds a space, so it collides with none.
pub fn pair(first: &str, second: &str) -> String {
    [first, " ", second].concat()
}

/// The term for a word, or for a pair of words.
pub fn term_of(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    analyze(text, |_, term, _| joined.extend([if joined.is_empty() { "" } else { " " }, term]));
    joined
}

/// What makes a second term of a word's one term, `stem`. That tells `Excel` from `excellence`, but not `test` from
/// `testing`. No word holds `=`, so it collides with none.
pub fn written_suffix(word: &str, stem: &str) -> Option<Cow<'static, str>> {
    if !word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return None;
    }
    let word = lowercase(word);
    let (shared, ending) = word.split_at(word.bytes().zip(stem.bytes()).take_while(|(a, b)| a == b).count());
    // The doubled letter of `committing` belongs to the inflection.
    let is_doubled = ending.len() > 2 && ending.as_bytes().first() == shared.as_bytes().last();
    Some(match &ending[usize::from(is_doubled)..] {
        "" | "s" | "e" | "es" | "d" | "ed" | "ing" | "ings" | "y" | "ying" => "=".into(),
        _ => ["=", ending.strip_suffix('s').unwrap_or(ending)].concat().into(),
    })
}

fn character_pairs(run: &str, mut emit: impl FnMut(&str, Form)) {
    // Han needs no normalising and has no clusters, and it is most of this text.
    if run.chars().all(|c| matches!(c, '\u{4E00}'..='\u{9FFF}')) {
        return emit_pairs(run, run.char_indices().map(|(at, _)| at), &mut emit);
    }
    let run: String = run.nfkc().collect();
    emit_pairs(&run, run.grapheme_indices(true).map(|(at, _)| at), &mut emit);
}

fn emit_pairs(run: &str, starts: impl Iterator<Item = usize>, emit: &mut impl FnMut(&str, Form)) {
    let bounds: Vec<usize> = starts.chain([run.len()]).collect();
    let pairs = bounds.windows(bounds.len().min(3)).map(|window| &run[window[0]..window[window.len() - 1]]);
    pairs.filter(|pair| !pair.contains(is_stop_character)).for_each(|pair| emit(pair, Form::Word));
}

/// `C++` is `cpp`, `C#` is `csharp` and `.NET` is `dotnet`, as ids have to spell them.
fn spell_symbols(word: &str) -> Option<String> {
    let spelled = match word.as_bytes() {
        [_, b'+', b'+'] => word.replace('+', "p"),
        [_, b'#'] => word.replace('#', "sharp"),
        [b'.', ..] => word.replace('.', "dot"),
        _ => return None,
    };
    Some(spelled.to_ascii_lowercase())
}

/// Drops accents from Latin letters only: in other scripts the marks are part of the spelling.
pub fn fold(word: &str) -> Cow<'_, str> {
    if word.is_ascii() {
        return word.into();
    }
    let mut folded = String::with_capacity(word.len());
    for c in word.nfkd() {
        match c {
            'ß' | 'ẞ' => folded.push_str("ss"),
            'æ' | 'Æ' => folded.push_str("ae"),
            'œ' | 'Œ' => folded.push_str("oe"),
            'ø' | 'Ø' => folded.push('o'),
            'ł' | 'Ł' => folded.push('l'),
            'đ' | 'Đ' => folded.push('d'),
            'ı' => folded.push('i'),
            _ if is_combining_mark(c) && folded.ends_with(|last: char| last.is_ascii()) => {}
            _ if c.is_whitespace() => {}
            _ => folded.push(c),
        }
    }
    folded.nfc().collect::<String>().into()
}

fn lowercase(word: &str) -> Cow<'_, str> {
    if word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) {
        word.into()
    } else {
        word.to_lowercase().into()
    }
}

/// Where an identifier splits: `parse|HTML|Page`, `dotnet|8`. `PDFs`, `s3` and `k8s` stay whole.
fn part_boundaries(word: &[u8]) -> impl Iterator<Item = usize> {
    (1..word.len()).filter(move |&at| {
        let (before, here, after) = (word[at - 1], word[at], &word[at + 1..]);
        if here.is_ascii_digit() {
            return at >= 3 && word[at - 3..at].iter().all(u8::is_ascii_alphabetic);
        }
        let is_plural = matches!(after, [b's'] | [b's', b'A'..=b'Z', ..]);
        let starts_word = after.first().is_some_and(u8::is_ascii_lowercase) && !is_plural;
        here.is_ascii_uppercase() && (before.is_ascii_lowercase() || (before.is_ascii() && starts_word))
    })
}

/// Snowball clips short names (`aws`, `ios`), turns `added` into `ad`, and can panic outside ASCII.
fn stem(word: &str) -> Cow<'_, str> {
    // A word's script tells its language only for Russian.
    if !word.is_ascii() && word.chars().all(|c| matches!(c, 'а'..='я' | 'ё')) {
        return Stemmer::create(Algorithm::Russian).stem(&word.replace('ё', "е")).into_owned().into();
    }
    // Snowball sees no vowel in `pdfs` and leaves the plural.
    if let Some(acronym) = word.strip_suffix('s').filter(|rest| rest.len() >= 3 && rest.bytes().all(is_consonant)) {
        return acronym.into();
    }
    if word.len() <= 3 || !may_have_suffix(word) || !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return word.into();
    }
    match (Stemmer::create(Algorithm::English).stem(word), word.as_bytes()) {
        (stem, [_, second, third, ..]) if stem.len() == 2 && second == third => word[..3].into(),
        (stem, _) => stem,
    }
}

/// Whether the word ends as one of Snowball's English suffixes does. A third of words do not, and stemming is slow.
fn may_have_suffix(word: &str) -> bool {
    let [.., before, last] = *word.as_bytes() else { return false };
    matches!(last, b'e' | b'i' | b's' | b'y')
        || matches!(
            &[before, last],
            b"al" | b"ed" | b"er" | b"ic" | b"ll" | b"ng" | b"nt" | b"on" | b"or" | b"sm" | b"ul"
        )
}

fn is_consonant(byte: u8) -> bool {
    byte.is_ascii_lowercase() && !b"aeiouy".contains(&byte)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn terms(text: &str) -> String {
        let mut terms = Vec::new();
        analyze(text, |_, term, _| terms.push(term.to_owned()));
        terms.join(" ")
    }

    #[test]
    fn splits_folds_and_stems() {
        for (text, expected) in [
            ("Reconciling the ledgers", "reconcil ledger"),
            ("lintbot's LintBot", "lintbot lintbot lint bot"),
            ("parseHTMLPage snake_case node.js", "parsehtmlpag pars html page snake case node js"),
            ("PDFs APIs aws s3 k8s dotnet8", "pdf api aws s3 k8s dotnet8 dotnet 8"),
            ("C++ c# C F#", "cpp csharp c fsharp"),
            (".NET ASP.NET example.net", "dotnet asp dotnet exampl net"),
            ("added adding adds", "add add add"),
            ("Café cafe\u{301} Straße ＰＤＦ", "cafe cafe strass pdf"),
            ("写周报 用C++写", "写周 周报 用 cpp 写"),
            ("ガイド ｶﾞｲﾄﾞ", "ガイ イド ガイ イド"),
            ("Сверка банковских, сверку банковской", "сверк банковск сверк банковск"),
            ("हिन्दी ΕΛΛΆΔΑ", "हिन्दी ελλάδα"),
        ] {
            assert_eq!(terms(text), expected, "{text}");
        }
    }

    #[test]
    fn a_word_without_a_suffix_is_its_own_stem() {
        let letters = || 'a'..='z';
        let endings = letters().flat_map(|a| letters().flat_map(move |b| letters().map(move |c| format!("{a}{b}{c}"))));
        for word in
            endings.flat_map(|ending| ["", "organis", "relationa", "cooperat"].map(|start| [start, &ending].concat()))
        {
            assert!(may_have_suffix(&word) || Stemmer::create(Algorithm::English).stem(&word) == word, "{word}");
        }
    }

    #[test]
    fn a_written_form_ignores_inflection_only() {
        let form = |word: &str| terms(word) + &written_suffix(word, &terms(word)).unwrap();
        assert_eq!(["Excel", "excellence", "excelling"].map(form), ["excel=", "excel=lence", "excel="]);
        assert_eq!(["commits", "committed", "queries", "query"].map(form), ["commit=", "commit=", "queri=", "queri="]);
    }

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn any_text_gives_terms_without_spaces(text in "(\\PC|[ -~]){0,60}") {
            analyze(&text, |offset, term, _| {
                assert!(text.is_char_boundary(offset));
                assert!(!term.is_empty() && !term.contains(char::is_whitespace), "{term:?}");
            });
        }

        #[test]
        fn composed_and_decomposed_text_agree(text in "[a-zé-ëñöüがぎパ한글 ]{0,30}") {
            prop_assert_eq!(terms(&text), terms(&text.nfd().collect::<String>()));
        }
    }
}
