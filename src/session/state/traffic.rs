//! The log of a session's latest requests. Response bodies stay in the browser until they are asked for.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};

use crate::browser::{Event, Request, RequestId, Response};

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
    started: Instant,
}

#[derive(Default)]
pub struct Traffic {
    exchanges: VecDeque<Exchange>,
    bytes: usize,
    /// How many have left the log to make room.
    pub dropped: u64,
}

impl Traffic {
    /// Oldest first.
    pub fn exchanges(&self) -> impl Iterator<Item = &Exchange> {
        self.exchanges.iter()
    }

    pub(in crate::session) fn note(&mut self, event: &Event) {
        match event {
            Event::Request(request) => self.start(request),
            Event::Route(route) => self.start(&route.request),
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

    fn start(&mut self, request: &Arc<Request>) {
        if request.url.starts_with("data:") || self.exchanges.iter().rev().any(|known| known.request.id == request.id) {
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
            number: self.dropped + self.exchanges.len() as u64 + 1,
            request: request.clone(),
            started_at: Utc::now(),
            response: None,
            waited: None,
            took: None,
            failure: None,
            ruled: None,
            started: Instant::now(),
        });
    }
}
