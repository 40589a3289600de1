//! Applies a context's events to its session. It never waits on a call, or a dialog would deadlock its click.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::time::Instant;

use super::session::Session;
use super::tab::happenings::Happening;
use super::tab::owner::Owner;
use super::tab::{Armed, Tab};
use super::writes::is_write;
use crate::browser::{ConnectionMode, Dialog, DialogKind, Event, Events, Page, PageId, Request, Route};
use crate::config::Pack;
use crate::model::text::clip;
use crate::policy::MASK;

const MAX_IN_FLIGHT: usize = 256;

pub(super) async fn run(session: Weak<Session>, mut events: Events) {
    while let Some(event) = events.recv().await {
        let Some(session) = session.upgrade() else { return };
        session.apply(event);
    }
}

impl Session {
    pub(super) fn apply(self: &Arc<Self>, mut event: Event) {
        if self.is_private(&event) {
            return;
        }
        // A secret that is logged key by key is in no one line.
        if let Event::Console(message) = &mut event
            && message.page.and_then(|page| self.tab_of(page)).is_some_and(|tab| tab.is_taking_secret())
        {
            // The browser's own line must still be known for what it is.
            let opening =
                Some("Failed to load resource: ").filter(|words| message.text.starts_with(words)).unwrap_or("");
            message.text = format!("{opening}{MASK} (logged while a secret was typed)");
        }
        self.recording.note(&event);
        let (packs, reads) = (&self.host.settings.packs, self.read_tokens.load(Ordering::Relaxed));
        let is_kept = !self.may_hold_persons_typing(&event);
        if is_kept {
            self.problems.lock().note(&event);
        }
        // A workflow's steps are judged by their requests.
        if is_kept && (packs.contains(&Pack::Network) || packs.contains(&Pack::Workflows)) {
            self.traffic.lock().note(&event, reads);
        }
        if is_kept && packs.contains(&Pack::Diagnostics) {
            self.console.lock().note(&event, reads);
        }
        if let Event::Navigated { page, url, main_frame, .. } = &event {
            self.with_tab(Some(*page), |tab| self.note_arrival(tab, url, *main_frame));
        }
        match event {
            Event::PageOpened { page, opener } => self.page_opened(page, opener),
            Event::Navigated { page, main_frame: true, new_document, .. } => {
                if let Some(tab) = self.tab_of(page).filter(|_| new_document) {
                    let mut next = tab.document().next();
                    next.cause.take_if(|_| tab.is_persons_doing());
                    next.cause.iter().for_each(|cause| self.touch(tab.url(), cause));
                    *tab.document() = next;
                    self.withdraw_writes_of(&tab);
                }
                self.report(Some(page), Happening::Navigated { new_document });
            }
            Event::Dialog(dialog) => self.dialog_opened(dialog),
            Event::DialogClosed(page) => self.with_tab(Some(page), |tab| drop(tab.dialog.send_replace(None))),
            Event::PageClosed(page) => self.with_tab(Some(page), |tab| {
                tab.dialog.send_replace(None);
                self.withdraw_writes_of(tab);
                tab.note_closed();
            }),
            // Playwright MCP's tools name tabs by their places in a list, so a crashed one keeps its place.
            Event::PageCrashed(page) if self.upstream.initialized() => self.with_tab(Some(page), |tab| {
                tab.dialog.send_replace(None);
                self.withdraw_writes_of(tab);
            }),
            Event::PageCrashed(page) => {
                if let Some(tab) = self.tab_of(page).filter(|tab| tab.owner() == Owner::Agent) {
                    close_in_background(tab.page.clone());
                }
            }
            Event::Request(request) => self.request_started(request),
            Event::Response(response) => {
                self.harvest.note(&response);
                self.route_if_tunnelled(&response);
                self.write_ended(response.request.id, &response.status.to_string(), response.status < 400);
                self.forget_request(&response.request, !response.request.is_navigation);
                self.report(response.request.page, Happening::Answered(response));
            }
            Event::RequestFinished(request) => self.request_ended(request, false),
            Event::RequestFailed { request, .. } => self.request_ended(request, true),
            Event::Route(route) => self.route(route),
            Event::Messages(messages) => messages.into_iter().for_each(|message| self.admit_message(message)),
            Event::Download(download) => {
                let (page, name) = (download.page, clip(&download.suggested_name, 100).into_owned());
                if self.report(Some(page), Happening::Download(self.keep_download(download))).is_some() {
                    self.with_tab(Some(page), |tab| tab.notify(format!("download {name:?} was not saved")));
                }
            }
            Event::FileChooser(chooser) => {
                drop(self.report(Some(chooser.page), Happening::FileChooser(self.keep_chooser(chooser))))
            }
            Event::Navigated { .. } | Event::Console(_) | Event::PageError(_) | Event::Closed { .. } => {}
        }
    }

