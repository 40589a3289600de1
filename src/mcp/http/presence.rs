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
    /// The sessions that have had a standing event stream, which shows that their client is there.
    streams: Mutex<HashMap<Arc<str>, Streams>>,
}

#[derive(Default)]
struct Streams {
    /// A new one may open before the one that broke is seen to end.
    open: usize,
    requests: u64,
}

impl Presence {
    pub fn new(sessions: Arc<LocalSessionManager>) -> Arc<Self> {
        Arc::new(Self { sessions, streams: Mutex::default() })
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
    presence.streams.lock().get_mut(&id).into_iter().for_each(|streams| streams.requests += 1);
    let is_standing = request.method() == Method::GET && !resumes_a_call(&request);
    let response = next.run(request).await;
    if !is_standing || !response.status().is_success() {
        return response;
    }
    presence.streams.lock().entry(id.clone()).or_default().open += 1;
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
        let (presence, id) = (self.presence.clone(), self.id.clone());
        let requests = presence.streams.lock().get_mut(&id).map(|streams| {
            streams.open -= 1;
            streams.requests
        });
        tokio::spawn(async move {
            tokio::time::sleep(GRACE).await;
            let has_gone = {
                let mut streams = presence.streams.lock();
                let closed = streams.get(&id).is_some_and(|it| it.open == 0).then(|| streams.remove(&id)).flatten();
                closed.is_some_and(|closed| Some(closed.requests) == requests)
            };
            if has_gone {
                presence.sessions.close_session(&id).await.ok();
            }
        });
    }
}
