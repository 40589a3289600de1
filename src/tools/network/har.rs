//! `export_har`: the session's log as HAR 1.2.

use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use chrono::SecondsFormat;
use futures::StreamExt;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};

use super::requests::{as_text, headers_of, masked_body, raw_body_of};
use crate::browser::Headers;
use crate::policy::Vault;
use crate::session::Exchange;
use crate::tools::prelude::*;
use crate::tools::transfer::saving::saved;

const MAX_BODY_BYTES: usize = 2 << 20;
const MAX_ALL_BODIES: usize = 100 << 20;
/// After this, entries are written without asking the browser for their bodies.
const BODY_TIME: Duration = Duration::from_secs(30);
/// Browsers send these as they are, but a URI may not hold them.
const NOT_IN_URI: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b']')
    .add(b'{')
    .add(b'}')
    .add(b'|')
    .add(b'^')
    .add(b'`')
    .add(b'\\');

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    path: Option<String>,
    #[schemars(extend("unlisted" = true))]
    include_analytics: Option<bool>,
}

pub fn export_har() -> Tool {
    let spec = Spec {
        name: "export_har".into(),
        pack: Pack::Network,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Session,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(55),
        description: "Save the session's requests as a HAR file, secrets masked.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: SessionCall, arguments: Arguments) -> Result<Reply> {
    let file = call.new_file(arguments.path.as_deref(), "session.har")?;
    let (session, vault) = (call.session(), call.vault());
    session.gather_secrets().await;
    let (mut exchanges, dropped) = {
        let traffic = session.traffic.lock();
        (traffic.exchanges().cloned().collect::<Vec<_>>(), traffic.dropped)
    };
    let hidden = super::trackers::leave_out(&mut exchanges, arguments.include_analytics);
    // Every header comes first: a later one may reveal that something in an earlier body is a secret.
    let headers: Vec<_> = exchanges.iter().map(|exchange| headers_of(exchange, vault)).collect();
    let headers: Vec<_> = futures::stream::iter(headers).buffered(64).collect().await;
    let transfers: Vec<_> = exchanges.iter().map(transfer).collect();
    let transfers: Vec<_> = futures::stream::iter(transfers).buffered(64).collect().await;
    let (began, mut room, mut entries) = (Instant::now(), MAX_ALL_BODIES, Vec::new());
    for ((exchange, (sent, received)), (version, on_wire)) in exchanges.iter().zip(headers).zip(transfers) {
        let length = received.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0);
        let is_wanted = length <= MAX_BODY_BYTES.min(room) && began.elapsed() < BODY_TIME;
        let body = if is_wanted { raw_body_of(exchange).await.ok() } else { None };
        // Sizes are those before masking. Without the body, only one that was not compressed has a known size.
        let size = body
            .as_ref()
            .map(|body| body.len() as u64)
            .or(on_wire.filter(|_| received.get("content-encoding").is_none()));
        let body = body.filter(|body| body.len() <= MAX_BODY_BYTES.min(room)).map(|body| masked_body(body, vault));
        room -= body.as_ref().map_or(0, Vec::len);
        let mut entry = entry(exchange, &sent, &received, body.as_deref(), vault);
        (entry["request"]["httpVersion"], entry["response"]["httpVersion"]) = (json!(version), json!(version));
        let known = |size: Option<u64>| size.map_or(json!(-1), Value::from);
        (entry["response"]["bodySize"], entry["response"]["content"]["size"]) = (known(on_wire), known(size));
        entries.push(entry);
    }
    let without_body = entries.iter().filter(|entry| entry["response"]["content"]["text"].is_null()).count();
    let (count, creator) = (entries.len(), json!({ "name": "Porthole", "version": env!("CARGO_PKG_VERSION") }));
    let har = json!({ "log": { "version": "1.2", "creator": creator, "entries": entries } });
    let reply = saved(&file.fill(format!("{har:#}").as_bytes())?).with("entries", count);
    Ok(reply
        .with("analytics_left_out", hidden)
        .with("without_body", Some(without_body).filter(|it| *it > 0))
        .with("dropped", Some(dropped).filter(|it| *it > 0)))
}

