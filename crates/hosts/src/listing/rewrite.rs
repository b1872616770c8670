//! Puts asf's choice into the `<available_skills>` block that a host's plugin hands over before each request.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Context;
use foldhash::HashSet;

use super::block::{self, BARE_NAMES, Block};
use super::{Choice, Chooser, Control, Offered, Shown, installed_mode};
use crate::Call;
use crate::hint::inert;
use crate::install::Listing;
use crate::store::{Conversation, Listed, Mark, Routing, stable_hash};

/// Where room is short, every skill is named only if that takes no more than this share of it.
const NAMES_PERCENT: usize = 60;

/// A second [`Mark::HasListing`] has this value if asf wrote the listing, which then says how to search.
pub const BY_ASF: &str = "asf";

/// A skill of the block that asf has indexed.
struct Known<'a> {
    skill: Listed<'a>,
    shown: Shown,
    location: &'a str,
}

/// The event's `text` with asf's listing. The first answer to a block stands for the whole conversation, so that the
/// provider's prompt cache holds.
pub fn rewrite(call: &Call<'_>) -> anyhow::Result<String> {
    let (text, id) = (call.event.text("text"), &call.session.id);
    let (block, range) = block::find(text).context("the text has no listing in the host's usual form")?;
    let mode = installed_mode(call.places()?);
    let key = stable_hash(format!("{mode:?}{}", &text[range.clone()]));

    // It has a file of its own, which a prompt does not have to read.
    let mut answers =
        Conversation::open(&call.dir, &if id.is_empty() { String::new() } else { format!("{id} listing") });
    let earlier = answers.values(Mark::Rewritten).find_map(|line| serde_json::from_str(line.strip_prefix(&key)?).ok());
    let inside: Option<String> = match earlier {
        Some(inside) => inside,
        None => {
            let inside = choose(call, &block, range.len(), mode)?;
            answers.remove(Mark::Rewritten, |_| true);
            answers.add(Mark::Rewritten, [format!("{key}{}", serde_json::json!(inside))]);
            inside
        }
    };
    let rest = if mode == Listing::None { "More skills are installed" } else { "Skills listed by name alone work too" };
    let inside = inside.context("the host's listing is left as it is")?;
    Ok(block::replace(text, range, &inside, &format!("{rest}. {}", call.how_to_search())))
}

/// Notes what the listing will describe under `mode`, for a prompt that comes before it or that asf is not shown it
/// for. No mode means that the model gets no listing.
pub fn predict(call: &Call<'_>, routing: &Routing, mode: Option<Listing>) -> anyhow::Result<()> {
    let chooser = Chooser::new(call.host, call.places()?, routing, Some(&call.dir));
    let skills = routing.host_skills().filter(|skill| mode.is_some() && !skill.is_manual_only);
    let skills: Vec<(&str, &str)> = skills.map(|skill| (skill.id, skill.description())).collect();
    let shown = call.host.listing().rules.first().context("the host's listing is not known")?.apply(&skills);
    let offered: Vec<Offered<'_>> =
        skills.into_iter().zip(shown).map(|((id, description), shown)| Offered { id, description, shown }).collect();
    let choice = chooser.choose(&offered, mode.unwrap_or(Listing::None));
    record(call, &chooser, &choice, &offered, mode.is_some());
    Ok(())
}

/// Drops the least likely descriptions until the listing takes at most `room` characters. Gives whether that leaves
/// room to name the skills that the host does not list.
pub(super) fn fit(choice: &mut Choice<'_>, offered: &[Offered<'_>], room: usize) -> bool {
    let name_chars = |skill: &Offered<'_>| skill.id.len() + "- \n".len();
    let names_all = offered.iter().map(name_chars).sum::<usize>() <= room.saturating_mul(NAMES_PERCENT) / 100;
    let named = offered.iter().filter(|skill| names_all || skill.shown != Shown::Unlisted);
    let mut left = room.saturating_sub(named.map(name_chars).sum());
    if let Some(descriptions) = &mut choice.descriptions {
        descriptions.retain(|(id, description)| {
            let name = if names_all { 0 } else { id.len() + "- \n".len() };
            left.checked_sub(name + ": ".len() + description.len()).map(|rest| left = rest).is_some()
        });
    }
    names_all
}

