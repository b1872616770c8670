//! Lays a catalog out as the bytes of an index.

use std::collections::BTreeMap;

use petgraph::visit::EdgeRef;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use zerocopy::IntoBytes;
use zerocopy::little_endian::U64;

use super::count::Shard;
use super::dictionary::is_word;
use super::format::{
    CARD_FIELDS, FORMAT_VERSION, Facts, Header, MAGIC, MAX_SKILLS, SECTIONS, StoredEdge, StoredSubject,
};
use super::invert::{Inversion, summaries};
use super::reader::Index;
use super::searchable::PHRASE_PREFIX;
use super::table;
use crate::catalog::{Catalog, Graph, Port, Relation, Skill, Source};
use crate::error::{Error, Result};
use crate::text::{ANALYZER_VERSION, Key, Subject, encode_word_table, estimate_tokens, name_key, phrase_table};

/// What an index remembers of its making.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Meta {
    pub sources: Vec<Source>,
    /// The scan's fingerprint, to tell whether the sources have changed since.
    pub fingerprint: u32,
}

/// The same catalog gives the same bytes, whatever the number of threads.
pub fn compile(catalog: Catalog, fingerprint: u32) -> Result<Index> {
    let Catalog { sources, mut skills, report } = catalog;
    if skills.len() > MAX_SKILLS {
        return Err(Error::TooLarge("over 1,048,576 skills"));
    }
    let graph = Graph::build(&mut skills);
    let share = skills.len().div_ceil(rayon::current_num_threads()).max(1);
    let shares = skills.par_chunks(share).zip(graph.anchors.par_chunks(share));
    let shards: Vec<Shard> = shares.map(|(skills, anchors)| Shard::count(skills, anchors)).collect();
    let inversion = Inversion::new(&shards);
    let mut postings = inversion.postings();
    if u32::try_from(postings.len()).is_err() {
        return Err(Error::TooLarge("over 16 GiB of postings"));
    }
    let (words, (summary_terms, masses)) =
        rayon::join(|| words(&inversion), || (summary_terms(&inversion, &postings), inversion.masses(&postings)));
    let mut facts: Vec<Facts> = skills.iter().zip(masses).map(facts).collect();
    for (from, _) in graph.dangling.iter().filter(|(_, link)| link.relation != Relation::DependsOn) {
        facts[*from].flags |= Facts::HAS_OUTSIDE_LINKS;
    }
    postings.iter_mut().for_each(|word| *word = word.to_le());
    let subjects: Vec<_> = skills.iter().map(|skill| StoredSubject::new(Subject::of(skill.id()))).collect();
    let bytes = assemble([
        &to_json(&Meta { sources, fingerprint }),
        &names(&skills),
        &words,
        postings.as_bytes(),
        facts.as_bytes(),
        &table::encode(skills.iter().map(Skill::id))?,
        &table::encode(edges(&graph).iter().map(|edges| edges.as_bytes()))?,
        &table::encode(cards(&skills, &graph).as_flattened())?,
        &table::encode(skills.into_par_iter().map(details).collect::<Vec<_>>())?,
        &to_json(&report),
        subjects.as_bytes(),
        &summary_terms,
    ]);
    Ok(Index::unverified(bytes).expect("a compiled index has a valid layout"))
}

fn assemble(sections: [&[u8]; SECTIONS]) -> Vec<u8> {
    let mut size = size_of::<Header>() + size_of::<[U64; SECTIONS]>();
    let ends = sections.map(|section| {
        size += section.len();
        U64::new(size as u64)
    });
    let body = [&[ends.as_bytes()][..], &sections].concat();
    let mut checksum = crc32fast::Hasher::new();
    body.iter().for_each(|part| checksum.update(part));
    let header = Header {
        magic: MAGIC,
        format: FORMAT_VERSION.into(),
        analyzer: ANALYZER_VERSION.into(),
        checksum: checksum.finalize().into(),
    };
    [&[header.as_bytes()][..], &body].concat().concat()
}

