//! Routes the file or the command that the agent is about to touch. This happens many times in a turn, so it
//! answers only when sure: for a skill's own globs, and for a skill whose name says no more than the action does.

use std::path::Path;

use super::answer::{Answer, Ranked};
use super::context::Context;
use super::decide::Choice;
use super::deliver::Delivery;
use super::library::{Library, SkillNumber};
use super::query::Query;
use super::situation::Situation;
use super::stack::{Technologies, is_technology};
use super::subject::{is_filler, is_subject_word, name_words};
use crate::index::Facts;
use crate::text::{analyze, background, term_of};
use crate::tuning::tuning;

/// A name's words stress a term, so the skills that have it there are near the start of its list.
const POSTINGS_READ: usize = 200;
const MAX_COMMANDS: usize = 8;

/// What an action is about, as terms.
#[derive(Default)]
struct Topic {
    /// A skill's name has to hold one of these.
    primary: Vec<String>,
    /// It may also hold these.
    allowed: Vec<String>,
    technologies: Technologies,
}

pub fn route(library: &Library, query: &Query<'_>) -> Answer {
    let context = query.context;
    let path = context.path.as_deref().map(|path| relative(path, context.project_folder.as_deref()));
    let is_offered = |skill: SkillNumber| {
        let id = library.id(skill);
        library.visible(skill) == skill
            && !library.facts(skill).has(Facts::MANUAL_ONLY)
            && !query.mutes(id)
            && query.volunteers(id)
    };
    let by_glob = path.iter().flat_map(|path| with_matching_glob(library, context, path));
    let by_glob = by_glob.filter(|&skill| is_offered(skill));
    let mut found: Vec<(SkillNumber, f32)> = by_glob.map(|skill| (skill, 1.0)).collect();
    let of_commands = context.command.iter().flat_map(|line| commands(line)).map(|words| Topic::of_command(&words));
    for topic in path.as_deref().and_then(Topic::of_file).into_iter().chain(of_commands) {
        let best = topic.best_skill(library, query, is_offered);
        if let Some(skill) = best.filter(|best| found.iter().all(|(skill, _)| skill != best)) {
            found.push((skill, tuning().action_confidence));
        }
    }
    let choice = Choice { matches: found.iter().map(|&(skill, _)| skill).collect(), relevant: Vec::new() };
    let confidence_of = |skill| found.iter().find(|&&(other, _)| other == skill).map(|&(_, confidence)| confidence);
    let delivery = Delivery { library, query, choice, pinned: &[], refused: &[], warnings: Vec::new() };
    let ranked =
        |&(skill, confidence): &(_, f32)| Ranked { id: library.id(skill).to_owned(), score: confidence, confidence };
    Answer { ranking: found.iter().map(ranked).collect(), ..delivery.answer(confidence_of, |_| None) }
}

/// With forward slashes, as globs are written.
fn relative(path: &str, project: Option<&Path>) -> String {
    let inside = project.and_then(|project| Path::new(path).strip_prefix(project).ok()?.to_str());
    inside.unwrap_or(path).replace('\\', "/").trim_start_matches("./").to_owned()
}

/// As in `.gitignore`, a glob without a slash matches at any depth, and a folder matches all that is in it. A glob
/// for every file says nothing about this one, and one for a whole language says nothing about a part of that language.
fn with_matching_glob(library: &Library, context: &Context, path: &str) -> impl Iterator<Item = SkillNumber> {
    let matches = move |glob: &str| {
        let pattern = glob.trim_start_matches("./").trim_matches('/');
        let prefix = if glob.trim_end_matches('/').contains('/') { "" } else { "**/" };
        pattern.contains(|c| !matches!(c, '*' | '/' | '.'))
            && ["", "/**"].iter().any(|suffix| fast_glob::glob_match([prefix, pattern, suffix].concat(), path))
    };
    library.with_paths().filter(move |&skill| {
        let globs = library.paths(skill);
        let applies = |glob: &String| {
            let is_broad = glob.trim_start_matches("**/").starts_with("*.");
            matches(glob) && !(is_broad && is_unused_specialist(library, context, skill))
        };
        let (excluding, including): (Vec<_>, Vec<_>) = globs.into_iter().partition(|glob| glob.starts_with('!'));
        including.iter().any(applies) && !excluding.iter().any(|glob| matches(&glob[1..]))
    })
}