    fn with_tab(&self, page: Option<PageId>, work: impl FnOnce(&Tab)) {
        if let Some(tab) = page.and_then(|page| self.tab_of(page)) {
            work(&tab);
        }
    }

    fn page_opened(self: &Arc<Self>, page: Page, opener: Option<PageId>) {
        if opener.is_none() && self.context.is_opening_helper() {
            let session = self.clone();
            tokio::spawn(async move {
                session.context.helper_has_opened().await;
                session.page_opened(page, opener);
            });
            return;
        }
        if page.is_helper() {
            return;
        }
        if self.is_persons_page(opener) {
            return self.adopt_persons_page(page, opener);
        }
        if opener.is_some() && self.is_full() {
            return close_in_background(page);
        }
        let tab = self.adopt(page.clone(), opener);
        self.note_arrival(&tab, &page.url(), true);
        self.with_tab(opener, |opener| tab.follow_opener(opener));
        self.keep_popup(&tab);
        let bypasses_cache = self.bypasses_cache.load(Ordering::Relaxed);
        // In a window, a person may take over at any time, and what they send is theirs.
        let has_window = self.options.headed && self.host.settings.allow_acting && !self.is_attached();
        tokio::spawn(async move {
            page.prepare_for_hangs().await;
            if has_window {
                drop(page.watch_input().await);
            }
            if bypasses_cache {
                drop(page.bypass_cache().await);
            }
        });
        if opener.is_some() && self.report(opener, Happening::Opened(tab.clone())).is_some() {
            self.with_tab(opener, |opener| {
                opener.notify(format!("opened page {} {}", tab.name, clip(&tab.page.url(), 200)))
            });
        }
    }

    fn request_started(&self, request: Arc<Request>) {
        // Unless it is routed, the proxy carries the verdict out.
        drop(self.check_borders(&request));
        let tab = request.page.and_then(|page| self.tab_of(page));
        let is_unheld = self.host.settings.allow_acting && !self.is_routing() && !request.is_navigation;
        if is_unheld && tab.as_ref().is_some_and(|tab| tab.is_governed()) && is_write(&request) {
            self.note_unheld(&request);
        }
        if let Some(mut document) = tab.as_ref().map(|tab| tab.document()) {
            document.awaited_load = request.is_page_load().then_some(request.id).or(document.awaited_load);
            document.in_flight.push_back(request.clone());
            if document.in_flight.len() > MAX_IN_FLIGHT {
                document.in_flight.pop_front();
            }
        }
        self.report(request.page, Happening::Started(request));
    }

    /// It has its answer, and with `is_over` its body too.
    fn forget_request(&self, request: &Request, is_over: bool) {
        self.with_tab(request.page, |tab| {
            let mut document = tab.document();
            document.awaited_load.take_if(|id| *id == request.id);
            document.in_flight.retain(|other| !is_over || other.id != request.id);
        });
    }

