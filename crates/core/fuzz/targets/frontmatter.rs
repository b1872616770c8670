//! Any bytes as a SKILL.md and as a note: they are read, and what may be shown of them stays on one line.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for text in asf_core::unstable::read_markdown(bytes) {
        assert!(!text.contains(char::is_control), "{text:?}");
    }
});
