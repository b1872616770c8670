//! Entry points for the generators, benchmarks and fuzzers in this repository. Nothing here is a promise.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::Result;
use crate::catalog::{Catalog, Report, Scan, Source, decode, markdown};
use crate::index::{Index, searchable};
use crate::route::signals::{BOOSTS, CONFIDENCE};
use crate::route::{Query, Router};
pub use crate::text::one_line;
use crate::text::{analyze, background, is_unspaced};

/// A skill with this many terms of an unspaced script counts as written in one.
const UNSPACED_TERMS: usize = 50;

/// For each term of the skills in `folder`, how many hold it in the name or description, and how many
/// anywhere; and under two keys of their own, how many skills there are.
pub fn word_counts(folder: &Path) -> Result<BTreeMap<String, [u32; 2]>> {
    let mut counts = BTreeMap::<String, [u32; 2]>::new();
    for skill in read(folder)?.skills {
        let texts = searchable(&skill);
        for (column, fields) in [&texts[..2], &texts[..]].into_iter().enumerate() {
            let mut terms = BTreeSet::from([background::ALL_SKILLS.to_owned()]);
            for text in fields {
                analyze(text, |_, term, _| _ = terms.insert(term.to_owned()));
            }
            if terms.iter().filter(|term| term.starts_with(is_unspaced)).count() >= UNSPACED_TERMS {
                terms.insert(background::UNSPACED_SKILLS.to_owned());
            }
            terms.into_iter().for_each(|term| counts.entry(term).or_default()[column] += 1);
        }
    }
    Ok(counts)
}

/// The answer as `asf query --json` gives it. Each ranked skill also has the values of its `boosts` and `signals`, in
/// the order of their tables.
pub fn answer_with_signals(router: &Router, query: Query<'_>) -> serde_json::Value {
    let answer = router.find(query.explained());
    let mut json = serde_json::json!(answer);
    for (rank, evidence) in answer.explanation.iter().flat_map(|explanation| &explanation.evidence).enumerate() {
        for (key, table) in [("boosts", BOOSTS), ("signals", CONFIDENCE)] {
            json["ranking"][rank][key] = table.iter().map(|signal| signal.2(evidence)).collect();
        }
    }
    json
}

/// The name, description and body that the index holds for each skill, so that a peer can index the same.
pub fn searchable_texts(folder: &Path) -> Result<Vec<[String; 3]>> {
    let texts = |skill| {
        let [name, description, labels, parameters, body, ..] = searchable(skill);
        [name.into_owned(), [description, labels, parameters].concat(), body.into_owned()]
    };
    Ok(read(folder)?.skills.iter().map(texts).collect())
}

/// The names, descriptions and links that these bytes give as a SKILL.md and as a note.
pub fn read_markdown(bytes: &[u8]) -> Vec<String> {
    let (text, mut report) = (decode::decode(bytes).text, Report::default());
    let skill = markdown::read_skill("skill/SKILL.md".as_ref(), &text, &mut report);
    let note = markdown::read_note("note.md".as_ref(), &text, &mut report).skill;
    let mut texts = Vec::new();
    for skill in [skill, note] {
        texts.extend(skill.names().map(str::to_owned));
        texts.extend(skill.relations().flat_map(|link| [link.target, link.sentence]));
        texts.push(skill.manifest.description);
    }
    texts
}

/// An index as the hook opens it, without the checksum.
pub fn unverified_index(bytes: Vec<u8>) -> Option<Index> {
    Index::unverified(bytes).ok()
}

fn read(folder: &Path) -> Result<Catalog> {
    Catalog::read(Scan::new(&[Source::new(folder)])?, Vec::new(), &|| ())
}
