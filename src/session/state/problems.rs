//! What went wrong in a session's pages: console errors, uncaught exceptions and failed requests. Kept whatever packs are on.

use std::collections::VecDeque;
use std::sync::Arc;

use url::Url;

use crate::browser::{Event, PageId, Request};
use crate::model::text::clip;

const MAX_PROBLEMS: usize = 500;
const MAX_CHARS: usize = 4000;
/// The browser's own lines about a connection, which are no script's doing.
const NETWORK_LINES: [&str; 3] = ["WebSocket connection to", "Firefox can’t establish a connection", "EventSource's"];
/// A request that its page, the write gate or a recording called off, in each engine's words.
const CALLED_OFF: [&str; 5] = ["ERR_ABORTED", "NS_BINDING_ABORTED", "NS_ERROR_ABORT", "cancelled", "canceled"];

#[derive(Clone)]
pub(crate) struct Problem {
    /// From 1, within the session.
    pub number: u64,
    pub page: Option<PageId>,
    pub fault: Fault,
}

#[derive(Clone)]
pub(crate) enum Fault {
    /// `stack` is what was thrown's, or the place that logged.
    Script { is_uncaught: bool, text: String, stack: String },
    /// `outcome` is a status, or the browser's word for the failure.
    Request { request: Arc<Request>, outcome: String },
}

#[derive(Default)]
pub(crate) struct Problems {
    latest: VecDeque<Problem>,
    /// How many there have been.
    pub count: u64,
    pub uncaught_errors: u64,
}

impl Problems {
    pub(in crate::session) fn note(&mut self, event: &Event) {
        let script = |is_uncaught, text: &str, stack: &str| Fault::Script {
            is_uncaught,
            text: clip(text, MAX_CHARS).into_owned(),
            stack: clip(stack, MAX_CHARS).into_owned(),
        };
        let failed =
            |request: &Arc<Request>, outcome| (request.page, Fault::Request { request: request.clone(), outcome });
        let (page, fault) = match event {
            Event::Console(message) if message.is_error() && !is_about_network(&message.text) => {
                (message.page, script(false, &message.text, &message.place()))
            }
            Event::PageError(error) => (Some(error.page), script(true, &error.text(), &error.stack)),
            Event::Response(response) if response.status >= 400 => {
                failed(&response.request, response.status.to_string())
            }
            Event::RequestFailed { request, error } if !is_called_off(error) => {
                failed(request, clip(error, 60).into_owned())
            }
            _ => return,
        };
        if let Fault::Request { request, .. } = &fault
            && (request.url.ends_with("/favicon.ico") || self.latest.iter().any(|known| known.is_of(request)))
        {
            return;
        }
        self.count += 1;
        self.uncaught_errors += u64::from(matches!(fault, Fault::Script { is_uncaught: true, .. }));
        self.latest.push_back(Problem { number: self.count, page, fault });
        if self.latest.len() > MAX_PROBLEMS {
            self.latest.pop_front();
        }
    }

    /// Those that came after `count` had this value, oldest first.
    pub fn since(&self, count: u64) -> Vec<Problem> {
        self.latest.iter().filter(|problem| problem.number > count).cloned().collect()
    }
}

fn is_about_network(line: &str) -> bool {
    line.starts_with("Failed to load resource") || NETWORK_LINES.iter().any(|words| line.contains(words))
}

pub(crate) fn is_called_off(failure: &str) -> bool {
    CALLED_OFF.iter().any(|word| failure.contains(word))
}

impl Problem {
    fn is_of(&self, other: &Request) -> bool {
        self.request().is_some_and(|request| request.id == other.id)
    }

    pub fn request(&self) -> Option<&Request> {
        match &self.fault {
            Fault::Request { request, .. } => Some(request),
            Fault::Script { .. } => None,
        }
    }

    /// `uncaught TypeError: …`, `console error: …` or `GET /list → 500`. It is not yet masked.
    pub fn describe(&self, page_url: &Url) -> String {
        match &self.fault {
            Fault::Script { is_uncaught: true, text, .. } => format!("uncaught {text}"),
            Fault::Script { text, .. } => format!("console error: {text}"),
            Fault::Request { request, outcome } => {
                let own = Url::parse(&request.url).ok().filter(|url| url.origin() == page_url.origin());
                let address = own.as_ref().map_or(&*request.url, |url| &url[url::Position::BeforePath..]);
                format!("{} {address} → {outcome}", request.method)
            }
        }
    }
}
