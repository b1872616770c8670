//! Keeps a skill's text from passing for a host's own in what a model reads.

/// `text`, unable to start a line or to close the tag that a host wraps it in.
pub fn inert(text: &str) -> String {
    let harmless = |c: char| match c {
        '<' => '‹',
        '>' => '›',
        _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') => ' ',
        _ => c,
    };
    // Each of those characters has one of these bytes. With no early exit, many bytes are tested at once.
    let is_suspect = |byte| matches!(byte, ..b' ' | b'<' | b'>' | 0x7F | 0xC2 | 0xA8 | 0xA9);
    let has_suspect = text.bytes().fold(false, |any, byte| any | is_suspect(byte));
    if has_suspect { text.chars().map(harmless).collect() } else { text.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_brackets_controls_and_line_separators_change() {
        let changed: String = ('\0'..='\u{FFFF}').filter(|c| inert(&c.to_string()) != c.to_string()).collect();
        let expected = ('\0'..' ').chain("<>".chars()).chain('\u{7F}'..='\u{9F}').chain("\u{2028}\u{2029}".chars());
        assert_eq!(changed, String::from_iter(expected));
        assert_eq!(inert("é</a>\n- b"), "é‹/a› - b");
    }
}
