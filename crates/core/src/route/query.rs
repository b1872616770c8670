//! What a caller asks for.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::context::Context;

static NO_CONTEXT: Context = Context::new();
static NO_TRIGGERS: BTreeMap<String, Vec<String>> = BTreeMap::new();

/// How sure asf has to be before it suggests anything.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Sensitivity {
    /// Speaks only on a strong match.
    Quiet,
    /// The default of the hooks.
    #[default]
    Normal,
    /// Speaks on a weak match too.
    Eager,
}

/// A task and the limits on its answer.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Query<'a> {
    pub(super) task: &'a str,
    pub(super) budget: usize,
    pub(super) max_skills: usize,
    pub(super) sensitivity: Option<Sensitivity>,
    pub(super) muted: &'a [String],
    pub(super) unsuggested: &'a [String],
    pub(super) pinned: &'a [String],
    pub(super) triggers: &'a BTreeMap<String, Vec<String>>,
    pub(super) context: &'a Context,
    pub(super) counts_schemas: bool,
    pub(super) explains: bool,
}

impl<'a> Query<'a> {
    #[doc(hidden)]
    pub const DEFAULT_BUDGET: usize = 4000;
    #[doc(hidden)]
    pub const DEFAULT_MAX_SKILLS: usize = 5;

    /// A search, which gives the best matches however weak they are: at most 5, in 4,000 tokens.
    pub fn new(task: &'a str) -> Self {
        Self {
            task,
            budget: Self::DEFAULT_BUDGET,
            max_skills: Self::DEFAULT_MAX_SKILLS,
            sensitivity: None,
            muted: &[],
            unsuggested: &[],
            pinned: &[],
            triggers: &NO_TRIGGERS,
            context: &NO_CONTEXT,
            counts_schemas: false,
            explains: false,
        }
    }

    /// The estimated tokens that the bundle may take. The best match and its prerequisites come
    /// whatever the budget, with a warning.
    pub fn budget(self, budget: usize) -> Self {
        Self { budget, ..self }
    }

    /// How many skills the bundle may hold, not counting their prerequisites.
    pub fn max_skills(self, max_skills: usize) -> Self {
        Self { max_skills, ..self }
    }

    /// Answers as a hook does: with an empty bundle for small talk, commands and weak matches.
    pub fn sensitivity(self, sensitivity: Sensitivity) -> Self {
        Self { sensitivity: Some(sensitivity), ..self }
    }

    /// The ids of skills that are never suggested. As prerequisites they are named, with a caveat.
    #[doc(hidden)]
    pub fn muted(self, muted: &'a [String]) -> Self {
        Self { muted, ..self }
    }

    /// The ids of skills that come only when they are named, pinned or needed by another.
    #[doc(hidden)]
    pub fn unsuggested(self, unsuggested: &'a [String]) -> Self {
        Self { unsuggested, ..self }
    }

    /// The ids of skills that come with every task, after its matches.
    #[doc(hidden)]
    pub fn pinned(self, pinned: &'a [String]) -> Self {
        Self { pinned, ..self }
    }

    /// The phrases that always bring a skill, by its id.
    #[doc(hidden)]
    pub fn triggers(self, triggers: &'a BTreeMap<String, Vec<String>>) -> Self {
        Self { triggers, ..self }
    }

    /// What is known of the project and the conversation.
    pub fn context(self, context: &'a Context) -> Self {
        Self { context, ..self }
    }

    /// Charges input schemas to the budget too, for a bundle that is to be sent as a provider's tools.
    pub fn counting_schemas(self) -> Self {
        Self { counts_schemas: true, ..self }
    }

    /// Whether it has no sensitivity, and so gives the best matches however weak they are.
    #[doc(hidden)]
    pub fn is_search(&self) -> bool {
        self.sensitivity.is_none()
    }

    #[doc(hidden)]
    pub fn explained(self) -> Self {
        Self { explains: true, ..self }
    }

    pub(super) fn mutes(&self, id: &str) -> bool {
        self.muted.iter().any(|muted| muted == id)
    }

    pub(super) fn volunteers(&self, id: &str) -> bool {
        !self.unsuggested.iter().any(|unsuggested| unsuggested == id)
    }
}

impl<'a> From<&'a str> for Query<'a> {
    fn from(task: &'a str) -> Self {
        Self::new(task)
    }
}
