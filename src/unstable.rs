//! Entry points for the generators in this repository. Nothing here is a promise.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::Result;
use crate::catalog::{Catalog, Scan, Source};
use crate::index::searchable;
use crate::text::analyze;

/// For each term of the skills in `folder`, how many hold it in the name or description, and how many
/// anywhere. The empty term counts the skills.
pub fn word_counts(folder: &Path) -> Result<BTreeMap<String, [u32; 2]>> {
    let mut counts = BTreeMap::<String, [u32; 2]>::new();
    for skill in Catalog::read(Scan::new(&[Source::new(folder)])?, Vec::new(), &|| ())?.skills {
        let texts = searchable(&skill);
        for (column, fields) in [&texts[..2], &texts[..]].into_iter().enumerate() {
            let mut terms = BTreeSet::from([String::new()]);
            for text in fields {
                analyze(text, |_, term, _| _ = terms.insert(term.to_owned()));
            }
            terms.into_iter().for_each(|term| counts.entry(term).or_default()[column] += 1);
        }
    }
    Ok(counts)
}
