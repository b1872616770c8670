//! Louvain's method (Blondel et al., 2008), in whole numbers and a fixed order, so that every run agrees.

use std::collections::BTreeMap;

const MAX_SWEEPS: usize = 32;

/// For each node, the weight of its edge to each neighbour. An edge is listed at both ends.
type Adjacency = Vec<BTreeMap<usize, i64>>;

/// The community of each node of an undirected graph.
pub fn louvain(neighbours: &[Vec<usize>]) -> Vec<usize> {
    let mut graph: Adjacency = neighbours.iter().map(|own| own.iter().map(|&other| (other, 1)).collect()).collect();
    let mut membership: Vec<usize> = (0..graph.len()).collect();
    loop {
        let (communities, count) = renumbered(move_nodes(&graph));
        if count == graph.len() {
            return membership;
        }
        membership.iter_mut().for_each(|community| *community = communities[*community]);
        let mut merged: Adjacency = vec![BTreeMap::new(); count];
        for (node, edges) in graph.iter().enumerate() {
            for (&other, weight) in edges {
                *merged[communities[node]].entry(communities[other]).or_default() += weight;
            }
        }
        graph = merged;
    }
}

/// Moves each node to the neighbouring community that raises modularity most, until none moves.
fn move_nodes(graph: &Adjacency) -> Vec<usize> {
    let degrees: Vec<i64> = graph.iter().map(|edges| edges.values().sum()).collect();
    let all_degrees: i64 = degrees.iter().sum();
    let (mut communities, mut totals): (Vec<usize>, _) = ((0..graph.len()).collect(), degrees.clone());
    for _ in 0..MAX_SWEEPS {
        let mut has_moved = false;
        for (node, edges) in graph.iter().enumerate() {
            let own = communities[node];
            let mut ties = BTreeMap::from([(own, 0)]);
            for (&other, weight) in edges.iter().filter(|&(&other, _)| other != node) {
                *ties.entry(communities[other]).or_default() += weight;
            }
            totals[own] -= degrees[node];
            let gain = |&(community, tie): &(usize, i64)| {
                (tie * all_degrees - totals[community] * degrees[node], community == own)
            };
            let best = ties.into_iter().max_by_key(gain).map_or(own, |(community, _)| community);
            totals[best] += degrees[node];
            communities[node] = best;
            has_moved |= best != own;
        }
        if !has_moved {
            break;
        }
    }
    communities
}

/// The same grouping numbered from zero, and the number of groups.
fn renumbered(mut communities: Vec<usize>) -> (Vec<usize>, usize) {
    let mut numbers = BTreeMap::new();
    for community in &mut communities {
        let next = numbers.len();
        *community = *numbers.entry(*community).or_insert(next);
    }
    (communities, numbers.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bridge_does_not_merge_two_triangles() {
        let neighbours = [vec![1, 2], vec![0, 2], vec![0, 1, 3], vec![2, 4, 5], vec![3, 5], vec![3, 4], vec![]];
        assert_eq!(louvain(&neighbours), [0, 0, 0, 1, 1, 1, 2]);
    }
}
