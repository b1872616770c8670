//! What the router gives back. Serialized, it is the output of `asf query --json`.

use std::fmt;

use serde::Serialize;

use super::explain::Explanation;
use super::warning::Warning;

/// The skills for one task.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The best ten, even when the bundle is empty. It never holds a skill that matched nothing.
    pub ranking: Vec<Ranked>,
    /// What to deliver: the best match first, each match followed by what it brought in.
    pub bundle: Vec<Entry>,
    /// The bundle in running order.
    pub plan: Vec<Step>,
    /// An estimate of the bundle's ids and descriptions.
    pub tokens: usize,
    /// Cycles, missing prerequisites, inputs of the wrong type and an exceeded budget, in words.
    pub warnings: Vec<String>,
    /// How long each stage took.
    pub timings: Timings,
    #[serde(skip)]
    #[doc(hidden)]
    pub explanation: Option<Explanation>,
    /// `warnings`, as values.
    #[serde(skip)]
    #[doc(hidden)]
    pub typed_warnings: Vec<Warning>,
    /// False for a /command, and for a turn that a program wrote. A hook adds nothing to those.
    #[serde(skip)]
    #[doc(hidden)]
    pub is_request: bool,
}

/// A skill and how well it matches.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ranked {
    /// The skill's id.
    pub id: String,
    /// Comparable only within one answer.
    pub score: f32,
    /// The estimated probability that suggesting it is right, from 0 to 1.
    pub confidence: f32,
}

/// A skill in a bundle.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// The skill's id.
    pub id: String,
    /// Its description, on one line.
    pub description: String,
    /// The file that it came from; empty for a manifest that was passed in memory.
    pub path: String,
    /// Why it is here.
    pub reason: Reason,
    /// The estimated probability that suggesting it is right, from 0 to 1. A prerequisite has the confidence of
    /// the skill that needs it.
    pub confidence: f32,
    /// The id of the skill that brought it in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
    /// Why it cannot simply be used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caveat: Option<Caveat>,
}

/// Why a skill is in a bundle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// It matches the task.
    Match,
    /// Another skill needs it.
    DependsOn,
    /// Another skill points to it, and it is relevant to the task.
    Related,
    /// It gives or takes another skill's data, and is relevant to the task.
    Flow,
    /// The user wants it with every task.
    Pinned,
}

/// What stands in the way of a skill that a bundle has to name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Caveat {
    /// The user has turned it off, or the task refuses it.
    Muted,
    /// Only the user may start it.
    ManualOnly,
    /// It conflicts with another skill of the bundle.
    InConflict,
}

/// A skill in running order.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The skill's id.
    pub id: String,
    /// The earlier steps that it has to wait for.
    pub after: Vec<String>,
    /// What earlier steps hand to it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub takes: Vec<Flow>,
    /// Its inputs that an earlier step gives with another type.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mismatches: Vec<Flow>,
    /// The prerequisites that it cannot wait for, because they wait for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub deadlocks: Vec<String>,
}

/// An output of one step that is an input of a later one.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Flow {
    /// The id of the earlier step.
    pub from: String,
    /// The input, as `name:type`.
    pub input: String,
}

/// Milliseconds.
#[derive(Debug, Clone, Copy, Default, Serialize)]
#[non_exhaustive]
pub struct Timings {
    /// Analyzing the task and scoring the catalog.
    pub recall: f64,
    /// Reordering the candidates and choosing among them.
    pub rerank: f64,
    /// Walking the graph.
    pub graph: f64,
    /// Ordering the steps.
    pub plan: f64,
    /// All four.
    pub total: f64,
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Muted => "turned off",
            Self::ManualOnly => "manual-only",
            Self::InConflict => "in conflict with another skill here",
        })
    }
}
