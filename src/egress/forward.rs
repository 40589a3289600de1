//! Carries one request: a CONNECT becomes a tunnel, and plain HTTP streams through in both directions.

use std::sync::Arc;

use http_body_util::{Either, Empty};
use hyper::{
    HeaderMap, Method, Request, Response, StatusCode, Uri, Version,
    body::{Body as _, Incoming},
    client::conn::http1,
    header::{
        CONNECTION, CONTENT_LENGTH, HOST, HeaderValue, LOCATION, PROXY_AUTHORIZATION, TRANSFER_ENCODING, UPGRADE,
    },
    upgrade::{self, OnUpgrade},
};
use hyper_util::rt::TokioIo;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader, copy_bidirectional_with_sizes},
    net::TcpStream,
    sync::OwnedSemaphorePermit,
};

use super::{
    MOST_HEADERS, Shared, chain,
    dial::{Traffic, proxy_failed, unreachable},
    endpoint::Endpoint,
    pool::{Body, Sender},
    requester,
};
use crate::error::{Error, Reason, Result};

const TUNNEL_BUFFER: usize = 32 * 1024;
const TLS_HANDSHAKE: u8 = 0x16;
const HOP_HEADERS: [&str; 7] =
    ["connection", "proxy-connection", "keep-alive", "proxy-authorization", "proxy-authenticate", "te", "upgrade"];

/// A connection's place among the proxy's limited number. A tunnel keeps it for as long as it lasts.
type Slot = Arc<OwnedSemaphorePermit>;

/// An error makes hyper close the browser's connection without an answer.
pub(super) async fn handle(shared: Arc<Shared>, request: Request<Incoming>, slot: Slot) -> Result<Response<Body>> {
    let is_tunnel = request.method() == Method::CONNECT;
    let endpoint = Endpoint::of_uri(request.uri()).filter(|_| is_tunnel || request.uri().scheme_str() == Some("http"));
    let endpoint = endpoint.ok_or_else(|| Error::bad_params("not a request for a proxy"))?;
    let is_safe = request.method().is_safe();
    let outcome = match shared.admit(&endpoint) {
        Ok(()) if is_tunnel => tunnel(&shared, &endpoint, request, slot).await,
        Ok(()) => relay(&shared, &endpoint, request, slot).await,
        Err(refusal) => Err(refusal),
    };
    shared.failures.note(&endpoint, outcome.as_ref().err());
    outcome.or_else(|error| if error.is(Reason::Broken) && !is_safe { Ok(final_failure()) } else { Err(error) })
}

/// A browser sends a request again if its connection just closes, and a write that broke off may have arrived.
/// Two addresses for one redirect are a network error that no browser retries.
fn final_failure() -> Response<Body> {
    let mut response = Response::new(Either::Right(Empty::new()));
    *response.status_mut() = StatusCode::FOUND;
    for address in ["about:invalid#1", "about:invalid#2"] {
        response.headers_mut().append(LOCATION, HeaderValue::from_static(address));
    }
    response
}

async fn tunnel(
    shared: &Arc<Shared>,
    endpoint: &Endpoint,
    request: Request<Incoming>,
    slot: Slot,
) -> Result<Response<Body>> {
    // Whose a tunnel is shows only in its first bytes, so a private host is not dialled before those.
    let is_isolated = shared.dialer.reach.isolates(&endpoint.host);
    let site = if is_isolated { None } else { Some(shared.dialer.dial(endpoint, Traffic::Tunnel).await?) };
    match site {
        Some(site) if !shared.certificates.get().is_some_and(|check| check.applies_to(endpoint)) => {
            shared.spawn(splice(upgrade::on(request), site, slot))
        }
        site => shared.spawn(splice_checked(shared.clone(), endpoint.clone(), upgrade::on(request), site, slot)),
    }
    Ok(Response::new(Either::Right(Empty::new())))
}

async fn splice(browser: OnUpgrade, mut site: impl AsyncRead + AsyncWrite + Unpin, _slot: Slot) {
    if let Ok(browser) = browser.await {
        let _ =
            copy_bidirectional_with_sizes(&mut TokioIo::new(browser), &mut site, TUNNEL_BUFFER, TUNNEL_BUFFER).await;
    }
}

async fn splice_checked(
    shared: Arc<Shared>,
    endpoint: Endpoint,
    browser: OnUpgrade,
    site: Option<TcpStream>,
    _slot: Slot,
) -> Option<(u64, u64)> {
    let mut browser = BufReader::new(TokioIo::new(browser.await.ok()?));
    let opening = browser.fill_buf().await.ok()?;
    // A plain WebSocket goes through a tunnel too.
    let is_encrypted = *opening.first()? == TLS_HANDSHAKE;
    let refuse = |error: &Error| shared.failures.note(&endpoint, Some(error));
    let dial = async |opening: &[u8]| {
        match is_encrypted {
            true => requester::admit_encrypted(&shared.dialer.reach, &endpoint).await?,
            false => requester::admit_socket(&shared.dialer.reach, &endpoint, opening)?,
        }
        shared.dialer.dial(&endpoint, Traffic::Tunnel).await
    };
    let mut site = match site {
        Some(site) => site,
        None => dial(opening).await.inspect_err(refuse).ok()?,
    };
    let Some(check) = shared.certificates.get().filter(|check| is_encrypted && check.applies_to(&endpoint)) else {
        return copy_bidirectional_with_sizes(&mut browser, &mut site, TUNNEL_BUFFER, TUNNEL_BUFFER).await.ok();
    };
    let (mut browser, mut site) = check.bridge(&endpoint, browser, site, refuse).await?;
    copy_bidirectional_with_sizes(&mut browser, &mut site, TUNNEL_BUFFER, TUNNEL_BUFFER).await.ok()
}

