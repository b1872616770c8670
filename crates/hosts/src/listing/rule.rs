//! How a host lists skills by itself.

/// A host's rule for one size of context window.
#[derive(Debug, Clone, Copy)]
pub struct Rule {
    /// The host and the window, for a report.
    pub label: &'static str,
    /// What an entry takes besides its name and description: markup, and a path of ordinary length.
    pub markup_chars: usize,
    /// Where a description is cut. Zero if the host lists names alone.
    pub max_description_chars: usize,
    pub limit: Limit,
    /// Whether it ignores `disable-model-invocation`.
    pub lists_manual_only: bool,
    /// Whether a skill's `when_to_use` follows its description.
    pub shows_when_to_use: bool,
}

/// How many characters the user's skills may take, and what goes when they need more.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Unlimited,
    /// Every name stays, and descriptions are added in order wherever one still fits.
    DropsDescriptions {
        chars: usize,
    },
    /// The first `count` skills are listed, and the others are not.
    FirstEntries {
        count: usize,
    },
    /// Whole entries are added in order, then bare names for `name_chars` more. The other skills are not listed.
    DropsEntries {
        chars: usize,
        name_chars: usize,
    },
}

/// What the host's model sees of one skill.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shown {
    /// With a description of this many characters.
    Described(usize),
    Named,
    Unlisted,
}

impl Rule {
    /// What the model sees of each skill, given its name and description in the host's order.
    pub fn apply(&self, skills: &[(&str, &str)]) -> Vec<Shown> {
        let entry_chars = |name: &str| name.chars().count() + self.markup_chars;
        let (mut room, mut name_room) = match self.limit {
            Limit::Unlimited | Limit::FirstEntries { .. } => (usize::MAX, 0),
            Limit::DropsDescriptions { chars } => {
                (chars.saturating_sub(skills.iter().map(|(name, _)| entry_chars(name)).sum()), usize::MAX)
            }
            Limit::DropsEntries { chars, name_chars } => (chars, name_chars),
        };
        let drops_entries = matches!(self.limit, Limit::DropsEntries { .. });
        let show = |&(name, description): &(&str, &str)| {
            let described = description.chars().count().min(self.max_description_chars);
            let cost = if drops_entries { entry_chars(name) + described } else { described + ": ".len() };
            if let Some(left) = room.checked_sub(cost) {
                room = left;
                return if self.max_description_chars == 0 { Shown::Named } else { Shown::Described(described) };
            }
            if drops_entries {
                room = 0;
            }
            let left = name_room.checked_sub(name.chars().count() + ", ".len());
            name_room = left.unwrap_or(0);
            if left.is_some() { Shown::Named } else { Shown::Unlisted }
        };
        let mut shown: Vec<Shown> = skills.iter().map(show).collect();
        if let Limit::FirstEntries { count } = self.limit {
            shown.iter_mut().skip(count).for_each(|shown| *shown = Shown::Unlisted);
        }
        shown
    }

    /// The characters that one skill takes in the listing.
    pub fn chars(&self, name: &str, shown: Shown) -> usize {
        let is_bare = matches!(self.limit, Limit::DropsEntries { name_chars: 1.., .. });
        match shown {
            Shown::Described(chars) => name.chars().count() + self.markup_chars + chars,
            Shown::Named => name.chars().count() + if is_bare { ", ".len() } else { self.markup_chars },
            Shown::Unlisted => 0,
        }
    }
}

impl Shown {
    pub fn is_described(self) -> bool {
        matches!(self, Self::Described(_))
    }

    pub fn description_chars(self) -> usize {
        if let Self::Described(chars) = self { chars } else { 0 }
    }
}