fn words(inversion: &Inversion<'_>) -> Vec<u8> {
    let words = inversion.lists().filter(|&(term, _)| is_word(term)).map(|(word, start)| (word, start as u64));
    fst::Map::from_iter(words).expect("terms are sorted and distinct").into_fst().into_inner()
}

fn summary_terms(inversion: &Inversion<'_>, postings: &[u32]) -> Vec<u8> {
    let mut entries = Vec::new();
    for (term, start) in inversion.lists().filter(|&(_, start)| summaries(postings, start) > 0) {
        match term.strip_prefix(PHRASE_PREFIX) {
            Some(phrase) => entries.extend(phrase_table::entries(Key::of(PHRASE_PREFIX), phrase, start as u32)),
            None => entries.push((Key::of(term), start as u32)),
        }
    }
    encode_word_table(entries)
}

fn facts((skill, masses): (&Skill, [f32; 2])) -> Facts {
    let flag = |flag: u8, is_set: bool| if is_set { flag } else { 0 };
    let manifest = &skill.manifest;
    let schema = manifest.input_schema.as_ref().map_or_else(|| to_json(&manifest.capability.inputs), to_json);
    Facts {
        masses: masses.map(|mass| ((mass * 100.0).round() as u16).into()),
        schema_tokens: u16::try_from(estimate_tokens(&String::from_utf8_lossy(&schema))).unwrap_or(u16::MAX).into(),
        flags: flag(Facts::MANUAL_ONLY, manifest.manual_only)
            | flag(Facts::LACKS_A_KEY, skill.lacks_a_key)
            | flag(Facts::CAN_TAG_ALONG, skill.can_tag_along())
            | flag(Facts::HAS_PATHS, !manifest.paths.is_empty())
            | flag(Facts::LACKS_WHEN_TO_USE, manifest.when_to_use.is_none())
            | flag(Facts::HAS_BODY, !skill.body.trim().is_empty()),
    }
}

/// An id outranks an alias, and an alias that several skills share names none of them.
fn names(skills: &[Skill]) -> Vec<u8> {
    let mut owners = BTreeMap::new();
    for (number, skill) in (0..).zip(skills) {
        for alias in skill.names().skip(1) {
            let owner = owners.entry(name_key(alias)).or_insert(Some(number));
            *owner = owner.filter(|&owner| owner == number);
        }
    }
    owners.extend(skills.iter().enumerate().rev().map(|(number, skill)| (name_key(skill.id()), Some(number as u32))));
    encode_word_table(owners.iter().filter_map(|(name, owner)| Some((Key::of(name), (*owner)?))))
}

fn cards(skills: &[Skill], graph: &Graph) -> Vec<[String; CARD_FIELDS]> {
    let lines = |ports: &[Port]| ports.iter().map(|port| format!("{port}\n")).collect();
    let card = |skill: &Skill| {
        let (manifest, path) = (&skill.manifest, skill.path.to_string_lossy().into_owned());
        [
            manifest.description.clone(),
            path,
            lines(&manifest.capability.inputs),
            lines(&manifest.capability.outputs),
            String::new(),
        ]
    };
    let mut cards: Vec<_> = skills.iter().map(card).collect();
    for (from, link) in graph.dangling.iter().filter(|(_, link)| link.relation == Relation::DependsOn) {
        let [.., missing] = &mut cards[*from];
        missing.extend([link.name_and_range().0, "\n"]);
    }
    cards
}

fn edges(graph: &Graph) -> Vec<Vec<StoredEdge>> {
    let mut edges = vec![Vec::new(); graph.edges.node_count()];
    for edge in graph.edges.edge_references() {
        let (target, kind) = (edge.target().index() as u32, edge.weight());
        edges[edge.source().index()].push(StoredEdge {
            target: target.into(),
            relation: kind.relation as u8,
            origin: kind.origin as u8,
        });
    }
    edges
}

/// The card holds the description and the path already.
fn details(mut skill: Skill) -> Vec<u8> {
    skill.manifest.description.clear();
    skill.path.clear();
    to_json(&skill)
}

fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("stored types have string keys")
}
