//! Rewrites Claude Code's listings of skills and of subagent types, which asf's module hands over.

use anyhow::ensure;
use serde::Deserialize;

use super::SEARCH_SKILLS;
use super::settings::Settings;
use super::trim::{Part, parts};
use crate::Call;
use crate::install::{Listing, Record};
use crate::listing::{Choice, Chooser, Control, HostListing, Limit, Offered, Rule, Shown};
use crate::store::{Kind, Listed, Mark, Routing};

/// What the host's own skills take of its budget.
const BUNDLED_CHARS: usize = 6474;

pub const LISTING: HostListing = HostListing {
    rules: &[rule("Claude Code, 1M window", 30_000), rule("Claude Code, 200k window", 8000)],
    control: Control::Rewrites,
    instructions: &["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md"],
};

const fn rule(label: &'static str, budget: usize) -> Rule {
    let limit = Limit::DropsDescriptions { chars: budget - BUNDLED_CHARS };
    Rule {
        label,
        markup_chars: "- \n".len(),
        max_description_chars: 1536,
        limit,
        lists_manual_only: false,
        shows_when_to_use: true,
    }
}

/// Notes what the listings will describe. The host makes them only after the first prompt's hook has run.
pub fn predict(call: &Call<'_>, routing: &Routing) -> anyhow::Result<()> {
    let places = call.places()?;
    let options = Record::in_force(places).map(|record| record.options).unwrap_or_default();
    let has_module = super::install::has_plugin(&options);
    let mode = if has_module || routing.view.hides_skills { options.listing } else { Listing::Full };
    let (chooser, name_only) = (Chooser::new(call.host, places, routing, Some(&call.dir)), name_only(call));
    // The host lists a skill with `paths` only once a matching file has been read.
    let skills = chooser.offered(|id| !routing.router.has_paths(id) && !name_only.iter().any(|other| other == id));
    let agents = chooser.offered_subagents();
    let (of_skills, of_agents) = (chooser.choose(&skills, mode), chooser.choose(&agents, mode_for_agents(mode)));
    let described = of_skills.described(&skills).chain(of_agents.described(&agents));
    chooser.record(&mut call.conversation(), described, of_skills.allowance);
    Ok(())
}

/// The event's listing as asf would have it. `of_agents` tells which of the two it is.
pub fn rewrite(call: &Call<'_>, routing: &Routing, of_agents: bool) -> anyhow::Result<String> {
    let mode = Listing::deserialize(call.event.field("listing")).unwrap_or_default();
    let mode = if of_agents { mode_for_agents(mode) } else { mode };
    let (text, name_only) = (call.event.text("text"), name_only(call));
    let find = |name: &str| {
        let skill = if of_agents { routing.subagent(name) } else { routing.get(name) }?;
        let is_skill = matches!(skill.kind, Kind::Skill | Kind::Command);
        (of_agents || is_skill && !name_only.iter().any(|id| id == name)).then_some(skill)
    };
    let parts = parts(text, |name| Some(find(name)?.description()));
    let skills: Vec<Option<Offered<'_>>> = parts.iter().map(|part| Some(offer(part, find(part.name?)?))).collect();
    let offered: Vec<Offered<'_>> = skills.iter().flatten().copied().collect();
    let choice = Chooser::new(call.host, call.places()?, routing, Some(&call.dir)).choose(&offered, mode);

    let mut conversation = call.conversation();
    let ids: foldhash::HashSet<&str> = offered.iter().map(|skill| skill.id).collect();
    conversation.remove(Mark::Listed, |id| ids.contains(id));
    conversation.add(Mark::Listed, choice.described(&offered));
    // A later listing has only the skills that were added meanwhile.
    if !of_agents && offered.len() * 2 >= routing.host_skills().count() {
        conversation.add(Mark::Allowance, [choice.allowance]);
    }
    ensure!(choice.descriptions.is_some() && !offered.is_empty(), "the host's listing is left as it is");

    let entry = |(part, skill): (&Part<'_>, &Option<Offered<'_>>)| match (part.name, skill) {
        (Some(_), Some(_)) if mode == Listing::None => String::new(),
        (Some(name), Some(skill)) => line(name, skill.id, part, &choice),
        _ => part.text.to_owned(),
    };
    let listing: String = parts.iter().zip(&skills).map(entry).collect();
    Ok(format!("{}\n\n{}", listing.trim_end(), note(call, text, mode, of_agents)))
}

/// How the model can search without an approval, if the install has the skill for it.
pub fn how_to_search(call: &Call<'_>, search_skill: Option<&str>) -> String {
    search_skill.map_or_else(
        || call.how_to_search(),
        |name| {
            format!("To search all installed skills and see their descriptions, use the skill {name} with keywords.")
        },
    )
}

fn offer<'a>(part: &Part<'_>, skill: Listed<'a>) -> Offered<'a> {
    let chars = part.description().chars().count();
    let shown = if chars == 0 { Shown::Named } else { Shown::Described(chars) };
    Offered { id: skill.id, description: skill.description(), shown }
}

fn line(name: &str, id: &str, part: &Part<'_>, choice: &Choice<'_>) -> String {
    match choice.description(id) {
        Some(description) => format!("- {name}: {}{}\n", crate::hint::inert(description), part.tools()),
        None => format!("- {name}\n"),
    }
}

fn note(call: &Call<'_>, listing: &str, mode: Listing, of_agents: bool) -> String {
    if of_agents {
        return "Agent types listed by name alone can be used too. A search of the installed skills describes them."
            .into();
    }
    let is_listed = |name: &&str| listing.lines().filter_map(crate::hint::listed_id).any(|id| id == *name);
    let rest = if mode == Listing::None { "More skills are installed" } else { "Skills listed by name alone work too" };
    format!("{rest}. {}", how_to_search(call, SEARCH_SKILLS.into_iter().find(is_listed)))
}

/// `names` and `none` are about skills, and have always left subagent types alone.
fn mode_for_agents(mode: Listing) -> Listing {
    if mode == Listing::Auto { mode } else { Listing::Full }
}

fn name_only(call: &Call<'_>) -> Vec<String> {
    call.places.as_ref().map(|places| Settings::read(places).name_only()).unwrap_or_default()
}
