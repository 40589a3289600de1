//! Gives a headless session a window, so that a person can sign in.

use std::sync::Arc;
use std::time::Duration;

use super::client::Client;
use super::session::{Session, SessionOptions};
use super::tab::Tab;
use crate::browser::{ConnectionMode, LoadState};
use crate::error::{Code, Error, Result};

const LOAD_TIMEOUT: Duration = Duration::from_secs(15);

impl Client {
    /// Replaces a session by one with a window, and the same cookies, storage, budgets, rules and addresses.
    /// If no window can be opened, the old session stays as it is. Returns the tab that stands for `wanted`.
    pub(crate) async fn reopen_with_window(
        &self,
        old: &Arc<Session>,
        wanted: &Arc<Tab>,
    ) -> Result<(Arc<Session>, Arc<Tab>)> {
        if old.context.connection_mode() != ConnectionMode::Launched {
            return Err(Error::new(
                Code::LaneUnsupported,
                "Only a browser that Porthole launched can be given a window.",
            ));
        }
        old.context.save_profile().await;
        let storage_state = Some(old.context.full_storage_state().await?);
        let options = SessionOptions { headed: true, storage_state, ..old.options.clone() };
        let session = self.start_session(options, old.uses_profile).await?;
        let _in_use = session.in_use();
        session.reach.inherit(&old.reach);
        session.context.take_sign_ins_of(&old.context);
        let mut others = old.tabs();
        others.retain(|tab| !Arc::ptr_eq(tab, wanted));
        let mut loads = Vec::new();
        for tab in &others {
            loads.push((session.open_tab().await?, tab.url()));
        }
        let current = session.open_tab().await?;
        loads.push((current.clone(), wanted.url()));
        if !old.rules.lock().list.is_empty() {
            session.route_everything().await?;
            session.rules.lock().list = std::mem::take(&mut old.rules.lock().list);
        }
        std::mem::swap(&mut *session.budgets.lock(), &mut *old.budgets.lock());
        self.register(&session);
        self.close_session(old).await?;
        loads.retain(|(_, url)| matches!(url.scheme(), "http" | "https"));
        let load = |(tab, url): (Arc<Tab>, url::Url)| async move {
            if let Err(error) = tab.page.goto(url.as_str(), LoadState::DomContentLoaded, LOAD_TIMEOUT).await {
                tab.notify(format!("{url} did not load again: {error}"));
            }
        };
        futures::future::join_all(loads.into_iter().map(load)).await;
        Ok((session, current))
    }
}
