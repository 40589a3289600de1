//! Watches a page while an action runs: its requests, its held writes, and what it opens.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::Instant;

use super::polls::Polls;
use super::walls::Loads;
use super::write_review::WriteReview;
use crate::browser::{Download, FileChooser, Loss, Request, RequestId, Response, Verdict};
use crate::error::{Error, Reason, Result};
use crate::interaction::Actor;
use crate::policy::{APPROVAL_LIFE, Permit, Spend};
use crate::session::{Ending, Happening, Reading, Tab, Watch, WritePolicy};

/// A request that takes longer is taken for a long poll, or reported as still loading.
const MAX_REQUEST_WAIT: Duration = Duration::from_secs(4);
const MAX_SMALL_BODY_WAIT: Duration = Duration::from_millis(300);
const SMALL_BODY_BYTES: usize = 16 << 10;
const MAX_NAVIGATION_WAIT: Duration = Duration::from_secs(20);
/// After the document is parsed, for its pictures, frames and data.
pub(in crate::interaction) const MAX_LOAD_WAIT: Duration = Duration::from_millis(1500);
pub struct Observation {
    pub(in crate::interaction) actor: Actor,
    pub(in crate::interaction) downloads: Vec<Arc<Download>>,
    pub(in crate::interaction) chooser: Option<Arc<FileChooser>>,
    /// `None` for a navigation or a scroll, whose writes are the page's own doing.
    pub(in crate::interaction) review: Option<WriteReview>,
    /// What the delta is taken against.
    pub(in crate::interaction) before: Option<Arc<Reading>>,
    watch: Watch,
    pub(in crate::interaction) awaited: HashMap<RequestId, (Arc<Request>, Instant)>,
    /// When the small responses to fetches came. One whose body the page never reads may never be reported as ended.
    answered: HashMap<RequestId, Instant>,
    pub(in crate::interaction) polls: Polls,
    /// A socket's answer was still coming when the wait for it ended.
    pub(in crate::interaction) is_streaming: bool,
    pub(in crate::interaction) opened: Vec<Arc<Tab>>,
    pub(in crate::interaction) navigated: bool,
    /// Input went to the page, and its consequences have not been waited for.
    pub(in crate::interaction) unsettled: bool,
    pub(in crate::interaction) status: Option<u16>,
    pub(in crate::interaction) loads: Loads,
    pub(in crate::interaction) began: std::time::Instant,
    failed_navigation: Option<String>,
    /// How many problems the session had seen when it began.
    pub(in crate::interaction) problems_before: u64,
}

impl Observation {
    /// Watches a page without holding its writes.
    pub fn passive(actor: &Actor, before: Option<Arc<Reading>>) -> Self {
        Self::new(actor, before, None)
    }

    /// For a reload or a move in history, which can send a form again. The page's other writes are its own.
    pub fn of_history(actor: &Actor) -> Self {
        Self::new(actor, None, Some(WriteReview::new(WritePolicy { only_page_loads: true, ..WritePolicy::default() })))
    }

    /// Checks for a loop, spends from the budget, and holds the page's writes.
    pub async fn begin(actor: &Actor, before: Arc<Reading>) -> Result<Self> {
        actor.check_for_loop(before.digest())?;
        actor.tab.untouched.lock().get_or_insert_with(|| before.clone());
        actor.spend(Spend::Action)?;
        actor.tab.interrupted.lock().take();
        Self::resume(actor, Some(before)).await
    }

    /// Holds the page's writes, under the permits of the action that a dialog interrupted if there is one.
    pub async fn resume(actor: &Actor, before: Option<Arc<Reading>>) -> Result<Self> {
        // A page with an open dialog cannot be told to start routing.
        if actor.tab.open_dialog().is_none() {
            actor.session.ensure_routing().await?;
        }
        actor.tab.has_input.store(true, Ordering::Relaxed);
        let interrupted = actor.tab.interrupted.lock().take().filter(|(_, at)| at.elapsed() < APPROVAL_LIFE);
        let policy = WritePolicy {
            permits: interrupted.map(|(permits, _)| permits).unwrap_or_default(),
            secrets: before.as_ref().map(|before| before.snapshot.secrets.clone()).unwrap_or_default(),
            ..WritePolicy::default()
        };
        Ok(Self::new(actor, before, Some(WriteReview::new(policy))))
    }

    /// Lets the writes go that a permit covers.
    pub fn allowing(mut self, permit: &Arc<Permit>) -> Self {
        self.review.iter_mut().for_each(|review| review.allow(permit.clone(), &[]));
        self
    }

