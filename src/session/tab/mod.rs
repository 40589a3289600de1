//! One page, with its lock, its refs, its dialog, and what happened to it between calls.

mod document;
pub(super) mod happenings;
pub(super) mod owner;
pub(super) mod reading;
pub(super) mod turn;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::watch;
use url::Url;

pub use self::document::Document;
use self::owner::Owner;
use self::reading::Reading;
use self::turn::Turn;
use super::posting::Posting;
use crate::browser::{Dialog, Page, PageId};
use crate::error::{Code, Error, Reason, Result};
use crate::model::text::clip;
use crate::policy::Permit;
use crate::policy::walls::WallFacts;
use crate::refs::{Counters, RefTable};

const MAX_NOTICES: usize = 5;

type StopWrites = Box<dyn Fn(&Tab) + Send + Sync>;

pub struct Tab {
    pub name: String,
    pub page: Page,
    pub opener: Option<PageId>,
    /// Calls on one page queue here. The event task never takes it.
    pub lock: Arc<tokio::sync::Mutex<()>>,
    /// The confirm, prompt or beforeunload dialog that the page is waiting on.
    pub dialog: watch::Sender<Option<Dialog>>,
    pub last_dialog: Mutex<Option<Dialog>>,
    pub armed: Mutex<Option<Armed>>,
    /// The kinds of dialog that `armed` is for, if not every kind that asks something.
    pub(crate) armed_for: Mutex<Option<&'static [crate::browser::DialogKind]>>,
    document: Mutex<Document>,
    /// The document as it was before the first action on it.
    pub untouched: Mutex<Option<Arc<Reading>>>,
    /// The document that was last found to be a wall, with the response that helped to show it.
    pub wall: Mutex<Option<(String, WallFacts)>>,
    pub(super) owner: watch::Sender<Owner>,
    /// While a person has taken it over.
    pub(super) turn: watch::Sender<Option<Turn>>,
    /// A request for help that stays on the control page after its call has returned.
    pub(crate) plea: Mutex<Option<Posting>>,
    /// Of a tab on loan, whose held writes must not go when it is taken back.
    pub(super) stop_writes: std::sync::OnceLock<StopWrites>,
    /// Through the extension, a tab that is not shared does not exist for tools.
    pub(super) is_unshared: AtomicBool,
    /// How many calls are writing to it.
    pub(super) writers: watch::Sender<usize>,
    /// A person's tab is never the current one unless it was selected.
    pub(super) was_selected: AtomicBool,
    /// The address at which its storage was last asked for.
    pub(super) vaulted_at: Mutex<Option<String>>,
    pub(super) number: u32,
    pub(super) refs: Arc<Mutex<RefTable>>,
    pub(super) latest: Mutex<Option<Arc<Reading>>>,
    /// When the page was last seen to be as `latest` has it, and how often it had been touched by then.
    pub(super) confirmed: Mutex<Option<(Instant, u64)>>,
    pub(crate) seen: Mutex<crate::render::familiar::Seen>,
    /// What was slow to read, under a name for its source, for the call that reads on.
    pub(crate) kept: Mutex<Option<(String, Arc<dyn std::any::Any + Send + Sync>)>>,
    /// Reads that `since` can name, oldest first.
    pub(super) marked: Mutex<VecDeque<(u32, Arc<Reading>)>>,
    notices: Mutex<VecDeque<String>>,
}

/// An answer given ahead of the next dialog.
pub struct Armed {
    /// `None` dismisses.
    pub accept: Option<Arc<Permit>>,
    pub prompt_text: Option<String>,
    pub origin: url::Origin,
    pub until: Instant,
}

