//! Answers the module that asks for Claude Code's skill listing to be trimmed.

use foldhash::HashMap;

use super::trim::without;
use crate::Call;
use crate::install::{FEW_SKILLS, Listing};
use crate::store::Routing;

/// The trimmed listing of the event, if there is anything to trim.
pub fn trim(call: &Call<'_>, routing: &Routing) -> Option<String> {
    let indexed: HashMap<&str, &str> = routing.host_skills().map(|skill| (skill.id, skill.card.description)).collect();
    let keeps_names = match call.event.listing {
        Listing::Full => return None,
        Listing::Auto if indexed.len() <= FEW_SKILLS => return None,
        Listing::Auto | Listing::Names => true,
        Listing::None => false,
    };
    let trimmed = without(&call.event.text, &indexed, keeps_names)?;
    Some(format!(
        "{}\n\nSome skills are {}. {}",
        trimmed.trim_end(),
        if keeps_names { "listed by name alone" } else { "not listed" },
        call.how_to_search()
    ))
}
