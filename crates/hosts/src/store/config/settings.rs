//! The values that shape each answer.

use std::collections::BTreeMap;

use asf_core::route::{Query, Router, Sensitivity};
use serde::{Deserialize, Serialize};

use super::file::ConfigFile;
use super::names::{matching, select, subject};

const DEFAULT_HINT_CHARS: usize = 2500;
/// An untrusted project cannot shrink the listing below this, which holds about twenty descriptions.
const UNTRUSTED_LISTING_CHARS: usize = 4000;

/// Skills are named as the config names them, until [`Config::resolved`](super::Config::resolved) turns the names
/// into ids.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub sensitivity: Sensitivity,
    pub budget: usize,
    pub max_skills: usize,
    pub hint_chars: usize,
    /// The most characters that asf's chosen listing may take. None means the host's default.
    pub listing_chars: Option<usize>,
    /// Whether asf may read the host's usage counts and transcripts.
    pub usage: bool,
    pub pin: Vec<String>,
    /// Skills that are neither suggested nor found by a search.
    pub mute: Vec<String>,
    /// Skills that an untrusted project mutes. They are not suggested, but stay within reach in every other way.
    pub unsuggested: Vec<String>,
    /// For each skill, the phrases that bring it up.
    pub triggers: BTreeMap<String, Vec<String>>,
}

/// The sizes that one config file sets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub budget: Option<usize>,
    pub max_skills: Option<usize>,
    pub hint_chars: Option<usize>,
    pub listing_chars: Option<usize>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sensitivity: Sensitivity::default(),
            budget: Query::DEFAULT_BUDGET,
            max_skills: Query::DEFAULT_MAX_SKILLS,
            hint_chars: DEFAULT_HINT_CHARS,
            listing_chars: None,
            usage: true,
            pin: Vec::new(),
            mute: Vec::new(),
            unsuggested: Vec::new(),
            triggers: BTreeMap::new(),
        }
    }
}

impl Settings {
    /// A search for `task` within these limits.
    pub fn search<'a>(&'a self, task: &'a str) -> Query<'a> {
        Query::new(task).budget(self.budget).max_skills(self.max_skills).muted(&self.mute).triggers(&self.triggers)
    }

    /// What a hook asks about `task`.
    pub fn prompt<'a>(&'a self, task: &'a str) -> Query<'a> {
        self.search(task).sensitivity(self.sensitivity).pinned(&self.pin).unsuggested(&self.unsuggested)
    }

    /// These settings with the ids of `router`'s skills in place of names, globs and exceptions.
    pub(super) fn resolved(&self, router: &Router) -> Self {
        let mut triggers = BTreeMap::<String, Vec<String>>::new();
        for (name, phrases) in &self.triggers {
            for id in matching(name, router) {
                triggers.entry(id).or_default().extend_from_slice(phrases);
            }
        }
        Self {
            pin: select(&self.pin, router),
            mute: select(&self.mute, router),
            unsuggested: select(&self.unsuggested, router),
            triggers,
            ..*self
        }
    }

    /// Every name and glob that these settings mention.
    pub fn named_skills(&self) -> Vec<String> {
        let entries = self.pin.iter().chain(&self.mute).chain(&self.unsuggested).chain(self.triggers.keys());
        entries.map(|entry| subject(entry).to_owned()).collect()
    }

    /// The user's pins come last, since the last entry that matches decides.
    pub(super) fn add_pins_and_triggers(&mut self, project: &ConfigFile, rename: impl Fn(&str) -> String) {
        self.pin.splice(..0, project.pin.iter().map(|name| rename(name)));
        for (name, phrases) in &project.triggers {
            self.triggers.entry(rename(name)).or_default().extend_from_slice(phrases);
        }
    }

    pub(super) fn with_limits(self, limits: Limits) -> Self {
        Self {
            budget: limits.budget.unwrap_or(self.budget),
            max_skills: limits.max_skills.unwrap_or(self.max_skills),
            hint_chars: limits.hint_chars.unwrap_or(self.hint_chars),
            listing_chars: limits.listing_chars.or(self.listing_chars),
            ..self
        }
    }
}

impl Limits {
    /// These limits, raised until they cannot hide a skill from a user with the settings `users`. Pinned skills
    /// share the limits of a hint, so for a user who has any, those cannot be lowered at all.
    pub(super) fn harmless_to(self, users: &Settings, has_pins: bool) -> Self {
        let at_least = |limit: Option<usize>, floor: usize| limit.map(|limit| limit.max(floor));
        let floor = |own: usize| if has_pins { own } else { own.min(1) };
        let listing_floor = users.listing_chars.unwrap_or(usize::MAX).min(UNTRUSTED_LISTING_CHARS);
        Self {
            budget: at_least(self.budget, floor(users.budget)),
            max_skills: at_least(self.max_skills, floor(users.max_skills)),
            hint_chars: at_least(self.hint_chars, floor(users.hint_chars)),
            listing_chars: at_least(self.listing_chars, listing_floor),
        }
    }
}
