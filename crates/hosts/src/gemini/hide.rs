//! Takes skills out of Gemini CLI's listing through `skills.disabled`, and tells asf's names there from the user's.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use asf_core::index::Index;
use foldhash::HashSet;
use serde_json::Value;

use super::{Gemini, install, settings};
use crate::doctor::Check;
use crate::install::marks::{Marks, Owner, Recorded, owners};
use crate::install::{Edit, Listing, Plan, Record, Setup, lock, prepare_amended};
use crate::listing::forecast;
use crate::lookup::{read_json, strings};
use crate::store::Routing;
use crate::sync::project_indexes;
use crate::{Call, Places};

const DISABLED: [&str; 2] = ["skills", "disabled"];
/// By default, the release that wrote no marks hid this many skills or more.
const FEWEST_EVER_HIDDEN: usize = 31;

pub fn plan(setup: &Setup<'_>, plan: &mut Plan, settings: PathBuf) {
    let has_unrecorded_marks = Marks::of(&disabled_in(&install::original_json(plan, &settings))) == Marks::Paired;
    if has_unrecorded_marks {
        plan.reclaim(settings.clone(), [Edit::remove_marked(&DISABLED)].into_iter().chain(Edit::prune(&DISABLED)));
    }
    if setup.is_removal {
        return;
    }
    let mode = setup.options.listing;
    let forecast = forecast(&Gemini, setup.places, setup.routing, mode);
    let hidden = names_to_hide(setup, &forecast.kept);
    if forecast.is_untouched || hidden.is_empty() {
        return plan.keeps_listing();
    }
    let saved = forecast.before.chars.saturating_sub(forecast.after.chars).div_ceil(1000);
    let question = format!(
        "Hide {} skills from Gemini CLI's listing, to save about {saved} KB in every request? asf then hands the model \
         those that fit, without Gemini CLI's consent dialog.",
        hidden.len()
    );
    let agreed_before = has_unrecorded_marks || plan.previous().is_some_and(|record| record.hides_skills);
    if mode == Listing::Auto && install::runs_in_container(setup.places) {
        plan.keeps_listing();
        plan.note("No skill is hidden, since asf cannot run in Gemini CLI's container to offer it.");
    } else if mode == Listing::Auto && !agreed_before && !(setup.confirm)(&question) {
        plan.keeps_listing();
        plan.note(format!(
            "With --yes, asf would hide {} skills and save about {saved} KB in every request.",
            hidden.len()
        ));
    } else {
        plan.note(format!(
            "Skills hidden from Gemini CLI: {}. They load without its consent dialog. Skills that you add stay listed \
             until you run this again.",
            hidden.len()
        ));
        plan.edit(settings, [Edit::add_marked(&DISABLED, hidden)]);
        plan.hides_skills();
    }
}

/// The list holds in every project, and the host matches names in any letter case. So a name that a skill has in any
/// known project is left out.
fn names_to_hide(setup: &Setup<'_>, kept: &[String]) -> Vec<String> {
    let Routing { view, router } = setup.routing;
    let cache = setup.places.cache(&Gemini, setup.dir);
    let projects = project_indexes(&cache).chain(router.layers().take(view.has_project_index.into()).cloned());
    let spared: HashSet<String> =
        projects.flat_map(|index| names(&index)).chain(kept.iter().map(|id| id.to_lowercase())).collect();
    let ids = setup.routing.host_skills().map(|skill| skill.id);
    ids.filter(|id| !spared.contains(&id.to_lowercase()) && !setup.routing.is_muted(id)).map(str::to_owned).collect()
}

/// The names that asf, and not the user, has taken out of the listing in `places`.
pub fn hidden_names(places: &Places) -> Vec<String> {
    let lists = DisabledList::all(places);
    let owned_by = |owner| lists.iter().flat_map(move |list| list.owned_by(owner));
    let mut seen: HashSet<String> = owned_by(Owner::User).map(str::to_lowercase).collect();
    owned_by(Owner::Asf).filter(|name| seen.insert(name.to_lowercase())).map(str::to_owned).collect()
}

/// The names that the user has turned off in `places`.
pub fn disabled_by_user(places: &Places) -> Vec<String> {
    DisabledList::all(places).iter().flat_map(|list| list.owned_by(Owner::User)).map(str::to_owned).collect()
}

/// The lists in which asf cannot tell its names from the user's.
pub fn unclear_lists(places: &Places) -> Vec<Check> {
    let check = |list: &DisabledList| {
        let (file, users) = (list.file.display(), list.owned_by(Owner::User).count());
        let remedy = "in `skills.disabled` there, delete every entry but the skills that you turned off yourself";
        match list.marks {
            Marks::Damaged if list.recorded.is_empty() => Some(Check::problem(
                format!("asf's marks in {file} are out of order, so it cannot tell which skills it hid"),
                remedy,
            )),
            Marks::Absent if list.owned_by(Owner::User).any(|name| list.recorded.iter().any(|ours| ours == name)) => {
                Some(Check::problem(
                    format!("asf's marks in {file} are gone, so skills that it hid count as turned off by you"),
                    format!("{remedy}; then install again"),
                ))
            }
            Marks::Absent if list.recorded.is_empty() && users >= FEWEST_EVER_HIDDEN => Some(Check::warning(
                format!("{users} skills are turned off in {file}, and asf cannot tell whether an earlier asf hid them"),
                format!("if you did not turn them off: {remedy}"),
            )),
            _ => None,
        }
    };
    DisabledList::all(places).iter().filter_map(check).collect()
}

