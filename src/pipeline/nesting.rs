//! Calls that a call makes: a batch's steps, a workflow's, or the pages of a crawl.

use std::sync::Arc;

use serde_json::Value;

use super::call::Shared;
use super::{Call, Reply};
use crate::error::{Error, Result};

impl Call {
    /// Like [`Self::nested`], but under a page lock of its own, so that several can run side by side.
    pub async fn beside(&self, tool: &str, arguments: serde_json::Map<String, Value>) -> Result<Reply> {
        let shared = Arc::new(Shared { caller: self.shared.caller.clone(), ..Shared::default() });
        let (call, outcome) = self.pipeline.dispatch(tool, arguments, shared, true).await;
        call.iter().for_each(|call| call.audit(outcome.as_ref().err()));
        outcome
    }

    /// Runs another tool through the whole pipeline, on this call's page unless its arguments name another.
    pub async fn nested(&self, tool: &str, mut arguments: serde_json::Map<String, Value>) -> Result<Reply> {
        if arguments.contains_key("confirm_token") {
            return Err(Error::bad_params("A step cannot carry a confirm_token; make that call by itself."));
        }
        let tab = self.notes.lock().tab.clone();
        if let Some(tab) = tab.filter(|tab| tab.page.loss().is_none()) {
            arguments.entry("page").or_insert(tab.name.clone().into());
        }
        self.notes.lock().is_relaying = true;
        let (call, outcome) = self.pipeline.dispatch(tool, arguments, self.shared.clone(), true).await;
        self.notes.lock().is_relaying = false;
        if let Some(call) = call {
            call.audit(outcome.as_ref().err());
            let (inner, mut own) = (call.notes.lock(), self.notes.lock());
            if inner.tab.is_some() {
                (own.session, own.tab) = (inner.session.clone(), inner.tab.clone());
            }
            own.withheld |= inner.withheld;
        }
        outcome
    }
}
