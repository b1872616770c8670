//! Routes each labelled prompt and counts what went right.

use asf_core::route::Answer;
use serde::Serialize;

use super::cases::{Case, Expectation};

/// The output of `asf eval --json`. Shares are percentages, and `null` where no prompt tests them.
#[derive(Debug, Serialize)]
pub struct Scores {
    pub prompts: usize,
    /// A right skill is ranked first.
    #[serde(rename = "hit@1")]
    pub hit_at_1: Option<f64>,
    /// The share of right skills in the first five.
    #[serde(rename = "recall@5")]
    pub recall_at_5: Option<f64>,
    /// The share of right skills in the bundle.
    pub delivered: Option<f64>,
    /// Prompts that need no skill and get none.
    pub silent: Option<f64>,
    /// Prompts that should not bring up a certain skill and do not.
    pub kept_out: Option<f64>,
    pub latency_ms: Latency,
    pub tokens: Tokens,
    pub misses: Vec<Miss>,
}

#[derive(Debug, Serialize)]
pub struct Latency {
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
}

/// Estimates for one prompt.
#[derive(Debug, Serialize)]
pub struct Tokens {
    pub routed: usize,
    pub listing: usize,
}

/// A prompt whose bundle lacks a right skill or holds a wrong one.
#[derive(Debug, Serialize)]
pub struct Miss {
    pub query: String,
    pub missing: Vec<String>,
    pub unwanted: Vec<String>,
    pub bundle: Vec<String>,
}

/// `listing` is what it would cost to list every skill. There must be at least one case.
pub fn score(cases: &[Case], route: impl Fn(&str) -> Answer, listing: usize) -> Scores {
    let (mut first, mut recalled, mut delivered) = (Vec::new(), Vec::new(), Vec::new());
    let (mut silent, mut kept_out) = (Vec::new(), Vec::new());
    let (mut times, mut tokens, mut misses) = (Vec::new(), 0, Vec::new());
    for case in cases {
        let answer = route(&case.query);
        let bundle: Vec<String> = answer.bundle.into_iter().map(|entry| entry.id).collect();
        let (mut missing, mut unwanted) = (Vec::new(), Vec::new());
        match &case.expectation {
            Expectation::Skills(gold) => {
                let within = |places| {
                    answer.ranking.iter().take(places).filter(|ranked| gold.contains(&ranked.id)).count() as f64
                };
                missing.extend(gold.iter().filter(|id| !bundle.contains(id)).cloned());
                first.push(within(1));
                recalled.push(within(5) / gold.len() as f64);
                delivered.push(1.0 - missing.len() as f64 / gold.len() as f64);
            }
            Expectation::Silence => {
                unwanted.clone_from(&bundle);
                silent.push(f64::from(unwanted.is_empty()));
            }
            Expectation::Not(id) => {
                unwanted.extend(bundle.contains(id).then(|| id.clone()));
                kept_out.push(f64::from(unwanted.is_empty()));
            }
        }
        if !missing.is_empty() || !unwanted.is_empty() {
            misses.push(Miss { query: case.query.clone(), missing, unwanted, bundle });
        }
        times.push(answer.timings.total);
        tokens += answer.tokens;
    }
    times.sort_by(f64::total_cmp);
    let percentile = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1];
    Scores {
        prompts: cases.len(),
        hit_at_1: mean_percent(&first),
        recall_at_5: mean_percent(&recalled),
        delivered: mean_percent(&delivered),
        silent: mean_percent(&silent),
        kept_out: mean_percent(&kept_out),
        latency_ms: Latency { p50: percentile(50), p95: percentile(95), p99: percentile(99) },
        tokens: Tokens { routed: tokens.div_ceil(cases.len()), listing },
        misses,
    }
}

impl Scores {
    /// Each share that some prompt tests, by its name in the JSON.
    pub fn shares(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let all = [self.hit_at_1, self.recall_at_5, self.delivered, self.silent, self.kept_out];
        Self::SHARES.into_iter().zip(all).filter_map(|(name, share)| Some((name, share?)))
    }

    pub const SHARES: [&str; 5] = ["hit@1", "recall@5", "delivered", "silent", "kept_out"];
}

fn mean_percent(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| 100.0 * values.iter().sum::<f64>() / values.len() as f64)
}
