//! The shape of a catalog's graph.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use asf_core::catalog::{Edge, Origin, Relation, Skill};
use asf_core::text::estimate_tokens;
use petgraph::graph::{EdgeReference, NodeIndex};
use petgraph::visit::EdgeRef;
use rayon::prelude::*;
use serde::Serialize;

use super::communities::louvain;
use super::cost::listed_tokens;
use super::rounded;
use super::summaries::Summaries;
use crate::corpus::Corpus;
use crate::impact::breadth_first;
use crate::validate::dangling;

const HUBS: usize = 10;
const MIN_HUB_DEGREE: usize = 3;
/// Where most nodes have no edge, the mean degree is near zero, and any node with an edge would pass for a hub.
const MIN_MEAN_DEGREE: f64 = 0.5;
/// A workflow's cost is summed over its nearest prerequisites, which keeps a long chain linear.
const MAX_PREREQUISITES: usize = 256;
/// A term names a community only if it is this rare, as the word of at most about one skill in ten is.
const DISTINCTIVE: f32 = 2.0;

#[derive(Serialize)]
pub struct Structure {
    /// Each of the five is `None` where nothing relates to anything.
    pub tlis: Option<f64>,
    pub gnci: Option<f64>,
    pub cfi: Option<f64>,
    pub rscore: Option<f64>,
    pub risk: Option<&'static str>,
    pub failure_modes: Vec<&'static str>,
    pub hubs: Vec<Hub>,
    pub isolated: Vec<String>,
    /// The largest first.
    pub clusters: Vec<Cluster>,
    pub dangling: Vec<Dangling>,
    /// The most expensive first.
    pub workflows: Vec<Workflow>,
    pub edges: Vec<Connection>,
}

#[derive(Serialize)]
pub struct Hub {
    pub id: String,
    pub degree: usize,
}

#[derive(Serialize)]
pub struct Cluster {
    pub name: Option<String>,
    /// The best connected first.
    pub skills: Vec<String>,
}

#[derive(Serialize)]
pub struct Dangling {
    pub from: String,
    pub target: String,
    pub relation: Relation,
}

#[derive(Serialize)]
pub struct Workflow {
    pub id: String,
    pub prerequisites: usize,
    /// The descriptions, schemas and bodies of the skill and its prerequisites.
    pub tokens: usize,
    /// Whether it has more prerequisites than were counted.
    pub is_partial: bool,
}

#[derive(Serialize)]
pub struct Connection {
    pub from: String,
    pub to: String,
    pub relation: Relation,
    pub origin: Origin,
}

pub fn describe(corpus: &Corpus, summaries: &Summaries) -> Structure {
    let (skills, graph) = (corpus.skills(), &corpus.graph.edges);
    let id = |at: usize| skills[at].id().to_owned();
    let adjacent = |node| graph.neighbors_undirected(node).map(NodeIndex::index).collect::<BTreeSet<_>>();
    let neighbours: Vec<Vec<usize>> = graph.node_indices().map(|node| adjacent(node).into_iter().collect()).collect();
    let degree = |at: usize| neighbours[at].len();
    let (mut connected, isolated): (Vec<usize>, Vec<usize>) = (0..skills.len()).partition(|&at| degree(at) > 0);
    connected.sort_by_key(|&at| Reverse(degree(at)));

    let membership = louvain(&neighbours);
    let mut communities = BTreeMap::<usize, Vec<usize>>::new();
    connected.iter().for_each(|&at| communities.entry(membership[at]).or_default().push(at));
    let cluster = |members: Vec<usize>| Cluster {
        name: name(&members, skills, summaries),
        skills: members.into_iter().map(id).collect(),
    };
    let mut clusters: Vec<Cluster> = communities.into_values().map(cluster).collect();
    clusters.sort_by_key(|cluster| Reverse(cluster.skills.len()));

    let metrics = connected.first().map(|&hub| {
        let count = skills.len() as f64;
        let named = clusters.iter().filter(|cluster| cluster.name.is_some()).count();
        let mean_degree = neighbours.iter().map(Vec::len).sum::<usize>() as f64 / count;
        Metrics {
            tlis: isolated.len() as f64 / count,
            gnci: degree(hub) as f64 / mean_degree.max(MIN_MEAN_DEGREE),
            cfi: clusters.len() as f64 / named.max(1) as f64,
        }
    });
    let hubs = connected.iter().take(HUBS).filter(|&&at| degree(at) >= MIN_HUB_DEGREE);
    let connection = |edge: EdgeReference<'_, Edge>| Connection {
        from: id(edge.source().index()),
        to: id(edge.target().index()),
        relation: edge.weight().relation,
        origin: edge.weight().origin,
    };
    Structure {
        tlis: metrics.map(|metrics| rounded(metrics.tlis)),
        gnci: metrics.map(|metrics| rounded(metrics.gnci)),
        cfi: metrics.map(|metrics| rounded(metrics.cfi)),
        rscore: metrics.map(|metrics| rounded(metrics.rscore())),
        risk: metrics.map(Metrics::risk),
        failure_modes: metrics.map(Metrics::failure_modes).unwrap_or_default(),
        hubs: hubs.map(|&at| Hub { id: id(at), degree: degree(at) }).collect(),
        isolated: isolated.into_iter().map(id).collect(),
        clusters,
        dangling: dangling(corpus)
            .map(|(at, link)| Dangling { from: id(at), target: link.target.clone(), relation: link.relation })
            .collect(),
        workflows: workflows(corpus),
        edges: graph.edge_references().map(connection).collect(),
    }
}

