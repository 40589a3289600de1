//! The log of a session's latest requests. Response bodies stay in the browser until they are asked for.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};

use super::console::Since;
use crate::browser::{Event, PageId, Request, RequestId, Response};

const MAX_EXCHANGES: usize = 2000;
const MAX_BYTES: usize = 64 << 20;

#[derive(Debug, Clone)]
pub struct Exchange {
    /// From 1, within the session.
    pub number: u64,
    pub request: Arc<Request>,
    pub started_at: DateTime<Utc>,
    pub response: Option<Response>,
    /// From the start until the response began.
    pub waited: Option<Duration>,
    /// From the start until it ended or failed.
    pub took: Option<Duration>,
    pub failure: Option<String>,
    /// `blocked` or `mocked`, if a rule was why.
    pub ruled: Option<&'static str>,
    /// An action sent it, and it may change something.
    is_own_write: bool,
    started: Instant,
    /// How many reads had a token when it began.
    reads: u32,
}

#[derive(Default)]
pub struct Traffic {
    exchanges: VecDeque<Exchange>,
    bytes: usize,
    /// How many have left the log to make room.
    pub dropped: u64,
    /// For each page, the number of the first request for the document that it shows.
    documents: HashMap<PageId, u64>,
    /// The count when refused writes were last asked for.
    asked_at: u64,
}

impl Traffic {
    /// Oldest first.
    pub fn exchanges(&self) -> impl Iterator<Item = &Exchange> {
        self.exchanges.iter()
    }

    /// How many requests there have been.
    pub(crate) fn count(&self) -> u64 {
        self.dropped + self.exchanges.len() as u64
    }

    /// A page's requests, and those of no page.
    pub(crate) fn since(&self, page: PageId, since: Since) -> impl Iterator<Item = &Exchange> {
        let first = self.documents.get(&page).copied().unwrap_or(0);
        self.exchanges.iter().filter(move |exchange| {
            exchange.request.page.is_none_or(|owner| owner == page)
                && match since {
                    Since::Start => true,
                    Since::Navigation => exchange.number >= first,
                    Since::Read(number) => exchange.reads >= number,
                }
        })
    }

    pub(crate) fn note_own_write(&mut self, id: RequestId) {
        self.update(id, |exchange| exchange.is_own_write = true);
    }

    /// The writes that actions sent after `count` had this value. Those of a page that they led to are that page's own.
    pub(crate) fn own_writes(&self, count: u64) -> impl Iterator<Item = &Exchange> {
        let later = self.exchanges.iter().filter(move |exchange| exchange.number > count);
        let load = later.clone().find(|exchange| exchange.request.is_page_load());
        later.filter(move |exchange| {
            exchange.is_own_write
                && (exchange.request.is_navigation || load.is_none_or(|load| exchange.number < load.number))
        })
    }

    /// The first of those since this was last asked that was answered with a 4xx.
    pub(crate) fn take_refused_write(&mut self) -> Option<Response> {
        let count = self.count();
        let asked_at = std::mem::replace(&mut self.asked_at, count);
        let mut answers = self.own_writes(asked_at).filter_map(|exchange| exchange.response.clone());
        answers.find(|response| (400..500).contains(&response.status))
    }

    fn note_document(&mut self, page: PageId) {
        let is_load = |it: &&Exchange| it.request.page == Some(page) && it.request.is_page_load();
        let known = self.documents.get(&page).copied().unwrap_or(0);
        let last = self.exchanges.iter().rfind(is_load).filter(|last| last.number >= known);
        let redirected = |later: &&Exchange| {
            let earlier = later.request.redirected_from?;
            self.exchanges.iter().rfind(|exchange| exchange.request.id == earlier)
        };
        // A document such as about:blank comes without a request.
        let first = std::iter::successors(last, redirected).last().map_or(self.count() + 1, |first| first.number);
        self.documents.insert(page, first);
    }

    pub(in crate::session) fn note(&mut self, event: &Event, reads: u32) {
        match event {
            Event::Request(request) => self.start(request, reads),
            Event::Route(route) => self.start(&route.request, reads),
            Event::Navigated { page, main_frame: true, new_document: true, .. } => self.note_document(*page),
            Event::PageClosed(page) => drop(self.documents.remove(page)),
            Event::Response(response) => self.update(response.request.id, |exchange| {
                (exchange.response, exchange.waited) = (Some(response.clone()), Some(exchange.started.elapsed()));
            }),
            Event::RequestFinished(request) => self.update(request.id, |it| it.took = Some(it.started.elapsed())),
            Event::RequestFailed { request, error } => self.update(request.id, |exchange| {
                (exchange.failure, exchange.took) = (Some(error.clone()), Some(exchange.started.elapsed()));
            }),
            _ => {}
        }
    }

    pub(in crate::session) fn update(&mut self, id: RequestId, change: impl FnOnce(&mut Exchange)) {
        if let Some(exchange) = self.exchanges.iter_mut().rfind(|exchange| exchange.request.id == id) {
            change(exchange);
        }
    }

    fn start(&mut self, request: &Arc<Request>, reads: u32) {
        // The browser's PDF viewer is a page too, with requests of its own.
        let is_browsers = ["chrome:", "chrome-", "resource:"].iter().any(|scheme| request.url.starts_with(scheme));
        if is_browsers
            || request.url.starts_with("data:")
            || self.exchanges.iter().rev().any(|known| known.request.id == request.id)
        {
            return;
        }
        let size = |request: &Request| request.url.len() + request.post_data.as_ref().map_or(0, Vec::len);
        self.bytes += size(request);
        while (self.exchanges.len() >= MAX_EXCHANGES || self.bytes > MAX_BYTES)
            && let Some(oldest) = self.exchanges.pop_front()
        {
            self.bytes -= size(&oldest.request);
            self.dropped += 1;
        }
        self.exchanges.push_back(Exchange {
            number: self.count() + 1,
            request: request.clone(),
            started_at: Utc::now(),
            response: None,
            waited: None,
            took: None,
            failure: None,
            ruled: None,
            is_own_write: false,
            started: Instant::now(),
            reads,
        });
    }
}
