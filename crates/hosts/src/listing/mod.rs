//! The listing: which descriptions a host's model starts a conversation with.

mod block;
mod choice;
mod forecast;
mod opening;
mod rewrite;
mod rule;
mod usage;

pub(crate) use block::described;
pub use choice::{Choice, Chooser, DESCRIPTION_CHARS, Offered, default_allowance, full_description};
pub use forecast::{Forecast, forecast};
pub use opening::{installed_mode, opening};
pub(crate) use rewrite::{BY_ASF, predict, rewrite};
pub use rule::{Limit, Rule, Shown};
pub(crate) use usage::days_since;

/// How a host lists skills, and what asf can do about it.
pub struct HostListing {
    /// The rule for its default model first. Empty if the rule is not known.
    pub rules: &'static [Rule],
    pub control: Control,
    /// The files in a project that hold instructions for its model.
    pub instructions: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Control {
    /// asf is handed the listing and rewrites it.
    Rewrites,
    /// The same, where the model has to be told each skill's path.
    RewritesWithPaths,
    /// The same, where the result has to be this much shorter than the host's listing.
    Shortens { by_chars: usize },
    /// The listing stays, and asf adds the chosen descriptions that it lacks.
    Appends,
    /// An install hides skills from the host, and asf names those and describes the chosen ones.
    Hides,
}
