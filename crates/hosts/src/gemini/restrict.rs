//! `--restrict-tools`: makes the first request for a prompt call one of the MCP tools that surely fit it.

use asf_core::route::{Entry, Sensitivity};
use serde_json::{Value, json};

use crate::Call;
use crate::advisor::tool_name;
use crate::store::{Conversation, Mark, Routing};

/// Notes the tools for this prompt's first request, if its best match is surely one of them.
pub fn choose_tools(routing: &Routing, conversation: &mut Conversation, task: &str) {
    let bundle = routing.answer(routing.view.settings.search(task).sensitivity(Sensitivity::Quiet)).bundle;
    let is_restrictable = |entry: &&Entry| entry.caveat.is_none() && routing.view.restrictable.contains(&entry.id);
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
