//! Reads a held request or message, and finds the call whose doing it may be.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::time::Instant;

use url::Url;

use super::{Held, Hold};
use crate::browser::{ECHO, Message, Request, Route};
use crate::policy::Holder;
use crate::policy::classify::RequestFacts;
use crate::policy::writes::{Channel, Sender, Write};
use crate::session::cause::Cause;
use crate::session::session::Session;
use crate::session::tab::Tab;

const MAX_ORIGINS: usize = 500;

/// Where a write comes from.
struct Source {
    tab: Option<Arc<Tab>>,
    page_url: Url,
    cause: Option<Arc<Cause>>,
}

impl Session {
    /// From now on, what this document sends is the call's doing.
    pub fn give_input(&self, tab: &Tab, cause: &Arc<Cause>) {
        tab.document().cause = Some(cause.clone());
        // What a frame sends as it leaves has no page, and is known only by its origin.
        tab.page.frame_urls().into_iter().chain([tab.url()]).for_each(|url| self.touch(url, cause));
    }

    pub fn has_had_input(&self) -> bool {
        !self.writes.touched.lock().is_empty()
    }

    pub(in crate::session) fn touch(&self, page: Url, cause: &Arc<Cause>) {
        let mut touched = self.writes.touched.lock();
        touched.retain(|(other, _)| other.origin() != page.origin());
        touched.push((page, cause.clone()));
        if touched.len() > MAX_ORIGINS {
            touched.remove(0);
        }
    }

    pub fn holder(&self, cause: Option<&Cause>) -> Holder {
        Holder { session: self.name.clone(), call: cause.map(|it| it.call), action: cause.map(|it| it.id) }
    }

    pub(in crate::session) fn admit_request(self: &Arc<Self>, route: Route) {
        let source = self.source_of(&route.request);
        // A request whose address does not parse is stopped.
        let Some(write) = self.read_request(&route.request, &source) else { return };
        source.cause.iter().for_each(|cause| cause.progress().seen += 1);
        self.admit(write, source, Held::Request(route));
    }

    /// What a page sends before any input is not held, and still shows what it sends by itself.
    pub(in crate::session) fn note_unheld(&self, request: &Request) {
        if let Some(write) = self.read_request(request, &self.source_of(request)) {
            self.writes.ledger.lock().note_unheld(write);
        }
    }

    pub(in crate::session) fn admit_message(self: &Arc<Self>, message: Message) {
        let tab = self.tab_of(message.page);
        let Some(tab) = tab.filter(|tab| tab.is_governed() || tab.document().cause.is_some()) else {
            return message.send();
        };
        let page_url = self.gated_as(Some(&message.sender), &tab);
        // A socket belongs to the origin that serves its handshake.
        let address = message.url.strip_prefix("ws").map_or(message.url.clone(), |rest| format!("http{rest}"));
        let url = Url::parse(&address).unwrap_or_else(|_| page_url.clone());
        let (channel, method) =
            if message.to_worker { (Channel::SharedWorker, "shared worker") } else { (Channel::Socket, "WebSocket") };
        let cause = tab.document().cause.clone();
        let source = Source { tab: Some(tab), page_url, cause };
        let write = self.read_write(&source, channel, method, &url, None, message.text.as_bytes());
        self.admit(write, source, Held::Message(message));
    }

