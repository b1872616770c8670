//! Takes skills out of Gemini CLI's listing through `skills.disabled`, and tells the model what is left out.

use std::path::PathBuf;

use asf_core::index::Index;
use foldhash::HashSet;

use super::Gemini;
use crate::install::{Edit, FEW_SKILLS, Listing, Plan, Record, Setup, lock};
use crate::store::Routing;
use crate::sync::project_indexes;
use crate::{Call, Places};

pub const DISABLED: [&str; 2] = ["skills", "disabled"];

pub fn plan(setup: &Setup<'_>, plan: &mut Plan, settings: PathBuf) {
    let Routing { view, router } = setup.routing;
    // The list holds in every project, and names are matched in any letter case.
    let cache = setup.places.cache(&Gemini, setup.dir);
    let projects = project_indexes(&cache);
    let spared: HashSet<String> = projects
        .chain(router.layers().take(view.has_project_index.into()).cloned())
        .flat_map(|index| names(&index))
        .collect();
    let is_hidden = |id: &str| !spared.contains(&id.to_lowercase()) && !setup.routing.is_muted(id);
    let (hidden, bytes): (Vec<&str>, Vec<usize>) = setup
        .routing
        .host_skills()
        .filter(|skill| is_hidden(skill.id))
        .map(|skill| (skill.id, skill.card.description.len() + skill.card.path.len()))
        .unzip();
    let kilobytes = bytes.iter().sum::<usize>().div_ceil(1000);
    let question = format!(
        "Hide {} skills from Gemini CLI's listing, about {kilobytes} KB of every request? asf then hands the model \
         those that fit, without Gemini CLI's consent dialog for each.",
        hidden.len()
    );
    let agreed_before = plan.previous().is_some_and(|record| record.hides_skills);
    let hides = match setup.options.listing {
        Listing::Auto => hidden.len() > FEW_SKILLS && (agreed_before || (setup.confirm)(&question)),
        Listing::Full => false,
        Listing::Names | Listing::None => !hidden.is_empty(),
    };
    if !hides && kilobytes == 0 {
        return plan.note("The listing is small, and untouched.");
    } else if !hides {
        return plan.note(format!(
            "The listing is untouched; `--listing names` would take about {kilobytes} KB out of every request."
        ));
    }
    plan.note(format!(
        "Skills taken out of the listing: {}, about {kilobytes} KB of every request. They now load without Gemini CLI's \
         consent dialog. Skills that you add stay listed until you run this again.",
        hidden.len()
    ));
    plan.edit(settings, [Edit::add(&DISABLED, hidden)]);
    plan.hides_skills();
}

/// The names that asf, and not the user, has taken out of the listing in `places`.
pub fn hidden_names(places: &Places) -> Vec<String> {
    Record::in_force(places).iter().flat_map(|record| record.added(None, &DISABLED)).map(str::to_owned).collect()
}

/// Takes a name off the list once a project turns out to have a skill of that name. The host reads the
/// list when it starts, so until then the hook names that skill by its path.
pub fn spare_project_skills(call: &Call<'_>, routing: &Routing) -> Option<()> {
    let places = call.places.as_ref().filter(|_| routing.view.hides_skills && routing.view.has_project_index)?;
    let spared: HashSet<String> = names(routing.router.layers().next()?).into_iter().collect();
    let is_spared = |name: &str| spared.contains(&name.to_lowercase());
    let amend = |edit: &Edit| match edit {
        Edit::Add { keys, items } if *keys == DISABLED => {
            Edit::add(&DISABLED, items.iter().filter_map(|item| item.as_str()).filter(|name| !is_spared(name)))
        }
        other => other.clone(),
    };
    let _lock = lock(&call.dir);
    for record in Record::paths(places).filter_map(|path| Record::load(&path).ok()?) {
        // Where the user has changed asf's part, making the edits again would undo that.
        if record.added(None, &DISABLED).any(is_spared) && record.drifted().next().is_none() {
            Plan::amended(&Gemini, places, &record, amend).ok()?.prepare().ok()?.commit().ok()?;
        }
    }
    Some(())
}

fn names(index: &Index) -> Vec<String> {
    (0..index.len()).map(|at| index.id(at).to_lowercase()).collect()
}
