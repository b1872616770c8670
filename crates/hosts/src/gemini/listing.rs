//! Tells Gemini CLI's model of the skills that an install has hidden from the host.

use foldhash::HashSet;

use super::transcript::FORMAT;
use super::{copy, hide};
use crate::Call;
use crate::hint::{self, Access, Background, inert};
use crate::install::{Edit, Listing, Record, invocation};
use crate::listing::{Chooser, Control, HostListing, Limit, Rule, installed_mode};
use crate::store::{Mark, Routing};

pub const LISTING: HostListing = HostListing {
    rules: &[Rule {
        label: "Gemini CLI",
        markup_chars: 160,
        max_description_chars: usize::MAX,
        limit: Limit::Unlimited,
        lists_manual_only: true,
        shows_when_to_use: false,
    }],
    control: Control::Hides,
    instructions: &["GEMINI.md", "AGENTS.md"],
};

const MORE_SKILLS: &str = "More skills are installed than activate_skill offers.";

/// Whether a resumed conversation still has its opening. The host does not always record that.
pub fn is_in_transcript(call: &Call<'_>, routing: &Routing) -> bool {
    let transcript = call.session.transcript.as_ref().filter(|_| routing.view.settings.usage);
    let found = transcript.and_then(|path| FORMAT.read(path, 0, Some(&[MORE_SKILLS])).ok());
    found.is_some_and(|found| !found.rows.is_empty()) && call.conversation().values(Mark::Allowance).next().is_some()
}

/// What the model is told at the start, if the host does not offer every skill. Either way, notes what it then has.
pub fn opening(call: &Call<'_>, routing: &Routing) -> anyhow::Result<Option<String>> {
    let places = call.places()?;
    let chooser = Chooser::new(call.host, places, routing, Some(&call.dir));
    let offered = chooser.offered(|_| true);
    let mut conversation = call.conversation();
    if !routing.view.hides_skills {
        chooser.record(&mut conversation, [].into_iter(), chooser.choose(&offered, Listing::Full).allowance);
        conversation.add(Mark::AllListed, [""]);
        return Ok(routing.view.has_added_sources().then(|| how_to_reach(call)));
    }
    // The host matches these names in any letter case.
    let hidden: HashSet<String> = hide::hidden_names(places).iter().map(|name| name.to_lowercase()).collect();
    let is_hidden = |id: &str| hidden.contains(&id.to_lowercase());
    let mode = installed_mode(places);
    let choice = chooser.choose(&offered, mode);
    let chosen = choice.descriptions.iter().flatten().filter(|(id, _)| is_hidden(id));
    let lines = chosen.map(|(id, text)| Background { id, description: text.into(), access: Access::ByName("") });
    let (descriptions, described) = hint::background(lines, usize::MAX);
    chooser.record(&mut conversation, described.iter().copied(), choice.allowance);
    conversation.add(Mark::Kept, offered.iter().map(|skill| skill.id).filter(|id| !is_hidden(id)));

    let mut names: Vec<&str> =
        offered.iter().map(|it| it.id).filter(|id| is_hidden(id) && !described.contains(id)).collect();
    names.sort_unstable();
    let names = (mode != Listing::None).then(|| format!("Their names: {}", inert(&names.join(", "))));
    let lines = [how_to_reach(call)].into_iter().chain(names).chain([descriptions]);
    Ok(Some(lines.collect::<Vec<_>>().join("\n").trim_end().to_owned()))
}

/// Neither `activate_skill` nor `read_file` reaches a hidden skill by itself.
fn how_to_reach(call: &Call<'_>) -> String {
    let adds_hook = |edit: &Edit| match edit {
        Edit::Hook { event, .. } => event == "BeforeTool",
        Edit::File { text } => text.as_ref().is_some_and(|text| text.contains("\"BeforeTool\"")),
        _ => false,
    };
    let has_hook = |record: Record| record.edits().flat_map(|(_, edits)| edits).any(adds_hook);
    let program = invocation(call.host.shell());
    let mut lines = vec![
        format!("{MORE_SKILLS} {}", call.how_to_search()),
        format!("To load one, run: {program} show --host gemini --body NAME"),
    ];
    if call.places.as_ref().and_then(Record::in_force).is_some_and(has_hook) {
        let (search, load) = (copy::SEARCH, copy::ON_DEMAND);
        lines.push(format!("Better, since it needs no approval: call read_file on {search}WORDS, or on {load}NAME"));
    }
    lines.join("\n")
}
