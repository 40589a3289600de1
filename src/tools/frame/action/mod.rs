//! An action in progress: runs input while watching the page, and waits until the page has answered.

mod report;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures::FutureExt;
use tokio::time::Instant;

use super::Call;
use super::net::Net;
use super::walls::Loads;
use crate::browser::{Download, FileChooser, LoadState, Loss, Pulse, Request, RequestId, Response};
use crate::error::{Code, Error, Reason, Result};
use crate::policy::{APPROVAL_LIFE, Permit, Spend};
use crate::session::{Ending, Happening, Reading, Session, Tab, Watch};

/// A request that takes longer is taken for a long poll, or reported as still loading.
const MAX_REQUEST_WAIT: Duration = Duration::from_secs(4);
const MAX_SMALL_BODY_WAIT: Duration = Duration::from_millis(300);
const SMALL_BODY_BYTES: usize = 16 << 10;
const MAX_NAVIGATION_WAIT: Duration = Duration::from_secs(20);
/// After the document is parsed, for its pictures, frames and data.
const MAX_LOAD_WAIT: Duration = Duration::from_millis(1500);
/// For a write or a window that the page asked for, but that the browser may have refused by itself.
const MAX_DEPARTURE_WAIT: Duration = Duration::from_secs(3);
const MAX_SETTLE: Duration = Duration::from_secs(5);
/// A page that never stops changing is read after this many frames without other work.
const MAX_RESTLESS_ROUNDS: u32 = 3;
const PULSE_INTERVAL: Duration = Duration::from_millis(8);

pub struct Action {
    pub call: Call,
    pub session: Arc<Session>,
    pub tab: Arc<Tab>,
    pub downloads: Vec<Arc<Download>>,
    pub chooser: Option<Arc<FileChooser>>,
    /// `None` for a navigation or a scroll, whose writes are the page's own doing.
    pub(super) net: Option<Net>,
    before: Option<Arc<Reading>>,
    watch: Watch,
    awaited: HashMap<RequestId, (Arc<Request>, Instant)>,
    /// When the small responses to fetches came. One whose body the page never reads may never be reported as ended.
    answered: HashMap<RequestId, Instant>,
    /// Addresses that were being polled before the action began.
    polled: Vec<String>,
    opened: Vec<Arc<Tab>>,
    navigated: bool,
    /// Input went to the page, and its consequences have not been waited for.
    unsettled: bool,
    status: Option<u16>,
    loads: Loads,
    failed_navigation: Option<String>,
}

impl Action {
    /// Watches a page without holding its writes.
    pub fn observe(call: &Call, before: Option<Arc<Reading>>) -> Self {
        Self::new(call, before, None)
    }

    /// For a reload or a move in history, which can send a form again. The page's other writes are its own.
    pub fn revisit(call: &Call) -> Self {
        Self::new(call, None, Some(Net::for_resubmission()))
    }

    /// Spends from the budget and spreads the net. `before` is what the delta is taken against.
    pub async fn begin(call: &Call, before: Option<Arc<Reading>>, permit: Arc<Permit>) -> Result<Self> {
        if let Some(before) = &before {
            call.check_for_loop(before.digest())?;
            call.tab().untouched.lock().get_or_insert_with(|| before.clone());
        }
        call.spend(Spend::Action)?;
        call.tab().interrupted.lock().take();
        Self::resume(call, before, permit).await
    }

    /// Spreads the net for the rest of an action that a dialog interrupted.
    pub async fn resume(call: &Call, before: Option<Arc<Reading>>, permit: Arc<Permit>) -> Result<Self> {
        // A page with an open dialog cannot be told to start routing.
        if call.tab().open_dialog().is_none() {
            call.session().ensure_routing().await?;
        }
        call.tab().has_input.store(true, Ordering::Relaxed);
        let net = Net::new(permit, before.as_ref().map(|before| before.snapshot.secrets.clone()).unwrap_or_default());
        let mut action = Self::new(call, before, Some(net));
        let interrupted = call.tab().interrupted.lock().take().filter(|(_, at)| at.elapsed() < APPROVAL_LIFE);
        interrupted.into_iter().flat_map(|(permits, _)| permits).for_each(|permit| action.extend(permit, &[]));
        Ok(action)
    }

    fn new(call: &Call, before: Option<Arc<Reading>>, net: Option<Net>) -> Self {
        let (session, tab) = (call.session(), call.tab());
        Self {
            call: call.clone(),
            watch: session.watch(&tab, net.is_some()),
            polled: tab.requests_under_way().iter().map(|request| without_query(&request.url).to_owned()).collect(),
            session,
            tab,
            downloads: Vec::new(),
            chooser: None,
            net,
            before,
            awaited: HashMap::new(),
            answered: HashMap::new(),
            opened: Vec::new(),
            navigated: false,
            unsettled: false,
            status: None,
            loads: Loads::default(),
            failed_navigation: None,
        }
    }

