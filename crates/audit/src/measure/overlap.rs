//! Skills that compete for the same prompts, and skills that are nearly the same.

use std::collections::BTreeMap;

use asf_core::catalog::{Edge, Format, Origin, Relation, Skill};
use asf_core::index::{idf, rarity, searchable};
use asf_core::text::{Cue, background, name_key, names, terms_of, words};
use foldhash::{HashMap, HashSet};
use petgraph::graph::NodeIndex;
use rayon::prelude::*;
use serde::Serialize;

use super::rounded;
use super::similar::{Vector, closest_pairs};
use crate::corpus::Corpus;
use crate::finding::{Aspect, Finding, Rule};

const COLLISION: Rule = Rule::warning(
    "trigger-collision",
    Aspect::Completeness,
    "say in each description when to use the other, merge them, or declare them `similar_to`",
);
const NEAR_DUPLICATE: Rule =
    Rule::warning("near-duplicate", Aspect::Maintainability, "keep one, or move what they share into one skill");

/// Cosines between descriptions, and last between whole texts.
const COLLIDING: f32 = 0.6;
const COLLIDING_UNSPACED: f32 = 0.8;
const RELATED: f32 = 0.3;
const NEARLY_THE_SAME: f32 = 0.8;
const SHARED_WORDS: usize = 6;
/// A text is stood for by this many of its runs of three words, those with the lowest hashes.
const SKETCH: usize = 96;
const MIN_WORDS: usize = 30;

#[derive(Serialize)]
pub struct Collision {
    pub skills: [String; 2],
    pub similarity: f64,
    pub shared_words: Vec<String>,
}

#[derive(Serialize)]
pub struct NearDuplicate {
    pub skills: [String; 2],
    pub similarity: f64,
}

/// The terms of each skill's name and description, which is all that a host's model chooses by.
pub struct Summaries {
    pub terms: Vec<BTreeMap<String, Term>>,
    holders: HashMap<String, u32>,
}

pub struct Term {
    /// As it was first written.
    pub word: String,
    pub is_in_name: bool,
    is_in_description: bool,
}

/// Adds a finding for each pair.
pub fn overlaps(
    corpus: &Corpus,
    summaries: &Summaries,
    findings: &mut Vec<Finding>,
) -> (Vec<Collision>, Vec<NearDuplicate>) {
    let descriptions = summaries.vectors();
    let duplicates = near_duplicates(corpus, &descriptions, findings);
    (summaries.collisions(corpus, &descriptions, &duplicates, findings), duplicates)
}

impl Summaries {
    pub fn new(skills: &[Skill]) -> Self {
        let summary = |skill: &Skill| {
            let [_, description, ..] = searchable(skill);
            let mut terms = BTreeMap::new();
            for (text, is_in_name) in [(skill.manifest.name.as_str(), true), (&description, false)] {
                for (_, word) in words(text) {
                    terms_of(word, |term, _| {
                        let word = || if word.is_ascii() { word.to_lowercase() } else { term.to_owned() };
                        let new = || Term { word: word(), is_in_name, is_in_description: false };
                        terms.entry(term.to_owned()).or_insert_with(new).is_in_description |= !is_in_name;
                    });
                }
            }
            terms
        };
        let terms: Vec<BTreeMap<String, Term>> = skills.par_iter().map(summary).collect();
        let mut holders = HashMap::default();
        terms.iter().flat_map(BTreeMap::keys).for_each(|term| *holders.entry(term.clone()).or_default() += 1);
        Self { terms, holders }
    }

    /// Rare both here and among skills in general.
    pub fn weight(&self, term: &str) -> f32 {
        (idf(self.holders[term], self.terms.len() as u32) + rarity(background::counts(term))) / 2.0
    }

    /// A vector of each description.
    fn vectors(&self) -> Vec<Vector> {
        let vector = |terms: &BTreeMap<String, Term>| {
            let described = terms.iter().filter(|(_, term)| term.is_in_description);
            Vector::new(described.map(|(text, _)| (hash(text), self.weight(text))).collect())
        };
        self.terms.par_iter().map(vector).collect()
    }