/// A skill such as `python-celery`, where neither the project nor the user's habits show a need for it.
fn is_unused_specialist(library: &Library, context: &Context, skill: SkillNumber) -> bool {
    let id = library.id(skill);
    let subject = name_words(id).filter(|word| !is_technology(word) && !is_filler(word)).last();
    !Technologies::named_by(name_words(id)).is_empty()
        && subject.is_some_and(|subject| !context.stack.iter().any(|name| name == subject))
        && !context.owns(library, skill)
        && !context.usage.contains_key(id)
}

/// The program and the first arguments of each command on the first line, without options or variables. Later lines
/// are mostly the text of a message or a file.
fn commands(line: &str) -> impl Iterator<Item = Vec<&str>> {
    let unquoted = line.lines().next().unwrap_or_default().split(['"', '\'']).step_by(2).enumerate();
    // What follows a quoted argument belongs to the same command, up to the next separator.
    let simple = unquoted.flat_map(|(at, part)| part.split(['&', '|', ';', '(']).skip(usize::from(at > 0)));
    let words = simple.map(|command| {
        let is_operand = |word: &&str| {
            !word.starts_with('-') && !word.contains(['=', '/']) && !matches!(*word, "sudo" | "npx" | "uvx")
        };
        command.split_whitespace().filter(is_operand).take(3).collect::<Vec<_>>()
    });
    words.filter(|words| !words.is_empty()).take(MAX_COMMANDS)
}

impl Topic {
    fn of_file(path: &str) -> Option<Self> {
        let name = path.rsplit('/').next()?.to_ascii_lowercase();
        let situation = Situation::of_file(&name).or_else(|| Situation::of_file(name.rsplit_once('.')?.1))?;
        let mut topic = Self::of_situation(situation);
        if crate::text::words(&name).any(|(_, word)| matches!(word, "test" | "tests" | "spec")) {
            topic.allowed.push("test".to_owned());
        }
        Some(topic)
    }

    /// A known command means its situation. Any other means its program, unless that is an everyday word or a tool.
    fn of_command(words: &[&str]) -> Self {
        let known = (1..=words.len()).rev().find_map(|count| Situation::of_command(&words[..count].join(" ")));
        known.map(Self::of_situation).unwrap_or_else(|| {
            let program = term_of(words[0]);
            let counts = background::counts(&program);
            let is_specific =
                is_subject_word(words[0]) && counts.texts as f32 <= counts.skills as f32 * tuning().specific_program;
            Self {
                primary: Vec::from_iter(is_specific.then_some(program)),
                allowed: vec!["cli".to_owned()],
                ..Self::default()
            }
        })
    }

    fn of_situation(situation: Situation) -> Self {
        let mut topic = Self::default();
        for meaning in situation.meanings() {
            topic.primary.extend(meaning.is_primary.then(|| term_of(meaning.text)));
            analyze(meaning.text, |_, term, _| topic.allowed.push(term.to_owned()));
        }
        topic.technologies = Technologies::named_by(situation.meanings().map(|meaning| meaning.text));
        topic
    }

    /// Of the skills named for the topic, the project's own, else the most used, else the one that stresses it most.
    fn best_skill(
        &self,
        library: &Library,
        query: &Query<'_>,
        is_offered: impl Fn(SkillNumber) -> bool,
    ) -> Option<SkillNumber> {
        let mut named = Vec::new();
        for ((first, layer), term) in
            library.layers().flat_map(|layer| self.primary.iter().map(move |term| (layer, term)))
        {
            let postings = layer.postings(term).list.iter().take(POSTINGS_READ);
            let in_name = postings.filter(|posting| posting.hit().in_name() && posting.skill() < layer.len());
            named.extend(in_name.map(|posting| (first + posting.skill(), posting.hit().steps())));
        }
        named.retain(|&(skill, _)| {
            library.facts(skill).has(Facts::HAS_BODY) && is_offered(skill) && self.covers(library.id(skill))
        });
        let preference = |&(skill, impact): &(SkillNumber, u32)| {
            let uses = query.context.usage.get(library.id(skill)).copied();
            (query.context.owns(library, skill), uses, impact, std::cmp::Reverse(skill))
        };
        named.into_iter().max_by_key(preference).map(|(skill, _)| skill)
    }

    /// Whether a name says nothing beyond the topic. A prefix of two letters is its author's mark.
    fn covers(&self, id: &str) -> bool {
        let is_covered = |(at, word): (usize, &str)| {
            let term = term_of(word);
            !is_subject_word(word)
                || at == 0 && word.len() <= 2
                || self.allowed.contains(&term)
                || self.primary.iter().any(|primary| primary.split(' ').any(|part| part == term))
        };
        self.technologies.contains(Technologies::named_by(name_words(id))) && name_words(id).enumerate().all(is_covered)
    }
}
