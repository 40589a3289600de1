//! What the control page and the extension ask of the server. `extension/src/api.ts` is the other side.

use std::sync::Arc;

use axum::extract::{Path, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::model::text::clip;
use crate::policy::KeptGrant;
use crate::session::{Host, Loan, Verdict};
use crate::store::Record;

pub(super) fn routes(host: Arc<Host>, key: &str) -> Router {
    // Digests are compared, so that the time taken says nothing about the key.
    let expected = Sha256::digest(format!("Bearer {key}"));
    let require_key = move |request: Request, next: Next| async move {
        match request.headers().get(header::AUTHORIZATION).is_some_and(|given| Sha256::digest(given) == expected) {
            true => next.run(request).await,
            false => StatusCode::UNAUTHORIZED.into_response(),
        }
    };
    Router::new()
        .route("/api/pairing", post(super::pairing::pair))
        .route("/api/state", get(state))
        .route("/api/questions/{id}", post(answer))
        .route("/api/loans/{id}/take-back", post(take_back))
        .route("/api/grants/{id}/revoke", post(revoke))
        .route_layer(middleware::from_fn(require_key))
        .with_state(host)
}

async fn state(State(host): State<Arc<Host>>) -> Response {
    let loans = futures::future::join_all(host.loans().into_iter().map(|lent| loan(&host, lent))).await;
    let kept = |grant: &KeptGrant| json!({ "id": grant.id, "covers": host.vault.redact(&grant.describe()), "since": grant.since });
    let (grants, problem) = match host.grants.read() {
        Ok(grants) => {
            (grants, host.settings.lock_in_force().map(|_| "They are suspended until `porthole unlock`.".to_owned()))
        }
        Err(error) => (Vec::new(), Some(error.message)),
    };
    let state = json!({
        "grants": grants.iter().map(kept).collect::<Vec<_>>(),
        "grants_note": problem,
        "acting": host.settings.allow_acting,
        "questions": host.inbox.questions(),
        "loans": loans,
        "calls": host.inbox.records().iter().map(|record| call(&host, record)).collect::<Vec<_>>(),
    });
    Json(state).into_response()
}

async fn loan(host: &Host, Loan { id, tab }: Loan) -> Value {
    let url = host.vault.redact(&tab.page.url()).into_owned();
    json!({ "id": id, "page": tab.name, "title": clip(&tab.title().await, 150), "url": clip(&url, 300) })
}

/// Masked again, for secrets that were learnt after the call.
fn call(host: &Host, record: &Record) -> Value {
    let shown = |text: &str| clip(&host.vault.redact(text), 200).into_owned();
    let arguments = record.arguments.as_object().into_iter().flatten().map(|(name, value)| format!("{name}={value}"));
    let writes = record.writes.iter().filter(|write| write.late);
    let writes =
        writes.map(|write| format!("later, {}: {}", write.request, json!(write.fate).as_str().unwrap_or_default()));
    json!({
        "time": record.time,
        "tool": record.tool,
        "page": record.page,
        "url": record.url.as_deref().map(shown),
        "arguments": shown(&writes.chain(arguments).collect::<Vec<_>>().join(" ")),
        "approvals": record.approvals,
        "outcome": record.outcome,
    })
}

async fn answer(State(host): State<Arc<Host>>, Path(id): Path<u64>, Json(verdict): Json<Verdict>) -> StatusCode {
    if host.inbox.answer(id, verdict) { StatusCode::NO_CONTENT } else { StatusCode::GONE }
}

async fn revoke(State(host): State<Arc<Host>>, Path(id): Path<u32>) -> StatusCode {
    host.grants.revoke(|grant| grant.id == id).map_or(StatusCode::INTERNAL_SERVER_ERROR, |_| StatusCode::NO_CONTENT)
}

async fn take_back(State(host): State<Arc<Host>>, Path(id): Path<u64>) -> StatusCode {
    let Some(Loan { tab, .. }) = host.loans().into_iter().find(|loan| loan.id == id) else { return StatusCode::GONE };
    tab.notify("the person took this tab back".to_owned());
    // On a task of its own, because a popup that closes drops its request.
    tokio::spawn(async move { tab.give_back().await }).await.ok();
    StatusCode::NO_CONTENT
}
