//! Answers the plugins that asf installs in hosts which run JavaScript. They all send the same events.
//!
//! | Event | Fields | Reply |
//! |---|---|---|
//! | `Listing` | `text`, which holds the host's listing | `text` |
//! | `Prompt` | `prompt`, `turn` | `context` for the model, and `summary` for the user |
//! | `Action` | `tool_name`, `tool_input` | The same |
//! | `Forget` | | None: the model has lost its hints |
//! | `Rewind` | `turn` | None: it has lost them from that prompt on |
//!
//! `Prompt` and `Action` may have `skill_rules`, each with a `pattern` and an `action`, for this conversation's agent.

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};
use wildmatch::WildMatch;

use crate::advisor::{AccessOf, Action, Advisor, by_path};
use crate::hint::{Access, Hint};
use crate::install::Listing;
use crate::store::{Listed, Mark, Routing, stable_hash};
use crate::transcript::{Entry, skill_folders};
use crate::{Call, listing};

/// The reminder to the model of how to search.
const SEARCH: &str = "search";

/// The reply to every event but `Prompt`.
pub fn respond(call: &Call<'_>, access: AccessOf) -> anyhow::Result<Value> {
    match call.event.name() {
        "Listing" => Ok(json!({"text": listing::rewrite(call)?})),
        "Action" => on_action(call, access).map(reply),
        "Forget" => forget(call),
        "Rewind" => {
            call.conversation().rewind(Mark::Turn, |key| key.split(' ').next() == Some(&call.session.turn));
            bail!("the hints of that prompt and of later ones are forgotten")
        }
        other => bail!("asf has no use for the event `{other}`"),
    }
}

pub fn reply(hint: Hint) -> Value {
    json!({"context": hint.context, "summary": hint.summary})
}

/// The listing is part of the system prompt, and so outlasts a compaction.
pub fn forget(call: &Call<'_>) -> anyhow::Result<Value> {
    call.conversation().forget_hints();
    bail!("the conversation's hints are forgotten")
}

/// Starts the conversation if nothing has yet, expecting the listing that [`listing::predict`] takes `mode` for.
pub fn on_prompt(
    call: &Call<'_>,
    prompt: &str,
    mode: impl Fn() -> Option<Listing>,
    access: AccessOf,
) -> anyhow::Result<Hint> {
    let is_started = call.conversation().values(Mark::Allowance).next().is_some();
    let routing = without_denied(call, if is_started { call.open()? } else { call.start()? });
    if !is_started {
        listing::predict(call, &routing, mode())?;
    }
    let mut advisor = Advisor::new(call, &routing, access);
    // With an install for the user and one for the project, the prompt comes twice.
    let key = format!("{} {}", call.session.turn, stable_hash(prompt));
    if !call.session.turn.is_empty() {
        ensure!(!advisor.conversation.has(Mark::Turn, &key), "the prompt has been answered already");
        advisor.conversation.add(Mark::Turn, [key]);
    }
    let hint = advisor.on_prompt(prompt);
    // The host's own listing says nothing of the skills that were added to asf.
    let conversation = &mut advisor.conversation;
    let is_told = conversation.has(Mark::HasListing, listing::BY_ASF) || conversation.has(Mark::Noticed, SEARCH);
    if is_told || !routing.view.has_added_sources() {
        return hint;
    }
    conversation.add(Mark::Noticed, [SEARCH]);
    let hint = hint.unwrap_or_default();
    Ok(Hint { context: format!("{}\n\n{}", hint.context, call.how_to_search()).trim_start().to_owned(), ..hint })
}

pub fn on_action(call: &Call<'_>, access: AccessOf) -> anyhow::Result<Hint> {
    let action = action(call.event.text("tool_name"), call.event.field("tool_input"));
    let routing = without_denied(call, call.open()?);
    Advisor::new(call, &routing, access).on_action(action.context("the call names no skill, command or file")?)
}

/// Whether the last pattern that matches `id` denies it.
pub fn is_denied(rules: &[(WildMatch, bool)], id: &str) -> bool {
    rules.iter().rfind(|(pattern, _)| pattern.matches(id)).is_some_and(|&(_, denies)| denies)
}

/// Mutes the host's skills that the event's agent may not load.
fn without_denied(call: &Call<'_>, mut routing: Routing) -> Routing {
    let rule = |rule: &Value| Some((WildMatch::new(rule["pattern"].as_str()?), rule["action"] == "deny"));
    let rules: Vec<_> = call.event.field("skill_rules").as_array().into_iter().flatten().filter_map(rule).collect();
    if rules.iter().any(|&(_, denies)| denies) {
        let denied = routing.host_skills().map(|skill| skill.id).filter(|id| is_denied(&rules, id));
        let denied: Vec<String> = denied.map(str::to_owned).collect();
        routing.view.settings.mute.extend(denied);
    }
    routing
}

/// What a transcript says if this call loads a skill.
pub fn loaded(tool: &str, input: &Value) -> Option<Entry> {
    if let Action::Load(name) = action(tool, input)? { Some(Entry::Loaded(name.to_owned())) } else { None }
}

/// What a call of one of the host's own tools does.
fn action<'a>(tool: &str, input: &'a Value) -> Option<Action<'a>> {
    let text = |keys: &[&str]| keys.iter().find_map(|key| input[key].as_str());
    if tool == "skill" {
        return text(&["name", "skill"]).map(Action::Load);
    }
    let patch = text(&["patchText"]).or(input.as_str()).unwrap_or_default();
    let patched = patch.lines().find_map(|line| Some(line.strip_prefix("*** ")?.split_once(" File: ")?.1));
    let (command, path) = (text(&["command"]), text(&["path", "filePath"]).or(patched));
    let read = command.or(path.filter(|_| tool.eq_ignore_ascii_case("read") || tool == "view"));
    let loaded = read.and_then(|read| skill_folders(read).next());
    loaded.map(Action::Load).or(path.map(Action::Touch)).or(command.map(Action::Run))
}

/// The access of a host with a tool called `skill`, which an agent without a listing lacks too.
pub fn by_skill_tool(advisor: &Advisor<'_>, skill: &Listed<'_>) -> Access {
    if skill.loaded_by_host && advisor.conversation.has(Mark::HasListing, "") {
        Access::ByName("load it by this name with the skill tool")
    } else {
        by_path(advisor, skill)
    }
}