fn record(call: &Call<'_>, chooser: &Chooser<'_>, choice: &Choice<'_>, offered: &[Offered<'_>], has_listing: bool) {
    let mut conversation = call.conversation();
    chooser.record(&mut conversation, choice.described(offered), choice.allowance);
    conversation.remove(Mark::HasListing, |_| true);
    conversation.add(Mark::HasListing, has_listing.then_some(""));
    conversation.add(Mark::HasListing, (!offered.is_empty() && choice.descriptions.is_some()).then_some(BY_ASF));
}

/// The new inside of `block`, which has `chars`. Entries that asf has not indexed stay as they are.
fn choose(call: &Call<'_>, block: &Block<'_>, chars: usize, mode: Listing) -> anyhow::Result<Option<String>> {
    let routing = &call.start()?;
    // One agent's settings may turn a skill on again. No hint would bring its description back.
    let find = |name: &str| routing.get(name).filter(|skill| skill.loaded_by_host && !routing.is_off(name));
    let mut known = known(routing, block, find);
    let offered = known.iter().filter(|known| !known.skill.is_manual_only);
    let offered: Vec<Offered<'_>> = offered
        .map(|known| Offered { id: known.skill.id, description: known.skill.description(), shown: known.shown })
        .collect();
    let chooser = Chooser::new(call.host, call.places()?, routing, Some(&call.dir));
    let mut choice = chooser.choose(&offered, mode);

    let mut inside: String = block.entries.iter().filter(|it| find(&it.name).is_none()).map(|it| it.text).collect();
    let bare: Vec<&str> = block.bare_names.iter().copied().filter(|name| find(name).is_none()).collect();
    inside.extend((!bare.is_empty()).then(|| format!("{BARE_NAMES}{}\n", bare.join(", "))));
    let control = call.host.listing().control;
    let mut left_out = 0;
    if let Control::Shortens { by_chars } = control
        && !fit(&mut choice, &offered, chars.saturating_sub(by_chars + inside.len()))
    {
        let stays = |known: &Known<'_>| known.shown != Shown::Unlisted || choice.description(known.skill.id).is_some();
        left_out = known.extract_if(.., |known| !stays(known)).count();
    }
    record(call, &chooser, &choice, &offered, true);
    if choice.descriptions.is_none() || known.is_empty() {
        return Ok(None);
    }
    if mode != Listing::None {
        inside += &lines(&known, &choice, control == Control::RewritesWithPaths);
        inside.extend((left_out > 0).then(|| format!("and {left_out} more\n")));
    }
    Ok(Some(inside))
}

/// In the host's order, followed by those that it had no room for.
fn known<'a>(routing: &'a Routing, block: &'a Block<'_>, find: impl Fn(&str) -> Option<Listed<'a>>) -> Vec<Known<'a>> {
    let described = block.entries.iter().filter_map(|entry| {
        let shown = Shown::Described(entry.description.chars().count());
        Some(Known { skill: find(&entry.name)?, shown, location: &entry.location })
    });
    let bare = |shown| move |skill: Listed<'a>| Known { skill, shown, location: skill.path };
    let named = block.bare_names.iter().filter_map(|name| find(name)).map(bare(Shown::Named));
    let mut known: Vec<Known<'a>> = described.chain(named).collect();
    let listed: HashSet<&str> = known.iter().map(|known| known.skill.id).collect();
    let others = routing.host_skills().filter(|skill| !skill.is_manual_only && !listed.contains(skill.id));
    known.extend(others.filter(|_| block.unlisted > 0).map(bare(Shown::Unlisted)));
    known
}

/// A line for each skill. With paths, those in one folder share a heading that gives them.
fn lines(known: &[Known<'_>], choice: &Choice<'_>, with_paths: bool) -> String {
    let mut by_heading = BTreeMap::<String, String>::new();
    for Known { skill, location, .. } in known {
        let file = Path::new(location);
        let folder = file.ancestors().nth(2).filter(|folder| folder.join(skill.id).join("SKILL.md") == file);
        let (heading, path) = match folder {
            _ if !with_paths => Default::default(),
            Some(folder) => {
                let pattern = folder.join("NAME").join("SKILL.md");
                (format!("The file of each of these is {}\n", inert(&pattern.to_string_lossy())), String::new())
            }
            None => (String::new(), format!(" (read {location})")),
        };
        let description = choice.description(skill.id).map(|text| format!(": {text}")).unwrap_or_default();
        *by_heading.entry(heading).or_default() +=
            &format!("- {}\n", inert(&format!("{}{path}{description}", skill.id)));
    }
    by_heading.into_iter().flat_map(<[String; 2]>::from).collect()
}
