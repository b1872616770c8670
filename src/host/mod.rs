//! One module per host: where its skills are, its events, its install plan. Knows no scoring.
