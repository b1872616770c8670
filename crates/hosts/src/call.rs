//! One run of the hook: its event, where its host runs, and what is stored for its conversation.

use std::env;
use std::path::PathBuf;

use anyhow::Context;
use asf_core::index;
use serde_json::{Value, json};

use crate::event::{Event, Session};
use crate::hint::Hint;
use crate::install::invocation;
use crate::places::Places;
use crate::store::{self, Conversation, Routing};
use crate::{Host, Saving, copy, deadline, huge_pages, sync};

/// A start may have to build an index. This is inside the timeout that is installed with that hook.
const START_DEADLINE_SECONDS: u32 = 55;

pub struct Call<'a> {
    pub host: &'a dyn Host,
    pub event: &'a Event,
    pub session: Session,
    /// asf's folder.
    pub dir: PathBuf,
    /// Absent without a home folder.
    pub places: Option<Places>,
}

impl<'a> Call<'a> {
    pub fn new(host: &'a dyn Host, event: &'a Event) -> anyhow::Result<Self> {
        let session = host.session(event);
        let places = Places::new(host, session.project.clone()).ok();
        Ok(Self { host, event, session, dir: store::default_index_dir()?, places })
    }

    pub fn places(&self) -> anyhow::Result<&Places> {
        self.places.as_ref().context("there is no home folder; set HOME")
    }

    /// Brings the indexes up to date, as a conversation starts.
    pub fn start(&self) -> anyhow::Result<Routing> {
        deadline::extend(START_DEADLINE_SECONDS);
        Conversation::forget_old(&self.dir);
        copy::remove_copies(self.host, self.places()?, copy::KEPT);
        let routing = sync(self.host, self.places()?, &self.dir, Saving::ToDisk)?.routing;
        let index = self.places()?.cache(self.host, &self.dir).join(index::FILE_NAME);
        env::current_exe().into_iter().chain([index]).for_each(|file| _ = huge_pages::collapse(&file));
        Ok(routing)
    }

    /// Opens what the last start left.
    pub fn open(&self) -> anyhow::Result<Routing> {
        sync::open(self.host, self.places.as_ref(), &self.dir).context("there is no usable index; run `asf doctor`")
    }

    pub fn conversation(&self) -> Conversation {
        Conversation::open(&self.dir, &self.session.id)
    }

    /// For when the model has lost its context, as after a compaction.
    pub fn forget(&self) {
        Conversation::forget(&self.dir, &self.session.id);
    }

    /// The command that searches what this hook routes over.
    pub fn search_command(&self) -> String {
        format!("{} query --host {} --search \"WORDS\"", invocation(self.host.shell()), self.host.name())
    }

    /// Tells the model to run [`Call::search_command`].
    pub fn how_to_search(&self) -> String {
        format!("To search all installed skills and see their descriptions, run: {}", self.search_command())
    }

    /// The reply that adds `context` to the request, in the shape that most hosts read.
    pub fn context(&self, context: String) -> Value {
        json!({"hookSpecificOutput": {"hookEventName": self.event.name(), "additionalContext": context}})
    }

    /// [`Call::context`] with the hint's line for the user.
    pub fn reply(&self, hint: Hint) -> Value {
        let mut reply = self.context(hint.context);
        if let Some(summary) = hint.summary {
            reply["systemMessage"] = summary.into();
        }
        reply
    }
}