    fn new(actor: &Actor, before: Option<Arc<Reading>>, review: Option<WriteReview>) -> Self {
        let under_way = actor.tab.requests_under_way();
        Self {
            actor: actor.clone(),
            watch: actor.session.watch(&actor.tab, review.is_some()),
            polls: Polls::new(under_way.iter().map(Arc::as_ref)),
            is_streaming: false,
            downloads: Vec::new(),
            chooser: None,
            review,
            before,
            awaited: HashMap::new(),
            answered: HashMap::new(),
            opened: Vec::new(),
            navigated: false,
            unsettled: false,
            status: None,
            loads: Loads::default(),
            began: std::time::Instant::now(),
            failed_navigation: None,
            problems_before: actor.session.problems.lock().count,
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
        let tab = self.actor.tab.clone();
        let mut work = std::pin::pin!(tab.unless_dialog(work));
        self.unsettled = true;
        loop {
            if gives_way && self.is_waiting_for(Request::is_page_load) {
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
                if let Some(review) = &mut self.review {
                    review.decide(&self.actor, route).await;
                }
                // The time that a person took is not the server's.
                self.awaited.entry(id).and_modify(|(_, since)| *since = Instant::now());
            }
            Happening::Started(request) if self.is_awaited(&request) => {
                drop(self.awaited.insert(request.id, (request, Instant::now())))
            }
            Happening::Started(_) => {}
            Happening::Answered(response) => {
                if response.request.is_page_load() {
                    self.status = Some(response.status);
                    self.loads.note(&response);
                }
                if response.headers.get("content-type").is_some_and(|kind| kind.contains("event-stream")) {
                    self.awaited.remove(&response.request.id);
                } else if is_whole_at_once(&response) {
                    self.answered.insert(response.request.id, Instant::now());
                }
                self.review.iter_mut().for_each(|review| review.answered(response.request.id, Some(response.status)));
            }
            Happening::Ended { request, failed } => {
                self.awaited.remove(&request.id);
                if failed {
                    self.review.iter_mut().for_each(|review| review.answered(request.id, None));
                    self.failed_navigation =
                        request.is_page_load().then(|| request.url.clone()).or(self.failed_navigation.take());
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

    pub(in crate::interaction) fn is_awaited(&self, request: &Request) -> bool {
        let site = |url: &str| {
            url::Url::parse(url).ok()?.host_str().map(|host| psl::domain_str(host).unwrap_or(host).to_owned())
        };
        let draws = matches!(request.resource_type.as_str(), "fetch" | "xhr" | "script" | "stylesheet" | "document");
        // Advertisements keep other sites' frames and scripts busy for ever.
        let is_relevant = || {
            self.review.is_some() && matches!(request.resource_type.as_str(), "fetch" | "xhr")
                || site(&request.url) == site(&self.actor.tab.page.url())
                || request.url.parse().is_ok_and(|url| self.actor.settings().enters_frame(&url))
        };
        request.is_page_load() || draws && is_relevant()
    }

    pub(in crate::interaction) fn is_waiting_for(&self, test: impl Fn(&Request) -> bool) -> bool {
        // What a page fetches as it loads may be its first long poll.
        let for_data = if self.navigated { MAX_LOAD_WAIT } else { MAX_REQUEST_WAIT };
        let limit = |request: &Request| if request.is_page_load() { MAX_NAVIGATION_WAIT } else { for_data };
        self.unfinished().any(|(request, since)| test(request) && since.elapsed() < limit(request))
    }

    pub(in crate::interaction) fn unfinished(&self) -> impl Iterator<Item = &(Arc<Request>, Instant)> {
        let has_come = |id| self.answered.get(&id).is_some_and(|at| at.elapsed() > MAX_SMALL_BODY_WAIT);
        self.awaited
            .values()
            .filter(move |(request, since)| !has_come(request.id) && !self.polls.includes(request, *since))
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

    /// Fails if a write was refused, so that later steps do not run.
    pub fn check(&mut self) -> Result<()> {
        self.review.as_mut().and_then(|review| review.take_refusal(&self.actor)).map_or(Ok(()), Err)
    }

    /// Why the proxy refused or failed the page's last load, redirects included, if it did.
    pub fn load_failure(&self) -> Option<Error> {
        let url = self.failed_navigation.as_ref()?;
        Some(self.actor.session.failure_for(&url.parse().ok()?).or_else(|| self.loads.bare_wall())?.page_text(url))
    }
}

impl Drop for Observation {
    fn drop(&mut self) {
        let Some(review) = self.review.take() else { return };
        if review.has_channels && self.unsettled {
            let page = self.actor.page().clone();
            tokio::spawn(async move { page.judge_messages(Verdict::Drop).await });
        }
        if self.actor.tab.open_dialog().is_some() {
            *self.actor.tab.interrupted.lock() = Some((review.policy.permits.clone(), std::time::Instant::now()));
        }
        // A call that is cancelled after its click must not let the click's writes through.
        let ending = match (self.unsettled, self.navigated) {
            (true, _) => Ending::Cancelled,
            (false, true) => Ending::Navigated,
            (false, false) => Ending::Settled,
        };
        self.actor.session.end_action(&self.actor.tab, &mut self.watch, review.policy, ending);
    }
}

fn is_whole_at_once(response: &Response) -> bool {
    let length = response.headers.get("content-length").and_then(|length| length.parse::<usize>().ok());
    response.request.resource_type == "fetch"
        && (response.status == 204 || length.is_some_and(|it| it <= SMALL_BODY_BYTES))
}
