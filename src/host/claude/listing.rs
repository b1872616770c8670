//! Trims Claude Code's skill listing. An entry is `- name: description` or `- folder (name): description`,
//! with or without the description, which can span lines.

use foldhash::HashMap;

use crate::host::Call;
use crate::host::install::{FEW_SKILLS, Listing};
use crate::store::Routing;
use crate::text::one_line;

/// The trimmed listing of the event, if there is anything to trim.
pub fn trim(call: &Call<'_>, routing: &Routing) -> Option<String> {
    let indexed: HashMap<&str, &str> = routing.hosts_skills().map(|skill| (skill.id, skill.card.description)).collect();
    let keeps_names = match call.event.listing {
        Listing::Full => return None,
        Listing::Auto if indexed.len() <= FEW_SKILLS => return None,
        Listing::Auto | Listing::Names => true,
        Listing::None => false,
    };
    let trimmed = without(&call.event.text, &indexed, keeps_names)?;
    Some(format!(
        "{}\n\nSome skills are {}. {}",
        trimmed.trim_end(),
        if keeps_names { "listed by name alone" } else { "not listed" },
        call.how_to_search()
    ))
}

/// `listing` without the descriptions, or the entries, of the skills that `indexed` describes.
fn without(listing: &str, indexed: &HashMap<&str, &str>, keeps_names: bool) -> Option<String> {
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
