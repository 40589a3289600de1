use axum::Router;
use axum::http::header;
use axum::routing::get;
use serde_json::{Value, json};

use super::{Porthole, Reply, Site};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/widgets");
const PAGE: &str = "<link rel=stylesheet href=/widget.css><main id=root></main><script src=/widget.js></script>";

/// A page of widgets that others wrote, from an entry file in `fixtures/widgets`.
pub struct Widgets {
    pub porthole: Porthole,
    pub site: Site,
}

impl Widgets {
    /// `entry` is a file's name, with a query if the file takes one: "monaco.js?editContext".
    pub async fn open(entry: &str) -> Self {
        let (file, query) = entry.split_once('?').unwrap_or((entry, ""));
        let (porthole, routes) = tokio::join!(Porthole::with_packs(&[]), bundle(file));
        let widgets = Self { porthole, site: Site::with_routes(routes).await };
        let url = format!("{}?{query}", widgets.site.page("/", PAGE));
        widgets.call("navigate", json!({ "url": url })).await.ok();
        widgets
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.porthole.call(tool, arguments).await
    }

    pub async fn fill(&self, label: &str, value: impl Into<Value>) -> Reply {
        self.call("fill_form", json!({ "fields": [{ "label": label, "value": value.into() }] })).await
    }

    /// What the widgets' own models hold: each entry file defines `held()`.
    pub async fn held(&self) -> Value {
        self.porthole.evaluate("held()").await
    }
}

async fn bundle(file: &str) -> Router {
    let out = tempfile::tempdir().unwrap();
    let mut node = tokio::process::Command::new("node");
    let built = node.current_dir(FOLDER).arg("bundle.mjs").arg(file).arg(out.path()).output().await.unwrap();
    assert!(built.status.success(), "run `npm ci` in {FOLDER}: {}", String::from_utf8_lossy(&built.stderr));
    [("js", "text/javascript; charset=utf-8"), ("css", "text/css")].into_iter().fold(
        Router::new(),
        |routes, (extension, kind)| {
            // A widget may have no styles.
            let body = std::fs::read(out.path().join(format!("widget.{extension}"))).unwrap_or_default();
            routes.route(&format!("/widget.{extension}"), get(async move || ([(header::CONTENT_TYPE, kind)], body)))
        },
    )
}
