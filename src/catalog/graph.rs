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
        let mut graph = Self { edges: DiGraph::with_capacity(skills.len(), 0), dangling: Vec::new() };
        for _ in 0..skills.len() {
            graph.edges.add_node(());
        }
        let mut joined = HashSet::default();
        for (from, links) in resolved.into_iter().enumerate() {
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

    fn join(&mut self, joined: &mut HashSet<(usize, usize, Relation)>, from: usize, to: usize, edge: Edge) {
        if from != to && joined.insert((from, to, edge.relation)) {
            self.edges.add_edge(NodeIndex::new(from), NodeIndex::new(to), edge);
        }
    }
}

/// The skill's links with their targets, strongest first and otherwise as written.
fn resolve_all(resolver: &Resolver<'_>, from: usize, skill: &Skill) -> Vec<(Option<usize>, Link)> {
    let links = skill.relations().chain(resolver.mentions(from));
    let mut links: Vec<_> = links.map(|link| (resolver.resolve(from, &link), link)).collect();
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
    let telling = ends.values().filter(|[producers, consumers]| producers.len() * consumers.len() <= MAX_TYPED_PAIRS);
    telling
        .flat_map(|[producers, consumers]| {
            producers.iter().flat_map(|&from| consumers.iter().map(move |&to| (from, to)))
        })
        .collect()
}
