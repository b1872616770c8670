//! Finds the skill that a name refers to, and the siblings that a body mentions.

use std::path::Path;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::identity::qualifier;
use super::links::MAX_LINKS;
use super::skill::{Link, Origin, Relation, Skill};
use super::stated::Body;
use crate::text::{Cue, Name, marked_names, name_key, one_line, sentence_around};

/// More skills than this under one name are not told apart.
const MAX_NAMESAKES: usize = 64;

/// The names of a catalog's skills.
pub struct Resolver<'a> {
    skills: &'a [Skill],
    by_key: HashMap<String, Vec<usize>>,
    by_id: HashMap<&'a str, usize>,
    /// The keys written backwards and sorted, to find names by their ending. Most catalogs never ask.
    by_ending: OnceLock<Vec<(Vec<u8>, usize)>>,
}

impl<'a> Resolver<'a> {
    pub fn new(skills: &'a [Skill]) -> Self {
        let mut by_key = HashMap::<String, Vec<usize>>::default();
        for (at, skill) in skills.iter().enumerate() {
            for name in skill.names() {
                let namesakes = by_key.entry(name_key(name)).or_default();
                if namesakes.last() != Some(&at) && namesakes.len() < MAX_NAMESAKES {
                    namesakes.push(at);
                }
            }
        }
        let by_id = skills.iter().map(Skill::id).zip(0..).collect();
        Self { skills, by_key, by_id, by_ending: OnceLock::new() }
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

    /// A link for each place where the description or the body of the skill at `from` names another skill.
    pub fn mentions(&self, from: usize) -> Vec<Link> {
        let skill = &self.skills[from];
        let mut links = Vec::new();
        for text in [&skill.manifest.description, &skill.body] {
            let body = Body::new(text);
            let found = marked_names(text).filter_map(|name| self.mention(from, text, &body, name));
            links.extend(found.take(MAX_LINKS));
        }
        links
    }

    fn mention(&self, from: usize, text: &str, body: &Body<'_>, name: Name<'_>) -> Option<Link> {
        let span = name.offset..name.offset + name.text.len();
        let target = name.text.rsplit(':').next().unwrap_or(name.text);
        let is_qualified = target != name.text;
        let is_called_a_skill = text[span.end..].trim_start_matches(['`', '*']).starts_with(" skill")
            && text[..span.start].ends_with(['`', '*']);
        let namesakes = self.by_key.get(&name_key(target));
        if namesakes.map_or(!is_qualified && !is_called_a_skill, |namesakes| namesakes[..] == [from]) {
            return None;
        }
        let sentence = one_line(&text[sentence_around(text, span.clone())]);
        let speaks_of_skills = sentence.to_lowercase().replace("this skill", "").contains("skill");
        let is_command = text[..span.start].ends_with(['/', '$']);
        // A name that this catalog lacks may be another layer's skill, but `build:docs` may be a script.
        let is_certain = match namesakes {
            Some(_) => is_qualified || is_command || speaks_of_skills,
            None => name.cue == Cue::Marked && is_called_a_skill || is_qualified && sentence.contains("REQUIRED"),
        };
        // "Requires `docker`" means the program, even beside a skill of that name.
        let may_be_stated = is_certain || namesakes.is_some() && target.contains(['-', '_']);
        let relation = if may_be_stated { body.relation(span) } else { Relation::Related };
        let link = if is_certain && relation != Relation::Related {
            Link::new(name.text, relation, Origin::Linked)
        } else {
            namesakes.map(|_| Link::new(target, relation, Origin::Inferred))?
        };
        Some(Link { sentence, ..link })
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
            .take_while(|(key, _)| key.starts_with(&ending))
            .take(MAX_NAMESAKES);
        let is_sibling = |&at: &usize| at != from && self.skills[at].source == self.skills[from].source;
        let mut siblings = matches.map(|&(_, at)| at).filter(is_sibling);
        let first = siblings.next()?;
        siblings.all(|other| other == first).then_some(first)
    }

    fn nearest(&self, from: usize, spelling: &str, written: &str) -> Option<usize> {
        let origin = &self.skills[from];
        let closeness = |&at: &usize| {
            let skill = &self.skills[at];
            let was_id =
                skill.id() == spelling || skill.aliases.iter().take(MAX_NAMESAKES).any(|alias| alias == spelling);
            (
                is_at_path(skill, written) || is_qualified_as(skill, written),
                was_id,
                at != from,
                shared_depth(&origin.path, &skill.path),
                skill.id() == spelling,
                std::cmp::Reverse(at),
            )
        };
        match self.by_key.get(&name_key(spelling))?[..] {
            [only] => Some(only),
            ref several => several.iter().chain(self.by_id.get(spelling)).copied().max_by_key(closeness),
        }
    }
}

/// The names that tell a skill from its namesakes: the id that a clash gives it, and `plugin:x` for a skill below
/// `plugin/skills`.
pub fn qualified_names(skill: &Skill) -> impl Iterator<Item = String> {
    let plugin = skill.path.ancestors().find(|folder| folder.ends_with("skills")).and_then(Path::parent);
    let plugin = plugin.and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned());
    let name = skill.id().rsplit(':').next().unwrap_or_default();
    [qualifier(skill, None)].into_iter().chain(plugin).map(move |prefix| format!("{prefix}:{name}"))
}

pub fn is_qualified_as(skill: &Skill, written: &str) -> bool {
    written.contains(':') && qualified_names(skill).any(|name| name_key(&name) == name_key(written))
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
