//! What listing a catalog costs against routing it, and how much of it each host would show its model.

use std::path::PathBuf;

use asf_core::catalog::{Format, Manifest, Skill};
use asf_core::route::{Query, Router};
use asf_core::text::estimate_tokens;
use asf_hosts::listing::{Rule, Shown};
use asf_hosts::{HOSTS, Host};
use foldhash::HashSet;
use rayon::prelude::*;
use serde::Serialize;

use crate::corpus::Corpus;

/// The cost of routing is a mean over at most this many prompts.
const SAMPLE: usize = 200;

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

/// `listed` has the files that each host lists. If it is empty, every host is taken to list every skill folder.
pub fn cost(corpus: &Corpus, router: &Router, listed: &[(&dyn Host, HashSet<PathBuf>)]) -> Cost {
    let skills = corpus.skills();
    let tokens_of = |id: &str| corpus.position(id).map_or(0, |at| listed_tokens(&skills[at]));
    let routed = |skill: &Skill| {
        let prompt = if skill.manifest.description.is_empty() { skill.id() } else { &skill.manifest.description };
        router.find(Query::new(prompt)).bundle.iter().map(|entry| tokens_of(&entry.id)).sum::<usize>()
    };
    let bundles: Vec<usize> = skills.par_iter().step_by(skills.len().div_ceil(SAMPLE)).map(routed).collect();
    Cost {
        listing_tokens: skills.iter().map(listed_tokens).sum(),
        routing_tokens: bundles.iter().sum::<usize>() / bundles.len(),
        hosts: listings(skills, listed),
    }
}

fn listings(skills: &[Skill], listed: &[(&dyn Host, HashSet<PathBuf>)]) -> Vec<Listing> {
    let mut listings = Vec::new();
    for host in HOSTS {
        let is_listed = |skill: &&Skill| {
            listed.is_empty()
                || listed.iter().any(|(other, files)| other.name() == host.name() && files.contains(&skill.path))
        };
        let folders: Vec<&Skill> = skills.iter().filter(|it| it.format == Format::Folder).filter(is_listed).collect();
        if !folders.is_empty() {
            listings.extend(host.listing().rules.iter().map(|rule| listing(&folders, rule)));
        }
    }
    listings.sort_by_key(|listing| listing.host);
    listings
}

fn listing(skills: &[&Skill], rule: &Rule) -> Listing {
    let offered = skills.iter().map(|skill| &skill.manifest).filter(|it| rule.lists_manual_only || !it.manual_only);
    let describe = |manifest: &Manifest| {
        let occasion = manifest.when_to_use.as_ref().filter(|_| rule.shows_when_to_use);
        occasion.map_or_else(|| manifest.description.clone(), |it| format!("{} - {it}", manifest.description))
    };
    let offered: Vec<(&str, String)> = offered.map(|manifest| (manifest.id.as_str(), describe(manifest))).collect();
    let offered: Vec<(&str, &str)> = offered.iter().map(|(id, description)| (*id, description.as_str())).collect();
    let shown = rule.apply(&offered);
    let tokens = |(&(id, description), &shown): (&(&str, &str), &Shown)| {
        let described: String = description.chars().take(shown.description_chars()).collect();
        (rule.chars(id, shown) - shown.description_chars()).div_ceil(4) + estimate_tokens(&described)
    };
    let described = shown.iter().filter(|shown| shown.is_described()).count();
    let name_only = shown.iter().filter(|&&shown| shown == Shown::Named).count();
    Listing {
        host: rule.label,
        described,
        name_only,
        unlisted: skills.len() - described - name_only,
        tokens: offered.iter().zip(&shown).map(tokens).sum(),
    }
}
