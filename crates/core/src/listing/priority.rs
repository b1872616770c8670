//! Orders skills by how likely a conversation in this project is to need them.

use asf_index::everyday::everydayness;
use foldhash::{HashMap, HashSet};

use crate::route::{Router, Stack, StackFit};
use crate::text::{Cue, name_key, names};
use crate::tuning::tuning;

/// More than any other evidence adds up to.
const PINNED: f32 = 100.0;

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
    let (tuning, stack) = (tuning(), Stack::new(known.stack));
    let instructed: HashSet<String> =
        names(known.instructions).filter(|name| name.cue != Cue::Bare).map(|name| name_key(name.text)).collect();
    let is_instructed = |id: &str| {
        let without_plugin = id.rsplit(':').next().unwrap_or(id);
        !instructed.is_empty() && [id, without_plugin].iter().any(|name| instructed.contains(&name_key(name)))
    };
    let named = named_by_used_skills(router, known);
    let priority = |&(id, description): &(&str, &str)| {
        let fit = match stack.fit(id) {
            StackFit::Same => tuning.priority_for_same_stack,
            StackFit::Other => tuning.priority_for_other_stack,
            StackFit::Neutral => 0.0,
        };
        let evidence = PINNED * f32::from(known.pinned.iter().any(|pinned| pinned == id))
            + known.uses.get(id).map_or(0.0, weight_of_use)
            + tuning.priority_if_own * f32::from(known.own.contains(id))
            + tuning.priority_if_in_instructions * f32::from(is_instructed(id))
            + named.get(id).unwrap_or(&0.0);
        everydayness(id, description) + evidence + if evidence >= tuning.priority_if_own { fit.max(0.0) } else { fit }
    };
    let priorities: Vec<f32> = skills.iter().map(priority).collect();
    let mut order: Vec<usize> = (0..skills.len()).collect();
    order.sort_unstable_by(|&a, &b| priorities[b].total_cmp(&priorities[a]).then(skills[a].0.cmp(skills[b].0)));
    order
}

fn weight_of_use(used: &Use) -> f32 {
    let tuning = tuning();
    let recency = libm::exp2f(-(used.days_since_last as f32) / tuning.half_life_days);
    let in_project = tuning.priority_if_used_in_project * f32::from(used.in_project > 0);
    recency * (tuning.priority_if_used + libm::logf(used.count.max(1) as f32) + in_project)
}

fn named_by_used_skills<'a>(router: &'a Router, known: &Circumstances<'_>) -> HashMap<&'a str, f32> {
    let mut weights: HashMap<&str, f32> = HashMap::default();
    for id in known.uses.keys().chain(known.pinned) {
        let named = router.named_by(id);
        let share = tuning().few_named as f32 / named.len().max(tuning().few_named) as f32;
        let weight = tuning().priority_if_named_by_used * share.sqrt();
        for other in named {
            weights.entry(other).and_modify(|most| *most = most.max(weight)).or_insert(weight);
        }
    }
    weights
}
