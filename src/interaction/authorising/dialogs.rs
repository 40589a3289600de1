//! Judges the accepting of a page's dialog.

use std::sync::Arc;

use crate::browser::Dialog;
use crate::config::GateClass;
use crate::error::Result;
use crate::interaction::{Actor, Intent};
use crate::policy::classify::{self, ActionFacts};
use crate::policy::{Activity, Permit, Request};
use crate::session::Tab;

impl Actor {
    /// The yes to the action that a dialog interrupted holds for the rest of it. With `accepts`, a deletion's also
    /// answers the dialog.
    pub fn resume_action(&self, accepts: bool) {
        let interrupted = self.tab.document().cause.clone();
        interrupted.inspect(|earlier| self.session.consent.hand_on(earlier.id, self.cause().id, accepts));
    }

    /// The dialog's words can raise the class: OK under "Delete this user?" is destructive.
    pub async fn permit_to_accept(&self, dialog: Option<&Dialog>, prompt_text: Option<&str>) -> Result<Arc<Permit>> {
        let url = self.tab.url();
        let message = dialog.map(|dialog| dialog.message.clone()).unwrap_or_default();
        let facts = ActionFacts {
            role: "button".into(),
            label: "OK".into(),
            page_url: url.to_string(),
            dialog: message,
            ..ActionFacts::default()
        };
        let finding = dialog.and_then(|_| classify::action(&facts));
        let request = Request::new(Activity::Other, &url)
            .carrying(prompt_text.map(str::to_owned))
            .with([GateClass::DialogAccept])
            .with(finding.map(|finding| finding.class));
        if dialog.is_some() {
            self.resume_action(finding.is_none_or(|finding| finding.class == GateClass::DestructiveSubmit));
        }
        let intent = Intent::new(
            request,
            if dialog.is_some() { "accept a dialog" } else { "accept the next dialog, whatever it asks," },
        );
        let intent =
            intent.target(dialog.map(Tab::describe).unwrap_or_default()).values(prompt_text.unwrap_or_default());
        self.supervisor.authorise(intent.found(finding)).await
    }
}
