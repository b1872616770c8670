//! What a skill needs, and what a change to it would affect.

use std::collections::VecDeque;

use asf_core::catalog::{Edge, Graph, Origin, Relation, Skill};
use asf_core::route::Router;
use foldhash::HashSet;
use petgraph::Direction::{self, Incoming, Outgoing};
use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;

/// The skills that a router offers, and their relations.
pub struct Dependencies {
    pub skills: Vec<Skill>,
    graph: Graph,
}

/// One line of a tree.
pub struct TreeLine {
    pub depth: usize,
    pub skill: usize,
    /// The edge to its parent; `None` for a root.
    pub arrow: Option<DirectedEdge>,
    pub is_last: bool,
    /// Whether its own branches were listed earlier.
    pub is_repeat: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct DirectedEdge {
    pub from: usize,
    pub to: usize,
    pub edge: Edge,
}

/// All that `next` leads to from `start`, nearest first, without `start`.
pub fn breadth_first<Next: Iterator<Item = usize>>(
    start: usize,
    next: impl Fn(usize) -> Next,
) -> impl Iterator<Item = usize> {
    let (mut seen, mut queue) = (HashSet::from_iter([start]), VecDeque::from([start]));
    let walk = std::iter::from_fn(move || {
        let at = queue.pop_front()?;
        queue.extend(next(at).filter(|&found| seen.insert(found)));
        Some(at)
    });
    walk.skip(1)
}

impl Dependencies {
    pub fn new(router: &Router) -> Self {
        let mut skills: Vec<Skill> = router.skills().collect();
        skills.sort_by(|a, b| a.id().cmp(b.id()));
        let graph = Graph::build(&mut skills);
        Self { skills, graph }
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.skills.binary_search_by(|skill| skill.id().cmp(id)).ok()
    }

    pub fn arrows(&self) -> Vec<DirectedEdge> {
        (0..self.skills.len()).flat_map(|at| self.arrows_at(at, Outgoing)).collect()
    }

    /// The names that a skill depends on and that no skill has, by the position of the skill.
    pub fn missing(&self) -> impl Iterator<Item = (usize, &str)> {
        let hard = self.graph.dangling.iter().filter(|(_, link)| link.relation == Relation::DependsOn);
        hard.map(|(at, link)| (*at, link.target.as_str()))
    }

    pub fn prerequisites(&self, root: usize) -> Vec<TreeLine> {
        self.tree(root, &mut HashSet::default(), |at, _| self.direct_prerequisites(at))
    }

    /// The prerequisites of every skill that has some, those that nothing needs first.
    pub fn workflows(&self) -> Vec<TreeLine> {
        let lacking: HashSet<usize> = self.missing().map(|(at, _)| at).collect();
        let has_needs = |at: &usize| !self.direct_prerequisites(*at).is_empty() || lacking.contains(at);
        let mut roots: Vec<usize> = (0..self.skills.len()).filter(has_needs).collect();
        roots.sort_by_cached_key(|&at| self.arrows_at(at, Incoming).iter().any(is_hard));
        let (mut seen, mut branches) = (HashSet::default(), Vec::new());
        for root in roots {
            if !seen.contains(&root) {
                branches.extend(self.tree(root, &mut seen, |at, _| self.direct_prerequisites(at)));
            }
        }
        branches
    }

    /// Whatever depends on it or is stated to take its output, at any distance. A skill that only points to it,
    /// or has a matching input, is affected too, but passes nothing on.
    pub fn affected(&self, root: usize) -> Vec<TreeLine> {
        let propagates = |arrow: &DirectedEdge| is_hard(arrow) || is_flow(arrow) && arrow.edge.origin != Origin::Typed;
        self.tree(root, &mut HashSet::default(), |at, parent| {
            if parent.is_some_and(|parent| !propagates(&parent)) {
                return Vec::new();
            }
            let pointing = self.arrows_at(at, Incoming).into_iter().filter(|arrow| !is_flow(arrow));
            let fed = self.arrows_at(at, Outgoing).into_iter().filter(is_flow);
            let mut arrows: Vec<DirectedEdge> =
                pointing.chain(fed).filter(|arrow| at == root || propagates(arrow)).collect();
            arrows.sort_by_key(|arrow| (!propagates(arrow), arrow.edge));
            let mut seen = HashSet::default();
            arrows.retain(|arrow| seen.insert(arrow.other_end(at)));
            arrows
        })
    }

    fn direct_prerequisites(&self, at: usize) -> Vec<DirectedEdge> {
        self.arrows_at(at, Outgoing).into_iter().filter(is_hard).collect()
    }

    fn arrows_at(&self, at: usize, direction: Direction) -> Vec<DirectedEdge> {
        let edges = self.graph.edges.edges_directed(NodeIndex::new(at), direction);
        let mut arrows: Vec<DirectedEdge> = edges
            .map(|edge| DirectedEdge { from: edge.source().index(), to: edge.target().index(), edge: *edge.weight() })
            .collect();
        arrows.sort_unstable();
        arrows
    }

    /// Depth first, with an explicit stack because chains can be long.
    fn tree(
        &self,
        root: usize,
        seen: &mut HashSet<usize>,
        children: impl Fn(usize, Option<DirectedEdge>) -> Vec<DirectedEdge>,
    ) -> Vec<TreeLine> {
        let mut branches = Vec::new();
        let mut stack = vec![TreeLine { depth: 0, skill: root, arrow: None, is_last: true, is_repeat: false }];
        while let Some(mut branch) = stack.pop() {
            let arrows = children(branch.skill, branch.arrow);
            branch.is_repeat = !arrows.is_empty() && !seen.insert(branch.skill);
            if !branch.is_repeat {
                stack.extend(arrows.into_iter().rev().enumerate().map(|(from_end, arrow)| TreeLine {
                    depth: branch.depth + 1,
                    skill: arrow.other_end(branch.skill),
                    arrow: Some(arrow),
                    is_last: from_end == 0,
                    is_repeat: false,
                }));
            }
            branches.push(branch);
        }
        branches
    }
}

impl DirectedEdge {
    fn other_end(&self, at: usize) -> usize {
        if self.from == at { self.to } else { self.from }
    }
}

fn is_hard(arrow: &DirectedEdge) -> bool {
    arrow.edge.relation == Relation::DependsOn
}

fn is_flow(arrow: &DirectedEdge) -> bool {
    arrow.edge.relation == Relation::FeedsInto
}
