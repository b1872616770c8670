//! Finds the skill that a name refers to, and the siblings that a body mentions.

use std::path::Path;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::links::MAX_LINKS;
use super::skill::{Link, Origin, Relation, Skill};
use crate::text::{marked_names, name_key, one_line, sentence_around};

/// More skills than this under one name are not told apart.
const MAX_NAMESAKES: usize = 64;

/// The names of a catalog's skills.
pub struct Resolver<'a> {
    skills: &'a [Skill],
    by_key: HashMap<String, Vec<usize>>,
    /// The keys written backwards and sorted, to find names by their ending. Most catalogs never ask.
    by_ending: OnceLock<Vec<(Vec<u8>, usize)>>,
}

impl<'a> Resolver<'a> {
    pub fn new(skills: &'a [Skill]) -> Self {
        let mut by_key = HashMap::<String, Vec<usize>>::default();
        for (at, skill) in skills.iter().enumerate() {
            for name in skill.names() {
                let namesakes = by_key.entry(name_key(name)).or_default();
                if namesakes.last() != Some(&at) && (namesakes.len() < MAX_NAMESAKES || name == skill.id()) {
                    namesakes.push(at);
                }
            }
        }
        Self { skills, by_key, by_ending: OnceLock::new() }
    }

    /// The skill that `link` of the skill at `from` leads to. `category/x` and `plugin:x` may mean `x`,
    /// a declared `category/x` may mean `pack-category-x`, and of several namesakes it is the nearest.
    pub fn resolve(&self, from: usize, link: &Link) -> Option<usize> {
        let (name, _) = link.name_and_range();
        let last_part = name.rsplit(['/', ':']).next().unwrap_or(name);
        let found = [link.target.as_str(), name].into_iter().find_map(|spelling| self.nearest(from, spelling, name));
        let found = found.or_else(|| {
            let namesake = self.nearest(from, last_part, name);
            let may_be_flattened = link.origin == Origin::Declared
                && name.contains('/')
                && !namesake.is_some_and(|at| is_at_path(&self.skills[at], name));
            may_be_flattened.then(|| self.flattened(from, name)).flatten().or(namesake)
        })?;
        let is_sibling = self.skills[found].source == self.skills[from].source;
        (link.origin != Origin::Inferred || is_sibling).then_some(found)
    }

    /// A link for each place where the description or the body of the skill at `from` names a sibling.
    pub fn mentions(&self, from: usize) -> Vec<Link> {
        let skill = &self.skills[from];
        let (mut key, mut links) = (String::new(), Vec::new());
        for text in [&skill.manifest.description, &skill.body] {
            for name in marked_names(text) {
                let target = name.text.rsplit(':').next().unwrap_or(name.text);
                // The same as `name_key`, without allocating for each of millions of identifiers.
                key.clear();
                key.extend(
                    target.bytes().map(|byte| if byte == b'_' { '-' } else { byte.to_ascii_lowercase().into() }),
                );
                if links.len() < MAX_LINKS && self.by_key.get(&key).is_some_and(|namesakes| namesakes[..] != [from]) {
                    let sentence = one_line(&text[sentence_around(text, name.offset..name.offset + name.text.len())]);
                    links.push(Link { sentence, ..Link::new(target, Relation::Related, Origin::Inferred) });
                }
            }
        }
        links
    }

    /// The one sibling whose name is `path` with hyphens for its slashes, after any prefix.
    fn flattened(&self, from: usize, path: &str) -> Option<usize> {
        let backwards = |key: &str| key.bytes().rev().chain([b'-']).collect::<Vec<_>>();
        let keys = self.by_ending.get_or_init(|| {
            let owners = self.by_key.iter().flat_map(|(key, owners)| owners.iter().map(|&at| (backwards(key), at)));
            let mut keys: Vec<_> = owners.collect();
            keys.sort_unstable();
            keys
        });
        let ending = backwards(&name_key(path).replace('/', "-"));
        let matches = keys[keys.partition_point(|(key, _)| *key < ending)..]
            .iter()
            .take_while(|(key, _)| key.starts_with(&ending));
        let is_sibling = |&at: &usize| at != from && self.skills[at].source == self.skills[from].source;
        let mut siblings = matches.map(|&(_, at)| at).filter(is_sibling);
        let first = siblings.next()?;
        siblings.all(|other| other == first).then_some(first)
    }

    fn nearest(&self, from: usize, spelling: &str, written: &str) -> Option<usize> {
        let origin = &self.skills[from];
        let closeness = |&at: &usize| {
            let skill = &self.skills[at];
            let was_id = skill.id() == spelling || skill.aliases.iter().any(|alias| alias == spelling);
            (
                is_at_path(skill, written),
                was_id,
                at != from,
                shared_depth(&origin.path, &skill.path),
                skill.id() == spelling,
                std::cmp::Reverse(at),
            )
        };
        match self.by_key.get(&name_key(spelling))?[..] {
            [only] => Some(only),
            ref several => several.iter().copied().max_by_key(closeness),
        }
    }
}

fn is_at_path(skill: &Skill, written: &str) -> bool {
    written.contains('/')
        && [skill.path.parent(), Some(&skill.path.with_extension(""))]
            .iter()
            .flatten()
            .any(|path| path.ends_with(written))
}

fn shared_depth(a: &Path, b: &Path) -> usize {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).count()
}
