//! The names of upstream tools. Hosts remember permissions by name, so a name depends on its own server
//! and tool alone, and never passes to another tool when the settings change.

const SEPARATOR: &str = "__";
/// Providers allow 64 characters, of which a host takes ten for `mcp__asf__`.
const MAX_CHARS: usize = 54;
const MAX_SERVER_CHARS: usize = 20;
const CHECKSUM_CHARS: usize = "-00000000".len();

/// What the names of a server's tools start with. No prefix starts another.
pub fn prefix(server: &str) -> String {
    let is_plain = server.starts_with(|c: char| c.is_ascii_alphabetic()) && !server.ends_with('_');
    if is_plain && !server.contains(SEPARATOR) && fits(server, MAX_SERVER_CHARS) {
        return format!("{server}{SEPARATOR}");
    }
    let words = server.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let legible = words.collect::<Vec<_>>().join("-");
    let lead = if legible.starts_with(|c: char| c.is_ascii_alphabetic()) { "" } else { "s" };
    format!("{}{SEPARATOR}", with_checksum(&format!("{lead}{legible}"), server, MAX_SERVER_CHARS))
}

/// `server__tool`, made legal for every provider.
pub fn qualified(prefix: &str, tool: &str) -> String {
    let room = MAX_CHARS - prefix.len();
    if fits(tool, room) {
        return format!("{prefix}{tool}");
    }
    format!("{prefix}{}", with_checksum(&tool.replace(|c| !is_legal(c), "_"), tool, room))
}

fn is_legal(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

fn fits(name: &str, room: usize) -> bool {
    name.len() <= room && name.chars().all(is_legal)
}

fn with_checksum(legible: &str, original: &str, room: usize) -> String {
    format!("{legible:.*}-{:08x}", room - CHECKSUM_CHARS, crc32fast::hash(original.as_bytes()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn names_are_legal_and_distinct(a in ("[a1_. é]{0,24}", "[a_./é]{0,60}"), b in ("[a_]{0,3}", "[a_.]{0,3}")) {
            let name = |(server, tool): &(String, String)| qualified(&prefix(server), tool);
            prop_assert!(fits(&name(&a), MAX_CHARS) && name(&a).starts_with(|c: char| c.is_ascii_alphabetic()));
            prop_assert_eq!(name(&a) == name(&b), a == b);
            prop_assert_eq!(name(&a).starts_with(&prefix(&b.0)), a.0 == b.0);
        }
    }
}
