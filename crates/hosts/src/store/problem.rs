//! What can go wrong on the way to a catalog without stopping it.

use std::fmt;

use asf_core::error::Error;

#[derive(Debug)]
pub enum Problem {
    /// A config file, or a key of one, cannot be used.
    Config(String),
    /// An index could not be rebuilt, so the old one serves.
    Stale(Error),
    /// An index or a view could not be saved, so it serves from memory.
    Unsaved(Error),
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Config(problem) => f.write_str(problem),
            Self::Stale(error) | Self::Unsaved(error) => write!(f, "the index may be out of date: {error}"),
        }
    }
}
