//! What the control page and the extension ask of the server. `extension/src/api.ts` is the other side.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{Path, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::desk::Desk;
use super::{live, questions, trail};
use crate::model::text::clip;
use crate::policy::KeptGrant;
use crate::session::{Host, Loan};

pub(super) fn routes(host: Arc<Host>, key: &str) -> Router {
    // Digests are compared, so that the time taken says nothing about the key. A page's socket can set no other header.
    let expected = [
        (header::AUTHORIZATION, Sha256::digest(format!("Bearer {key}"))),
        (header::SEC_WEBSOCKET_PROTOCOL, Sha256::digest(format!("{}, {key}", live::PROTOCOL))),
    ];
    let require_key = move |request: Request, next: Next| {
        let has = |(name, digest): &(_, _)| request.headers().get(name).is_some_and(|it| Sha256::digest(it) == *digest);
        let has_key = expected.iter().any(has);
        async move { if has_key { next.run(request).await } else { StatusCode::UNAUTHORIZED.into_response() } }
    };
    Router::new()
        .route("/api/pairing", post(super::pairing::pair))
        .route("/api/state", get(state))
        .route("/api/live", get(live::open).with_state(Desk::new(host.clone())))
        .route("/api/questions/{id}", post(questions::answer))
        .route("/api/questions/{id}/picture", get(questions::picture))
        .route("/api/loans/{id}/take-back", post(take_back))
        .route("/api/grants/{id}/revoke", post(revoke))
        .route("/api/remembered/{id}/revoke", post(forget))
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
        "remembered": remembered(&host),
        "acting": host.settings.allow_acting,
        "questions": questions::list(&host),
        "loans": loans,
        "calls": host.inbox.records().iter().map(|record| trail::describe(record, &host.vault)).collect::<Vec<_>>(),
    });
    Json(state).into_response()
}

fn remembered(host: &Host) -> Vec<Value> {
    let mut all = Vec::new();
    for (client, consent) in host.consents() {
        all.extend(consent.remembered(Instant::now()).into_iter().map(|it| {
            let minutes = it.left.map(|left| left.as_secs().div_ceil(60));
            json!({ "id": it.id, "client": client, "covers": host.vault.redact(&it.covers), "minutes_left": minutes })
        }));
    }
    all
}

async fn loan(host: &Host, Loan { id, tab }: Loan) -> Value {
    let url = host.vault.redact(&tab.page.url()).into_owned();
    json!({ "id": id, "page": tab.name, "title": clip(&tab.title().await, 150), "url": clip(&url, 300) })
}

#[derive(Deserialize)]
struct Whose {
    client: String,
}

async fn forget(State(host): State<Arc<Host>>, Path(id): Path<u32>, Json(Whose { client }): Json<Whose>) -> StatusCode {
    host.consents().iter().filter(|(name, _)| *name == client).for_each(|(_, it)| it.forget(id, Instant::now()));
    StatusCode::NO_CONTENT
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
