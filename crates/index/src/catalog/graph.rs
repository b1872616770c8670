//! One typed graph from all the ways in which people relate skills.

use std::collections::BTreeMap;

use foldhash::HashSet;
use petgraph::graph::{DiGraph, NodeIndex};
use rayon::prelude::*;

use super::resolve::Resolver;
use super::skill::{Link, Origin, Relation, Skill};

/// A `name:type` that would join more pairs than this, such as `id:string`, says nothing about any of them.
const MAX_TYPED_PAIRS: usize = 64;

/// The relations among a catalog's skills. Node `n` is the skill at position `n`.
#[derive(Debug, Default)]
pub struct Graph {
    pub edges: DiGraph<(), Edge>,
    /// The declared and linked relations that lead nowhere, by the position of their skill.
    pub dangling: Vec<(usize, Link)>,
    /// For each skill, the sentences in which others speak of it alone.
    pub anchors: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub relation: Relation,
    pub origin: Origin,
}

impl Graph {
    /// Resolves every relation. Afterwards each skill's `links` hold one link to each target, the
    /// siblings that its body mentions, and no guess that led nowhere.
    pub fn build(skills: &mut [Skill]) -> Self {
        let resolver = Resolver::new(skills);
        let resolved: Vec<_> =
            (0..skills.len()).into_par_iter().map(|from| resolve_all(&resolver, from, &skills[from])).collect();
        let mut graph = Self { anchors: vec![String::new(); skills.len()], ..Self::default() };
        for _ in 0..skills.len() {
            graph.edges.add_node(());
        }
        let mut joined = HashSet::default();
        for (from, links) in resolved.into_iter().enumerate() {
            graph.add_anchors(from, &links);
            let links = without_repeats(from, links);
            for (target, link) in &links {
                match *target {
                    Some(to) => {
                        graph.join(&mut joined, from, to, Edge { relation: link.relation, origin: link.origin })
                    }
                    None => graph.dangling.push((from, link.clone())),
                }
            }
            skills[from].links =
                links.into_iter().map(|(_, link)| link).filter(|link| link.origin != Origin::Declared).collect();
        }
        for (from, to) in typed_flows(skills) {
            graph.join(&mut joined, from, to, Edge { relation: Relation::FeedsInto, origin: Origin::Typed });
        }
        graph
    }

    fn add_anchors(&mut self, from: usize, links: &[(Option<usize>, Link)]) {
        let mut subjects = BTreeMap::new();
        for (target, link) in links.iter().filter(|(_, link)| !link.sentence.is_empty()) {
            if let Some(target) = target.filter(|&target| target != from) {
                let subject = subjects.entry(link.sentence.as_str()).or_insert(Some(target));
                *subject = subject.filter(|&subject| subject == target);
            }
        }
        for (sentence, subject) in subjects {
            subject.into_iter().for_each(|subject| self.anchors[subject].extend([sentence, "\n"]));
        }
    }

    fn join(&mut self, joined: &mut HashSet<(usize, usize, Relation)>, from: usize, to: usize, edge: Edge) {
        if from != to && joined.insert((from, to, edge.relation)) {
            self.edges.add_edge(NodeIndex::new(from), NodeIndex::new(to), edge);
        }
    }
}

fn resolve_all(resolver: &Resolver<'_>, from: usize, skill: &Skill) -> Vec<(Option<usize>, Link)> {
    skill.relations().chain(resolver.mentions(from)).map(|link| (resolver.resolve(from, &link), link)).collect()
}

/// Strongest first, and otherwise as written.
fn without_repeats(from: usize, mut links: Vec<(Option<usize>, Link)>) -> Vec<(Option<usize>, Link)> {
    links.sort_by_key(|(_, link)| (link.relation, link.origin));
    let mut seen = HashSet::default();
    links.retain(|(target, link)| {
        let is_new = seen.insert(target.ok_or_else(|| link.target.clone()));
        let is_guess = link.origin == Origin::Inferred;
        let adds_something = is_new || link.relation != Relation::Related && link.origin == Origin::Declared;
        *target != Some(from) && adds_something && (target.is_some() || !is_guess)
    });
    links
}

fn typed_flows(skills: &[Skill]) -> Vec<(usize, usize)> {
    let mut ends = BTreeMap::<String, [Vec<usize>; 2]>::new();
    for (at, skill) in skills.iter().enumerate() {
        let capability = &skill.manifest.capability;
        for (side, ports) in [&capability.outputs, &capability.inputs].into_iter().enumerate() {
            for port in ports {
                ends.entry(port.to_string().to_lowercase()).or_default()[side].push(at);
            }
        }
    }
    let specific = ends.values().filter(|[producers, consumers]| producers.len() * consumers.len() <= MAX_TYPED_PAIRS);
    specific
        .flat_map(|[producers, consumers]| {
            producers.iter().flat_map(|&from| consumers.iter().map(move |&to| (from, to)))
        })
        .collect()
}
