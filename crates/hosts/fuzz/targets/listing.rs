//! Any text as Claude Code's listing: its parts are all of it, and an entry that asf has not indexed stays apart.

#![no_main]

// Included by path, since the module is private to its crate.
#[path = "../../src/claude/trim.rs"]
mod trim;

const FOREIGN: &str = "- review: Bundled.";

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (description, listing) = input.split_once('\0').unwrap_or(("Reads PDFs.", input));
    let (description, listing) = (asf_core::text::one_line(description), format!("{listing}\n{FOREIGN}"));
    let indexed = [("pdf", description.as_str()), ("a b", "First"), ("p:x", "")];
    let parts = trim::parts(&listing, |name| indexed.iter().find(|(id, _)| *id == name).map(|(_, text)| *text));
    assert_eq!(parts.iter().map(|part| part.text).collect::<String>(), listing);
    assert!(parts.iter().all(|part| part.text.contains(part.description()) && part.text.contains(part.tools())));
    assert!(description.contains(FOREIGN) || parts.last().is_some_and(|part| part.text == FOREIGN));
});
