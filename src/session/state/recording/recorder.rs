//! Gathers each request with its response, and redacts them once the run is over and the vault knows most.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::task::JoinSet;

use super::steadying::{Use, is_write, steadied};
use crate::browser::{Event, Request, RequestId};
use crate::policy::Vault;
use crate::store::Exchange;

const MAX_EXCHANGES: usize = 20_000;
const MAX_BODY_BYTES: usize = 20 << 20;
/// For bodies still on their way when the run ends. An event stream never arrives.
const LAST_BODIES: Duration = Duration::from_secs(3);
/// They describe the transfer, or change on every run.
const DROPPED_HEADERS: [&str; 9] = [
    "content-length",
    "content-encoding",
    "transfer-encoding",
    "connection",
    "keep-alive",
    "date",
    "expires",
    "last-modified",
    "etag",
];

#[derive(Default)]
pub struct Recorder {
    exchanges: Arc<Mutex<BTreeMap<RequestId, Exchange>>>,
    uses: BTreeMap<RequestId, Use>,
    fetching: JoinSet<()>,
    /// A step takes a picture of the page, which needs its pictures and fonts.
    pub keeps_looks: bool,
}

impl Recorder {
    pub fn note(&mut self, event: &Event) {
        let mut exchanges = self.exchanges.lock();
        match event {
            Event::Request(request) if request.url.starts_with("http") && exchanges.len() < MAX_EXCHANGES => {
                let request_body = request.post_data.as_deref().map(|body| String::from_utf8_lossy(body).into_owned());
                self.uses.insert(request.id, use_of(request));
                exchanges.insert(
                    request.id,
                    Exchange {
                        method: request.method.clone(),
                        url: request.url.clone(),
                        request_body,
                        ..Exchange::default()
                    },
                );
            }
            Event::Response(response) => {
                let Some(exchange) = exchanges.get_mut(&response.request.id) else { return };
                exchange.status = response.status;
                let (response, exchanges) = (response.clone(), self.exchanges.clone());
                self.fetching.spawn(async move {
                    let (headers, body) = tokio::join!(response.all_headers(), response.body());
                    let headers = headers.unwrap_or_else(|_| response.headers.clone());
                    let kept =
                        headers.iter().filter(|(name, _)| !DROPPED_HEADERS.contains(&name.to_lowercase().as_str()));
                    exchanges.lock().entry(response.request.id).and_modify(|exchange| {
                        exchange.headers =
                            kept.map(|(name, value)| format!("{}: {value}", name.to_lowercase())).collect();
                        if let Some(body) = body.ok().filter(|body| !body.is_empty() && body.len() <= MAX_BODY_BYTES) {
                            exchange.set_body(body);
                        }
                    });
                });
            }
            _ => {}
        }
    }

    pub fn note_body(&self, id: RequestId, body: &[u8]) {
        if let Some(exchange) = self.exchanges.lock().get_mut(&id).filter(|_| body.len() <= MAX_BODY_BYTES) {
            exchange.set_body(body.to_vec());
        }
    }

    pub async fn wait_for_bodies(&mut self) {
        drop(tokio::time::timeout(LAST_BODIES, std::mem::take(&mut self.fetching).join_all()).await);
    }

    pub fn finish(self, vault: &Vault) -> Vec<Exchange> {
        let exchanges = redact(std::mem::take(&mut *self.exchanges.lock()).into_values().collect(), vault);
        steadied(self.uses.into_values().zip(exchanges).collect(), self.keeps_looks)
    }
}

fn use_of(request: &Request) -> Use {
    match request.resource_type.as_str() {
        _ if is_write(&request.method) || request.is_page_load() => Use::Turn,
        "script" | "stylesheet" | "manifest" => Use::Code,
        "image" => Use::Picture,
        "font" | "media" => Use::Ornament,
        _ => Use::Data,
    }
}

fn redact(mut exchanges: Vec<Exchange>, vault: &Vault) -> Vec<Exchange> {
    for exchange in &exchanges {
        exchange.header_pairs().for_each(|(name, value)| vault.offer_header(name, value));
        let sent = exchange.request_body.as_deref().unwrap_or_default();
        url::form_urlencoded::parse(sent.as_bytes()).for_each(|(name, value)| vault.offer_storage(&name, &value));
        [sent, &exchange.body]
            .into_iter()
            .filter(|body| body.starts_with('{'))
            .for_each(|json| vault.offer_storage("", json));
    }
    for exchange in &mut exchanges {
        let texts = [&mut exchange.url, &mut exchange.body]
            .into_iter()
            .chain(&mut exchange.request_body)
            .chain(&mut exchange.headers);
        texts.for_each(|text| *text = vault.redact(text).into_owned());
        // A page in a legacy encoding is text too; byte for character, its ASCII secrets still show.
        if !exchange.body_base64.is_empty() {
            let as_text: String = exchange.body_bytes().into_iter().map(char::from).collect();
            exchange.body_base64.clear();
            exchange.set_body(vault.redact(&as_text).chars().map(|c| c as u8).collect());
        }
    }
    exchanges
}
