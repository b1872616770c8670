//! Skills that the router offers for the same prompts.
//!
//! Two prompts stand for a skill: the subject in its name, and its description. A rival has to score well on them.

use asf_core::catalog::{Edge, Format, Origin, Relation, Skill};
use asf_core::route::{Query, Ranked, Router};
use asf_core::text::{Cue, name_key, names, words};
use foldhash::HashSet;
use petgraph::graph::NodeIndex;
use rayon::prelude::*;
use serde::Serialize;

use super::duplicates::NearDuplicate;
use super::rounded;
use super::similar::closest_pairs;
use super::summaries::{Summaries, Term};
use crate::corpus::Corpus;
use crate::finding::{Aspect, Finding, Rule};

const COLLISION: Rule = Rule::warning(
    "trigger-collision",
    Aspect::Completeness,
    "say in each description when to use the other, merge them, or declare them `similar_to`",
);

/// A rival needs this fraction of a skill's own score. It is low because a skill matches its own words perfectly.
const MIN_SHARE: f32 = 0.1;
/// Descriptions are tried as prompts from this cosine. Pairs of Chinese characters overlap more than words do.
const MIN_COSINE: f32 = 0.6;
const MIN_COSINE_UNSPACED: f32 = 0.8;
const MAX_CANDIDATES: usize = 256;
const SHARED_WORDS: usize = 6;
/// Words of a name that say what kind of text a skill is, and nothing about its subject.
const GENRES: &[&str] = &[
    "assistant",
    "best",
    "expert",
    "guide",
    "guidelines",
    "helper",
    "patterns",
    "practices",
    "pro",
    "skill",
    "specialist",
    "toolkit",
    "workflow",
];

#[derive(Serialize)]
pub struct Collision {
    pub skills: [String; 2],
    /// The cosine of the two descriptions.
    pub similarity: f64,
    pub shared_words: Vec<String>,
    /// A prompt that the router offers both for.
    pub prompt: String,
}

pub struct Rivals<'a> {
    pub corpus: &'a Corpus,
    pub summaries: &'a Summaries,
    pub router: &'a Router,
}