/// Brings asf's part of the lists in step with what has happened since the install. It runs at a conversation's start.
pub fn reconcile(call: &Call<'_>, routing: &Routing) -> Option<()> {
    let places = call.places.as_ref()?;
    let project = routing.router.layers().take(routing.view.has_project_index.into());
    let spared: HashSet<String> = project.flat_map(names).collect();
    let is_spared = |name: &&str| spared.contains(&name.to_lowercase());
    let is_outdated = |list: &DisabledList| {
        !list.enabled_since().is_empty() || list.owned_by(Owner::Asf).any(|name| is_spared(&name))
    };
    DisabledList::all(places).iter().find(|list| is_outdated(list))?;

    let _lock = lock(&call.dir);
    for list in DisabledList::all(places).iter().filter(|list| is_outdated(list)) {
        let mut records = Record::applying(places).flatten().filter(|record| !record.is_unfinished);
        let Some(mut record) = records.find(|record| record.undo(&list.file).next().is_some()) else { continue };
        let (spared, kept): (Vec<&str>, Vec<&str>) = list.owned_by(Owner::Asf).partition(is_spared);
        if spared.is_empty() {
            // Without marks, only the record can say that a name is the user's if it comes back.
            record.disown(&list.file, &DISABLED, &list.enabled_since()).ok()?;
        } else if record.drifted().all(|(file, _)| file == list.file && list.marks == Marks::Absent) {
            // A project has a skill of a hidden name. The host reads the list when it starts, so until the next start
            // the hook names that skill by its path.
            let amend = |file: &Path, edit: &Edit| match edit {
                Edit::Add { keys, .. } | Edit::AddMarked { keys, .. } if file == list.file && *keys == DISABLED => {
                    Edit::add_marked(&DISABLED, kept.iter().map(|&name| name.to_owned()).collect())
                }
                other => other.clone(),
            };
            prepare_amended(&Gemini, places, &record, amend).ok()?.commit().ok()?;
        }
    }
    Some(())
}

/// `skills.disabled` in one settings file.
struct DisabledList {
    file: PathBuf,
    entries: Vec<(String, Owner)>,
    marks: Marks,
    /// The names that an install record says asf added.
    recorded: Vec<String>,
    /// Whether a release that wrote no marks added them.
    is_unmarked: bool,
}

impl DisabledList {
    /// Those of the settings files in force.
    fn all(places: &Places) -> Vec<Self> {
        let record = LazyCell::new(|| Record::in_force(places));
        let read = |file: PathBuf| {
            let names = disabled_in(&read_json(&file));
            (!names.is_empty()).then(|| Self::new(file, names, record.as_ref()))
        };
        settings::files(places).into_iter().filter_map(read).collect()
    }

    fn new(file: PathBuf, names: Vec<String>, record: Option<&Record>) -> Self {
        let added = |undo: &Edit| match undo {
            Edit::RemoveMarked { keys, names } if *keys == DISABLED => Some((names.clone(), false)),
            Edit::Remove { keys, items } if *keys == DISABLED => {
                Some((items.iter().flat_map(strings).map(str::to_owned).collect(), true))
            }
            _ => None,
        };
        let (recorded, is_unmarked) = record.and_then(|record| record.undo(&file).find_map(added)).unwrap_or_default();
        let owners =
            owners(&names, if is_unmarked { Recorded::Unmarked(&recorded) } else { Recorded::Marked(&recorded) });
        Self { file, marks: Marks::of(&names), entries: names.into_iter().zip(owners).collect(), recorded, is_unmarked }
    }

    fn owned_by(&self, owner: Owner) -> impl Iterator<Item = &str> {
        self.entries.iter().filter(move |(_, other)| *other == owner).map(|(name, _)| name.as_str())
    }

    /// The names that asf added without marks, and that the user has taken out.
    fn enabled_since(&self) -> Vec<&str> {
        let present: HashSet<&str> = self.owned_by(Owner::Asf).collect();
        self.recorded.iter().map(String::as_str).filter(|name| self.is_unmarked && !present.contains(name)).collect()
    }
}

fn disabled_in(settings: &Value) -> Vec<String> {
    strings(&settings["skills"]["disabled"]).map(str::to_owned).collect()
}

fn names(index: &Index) -> Vec<String> {
    (0..index.len()).map(|at| index.id(at).to_lowercase()).collect()
}
