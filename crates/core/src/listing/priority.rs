//! Orders skills by how likely a conversation in this project is to need them.

use foldhash::{HashMap, HashSet};

use super::everyday::everydayness;
use crate::route::{Router, Stack, StackFit};
use crate::text::{Cue, name_key, names};

// Each weight is added to a skill's everydayness, which is near 0 for a specialist and seldom above 1.
const PINNED: f32 = 100.0;
/// For one recent use. More uses add the logarithm of their number.
const USED: f32 = 2.0;
const USED_IN_PROJECT: f32 = 1.0;
const OWN: f32 = 1.5;
const NAMED_BY_INSTRUCTIONS: f32 = 1.3;
const NAMED_BY_USED_SKILL: f32 = 0.9;
const SAME_STACK: f32 = 0.4;
const OTHER_STACK: f32 = -1.0;

/// A use counts half after this many days.
const HALF_LIFE_DAYS: f32 = 90.0;
/// A skill that names more than this many others is an index of them, and says less about each.
const FEW_NAMED: usize = 6;

/// How much a skill has been used.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Use {
    pub count: u32,
    /// How many of those were in this project.
    pub in_project: u32,
    pub days_since_last: u32,
}

/// What is known when a conversation starts.
pub struct Circumstances<'a> {
    pub pinned: &'a [String],
    /// By id.
    pub uses: &'a HashMap<String, Use>,
    /// The ids of the project's own skills.
    pub own: &'a HashSet<&'a str>,
    /// The text of the project's instructions for its agents.
    pub instructions: &'a str,
    pub stack: &'a [String],
}

/// The positions in `skills`, each an id and a description, from the likeliest to be needed down.
pub fn by_priority(router: &Router, skills: &[(&str, &str)], known: &Circumstances<'_>) -> Vec<usize> {
    let stack = Stack::new(known.stack);
    let instructed: HashSet<String> =
        names(known.instructions).filter(|name| name.cue != Cue::Bare).map(|name| name_key(name.text)).collect();
    let is_instructed = |id: &str| {
        let without_plugin = id.rsplit(':').next().unwrap_or(id);
        !instructed.is_empty() && [id, without_plugin].iter().any(|name| instructed.contains(&name_key(name)))
    };
    let named = named_by_used_skills(router, known);
    let priority = |&(id, description): &(&str, &str)| {
        let fit = match stack.fit(id) {
            StackFit::Same => SAME_STACK,
            StackFit::Other => OTHER_STACK,
            StackFit::Neutral => 0.0,
        };
        let evidence = PINNED * f32::from(known.pinned.iter().any(|pinned| pinned == id))
            + known.uses.get(id).map_or(0.0, weight_of_use)
            + OWN * f32::from(known.own.contains(id))
            + NAMED_BY_INSTRUCTIONS * f32::from(is_instructed(id))
            + named.get(id).unwrap_or(&0.0);
        everydayness(id, description) + evidence + if evidence >= OWN { fit.max(0.0) } else { fit }
    };
    let priorities: Vec<f32> = skills.iter().map(priority).collect();
    let mut order: Vec<usize> = (0..skills.len()).collect();
    order.sort_unstable_by(|&a, &b| priorities[b].total_cmp(&priorities[a]).then(skills[a].0.cmp(skills[b].0)));
    order
}

fn weight_of_use(used: &Use) -> f32 {
    let recency = libm::exp2f(-(used.days_since_last as f32) / HALF_LIFE_DAYS);
    recency * (USED + libm::logf(used.count.max(1) as f32) + USED_IN_PROJECT * f32::from(used.in_project > 0))
}

fn named_by_used_skills<'a>(router: &'a Router, known: &Circumstances<'_>) -> HashMap<&'a str, f32> {
    let mut weights: HashMap<&str, f32> = HashMap::default();
    for id in known.uses.keys().chain(known.pinned) {
        let named = router.named_by(id);
        let weight = NAMED_BY_USED_SKILL * (FEW_NAMED as f32 / named.len().max(FEW_NAMED) as f32).sqrt();
        for other in named {
            weights.entry(other).and_modify(|most| *most = most.max(weight)).or_insert(weight);
        }
    }
    weights
}
