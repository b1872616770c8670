//! Routes the prompts that skills give as their own, and ordinary chat that should bring up none.

use std::collections::BTreeMap;

use asf_core::catalog::examples;
use asf_core::route::{Answer, Query, Router, Sensitivity};
use asf_core::text::{analyze, one_line, shorten};
use rayon::prelude::*;
use serde::Serialize;

use super::summaries::{Summaries, Term};
use crate::corpus::{Corpus, Subject};
use crate::finding::{Aspect, Finding, Rule, listed};

const LOSES: Rule = Rule::warning(
    "loses-own-prompt",
    Aspect::Completeness,
    "put the words of such prompts in the description, and say how it differs from the winner",
);
const FIRES_WRONGLY: Rule = Rule::warning(
    "fires-on-counterexample",
    Aspect::Cost,
    "take the prompt's words out of the description, or move them into a \"Not for …\" sentence",
);
const FIRES_ON_CHAT: Rule =
    Rule::warning("fires-on-chat", Aspect::Cost, "take everyday phrases out of the name, description and triggers");

/// Turns of a conversation that need no skill. Model-written.
const CHAT: &str = include_str!("chat.txt");
/// A shorter trigger is a keyword, which many skills may fairly share.
const MIN_TRIGGER_WORDS: usize = 3;

#[derive(Default, Serialize)]
pub struct Trial {
    /// How many examples and trigger phrases were routed.
    pub examples: usize,
    pub lost: Vec<Loss>,
    /// Examples with `should_trigger: false` that brought their skill up first.
    pub false_triggers: Vec<Firing>,
    pub chat_prompts: usize,
    pub fires_on_chat: Vec<Firing>,
}

#[derive(Serialize)]
pub struct Loss {
    pub skill: String,
    pub prompt: String,
    /// The skill that came first; `None` where asf stayed silent.
    pub winner: Option<String>,
}

#[derive(Serialize)]
pub struct Firing {
    pub skill: String,
    pub prompt: String,
}

pub fn try_prompts(corpus: &Corpus, summaries: &Summaries, router: &Router, findings: &mut Vec<Finding>) -> Trial {
    let mut trial = Trial::default();
    let volunteered = corpus.subjects().filter(|subject| !subject.skill.manifest.manual_only);
    for (subject, own) in volunteered.map(|subject| (subject, own_prompts(subject, router))).collect::<Vec<_>>() {
        let id = subject.skill.id();
        if let Some(Loss { prompt, winner, .. }) =
            own.lost.iter().find(|loss| loss.winner.is_some()).or(own.lost.first())
        {
            let outcome =
                winner.as_ref().map_or("gets no suggestion".to_owned(), |winner| format!("goes to `{winner}`"));
            let message = format!(
                "`{id}` loses {} of its {} own prompts: {} {outcome}",
                own.lost.len(),
                own.examples,
                quoted(prompt)
            );
            findings.push(subject.finding(LOSES, "description", &message));
        }
        if let Some(Firing { prompt, .. }) = own.false_triggers.first() {
            let message = format!("`{id}` comes first for {}, which its examples say it should not", quoted(prompt));
            findings.push(subject.finding(FIRES_WRONGLY, "description", &message));
        }
        trial.examples += own.examples;
        trial.lost.extend(own.lost);
        trial.false_triggers.extend(own.false_triggers);
    }

    let mut fired = BTreeMap::<String, Vec<&str>>::new();
    for prompt in CHAT.lines() {
        trial.chat_prompts += 1;
        first(&as_a_hook(router, prompt)).into_iter().for_each(|id| fired.entry(id).or_default().push(prompt));
    }
    for (id, prompts) in fired {
        if let Some(at) = corpus.position(&id)
            && let Some((prompt, words)) =
                prompts.iter().find_map(|it| Some((it, matching_words(&summaries.terms[at], it)?)))
        {
            let message = format!("`{id}` comes up in ordinary chat, such as {}, for {words}", quoted(prompt));
            findings.push(corpus.subject(at).finding(FIRES_ON_CHAT, "description", &message));
        }
        trial
            .fires_on_chat
            .extend(prompts.into_iter().map(|prompt| Firing { skill: id.clone(), prompt: prompt.to_owned() }));
    }
    trial
}

fn own_prompts(subject: Subject<'_>, router: &Router) -> Trial {
    let (id, mut trial) = (subject.skill.id(), Trial::default());
    let has_it = |answer: &Answer| answer.bundle.iter().any(|entry| entry.id == id);
    let loss = |prompt: &str, answer| Loss { skill: id.to_owned(), prompt: one_line(prompt), winner: first(&answer) };
    for example in examples::read(subject.skill) {
        let answer = as_a_hook(router, &example.query);
        trial.examples += 1;
        if example.should_trigger && !has_it(&answer) {
            trial.lost.push(loss(&example.query, answer));
        } else if !example.should_trigger && first(&answer).is_some_and(|first| first == id) {
            trial.false_triggers.push(Firing { skill: id.to_owned(), prompt: one_line(&example.query) });
        }
    }
    // A phrase is only a part of a prompt, so silence on it alone says nothing.
    for phrase in subject.skill.manifest.triggers.iter().filter(|phrase| phrase.split(' ').count() >= MIN_TRIGGER_WORDS)
    {
        let answer = router.find(Query::new(phrase));
        trial.examples += 1;
        if !answer.bundle.is_empty() && !has_it(&answer) {
            trial.lost.push(loss(phrase, answer));
        }
    }
    trial
}

/// The words that a summary shares with this prompt. The author cannot fix one stray word outside the name, or a
/// match in the body alone.
fn matching_words(summary: &BTreeMap<String, Term>, prompt: &str) -> Option<String> {
    let mut shared = BTreeMap::new();
    analyze(prompt, |_, term, _| shared.extend(summary.get(term).map(|it| (&it.word, it.is_in_name))));
    (shared.len() > 1 || shared.values().any(|&is_in_name| is_in_name)).then(|| listed(shared.into_keys()))
}

fn as_a_hook(router: &Router, prompt: &str) -> Answer {
    router.find(Query::new(prompt).sensitivity(Sensitivity::Normal))
}

fn first(answer: &Answer) -> Option<String> {
    answer.bundle.first().map(|entry| entry.id.clone())
}

fn quoted(prompt: &str) -> String {
    format!("\"{}\"", shorten(prompt, 80))
}
