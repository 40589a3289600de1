//! What the pipeline finds, and for a page locks, before a handler runs. The handler's type follows from it.

use std::sync::Arc;

use super::declaration::Subject;
use super::{Call, PageCall, SessionCall};
use crate::error::Result;
use crate::session;

pub trait Need: 'static {
    const SUBJECT: Subject;
    type Call: Send + 'static;

    fn find(call: Call) -> impl Future<Output = Result<Self::Call>> + Send;
}

pub struct Nothing;

impl Need for Nothing {
    const SUBJECT: Subject = Subject::Nothing;
    type Call = Call;

    async fn find(call: Call) -> Result<Call> {
        Ok(call)
    }
}

/// The handler resolves `session` itself, if it needs one.
pub struct SessionName;

impl Need for SessionName {
    const SUBJECT: Subject = Subject::Session;
    type Call = Call;

    async fn find(call: Call) -> Result<Call> {
        Ok(call)
    }
}

/// The handler resolves `page` itself, and does not wait for its lock.
pub struct PageName;

impl Need for PageName {
    const SUBJECT: Subject = Subject::Page;
    type Call = Call;

    async fn find(call: Call) -> Result<Call> {
        call.attach_if_wanted().await?;
        // Looking up a lost page would use up the one report of its loss.
        let has_person = |session: &Arc<session::Session>| {
            session.is_attached() || session.tabs().iter().any(|tab| tab.is_taken_over())
        };
        let is_at_stake = call.writes() && call.client().sessions().iter().any(has_person);
        if let Some(Ok((session, tab))) = is_at_stake.then(|| call.named_tab()) {
            call.check_owner(&session, &tab).await?;
        }
        Ok(call)
    }
}

pub struct Session;

impl Need for Session {
    const SUBJECT: Subject = Subject::Session;
    type Call = SessionCall;

    async fn find(call: Call) -> Result<SessionCall> {
        call.attach_if_wanted().await?;
        let session = match call.common.page.as_deref() {
            Some(page) => call.client().tab(Some(page), None)?.0,
            None => call.client().session(call.common.session.as_deref())?,
        };
        if call.writes() {
            session.refuse_if_taken_over()?;
        }
        Ok(call.join(session))
    }
}

pub struct Page;

impl Need for Page {
    const SUBJECT: Subject = Subject::Page;
    type Call = PageCall;

    async fn find(call: Call) -> Result<PageCall> {
        call.attach_if_wanted().await?;
        let (session, tab) = call.named_tab().or_else(|error| call.only_tab().ok_or(error))?;
        call.enter(session, tab).await
    }
}

/// A page, opened if there is none.
pub struct PageOrNew;

impl Need for PageOrNew {
    const SUBJECT: Subject = Subject::Page;
    type Call = PageCall;

    async fn find(call: Call) -> Result<PageCall> {
        let opening = call.client().tab_or_new(call.common.page.as_deref(), call.common.session.as_deref());
        let (session, tab) = call.starting(opening).await?;
        call.enter(session, tab).await
    }
}
