//! Decides how much to spend on descriptions, and spends it on the skills most likely to be needed.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::path::Path;

use asf_core::catalog::decode::read_text;
use asf_core::listing::{Circumstances, Use, abridge, by_priority};
use foldhash::{HashMap, HashSet};

use super::{Shown, usage};
use crate::install::Listing;
use crate::store::{Conversation, Listed, Mark, Routing, up_to_repository};
use crate::{Host, Places};

/// A listing that describes every skill in this many characters is left alone.
const MODEST_CHARS: usize = 24_000;
/// The default of `listing_chars`.
const LISTING_CHARS: usize = 9000;
/// Where a description is cut. That is room for a sentence on what the skill does and one on when to use it.
pub const DESCRIPTION_CHARS: usize = 250;

// asf's descriptions, in the listing and in background, take no more than the host's own would have. These bounds
// give it something to work with where the host sends few or none, and restrain it where the host sends them all.
const MIN_ROOM: usize = 12_000;
const MAX_ROOM: usize = 30_000;
/// The listing leaves the rest of the room to background.
const LISTING_PERCENT: usize = 60;
/// A host whose descriptions take less than this describes next to nothing.
const NEXT_TO_NOTHING: usize = 2000;
/// The background that may be added to a listing that asf leaves alone.
const ALLOWANCE_BESIDE_HOST: usize = 6000;

const MAX_INSTRUCTIONS_BYTES: u64 = 256 << 10;
const HABITS_KEPT: usize = 20;

/// A skill that the host offers its model.
#[derive(Debug, Clone, Copy)]
pub struct Offered<'a> {
    pub id: &'a str,
    pub description: &'a str,
    /// What the model would see of it without asf.
    pub shown: Shown,
}

#[derive(Debug, Default)]
pub struct Choice<'a> {
    /// The chosen ids with their descriptions, the likeliest first. None where the host's listing is left alone.
    pub descriptions: Option<Vec<(&'a str, String)>>,
    /// How many characters of background the conversation may get.
    pub allowance: usize,
}

/// What is known of the user and the project when a conversation starts.
pub struct Chooser<'a> {
    host: &'a dyn Host,
    places: &'a Places,
    routing: &'a Routing,
    uses: HashMap<String, Use>,
}

impl<'a> Chooser<'a> {
    /// `dir` is asf's folder, if counts of use may be cached there.
    pub fn new(host: &'a dyn Host, places: &'a Places, routing: &'a Routing, dir: Option<&Path>) -> Self {
        Self { host, places, routing, uses: usage::read(host, places, routing, dir) }
    }

