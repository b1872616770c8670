//! Gemini CLI: an extension with hooks. Its listing is trimmed by disabling skills, which then reach the
//! model as copies.

mod compression;
mod copy;
mod gateway;
mod hide;
mod install;
mod mcp;
mod settings;

use std::path::{Path, PathBuf};

use asf_core::route::{Answer, Entry, Router, Sensitivity};
use serde_json::{Value, json};

use super::call::{Call, Hint, by_path, route};
use super::hint::inert;
use super::lookup::folder_from_env;
use super::mcp::{Object, Rules};
use super::places::{Places, Survey};
use super::{Host, identifier};
use crate::store::{Conversation, Mark, Routing};

const MAX_TOOL_NAME: usize = 63;
/// What the host keeps of each end of a longer name.
const KEPT_OF_TOOL_NAME: usize = 30;

pub struct Gemini;

impl Host for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn config_dir(&self, home: &Path) -> PathBuf {
        folder_from_env("GEMINI_CLI_HOME").as_deref().unwrap_or(home).join(".gemini")
    }

    fn survey(&self, places: &Places) -> Survey {
        settings::survey(places)
    }

    fn bundled_skills(&self) -> Option<&'static str> {
        Some(settings::BUNDLED)
    }

    fn mcp_files(&self, places: &Places) -> Vec<PathBuf> {
        mcp::files(places)
    }

    fn mcp_rules(&self, file: &Path, contents: &Object) -> anyhow::Result<Option<Rules>> {
        mcp::rules(file, contents)
    }

    fn mcp_tool_name(&self, server: &str, tool: &str) -> String {
        let joined = format!("{server}_{tool}");
        let name = identifier(&format!("mcp_{}", joined.strip_prefix("mcp_").unwrap_or(&joined)), ".:-");
        if name.len() <= MAX_TOOL_NAME {
            return name;
        }
        format!("{}...{}", &name[..KEPT_OF_TOOL_NAME], &name[name.len() - KEPT_OF_TOOL_NAME..])
    }

    fn restrictable(&self, places: &Places, router: &Router) -> Vec<String> {
        if !install::restricts_tools(places) {
            return Vec::new();
        }
        let servers = mcp::Servers::new(places);
        let tools = router.skills().map(|skill| skill.manifest);
        tools
            .filter(|tool| tool.server.as_ref().is_some_and(|server| servers.offers(server, &tool.name)))
            .map(|tool| tool.id)
            .collect()
    }

    fn respond(&self, call: &Call<'_>) -> Option<Value> {
        match call.event.name.as_str() {
            "BeforeAgent" => before_agent(call, &call.open()?),
            "BeforeToolSelection" => Some(restriction(call).unwrap_or_else(|| json!({}))),
            "SessionStart" => {
                let routing = call.start()?;
                copy::remove_old(call);
                hide::spare_project_skills(call, &routing);
                // The host drops the context of the start that follows `/clear`.
                if call.event.source == "clear" {
                    return forget(call);
                }
                Some(call.context(hide::notice(call, &routing)?))
            }
            "PreCompress" if compression::is_due(call) => forget(call),
            _ => None,
        }
    }
}

/// The next prompt is then treated as a conversation's first.
fn forget(call: &Call<'_>) -> Option<Value> {
    call.forget();
    call.conversation().add(Mark::Uninformed, [Gemini.name()]);
    None
}

fn before_agent(call: &Call<'_>, routing: &Routing) -> Option<Value> {
    let is_uninformed = routing.view.hides_skills && !call.conversation().take(Mark::Uninformed).is_empty();
    let notice = is_uninformed.then(|| hide::notice(call, routing)).flatten();
    match (notice, hint(call, routing)) {
        (Some(notice), Some(hint)) => {
            Some(call.reply(Hint { context: format!("{notice}\n\n{}", hint.context), ..hint }))
        }
        (Some(notice), None) => Some(call.context(notice)),
        (None, hint) => Some(call.reply(hint?)),
    }
}

fn hint(call: &Call<'_>, routing: &Routing) -> Option<Hint> {
    let task = without_hook_context(&call.event.prompt);
    let access = |entry: &Entry| access(call, routing, entry);
    if !routing.view.restrictable.is_empty() {
        choose_tools(call, routing, task);
    }
    if let Some(request) = typed_skill(routing, task) {
        let context =
            format!("The request starts with the name of the installed skill {}: {}.", request.id, access(&request));
        return Some(Hint { context: inert(&context), summary: format!("asf passed on: {}", request.id) });
    }
    let answer = route(routing, task)?;
    call.tell(routing, &answer, &mut call.conversation(), &access)
}

/// A headless run puts the context from `SessionStart` in front of the prompt.
fn without_hook_context(prompt: &str) -> &str {
    let rest = prompt.trim_start().strip_prefix("<hook_context>").and_then(|rest| rest.split_once("</hook_context>"));
    rest.map_or(prompt.trim_start(), |(_, rest)| without_hook_context(rest))
}

/// A hidden skill has lost its `/name` command, which then arrives as text.
fn typed_skill(routing: &Routing, task: &str) -> Option<Entry> {
    let name = task.strip_prefix('/').filter(|_| routing.view.hides_skills)?.split_whitespace().next()?;
    let skill = routing.router.skill(name)?;
    let is_offered = routing.view.loaded_by_host(&skill.path) && skill.path.exists() && !routing.is_muted(skill.id());
    is_offered.then(|| Entry::new(skill.id(), "", &skill.path.to_string_lossy()))
}

/// `read_file` refuses whatever is outside the project and the host's own temporary folder.
fn access(call: &Call<'_>, routing: &Routing, entry: &Entry) -> String {
    let file = Path::new(&entry.path);
    let is_in_project = || {
        let real = |path: &Path| path.canonicalize().ok();
        real(file).zip(real(call.event.cwd.as_ref())).is_some_and(|(file, project)| file.starts_with(project))
    };
    if routing.view.loaded_by_host(file) && !routing.view.hides_skills {
        "load it by this name with activate_skill".to_owned()
    } else if is_in_project() {
        by_path(entry)
    } else {
        copy::deliver(call, file).map_or_else(|| by_path(entry), |copy| format!("read {}", copy.display()))
    }
}

/// Notes the tools for this prompt's first request, if its best match is surely one of them.
fn choose_tools(call: &Call<'_>, routing: &Routing, task: &str) {
    let Answer { bundle, .. } = routing.router.find(routing.view.settings.search(task).sensitivity(Sensitivity::Quiet));
    let is_restrictable = |entry: &&Entry| entry.caveat.is_none() && routing.view.restrictable.contains(&entry.id);
    let mut conversation = call.conversation();
    conversation.take(Mark::Pending);
    if bundle.first().is_some_and(|best| is_restrictable(&best)) {
        conversation.add(Mark::Pending, bundle.iter().filter(is_restrictable).map(|entry| entry.id.as_str()));
    }
}

/// Mode ANY obliges the model to call a tool, so it must hold for one request alone.
fn restriction(call: &Call<'_>) -> Option<Value> {
    let ids = Conversation::take(&mut call.conversation(), Mark::Pending);
    let routing = ids.first().and_then(|_| call.open())?;
    let names: Vec<String> = ids.iter().rev().filter_map(|id| call.tool_name(&routing, id)).collect();
    let config = json!({"mode": "ANY", "allowedFunctionNames": names});
    (!names.is_empty()).then(|| json!({"hookSpecificOutput": {"hookEventName": call.event.name, "toolConfig": config}}))
}
