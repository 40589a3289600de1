//! One MCP client's sessions, and how its `page` and `session` arguments find them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use parking_lot::Mutex;

use super::host::Host;
use super::session::{Session, SessionOptions};
use super::state::trail::Trail;
use super::tab::Tab;
use crate::browser::Loss;
use crate::error::{Code, Error, Result};
use crate::policy::{Consent, Exposure};

const FIRST_CALL: &str = r#"navigate(url="https://example.com")"#;

pub struct Client {
    pub(crate) host: Arc<Host>,
    pub(crate) browsers: crate::browser::ClientsBrowsers,
    /// Of the shell's session that it serves.
    pub(crate) name: std::sync::OnceLock<String>,
    /// The folder that it works in, once it was asked for its roots.
    pub(crate) root: tokio::sync::OnceCell<Option<std::path::PathBuf>>,
    label: std::sync::OnceLock<String>,
    pub(crate) consent: Arc<Consent>,
    pub(crate) trail: Trail,
    /// The call that `resume` would make again.
    pub(crate) held: Mutex<Option<HeldCall>>,
    pub(super) aliases: Mutex<super::state::aliases::Aliases>,
    /// The current one is last.
    sessions: Mutex<Vec<Arc<Session>>>,
    /// Held while a first session or tab opens, so that calls that arrive together share it.
    opening: tokio::sync::Mutex<()>,
    sessions_opened: AtomicU32,
    pub(super) pages_opened: Arc<AtomicU32>,
    /// Ends each of its page and session handles.
    pub(super) handle_suffix: String,
    pub(super) spares_persons_tabs: Arc<AtomicBool>,
}

/// A call that was stopped because nobody answered its question, or a script that was paused.
pub struct HeldCall {
    pub tool: String,
    pub arguments: serde_json::Map<String, serde_json::Value>,
    /// Its page's name, and the address that the page had then.
    pub page: Option<(String, String)>,
    /// A script that goes on where it was paused, instead of being called again.
    pub script: Option<Box<dyn std::any::Any + Send>>,
}

impl Client {
    pub fn new(host: Arc<Host>) -> Arc<Self> {
        Self::sharing(host, Arc::default())
    }

    /// A client whose model may also have read what others have.
    pub(crate) fn sharing(host: Arc<Host>, exposure: Arc<Exposure>) -> Arc<Self> {
        Self::with_suffix(host, String::new(), exposure)
    }

    /// A client that is known only by its handles, which all end in a secret tag.
    pub(crate) fn tagged(host: Arc<Host>, tag: &str) -> Arc<Self> {
        Self::with_suffix(host, format!("-{tag}"), Arc::default())
    }

    pub(crate) fn is_tagged(&self) -> bool {
        !self.handle_suffix.is_empty()
    }

    /// What the control page calls it. It is numbered when it is first needed, since some clients last for one request.
    pub(crate) fn label(&self) -> &str {
        self.label.get_or_init(|| {
            let stage = &self.host.stage;
            let numbered = || format!("agent {}", stage.clients_seen.fetch_add(1, Ordering::Relaxed) + 1);
            let label = self.name.get().cloned().unwrap_or_else(numbered);
            let mut clients = stage.clients.lock();
            clients.retain(|(_, consent)| consent.strong_count() > 0);
            clients.push((label.clone(), Arc::downgrade(&self.consent)));
            label
        })
    }

    /// Narrows USER_TABS to read-only, for good.
    pub(crate) fn spare_persons_tabs(&self) {
        self.spares_persons_tabs.store(true, Ordering::Relaxed);
    }

    /// Closes what a client that has gone left open.
    pub async fn leave(&self) {
        let _opening = self.opening.lock().await;
        for session in self.sessions() {
            self.close_session(&session).await.ok();
        }
    }

    fn with_suffix(host: Arc<Host>, handle_suffix: String, exposure: Arc<Exposure>) -> Arc<Self> {
        let keeper = host.clone();
        let consent = Consent::new(&host.settings, host.started).sharing(exposure, move || keeper.grants_in_force());
        Arc::new(Self {
            name: Default::default(),
            root: Default::default(),
            label: Default::default(),
            consent: Arc::new(consent),
            browsers: host.browsers.for_a_client(),
            host,
            trail: Trail::default(),
            held: Mutex::default(),
            aliases: Mutex::default(),
            sessions: Mutex::default(),
            opening: tokio::sync::Mutex::default(),
            sessions_opened: AtomicU32::default(),
            pages_opened: Arc::default(),
            handle_suffix,
            spares_persons_tabs: Arc::default(),
        })
    }

    /// The sessions whose browser is alive.
    pub(crate) fn sessions(&self) -> Vec<Arc<Session>> {
        self.sessions.lock().iter().filter(|session| session.context.loss().is_none()).cloned().collect()
    }

