//! What listing a catalog costs against routing it, and how much of it each host would show its model.

use asf_core::catalog::{Format, Skill};
use asf_core::route::{Query, Router};
use asf_core::text::estimate_tokens;
use rayon::prelude::*;
use serde::Serialize;

use crate::corpus::Corpus;

/// The cost of routing is a mean over at most this many prompts.
const SAMPLE: usize = 200;

/// Claude Code's listing budget in characters, of which its own skills take a part; and its cap on one entry.
const CLAUDE_BUDGETS: [(&str, usize); 2] = [("Claude Code, 1M window", 30_000), ("Claude Code, 200k window", 8000)];
const CLAUDE_BUNDLED: usize = 6474;
const CLAUDE_ENTRY: usize = 1536;
/// Codex lists a name and a path for each skill, until 2% of a 272k window is full.
const CODEX_SKILLS: usize = 346;
const CODEX_ENTRY_TOKENS: usize = 15;
/// Gemini CLI's markup and path around each name and description.
const GEMINI_ENTRY_TOKENS: usize = 40;

/// Tokens are estimates.
#[derive(Serialize)]
pub struct Cost {
    /// Every id, description and input schema.
    pub listing_tokens: usize,
    /// The mean bundle for a prompt that is a skill's own description.
    pub routing_tokens: usize,
    /// For skill folders alone; empty where there are none.
    pub hosts: Vec<Listing>,
}

#[derive(Serialize)]
pub struct Listing {
    pub host: &'static str,
    pub described: usize,
    pub name_only: usize,
    pub unlisted: usize,
    pub tokens: usize,
}

/// What one skill adds to a listing.
pub fn listed_tokens(skill: &Skill) -> usize {
    let schema = skill.manifest.input_schema.as_ref().map(|schema| serde_json::json!(schema).to_string());
    [skill.id(), &skill.manifest.description, &schema.unwrap_or_default()].into_iter().map(estimate_tokens).sum()
}

pub fn cost(corpus: &Corpus, router: &Router) -> Cost {
    let skills = corpus.skills();
    let tokens_of = |id: &str| corpus.position(id).map_or(0, |at| listed_tokens(&skills[at]));
    let routed = |skill: &Skill| {
        let prompt = if skill.manifest.description.is_empty() { skill.id() } else { &skill.manifest.description };
        router.find(Query::new(prompt)).bundle.iter().map(|entry| tokens_of(&entry.id)).sum::<usize>()
    };
    let bundles: Vec<usize> = skills.par_iter().step_by(skills.len().div_ceil(SAMPLE)).map(routed).collect();
    let folders: Vec<&Skill> = skills.iter().filter(|skill| skill.format == Format::Folder).collect();
    Cost {
        listing_tokens: skills.iter().map(listed_tokens).sum(),
        routing_tokens: bundles.iter().sum::<usize>() / bundles.len(),
        hosts: if folders.is_empty() { Vec::new() } else { listings(&folders) },
    }
}

fn listings(skills: &[&Skill]) -> Vec<Listing> {
    let count = skills.len();
    let by_name = count.min(CODEX_SKILLS);
    let tokens = skills.iter().map(|skill| listed_tokens(skill) + GEMINI_ENTRY_TOKENS).sum();
    let others = [
        Listing {
            host: "Codex",
            described: 0,
            name_only: by_name,
            unlisted: count - by_name,
            tokens: by_name * CODEX_ENTRY_TOKENS,
        },
        Listing { host: "Gemini CLI", described: count, name_only: 0, unlisted: 0, tokens },
    ];
    CLAUDE_BUDGETS.into_iter().map(|(host, budget)| claude(skills, host, budget)).chain(others).collect()
}

/// Every name stays, and descriptions are added in order wherever one still fits.
fn claude(skills: &[&Skill], host: &'static str, budget: usize) -> Listing {
    let offered: Vec<&Skill> = skills.iter().copied().filter(|skill| !skill.manifest.manual_only).collect();
    let names: String = offered.iter().map(|skill| format!("- {}\n", skill.id())).collect();
    let mut room = budget.saturating_sub(CLAUDE_BUNDLED + names.chars().count());
    let (mut described, mut tokens) = (0, estimate_tokens(&names));
    for manifest in offered.iter().map(|skill| &skill.manifest) {
        let occasion = manifest.when_to_use.as_ref().map(|occasion| format!(" - {occasion}")).unwrap_or_default();
        let text: String = format!(": {}{occasion}", manifest.description).chars().take(CLAUDE_ENTRY).collect();
        if let Some(left) = room.checked_sub(text.chars().count()) {
            (room, described, tokens) = (left, described + 1, tokens + estimate_tokens(&text));
        }
    }
    Listing { host, described, name_only: offered.len() - described, unlisted: skills.len() - offered.len(), tokens }
}