    fn collisions(
        &self,
        corpus: &Corpus,
        vectors: &[Vector],
        duplicates: &[NearDuplicate],
        findings: &mut Vec<Finding>,
    ) -> Vec<Collision> {
        let skills = corpus.skills();
        let reported: HashSet<[&str; 2]> =
            duplicates.iter().map(|pair| pair.skills.each_ref().map(String::as_str)).collect();
        let competes = |a: usize, b: usize| {
            // Pairs of characters overlap more than words do, and never show a subject that a Latin name has.
            let description = &skills[a].manifest.description;
            let is_unspaced = description.len() > 2 * description.chars().count();
            let is_told_apart = self.has_own_subject(a, b) && self.has_own_subject(b, a)
                || is_unspaced && vectors[a].cosine(&vectors[b]) < COLLIDING_UNSPACED;
            let is_known = is_settled(corpus, a, b) || is_settled(corpus, b, a);
            !(is_told_apart || is_known || reported.contains(&[skills[a].id(), skills[b].id()]))
        };
        let collision = |(a, b, similarity): (usize, usize, f32)| {
            let mut shared: Vec<_> =
                self.terms[a].iter().filter(|(term, _)| self.terms[b].contains_key(*term)).collect();
            shared.sort_by(|a, b| self.weight(b.0).total_cmp(&self.weight(a.0)));
            let mut seen = HashSet::default();
            let shared = shared.into_iter().map(|(_, term)| term.word.clone()).filter(|word| seen.insert(word.clone()));
            let shared_words: Vec<String> = shared.take(SHARED_WORDS).collect();
            let [first, second] = [a, b].map(|at| skills[at].id().to_owned());
            let message = format!("`{second}` competes with `{first}` for prompts with: {}", shared_words.join(", "));
            findings.push(corpus.subject(b).finding(COLLISION, "description", &message));
            Collision { skills: [first, second], similarity: rounded(similarity.into()), shared_words }
        };
        closest_pairs(vectors, COLLIDING, competes).into_iter().map(collision).collect()
    }

    /// Whether a skill's name and description agree on a word that the other's name lacks. Siblings from one
    /// template share most of their words, yet each has its own product or object.
    fn has_own_subject(&self, at: usize, other: usize) -> bool {
        let is_own = |text| !self.terms[other].get(text).is_some_and(|term: &Term| term.is_in_name);
        self.terms[at].iter().any(|(text, term)| term.is_in_name && term.is_in_description && is_own(text))
    }
}

/// Whether the author has said how the two relate, or the model never chooses the one.
fn is_settled(corpus: &Corpus, at: usize, other: usize) -> bool {
    let (skill, other_name) = (&corpus.skills()[at], name_key(&corpus.skills()[other].manifest.name));
    let mut edges = corpus.graph.edges.edges_connecting(NodeIndex::new(at), NodeIndex::new(other));
    let is_its_part = other_name.starts_with(&name_key(&skill.manifest.name));
    let is_said = |edge: &Edge| edge.relation <= Relation::SimilarTo || is_its_part && edge.origin <= Origin::Linked;
    let description = &skill.manifest.description;
    let is_pointer = || {
        let mut mentions = names(description).filter(|name| name_key(name.text) == other_name);
        mentions.any(|name| {
            name.cue != Cue::Bare || ["use ", "see "].iter().any(|verb| description[..name.offset].ends_with(verb))
        })
    };
    skill.manifest.manual_only
        || skill.format == Format::Map
        || edges.any(|edge| is_said(edge.weight()))
        || other_name != name_key(&skill.manifest.name) && is_pointer()
}

fn near_duplicates(corpus: &Corpus, descriptions: &[Vector], findings: &mut Vec<Finding>) -> Vec<NearDuplicate> {
    let skills = corpus.skills();
    let sketches: Vec<Vector> = skills.par_iter().map(sketch).collect();
    let duplicate = |(a, b, similarity): (usize, usize, f32)| {
        let [first, second] = [a, b].map(|at| skills[at].id().to_owned());
        let message = format!("about {:.0}% of `{second}` is also in `{first}`", similarity * 100.0);
        findings.push(corpus.subject(b).finding(NEAR_DUPLICATE, "description", &message));
        NearDuplicate { skills: [first, second], similarity: rounded(similarity.into()) }
    };
    // Stubs from one generator have the same body for different jobs.
    let has_same_job =
        |a: usize, b: usize| descriptions[a].cosine(&descriptions[b]) >= RELATED || skills[a].body == skills[b].body;
    closest_pairs(&sketches, NEARLY_THE_SAME, has_same_job).into_iter().map(duplicate).collect()
}

fn sketch(skill: &Skill) -> Vector {
    let text = if skill.body.is_empty() { &skill.manifest.description } else { &skill.body };
    let words: Vec<u64> = words(text).map(|(_, word)| hash(word)).collect();
    if words.len() < MIN_WORDS {
        return Vector::new(Vec::new());
    }
    let mix = |run: &[u64]| {
        run.iter().fold(0_u64, |sum, word| (sum.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15))
    };
    let mut runs: Vec<u64> = words.windows(3).map(mix).collect();
    runs.sort_unstable();
    runs.dedup();
    Vector::new(runs.into_iter().take(SKETCH).map(|run| (run, 1.0)).collect())
}

fn hash(word: &str) -> u64 {
    crc32fast::hash(word.as_bytes()).into()
}
