//! Takes apart the text of Claude Code's listings. An entry is `- name: description` or
//! `- folder (name): description`, with or without the description, which can span lines.

use asf_core::text::one_line;

/// How the entry of a subagent type ends.
const TOOLS: &str = " (Tools: ";

/// Together the parts are the whole listing.
#[derive(Debug, PartialEq)]
pub struct Part<'a> {
    /// With its line end.
    pub text: &'a str,
    /// The name, if this is the entry of a skill that asf knows.
    pub name: Option<&'a str>,
}

impl Part<'_> {
    /// Empty if the entry is a name alone.
    pub fn description(&self) -> &str {
        self.text.split_once(": ").map_or("", |(_, description)| description.trim_end())
    }

    /// The list of tools that ends the entry of a subagent type.
    pub fn tools(&self) -> &str {
        let last_line = self.text.trim_end().lines().last().unwrap_or_default();
        last_line.rfind(TOOLS).filter(|_| last_line.ends_with(')')).map_or("", |at| &last_line[at..])
    }
}

/// `indexed` gives the description of each skill that asf knows.
pub fn parts<'a, 'i>(listing: &'a str, indexed: impl Fn(&str) -> Option<&'i str>) -> Vec<Part<'a>> {
    let (mut parts, mut end): (Vec<Part<'a>>, _) = (Vec::new(), 0);
    for line in listing.split_inclusive('\n') {
        end += line.len();
        let head =
            line.trim_end().strip_prefix("- ").map(|entry| entry.split_once(": ").map_or(entry, |(head, _)| head));
        let name = head.map(|head| head.split_once(" (").map_or(head, |(folder, _)| folder));
        // A line of a description may look like an entry, and only its place in that description tells.
        let continues = |open: &&mut Part<'a>| {
            let Some(description) = open.name.and_then(&indexed).filter(|_| open.tools().is_empty()) else {
                return false;
            };
            name.is_none_or(|name| {
                name.contains(' ') && indexed(name).is_none()
                    || description.contains(one_line(line).trim_end_matches('…'))
            })
        };
        match parts.last_mut().filter(continues) {
            Some(open) => open.text = &listing[end - line.len() - open.text.len()..end],
            None => parts.push(Part { text: line, name: name.filter(|name| indexed(name).is_some()) }),
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn indexed(name: &str) -> Option<&'static str> {
        let all = [("pdf", "Reads PDFs. Also: - forms: fills them"), ("a", "First"), ("b", "Second")];
        all.into_iter().find(|(id, _)| *id == name).map(|(_, description)| description)
    }

    #[test]
    fn only_indexed_entries_have_names() {
        let listing =
            "Skills:\n- pdf: Reads PDFs.\nAlso:\n- forms: fills them\n- review: Bundled.\nToo\n- a (Alpha): First\n- b";
        let parts = parts(listing, indexed);
        let entries: Vec<_> = parts.iter().filter_map(|part| Some((part.name?, part.description()))).collect();
        assert_eq!(entries, [("pdf", "Reads PDFs.\nAlso:\n- forms: fills them"), ("a", "First"), ("b", "")]);
        assert_eq!(parts.iter().map(|part| part.text).collect::<String>(), listing);
    }

    #[test]
    fn the_entry_of_a_subagent_type_ends_with_its_tools() {
        let parts = parts("- a: First\nof two (Tools: Read)\n\nWhen you launch several", indexed);
        assert_eq!((parts.len(), parts[0].tools()), (3, " (Tools: Read)"));
    }

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn a_foreign_entry_stays_apart_whatever_precedes_it(before in "(- |pdf|a|b|: | \\(|\\)|\n|…|é| ){0,40}") {
            let listing = format!("- b\n{before}\n- review: Bundled.");
            prop_assert_eq!(parts(&listing, indexed).pop(), Some(Part { text: "- review: Bundled.", name: None }));
        }
    }
}