    fn request_ended(&self, request: Arc<Request>, failed: bool) {
        if failed {
            self.write_failed(&request);
        }
        self.forget_request(&request, true);
        self.reach.note_ended(request.id.0);
        self.report(request.page, Happening::Ended { request, failed });
    }

    fn route(self: &Arc<Self>, route: Route) {
        if self.context.connection_mode() != ConnectionMode::Launched {
            let tab = route.request.page.and_then(|page| self.tab_of(page)).filter(|tab| !tab.is_governed());
            // In a tab of the person's, only what the agent's input may still cause is judged.
            if tab.is_some_and(|tab| tab.document().cause.is_none() || !is_write(&route.request)) {
                return route.resume();
            }
            if route.request.url.parse().is_ok_and(|url| self.reach.check_url(&url).is_err()) {
                return route.abort();
            }
        }
        if let Some(refusal) = self.check_borders(&route.request) {
            return self.stop_at_border(route, &refusal);
        }
        // A redirect's next hop is the server's doing, and was judged with its first.
        if route.request.redirected_from.is_some() {
            return self.apply_rules(route).map_or((), Route::resume);
        }
        if is_write(&route.request) { self.admit_request(route) } else { self.release_after_writes(route) }
    }

    /// Lets a request go on, once no gate stands in its way.
    pub fn release(self: &Arc<Self>, route: Route) {
        let unanswered = self.apply_rules(route).and_then(|route| self.answer_from_recording(route));
        let unanswered = unanswered.and_then(|route| self.relay_for_recording(route));
        if let Some(route) = unanswered.and_then(|route| self.after_preflight(route)) {
            route.resume();
        }
    }

    /// An alert asks nothing, and a page with no input has nothing to lose; other dialogs wait for an answer.
    fn dialog_opened(&self, dialog: Dialog) {
        let Some(tab) = self.tab_of(dialog.page) else {
            if self.first_owner() == Owner::Agent {
                tokio::spawn(async move { dialog.dismiss().await });
            }
            return;
        };
        *tab.last_dialog.lock() = Some(dialog.clone());
        tab.document().dialogs_opened += 1;
        let is_awaited = tab.armed_for.lock().is_none_or(|kinds| kinds.contains(&dialog.kind));
        let is_armed = is_awaited && tab.armed.lock().is_some();
        // What the person's own use of a tab raises is theirs to answer, and so is whatever could lose their input.
        if !tab.is_driven()
            || tab.is_taken_over()
            || self.is_left_to_person.load(Ordering::Relaxed)
            || self.leaves_dialogs_open() && !is_armed
            || tab.owner() != Owner::Agent && dialog.kind == DialogKind::BeforeUnload && !is_armed
        {
            return drop(tab.dialog.send_replace(Some(dialog)));
        }
        let is_named = tab.armed_for.lock().is_some();
        let armed = tab.armed.lock().take_if(|_| is_awaited && (is_named || dialog.kind != DialogKind::Alert));
        let armed = armed.filter(|armed| Instant::now() < armed.until && armed.origin == tab.url().origin());
        let leaves_freely = dialog.kind == DialogKind::BeforeUnload && !tab.document().has_input;
        let outcome = match &armed {
            Some(armed) if armed.accept.is_some() => "accepted",
            Some(_) => "dismissed",
            None if leaves_freely => "passed, as nothing was entered",
            None if dialog.kind == DialogKind::Alert => "closed",
            None => return drop(tab.dialog.send_replace(Some(dialog))),
        };
        tab.notify(format!("{} was {outcome}", Tab::describe(&dialog)));
        tokio::spawn(async move {
            match armed {
                Some(Armed { accept: Some(permit), prompt_text, .. }) => {
                    dialog.accept(&permit, prompt_text.as_deref()).await
                }
                None if leaves_freely => dialog.leave().await,
                _ => dialog.dismiss().await,
            }
        });
    }
}

fn close_in_background(page: Page) {
    tokio::spawn(async move { page.close().await });
}
