//! Turns the arguments of `asf add` and `asf remove` into edits of a config.

use anyhow::{bail, ensure};
use asf_core::text::name_key;
use asf_hosts::store::config::{Draft, Location, Remote, SourceEntry};

use crate::argument::{locate, same_source};
use crate::library::Library;

/// Adds the source that was typed as `text`, or more of its skills, and returns where it is. No skills means all.
pub fn add_source(draft: &mut Draft, text: &str, skills: &[String]) -> anyhow::Result<Location> {
    let (config, typed) = (draft.original().clone(), locate(text, draft)?);
    if let Location::Path(written) = &typed {
        Library::read(&config.resolve(written))?.ensure_skills(&typed)?;
    }
    let old = config.sources.iter().find(|entry| same_source(&entry.location, &typed, &config));
    // A source keeps the spelling that it has, and its ref unless another is given.
    let location = match (old.map(|old| &old.location), typed) {
        (Some(Location::Git(old)), Location::Git(Remote { reference: reference @ Some(_), .. })) => {
            Location::Git(Remote { reference, ..old.clone() })
        }
        (old, typed) => old.cloned().unwrap_or(typed),
    };
    let takes_all = skills.is_empty() || old.is_some_and(|old| old.skills.is_empty());
    let earlier = old.iter().flat_map(|old| &old.skills);
    let mut skills: Vec<String> = earlier.chain(skills).filter(|_| !takes_all).cloned().collect();
    skills.sort();
    skills.dedup();
    draft.set_source(old, &SourceEntry { location: location.clone(), skills })?;
    Ok(location)
}

/// Removes `entry`, or only these of the skills that it asks for.
pub fn remove_source(draft: &mut Draft, entry: &SourceEntry, skills: &[String]) -> anyhow::Result<()> {
    let source = &entry.location;
    ensure!(
        skills.is_empty() || !entry.skills.is_empty(),
        "{source} was added whole; use `asf mute`, or remove it and add the skills that you want"
    );
    let is_among = |name: &String, names: &[String]| names.iter().any(|other| name_key(other) == name_key(name));
    if let Some(unknown) = skills.iter().find(|name| !is_among(name, &entry.skills)) {
        bail!("`{unknown}` is not among the skills that were asked of {source}: {}", entry.skills.join(", "));
    }
    let kept: Vec<String> = entry.skills.iter().filter(|name| !is_among(name, skills)).cloned().collect();
    if skills.is_empty() || kept.is_empty() {
        draft.remove_source(entry)
    } else {
        draft.set_source(Some(entry), &SourceEntry { skills: kept, ..entry.clone() })
    }
}