impl Tab {
    pub(crate) fn kept<T: Send + Sync + 'static>(&self, source: &str) -> Option<Arc<T>> {
        self.kept.lock().clone().filter(|(name, _)| name == source)?.1.downcast().ok()
    }

    pub(super) fn new(
        number: u32,
        suffix: &str,
        page: Page,
        opener: Option<PageId>,
        owner: Owner,
        counters: Arc<Counters>,
    ) -> Self {
        Self {
            name: format!("p{number}{suffix}"),
            page,
            opener,
            lock: Arc::default(),
            dialog: watch::Sender::new(None),
            last_dialog: Mutex::default(),
            armed: Mutex::default(),
            armed_for: Mutex::default(),
            document: Mutex::default(),
            untouched: Mutex::default(),
            wall: Mutex::default(),
            owner: watch::Sender::new(owner),
            turn: watch::Sender::new(None),
            plea: Mutex::default(),
            stop_writes: Default::default(),
            is_unshared: AtomicBool::default(),
            writers: watch::Sender::default(),
            was_selected: AtomicBool::default(),
            vaulted_at: Mutex::default(),
            number,
            refs: Arc::new(Mutex::new(RefTable::new(counters))),
            latest: Mutex::default(),
            confirmed: Mutex::default(),
            seen: Mutex::default(),
            kept: Mutex::default(),
            marked: Mutex::default(),
            notices: Mutex::default(),
        }
    }

    pub fn document(&self) -> MutexGuard<'_, Document> {
        self.document.lock()
    }

    /// Until the guard is dropped, or the document is left, the page may log a secret key by key.
    pub(crate) fn begin_secret(&self) -> Arc<()> {
        let guard = self.document().secret_typist.upgrade().unwrap_or_default();
        self.document().secret_typist = Arc::downgrade(&guard);
        guard
    }

    pub(super) fn is_taking_secret(&self) -> bool {
        self.document().secret_typist.strong_count() > 0
    }

    /// Until the guard is dropped, a new document is the agent's own choice, and no consequence of its input.
    pub fn begin_leaving(&self) -> Arc<()> {
        let guard = Arc::default();
        self.document().is_being_left = Arc::downgrade(&guard);
        guard
    }

    pub(super) fn is_being_left(&self) -> bool {
        self.document().is_being_left.strong_count() > 0
    }

    pub fn url(&self) -> Url {
        Url::parse(&self.page.url()).unwrap_or_else(|_| Url::parse("about:blank").expect("a valid URL"))
    }

    /// Empty for a page that does not answer at once.
    pub async fn title(&self) -> String {
        self.unless_dialog(self.page.title()).await.unwrap_or_default()
    }

    /// The page as it was last read.
    pub fn latest_reading(&self) -> Option<Arc<Reading>> {
        self.latest.lock().clone()
    }

    /// For a change that the page cannot notice, such as another colour scheme: the next read walks it again.
    pub fn forget_reading(&self) {
        self.latest.lock().take();
    }

    /// Leaves a line of page text for this tab's next result.
    pub fn notify(&self, notice: String) {
        let mut notices = self.notices.lock();
        if notices.back() != Some(&notice) {
            notices.push_back(notice);
        }
        if notices.len() > MAX_NOTICES {
            notices.pop_front();
        }
    }

    pub fn notices(&self) -> Vec<String> {
        self.notices.lock().iter().cloned().collect()
    }

    pub fn take_notices(&self) -> Vec<String> {
        self.notices.lock().drain(..).collect()
    }

    pub fn open_dialog(&self) -> Option<Dialog> {
        self.dialog.borrow().clone()
    }

    /// A page answers nothing while its dialog is open, so work on it gives way as soon as one opens.
    pub async fn unless_dialog<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut dialog = self.dialog.subscribe();
        let opened = async { dialog.wait_for(Option::is_some).await.ok().and_then(|open| open.clone()) };
        tokio::select! {
            biased;
            Some(dialog) = opened => Err(Self::blocked_by(&dialog)),
            outcome = work => outcome,
        }
    }

    pub fn blocked_by(dialog: &Dialog) -> Error {
        Error::new(Code::ModalBlocked, "The page is waiting for an answer to its dialog.")
            .because(Reason::Dialog)
            .hint(r#"handle_dialog(action="dismiss")"#)
            .page_text(Self::describe(dialog))
    }

    /// `action` is in the server's own words.
    pub fn not_yours(name: &str, action: &str, owner: Owner) -> Error {
        let (whose, hint) = match owner {
            Owner::OtherClient => {
                ("another client's, and cannot be handed over", r#"manage_tabs(action="open")"#.to_owned())
            }
            _ => (
                "the person's",
                format!(r#"manage_tabs(action="request", page="{name}", reason="…") or manage_tabs(action="open")"#),
            ),
        };
        Error::new(Code::ReadOnlyMode, format!("Tab {name} is {whose}. It can be read, but {action} is refused."))
            .because(Reason::UserTabReadOnly)
            .hint(hint)
    }

    pub fn describe(dialog: &Dialog) -> String {
        format!("{} dialog {:?}", format!("{:?}", dialog.kind).to_lowercase(), clip(&dialog.message, 300))
    }

    pub fn requests_under_way(&self) -> Vec<Arc<crate::browser::Request>> {
        self.document().in_flight.iter().cloned().collect()
    }
}
