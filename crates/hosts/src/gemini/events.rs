//! Gemini CLI's replies to its hook events.

use anyhow::{Context, anyhow, bail, ensure};
use serde_json::{Value, json};

use super::transcript::without_hook_context;
use super::{compression, copy, hide, listing, restrict};
use crate::Call;
use crate::advisor::{Action, Advisor, by_copy};
use crate::copy::deliver;
use crate::hint::{Access, Hint, inert};
use crate::store::{Conversation, Listed, Mark, Routing};

pub fn respond(call: &Call<'_>) -> anyhow::Result<Value> {
    match call.event.name() {
        "BeforeAgent" => before_agent(call, &call.open()?),
        "BeforeTool" => before_tool(call),
        "AfterTool" => after_tool(call),
        "BeforeToolSelection" => Ok(restrict::restriction(call).unwrap_or_else(|| json!({}))),
        "SessionStart" => {
            let routing = call.start()?;
            // The host drops the context of the start that follows `/clear`.
            let reply = match call.event.text("source") {
                "clear" => forget(call),
                "resume" if listing::is_in_transcript(call, &routing) => Err(anyhow!("the model has its listing")),
                _ => listing::opening(call, &routing)?.map(|text| call.context(text)).context("the listing is whole"),
            };
            // The host has read its settings already, so this counts from its next start.
            hide::reconcile(call, &routing);
            reply
        }
        "PreCompress" if compression::is_due(call) => forget(call),
        "PreCompress" => bail!("the conversation is too short to be compressed"),
        other => bail!("asf has no use for the event `{other}`"),
    }
}

fn forget(call: &Call<'_>) -> anyhow::Result<Value> {
    call.forget();
    call.conversation().add(Mark::Uninformed, [call.host.name()]);
    bail!("the next prompt will be treated as the conversation's first")
}

fn before_agent(call: &Call<'_>, routing: &Routing) -> anyhow::Result<Value> {
    let mut advisor = Advisor::new(call, routing, access);
    let mut opening = None;
    if !advisor.conversation.take(Mark::Uninformed).is_empty() {
        drop(advisor);
        opening = listing::opening(call, routing)?;
        advisor = Advisor::new(call, routing, access);
    }
    let task = without_hook_context(call.event.text("prompt"));
    restrict::choose_tools(call, routing, &mut advisor.conversation, task);
    let hint = typed_skill(&advisor, task).map_or_else(|| advisor.on_prompt(task), Ok);
    with_more(call, hint, opening)
}

/// Sends a read of one of asf's made-up paths to a real file, and adds a hint to a subagent's task.
fn before_tool(call: &Call<'_>) -> anyhow::Result<Value> {
    let mut input = call.event.field("tool_input").clone();
    if let Some(task) = input["prompt"].as_str() {
        let routing = call.open()?;
        let hint = Advisor::for_subagent(call, &routing, Conversation::default(), by_copy).on_prompt(task)?;
        input["prompt"] = format!("{task}\n\n{}", hint.context).into();
    } else {
        input["file_path"] = serve(call, input["file_path"].as_str().unwrap_or_default())?.into();
    }
    Ok(json!({"hookSpecificOutput": {"hookEventName": call.event.name(), "tool_input": input}}))
}

fn serve(call: &Call<'_>, path: &str) -> anyhow::Result<String> {
    let after = |prefix: &str| path.split_once(prefix).map(|(_, rest)| rest);
    ensure!(after(copy::SEARCH).or(after(copy::ON_DEMAND)).is_some(), "the file is not one of asf's");
    let routing = call.open()?;
    let mut advisor = Advisor::new(call, &routing, by_name_on_demand);
    let file = match after(copy::SEARCH) {
        Some(words) => copy::write_results(call, &advisor.search(words)),
        None => {
            let skill = copy::skill_name(path).and_then(|name| routing.get(routing.id_of(name)?));
            let skill = skill.filter(|skill| routing.is_within_reach(skill)).context("there is no such skill")?;
            ensure!(!is_with_host(&advisor, &skill), "the skill is loaded through the host, which asks the user");
            deliver(call, skill.path.as_ref())
        }
    };
    Ok(file.context("the host's temporary folder cannot be written")?.to_string_lossy().into_owned())
}

/// The host passes on context only after a call.
fn after_tool(call: &Call<'_>) -> anyhow::Result<Value> {
    let text = |key: &str| call.event.field("tool_input")[key].as_str();
    let action = match (text("name"), text("command"), text("file_path")) {
        (Some(name), ..) => Action::Load(name),
        (_, Some(command), _) => Action::Run(command),
        (.., Some(path)) => copy::skill_name(path).map_or(Action::Touch(path), Action::Load),
        _ => bail!("the call names no skill, command or file"),
    };
    let hint = Advisor::new(call, &call.open()?, access).on_action(action);
    // A model that read a made-up path has not seen where the copy lies.
    let folder = text("file_path").and_then(copy::folder_of_copy);
    with_more(call, hint, folder.map(|folder| inert(&format!("This skill's other files are in {folder}"))))
}

/// The reply for a hint and for text that follows it, either of which may be missing.
fn with_more(call: &Call<'_>, hint: anyhow::Result<Hint>, more: Option<String>) -> anyhow::Result<Value> {
    match (hint, more) {
        (Ok(hint), Some(more)) => Ok(call.reply(Hint { context: format!("{}\n\n{more}", hint.context), ..hint })),
        (Err(_), Some(more)) => Ok(call.context(more)),
        (hint, None) => Ok(call.reply(hint?)),
    }
}

/// A hidden skill has lost its `/name` command, which then arrives as text.
fn typed_skill(advisor: &Advisor<'_>, task: &str) -> Option<Hint> {
    let routing = advisor.routing;
    let name = task.strip_prefix('/').filter(|_| routing.view.hides_skills)?.split_whitespace().next()?;
    advisor.pass_on(&routing.get(routing.id_of(name)?).filter(|skill| skill.loaded_by_host)?)
}

fn is_with_host(advisor: &Advisor<'_>, skill: &Listed<'_>) -> bool {
    let view = &advisor.routing.view;
    skill.loaded_by_host && (!view.hides_skills || advisor.conversation.has(Mark::Kept, skill.id))
}

fn access(advisor: &Advisor<'_>, skill: &Listed<'_>) -> Access {
    if is_with_host(advisor, skill) {
        Access::ByName("load it by this name with activate_skill")
    } else {
        by_copy(advisor, skill)
    }
}

/// For a search's results, most of which are never read.
fn by_name_on_demand(advisor: &Advisor<'_>, skill: &Listed<'_>) -> Access {
    if is_with_host(advisor, skill) {
        Access::Otherwise("load it with activate_skill".to_owned())
    } else {
        Access::read(&[copy::ON_DEMAND, skill.id].concat())
    }
}