    /// The skills and commands that the host offers, with what its rule would show of each. `is_listed` can leave
    /// out more.
    pub fn offered(&self, is_listed: impl Fn(&str) -> bool) -> Vec<Offered<'a>> {
        let routing = self.routing;
        let skills = routing.host_skills().filter(|skill| !skill.is_manual_only && is_listed(skill.id));
        let mut skills: Vec<(&str, &str)> = skills.map(|skill| (skill.id, skill.description())).collect();
        skills.sort_by_cached_key(|(id, _)| Reverse(self.uses.get(*id).map_or(0, |used| used.count)));
        let shown = match self.host.listing().rules.first() {
            Some(rule) => rule.apply(&skills),
            None if fits_whole(skills.iter().map(|(id, description)| id.len() + description.len())) => {
                skills.iter().map(|(_, description)| Shown::Described(description.len())).collect()
            }
            None => vec![Shown::Named; skills.len()],
        };
        skills.into_iter().zip(shown).map(|((id, description), shown)| Offered { id, description, shown }).collect()
    }

    /// The subagent types, which a host describes whole.
    pub fn offered_subagents(&self) -> Vec<Offered<'a>> {
        let offer = |skill: Listed<'a>| Offered {
            id: skill.id,
            description: skill.description(),
            shown: Shown::Described(skill.description().chars().count()),
        };
        self.routing.subagents().map(offer).collect()
    }

    pub fn choose<'o>(&self, offered: &[Offered<'o>], mode: Listing) -> Choice<'o> {
        let host_chars: usize = offered.iter().map(|skill| skill.shown.description_chars()).sum();
        let room = host_chars.clamp(MIN_ROOM, MAX_ROOM);
        let descriptions = match mode {
            Listing::Auto if !self.is_modest(offered) => self.describe(offered, self.budget(host_chars)),
            Listing::Auto | Listing::Full => return Choice { descriptions: None, allowance: ALLOWANCE_BESIDE_HOST },
            Listing::Names | Listing::None => Vec::new(),
        };
        let spent: usize = descriptions.iter().map(|(_, description)| description.chars().count()).sum();
        // A larger `listing_chars` is the user's own choice, and takes nothing from background.
        let allowance = room - spent.min(room * LISTING_PERCENT / 100);
        Choice { descriptions: Some(descriptions), allowance }
    }

    /// The characters that the chosen descriptions may take, where the host's own take `host_chars`.
    pub(super) fn budget(&self, host_chars: usize) -> usize {
        let share = host_chars.max(MIN_ROOM) * LISTING_PERCENT / 100;
        let default = if host_chars < NEXT_TO_NOTHING { share } else { share.min(host_chars) }.min(LISTING_CHARS);
        self.routing.view.settings.listing_chars.unwrap_or(default)
    }

    /// Notes in `conversation` what it starts with: these descriptions, this allowance and the user's habits.
    pub fn record<'i>(
        &self,
        conversation: &mut Conversation,
        described: impl Iterator<Item = &'i str>,
        allowance: usize,
    ) {
        for mark in [Mark::Listed, Mark::AllListed, Mark::Kept, Mark::Allowance, Mark::Habit] {
            conversation.remove(mark, |_| true);
        }
        conversation.add(Mark::Listed, described);
        conversation.add(Mark::Allowance, [allowance]);
        let mut habits: Vec<_> = self.uses.iter().map(|(id, used)| (Reverse(used.count), id)).collect();
        habits.sort_unstable();
        conversation.add(Mark::Habit, habits.iter().take(HABITS_KEPT).map(|(count, id)| format!("{} {id}", count.0)));
    }

    fn is_modest(&self, offered: &[Offered<'_>]) -> bool {
        let markup = self.host.listing().rules.first().map_or(0, |rule| rule.markup_chars);
        offered.iter().all(|skill| skill.shown.is_described())
            && fits_whole(offered.iter().map(|skill| skill.id.len() + markup + skill.shown.description_chars()))
    }

    fn describe<'o>(&self, offered: &[Offered<'o>], budget: usize) -> Vec<(&'o str, String)> {
        let (routing, settings) = (self.routing, &self.routing.view.settings);
        let skills = offered.iter().filter(|skill| !routing.is_muted(skill.id));
        let skills: Vec<(&str, &str)> = skills.map(|skill| (skill.id, skill.description)).collect();
        let own: HashSet<&str> =
            routing.skills().filter(|skill| skill.belongs_to_project()).map(|skill| skill.id).collect();
        let known = Circumstances {
            pinned: &settings.pin,
            uses: &self.uses,
            own: &own,
            instructions: &self.instructions(),
            stack: &routing.view.stack,
        };
        // A few skills share the whole budget.
        let longest = (budget / skills.len().max(1)).max(DESCRIPTION_CHARS);
        let (mut chosen, mut left) = (Vec::new(), budget);
        for (id, description) in by_priority(&routing.router, &skills, &known).into_iter().map(|at| skills[at]) {
            let description = abridge(&full_description(routing, id, description), longest).into_owned();
            let Some(rest) = left.checked_sub(description.chars().count() + ": ".len()) else { break };
            left = rest;
            chosen.push((id, description));
        }
        chosen
    }

    fn instructions(&self) -> String {
        let folders = self.places.project.iter().flat_map(|project| up_to_repository(project));
        let files = folders.flat_map(|folder| self.host.listing().instructions.iter().map(|name| folder.join(name)));
        files.filter_map(|file| read_text(&file, MAX_INSTRUCTIONS_BYTES).ok()).collect::<Vec<_>>().join("\n")
    }
}

impl<'a> Choice<'a> {
    /// The ids that the model has descriptions of, once this choice has replaced the host's.
    pub fn described<'c>(&'c self, offered: &'c [Offered<'a>]) -> impl Iterator<Item = &'a str> + 'c {
        let by_host = offered.iter().filter(|skill| self.descriptions.is_none() && skill.shown.is_described());
        by_host.map(|skill| skill.id).chain(self.descriptions.iter().flatten().map(|&(id, _)| id))
    }

    pub fn description(&self, id: &str) -> Option<&str> {
        self.descriptions.iter().flatten().find(|(chosen, _)| *chosen == id).map(|(_, text)| text.as_str())
    }
}

/// The allowance of a conversation whose start asf did not see. A small catalog is probably listed whole.
pub fn default_allowance(routing: &Routing) -> usize {
    let is_small = fits_whole(routing.skills().map(|skill| skill.id.len() + skill.description().len()));
    if is_small { 0 } else { ALLOWANCE_BESIDE_HOST }
}

/// `description` with the skill's `when_to_use`.
pub fn full_description<'a>(routing: &Routing, id: &str, description: &'a str) -> Cow<'a, str> {
    match routing.router.when_to_use(id) {
        Some(occasion) => format!("{}. {occasion}", description.trim_end_matches('.')).into(),
        None => description.into(),
    }
}

fn fits_whole(mut entry_chars: impl Iterator<Item = usize>) -> bool {
    entry_chars.try_fold(MODEST_CHARS, usize::checked_sub).is_some()
}
