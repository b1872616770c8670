//! Passes a call to its server, and progress and the answer back.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use asf_core::text::{one_line, shorten};
use rmcp::RoleServer;
use rmcp::model::{CallToolRequestParams, CallToolResponse, CancelledNotificationParam, ErrorData};
use rmcp::service::RequestContext;
use tokio::sync::broadcast;
use tokio::time::timeout;

use super::{Gateway, is_read_only};
use crate::client::Event;

/// Keys of `_meta` that describe one hop, and so are the gateway's own to set.
const HOP_KEYS: &str = "io.modelcontextprotocol/";
/// rmcp signals a cancellation just before it hands over the notification with the reason.
const REASON_WAIT: Duration = Duration::from_millis(50);

/// What the host has allowed a call to do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    Any,
}

/// The request that a call is made for.
pub struct Caller {
    pub request: RequestContext<RoleServer>,
    pub cancellations: broadcast::Receiver<CancelledNotificationParam>,
}

impl Gateway {
    pub fn is_upstream_tool(&self, name: &str) -> bool {
        self.owner(name).is_some()
    }

    /// The server's own answer, or the reason why it gave none. A call is never repeated, as it may have
    /// had its effect.
    pub async fn call(
        &self,
        mut params: CallToolRequestParams,
        access: Access,
        mut caller: Caller,
    ) -> anyhow::Result<Result<CallToolResponse, ErrorData>> {
        let name = params.name;
        let unknown = || format!("no tool `{}`; search_tools gives the names", shorten(&one_line(&name), 100));
        let upstream = self.owner(&name).with_context(unknown)?;
        let known = upstream.tools();
        let connection = upstream.connect().await?;
        let differ = |(known, live)| !Arc::ptr_eq(&known, &live) && known != live;
        if known.zip(upstream.tools()).is_some_and(differ)
            && self.found.borrow().iter().any(|found| upstream.owns(found))
        {
            self.found.send_modify(|_| {});
        }
        let tool = upstream.tool(&name).with_context(unknown)?;
        ensure!(access == Access::Any || is_read_only(&tool), "`{name}` is not marked read-only; use call_tool");
        ensure!(!caller.request.ct.is_cancelled(), "cancelled");

        let mut meta = caller.request.meta.clone();
        let progress_token = meta.get_progress_token();
        meta.retain(|key, _| key != "progressToken" && !key.starts_with(HOP_KEYS));
        (params.name, params.meta) = (tool.name, Some(meta));
        let mut call = connection.call(params).await?;
        loop {
            match caller.request.ct.run_until_cancelled(call.next()).await {
                Some(Event::Progress(mut progress)) => {
                    if let Some(token) = &progress_token {
                        progress.progress_token = token.clone();
                        _ = caller.request.peer.notify_progress(progress).await;
                    }
                }
                Some(Event::Answered(answer)) => return Ok(answer),
                Some(Event::Lost(failure)) => return Err(failure.into()),
                Some(Event::Late(failure)) => {
                    call.cancel(Some("timed out".to_owned())).await;
                    return Err(failure.into());
                }
                None => {
                    call.cancel(timeout(REASON_WAIT, caller.reason()).await.ok().flatten()).await;
                    bail!("cancelled");
                }
            }
        }
    }
}

impl Caller {
    async fn reason(&mut self) -> Option<String> {
        loop {
            let cancellation = self.cancellations.recv().await.ok()?;
            if cancellation.request_id.as_ref() == Some(&self.request.id) {
                return cancellation.reason;
            }
        }
    }
}
