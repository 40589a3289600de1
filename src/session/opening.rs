//! Starts a session: its proxy, its browser context and its tasks.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Instant;

use parking_lot::Mutex;

use super::client::Client;
use super::session::{Session, SessionOptions};
use super::state::harvest::Harvest;
use super::tab::happenings::Watchers;
use super::{events, idle};
use crate::browser::{ConnectionMode, ContextOptions};
use crate::config::Pack;
use crate::egress::Proxy;
use crate::error::Result;
use crate::policy::{Budgets, LoopDetector, Reach};

impl Client {
    /// The session is not yet among the client's own.
    pub(super) async fn start_session(&self, options: SessionOptions, uses_profile: bool) -> Result<Arc<Session>> {
        let host = self.host.clone();
        let settings = &host.settings;
        let reach = Arc::new(Reach::new(settings, host.own_ports.clone()));
        let proxy = Proxy::start(reach.clone(), settings.proxy.clone())?;
        if !settings.dev_server.ignore_https_errors.is_empty() {
            proxy.check_certificates_except(&settings.dev_server.ignore_https_errors)?;
        }
        let SessionOptions { lane, headed, device, viewport, locale, timezone, storage_state } = options.clone();
        let accept_downloads = settings.allow_acting
            && (settings.packs.contains(&Pack::Files) || settings.packs.contains(&Pack::Playwright));
        let wanted = ContextOptions {
            lane,
            headed,
            proxy: proxy.address(),
            viewport,
            device,
            locale,
            timezone,
            storage_state,
            accept_downloads,
            vault: host.vault.clone(),
        };
        let (context, mut events) = self.browsers.0.new_context(wanted).await?;
        let uses_profile = uses_profile && context.connection_mode() != ConnectionMode::Attached;
        if uses_profile {
            host.browsers.sign_in(&context, headed).await?;
        }
        let session = Arc::new(Session {
            name: self.next_session_name(),
            lifetime: Arc::new(context.clone()),
            _endpoint: context.endpoint().map(|address| host.own_ports.claim(address)),
            options,
            uses_profile,
            context,
            reach,
            proxy,
            budgets: Mutex::new(Budgets::new(settings.limits, Instant::now())),
            loops: Mutex::new(LoopDetector::new(settings.limits)),
            traffic: Mutex::default(),
            console: Mutex::default(),
            problems: Mutex::default(),
            rules: Mutex::default(),
            offers: Arc::default(),
            recording: Default::default(),
            watchers: Watchers::default(),
            harvest: Harvest::default(),
            users: Default::default(),
            tabs: Mutex::default(),
            preflights: Default::default(),
            consent: self.consent.clone(),
            writes: Default::default(),
            routing: tokio::sync::OnceCell::new(),
            bypasses_cache: AtomicBool::default(),
            note_given: AtomicBool::default(),
            is_left_to_person: AtomicBool::default(),
            pages_opened: self.pages_opened.clone(),
            handle_suffix: self.handle_suffix.clone(),
            client_label: self.label().to_owned(),
            spares_persons_tabs: self.spares_persons_tabs.clone(),
            upstream: Default::default(),
            ref_counters: Arc::default(),
            read_tokens: AtomicU32::default(),
            host,
        });
        // The tabs that were open already are known before the first call looks for them.
        while let Ok(event) = events.try_recv() {
            session.apply(event);
        }
        tokio::spawn(events::run(Arc::downgrade(&session), events));
        if session.context.connection_mode() == ConnectionMode::Remote {
            session.ensure_routing().await?;
        }
        if let Some(limit) = self.host.settings.limits.idle_close {
            tokio::spawn(idle::close_when_idle(Arc::downgrade(&session), session.users.subscribe(), limit));
        }
        Ok(session)
    }
}
