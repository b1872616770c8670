//! Decides what to tell a conversation's model about a prompt or an action, given what it has been told.

use std::cell::LazyCell;
use std::path::Path;

use anyhow::{Context as _, ensure};
use asf_core::listing::abridge;
use asf_core::route::{Answer, Context, Entry, Reason, Sensitivity};
use asf_core::text::phrases::{find_trigger, normalize};
use asf_core::tuning::tuning;

use crate::Call;
use crate::copy::deliver;
use crate::hint::{self, Access, Background, Hint, Suggestion};
use crate::listing::{DESCRIPTION_CHARS, default_allowance, full_description};
use crate::store::{Conversation, Kind, Listed, Mark, Routing};
use crate::transcript::Tail;

/// The most descriptions that one prompt gets as background.
const BACKGROUND_SKILLS: usize = 3;
/// Besides descriptions, a hint spends about this on its opening and on how to load the best match.
const OVERHEAD_CHARS: usize = 400;
const SEARCH_RESULTS: usize = 8;
const FITTED_KEPT: usize = 5;

/// What the agent is about to do.
#[derive(Debug, Clone, Copy)]
pub enum Action<'a> {
    Touch(&'a str),
    Run(&'a str),
    /// Load the skill of this name.
    Load(&'a str),
}

/// How a host's model gets at a skill that is a Markdown file.
pub type AccessOf = fn(&Advisor<'_>, &Listed<'_>) -> Access;

pub struct Advisor<'a> {
    pub call: &'a Call<'a>,
    pub routing: &'a Routing,
    pub conversation: Conversation,
    access: AccessOf,
    is_subagent: bool,
}

/// A host lets its model read the skills that it loads itself. A project's could be a stranger's link to any file.
pub fn by_path(advisor: &Advisor<'_>, skill: &Listed<'_>) -> Access {
    let is_added = !skill.loaded_by_host && !skill.belongs_to_project();
    if is_added { by_copy(advisor, skill) } else { Access::read(skill.path) }
}

/// By the path of a copy, where reading the file itself would take an approval.
pub fn by_copy(advisor: &Advisor<'_>, skill: &Listed<'_>) -> Access {
    let (call, file) = (advisor.call, Path::new(skill.path));
    let is_in_project =
        || Some(file.canonicalize().ok()?.starts_with(call.session.project.as_ref()?.canonicalize().ok()?));
    let needs_copy = call.host.readable_folder().is_some() && is_in_project() != Some(true);
    let copy = needs_copy.then(|| deliver(call, file)).flatten();
    Access::read(&copy.as_deref().unwrap_or(file).to_string_lossy())
}

impl<'a> Advisor<'a> {
    pub fn new(call: &'a Call<'a>, routing: &'a Routing, access: AccessOf) -> Self {
        Self { call, routing, conversation: call.conversation(), access, is_subagent: false }
    }

    /// For the task of a subagent that starts with what `conversation` says, and starts no subagents of its own.
    pub fn for_subagent(
        call: &'a Call<'a>,
        routing: &'a Routing,
        conversation: Conversation,
        access: AccessOf,
    ) -> Self {
        Self { call, routing, conversation, access, is_subagent: true }
    }

    pub fn on_prompt(&mut self, prompt: &str) -> anyhow::Result<Hint> {
        let hint = self.route_prompt(prompt);
        let notice = self.routing.view.notice.as_ref().filter(|_| !self.is_subagent);
        let Some(notice) = notice.filter(|it| !self.conversation.has(Mark::Noticed, it)) else { return hint };
        self.conversation.add(Mark::Noticed, [notice]);
        let Hint { context, summary } = hint.unwrap_or_default();
        Ok(Hint { context, summary: Some(summary.map_or_else(|| notice.clone(), |it| format!("{it}\n{notice}"))) })
    }

    /// For a typed `/name` that the host has no command for, and so sends as text.
    pub fn pass_on(&self, skill: &Listed<'_>) -> Option<Hint> {
        let id = skill.id;
        (Path::new(skill.path).exists() && self.routing.is_within_reach(skill)).then(|| {
            let access = self.access(skill);
            let context = format!("The request starts with the name of the installed skill {id}: {}.", access.words());
            Hint { context: hint::inert(&context), summary: Some(format!("asf passed on: {id}")) }
        })
    }

    fn route_prompt(&mut self, prompt: &str) -> anyhow::Result<Hint> {
        let tail = self.read_tail();
        let context = self.context().last_reply(tail.as_ref().map_or("", |tail| &tail.last_reply));
        let answer = self.routing.answer(self.routing.view.settings.prompt(prompt).context(&context));
        if !answer.is_request {
            return self.on_command(prompt).context("the prompt is a command, or a program wrote it");
        }
        let (allowance, left) = self.allowance();
        let (at_first, at_last) = (tuning().background_at_first, tuning().background_at_last);
        let needed = at_first * (at_last / at_first).powf(1.0 - left as f32 / allowance.max(1) as f32);
        let likely = answer.ranking.iter().filter(|ranked| ranked.confidence >= needed);
        let has_answered = tail.as_ref().is_some_and(|tail| !tail.last_reply.is_empty());
        let offset = tail.map(|tail| format!("{} {}", tail.length, self.call.session.turn));
        let likely: Vec<&str> = likely.map(|ranked| ranked.id.as_str()).collect();
        let mut repeated = self.triggered_by(prompt, &answer);
        repeated.extend(self.reminder(&answer).filter(|_| has_answered));
        let entries = self.worth_telling(&answer, &repeated, self.needed());
        let fitted: String = answer.bundle.iter().take(FITTED_KEPT).flat_map(|entry| [&entry.id, "\t"]).collect();
        let has_changed = fitted != self.last_fitted();
        self.conversation.add(Mark::Fitted, has_changed.then_some(fitted));
        self.write(&entries, &answer, &likely, offset)
    }

    pub fn on_action(&mut self, action: Action<'_>) -> anyhow::Result<Hint> {
        let context = match action {
            Action::Touch(path) => self.context().path(path),
            Action::Run(command) => self.context().command(command),
            Action::Load(name) => return self.on_load(name),
        };
        let answer = self.routing.answer(self.routing.view.settings.prompt("").context(&context));
        let entries = self.worth_telling(&answer, &[], 0.0);
        let hint = self.write(&entries, &answer, &[], None)?;
        self.conversation.add(Mark::ForAction, entries.iter().map(|entry| &entry.id));
        Ok(hint)
    }

    /// The best matches for words that the model chose, with their descriptions.
    pub fn search(&mut self, words: &str) -> String {
        let answer = self.routing.answer(self.routing.view.settings.search(words).max_skills(SEARCH_RESULTS));
        let ids = answer.bundle.iter().map(|entry| &entry.id).chain(answer.ranking.iter().map(|ranked| &ranked.id));
        let mut found: Vec<Listed<'a>> = Vec::new();
        for skill in ids.filter_map(|id| self.routing.get(id)).filter(|skill| self.can_be_offered(skill)) {
            if found.len() < SEARCH_RESULTS && !found.iter().any(|other| other.id == skill.id) {
                found.push(skill);
            }
        }
        let (text, ids) = hint::background(found.iter().map(|skill| self.background(skill)), hint::MAX_BYTES);
        self.conversation.add(Mark::Background, &ids);
        if ids.is_empty() { "No installed skill matches these words.".to_owned() } else { text }
    }

    /// Notes that the model has the skill of this name, and gives its id.
    pub fn note_load(&mut self, name: &str) -> Option<&'a str> {
        let id = self.routing.id_of(name)?;
        if !self.conversation.has(Mark::Loaded, id) {
            self.conversation.add(Mark::Loaded, [id]);
        }
        Some(id)
    }

    pub fn access(&self, skill: &Listed<'_>) -> Access {
        let extension = Path::new(skill.path).extension();
        if extension.is_some_and(|kind| kind.eq_ignore_ascii_case("md") || kind == "markdown") {
            return (self.access)(self, skill);
        }
        Access::Otherwise(match tool_name(self.call, self.routing, skill.id) {
            Some(name) => self.call.host.mcp_access(&name),
            None if skill.path.is_empty() => "a manifest".to_owned(),
            None => format!("described in {}", skill.path),
        })
    }

    fn on_command(&mut self, prompt: &str) -> Option<Hint> {
        let id = self.note_load(prompt.trim_start().strip_prefix('/')?.split_whitespace().next()?)?;
        let is_bundled = self.routing.view.bundled.index().is_some_and(|bundled| bundled.position(id).is_some());
        let skill = self.routing.get(id).filter(|skill| skill.kind == Kind::Skill && !skill.loaded_by_host)?;
        self.pass_on(&skill).filter(|_| !is_bundled)
    }

    /// Names the prerequisites that are not loaded, and describes the skills that this one points to.
    fn on_load(&mut self, name: &str) -> anyhow::Result<Hint> {
        let id = self.note_load(name).context("the skill is not in the index")?;
        let router = &self.routing.router;
        let answer = router.prerequisites_of(&[id.to_owned()], &self.routing.view.settings.mute);
        // Having been suggested earlier does not make a prerequisite loaded.
        let needed = answer.bundle.iter().filter(|entry| entry.reason == Reason::DependsOn && !self.is_loaded(entry));
        let hint = self.write(&needed.collect::<Vec<_>>(), &answer, &router.named_by(id), None)?;
        Ok(Hint { summary: None, ..hint })
    }

    /// What is new in `answer`, if its best match has the `needed` confidence. A runner-up never comes alone, since it
    /// would pass for the best match. The `repeated` skills count as new.
    fn worth_telling<'e>(&self, answer: &'e Answer, repeated: &[&str], needed: f32) -> Vec<&'e Entry> {
        let was_told = |id: &str| self.conversation.has(Mark::Suggested, id) && !repeated.contains(&id);
        let is_new = |entry: &Entry| !self.is_loaded(entry) && !was_told(&entry.id);
        let is_usable = |entry: &Entry| !self.is_subagent || self.routing.kind(&entry.id) != Kind::Subagent;
        let leader = answer.bundle.first().filter(|entry| entry.reason == Reason::Match);
        let has_new_leader =
            leader.is_none_or(|leader| is_new(leader) && is_usable(leader) && leader.confidence >= needed);
        let stands_alone = |entry: &Entry| entry.reason == Reason::Pinned || entry.confidence >= tuning().asked_for;
        let entries = answer.bundle.iter().filter(|entry| is_new(entry) && is_usable(entry));
        let mut entries: Vec<&Entry> = entries.filter(|entry| has_new_leader || stands_alone(entry)).collect();
        if !has_new_leader && entries.iter().any(|entry| entry.reason == Reason::Match) {
            entries.splice(..0, leader.filter(|leader| !self.is_loaded(leader) && is_usable(leader)));
        }
        entries
    }

    /// The skills of the bundle that the user has set a phrase of this prompt to bring, every time.
    fn triggered_by<'e>(&self, prompt: &str, answer: &'e Answer) -> Vec<&'e str> {
        let normal = LazyCell::new(|| normalize(prompt));
        let is_said = |phrase: &String| find_trigger(phrase, prompt, &normal).is_some();
        let phrases = |id: &str| self.routing.view.settings.triggers.get(id).into_iter().flatten();
        answer.bundle.iter().map(|entry| entry.id.as_str()).filter(|id| phrases(id).any(is_said)).collect()
    }

    /// The best match, if the talk has come back to it after it was suggested once.
    fn reminder<'e>(&self, answer: &'e Answer) -> Option<&'e str> {
        let id = answer
            .bundle
            .first()
            .filter(|best| best.confidence >= tuning().reminded && best.reason == Reason::Match)?
            .id
            .as_str();
        let times = self.conversation.values(Mark::Suggested).filter(|&told| told == id).count();
        (times == 1 && !self.last_fitted().split('\t').any(|fitted| fitted == id)).then_some(id)
    }

    fn last_fitted(&self) -> &str {
        self.conversation.values(Mark::Fitted).last().unwrap_or_default()
    }

    /// The confidence that a prompt's best match needs by now. A user who chose `eager` wants the weak matches too.
    fn needed(&self) -> f32 {
        let settings = &self.routing.view.settings;
        let is_unheeded = |id: &&str| {
            !self.conversation.has_any(&[Mark::Loaded, Mark::ForAction], id)
                && !settings.pin.iter().any(|pin| pin == id)
        };
        let steps = [0.0, tuning().after_one_unheeded, tuning().after_two_unheeded, tuning().after_more_unheeded];
        let unheeded = self.conversation.values(Mark::Suggested).filter(is_unheeded).take(steps.len() - 1);
        if settings.sensitivity == Sensitivity::Eager { 0.0 } else { steps[unheeded.count()] }
    }

    /// Suggests `entries`, adds the first few of `likely` that the model lacks, and notes both.
    fn write(
        &mut self,
        entries: &[&Entry],
        answer: &Answer,
        likely: &[&str],
        offset: Option<String>,
    ) -> anyhow::Result<Hint> {
        let (routing, settings) = (self.routing, &self.routing.view.settings);
        let limit = settings.hint_chars.min(settings.budget.saturating_mul(4).saturating_add(OVERHEAD_CHARS));
        let items: Vec<Suggestion<'_>> = entries.iter().filter_map(|entry| self.suggestion(entry)).collect();
        let mut context = String::new();
        if !items.is_empty() {
            context = hint::suggestions(&items, answer, limit, || self.call.search_command());
        }

        let lacks = |skill: &Listed<'_>| {
            !entries.iter().any(|entry| entry.id == skill.id)
                && !self.has_description(skill)
                && !settings.unsuggested.iter().any(|id| id == skill.id)
                && self.can_be_offered(skill)
        };
        let lacking = likely.iter().filter_map(|id| routing.get(id)).filter(lacks).take(BACKGROUND_SKILLS);
        let room = limit.min(hint::MAX_BYTES).saturating_sub(context.len()).min(self.allowance().1);
        let (background, ids) = hint::background(lacking.take_while(|_| room > 0).map(|it| self.background(&it)), room);
        ensure!(!items.is_empty() || !ids.is_empty(), "{}", reason_for_silence(answer));

        if !ids.is_empty() {
            context = [context.as_str(), &background].join("\n\n").trim_start().to_owned();
        }
        self.conversation.add(Mark::Offset, offset);
        self.conversation.add(Mark::Spent, [context.len()]);
        self.conversation.add(Mark::Suggested, items.iter().map(|item| &item.entry.id));
        self.conversation.add(Mark::Background, ids);
        Ok(Hint { context, summary: (!items.is_empty()).then(|| hint::summary(&items)) })
    }

    fn suggestion<'e>(&self, entry: &'e Entry) -> Option<Suggestion<'e>> {
        let skill = self.routing.get(&entry.id)?;
        let access = if entry.caveat.is_none() { self.access(&skill) } else { Access::ByName("") };
        Some(Suggestion { entry, access, is_described: self.has_description(&skill) })
    }

    fn background(&self, skill: &Listed<'a>) -> Background<'a> {
        let description = full_description(self.routing, skill.id, skill.description());
        let description = abridge(&description, DESCRIPTION_CHARS).into_owned().into();
        Background { id: skill.id, description, access: self.access(skill) }
    }

    fn has_description(&self, skill: &Listed<'_>) -> bool {
        let marks = [Mark::Listed, Mark::Kept, Mark::Background, Mark::Suggested, Mark::Loaded];
        self.conversation.has_any(&marks, skill.id)
            || skill.loaded_by_host && self.conversation.has(Mark::AllListed, "")
    }

    fn can_be_offered(&self, skill: &Listed<'_>) -> bool {
        let is_usable = skill.kind != Kind::Bundled && !(self.is_subagent && skill.kind == Kind::Subagent);
        let exists = || skill.path.is_empty() || Path::new(skill.path).exists();
        is_usable && !skill.is_manual_only && !self.routing.is_muted(skill.id) && exists()
    }

    fn is_loaded(&self, entry: &Entry) -> bool {
        self.conversation.has(Mark::Loaded, &entry.id)
    }

    /// The characters of background that the conversation may get, and how many of them are left.
    fn allowance(&self) -> (usize, usize) {
        let granted = self.conversation.numbers(Mark::Allowance).last();
        let allowance = granted.unwrap_or_else(|| default_allowance(self.routing));
        (allowance, allowance.saturating_sub(self.conversation.numbers(Mark::Spent).sum()))
    }

    fn context(&self) -> Context {
        let habits = self.conversation.values(Mark::Habit).filter_map(|habit| {
            let (count, id) = habit.split_once(' ')?;
            Some((id, count.parse().ok()?))
        });
        self.routing.context().loaded(self.conversation.values(Mark::Loaded)).usage(habits)
    }

    /// Reads the end of the transcript, and forgets the hints that it shows never to have reached the model.
    fn read_tail(&mut self) -> Option<Tail> {
        let session = &self.call.session;
        let path = session.transcript.as_ref().filter(|_| self.routing.view.settings.usage && !self.is_subagent)?;
        let format = self.call.host.transcripts()?;
        // A host may write a transcript only once the first prompt is accepted, or none at all.
        let Ok(tail) = format.tail(path) else { return Some(Tail::default()) };
        self.conversation.rewind(Mark::Offset, |value| {
            let (offset, turn) = value.split_once(' ').unwrap_or((value, ""));
            let is_this_prompt = !turn.is_empty() && turn == session.turn;
            !is_this_prompt && offset.parse().is_ok_and(|offset: u64| offset >= tail.unanswered_from)
        });
        Some(tail)
    }
}

/// What the host calls the MCP tool with this id.
pub fn tool_name(call: &Call<'_>, routing: &Routing, id: &str) -> Option<String> {
    let manifest = routing.router.skill(id)?.manifest;
    Some(call.host.mcp_tool_name(&manifest.server?, &manifest.name))
}

fn reason_for_silence(answer: &Answer) -> String {
    match (answer.bundle.first(), answer.ranking.first()) {
        (Some(entry), _) => {
            format!("`{}` fits, but this conversation has been told of it, or has left other hints unused", entry.id)
        }
        (None, Some(best)) => format!("the best match, `{}`, has a confidence of only {:.2}", best.id, best.confidence),
        (None, None) => "no skill matches".to_owned(),
    }
}
