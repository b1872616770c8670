//! Cuts entries out of the text of Claude Code's skill listing. An entry is `- name: description` or
//! `- folder (name): description`, with or without the description, which can span lines.

use asf_core::text::one_line;
use foldhash::HashMap;

/// `listing` without the descriptions, or the entries, of the skills that `indexed` describes.
pub fn without(listing: &str, indexed: &HashMap<&str, &str>, keeps_names: bool) -> Option<String> {
    let (mut kept, mut has_trimmed) = (String::new(), false);
    // The description of the entry that is being dropped.
    let mut dropping: Option<&str> = None;
    for line in listing.lines() {
        let name = line.strip_prefix("- ").map(|entry| entry.split_once(": ").map_or(entry, |(name, _)| name));
        let id = name.map(|name| name.split_once(" (").map_or(name, |(folder, _)| folder));
        // A line of a description may look like an entry, and only its place in that description tells.
        let continues = |description: &str| {
            id.is_none_or(|id| {
                id.contains(' ') && !indexed.contains_key(id)
                    || description.contains(one_line(line).trim_end_matches('…'))
            })
        };
        if dropping.is_some_and(continues) {
            continue;
        }
        dropping = id.and_then(|id| indexed.get(id).copied());
        has_trimmed |= dropping.is_some();
        match (dropping, id) {
            (Some(_), Some(id)) if keeps_names => kept.extend(["- ", id, "\n"]),
            (Some(_), _) => {}
            (None, _) => kept.extend([line, "\n"]),
        }
    }
    has_trimmed.then_some(kept)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const LISTING: &str = "Skills:\n\n- pdf: Reads PDFs.\nAlso:\n- forms: fills them\n- review: Bundled.\nKept too\n- a (Alpha): First\n- b";

    fn indexed() -> HashMap<&'static str, &'static str> {
        [("pdf", "Reads PDFs. Also: - forms: fills them"), ("a", "First"), ("b", "Second")].into_iter().collect()
    }

    #[test]
    fn only_indexed_entries_are_trimmed() {
        let trim = |keeps_names| without(LISTING, &indexed(), keeps_names).unwrap();
        assert_eq!(trim(true), "Skills:\n\n- pdf\n- review: Bundled.\nKept too\n- a\n- b\n");
        assert_eq!(trim(false), "Skills:\n\n- review: Bundled.\nKept too\n");
        assert_eq!(without("- review: Bundled.", &indexed(), true), None);
    }

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn a_foreign_entry_survives_whatever_precedes_it(before in "(- |pdf|a|b|: | \\(|\\)|\n|…|é| ){0,40}", keeps_names: bool) {
            let listing = format!("- b\n{before}\n- review: Bundled.");
            prop_assert!(without(&listing, &indexed(), keeps_names).unwrap().ends_with("- review: Bundled.\n"));
        }
    }
}
