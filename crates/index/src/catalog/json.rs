//! Parses JSON as people and JavaScript programs write it.

use std::borrow::Cow;

use jsonc_parser::ParseOptions;
use serde_json::Value;

const MAX_OBJECTS: usize = 1_000_000;
const MAX_VALUES: usize = 10_000_000;
/// Past this many brackets and commas, a text needs [`MIN_BYTES_PER_MARK`] bytes for each of them.
const FREE_MARKS: usize = 200_000;
/// A list of the smallest manifests has over five.
const MIN_BYTES_PER_MARK: usize = 3;

const LENIENT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_single_quoted_strings: true,
    allow_loose_object_property_names: true,
    allow_missing_commas: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// JSON with comments, trailing commas, byte order marks and lone surrogates. The error names the line.
pub fn parse_lenient(text: &str) -> Result<Value, String> {
    let text = replace_lone_surrogates(text.trim_start_matches('\u{FEFF}'));
    serde_json::from_str(&text)
        .or_else(|_| jsonc_parser::parse_to_serde_value(&text, &LENIENT))
        .map_err(|error| error.to_string())
}

/// One line of JSON Lines, which may end in a comma. A blank line or a comment is null.
pub fn parse_line(line: &str) -> Result<Value, String> {
    parse_lenient(line.trim_end().trim_end_matches(','))
}

/// Replaces each escape of half a surrogate pair, such as `\ud83d`, with `\ufffd`. Offsets stay the same.
///
/// JavaScript writes these when it cuts a string inside an emoji, and reads them back. Rust's parsers refuse them.
pub fn replace_lone_surrogates(json: &str) -> Cow<'_, str> {
    const ESCAPE_BYTES: usize = r"\ufffd".len();
    let code_unit = |at: usize| u16::from_str_radix(json.get(at..at + ESCAPE_BYTES)?.strip_prefix(r"\u")?, 16).ok();
    let mut replaced = Cow::Borrowed(json);
    let mut next_escape = 0;
    for (at, _) in json.match_indices('\\') {
        if at < next_escape {
            continue;
        }
        next_escape = at + 2;
        match (code_unit(at), code_unit(at + ESCAPE_BYTES)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => next_escape = at + 2 * ESCAPE_BYTES,
            (Some(0xD800..=0xDFFF), _) => replaced.to_mut().replace_range(at..at + ESCAPE_BYTES, r"\ufffd"),
            _ => {}
        }
    }
    replaced
}

/// Refuses, without parsing it, a text that would take too much memory: `[]` takes hundreds of bytes once parsed.
pub fn check_size(text: &str) -> Result<(), String> {
    let [objects, arrays, commas] = [b'{', b'[', b','].map(|mark| memchr::memchr_iter(mark, text.as_bytes()).count());
    let marks = 2 * (objects + arrays) + commas;
    if objects > MAX_OBJECTS || arrays + commas > MAX_VALUES {
        Err(format!("over {MAX_OBJECTS} objects or {MAX_VALUES} values"))
    } else if marks > FREE_MARKS && marks * MIN_BYTES_PER_MARK > text.len() {
        Err(format!("over {FREE_MARKS} brackets and commas with little between them"))
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_half_a_pair_is_replaced() {
        let text = parse_lenient(r#""\ud83d \\ud83d \ud83d\ude00 \uDE00\ud83d\ud83d\ude00\n周""#).unwrap();
        assert_eq!(text, "\u{FFFD} \\ud83d 😀 \u{FFFD}\u{FFFD}😀\n周");
        assert_eq!(replace_lone_surrogates(r"\u周周 \ud8 \"), r"\u周周 \ud8 \");
    }
}