#[derive(Clone, Copy)]
struct Metrics {
    /// The share of nodes without an edge.
    tlis: f64,
    /// The highest degree over the mean degree.
    gnci: f64,
    /// Communities over named communities.
    cfi: f64,
}

impl Metrics {
    fn rscore(self) -> f64 {
        1.0 - [self.tlis, self.gnci / 40.0, self.cfi / 20.0].iter().map(|part| part.min(1.0)).sum::<f64>() / 3.0
    }

    fn risk(self) -> &'static str {
        match self.rscore() {
            0.7.. => "LOW",
            0.4.. => "MEDIUM",
            _ => "HIGH",
        }
    }

    fn failure_modes(self) -> Vec<&'static str> {
        let modes = [
            (self.tlis >= 0.5, "Isolation Deadlock"),
            (self.gnci >= 20.0, "Coupling Lock"),
            (self.cfi >= 10.0, "Fragmentation Collapse"),
        ];
        modes.into_iter().filter_map(|(applies, mode)| applies.then_some(mode)).collect()
    }
}

/// The category, else the server, else the distinctive term that most of the members share.
fn name(members: &[usize], skills: &[Skill], summaries: &Summaries) -> Option<String> {
    let is_most = |count: usize| count * 2 > members.len();
    let common = |label: fn(&Skill) -> Option<&String>| {
        let mut counts = BTreeMap::<&String, usize>::new();
        members.iter().filter_map(|&at| label(&skills[at])).for_each(|label| *counts.entry(label).or_default() += 1);
        counts.into_iter().find(|&(_, count)| is_most(count)).map(|(label, _)| label.clone())
    };
    let term = || {
        let mut counts = BTreeMap::<&str, (usize, &str)>::new();
        let terms = members.iter().flat_map(|&at| &summaries.terms[at]);
        // The "o" of "I/O" is rare, and so is a number, but neither is a name.
        for (text, term) in terms.filter(|(_, term)| term.word.len() > 1 && term.word.contains(char::is_alphabetic)) {
            counts.entry(text).or_insert((0, &term.word)).0 += 1;
        }
        let shared =
            counts.into_iter().filter(|&(text, (count, _))| is_most(count) && summaries.weight(text) >= DISTINCTIVE);
        let scored = shared.map(|(text, (count, word))| (count as f32 * summaries.weight(text), word));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, word)| word.to_owned())
    };
    common(|skill| skill.manifest.category.as_ref().or(skill.manifest.capability.kind.as_ref()))
        .or_else(|| common(|skill| skill.manifest.server.as_ref()))
        .or_else(term)
}

fn workflows(corpus: &Corpus) -> Vec<Workflow> {
    let skills = corpus.skills();
    let tokens: Vec<usize> =
        skills.par_iter().map(|skill| listed_tokens(skill) + estimate_tokens(&skill.body)).collect();
    let workflow = |at: usize| {
        let mut walk = breadth_first(at, |step| corpus.prerequisites(step).take(MAX_PREREQUISITES + 1));
        let needed: Vec<usize> = walk.by_ref().take(MAX_PREREQUISITES).collect();
        (!needed.is_empty()).then(|| Workflow {
            id: skills[at].id().to_owned(),
            prerequisites: needed.len(),
            tokens: needed.iter().chain([&at]).map(|&step| tokens[step]).sum(),
            is_partial: walk.next().is_some(),
        })
    };
    let mut workflows: Vec<Workflow> = (0..skills.len()).into_par_iter().filter_map(workflow).collect();
    workflows.sort_by_key(|workflow| Reverse(workflow.tokens));
    workflows
}
