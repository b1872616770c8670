//! One run of the hook, and the steps that every host's reply is made of.

use std::path::{Path, PathBuf};

use asf_core::route::{Answer, Entry};
use serde_json::{Value, json};

use super::event::Event;
use super::hint::{self, Item};
use super::install::invocation;
use super::places::Places;
use super::{Host, Saving, sync};
use crate::store::{self, Conversation, Mark, Routing};

/// Besides descriptions, a hint spends about this on its opening and on how to load the best match.
const OVERHEAD_CHARS: usize = 400;

/// An event, and where its host runs.
pub struct Call<'a> {
    pub host: &'a dyn Host,
    pub event: &'a Event,
    /// asf's folder.
    pub dir: PathBuf,
    /// Absent without a home folder.
    pub places: Option<Places>,
}

/// Text for the model, and a line for the user.
pub struct Hint {
    pub context: String,
    pub summary: String,
}

/// How a host's model gets at a skill that is a file.
pub type Access<'a> = &'a dyn Fn(&Entry) -> String;

impl<'a> Call<'a> {
    pub fn new(host: &'a dyn Host, event: &'a Event) -> Option<Self> {
        let places = Places::new(host, host.project(event).filter(|project| project.is_absolute())).ok();
        Some(Self { host, event, dir: store::default_index_dir().ok()?, places })
    }

    /// Opens a conversation: the indexes are brought up to date, and a model with a fresh context is
    /// told of skills afresh.
    pub fn start(&self) -> Option<Routing> {
        if matches!(self.event.source.as_str(), "compact" | "clear") {
            self.forget();
        }
        Conversation::forget_old(&self.dir);
        self.sync()
    }

    pub fn sync(&self) -> Option<Routing> {
        Some(sync(self.host, self.places.as_ref()?, &self.dir, Saving::ToDisk).ok()?.routing)
    }

    pub fn open(&self) -> Option<Routing> {
        sync::open(self.host, self.places.as_ref(), &self.dir)
    }

    pub fn conversation(&self) -> Conversation {
        Conversation::open(&self.dir, &self.event.conversation())
    }

    pub fn forget(&self) {
        Conversation::forget(&self.dir, &self.event.conversation());
    }

    /// The hint for the event's prompt, without the skills that this conversation has been told of.
    pub fn suggest(&self, routing: &Routing, access: Access<'_>) -> Option<Hint> {
        let answer = route(routing, &self.event.prompt)?;
        self.tell(routing, &answer, &mut self.conversation(), access)
    }

    /// The hint for those of `answer` that `conversation` does not know, which it then does.
    pub fn tell(
        &self,
        routing: &Routing,
        answer: &Answer,
        conversation: &mut Conversation,
        access: Access<'_>,
    ) -> Option<Hint> {
        let is_new = |entry: &&Entry| {
            !conversation.has(Mark::Described, &entry.id) && !conversation.has(Mark::Loaded, &entry.id)
        };
        let item = |entry| Item { entry, access: self.access(routing, entry, access) };
        let items: Vec<Item<'_>> = answer.bundle.iter().filter(is_new).map(item).collect();
        if items.is_empty() {
            return None;
        }
        conversation.add(Mark::Described, items.iter().map(|item| item.entry.id.as_str()));
        let settings = &routing.view.settings;
        let limit = settings.hint_chars.min(settings.budget.saturating_mul(4).saturating_add(OVERHEAD_CHARS));
        let context = hint::render(&items, answer, limit, || self.search_command());
        Some(Hint { context, summary: hint::summary(&items) })
    }

    /// The command that searches what this hook routes over.
    pub fn search_command(&self) -> String {
        format!("{} query --host {} --search \"WORDS\"", invocation(self.host.shell()), self.host.name())
    }

    /// The command that prints the instructions of one of them.
    pub fn show_command(&self) -> String {
        format!("{} show --host {} --body NAME", invocation(self.host.shell()), self.host.name())
    }

    /// What the model is told wherever a listing is trimmed.
    pub fn how_to_search(&self) -> String {
        format!(
            "asf names the skills that fit each request. To search all installed skills and see their descriptions, run: {}",
            self.search_command()
        )
    }

    /// The reply that adds `context` to the request, as Claude Code, Gemini CLI and Codex read it.
    pub fn context(&self, context: String) -> Value {
        json!({"hookSpecificOutput": {"hookEventName": self.event.name, "additionalContext": context}})
    }

    pub fn reply(&self, hint: Hint) -> Value {
        let mut reply = self.context(hint.context);
        reply["systemMessage"] = hint.summary.into();
        reply
    }

    fn access(&self, routing: &Routing, entry: &Entry, access: Access<'_>) -> String {
        let is_markdown = Path::new(&entry.path)
            .extension()
            .is_some_and(|kind| kind.eq_ignore_ascii_case("md") || kind == "markdown");
        if entry.caveat.is_some() {
            return String::new();
        } else if is_markdown {
            return access(entry);
        }
        match self.tool_name(routing, &entry.id) {
            Some(name) => self.host.mcp_access(&name),
            None if entry.path.is_empty() => "a manifest".to_owned(),
            None => format!("described in {}", entry.path),
        }
    }

    /// What the host calls the MCP tool with this id.
    pub fn tool_name(&self, routing: &Routing, id: &str) -> Option<String> {
        let manifest = routing.router.skill(id)?.manifest;
        Some(self.host.mcp_tool_name(&manifest.server?, &manifest.name))
    }
}

/// Whether the user has turned the hook off.
pub fn is_disabled() -> bool {
    std::env::var_os("ASF_DISABLE").is_some_and(|value| !value.is_empty() && value != "0")
}

/// What a hook has to say about `task`, if anything.
pub fn route(routing: &Routing, task: &str) -> Option<Answer> {
    Some(routing.answer(routing.view.settings.prompt(task))).filter(|answer| !answer.bundle.is_empty())
}

/// The access of every host that can read any file.
pub fn by_path(entry: &Entry) -> String {
    format!("read {}", entry.path)
}