async fn relay(
    shared: &Arc<Shared>,
    endpoint: &Endpoint,
    mut request: Request<Incoming>,
    slot: Slot,
) -> Result<Response<Body>> {
    if shared.dialer.reach.isolates(&endpoint.host) {
        requester::admit_request(&shared.dialer.reach, request.uri(), request.headers()).await?;
    }
    let browser = request.headers().contains_key(UPGRADE).then(|| upgrade::on(&mut request));
    strip_hop_headers(request.headers_mut(), browser.is_some());
    // The host that was checked is the host that is asked for.
    if let Some(host) =
        request.uri().authority().and_then(|authority| authority.as_str().rsplit('@').next()?.parse().ok())
    {
        request.headers_mut().insert(HOST, host);
    }
    let http_proxy = shared.dialer.via(endpoint, Traffic::PlainHttp).filter(|server| !server.socks);
    match http_proxy {
        Some(server) => {
            let login = server.basic_authorization().and_then(|login| login.parse().ok());
            request.headers_mut().extend(login.map(|login| (PROXY_AUTHORIZATION, login)));
        }
        None => *request.uri_mut() = request.uri().path_and_query().cloned().map(Uri::from).unwrap_or_default(),
    }

    let mut response = send(shared, endpoint, request.map(Either::Left)).await?;
    if let (Some(server), StatusCode::PROXY_AUTHENTICATION_REQUIRED) = (http_proxy, response.status()) {
        return Err(proxy_failed(server, &chain::WANTS_LOGIN));
    }
    let browser = browser.filter(|_| response.status() == StatusCode::SWITCHING_PROTOCOLS);
    strip_hop_headers(response.headers_mut(), browser.is_some());
    if let Some(browser) = browser {
        let site = upgrade::on(&mut response).await.map_err(broken)?;
        shared.spawn(splice(browser, TokioIo::new(site), slot));
    }
    // The browser's connection stays open even where the site's does not.
    *response.version_mut() = Version::HTTP_11;
    Ok(response.map(Either::Left))
}

async fn send(shared: &Arc<Shared>, endpoint: &Endpoint, mut request: Request<Body>) -> Result<Response<Incoming>> {
    loop {
        let idle = shared.pool.take(endpoint);
        let reused = idle.is_some();
        let mut sender = match idle {
            Some(sender) => sender,
            None => open(shared, endpoint).await?,
        };
        // A site may close an idle connection just as it is used. What changes nothing is then asked again.
        let mut spare = None;
        if reused && request.method().is_safe() && request.body().is_end_stream() {
            let (head, body) = request.into_parts();
            spare = Some(Request::from_parts(head.clone(), Either::Right(Empty::new())));
            request = Request::from_parts(head, body);
        }
        match sender.try_send_request(request).await {
            Ok(response) => {
                let (owner, endpoint) = (shared.clone(), endpoint.clone());
                shared.spawn(async move { sender.ready().await.map(|()| owner.pool.put(endpoint, sender)) });
                return Ok(response);
            }
            Err(mut failure) => match failure.take_message().or(spare).filter(|_| reused) {
                Some(again) => request = again,
                None => return Err(broken(failure.into_error())),
            },
        }
    }
}

async fn open(shared: &Shared, endpoint: &Endpoint) -> Result<Sender> {
    let stream = shared.dialer.dial(endpoint, Traffic::PlainHttp).await?;
    // As forgiving as browsers are, or sites that work without the proxy would fail with it.
    let (sender, connection) = http1::Builder::new()
        .preserve_header_case(true)
        .max_headers(MOST_HEADERS)
        .allow_spaces_after_header_name_in_responses(true)
        .allow_obsolete_multiline_headers_in_responses(true)
        .ignore_invalid_headers_in_responses(true)
        .handshake(TokioIo::new(stream))
        .await
        .map_err(broken)?;
    shared.spawn(connection.with_upgrades());
    Ok(sender)
}

fn broken(why: hyper::Error) -> Error {
    unreachable(Reason::Broken, format!("The host gave no HTTP answer ({why}). It may be down, or speak only https."))
        .retryable()
}

fn strip_hop_headers(headers: &mut HeaderMap, upgrading: bool) {
    let protocol = headers.get(UPGRADE).cloned().filter(|_| upgrading);
    // hyper frames each side's body itself.
    if headers.remove(TRANSFER_ENCODING).is_some() {
        headers.remove(CONTENT_LENGTH);
    }
    // Rebuilt in order: removal shuffles a header map, and some sites look at the order.
    let named: Vec<String> = headers
        .get_all(CONNECTION)
        .iter()
        .flat_map(|line| line.to_str().unwrap_or_default().split(','))
        .map(|name| name.trim().to_ascii_lowercase())
        .collect();
    let is_hop = |name: &str| {
        HOP_HEADERS.contains(&name) || named.iter().any(|it| it == name) && !["host", "content-length"].contains(&name)
    };
    let kept = headers.iter().filter(|(name, _)| !is_hop(name.as_str()));
    *headers = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
    if let Some(protocol) = protocol {
        headers.insert(CONNECTION, HeaderValue::from_static("Upgrade"));
        headers.insert(UPGRADE, protocol);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn drops_the_headers_that_connection_names() {
        let given = [
            ("connection", "X-Hop, close"),
            ("connection", "x-other"),
            ("x-hop", "1"),
            ("x-other", "1"),
            ("x-kept", "1"),
        ];
        let mut headers =
            given.into_iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        super::strip_hop_headers(&mut headers, false);
        assert_eq!(headers.keys().collect::<Vec<_>>(), ["x-kept"]);
    }
}
