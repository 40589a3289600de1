//! Pairs the browser extension, when the person clicks Pair in its popup. `extension/src/pairing.ts` is the other side.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::session::Host;
use crate::store::Pairing;

pub(super) async fn pair(State(host): State<Arc<Host>>, headers: HeaderMap) -> Response {
    // The control page's key is not enough: other extensions can read the addresses of tabs.
    if headers.get(header::ORIGIN).is_none_or(|origin| origin != Pairing::ORIGIN) {
        return StatusCode::FORBIDDEN.into_response();
    }
    if !host.settings.extension {
        return StatusCode::NOT_FOUND.into_response();
    }
    match Pairing::renew(&host.settings.state_dir) {
        Ok(pairing) => {
            host.vault.insert(&pairing.key);
            Json(pairing).into_response()
        }
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.message).into_response(),
    }
}
