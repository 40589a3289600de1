//! `export_har`: the session's log as HAR 1.2.

use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use chrono::SecondsFormat;
use futures::StreamExt;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};

use super::requests::{as_text, body_of, headers_of, masked_body};
use crate::browser::Headers;
use crate::policy::Vault;
use crate::session::Exchange;
use crate::tools::common::saving::saved;
use crate::tools::prelude::*;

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
    let (exchanges, dropped) = {
        let traffic = session.traffic.lock();
        (traffic.exchanges().cloned().collect::<Vec<_>>(), traffic.dropped)
    };
    // Every header comes first: a later one may reveal that something in an earlier body is a secret.
    let headers: Vec<_> = exchanges.iter().map(|exchange| headers_of(exchange, vault)).collect();
    let headers: Vec<_> = futures::stream::iter(headers).buffered(64).collect().await;
    let (began, mut room, mut entries) = (Instant::now(), MAX_ALL_BODIES, Vec::new());
    for (exchange, (sent, received)) in exchanges.iter().zip(headers) {
        let length = received.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0);
        let is_wanted = length <= MAX_BODY_BYTES.min(room) && began.elapsed() < BODY_TIME;
        let body = if is_wanted { body_of(exchange, vault).await.ok() } else { None };
        let body = body.filter(|body| body.len() <= MAX_BODY_BYTES.min(room));
        room -= body.as_ref().map_or(0, Vec::len);
        entries.push(entry(exchange, &sent, &received, body.as_deref(), vault));
    }
    let without_body = entries.iter().filter(|entry| entry["response"]["content"]["text"].is_null()).count();
    let (count, creator) = (entries.len(), json!({ "name": "Porthole", "version": env!("CARGO_PKG_VERSION") }));
    let har = json!({ "log": { "version": "1.2", "creator": creator, "entries": entries } });
    let reply = saved(&file.fill(format!("{har:#}").as_bytes())?).with("entries", count);
    Ok(reply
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
    let mut entry = json!({
        "startedDateTime": exchange.started_at.to_rfc3339_opts(SecondsFormat::Millis, true),
        "time": time,
        "request": {
            "method": request.method,
            "url": url,
            "httpVersion": http_version(sent),
            "cookies": sent_cookies,
            "headers": remask(sent),
            "queryString": url::form_urlencoded::parse(query.as_bytes()).collect::<Headers>(),
            "headersSize": -1,
            "bodySize": request.post_data.as_ref().map_or(0, Vec::len),
        },
        "response": {
            "status": response.map_or(0, |response| response.status),
            "statusText": vault.redact(response.map_or("", |response| &response.status_text)),
            "httpVersion": http_version(sent),
            "cookies": set_cookies,
            "headers": remask(received),
            "content": { "size": body.map_or(0, <[u8]>::len), "mimeType": media_type(received) },
            "redirectURL": vault.redact(received.get("location").unwrap_or_default()),
            "headersSize": -1,
            "bodySize": -1,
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

/// The driver does not report the protocol, but only HTTP/2 and later have pseudo-headers.
fn http_version(sent: &Headers) -> &'static str {
    if sent.get(":method").is_some() { "HTTP/2" } else { "HTTP/1.1" }
}

fn uri(address: &str) -> String {
    static STRAY_PERCENT: std::sync::LazyLock<regex::Regex> =
        std::sync::LazyLock::new(|| regex::Regex::new("%([0-9A-Fa-f]{2})?").expect("a valid pattern"));
    let after_host = address.match_indices('/').nth(2).map_or(address.len(), |(at, _)| at);
    let escape = |found: &regex::Captures| found.get(1).map_or("%25".to_owned(), |_| found[0].to_owned());
    let rest = STRAY_PERCENT.replace_all(&address[after_host..], escape);
    format!("{}{}", &address[..after_host], utf8_percent_encode(&rest, NOT_IN_URI))
}