    fn admit(self: &Arc<Self>, mut write: Write, Source { tab, page_url, cause }: Source, held: Held) {
        // If an opener sends a write after all, that is what its label says.
        cause.iter().filter_map(|cause| cause.progress().deferred).for_each(|finding| write.raise(finding));
        let tabs = tab.clone().map_or_else(|| self.tabs(), |tab| vec![tab]);
        let ended = cause.as_ref().and_then(|cause| cause.progress().ended.as_ref().map(|(at, _)| *at));
        let is_here = |(page, _): &&(Url, Arc<Cause>)| page.origin() == page_url.origin();
        let last_call = self.writes.touched.lock().iter().rfind(is_here).map(|(_, cause)| cause.clone());
        let drives = |tab: &Arc<Tab>| {
            // Without a cause, the agent's last word was to open the document.
            let opened = tab.document().opened_by_agent;
            let is_later = |since| match cause {
                Some(_) => ended.is_some_and(|ended| since + ECHO < ended.elapsed()),
                None => opened.is_none_or(|opened| since < opened.elapsed()),
            };
            (tabs.len() == 1 || tab.url().origin() == page_url.origin())
                && (tab.has_persons_input_after(last_call.as_deref())
                    || tab.page.since_persons_input().is_some_and(is_later))
        };
        let sender = Sender {
            holder: self.holder(cause.as_deref()),
            entered: tabs.iter().flat_map(|tab| tab.document().unsent().collect::<Vec<_>>()).collect(),
            is_site_touched: last_call.is_some(),
            was_only_opened: tab.as_ref().is_some_and(|tab| !tab.document().has_input),
            is_person: self.is_left_to_person.load(Ordering::Relaxed) || tabs.iter().any(drives),
        };
        if let Held::Message(message) = &held {
            message.acknowledge();
        }
        let hold = Hold { held, tab, cause, claim: Weak::new() };
        let decided = self.writes.ledger.lock().admit(write, sender, hold, &self.consent, Instant::now());
        match decided {
            Some((held, verdict)) => self.carry_out(held, verdict, None),
            None => self.writes.changes.send_replace(()),
        }
    }

    /// A request without a page is put down to the last call that gave its origin input.
    fn source_of(&self, request: &Request) -> Source {
        if let Some(tab) = request.page.and_then(|page| self.tab_of(page)) {
            let page_url = self.gated_as(request.frame_url.as_deref().filter(|_| !request.is_main_frame), &tab);
            let cause = tab.document().cause.clone();
            return Source { tab: Some(tab), page_url, cause };
        }
        let named = ["referer", "origin"].into_iter().find_map(|name| Url::parse(request.headers.get(name)?).ok());
        let touched = self.writes.touched.lock();
        let last = touched.iter().rfind(|(page, _)| named.as_ref().is_none_or(|url| url.origin() == page.origin()));
        let page_url = last.map(|(page, _)| page.clone()).or(named);
        let page_url = page_url.unwrap_or_else(|| Url::parse("about:blank").expect("a valid URL"));
        Source { tab: None, page_url, cause: last.map(|(_, cause)| cause.clone()) }
    }

    /// The address that a write's gate goes by: that of the entered frame that sends it, or else its tab's.
    fn gated_as(&self, frame: Option<&str>, tab: &Tab) -> Url {
        let frame = frame.and_then(|url| Url::parse(url).ok()).filter(|url| url.origin() != tab.url().origin());
        frame.filter(|url| self.host.settings.enters_frame(url)).unwrap_or_else(|| tab.url())
    }

    fn read_request(&self, request: &Request, source: &Source) -> Option<Write> {
        let channel =
            if request.method != "GET" && request.has_unseen_body() { Channel::Unseen } else { Channel::Request };
        let body = request.post_data.as_deref().unwrap_or_default();
        Some(self.read_write(source, channel, &request.method, &request.url.parse().ok()?, Some(request), body))
    }

    fn read_write(
        &self,
        source: &Source,
        channel: Channel,
        method: &str,
        url: &Url,
        request: Option<&Request>,
        body: &[u8],
    ) -> Write {
        let headers =
            request.iter().flat_map(|it| it.headers.iter()).map(|(name, value)| (name.to_owned(), value.to_owned()));
        let tabs = source.tab.clone().map_or_else(|| self.tabs(), |tab| vec![tab]);
        let is_card = |secret: &String| {
            secret.chars().filter(char::is_ascii_digit).count() >= 13 && !secret.contains(char::is_alphabetic)
        };
        let (cards, passwords): (Vec<_>, Vec<_>) =
            tabs.iter().flat_map(|tab| tab.document().secrets.clone()).partition(is_card);
        let facts = RequestFacts {
            method,
            url,
            resource_type: request.map_or("websocket", |request| &request.resource_type),
            headers: &Vec::from_iter(headers),
            body,
            page_url: &source.page_url,
            passwords: &passwords,
            cards: &cards,
            is_typing: source.cause.as_ref().is_some_and(|cause| cause.progress().is_typing),
        };
        Write::new(&facts, channel)
    }
}