    /// Runs work on the page, deciding held requests meanwhile. `None` if a dialog opened or the page closed first.
    pub async fn run<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        self.drive(work, false).await
    }

    /// Like [`Self::run`], and also `None` once a navigation begins, since the page may not answer until that ends.
    pub async fn unless_leaving<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        self.drive(work, true).await
    }

    async fn drive<T>(&mut self, work: impl Future<Output = Result<T>>, gives_way: bool) -> Result<Option<T>> {
        let tab = self.tab.clone();
        let mut work = std::pin::pin!(tab.unless_dialog(work));
        self.unsettled = true;
        loop {
            if gives_way && self.is_waiting_for(is_page_load) {
                return Ok(None);
            }
            tokio::select! {
                biased;
                happening = self.watch.next() => self.note(happening).await,
                outcome = &mut work => return match outcome {
                    Err(error) if error.is(Reason::Dialog) || Loss::of(&error) == Some(Loss::PageClosed) => Ok(None),
                    Err(error) if gives_way && error.is(Reason::Navigated) => Ok(None),
                    outcome => outcome.map(Some),
                },
            }
        }
    }

    async fn note(&mut self, happening: Happening) {
        match happening {
            Happening::Held(route) => {
                let id = route.request.id;
                if let Some(net) = &mut self.net {
                    net.decide(&self.call, route).await;
                }
                // The time that a person took is not the server's.
                self.awaited.entry(id).and_modify(|(_, since)| *since = Instant::now());
            }
            Happening::Started(request) if self.is_awaited(&request) => {
                drop(self.awaited.insert(request.id, (request, Instant::now())))
            }
            Happening::Started(_) => {}
            Happening::Answered(response) => {
                if is_page_load(&response.request) {
                    self.status = Some(response.status);
                    self.loads.note(&response);
                }
                if response.headers.get("content-type").is_some_and(|kind| kind.contains("event-stream")) {
                    self.awaited.remove(&response.request.id);
                } else if is_whole_at_once(&response) {
                    self.answered.insert(response.request.id, Instant::now());
                }
                self.net.iter_mut().for_each(|net| net.answered(response.request.id, Some(response.status)));
            }
            Happening::Ended { request, failed } => {
                self.awaited.remove(&request.id);
                if failed {
                    self.net.iter_mut().for_each(|net| net.answered(request.id, None));
                    self.failed_navigation =
                        is_page_load(&request).then(|| request.url.clone()).or(self.failed_navigation.take());
                }
            }
            Happening::Navigated { new_document } => {
                self.navigated |= new_document;
                self.awaited.retain(|_, _| !new_document);
            }
            Happening::Opened(tab) => self.opened.push(tab),
            Happening::Download(download) => self.downloads.push(download),
            Happening::FileChooser(chooser) => self.chooser = Some(chooser),
        }
    }

    fn is_awaited(&self, request: &Request) -> bool {
        let site = |url: &str| {
            url::Url::parse(url).ok()?.host_str().map(|host| psl::domain_str(host).unwrap_or(host).to_owned())
        };
        let draws = matches!(request.resource_type.as_str(), "fetch" | "xhr" | "script" | "stylesheet" | "document");
        let is_poll = request.method == "GET" && self.polled.iter().any(|url| url == without_query(&request.url));
        // Advertisements keep other sites' frames and scripts busy for ever.
        let is_relevant = || {
            self.net.is_some() && matches!(request.resource_type.as_str(), "fetch" | "xhr")
                || site(&request.url) == site(&self.tab.page.url())
        };
        is_page_load(request) || draws && !is_poll && is_relevant()
    }

    fn is_waiting_for(&self, test: impl Fn(&Request) -> bool) -> bool {
        // What a page fetches as it loads may be its first long poll.
        let for_data = if self.navigated { MAX_LOAD_WAIT } else { MAX_REQUEST_WAIT };
        let limit = |request: &Request| if is_page_load(request) { MAX_NAVIGATION_WAIT } else { for_data };
        self.unfinished().any(|(request, since)| test(request) && since.elapsed() < limit(request))
    }

    fn unfinished(&self) -> impl Iterator<Item = &(Arc<Request>, Instant)> {
        let has_come = |id| self.answered.get(&id).is_some_and(|at| at.elapsed() > MAX_SMALL_BODY_WAIT);
        self.awaited.values().filter(move |(request, _)| !has_come(request.id))
    }

    /// Waits until the requests, timers and animations that the action started are over, and the DOM rests for a frame.
    pub async fn settle(&mut self) -> Result<()> {
        let outcome = if self.unsettled { self.wait_for_rest().await } else { Ok(()) };
        self.unsettled = false;
        outcome
    }

    async fn wait_for_rest(&mut self) -> Result<()> {
        let page = self.tab.page.clone();
        let mut since = Instant::now();
        let mut resting: Option<(Pulse, Instant)> = None;
        let mut restless_rounds = 0;
        loop {
            if self.is_waiting_for(is_page_load) {
                since = Instant::now();
            } else if self.awaited.values().any(|(request, _)| is_page_load(request)) {
                return Err(Error::new(
                    Code::Timeout,
                    "The action began a navigation that the server has not answered.",
                )
                .hint(r#"navigate(action="stop")"#));
            } else {
                let asked_before = self.net.as_ref().map(Net::decisions);
                let pulse =
                    self.unless_leaving(page.pulse()).await?.unwrap_or(Pulse { loading: true, ..Pulse::default() });
                if asked_before != self.net.as_ref().map(Net::decisions) {
                    since = Instant::now();
                }
                let awaits_load =
                    self.navigated && !page.has_reached(LoadState::Load) && since.elapsed() < MAX_LOAD_WAIT;
                let is_announced = |net: &Net| {
                    pulse.writes > net.held || pulse.windows > self.opened.len() + self.downloads.len() + net.held
                };
                let awaits_departure =
                    self.net.as_ref().is_some_and(is_announced) && since.elapsed() < MAX_DEPARTURE_WAIT;
                let busy = pulse.loading
                    || awaits_departure
                    || pulse.timers > 0
                    || pulse.animating
                    || awaits_load
                    || self.is_waiting_for(|_| true);
                match &resting {
                    _ if since.elapsed() > MAX_SETTLE => return Ok(()),
                    _ if busy => resting = None,
                    // A first frame of a large page takes long, and shows nothing that its load did not.
                    None if self.navigated && page.has_reached(LoadState::Load) => return self.drain().await,
                    // A tab in the background draws no frames.
                    Some((last, at))
                        if last.frames == pulse.frames
                            && at.elapsed() < Duration::from_millis(if pulse.hidden { 20 } else { 150 }) => {}
                    Some((last, _)) if last.mutations == pulse.mutations || restless_rounds == MAX_RESTLESS_ROUNDS => {
                        return self.drain().await;
                    }
                    _ => {
                        restless_rounds += u32::from(resting.is_some());
                        resting = Some((pulse, Instant::now()));
                    }
                }
            }
            if self.run(tokio::time::sleep(PULSE_INTERVAL).map(Ok)).await?.is_none() || page.loss().is_some() {
                return Ok(());
            }
        }
    }

    /// Whether the page has gone to another document since the action began.
    pub fn has_navigated(&self) -> bool {
        self.navigated
    }

    pub async fn drain(&mut self) -> Result<()> {
        while let Some(happening) = self.watch.waiting() {
            self.note(happening).await;
        }
        Ok(())
    }

    /// Fails if the net refused a request, so that later steps do not run.
    pub fn check(&mut self) -> Result<()> {
        self.net.as_mut().and_then(Net::take_refusal).map_or(Ok(()), Err)
    }

    /// Why the proxy refused or failed the page's last load, redirects included, if it did.
    pub fn load_failure(&self) -> Option<Error> {
        let url = self.failed_navigation.as_ref()?;
        Some(self.session.failure_for(&url.parse().ok()?).or_else(|| self.loads.bare_wall())?.page_text(url))
    }
}

impl Drop for Action {
    fn drop(&mut self) {
        let Some(net) = self.net.take() else { return };
        if self.tab.open_dialog().is_some() {
            *self.tab.interrupted.lock() = Some((net.policy.permits.clone(), std::time::Instant::now()));
        }
        // A call that is cancelled after its click must not let the click's writes through.
        let ending = match (self.unsettled, self.navigated) {
            (true, _) => Ending::Cancelled,
            (false, true) => Ending::Navigated,
            (false, false) => Ending::Settled,
        };
        self.session.end_action(&self.tab, &mut self.watch, net.policy, ending);
    }
}

fn is_page_load(request: &Request) -> bool {
    request.is_navigation && request.is_main_frame
}

fn is_whole_at_once(response: &Response) -> bool {
    let length = response.headers.get("content-length").and_then(|length| length.parse::<usize>().ok());
    response.request.resource_type == "fetch"
        && (response.status == 204 || length.is_some_and(|it| it <= SMALL_BODY_BYTES))
}

fn without_query(url: &str) -> &str {
    url.split('?').next().unwrap_or(url)
}
