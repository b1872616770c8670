//! Every fitted constant, in one place. docs/benchmarks.md shows what each signal earns.

#[derive(Debug, Clone)]
#[cfg_attr(feature = "unstable", derive(serde::Deserialize), serde(default, deny_unknown_fields))]
pub struct Tuning {
    /// What one occurrence counts for in each field: name, description, labels, parameters, body, usage, anchors.
    pub field_weight: [f32; 7],
    /// BM25's b: how much each field's length discounts it.
    pub length_norm: [f32; 7],
    /// BM25's k1: for a skill's summary, for the rest of a skill, and for a tool.
    pub saturation: [f32; 3],
    /// The share of a term's weight that comes from skills in general rather than from this catalog.
    pub background: f32,

    /// Weights are raised to a power that starts at the first value and grows by the second with each
    /// term, up to 2: every word of a short task counts, and in a long one the rare words have to.
    pub sharpness: [f32; 2],
    /// The most words that one task is searched by.
    pub max_words: usize,
    /// The most postings that one task reads. Lists are sorted by impact, so the weakest go unread.
    pub max_postings: usize,
    /// The weight of two adjacent words, against one word.
    pub pair: f32,
    /// The weight of a word with which people ask for anything, such as "help".
    pub asking: f32,
    /// The weight of a word that the shape of a value implies, such as "image" for `a.png`.
    pub implied: f32,
    /// The weight of "country" or "city" for the name of one.
    pub place: f32,
    /// The weight of a synonym.
    pub synonym: f32,
    /// The weight of a verb joined with its particle, such as "login" for "log me in".
    pub phrasal: f32,

    /// Whether recall is scaled by the fourth root of the share of the task that a candidate matches.
    pub coordinates: bool,
    /// The share of term-weighted Jaccard in the reranked score.
    pub jaccard: f32,
    /// The lift for a candidate whose whole name is in the task.
    pub name_coverage: f32,
    /// The lift from each linked candidate.
    pub link_support: f32,
    /// The lift for a prerequisite of another candidate.
    pub need_support: f32,
    /// The lift for the best candidate of one clause.
    pub clause: f32,
    /// The discount for a candidate that matches only what better ones match.
    pub repetition: f32,

    /// The weight of each signal in the confidence, in the order of `Signals::NAMES`, then a constant.
    /// Rounded from eval/fit_confidence.py, with the constant moved to the chosen threshold. The everyday
    /// name is set by hand, since the data holds it too seldom to fit, and the tool a little above its fit.
    pub confidence: [f32; 13],
    /// The confidence needed when quiet, normal and eager.
    pub needed: [f32; 3],
    /// A match needs the first share of the best score, less the second for each e-fold of words in the task.
    pub match_floor: [f32; 2],
    /// Or it needs to score this share of the best on words that no better match explains.
    pub novelty: f32,
    /// A soft neighbour needs this much of a match's share.
    pub neighbour_floor: f32,
    /// How much more a word of the name says about where the task mentions a skill.
    pub name_pull: f32,
}

const FITTED: Tuning = Tuning {
    field_weight: [4.0, 1.5, 1.0, 0.3, 0.25, 0.25, 1.0],
    length_norm: [0.5, 0.5, 0.5, 0.5, 0.75, 0.0, 0.5],
    saturation: [2.0, 1.0, 1.4],
    background: 0.5,

    sharpness: [0.8, 0.012],
    max_words: 48,
    max_postings: 24000,
    pair: 0.3,
    asking: 0.2,
    implied: 0.6,
    place: 0.4,
    synonym: 0.7,
    phrasal: 1.0,

    coordinates: true,
    jaccard: 0.12,
    name_coverage: 0.3,
    link_support: 0.05,
    need_support: 0.3,
    clause: 0.7,
    repetition: 0.2,

    confidence: [2.8, 1.7, 2.9, 1.2, -2.0, -4.4, 2.6, -0.6, 6.4, 0.9, -3.7, -2.1, -6.2],
    needed: [1.5, 0.0, -1.2],
    match_floor: [0.55, 0.08],
    novelty: 0.25,
    neighbour_floor: 0.8,
    name_pull: 3.0,
};

#[cfg(not(feature = "unstable"))]
pub const fn tuning() -> &'static Tuning {
    &FITTED
}

/// Ablations override constants with a JSON object in `ASF_TUNING`.
#[cfg(feature = "unstable")]
pub fn tuning() -> &'static Tuning {
    static TUNING: std::sync::LazyLock<Tuning> = std::sync::LazyLock::new(|| {
        std::env::var("ASF_TUNING")
            .map_or(FITTED, |json| serde_json::from_str(&json).expect("ASF_TUNING holds fields of `Tuning`"))
    });
    &TUNING
}

#[cfg(feature = "unstable")]
impl Default for Tuning {
    fn default() -> Self {
        FITTED
    }
}
