//! `--restrict-tools`: makes the first request for a prompt call one of the MCP tools that surely fit it.

use asf_core::route::{Entry, Sensitivity};
use serde_json::{Value, json};

use super::install::restricts_tools;
use super::mcp::Servers;
use crate::Call;
use crate::advisor::tool_name;
use crate::store::{Conversation, Mark, Routing};

/// Notes the tools for this prompt's first request, if its best match is surely one of them.
pub fn choose_tools(call: &Call<'_>, routing: &Routing, conversation: &mut Conversation, task: &str) {
    // Tools are never in the host's own folders, so most prompts do not have to read the install's record.
    let may_have_tools = routing.view.has_own_index || routing.view.roots.iter().any(|root| !root.loaded_by_host);
    let Some(places) = call.places.as_ref().filter(|places| may_have_tools && restricts_tools(places)) else { return };
    let bundle = routing.answer(routing.view.settings.search(task).sensitivity(Sensitivity::Quiet)).bundle;
    let servers = Servers::new(places);
    let is_restrictable = |entry: &&Entry| {
        let tool = routing.router.skill(&entry.id).filter(|_| entry.caveat.is_none()).map(|skill| skill.manifest);
        tool.is_some_and(|tool| tool.server.is_some_and(|server| servers.offers(&server, &tool.name)))
    };
    conversation.take(Mark::Pending);
    if bundle.first().is_some_and(|best| is_restrictable(&best)) {
        conversation.add(Mark::Pending, bundle.iter().filter(is_restrictable).map(|entry| &entry.id));
    }
}

/// Mode ANY obliges the model to call a tool, so it must hold for one request alone.
pub fn restriction(call: &Call<'_>) -> Option<Value> {
    let ids = call.conversation().take(Mark::Pending);
    let routing = ids.first().and_then(|_| call.open().ok())?;
    let names: Vec<String> = ids.iter().filter_map(|id| tool_name(call, &routing, id)).collect();
    let config = json!({"mode": "ANY", "allowedFunctionNames": names});
    (!names.is_empty())
        .then(|| json!({"hookSpecificOutput": {"hookEventName": call.event.name(), "toolConfig": config}}))
}
