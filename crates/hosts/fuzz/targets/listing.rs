//! Any text as Claude Code's listing: trimming invents no line, and an entry that asf has not indexed survives.

#![no_main]

// Included by path, since the module is private to its crate.
#[path = "../../src/claude/trim.rs"]
mod trim;

use asf_core::text;

const FOREIGN: &str = "- review: Bundled.";

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (description, listing) = input.split_once('\0').unwrap_or(("Reads PDFs.", input));
    let (description, listing) = (text::one_line(description), format!("{listing}\n{FOREIGN}"));
    let indexed = [("pdf", description.as_str()), ("a b", "First"), ("p:x", "")].into_iter().collect();
    for keeps_names in [true, false] {
        let Some(trimmed) = trim::without(&listing, &indexed, keeps_names) else { continue };
        assert!(description.contains(FOREIGN) || trimmed.ends_with(&format!("{FOREIGN}\n")));
        let mut lines = listing.lines();
        assert!(trimmed.lines().all(|kept| lines.any(|line| line.starts_with(kept))));
    }
});
