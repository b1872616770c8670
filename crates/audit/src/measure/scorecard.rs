//! Five scores for each skill, from the findings of `asf validate`.

use asf_core::catalog::{Format, Skill};
use asf_core::text::estimate_tokens;
use foldhash::HashMap;
use serde::Serialize;

use super::cost::listed_tokens;
use crate::corpus::Corpus;
use crate::finding::{Aspect, Finding, Severity};

/// Each score starts at 100. An error takes 50 off, and so does any finding about safety; another warning takes 25.
#[derive(Serialize)]
pub struct Scorecard {
    pub id: String,
    pub kind: &'static str,
    pub path: String,
    pub description: String,
    pub listed_tokens: usize,
    pub body_tokens: usize,
    pub safety: u32,
    pub completeness: u32,
    pub executability: u32,
    pub maintainability: u32,
    pub cost: u32,
}

impl Scorecard {
    pub fn scores(&self) -> [u32; 5] {
        [self.safety, self.completeness, self.executability, self.maintainability, self.cost]
    }
}

/// Worst first.
pub fn score(corpus: &Corpus, findings: &[Finding]) -> Vec<Scorecard> {
    let mut penalties = HashMap::<(&str, Aspect), u32>::default();
    for (id, finding) in findings.iter().filter_map(|finding| Some((finding.skill.as_deref()?, finding))) {
        let is_grave = finding.severity == Severity::Error || finding.aspect == Aspect::Safety;
        *penalties.entry((id, finding.aspect)).or_default() += if is_grave { 50 } else { 25 };
    }
    let card = |skill: &Skill| {
        let score = |aspect| 100_u32.saturating_sub(penalties.get(&(skill.id(), aspect)).copied().unwrap_or(0));
        Scorecard {
            id: skill.id().to_owned(),
            kind: kind(skill),
            path: skill.path.to_string_lossy().into_owned(),
            description: skill.manifest.description.clone(),
            listed_tokens: listed_tokens(skill),
            body_tokens: estimate_tokens(&skill.body),
            safety: score(Aspect::Safety),
            completeness: score(Aspect::Completeness),
            executability: score(Aspect::Executability),
            maintainability: score(Aspect::Maintainability),
            cost: score(Aspect::Cost),
        }
    };
    let mut cards: Vec<Scorecard> = corpus.skills().iter().map(card).collect();
    cards.sort_by_key(|card| card.scores().iter().sum::<u32>());
    cards
}

fn kind(skill: &Skill) -> &'static str {
    match skill.format {
        Format::Folder => "skill",
        Format::Manifest if skill.manifest.input_schema.is_some() => "tool",
        Format::Manifest => "manifest",
        Format::Note | Format::Map => "note",
    }
}
