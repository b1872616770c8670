//! Codex's replies to its hook events.

use anyhow::{Context, bail, ensure};
use asf_core::text::{Cue, names};
use serde_json::Value;

use super::transcript;
use crate::advisor::{Action, Advisor, by_path};
use crate::store::{Mark, Routing};
use crate::transcript::skill_folders;
use crate::{Call, listing};

pub fn respond(call: &Call<'_>) -> anyhow::Result<Value> {
    let event = call.event;
    match event.name() {
        "UserPromptSubmit" => {
            let (routing, prompt) = (call.open()?, event.text("prompt"));
            let mut advisor = Advisor::new(call, &routing, by_path);
            // Codex itself inserts a skill that is typed as `$name`.
            if prompt.contains('$') {
                let typed = names(prompt).filter(|name| name.cue != Cue::Bare && prompt[..name.offset].ends_with('$'));
                typed.for_each(|name| _ = advisor.note_load(name.text));
            }
            Ok(call.reply(advisor.on_prompt(prompt)?))
        }
        "PreToolUse" => {
            let command = event.field("tool_input")["command"].as_str().context("the call has no command")?;
            let patched = || command.lines().find_map(|line| line.strip_prefix("*** ")?.split_once(" File: "));
            let action = match (event.text("tool_name"), skill_folders(command).next()) {
                ("apply_patch", _) => Action::Touch(patched().context("the patch names no file")?.1),
                (_, Some(name)) => Action::Load(name),
                (_, None) => Action::Run(command),
            };
            Ok(call.reply(Advisor::new(call, &call.open()?, by_path).on_action(action)?))
        }
        "SessionStart" => {
            let source = event.text("source");
            if matches!(source, "compact" | "clear") {
                call.forget();
            }
            let routing = call.start()?;
            let is_open = source == "resume" && call.conversation().values(Mark::Allowance).next().is_some();
            ensure!(!is_open, "the resumed conversation has its listing already");
            opening(call, &routing)
        }
        "SubagentStart" => {
            let header = event.path("transcript_path").and_then(|path| transcript::header(&path));
            ensure!(header.is_none_or(|it| it.forked_from_id.is_none()), "the subagent has its parent's listing");
            opening(call, &call.open()?)
        }
        other => bail!("asf has no use for the event `{other}`"),
    }
}

fn opening(call: &Call<'_>, routing: &Routing) -> anyhow::Result<Value> {
    let hidden = "Skills are installed but not listed. Each is a SKILL.md to read and follow. ";
    let note = format!("{}{}", if routing.view.hides_skills { hidden } else { "" }, call.how_to_search());
    Ok(call.context(listing::opening(call, routing, &note)?.context("the host's listing is left as it is")?))
}
