//! Lays a catalog out as the bytes of an index.

use std::collections::BTreeMap;

use petgraph::visit::EdgeRef;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use zerocopy::{FromZeros, IntoBytes};

use super::count::Shard;
use super::format::{
    CARD_FIELDS, CHECKED_FROM, FORMAT_VERSION, Facts, Header, MAGIC, MAX_SKILLS, SECTIONS, StoredEdge, StoredSubject,
};
use super::invert::Inversion;
use super::reader::Index;
use super::table;
use crate::catalog::{Catalog, Graph, Port, Relation, Skill, Source};
use crate::error::{Error, Result};
use crate::text::{ANALYZER_VERSION, Subject, estimate_tokens, name_key};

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
    // Building the fst takes one thread about as long as everything else takes.
    let (terms, rest) = rayon::join(
        || to_fst(inversion.terms.iter().zip(&inversion.starts).map(|(term, &start)| (term.as_bytes(), start as u64))),
        || -> Result<_> {
            let mut postings = inversion.postings();
            let mut facts: Vec<Facts> = skills.iter().zip(inversion.masses(&postings)).map(facts).collect();
            for (from, _) in graph.dangling.iter().filter(|(_, link)| link.relation != Relation::DependsOn) {
                facts[*from].flags |= Facts::HAS_OUTSIDE_LINKS;
            }
            postings.iter_mut().for_each(|word| *word = word.to_le());
            let (names, cards) = (names(&skills), table::encode(cards(&skills, &graph).as_flattened())?);
            let ids = ids(&skills)?;
            let details = table::encode(skills.into_par_iter().map(details).collect::<Vec<_>>())?;
            Ok((postings, facts, names, ids, cards, details))
        },
    );
    let (postings, facts, names, ids, cards, details) = rest?;
    let edges = table::encode(edges(&graph).iter().map(|edges| edges.as_bytes()))?;
    let meta = to_json(&Meta { sources, fingerprint });
    let bytes = assemble([
        &meta,
        &names,
        &terms,
        postings.as_bytes(),
        facts.as_bytes(),
        &ids,
        &edges,
        &cards,
        &details,
        &to_json(&report),
    ]);
    Ok(Index::unverified(bytes).expect("a compiled index has a valid layout"))
}

fn assemble(sections: [&[u8]; SECTIONS]) -> Vec<u8> {
    let mut header = Header {
        magic: MAGIC,
        format: FORMAT_VERSION.into(),
        analyzer: ANALYZER_VERSION.into(),
        ..Header::new_zeroed()
    };
    let mut size = size_of::<Header>();
    for (end, section) in header.ends.iter_mut().zip(sections) {
        size += section.len();
        end.set(size as u64);
    }
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(&header.as_bytes()[CHECKED_FROM..]);
    sections.iter().for_each(|section| checksum.update(section));
    header.checksum.set(checksum.finalize());
    [&[header.as_bytes()][..], &sections].concat().concat()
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
            | flag(Facts::HAS_BODY, !skill.body.trim().is_empty()),
    }
}

fn ids(skills: &[Skill]) -> Result<Vec<u8>> {
    let subjects: Vec<_> = skills.iter().map(|skill| StoredSubject::new(Subject::of(skill.id()))).collect();
    table::encode(skills.iter().map(|skill| skill.id().as_bytes()).chain([subjects.as_bytes()]))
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
    owners.extend(skills.iter().enumerate().rev().map(|(number, skill)| (name_key(skill.id()), Some(number as u64))));
    to_fst(owners.iter().filter_map(|(name, owner)| Some((name.as_bytes(), (*owner)?))))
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

fn to_fst<'a>(sorted: impl Iterator<Item = (&'a [u8], u64)>) -> Vec<u8> {
    fst::Map::from_iter(sorted).expect("keys are sorted and distinct").into_fst().into_inner()
}

fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("stored types have string keys")
}
