//! Answers one client.

use std::sync::Arc;

use anyhow::ensure;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CancelledNotificationParam, ContentBlock, ErrorData,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{RoleServer, ServerHandler};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::broadcast;

use super::Server;
use super::tools::{
    self, Arguments, CallReadOnlyTool, CallTool, GetSkill, ListTools, QuerySkills, ReadSkill, Reload, SearchTools,
    Status,
};
use crate::gateway::{Access, Caller, Gateway};
use crate::view::View;

/// The skill text in one result. Hosts cut longer results, without saying where to read on.
const BODY_BYTES: usize = 32_000;
const MAX_PAGE: usize = 200;

pub struct Session {
    server: Arc<Server>,
    cancellations: broadcast::Sender<CancelledNotificationParam>,
}

/// The outer error is a failure for the model to read; the inner one is the protocol's.
type Outcome = anyhow::Result<Result<CallToolResponse, ErrorData>>;

impl Session {
    pub fn new(server: Arc<Server>) -> Self {
        Self { server, cancellations: broadcast::Sender::new(64) }
    }

    async fn dispatch(&self, params: CallToolRequestParams, request: RequestContext<RoleServer>) -> Outcome {
        let arguments = || params.arguments.clone();
        let caller = Caller { request, cancellations: self.cancellations.subscribe() };
        match (&*params.name, &self.server.gateway) {
            (QuerySkills::NAME, _) => self.ask(QuerySkills::parse(arguments())?, query_skills).await,
            (GetSkill::NAME, _) => self.ask(GetSkill::parse(arguments())?, |view, it| view.detail(&it.skill_id)).await,
            (ReadSkill::NAME, _) => self.ask(ReadSkill::parse(arguments())?, read_skill).await,
            (ListTools::NAME, _) => self.ask(ListTools::parse(arguments())?, list_tools).await,
            (Status::NAME, _) => self.status(self.server.view().await),
            (Reload::NAME, gateway) => {
                if let Some(gateway) = gateway {
                    gateway.reload().await;
                }
                self.status(self.server.reloaded_view().await)
            }
            (SearchTools::NAME, Some(gateway)) => self.search_tools(gateway, SearchTools::parse(arguments())?).await,
            (CallTool::NAME, Some(gateway)) => {
                gateway.call(unwrapped(CallTool::parse(arguments())?, params), Access::Any, caller).await
            }
            (CallReadOnlyTool::NAME, Some(gateway)) => {
                gateway
                    .call(unwrapped(CallReadOnlyTool::parse(arguments())?.call, params), Access::ReadOnly, caller)
                    .await
            }
            (name, Some(gateway)) if gateway.fronts(name) => gateway.call(params, Access::Any, caller).await,
            (name, _) => Ok(Err(ErrorData::invalid_params(format!("no tool `{name}`"), None))),
        }
    }

    async fn ask<A, T: Serialize>(&self, arguments: A, answer: fn(&View, A) -> anyhow::Result<T>) -> Outcome {
        success(answer(&*self.server.view().await?, arguments)?)
    }

    fn status(&self, view: anyhow::Result<Arc<View>>) -> Outcome {
        let mut status = json!({"version": env!("CARGO_PKG_VERSION")});
        status["catalog"] = view.map_or_else(|error| explained(&error), |view| json!(view.status()));
        if let Some(gateway) = &self.server.gateway {
            status["servers"] = json!(gateway.status());
        }
        success(status)
    }

    async fn search_tools(&self, gateway: &Gateway, search: SearchTools) -> Outcome {
        let found = gateway.search(&search.task, search.max_tools).await?;
        if found.changed_the_list {
            self.server.await_listing().await;
        }
        success(found)
    }
}

impl ServerHandler for Session {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder().enable_tools();
        if self.server.gateway.is_some() {
            capabilities = capabilities.enable_tool_list_changed();
        }
        ServerConfig::new(capabilities.build()).with_server_info(crate::implementation())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut list = Vec::new();
        if self.server.offers_skills {
            list.extend(tools::for_skills());
        }
        list.extend(tools::for_upkeep());
        if let Some(gateway) = &self.server.gateway {
            list.extend(tools::for_gateway(&gateway.server_names()));
            list.extend(gateway.listed());
        }
        self.server.note_listing();
        Ok(ListToolsResult::with_all_items(list))
    }

    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let failure = |error| Ok(CallToolResult::error(vec![ContentBlock::text(explained(&error).to_string())]).into());
        self.dispatch(params, request).await.unwrap_or_else(failure)
    }

    async fn on_cancelled(&self, cancellation: CancelledNotificationParam, _: NotificationContext<RoleServer>) {
        _ = self.cancellations.send(cancellation);
    }

    /// Clients that shake hands hear of changes unasked.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let Some(mut changes) = self.server.gateway.as_ref().map(Gateway::changes) else { return };
        while changes.changed().await.is_ok() && context.peer.notify_tool_list_changed().await.is_ok() {}
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    /// From protocol 2026-07-28 on, clients subscribe.
    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let announce = async {
            if let Some(mut changes) = self.server.gateway.as_ref().map(Gateway::changes) {
                while changes.changed().await.is_ok() && context.sink().notify_tool_list_changed().await.is_ok() {}
            }
            std::future::pending().await
        };
        tokio::select! {
            () = announce => Ok(()),
            () = context.cancelled() => Ok(()),
        }
    }
}

fn query_skills(view: &View, asked: QuerySkills) -> anyhow::Result<impl Serialize + use<>> {
    let query = view.query(&asked.task);
    let query = asked.token_budget.map_or(query, |budget| query.budget(budget));
    let query = asked.max_skills.map_or(query, |most| query.max_skills(most));
    Ok(view.search(query, asked.include_bodies.then_some(BODY_BYTES)))
}

/// One wrong id does not cost the others their text.
fn read_skill(view: &View, asked: ReadSkill) -> anyhow::Result<Value> {
    ensure!((1..=MAX_PAGE).contains(&asked.skill_ids.len()), "give from 1 to {MAX_PAGE} `skillIds`");
    let (mut room, mut offset) = (BODY_BYTES, asked.offset);
    let (mut bodies, mut warnings) = (Vec::new(), Vec::new());
    for id in &asked.skill_ids {
        match view.read(id, asked.section.as_deref(), std::mem::take(&mut offset), &mut room) {
            Ok(body) => bodies.push(body),
            Err(error) => warnings.push(format!("{error:#}")),
        }
    }
    ensure!(!bodies.is_empty(), warnings.join("\n"));
    Ok(json!({"bodies": bodies, "warnings": warnings}))
}

fn list_tools(view: &View, asked: ListTools) -> anyhow::Result<impl Serialize + use<>> {
    view.list(asked.category.as_deref(), asked.offset, asked.limit.clamp(1, MAX_PAGE))
}

fn unwrapped(call: CallTool, mut params: CallToolRequestParams) -> CallToolRequestParams {
    (params.name, params.arguments) = (call.name.into(), Some(call.arguments.unwrap_or_default()));
    params
}

/// One text item of JSON, inside whose strings no skill can forge an entry.
fn success(value: impl Serialize) -> Outcome {
    Ok(Ok(CallToolResult::success(vec![ContentBlock::text(serde_json::to_string(&value)?)]).into()))
}

fn explained(error: &anyhow::Error) -> Value {
    json!({"error": format!("{error:#}")})
}
