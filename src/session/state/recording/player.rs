//! Answers requests from a recording. An address may have had several answers; the writes so far say which is due.

use url::Url;

use super::steadying::{is_write, steady};
use crate::browser::{Headers, Request, Route};
use crate::model::text::clip;
use crate::policy::Vault;
use crate::store::{Exchange, Recording};

const MAX_REDIRECTS: usize = 20;
const MAX_NAMED: usize = 10;

pub struct Player {
    tracks: Vec<Track>,
    /// Just after the latest write that was answered.
    position: usize,
    /// Where the redirect that was just followed ends.
    landing: Option<usize>,
    pub unrecorded: Vec<String>,
    pub has_missed: bool,
}

struct Track {
    exchange: Exchange,
    address: String,
    sent: Option<String>,
    played: bool,
}

impl Player {
    pub fn new(recording: Recording, origin: &str) -> Self {
        let track = |mut exchange: Exchange| {
            let texts = [&mut exchange.url, &mut exchange.body]
                .into_iter()
                .chain(&mut exchange.request_body)
                .chain(&mut exchange.headers);
            texts
                .filter(|_| !recording.origin.is_empty())
                .for_each(|text| *text = text.replace(&recording.origin, origin));
            Track {
                address: steady(&exchange.url),
                sent: exchange.request_body.as_deref().map(steady),
                played: false,
                exchange,
            }
        };
        Self {
            tracks: recording.exchanges.iter().cloned().map(track).collect(),
            position: 0,
            landing: None,
            unrecorded: Vec::new(),
            has_missed: false,
        }
    }

    pub fn answer(&mut self, route: Route, vault: &Vault) {
        let request = route.request.clone();
        let sent = request.post_data.as_deref().map(|body| steady(&vault.redact(&String::from_utf8_lossy(body))));
        let address = steady(&vault.redact(&request.url));
        let landing = self.landing.take_if(|&mut at| self.tracks[at].address == address && !is_write(&request.method));
        let Some(mut at) = landing.or_else(|| self.find(&request.method, &address, sent.as_deref())) else {
            self.miss(&request, &address, vault);
            return route.abort();
        };
        let mut moved_to = None;
        for _ in 0..MAX_REDIRECTS {
            let Some((url, next)) = self.follow(at) else { break };
            (moved_to, at) = (Some(url), next);
        }
        let exchange = &self.tracks[at].exchange;
        match moved_to {
            _ if exchange.status == 0 => route.abort(),
            // Routing never sees the hop after a redirect, so the page is sent there by script instead.
            Some(url) if request.is_navigation => {
                self.landing = Some(at);
                let page = format!(
                    "<script>location.replace({})</script>",
                    serde_json::json!(url).to_string().replace('<', "\\u003c")
                );
                route.fulfill(200, &Headers::from_iter([("content-type", "text/html")]), page.as_bytes());
            }
            _ => route.fulfill(exchange.status, &exchange.header_pairs().collect(), &exchange.body_bytes()),
        }
    }

    fn find(&mut self, method: &str, address: &str, sent: Option<&str>) -> Option<usize> {
        // Some browsers do not show bodies, when recording or when replaying.
        let fits = |track: &Track| {
            track.exchange.method == method
                && track.address == address
                && track.sent.as_deref().zip(sent).is_none_or(|(recorded, now)| recorded == now)
        };
        let fitting: Vec<usize> = (0..self.tracks.len()).filter(|&at| fits(&self.tracks[at])).collect();
        let is_next_write = |at: &usize| is_write(&self.tracks[*at].exchange.method) && !self.tracks[*at].played;
        let horizon = if is_write(method) { None } else { (self.position..self.tracks.len()).find(is_next_write) };
        let is_due = |at: &&usize| horizon.is_none_or(|horizon| **at < horizon);
        let fresh = fitting
            .iter()
            .filter(is_due)
            .find(|&&at| !self.tracks[at].played && (at >= self.position || is_write(method)));
        let at = *fresh.or(fitting.iter().rfind(is_due)).or(fitting.first())?;
        self.tracks[at].played = true;
        if is_write(method) {
            self.position = self.position.max(at + 1);
        }
        Some(at)
    }

    /// Where a redirect leads, and the exchange that was recorded there.
    fn follow(&mut self, at: usize) -> Option<(Url, usize)> {
        let exchange = &self.tracks[at].exchange;
        let (_, location) =
            exchange.header_pairs().find(|(name, _)| *name == "location" && (300..400).contains(&exchange.status))?;
        let url = Url::parse(&exchange.url).ok()?.join(location).ok()?;
        let address = steady(&url[..url::Position::AfterQuery]);
        let next = (at + 1..self.tracks.len()).chain(0..at).find(|&next| self.tracks[next].address == address)?;
        self.tracks[next].played = true;
        Some((url, next))
    }

    fn miss(&mut self, request: &Request, address: &str, vault: &Vault) {
        // A picture or a beacon that a run does without is not worth failing it.
        self.has_missed |= matches!(request.resource_type.as_str(), "document" | "fetch" | "xhr" | "script")
            && !request.url.ends_with("/favicon.ico");
        let body = request.post_data.as_deref().filter(|_| self.tracks.iter().any(|track| track.address == address));
        let body =
            body.map(|body| format!(" with the body {}", clip(&vault.redact(&String::from_utf8_lossy(body)), 300)));
        let line = format!("{} {}{}", request.method, clip(&vault.redact(&request.url), 300), body.unwrap_or_default());
        if self.unrecorded.len() < MAX_NAMED && !self.unrecorded.contains(&line) {
            self.unrecorded.push(line);
        }
    }
}
