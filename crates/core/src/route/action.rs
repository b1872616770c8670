//! Routes the file or the command that the agent is about to touch. This happens many times in a turn, so it
//! answers only when sure: for a skill's own globs, and for a skill whose name says no more than the action does.

use std::path::PathBuf;

use asf_index::situation::Situation;

use super::answer::{Answer, Ranked};
use super::context::Context;
use super::decide::Choice;
use super::deliver::Delivery;
use super::globs::with_matching_glob;
use super::library::{Library, SkillNumber};
use super::query::Query;
use super::shell::{Command, commands};
use crate::index::Facts;
use crate::text::{Technologies, background, is_subject_word, is_tool_of_technology, name_words, term_of};
use crate::tuning::tuning;

/// A name's words stress a term, so the skills that have it there are near the start of its list.
const POSTINGS_READ: usize = 200;
const MAX_FILES: usize = 8;
/// Subcommands that only look, so that a skill for making the thing is beside the point.
const LOOKING: &[&str] = &["list", "ls", "view", "show", "status", "get", "describe", "logs", "ps", "watch", "checks"];
const MAKING: &[&str] = &["create", "make", "generate", "draft", "prepare", "new"];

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
    let commands = commands(context.command.as_deref().unwrap_or_default());
    let files = files(context, &commands);
    let is_offered = |skill: SkillNumber| {
        let id = library.id(skill);
        library.visible(skill) == skill
            && !library.facts(skill).has(Facts::MANUAL_ONLY)
            && !query.mutes(id)
            && query.volunteers(id)
    };
    let by_glob = with_matching_glob(library, context, &files).filter(|&skill| is_offered(skill));
    let mut found: Vec<(SkillNumber, f32)> = by_glob.map(|skill| (skill, 1.0)).collect();
    let for_files = files.iter().map(|file| {
        let is_in_reach = |skill| is_offered(skill) && file.starts_with(&context.subfolder_of(library, skill));
        Topic::of_file(file)?.best_skill(library, query, is_in_reach)
    });
    let for_commands = commands.iter().map(|command| Topic::of_command(command).best_skill(library, query, is_offered));
    for best in for_files.chain(for_commands) {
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

/// The files that an action reads or writes, from the project's folder.
fn files(context: &Context, commands: &[Command]) -> Vec<String> {
    let (mut paths, mut folder) = (Vec::from_iter(context.path.iter().map(PathBuf::from)), PathBuf::new());
    for command in commands {
        folder.extend(command.operands().next().filter(|_| command.program == "cd"));
        paths.extend(command.files().take(MAX_FILES).map(|file| folder.join(file)));
    }
    paths.iter().take(MAX_FILES).map(|path| context.relative(&path.to_string_lossy())).collect()
}

/// Whether a word of a name says only how well a thing is done, or to what in general: `smart-commit`,
/// `commit-changes`, `writing-powershell`.
#[rustfmt::skip]
fn is_incidental(word: &str) -> bool {
    matches!(word,
        "atomic" | "auto" | "better" | "clean" | "effective" | "good" | "idiomatic" | "proper" | "quick" | "safe"
        | "semantic" | "simple" | "smart"
        | "change" | "changes" | "file" | "files" | "lang" | "language" | "programming" | "project" | "repo" | "script"
        | "scripting" | "scripts" | "work"
        | "edit" | "editing" | "working" | "write" | "writing")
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
    fn of_command(command: &Command) -> Self {
        let program = command.program.as_str();
        let known = |operands: &[&str]| {
            let words = [&[program], operands].concat();
            (1..=words.len()).rev().find_map(|count| Situation::of_command(&words[..count].join(" ")))
        };
        let sure: Vec<&str> = command.sure_operands().take(2).collect();
        if let Some(situation) = known(&Vec::from_iter(command.operands().take(2))).or_else(|| known(&sure)) {
            let mut topic = Self::of_situation(situation);
            if !sure.iter().any(|word| LOOKING.contains(word)) {
                topic.allowed.extend(MAKING.iter().map(|word| term_of(word)));
            }
            return topic;
        }
        let term = term_of(program);
        let counts = background::counts(&term);
        let is_specific =
            is_subject_word(program) && counts.texts as f32 <= counts.skills as f32 * tuning().specific_program;
        Self {
            primary: Vec::from_iter(is_specific.then_some(term)),
            allowed: vec!["cli".to_owned()],
            ..Self::default()
        }
    }

    fn of_situation(situation: Situation) -> Self {
        let mut topic = Self::default();
        for meaning in situation.meanings() {
            topic.primary.extend(meaning.is_primary.then(|| meaning.term.to_owned()));
            topic.allowed.extend(meaning.term.split(' ').map(str::to_owned));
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
            !is_subject_word(word) && !is_tool_of_technology(word)
                || is_incidental(word)
                || at == 0 && word.len() <= 2
                || self.allowed.contains(&term)
                || self.primary.iter().any(|primary| primary.split(' ').any(|part| part == term))
        };
        self.technologies.contains(Technologies::named_by(name_words(id))) && name_words(id).enumerate().all(is_covered)
    }
}
