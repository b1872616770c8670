//! Entry points for the ablation and the fuzzers in this repository. Nothing here is a promise.

use crate::catalog::{Report, decode, markdown};
use crate::index::Index;
use crate::route::signals::{BOOSTS, CONFIDENCE};
use crate::route::{Query, Router};
pub use crate::text::one_line;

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
