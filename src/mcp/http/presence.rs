//! Ends the MCP session of a client that has gone without saying so, as most do, and bounds the number of sessions.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http_body_util::BodyExt;
use parking_lot::Mutex;
use rmcp::transport::streamable_http_server::session::SessionManager;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;

/// A client whose event stream broke opens it again well within this.
const GRACE: Duration = Duration::from_secs(20);
/// Those without a browser session cost little, but not nothing.
const MAX_CLIENTS: usize = 1024;

pub struct Presence {
    sessions: Arc<LocalSessionManager>,
    /// For each session whose event stream has ended, a mark that its next request removes.
    absent: Mutex<HashMap<Arc<str>, Arc<()>>>,
}

impl Presence {
    pub fn new(sessions: Arc<LocalSessionManager>) -> Arc<Self> {
        Arc::new(Self { sessions, absent: Mutex::default() })
    }
}

pub async fn track(State(presence): State<Arc<Presence>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let Some(id) = headers.get("mcp-session-id").and_then(|id| id.to_str().ok()).map(Arc::<str>::from) else {
        // Only requests of the protocol without sessions name their method in a header.
        if !headers.contains_key("mcp-method") && presence.sessions.sessions.read().await.len() >= MAX_CLIENTS {
            let message = format!("{MAX_CLIENTS} clients are connected, which is the limit.");
            return (StatusCode::SERVICE_UNAVAILABLE, message).into_response();
        }
        return next.run(request).await;
    };
    presence.absent.lock().remove(&id);
    let is_standing = request.method() == Method::GET && !resumes_a_call(&request);
    let response = next.run(request).await;
    if !is_standing || !response.status().is_success() {
        return response;
    }
    let stream = Stream { presence, id };
    response.map(|body| {
        Body::new(body.map_frame(move |frame| {
            let _open = &stream;
            frame
        }))
    })
}

/// rmcp numbers the events of a call's own stream `index/call`.
fn resumes_a_call(request: &Request) -> bool {
    request.headers().get("last-event-id").is_some_and(|id| id.as_bytes().contains(&b'/'))
}

/// Lives as long as a client's standing event stream.
struct Stream {
    presence: Arc<Presence>,
    id: Arc<str>,
}

impl Drop for Stream {
    fn drop(&mut self) {
        let (presence, id, mark) = (self.presence.clone(), self.id.clone(), Arc::new(()));
        presence.absent.lock().insert(id.clone(), mark.clone());
        tokio::spawn(async move {
            tokio::time::sleep(GRACE).await;
            if Arc::strong_count(&mark) > 1 {
                presence.absent.lock().remove(&id);
                presence.sessions.close_session(&id).await.ok();
            }
        });
    }
}
