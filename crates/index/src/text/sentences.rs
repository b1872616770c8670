//! Lines, and sentence boundaries in Markdown. Unicode's own rules break at every wrapped line and inside paths.

use std::ops::Range;

/// How far from a link its sentence is followed, in bytes each way.
const REACH: usize = 240;

/// The sentences of `text`, which together are all of it.
#[inline]
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let mut end = start + 1;
        while end < text.len() && (text.as_bytes()[end - 1].is_ascii_graphic() || !is_boundary(text, end)) {
            end += 1;
        }
        text.get(std::mem::replace(&mut start, end)..end)
    })
}

/// The range of the sentence, list item or table row that holds `span`.
pub fn sentence_around(text: &str, span: Range<usize>) -> Range<usize> {
    let earliest = text.floor_char_boundary(span.start.saturating_sub(REACH));
    let latest = text.ceil_char_boundary(span.end + REACH);
    let start = (earliest..=span.start).rev().find(|&at| is_boundary(text, at));
    let end = (span.end..latest).find(|&at| is_boundary(text, at));
    start.unwrap_or(earliest)..end.unwrap_or(latest)
}

/// The number of the line that holds the byte at `offset`, from one.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

#[inline]
fn is_boundary(text: &str, at: usize) -> bool {
    let (before, after) = text.as_bytes().split_at(at);
    match before {
        [.., b'.', _, b'.', b' '] => false, // e.g. and i.e.
        [.., b'.' | b'!' | b'?', b' ' | b'\n'] | [.., b'\n', b'\n'] => true,
        [.., b'.' | b'!' | b'?', 0xC2, 0xA0] => true, // a no-break space
        [line @ .., b'\n'] => {
            let is_heading = line.iter().rev().take(REACH).take_while(|&&byte| byte != b'\n').last() == Some(&b'#');
            is_heading || starts_block(after)
        }
        [.., 0x82 | 0x81 | 0x9F] => ["。", "！", "？"].iter().any(|stop| before.ends_with(stop.as_bytes())),
        _ => false,
    }
}

fn starts_block(line: &[u8]) -> bool {
    let indent = line.iter().take_while(|&&byte| byte == b' ').count();
    matches!(
        line[indent..],
        [b'-' | b'*' | b'+', b' ', ..] | [b'#' | b'|' | b'>' | b'\n', ..] | [b'0'..=b'9', b'.', ..] | [b'`', b'`', ..]
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_spans_wrapped_lines_and_stops_at_blocks() {
        let text = "# Title\nRead ../a/SKILL.md\nfirst, e.g. now. Then go.\n- one\n- 二。三";
        let expected = ["# Title\n", "Read ../a/SKILL.md\nfirst, e.g. now. ", "Then go.\n", "- one\n", "- 二。", "三"];
        assert_eq!(sentences(text).collect::<Vec<_>>(), expected);
        assert_eq!(&text[sentence_around(text, 13..26)], expected[1]);
        assert_eq!(sentences("One.\u{A0}Two").collect::<Vec<_>>(), ["One.\u{A0}", "Two"]);
    }
}
