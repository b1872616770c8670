//! Answers one client.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::ensure;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CancelledNotificationParam, ContentBlock, CustomRequest,
    CustomResult, ErrorCode, ErrorData, GetSkillRequestParams, GetSkillResult, ListSkillsResult, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, ServerCapabilities,
    ServerConfig, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{RoleServer, ServerHandler};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::broadcast;
use tokio::task::{JoinSet, spawn_blocking};

use super::tools::{
    self, Arguments, CallReadOnlyTool, CallTool, GetSkill, ListTools, QuerySkills, ReadSkill, Reload, SearchTools,
    Status,
};
use super::{Server, skills};
use crate::gateway::{Access, Caller, Gateway};
use crate::view::{Part, View};
use crate::wire::UNREADABLE_REQUEST;

/// The skill text in one result. Hosts cut longer results, without saying where to read on.
const BODY_BYTES: usize = 32_000;
const MAX_PAGE: usize = 200;

pub struct Session {
    server: Arc<Server>,
    cancellations: broadcast::Sender<CancelledNotificationParam>,
    /// Aborted when the session is dropped.
    tasks: Mutex<JoinSet<()>>,
}

/// The outer error is a failure for the model to read; the inner one is the protocol's.
type Outcome = anyhow::Result<Result<CallToolResponse, ErrorData>>;

impl Session {
    pub fn new(server: Arc<Server>) -> Self {
        Self { server, cancellations: broadcast::Sender::new(64), tasks: Mutex::default() }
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
                gateway.call(inner_call(CallTool::parse(arguments())?, params), Access::Any, caller).await
            }
            (CallReadOnlyTool::NAME, Some(gateway)) => {
                gateway
                    .call(inner_call(CallReadOnlyTool::parse(arguments())?.0, params), Access::ReadOnly, caller)
                    .await
            }
            (name, Some(gateway)) if gateway.is_upstream_tool(name) => gateway.call(params, Access::Any, caller).await,
            (name, _) => Ok(Err(ErrorData::invalid_params(format!("no tool `{name}`"), None))),
        }
    }

    async fn ask<A, T: Serialize>(&self, arguments: A, answer: fn(&View, A) -> anyhow::Result<T>) -> Outcome {
        success(answer(&*self.server.view().await?, arguments)?)
    }

    /// Answers a request of the skills extension. It reads whole folders, so it runs off the protocol's thread.
    async fn with_skills<T: Send + 'static>(
        &self,
        answer: impl FnOnce(&View) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let answer = async {
            let view = self.server.view().await?;
            anyhow::Ok(spawn_blocking(move || answer(&view)).await?)
        };
        answer.await.map_err(|error| ErrorData::internal_error(format!("{error:#}"), None))
    }

    fn status(&self, view: anyhow::Result<Arc<View>>) -> Outcome {
        let mut status = json!({"version": env!("CARGO_PKG_VERSION")});
        status["catalog"] = view.map_or_else(|error| error_json(&error), |view| json!(view.status()));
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
        let mut capabilities = capabilities.build();
        if self.server.offers_skills {
            let for_skills = ServerCapabilities::builder().enable_resources().enable_skills().build();
            (capabilities.resources, capabilities.extensions) = (for_skills.resources, for_skills.extensions);
        }
        ServerConfig::new(capabilities).with_server_info(crate::implementation())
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
        list.extend(tools::for_maintenance());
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
        let failure =
            |error| Ok(CallToolResult::error(vec![ContentBlock::text(error_json(&error).to_string())]).into());
        self.dispatch(params, request).await.unwrap_or_else(failure)
    }

    async fn list_skills(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListSkillsResult, ErrorData> {
        self.with_skills(move |view| skills::list(view, page.and_then(|page| page.cursor).as_deref())).await
    }

    async fn get_skill(
        &self,
        params: GetSkillRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetSkillResult, ErrorData> {
        let skill = self.with_skills(move |view| skills::get(view, &params.uri)).await?;
        skill
            .map(GetSkillResult::new)
            .ok_or(ErrorData::invalid_params("no such skill; skills/list gives the URIs", None))
    }

    async fn read_resource(
        &self,
        params: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let contents = self.with_skills(move |view| skills::read(view, &params.uri)).await?;
        let missing = ErrorData::resource_not_found("no such file; skills/list gives the URIs", None);
        Ok(ReadResourceResult::new(vec![contents.ok_or(missing)?]).into())
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        let params = request.params.filter(|_| request.method == UNREADABLE_REQUEST);
        let unreadable = params.and_then(|error| serde_json::from_value(error).ok());
        Err(unreadable.unwrap_or(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None)))
    }

    async fn on_cancelled(&self, cancellation: CancelledNotificationParam, _: NotificationContext<RoleServer>) {
        _ = self.cancellations.send(cancellation);
    }

    /// Before protocol 2026-07-28, every client is told of changes.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let Some(mut changes) = self.server.gateway.as_ref().map(Gateway::changes) else { return };
        // Waiting here would keep the session in memory after its client has left.
        self.tasks.lock().unwrap_or_else(PoisonError::into_inner).spawn(async move {
            while changes.changed().await.is_ok() && context.peer.notify_tool_list_changed().await.is_ok() {}
        });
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
    let part = Part { file: asked.file.as_deref(), section: asked.section.as_deref() };
    let (mut bytes_left, mut offset) = (BODY_BYTES, asked.offset);
    let (mut bodies, mut warnings) = (Vec::new(), Vec::new());
    for id in &asked.skill_ids {
        match view.read(id, part, std::mem::take(&mut offset), &mut bytes_left) {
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

fn inner_call(call: CallTool, mut params: CallToolRequestParams) -> CallToolRequestParams {
    (params.name, params.arguments) = (call.name.into(), Some(call.arguments.unwrap_or_default()));
    params
}

/// One text item of JSON. A skill's text stays inside a string, so it cannot forge an entry.
fn success(value: impl Serialize) -> Outcome {
    Ok(Ok(CallToolResult::success(vec![ContentBlock::text(serde_json::to_string(&value)?)]).into()))
}

fn error_json(error: &anyhow::Error) -> Value {
    json!({"error": format!("{error:#}")})
}
