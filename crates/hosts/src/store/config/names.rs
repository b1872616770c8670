//! Lists of skills as a config writes them: names, globs such as `django-*`, and exceptions such as `!django-orm`.

use std::collections::BTreeSet;

use asf_core::route::Router;
use asf_core::text::name_key;
use wildmatch::WildMatch;

/// The share of letters that a typo has right.
const MIN_SIMILARITY: f64 = 0.6;

pub fn is_glob(name: &str) -> bool {
    name.contains(['*', '?'])
}

pub fn is_exception(entry: &str) -> bool {
    entry.starts_with('!')
}

/// The name or glob of an entry, whether or not it is an exception.
pub fn subject(entry: &str) -> &str {
    entry.strip_prefix('!').unwrap_or(entry)
}

/// A test for the names that `glob` covers. Letter case and the choice of separator do not count.
pub fn matcher(glob: &str) -> impl Fn(&str) -> bool {
    let pattern = WildMatch::new(&name_key(glob));
    move |name| pattern.matches(&name_key(name))
}

/// The ids of the skills that a name or a glob stands for.
pub fn matching(name: &str, router: &Router) -> Vec<String> {
    if !is_glob(name) {
        return router.skill(name).map(|skill| skill.manifest.id).into_iter().collect();
    }
    let covers = matcher(name);
    let found: BTreeSet<&str> = ids(router).filter(|id| covers(id)).collect();
    found.into_iter().map(str::to_owned).collect()
}

/// A name in a project's file means the project's own skill, even where a namesake of the user's has the plain id.
pub fn as_project_means(name: &str, router: &Router) -> String {
    router.id_of(&format!("project:{name}")).unwrap_or(name).to_owned()
}

/// The ids that a list selects, in its order. As in a `.gitignore`, the last entry that matches a skill decides.
pub fn select(entries: &[String], router: &Router) -> Vec<String> {
    let mut decided = BTreeSet::new();
    let mut selected = Vec::new();
    for entry in entries.iter().rev() {
        let undecided = matching(subject(entry), router).into_iter().rev().filter(|id| decided.insert(id.clone()));
        selected.extend(undecided.filter(|_| !is_exception(entry)));
    }
    selected.reverse();
    selected
}

/// The id of every skill, without parsing any.
pub fn ids(router: &Router) -> impl Iterator<Item = &str> {
    router.layers().flat_map(|layer| (0..layer.len()).map(|at| layer.id(at)))
}

/// The end of a message about an unknown `name`: the nearest of `known`, if it is near enough to be a typo.
pub fn suggestion<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let key = name_key(name);
    let scored = known.map(|id| {
        let other = name_key(id);
        let similarity = strsim::normalized_damerau_levenshtein(&key, &other);
        (if other.contains(&key) { similarity.max(MIN_SIMILARITY) } else { similarity }, id)
    });
    let nearest = scored.filter(|(similarity, _)| *similarity >= MIN_SIMILARITY).min_by(|a, b| b.0.total_cmp(&a.0));
    nearest.map(|(_, id)| format!("; did you mean `{id}`?")).unwrap_or_default()
}
