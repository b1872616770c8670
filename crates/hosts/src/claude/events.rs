//! Claude Code's replies to its hook events, and to those of asf's module.

use anyhow::{Context, bail, ensure};
use asf_core::catalog::decode::read_text;
use asf_core::catalog::frontmatter;
use serde_json::{Value, json};

use super::{BUILT_IN_AGENTS, SEARCH_SKILLS, copy, is_search, listing, transcript};
use crate::Call;
use crate::advisor::{Action, Advisor, by_path};
use crate::hint::Access;
use crate::lookup::strings;
use crate::store::{Conversation, Kind, Listed, Mark, Routing};

const MAX_AGENT_BYTES: u64 = 1 << 20;

pub fn respond(call: &Call<'_>) -> anyhow::Result<Value> {
    let event = call.event;
    ensure!(event.field("cursor_version").is_null(), "Cursor also runs Claude Code's hooks, and has one of its own");
    ensure!(
        !crate::copilot::is_the_caller(),
        "Copilot CLI also runs a project's Claude Code hooks, and drops the reply"
    );
    match event.name() {
        "UserPromptSubmit" => {
            let prompt = event.text("prompt");
            ensure!(!transcript::is_machine_made(prompt), "Claude Code wrote this prompt");
            Ok(call.reply(Advisor::new(call, &call.open()?, access).on_prompt(prompt)?))
        }
        "PreToolUse" => before_tool(call, &call.open()?),
        "SessionStart" => start(call),
        "SkillListing" => Ok(json!({"text": listing::rewrite(call, &call.open()?, false)?})),
        "AgentListing" => Ok(json!({"text": listing::rewrite(call, &call.open()?, true)?})),
        "TurnCount" => count_turn(call),
        other => bail!("asf has no use for the event `{other}`"),
    }
}

fn start(call: &Call<'_>) -> anyhow::Result<Value> {
    let source = call.event.text("source");
    if matches!(source, "compact" | "clear") {
        call.forget();
    }
    let routing = call.start()?;
    let mut conversation = call.conversation();
    let is_open = source == "resume" && conversation.values(Mark::Allowance).next().is_some();
    // It may resume at an earlier turn, which only the module's count would show.
    if source == "resume" && conversation.values(Mark::Turn).next().is_none() {
        conversation.rewind(Mark::Offset, |_| true);
    }
    drop(conversation);
    if !is_open {
        listing::predict(call, &routing)?;
    }
    ensure!(routing.view.hides_skills, "the indexes are up to date, and the module writes the listing");
    let [_, search_skill] = SEARCH_SKILLS;
    let folders =
        call.session.project.iter().map(|project| project.join(".claude")).chain([call.places()?.config.clone()]);
    let has_skill = folders.into_iter().any(|folder| folder.join("skills").join(search_skill).exists());
    Ok(call.context(listing::how_to_search(call, has_skill.then_some(search_skill))))
}

/// The module says how many turns precede each prompt. Hints of any later turn were blocked or rewound.
fn count_turn(call: &Call<'_>) -> anyhow::Result<Value> {
    let turns = call.event.field("turns").as_u64().context("the event has no count of turns")?;
    let mut conversation = call.conversation();
    conversation.rewind(Mark::Turn, |earlier| earlier.parse().is_ok_and(|earlier: u64| earlier >= turns));
    conversation.add(Mark::Turn, [turns]);
    Ok(json!({}))
}

fn before_tool(call: &Call<'_>, routing: &Routing) -> anyhow::Result<Value> {
    let input = call.event.field("tool_input");
    let text = |key: &str| input[key].as_str().with_context(|| format!("the call has no `{key}`"));
    // A subagent may lack the Skill tool, unless it is calling that.
    let tool = call.event.text("tool_name");
    let access =
        if tool == "Skill" || has_skill_tool(routing, call.event.text("agent_type")) { access } else { by_path };
    let action = match tool {
        "Agent" | "Task" => return brief_subagent(call, routing, text("prompt")?),
        "Skill" if is_search(text("skill")?) => {
            return Ok(call.context(Advisor::new(call, routing, access).search(text("args").unwrap_or_default())));
        }
        "Skill" => Action::Load(text("skill")?.trim_start_matches('/')),
        "Read" => return before_read(Advisor::new(call, routing, access), text("file_path")?),
        "Bash" | "PowerShell" => Action::Run(text("command")?),
        _ => Action::Touch(text("file_path").or_else(|_| text("notebook_path"))?),
    };
    Ok(call.reply(Advisor::new(call, routing, access).on_action(action)?))
}

/// Reading a skill's file is how the model loads a skill that the host does not offer.
fn before_read(mut advisor: Advisor<'_>, file: &str) -> anyhow::Result<Value> {
    let (call, routing) = (advisor.call, advisor.routing);
    let skill = routing.view.root_of(file).and_then(|_| routing.skills().find(|skill| skill.path == file));
    let hint = advisor.on_action(skill.map_or(Action::Touch(file), |skill| Action::Load(skill.id)));
    let Some(copy) = copy::deliver(&advisor, file) else { return Ok(call.reply(hint?)) };
    let no_hint = |_| json!({"hookSpecificOutput": {"hookEventName": call.event.name()}});
    let mut reply = hint.map_or_else(no_hint, |hint| call.reply(hint));
    let mut input = call.event.field("tool_input").clone();
    input["file_path"] = copy.to_string_lossy().into();
    reply["hookSpecificOutput"]["updatedInput"] = input;
    Ok(reply)
}

/// A subagent starts with an empty context, so its hint goes into its task.
fn brief_subagent(call: &Call<'_>, routing: &Routing, task: &str) -> anyhow::Result<Value> {
    let mut input = call.event.field("tool_input").clone();
    let mut advisor = if has_skill_tool(routing, input["subagent_type"].as_str().unwrap_or_default()) {
        Advisor::for_subagent(call, routing, call.conversation().with_same_listing(), access)
    } else {
        Advisor::for_subagent(call, routing, Conversation::default(), by_path)
    };
    input["prompt"] = format!("{task}\n\n{}", advisor.on_prompt(task)?.context).into();
    Ok(json!({"hookSpecificOutput": {"hookEventName": call.event.name(), "updatedInput": input}}))
}

/// Without that tool an agent has no listing either. A type that asf has not indexed may lack it.
fn has_skill_tool(routing: &Routing, agent_type: &str) -> bool {
    let Some(agent) = routing.subagent(agent_type) else {
        return agent_type.is_empty() || agent_type != "statusline-setup" && BUILT_IN_AGENTS.contains(&agent_type);
    };
    let text = read_text(agent.path.as_ref(), MAX_AGENT_BYTES).unwrap_or_default();
    let fields = frontmatter::parse(&text).fields.unwrap_or_default();
    let names_it = |key: &str| {
        let mut tools =
            strings(fields.get(key).filter(|tools| !tools.is_null())?).flat_map(|list| list.split([',', ' ', '(']));
        Some(tools.any(|tool| matches!(tool, "Skill" | "*")))
    };
    names_it("tools") != Some(false) && names_it("disallowedTools") != Some(true)
}

fn access(advisor: &Advisor<'_>, skill: &Listed<'_>) -> Access {
    let routing = advisor.routing;
    if skill.kind == Kind::Subagent {
        Access::Otherwise(format!("start it with the Agent tool, as the type {}", skill.name()))
    } else if skill.loaded_by_host && !routing.router.has_paths(skill.id) {
        Access::ByName("load it by this name with the Skill tool")
    } else {
        by_path(advisor, skill)
    }
}
