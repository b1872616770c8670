//! Every fitted constant, in one place. docs/benchmarks.md shows what each signal earns.

/// One value for each field of a skill: name, description, parameters and body.
pub type PerField<T> = [T; 4];

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tuning {
    /// BM25F: what one occurrence in each field counts for.
    pub field_weight: PerField<f32>,
    /// BM25F: how much a field's length discounts it.
    pub length_norm: PerField<f32>,
    /// BM25's k1 for a skill with a body, and for a tool, whose text is too short to repeat itself.
    pub saturation: [f32; 2],
    /// The share of a term's weight that comes from skills in general rather than from this catalog.
    pub background: f32,
    /// The weight of two adjacent words against one word.
    pub pair: f32,
    /// The share of term-weighted Jaccard in the reranked score.
    pub jaccard: f32,
    /// A match needs this share of the best score.
    pub match_floor: f32,
    /// A soft neighbour needs this share of the best score.
    pub neighbour_floor: f32,
}

const FITTED: Tuning = Tuning {
    field_weight: [3.0, 1.5, 0.5, 0.25],
    length_norm: [0.5, 0.6, 0.6, 0.8],
    saturation: [4.0, 2.0],
    background: 0.5,
    pair: 0.25,
    jaccard: 0.1,
    match_floor: 0.45,
    neighbour_floor: 0.35,
};

impl Default for Tuning {
    fn default() -> Self {
        FITTED
    }
}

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
