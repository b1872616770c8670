//! Ends the oldest idle HTTP sessions once there are too many. Most clients leave without ending theirs.

use std::sync::{Arc, Mutex, PoisonError};

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method};
use axum::middleware::Next;
use axum::response::Response;
use futures::StreamExt;
use rmcp::transport::common::http_header::HEADER_SESSION_ID;
use rmcp::transport::streamable_http_server::SessionManager;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;

const MAX_IDLE_SESSIONS: usize = 256;

#[derive(Default)]
pub struct Sessions {
    pub manager: Arc<LocalSessionManager>,
    /// Their ids, the least recently used first. Each open response holds a clone of its session's id.
    by_use: Mutex<Vec<Arc<str>>>,
}

pub async fn limit_idle_sessions(State(sessions): State<Arc<Sessions>>, request: Request, next: Next) -> Response {
    let (requested, is_ending) = (session_id(request.headers()), request.method() == Method::DELETE);
    let response = next.run(request).await;
    let id = requested.or_else(|| session_id(response.headers())).filter(|_| response.status().is_success());
    let Some(id) = id else { return response };
    if is_ending {
        sessions.by_use.lock().unwrap_or_else(PoisonError::into_inner).retain(|other| **other != id);
        return response;
    }
    let (in_use, surplus) = sessions.touch(&id);
    for id in surplus {
        _ = sessions.manager.close_session(&id).await;
    }
    response.map(|body| Body::from_stream(body.into_data_stream().inspect(move |_| _ = Arc::as_ptr(&in_use))))
}

impl Sessions {
    /// Marks a session as just used. Returns the clone of its id that keeps it in use, and the sessions to end.
    fn touch(&self, id: &str) -> (Arc<str>, Vec<Arc<str>>) {
        let mut by_use = self.by_use.lock().unwrap_or_else(PoisonError::into_inner);
        let id = by_use.extract_if(.., |other| **other == *id).next().unwrap_or_else(|| id.into());
        by_use.push(id.clone());
        let is_idle = |id: &Arc<str>| Arc::strong_count(id) == 1;
        let surplus = by_use.iter().filter(|id| is_idle(id)).count().saturating_sub(MAX_IDLE_SESSIONS);
        (id, by_use.extract_if(.., |id| is_idle(id)).take(surplus).collect())
    }
}

fn session_id(headers: &HeaderMap) -> Option<String> {
    Some(headers.get(HEADER_SESSION_ID)?.to_str().ok()?.to_owned())
}
