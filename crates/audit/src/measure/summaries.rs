//! The terms of each skill's name and description, which is all that a host's model chooses by.

use std::collections::BTreeMap;

use asf_core::catalog::Skill;
use asf_core::index::{idf, rarity, searchable};
use asf_core::text::{background, terms_of, words};
use foldhash::HashMap;
use rayon::prelude::*;

use super::similar::{Vector, hash};

pub struct Summaries {
    pub terms: Vec<BTreeMap<String, Term>>,
    /// A vector of each description.
    pub vectors: Vec<Vector>,
    /// The skills that have each term.
    postings: HashMap<String, Vec<usize>>,
}

pub struct Term {
    /// As it was first written.
    pub word: String,
    pub is_in_name: bool,
    pub is_in_description: bool,
}

impl Summaries {
    pub fn new(skills: &[Skill]) -> Self {
        let terms: Vec<BTreeMap<String, Term>> = skills.par_iter().map(summary).collect();
        let mut postings = HashMap::<String, Vec<usize>>::default();
        for (at, own) in terms.iter().enumerate() {
            own.keys().for_each(|term| postings.entry(term.clone()).or_default().push(at));
        }
        let summaries = Self { terms, vectors: Vec::new(), postings };
        let vector = |terms: &BTreeMap<String, Term>| {
            let described = terms.iter().filter(|(_, term)| term.is_in_description);
            Vector::new(described.map(|(text, _)| (hash(text), summaries.weight(text))).collect())
        };
        Self { vectors: summaries.terms.par_iter().map(vector).collect(), ..summaries }
    }

    pub fn skills_with(&self, term: &str) -> &[usize] {
        self.postings.get(term).map_or(&[], Vec::as_slice)
    }

    /// High for a term that is rare both here and among skills in general.
    pub fn weight(&self, term: &str) -> f32 {
        (idf(self.skills_with(term).len() as u32, self.terms.len() as u32) + rarity(background::counts(term))) / 2.0
    }

    /// The cosine of two descriptions.
    pub fn similarity(&self, a: usize, b: usize) -> f32 {
        self.vectors[a].cosine(&self.vectors[b])
    }
}

fn summary(skill: &Skill) -> BTreeMap<String, Term> {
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
}
