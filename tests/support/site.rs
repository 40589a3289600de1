use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::http::{HeaderMap, header};
use axum::middleware::{self, Next};
use axum::response::IntoResponse;
use axum::routing::get;
use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

#[derive(Debug, Clone)]
pub struct Received {
    pub method: String,
    /// With its query.
    pub path: String,
    pub headers: HeaderMap,
    pub body: String,
}

/// A loopback site. A path without a page or a route answers with a small page titled "Done".
pub struct Site {
    pub origin: String,
    pages: Arc<Mutex<HashMap<String, String>>>,
    received: Arc<Mutex<Vec<Received>>>,
    _server: AbortOnDropHandle<()>,
}

impl Site {
    pub async fn new() -> Self {
        Self::with_routes(Router::new()).await
    }

    pub async fn with_routes(routes: Router) -> Self {
        let pages: Arc<Mutex<HashMap<String, String>>> = Arc::default();
        let received: Arc<Mutex<Vec<Received>>> = Arc::default();
        let (served, log) = (pages.clone(), received.clone());
        let page = move |request: Request| {
            let html = served.lock().get(request.uri().path()).cloned().unwrap_or("<title>Done</title>Done".into());
            std::future::ready(([(header::CONTENT_TYPE, "text/html; charset=utf-8")], html).into_response())
        };
        let record = move |request: Request, next: Next| {
            let log = log.clone();
            async move {
                let (parts, body) = request.into_parts();
                let body = axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default();
                let (method, path) = (parts.method.to_string(), parts.uri.to_string());
                log.lock().push(Received {
                    method,
                    path,
                    headers: parts.headers.clone(),
                    body: String::from_utf8_lossy(&body).into(),
                });
                next.run(Request::from_parts(parts, Body::from(body))).await
            }
        };
        let app = routes.fallback(page).layer(middleware::from_fn(record));
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let server = tokio::spawn(async { axum::serve(listener, app).await.unwrap() });
        Self { origin, pages, received, _server: AbortOnDropHandle::new(server) }
    }

    /// Its `/live` echoes each message, and keeps it.
    pub async fn with_socket(routes: Router) -> (Self, Arc<Mutex<Vec<String>>>) {
        let heard: Arc<Mutex<Vec<String>>> = Arc::default();
        let log = heard.clone();
        let socket = async move |upgrade: WebSocketUpgrade| {
            upgrade.on_upgrade(async move |mut socket| {
                while let Some(Ok(Message::Text(text))) = socket.recv().await {
                    log.lock().push(text.to_string());
                    drop(socket.send(Message::Text(text)).await);
                }
            })
        };
        (Self::with_routes(routes.route("/live", get(socket))).await, heard)
    }

    /// Serves a page, and returns its address.
    pub fn page(&self, path: &str, html: &str) -> String {
        self.pages.lock().insert(path.to_owned(), format!("<!doctype html>{html}"));
        self.url(path)
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().clone()
    }

    /// Each request that is not a GET, as "POST /path body".
    pub fn writes(&self) -> Vec<String> {
        let writes =
            self.received().into_iter().filter(|request| !["GET", "OPTIONS"].contains(&request.method.as_str()));
        writes
            .map(|request| format!("{} {} {}", request.method, request.path, request.body).trim_end().to_owned())
            .collect()
    }
}
