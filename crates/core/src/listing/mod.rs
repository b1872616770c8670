//! Chooses the descriptions that a model starts a conversation with, before there is any prompt to route.

mod abridge;
mod inert;
mod priority;

pub use abridge::abridge;
pub use inert::inert;
pub use priority::{Circumstances, Use, by_priority};