fn entry(exchange: &Exchange, sent: &Headers, received: &Headers, body: Option<&[u8]>, vault: &Vault) -> Value {
    let (request, response) = (&exchange.request, exchange.response.as_ref());
    let remask =
        |headers: &Headers| headers.iter().map(|(name, value)| (name, vault.redact(value))).collect::<Headers>();
    let url = uri(&vault.redact_traffic(&request.url));
    let query = url.split_once('?').map(|(_, query)| query).unwrap_or_default();
    let cookie = |pair: &str| pair.split_once('=').map(|(name, value)| json!({ "name": name.trim(), "value": value }));
    let sent_cookies: Vec<Value> = sent.get("cookie").unwrap_or_default().split(';').filter_map(cookie).collect();
    let set_cookies = received.iter().filter(|(name, _)| name.eq_ignore_ascii_case("set-cookie"));
    let set_cookies: Vec<Value> = set_cookies.filter_map(|(_, line)| cookie(line.split(';').next()?)).collect();
    let milliseconds = |time: Option<Duration>| time.map(|time| time.as_millis() as u64);
    let wait = milliseconds(exchange.waited.or(exchange.took)).unwrap_or(0);
    let time = milliseconds(exchange.took).unwrap_or(wait);
    let media_type = |headers: &Headers| headers.get("content-type").unwrap_or("application/octet-stream").to_owned();
    let is_unseen = request.has_unseen_body() && !["GET", "HEAD"].contains(&request.method.as_str());
    let mut entry = json!({
        "startedDateTime": exchange.started_at.to_rfc3339_opts(SecondsFormat::Millis, true),
        "time": time,
        "request": {
            "method": request.method,
            "url": url,
            "cookies": sent_cookies,
            "headers": remask(sent),
            "queryString": url::form_urlencoded::parse(query.as_bytes()).collect::<Headers>(),
            "headersSize": -1,
            "bodySize": request.post_data.as_ref().map_or(-i64::from(is_unseen), |body| body.len() as i64),
        },
        "response": {
            "status": response.map_or(0, |response| response.status),
            "statusText": vault.redact(response.map_or("", |response| &response.status_text)),
            "cookies": set_cookies,
            "headers": remask(received),
            "content": { "mimeType": media_type(received) },
            "redirectURL": vault.redact(received.get("location").unwrap_or_default()),
            "headersSize": -1,
        },
        "cache": {},
        "timings": { "send": 0, "wait": wait, "receive": time.saturating_sub(wait) },
        "_resourceType": request.resource_type,
    });
    if let Some(posted) = request.post_data.clone().filter(|posted| posted.len() <= MAX_BODY_BYTES) {
        let text = String::from_utf8_lossy(&posted).into_owned();
        let text = String::from_utf8_lossy(&masked_body(text.into(), vault)).into_owned();
        entry["request"]["postData"] = json!({ "mimeType": media_type(sent), "text": text });
    }
    if let Some(body) = body {
        let content = &mut entry["response"]["content"];
        content["text"] = as_text(body).map_or_else(|| BASE64_STANDARD.encode(body), str::to_owned).into();
        if as_text(body).is_none() {
            content["encoding"] = "base64".into();
        }
    }
    if let Some(failure) = &exchange.failure {
        entry["response"]["_error"] = vault.redact(failure).into();
    }
    entry
}

/// The protocol, which is empty where there was no response, and the size of the body on the wire.
async fn transfer(exchange: &Exchange) -> (String, Option<u64>) {
    let Some(response) = &exchange.response else { return Default::default() };
    let asking = response.transfer(exchange.took.is_some() && exchange.failure.is_none());
    tokio::time::timeout(Duration::from_secs(2), asking).await.ok().and_then(Result::ok).unwrap_or_default()
}

fn uri(address: &str) -> String {
    static STRAY_PERCENT: std::sync::LazyLock<regex::Regex> =
        std::sync::LazyLock::new(|| regex::Regex::new("%([0-9A-Fa-f]{2})?").expect("a valid pattern"));
    let after_host = address.match_indices('/').nth(2).map_or(address.len(), |(at, _)| at);
    let escape = |found: &regex::Captures| found.get(1).map_or("%25".to_owned(), |_| found[0].to_owned());
    let rest = STRAY_PERCENT.replace_all(&address[after_host..], escape);
    format!("{}{}", &address[..after_host], utf8_percent_encode(&rest, NOT_IN_URI))
}