impl Rivals<'_> {
    /// Pairs each skill with its closest rival, the most alike first, and adds a finding for each pair.
    pub fn collisions(&self, duplicates: &[NearDuplicate], findings: &mut Vec<Finding>) -> Vec<Collision> {
        let skills = self.corpus.skills();
        let reported: HashSet<[&str; 2]> =
            duplicates.iter().map(|pair| pair.skills.each_ref().map(String::as_str)).collect();
        let is_unreported = |a: usize, b: usize| {
            // Namesakes are reported as `duplicate-id`.
            skills[a].manifest.name != skills[b].manifest.name
                && !reported.contains(&[skills[a.min(b)].id(), skills[a.max(b)].id()])
                && !is_explained(self.corpus, a, b)
                && !is_explained(self.corpus, b, a)
        };
        let by_subject = (0..skills.len()).into_par_iter().filter_map(|at| {
            let name = words(&skills[at].manifest.name).map(|(_, word)| word);
            let prompt =
                name.filter(|word| !GENRES.contains(&word.to_lowercase().as_str())).collect::<Vec<_>>().join(" ");
            let is_rival =
                |&other: &usize| self.covers(at, other) && self.covers(other, at) && is_unreported(at, other);
            // Routing is the slow part, and most skills share their subject with no other.
            self.candidates(at).find(is_rival)?;
            let rival = self.rivals(at, &prompt).find(is_rival)?;
            Some((at.min(rival), at.max(rival), prompt))
        });
        let mut pairs: Vec<(usize, usize, String)> = by_subject.collect();
        let alike =
            closest_pairs(&self.summaries.vectors, MIN_COSINE, |a, b| !self.differ(a, b) && is_unreported(a, b));
        let by_description = alike.into_par_iter().filter_map(|(a, b, _)| {
            let competes = |at: usize, other| self.rivals(at, &skills[at].manifest.description).any(|it| it == other);
            (competes(a, b) && competes(b, a)).then(|| (a, b, skills[a].manifest.description.clone()))
        });
        pairs.par_extend(by_description);
        pairs.sort_by_key(|&(a, b, _)| (a, b));
        pairs.dedup_by_key(|&mut (a, b, _)| (a, b));
        let mut collisions: Vec<_> =
            pairs.into_iter().map(|(a, b, prompt)| self.report(a, b, prompt, findings)).collect();
        collisions.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        collisions
    }

    /// Other skills that have the rarest word of this one's subject, or its initials.
    fn candidates(&self, at: usize) -> impl Iterator<Item = usize> {
        let rarest =
            self.subject(at).map(|(text, _)| self.summaries.skills_with(text)).min_by_key(|skills| skills.len());
        let abbreviating = initials(&self.corpus.skills()[at]).map(|initials| self.summaries.skills_with(&initials));
        abbreviating.into_iter().chain(rarest).flatten().copied().filter(move |&other| other != at).take(MAX_CANDIDATES)
    }

    /// The other skills that score well on a prompt meant for the skill at `at`, best first.
    fn rivals(&self, at: usize, prompt: &str) -> impl Iterator<Item = usize> {
        let ranking = self.router.find(Query::new(prompt)).ranking;
        let id = self.corpus.skills()[at].id();
        let own = ranking.iter().find(|ranked| ranked.id == id).map_or(0.0, |ranked| ranked.score);
        let is_close = move |ranked: &Ranked| ranked.id != id && ranked.score >= own * MIN_SHARE;
        ranking.into_iter().filter(is_close).filter_map(|ranked| self.corpus.position(&ranked.id))
    }

    fn subject(&self, at: usize) -> impl Iterator<Item = (&String, &Term)> {
        self.summaries.terms[at].iter().filter(|(_, term)| term.is_in_name && !GENRES.contains(&term.word.as_str()))
    }

    /// Whether the name and description of the skill at `at` have the whole subject of `other`, or its initials.
    fn covers(&self, at: usize, other: usize) -> bool {
        let (terms, skills) = (&self.summaries.terms[at], self.corpus.skills());
        let own_initials = initials(&skills[at]);
        initials(&skills[other]).is_some_and(|initials| terms.contains_key(&initials))
            || self.subject(other).next().is_some()
                && self.subject(other).all(|(text, _)| terms.contains_key(text) || Some(text) == own_initials.as_ref())
    }

    /// Siblings from one template share most of their words, yet each has its own product or object in its name.
    fn differ(&self, a: usize, b: usize) -> bool {
        let has_own_subject = |at: usize, other: usize| {
            let is_own = |text| !self.summaries.terms[other].get(text).is_some_and(|term: &Term| term.is_in_name);
            self.subject(at).any(|(text, term)| term.is_in_description && is_own(text))
        };
        let description = &self.corpus.skills()[a].manifest.description;
        let is_unspaced = description.len() > 2 * description.chars().count();
        has_own_subject(a, b) && has_own_subject(b, a)
            || is_unspaced && self.summaries.similarity(a, b) < MIN_COSINE_UNSPACED
    }

    fn report(&self, a: usize, b: usize, prompt: String, findings: &mut Vec<Finding>) -> Collision {
        let summaries = self.summaries;
        let mut shared: Vec<_> =
            summaries.terms[a].iter().filter(|(term, _)| summaries.terms[b].contains_key(*term)).collect();
        shared.sort_by(|a, b| summaries.weight(b.0).total_cmp(&summaries.weight(a.0)));
        let mut seen = HashSet::default();
        let shared = shared.into_iter().map(|(_, term)| term.word.clone()).filter(|word| seen.insert(word.clone()));
        let shared_words: Vec<String> = shared.take(SHARED_WORDS).collect();
        let [first, second] = [a, b].map(|at| self.corpus.skills()[at].id().to_owned());
        let message = format!("`{second}` competes with `{first}` for prompts with: {}", shared_words.join(", "));
        findings.push(self.corpus.subject(b).finding(COLLISION, "description", &message));
        Collision {
            skills: [first, second],
            similarity: rounded(summaries.similarity(a, b).into()),
            shared_words,
            prompt,
        }
    }
}

/// `tdd` for `test-driven-development`. Two letters would match by chance.
fn initials(skill: &Skill) -> Option<String> {
    let initials: String = words(&skill.manifest.name).filter_map(|(_, word)| word.chars().next()).collect();
    (initials.len() >= 3).then(|| initials.to_lowercase())
}

/// Whether the author has said how the two relate, or the model never chooses the one.
fn is_explained(corpus: &Corpus, at: usize, other: usize) -> bool {
    let (skill, other_name) = (&corpus.skills()[at], name_key(&corpus.skills()[other].manifest.name));
    let mut edges = corpus.graph.edges.edges_connecting(NodeIndex::new(at), NodeIndex::new(other));
    let is_its_part = other_name.starts_with(&name_key(&skill.manifest.name));
    let is_stated = |edge: &Edge| edge.relation <= Relation::SimilarTo || is_its_part && edge.origin <= Origin::Linked;
    let description = &skill.manifest.description;
    let points_to_it = || {
        let mut mentions = names(description).filter(|name| name_key(name.text) == other_name);
        mentions.any(|name| {
            name.cue != Cue::Bare || ["use ", "see "].iter().any(|verb| description[..name.offset].ends_with(verb))
        })
    };
    skill.manifest.manual_only
        || skill.format == Format::Map
        || edges.any(|edge| is_stated(edge.weight()))
        || other_name != name_key(&skill.manifest.name) && points_to_it()
}