    /// The named session, or the current one.
    pub(crate) fn session(&self, name: Option<&str>) -> Result<Arc<Session>> {
        let sessions = self.sessions.lock();
        let found = sessions.iter().rfind(|session| name.is_none_or(|name| session.name.eq_ignore_ascii_case(name)));
        match (found, name) {
            (Some(session), _) => {
                session.context.loss().map_or(Ok(session.clone()), |loss| Err(Error::from(loss).hint(FIRST_CALL)))
            }
            (None, None) => Err(Error::new(Code::NotFound, "No page is open yet.").hint(FIRST_CALL)),
            (None, Some(_)) => {
                Err(Error::new(Code::NotFound, "There is no such session.").hint(r#"manage_session(action="status")"#))
            }
        }
    }

    /// The named page, or the current one of the named or current session. A lost page is reported.
    pub(crate) fn tab(&self, page: Option<&str>, session: Option<&str>) -> Result<(Arc<Session>, Arc<Tab>)> {
        let Some(page) = page else {
            let session = self.session(session)?;
            return session.current_tab().map(|tab| (session, tab));
        };
        let found = self.sessions.lock().iter().find_map(|session| Some((session.clone(), session.tab_named(page)?)));
        let (session, tab) = found.ok_or_else(|| {
            Error::new(Code::NotFound, "There is no such page.").hint(r#"manage_tabs(action="list")"#)
        })?;
        match session.context.loss().or(tab.page.loss()) {
            Some(loss) => Err(loss.into()),
            None => Ok((session, tab)),
        }
    }

    /// Like [`Self::tab`], but opens what is missing or was lost.
    pub(crate) async fn tab_or_new(
        &self,
        page: Option<&str>,
        session: Option<&str>,
    ) -> Result<(Arc<Session>, Arc<Tab>)> {
        if let Some(own) = self.session(session).ok().filter(|it| page.is_none() && it.crashed_current_tab().is_some())
        {
            let _opening = self.opening.lock().await;
            own.reset_crashed_tab().await?;
        }
        if let Ok(found) = self.tab(page, session) {
            return Ok(found);
        }
        let _opening = self.opening.lock().await;
        let home = self
            .sessions
            .lock()
            .iter()
            .find(|session| page.is_some_and(|page| session.tab_named(page).is_some()))
            .cloned();
        let is_fresh_start = self.sessions().is_empty() && page.is_some_and(|page| page.eq_ignore_ascii_case("p1"));
        match self.tab(page, session) {
            Ok(found) => return Ok(found),
            Err(error) if page.is_some() && Loss::of(&error).is_none() && !is_fresh_start => return Err(error),
            Err(_) => {}
        }
        let session = self.revived_or_new(home.as_ref().map(|home| home.name.as_str()).or(session)).await?;
        let tab = session.open_tab().await?;
        Ok((session, tab))
    }

    /// Like [`Self::session`], but opens what is missing or was lost.
    pub(crate) async fn session_or_new(&self, name: Option<&str>) -> Result<Arc<Session>> {
        let _opening = self.opening.lock().await;
        self.revived_or_new(name).await
    }

    async fn revived_or_new(&self, name: Option<&str>) -> Result<Arc<Session>> {
        let last = self
            .sessions
            .lock()
            .iter()
            .rfind(|session| name.is_none_or(|name| session.name.eq_ignore_ascii_case(name)))
            .cloned();
        match last {
            Some(session) if session.context.loss().is_none() => Ok(session),
            Some(lost) => {
                let session = self.admit(lost.options.clone(), lost.uses_profile).await?;
                // A crash is no way to a fresh budget.
                if lost.context.loss() != Some(Loss::Idle) {
                    std::mem::swap(&mut *session.budgets.lock(), &mut *lost.budgets.lock());
                }
                Ok(session)
            }
            None if name.is_some() => self.session(name),
            None => self.open_session(SessionOptions::from_settings(&self.host.settings)).await,
        }
    }

    pub(crate) async fn open_session(&self, options: SessionOptions) -> Result<Arc<Session>> {
        let uses_profile = options.storage_state.is_none();
        self.admit(options, uses_profile).await
    }

    async fn admit(&self, options: SessionOptions, uses_profile: bool) -> Result<Arc<Session>> {
        let limit = self.host.settings.limits.max_sessions;
        self.refuse_second_attachment(options.lane)?;
        let session =
            self.host.cap.admit(limit, self.start_session(options, uses_profile), |session| &session.lifetime).await?;
        self.register(&session);
        Ok(session)
    }

    pub(super) fn next_session_name(&self) -> String {
        format!("s{}{}", self.sessions_opened.fetch_add(1, Ordering::Relaxed) + 1, self.handle_suffix)
    }

    pub(super) fn register(&self, session: &Arc<Session>) {
        let mut sessions = self.sessions.lock();
        sessions.retain(|session| session.context.loss().is_none());
        sessions.push(session.clone());
        let mut on_stage = self.host.stage.sessions.lock();
        on_stage.retain(|session| session.strong_count() > 0);
        on_stage.push(Arc::downgrade(session) as _);
    }

    pub(crate) fn make_current(&self, session: &Arc<Session>) {
        self.sessions.lock().sort_by_key(|other| Arc::ptr_eq(other, session));
    }

    pub(crate) async fn close_session(&self, session: &Arc<Session>) -> Result<()> {
        self.sessions.lock().retain(|other| !Arc::ptr_eq(other, session));
        session.withdraw_all_writes();
        session.context.close().await
    }
}
