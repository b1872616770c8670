//! Takes apart an `<available_skills>` block, the listing that the Agent Skills specification suggests.

use std::ops::Range;

use crate::hint::listed_id;

const OPENING: &str = "<available_skills>\n";
const CLOSING: &str = "</available_skills>";
/// How a host with a budget starts its line of bare names, and what follows the last of them if some are left out.
pub const BARE_NAMES: &str = "Additional skills available (invoke by name): ";
const MORE: &str = "... and ";

#[derive(Debug, Default, PartialEq)]
pub struct Block<'a> {
    pub entries: Vec<Entry<'a>>,
    pub bare_names: Vec<&'a str>,
    /// How many skills the host has left out.
    pub unlisted: usize,
}

#[derive(Debug, PartialEq)]
pub struct Entry<'a> {
    /// All of it, with its line end.
    pub text: &'a str,
    pub name: String,
    pub description: &'a str,
    pub location: String,
}

/// The host's block, and where its inside lies.
pub fn find(text: &str) -> Option<(Block<'_>, Range<usize>)> {
    insides(text).find_map(|range| Some((parse(&text[range.clone()])?, range)))
}

/// Where the inside may lie, the likeliest first. The host's block ends last, since a project's instructions may hold
/// another. It need not start last, since a description may quote the tag.
fn insides(text: &str) -> impl Iterator<Item = Range<usize>> {
    let end = text.rfind(CLOSING).unwrap_or_default();
    text[..end].rmatch_indices(OPENING).map(move |(at, _)| at + OPENING.len()..end)
}

/// `text` with `inside` at the `range` that [`find`] gave, and `note` after the block.
pub fn replace(text: &str, range: Range<usize>, inside: &str, note: &str) -> String {
    format!("{}{inside}{CLOSING}\n{note}{}", &text[..range.start], &text[range.end + CLOSING.len()..])
}

/// None unless every part of `inside` is understood.
fn parse(mut inside: &str) -> Option<Block<'_>> {
    let mut block = Block::default();
    while let Some(entry) = entry(inside) {
        inside = &inside[entry.text.len()..];
        block.entries.push(entry);
    }
    if let Some(line) = inside.trim().strip_prefix(BARE_NAMES).filter(|line| !line.contains('\n')) {
        let (names, more) = line.rsplit_once(MORE).unwrap_or((line, "0 more"));
        block.unlisted = more.strip_suffix(" more")?.parse().ok()?;
        block.bare_names = names.split(", ").filter(|name| !name.is_empty()).collect();
        inside = "";
    }
    inside.trim().is_empty().then_some(block)
}

/// The names that the block in `text` describes, as the host or asf wrote it.
pub fn described(text: &str) -> impl Iterator<Item = &str> {
    insides(text).next().map_or("", |range| &text[range]).lines().filter_map(|line| {
        let of_host = line.trim().strip_prefix("<name>").and_then(|rest| rest.strip_suffix("</name>"));
        of_host.or_else(|| listed_id(line).filter(|_| line.contains(": ")))
    })
}

fn entry(text: &str) -> Option<Entry<'_>> {
    let (name, rest) = after(after(text, "<skill>")?, "<name>")?.split_once("</name>")?;
    let rest = after(rest, "<description>")?;
    // A host may not escape a description, so only what follows shows where it ends.
    rest.match_indices("</description>").find_map(|(at, end)| {
        let (location, tail) = after(&rest[at + end.len()..], "<location>")?.split_once("</location>")?;
        let next = after(tail, "</skill>\n")?;
        let is_quoted = after(next, CLOSING).is_some() && rest[..at].contains(OPENING);
        let text = (!is_quoted).then_some(&text[..text.len() - next.len()])?;
        Some(Entry { text, name: unescape(name), description: &rest[..at], location: unescape(location) })
    })
}

fn after<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    text.trim_start().strip_prefix(tag)
}

fn unescape(text: &str) -> String {
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&#39;", "'"), ("&amp;", "&")];
    entities.iter().fold(text.to_owned(), |text, (entity, character)| text.replace(entity, character))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn skill(name: &str, description: &str) -> String {
        format!(
            "<skill>\n<name>{name}</name>\n<description>{description}</description>\n<location>x</location>\n</skill>\n"
        )
    }

    #[test]
    fn the_last_block_is_the_hosts_and_its_bare_names_count() {
        let inside = format!("{}{BARE_NAMES}b, c... and 19 more\n", skill("r&amp;d", "Ends </description>\nlater"));
        let text = format!("{OPENING}{}{CLOSING}\nRules.\n{OPENING}{inside}{CLOSING}\nEnd.", skill("theirs", "D"));
        let block = find(&text).unwrap().0;
        let entries: Vec<_> = block.entries.iter().map(|entry| (&*entry.name, entry.description)).collect();
        assert_eq!(entries, [("r&d", "Ends </description>\nlater")]);
        assert_eq!((block.bare_names, block.unlisted), (vec!["b", "c"], 19));
    }

    #[test]
    fn a_block_of_another_shape_is_not_understood() {
        assert_eq!(parse(&format!("{}- b: Second\n", skill("a", "First"))), None);
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_description_never_swallows_the_next_entry(odd in "(</?(skill|name|description)>|\n|é| |&){0,12}") {
            let inside = skill("a", &odd) + &skill("b", "Second");
            let texts: Vec<&str> = parse(&inside).unwrap().entries.iter().map(|entry| entry.text).collect();
            prop_assert_eq!(texts, [skill("a", &odd), skill("b", "Second")]);
        }
    }
}
