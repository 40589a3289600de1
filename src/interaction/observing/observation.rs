//! Watches a page while an action runs: its requests, its held writes, and what it opens.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::polls::Polls;
use super::walls::Loads;
use crate::browser::{Download, FileChooser, Loss, Request, RequestId, Response};
use crate::error::{Error, Reason, Result};
use crate::interaction::Actor;
use crate::policy::Spend;
use crate::session::{Happening, Reading, Tab, Watch};

/// A request that takes longer is taken for a long poll, or reported as still loading.
const MAX_REQUEST_WAIT: Duration = Duration::from_secs(4);
const MAX_SMALL_BODY_WAIT: Duration = Duration::from_millis(300);
const SMALL_BODY_BYTES: usize = 16 << 10;
const MAX_NAVIGATION_WAIT: Duration = Duration::from_secs(30);
/// Typing that takes this long may be waiting for one of its own writes.
const MAX_TYPING_STALL: Duration = Duration::from_secs(3);
/// After the document is parsed, for its pictures, frames and data.
pub(in crate::interaction) const MAX_LOAD_WAIT: Duration = Duration::from_millis(1500);
pub struct Observation {
    pub(in crate::interaction) actor: Actor,
    pub(in crate::interaction) downloads: Vec<Arc<Download>>,
    pub(in crate::interaction) chooser: Option<Arc<FileChooser>>,
    /// False for a navigation or a scroll, which gives the page no input.
    pub(in crate::interaction) gives_input: bool,
    /// Its writes are asked about once the value is whole.
    pub(in crate::interaction) is_typing: bool,
    waiting_writes: tokio::sync::watch::Receiver<()>,
    /// How often a person has been asked, whose time is not the page's.
    pub(in crate::interaction) questions: usize,
    refusal: Option<Error>,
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
    /// How often the DOM had changed when it was last seen to rest.
    pub(super) mutations_at_rest: Option<u64>,
    pub(in crate::interaction) status: Option<u16>,
    pub(in crate::interaction) loads: Loads,
    pub(in crate::interaction) began: std::time::Instant,
    failed_navigation: Option<String>,
    /// How many problems the session had seen when it began.
    pub(in crate::interaction) problems_before: u64,
}

impl Observation {
    /// Watches a page without giving it input.
    pub fn passive(actor: &Actor, before: Option<Arc<Reading>>) -> Self {
        Self::new(actor, before, false)
    }

    /// Checks for a loop, spends from the budget, and takes the page's writes for this call's from now on.
    pub async fn begin(actor: &Actor, before: Arc<Reading>) -> Result<Self> {
        actor.check_for_loop((before.digest(), before.snapshot.pictures, actor.tab.document().last_write.clone()))?;
        actor.tab.untouched.lock().get_or_insert_with(|| before.clone());
        actor.spend(Spend::Action)?;
        Self::resume(actor, Some(before)).await
    }

    /// Like [`Self::begin`], for work that is not checked for loops, or that goes on with an earlier action.
    pub async fn resume(actor: &Actor, before: Option<Arc<Reading>>) -> Result<Self> {
        // A page with an open dialog cannot be told to start routing.
        if actor.tab.open_dialog().is_none() {
            actor.session.ensure_routing().await?;
        }
        actor.session.give_input(&actor.tab, actor.cause());
        let mut document = actor.tab.document();
        document.has_input = true;
        before.iter().for_each(|before| document.note_secrets(&before.snapshot.secrets));
        drop(document);
        Ok(Self::new(actor, before, true))
    }

