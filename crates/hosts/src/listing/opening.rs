//! Starts a conversation on a host whose listing asf cannot rewrite, and so adds to.

use super::{Chooser, Limit, Shown};
use crate::Call;
use crate::hint::{self, Access, Background};
use crate::install::{Listing, Record};
use crate::places::Places;
use crate::store::{Mark, Routing};

/// The `--listing` of the install in force.
pub fn installed_mode(places: &Places) -> Listing {
    Record::in_force(places).map(|record| record.options.listing).unwrap_or_default()
}

/// Chooses the descriptions that the host's listing lacks, and notes what the model then has. Gives the text that
/// follows `note` at the start of the conversation, if there is any.
pub fn opening(call: &Call<'_>, routing: &Routing, note: &str) -> anyhow::Result<Option<String>> {
    let places = call.places()?;
    let chooser = Chooser::new(call.host, places, routing, Some(&call.dir));
    let mut offered = chooser.offered(|_| true);
    if routing.view.hides_skills {
        offered.iter_mut().for_each(|skill| skill.shown = Shown::Unlisted);
    }
    let mode = match installed_mode(places) {
        Listing::Names | Listing::None if !routing.view.hides_skills => Listing::Full,
        mode => mode,
    };
    let choice = chooser.choose(&offered, mode);
    let shown = |id: &str| offered.iter().find(|skill| skill.id == id).map_or(Shown::Unlisted, |skill| skill.shown);
    let lacking = choice.descriptions.iter().flatten().filter(|(id, _)| !shown(id).is_described());
    let lines = lacking.filter_map(|(id, description)| {
        // The host gives the path of each skill that it names.
        let path = routing.get(id)?.path;
        let access = if shown(id) == Shown::Named { Access::ByName("") } else { Access::read(path) };
        Some(Background { id, description: description.into(), access })
    });
    let (text, added) = hint::background(lines, hint::MAX_BYTES - note.len());

    let mut conversation = call.conversation();
    let is_unlimited = call.host.listing().rules.first().is_some_and(|rule| rule.limit == Limit::Unlimited);
    let is_whole = is_unlimited && !routing.view.hides_skills;
    let by_host = offered.iter().filter(|skill| !is_whole && skill.shown.is_described()).map(|skill| skill.id);
    chooser.record(&mut conversation, by_host.chain(added), choice.allowance);
    conversation.add(Mark::AllListed, is_whole.then_some(""));
    let needs_note = routing.view.hides_skills || choice.descriptions.is_some() || routing.view.has_added_sources();
    Ok(needs_note.then(|| format!("{note}\n{text}").trim_end().to_owned()))
}
