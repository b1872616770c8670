//! Findings about a catalog.
