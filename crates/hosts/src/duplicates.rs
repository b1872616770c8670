//! Finds the skills that are present in two origins, such as a package and the host's own folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use asf_core::catalog::Skip;
use asf_core::text::name_key;

use crate::doctor::Check;
use crate::store::{Kind, Origin, Routing};

const LISTED: usize = 10;

struct Occurrence<'a> {
    origin: &'a Origin,
    path: PathBuf,
}

/// Copies drift apart, and only one of them has the plain name.
pub fn checks(routing: &Routing) -> Vec<Check> {
    let mut checks = Vec::new();
    for (name, occurrences) in occurrences(routing) {
        // A plugin's skills carry its name, so those of two plugins do not compete for one.
        let competes = |other: &&Occurrence<'_>| match (occurrences[0].origin, other.origin) {
            (Origin::Plugin(_), Origin::Plugin(_)) => false,
            (first, other) => first != other,
        };
        if let Some(other) = occurrences.iter().find(competes) {
            let [first, second] = [&occurrences[0], other].map(describe);
            let remedy = "keep one: delete the other, or use `asf remove` or `asf mute`";
            checks.push(Check::warning(format!("`{name}` is present twice: in {first} and in {second}"), remedy));
        }
    }
    if checks.len() > LISTED {
        let more = checks.drain(LISTED..).count();
        checks.push(Check::warning(format!("and {more} more are present twice"), "`asf list` shows each origin"));
    }
    checks
}

/// By name: the skills of every layer, and the files that were skipped as a copy or a namesake of one.
fn occurrences(routing: &Routing) -> BTreeMap<String, Vec<Occurrence<'_>>> {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    let mut add = |name: &str, path: PathBuf| {
        if let Some(root) =
            routing.view.root_of(&path.to_string_lossy()).filter(|root| matches!(root.kind, Kind::Skill | Kind::Other))
        {
            by_name.entry(name_key(name)).or_default().push(Occurrence { origin: &root.origin, path });
        }
    };
    for layer in routing.router.layers() {
        let skills = (0..layer.len()).map(|at| layer.skill(at));
        for skill in skills.filter(|skill| skill.manifest.server.is_none() && !routing.is_muted(skill.id())) {
            add(&skill.manifest.name, skill.path);
        }
        for file in layer.report().skipped.into_iter().filter(|file| matches!(file.reason, Skip::Copy | Skip::Shadowed))
        {
            let folder = file.path.parent().and_then(Path::file_name).filter(|_| file.path.ends_with("SKILL.md"));
            if let Some(skill) = folder.and_then(|folder| routing.router.skill(&folder.to_string_lossy())) {
                add(&skill.manifest.name, file.path);
            }
        }
    }
    by_name
}

fn describe(Occurrence { origin, path }: &Occurrence<'_>) -> String {
    match origin {
        Origin::Host => format!("the host's folders ({})", path.display()),
        Origin::Plugin(name) => format!("the plugin {name}"),
        Origin::Package(url) => format!("the package {url}"),
        Origin::Project => format!("the project ({})", path.display()),
        Origin::User => format!("a source of yours ({})", path.display()),
    }
}
