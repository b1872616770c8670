//! Finds the similar pairs among sparse vectors without comparing all with all.

use std::cmp::Ordering;

use foldhash::HashMap;
use rayon::prelude::*;

/// A vector is compared with the first `HOLDERS` others that have one of its `PROBES` heaviest shared features.
const PROBES: usize = 8;
const HOLDERS: usize = 64;

/// Features with their weights, sorted by feature and of length one.
pub struct Vector(Vec<(u64, f32)>);

impl Vector {
    pub fn new(mut features: Vec<(u64, f32)>) -> Self {
        features.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        features.dedup_by_key(|&mut (feature, _)| feature);
        let length = features.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
        Self(features.into_iter().map(|(feature, weight)| (feature, weight / length)).collect())
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        let (mut a, mut b, mut sum) = (0, 0, 0.0);
        while let (Some(ours), Some(theirs)) = (self.0.get(a), other.0.get(b)) {
            let order = ours.0.cmp(&theirs.0);
            sum += if order == Ordering::Equal { ours.1 * theirs.1 } else { 0.0 };
            a += usize::from(order != Ordering::Greater);
            b += usize::from(order != Ordering::Less);
        }
        sum
    }
}

/// Each vector with the closest other that `accepts` takes, if their cosine reaches `threshold`. Closest first.
pub fn closest_pairs(
    vectors: &[Vector],
    threshold: f32,
    accepts: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<(usize, usize, f32)> {
    let mut holders = HashMap::<u64, Vec<usize>>::default();
    for (at, vector) in vectors.iter().enumerate() {
        vector.0.iter().for_each(|&(feature, _)| holders.entry(feature).or_default().push(at));
    }
    let closest = |(at, vector): (usize, &Vector)| {
        let mut shared: Vec<_> = vector.0.iter().filter(|(feature, _)| holders[feature].len() > 1).collect();
        shared.sort_by(|a, b| b.1.total_cmp(&a.1));
        let probed = shared.iter().take(PROBES).flat_map(|(feature, _)| holders[feature].iter().take(HOLDERS));
        let mut others: Vec<usize> = probed.copied().filter(|&other| other != at).collect();
        others.sort_unstable();
        others.dedup();
        let scored =
            others.into_iter().rev().map(|other| (at.min(other), at.max(other), vector.cosine(&vectors[other])));
        scored.filter(|&(a, b, cosine)| cosine >= threshold && accepts(a, b)).max_by(|a, b| a.2.total_cmp(&b.2))
    };
    let mut pairs: Vec<_> = vectors.par_iter().enumerate().filter_map(closest).collect();
    pairs.sort_by(|a, b| b.2.total_cmp(&a.2).then((a.0, a.1).cmp(&(b.0, b.1))));
    pairs.dedup();
    pairs
}

/// The feature that stands for a word.
pub fn hash(word: &str) -> u64 {
    crc32fast::hash(word.as_bytes()).into()
}
