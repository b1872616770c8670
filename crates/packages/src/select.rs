//! Chooses the requested skills of every source, and their prerequisites from any of them.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use anyhow::bail;
use asf_core::catalog::resolve::Resolver;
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
    direct: HashMap<String, Vec<&'a str>>,
}

impl Selection {
    /// `offers` holds each entry with all its skills, or nothing if they are not at hand. A prerequisite that none
    /// offers may be among `elsewhere`.
    pub fn new(offers: &[Option<(&SourceEntry, &[Skill])>], elsewhere: &[Skill]) -> anyhow::Result<Self> {
        let (mut skills, mut taken) = (Vec::new(), BTreeMap::new());
        for (source, offer) in offers.iter().enumerate() {
            let Some((entry, offered)) = offer else { continue };
            taken.extend(requested(entry, offered)?.into_iter().map(|at| (skills.len() + at, None)));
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

    /// Whether the sources themselves offer every prerequisite of the skills that are taken.
    pub fn is_self_contained(&self) -> bool {
        let mut needs = self.needs.iter().filter(|need| !self.is_elsewhere(need.dependent));
        needs.all(|need| need.provider.is_some_and(|at| !self.is_elsewhere(at)))
    }

    pub fn dependents(&self) -> Dependents<'_> {
        let mut direct = HashMap::<String, Vec<&str>>::new();
        for Need { dependent, link, provider } in &self.needs {
            let needed = provider.map_or(link.name_and_range().0, |at| self.skills[at].id());
            direct.entry(name_key(needed)).or_default().push(self.skills[*dependent].id());
        }
        Dependents { direct }
    }
}

impl Dependents<'_> {
    /// The skills that depend on this one, directly or not.
    pub fn of(&self, id: &str) -> Vec<String> {
        let (mut found, mut queue) = (BTreeSet::new(), vec![id]);
        while let Some(needed) = queue.pop() {
            let dependents = self.direct.get(&name_key(needed)).into_iter().flatten().copied();
            queue.extend(dependents.filter(|&dependent| dependent != id && found.insert(dependent)));
        }
        found.into_iter().map(str::to_owned).collect()
    }
}

fn prerequisites(skill: &Skill) -> impl Iterator<Item = Link> {
    skill.relations().filter(|link| link.relation == Relation::DependsOn)
}

/// The positions among `offered` of the skills that `entry` asks for.
fn requested(entry: &SourceEntry, offered: &[Skill]) -> anyhow::Result<Vec<usize>> {
    let mut found = Vec::new();
    for name in &entry.skills {
        let (covers, before) = (matcher(name), found.len());
        found.extend((0..offered.len()).filter(|&at| covers(offered[at].id())));
        if found.len() == before {
            found.extend(offered.iter().position(|skill| skill.names().any(&covers)));
        }
        if found.len() == before {
            bail!("{} has no skill `{name}`{}", entry.location, suggestion(name, offered.iter().map(Skill::id)));
        }
    }
    Ok(if entry.skills.is_empty() { (0..offered.len()).collect() } else { found })
}
