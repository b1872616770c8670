//! Any bytes as a SKILL.md and as a note: they are indexed and routed, and their text stays on one line.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(index) = asf::unstable::index_markdown(bytes) else { return };
    assert!(!index.is_empty());
    let answer = asf::Router::new(index).find(&*format!("`note` `skill` {}", String::from_utf8_lossy(bytes)));
    let entries = answer.bundle.iter().flat_map(|entry| [&entry.id, &entry.description]);
    for text in entries.chain(&answer.warnings) {
        assert!(!text.contains(char::is_control), "{text:?}");
    }
});
