//! Chooses the requested skills of every source, and their prerequisites from any of them.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use anyhow::bail;
use asf_core::catalog::resolve::{Resolver, is_qualified_as, qualified_names};
use asf_core::catalog::{Link, Origin, Relation, Skill};
use asf_core::text::name_key;
use asf_hosts::store::config::SourceEntry;
use asf_hosts::store::config::names::{matcher, suggestion};

/// The `source` of a skill that is installed, but not through the config file at hand.
const ELSEWHERE: usize = usize::MAX;

/// Skills go by their position in `skills`.
pub struct Selection {
    /// Each one's `source` is the position of its entry.
    pub skills: Vec<Skill>,
    /// The skills that are taken. One that nobody requested maps to the skill that needs it.
    pub taken: BTreeMap<usize, Option<usize>>,
    /// The prerequisites of the skills that are taken, and of those installed elsewhere.
    pub needs: Vec<Need>,
}

pub struct Need {
    pub dependent: usize,
    pub link: Link,
    /// None if the prerequisite is nowhere to be found.
    pub provider: Option<usize>,
}

/// Who depends on whom. It goes by name, so that it also knows who depends on a skill that is gone.
pub struct Dependents<'a> {
    skills: &'a [Skill],
    direct: HashMap<String, Vec<&'a Need>>,
}

impl Selection {
    /// `offers` holds each entry with all its skills, or nothing if they are not at hand. A prerequisite that none
    /// offers may be among `elsewhere`. `remedy` ends the error for a name that its source lacks.
    pub fn new(
        offers: &[Option<(&SourceEntry, &[Skill])>],
        elsewhere: &[Skill],
        remedy: impl Fn(&SourceEntry, &str) -> Option<String>,
    ) -> anyhow::Result<Self> {
        let (mut skills, mut taken) = (Vec::new(), BTreeMap::new());
        for (source, offer) in offers.iter().enumerate() {
            let Some((entry, offered)) = offer else { continue };
            taken.extend(requested(entry, offered, &remedy)?.into_iter().map(|at| (skills.len() + at, None)));
            skills.extend(offered.iter().map(|skill| Skill { source, ..skill.clone() }));
        }
        let offered = skills.len();
        skills.extend(elsewhere.iter().map(|skill| Skill { source: ELSEWHERE, ..skill.clone() }));

        let (among_offered, among_all) = (Resolver::new(&skills[..offered]), Resolver::new(&skills));
        let mut queue: VecDeque<usize> = taken.keys().copied().collect();
        let mut needs = Vec::new();
        while let Some(dependent) = queue.pop_front() {
            for link in prerequisites(&skills[dependent]) {
                let provider = among_offered.resolve(dependent, &link).or_else(|| among_all.resolve(dependent, &link));
                if let Some(provider) = provider.filter(|at| *at < offered && !taken.contains_key(at)) {
                    taken.insert(provider, Some(dependent));
                    queue.push_back(provider);
                }
                needs.push(Need { dependent, link, provider });
            }
        }
        for (dependent, skill) in skills.iter().enumerate().skip(offered) {
            needs.extend(prerequisites(skill).map(|link| {
                let provider =
                    among_all.resolve(dependent, &link).filter(|at| *at >= offered || taken.contains_key(at));
                Need { dependent, link, provider }
            }));
        }
        // A guess from a skill's prose that leads nowhere is no prerequisite.
        needs.retain(|need| need.provider.is_some() || need.link.origin != Origin::Inferred);
        Ok(Self { skills, taken, needs })
    }

    /// The skills that are taken from the entry at `source`, with their positions.
    pub fn taken_from(&self, source: usize) -> impl Iterator<Item = (usize, &Skill)> {
        self.taken.keys().map(|&at| (at, &self.skills[at])).filter(move |(_, skill)| skill.source == source)
    }

    pub fn is_elsewhere(&self, at: usize) -> bool {
        self.skills[at].source == ELSEWHERE
    }

    /// Whether the sources themselves offer every prerequisite of the skills that are taken. A namesake from another
    /// plugin does not count.
    pub fn is_self_contained(&self) -> bool {
        let mut needs = self.needs.iter().filter(|need| !self.is_elsewhere(need.dependent));
        let is_meant =
            |skill: &Skill, name: &str| !name.contains(':') || name == skill.id() || is_qualified_as(skill, name);
        needs.all(|Need { link, provider, .. }| {
            provider.is_some_and(|at| !self.is_elsewhere(at) && is_meant(&self.skills[at], link.name_and_range().0))
        })
    }

    pub fn dependents(&self) -> Dependents<'_> {
        let mut direct = HashMap::<String, Vec<&Need>>::new();
        for need in &self.needs {
            let written = need.link.name_and_range().0.rsplit(':').next().unwrap_or_default();
            direct.entry(name_key(need.provider.map_or(written, |at| self.skills[at].id()))).or_default().push(need);
        }
        Dependents { skills: &self.skills, direct }
    }
}

impl Dependents<'_> {
    /// The skills that depend on this one, directly or not. A skill that is gone has no position.
    pub fn of(&self, id: &str, position: Option<usize>) -> Vec<String> {
        let (mut found, mut queue) = (BTreeSet::new(), vec![(id, position)]);
        while let Some((needed, at)) = queue.pop() {
            let needs = self.direct.get(&name_key(needed)).into_iter().flatten();
            let needs = needs.filter(|need| at.is_none() || need.provider == at);
            let dependents = needs.map(|need| (self.skills[need.dependent].id(), Some(need.dependent)));
            queue.extend(dependents.filter(|&(dependent, _)| dependent != id && found.insert(dependent)));
        }
        found.into_iter().map(str::to_owned).collect()
    }
}

fn prerequisites(skill: &Skill) -> impl Iterator<Item = Link> {
    skill.relations().filter(|link| link.relation == Relation::DependsOn)
}

/// The positions among `offered` of the skills that `entry` asks for.
fn requested(
    entry: &SourceEntry,
    offered: &[Skill],
    remedy: impl Fn(&SourceEntry, &str) -> Option<String>,
) -> anyhow::Result<Vec<usize>> {
    let mut found = Vec::new();
    for name in &entry.skills {
        let (covers, before) = (matcher(name), found.len());
        let covers_qualified = |skill| name.contains(':') && qualified_names(skill).any(|it| covers(&it));
        found.extend((0..offered.len()).filter(|&at| covers(offered[at].id()) || covers_qualified(&offered[at])));
        if found.len() == before {
            found.extend(offered.iter().position(|skill| skill.names().any(&covers)));
        }
        if found.len() == before {
            let nearest = suggestion(name, offered.iter().map(Skill::id));
            bail!("{} has no skill `{name}`{nearest}{}", entry.location, remedy(entry, name).unwrap_or_default());
        }
    }
    Ok(if entry.skills.is_empty() { (0..offered.len()).collect() } else { found })
}
