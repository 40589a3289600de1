//! Checks a request's bearer token and Porthole's own headers, before MCP sees it.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use secrecy::ExposeSecret;
use sha2::{Digest, Sha256};

use crate::config::{Choice, UserTabs};
use crate::mcp::identity::Identity;
use crate::session::Host;

const USER_TABS: &str = "Porthole-User-Tabs";
const CLIENT: &str = "Porthole-Client";
const KEY_LENGTH: std::ops::RangeInclusive<usize> = 16..=256;

pub async fn admit(State(host): State<Arc<Host>>, mut request: Request, next: Next) -> Response {
    if host.settings.http_token.as_ref().is_some_and(|token| !bears(request.headers(), token.expose_secret())) {
        let message = "The request needs `Authorization: Bearer` with the server's HTTP_TOKEN.";
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], message).into_response();
    }
    match identity(request.headers()) {
        Ok(identity) => drop(request.extensions_mut().insert(identity)),
        Err(problem) => return (StatusCode::BAD_REQUEST, problem).into_response(),
    }
    next.run(request).await
}

/// Digests are compared, so the time taken says nothing of the token.
fn bears(headers: &HeaderMap, token: &str) -> bool {
    let given = single(headers, "Authorization").ok().flatten().and_then(|value| value.split_once(' '));
    given.is_some_and(|(scheme, given)| {
        scheme.eq_ignore_ascii_case("bearer") && Sha256::digest(given.trim()) == Sha256::digest(token)
    })
}

fn identity(headers: &HeaderMap) -> Result<Identity, String> {
    let unknown = |_| format!("{USER_TABS} takes one of: {}.", UserTabs::names().join(", "));
    let user_tabs = single(headers, USER_TABS)?.map(UserTabs::parse).transpose().map_err(unknown)?;
    let key = single(headers, CLIENT)?;
    if key.is_some_and(|key| !KEY_LENGTH.contains(&key.len())) {
        return Err(format!("{CLIENT} takes a secret of {} to {} characters.", KEY_LENGTH.start(), KEY_LENGTH.end()));
    }
    Ok(Identity { key: key.map(str::to_owned), user_tabs })
}

fn single<'h>(headers: &'h HeaderMap, name: &str) -> Result<Option<&'h str>, String> {
    match headers.get_all(name).iter().collect::<Vec<_>>()[..] {
        [] => Ok(None),
        [value] => value.to_str().map(|text| Some(text.trim())).map_err(|_| format!("{name} is not plain text.")),
        _ => Err(format!("{name} may be given only once.")),
    }
}