    fn new(actor: &Actor, before: Option<Arc<Reading>>, gives_input: bool) -> Self {
        let under_way = actor.tab.requests_under_way();
        let mut waiting_writes = actor.session.watch_writes();
        waiting_writes.mark_changed();
        Self {
            actor: actor.clone(),
            watch: actor.session.watch(&actor.tab),
            waiting_writes,
            is_typing: false,
            questions: 0,
            refusal: None,
            polls: Polls::new(under_way.iter().map(Arc::as_ref)),
            is_streaming: false,
            downloads: Vec::new(),
            chooser: None,
            gives_input,
            before,
            awaited: HashMap::new(),
            answered: HashMap::new(),
            opened: Vec::new(),
            navigated: false,
            unsettled: false,
            mutations_at_rest: None,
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
        let mut stalls = std::pin::pin!(tokio::time::sleep(MAX_TYPING_STALL));
        loop {
            if gives_way && self.is_waiting_for(Request::is_page_load) {
                return Ok(None);
            }
            tokio::select! {
                biased;
                Some(happening) = self.watch.next() => {
                    self.note(happening);
                    if self.is_typing {
                        self.decide_writes().await;
                    }
                }
                Ok(()) = self.waiting_writes.changed() => self.decide_writes().await,
                () = &mut stalls, if self.is_typing => {
                    self.is_typing = false;
                    self.decide_writes().await;
                }
                outcome = &mut work => return match outcome {
                    Err(error) if error.is(Reason::Dialog) || Loss::of(&error) == Some(Loss::PageClosed) => Ok(None),
                    Err(error) if gives_way && error.is(Reason::Navigated) => Ok(None),
                    outcome => outcome.map(Some),
                },
            }
        }
    }

    pub(in crate::interaction) async fn decide_writes(&mut self) {
        let (waiting, holds_up_page) = self.actor.session.waiting_writes(&self.actor.tab, self.actor.cause());
        if waiting == 0 || self.is_typing && !holds_up_page {
            return;
        }
        let decision = self.actor.decide_writes().await;
        self.refusal = self.refusal.take().or(decision.err());
        self.questions += 1;
        // The time that a person took is not the server's.
        self.awaited.values_mut().for_each(|(_, since)| *since = Instant::now());
        self.waiting_writes.mark_unchanged();
    }

    fn note(&mut self, happening: Happening) {
        match happening {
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
            }
            Happening::Ended { request, failed } => {
                self.awaited.remove(&request.id);
                if failed {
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
            self.gives_input && matches!(request.resource_type.as_str(), "fetch" | "xhr")
                || site(&request.url) == site(&self.actor.tab.page.url())
                || request.url.parse().is_ok_and(|url| self.actor.settings().enters_frame(&url))
        };
        request.is_page_load() || draws && is_relevant()
    }

    pub(in crate::interaction) fn is_waiting_for(&self, test: impl Fn(&Request) -> bool) -> bool {
        // What a page fetches as it loads may be its first long poll.
        let for_data = if self.navigated { MAX_LOAD_WAIT } else { MAX_REQUEST_WAIT };
        let for_page = self
            .actor
            .cause()
            .progress()
            .timeout
            .or(self.actor.settings().timeout_navigation)
            .unwrap_or(MAX_NAVIGATION_WAIT);
        let limit = |request: &Request| if request.is_page_load() { for_page } else { for_data };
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
            self.note(happening);
        }
        self.decide_writes().await;
        Ok(())
    }

    /// Fails if a write was refused, so that later steps do not run.
    pub fn check(&mut self) -> Result<()> {
        self.refusal.take().map_or(Ok(()), Err)
    }

    /// Why the proxy refused or failed the page's last load, redirects included, if it did.
    pub fn load_failure(&self) -> Option<Error> {
        let url = self.failed_navigation.as_ref()?;
        Some(self.actor.session.failure_for(&url.parse().ok()?).or_else(|| self.loads.bare_wall())?.page_text(url))
    }
}

impl Drop for Observation {
    fn drop(&mut self) {
        // A call that is cancelled after its click must not let the click's writes through.
        if self.gives_input && self.unsettled && self.actor.tab.open_dialog().is_none() {
            self.actor.session.refuse_action(&self.actor.tab, self.actor.cause(), false);
        }
    }
}

fn is_whole_at_once(response: &Response) -> bool {
    let length = response.headers.get("content-length").and_then(|length| length.parse::<usize>().ok());
    response.request.resource_type == "fetch"
        && (response.status == 204 || length.is_some_and(|it| it <= SMALL_BODY_BYTES))
}
