//! What an action reports: its delta, and any new page, dialog, download or write.

use super::Action;
use crate::error::Result;
use crate::model::text::clip;
use crate::policy::Spend;
use crate::session::{Reading, Tab};
use crate::tools::frame::Reply;
use crate::tools::frame::net::Net;

const DELTA_BUDGET: usize = 450;

impl Action {
    /// Settles, then reports what changed: the delta, and any new page, dialog, download or write.
    pub async fn finish(mut self) -> Result<Reply> {
        self.settle().await?;
        self.report().await
    }

    /// Like [`Self::finish`], for an action that has settled already.
    pub async fn report(mut self) -> Result<Reply> {
        self.check()?;
        let (session, tab) = (self.session.clone(), self.tab.clone());
        if let Some(error) = self.load_failure() {
            return Err(error);
        }
        let after = self.run(session.read(&tab)).await?;
        self.unsettled = false;
        self.drain().await?;
        self.check()?;
        let before = self.before.as_ref().map(|before| &before.snapshot);
        let arrived = after.clone().filter(|after| before.is_none_or(|it| it.document != after.snapshot.document));
        let mut reply = match (&self.before, after) {
            (_, None) => match tab.open_dialog() {
                Some(dialog) => Reply::new()
                    .with("dialog", dialog.kind)
                    .line(Tab::describe(&dialog))
                    .footer("the page waits for handle_dialog(action=\"accept\") or handle_dialog(action=\"dismiss\")"),
                None => Reply::new().with("page_closed", true),
            },
            (Some(before), Some(after)) if before.snapshot.document == after.snapshot.document => {
                self.changes(before, &after)
            }
            (_, Some(after)) => self.arrival(&after),
        };
        for line in self.net.iter().flat_map(Net::sent) {
            reply = reply.line(line);
        }
        for download in &self.downloads {
            reply = reply.with("download", true).line(format!(
                "download {:?} was not saved; download(action=\"wait\") saves it",
                clip(&download.suggested_name, 100)
            ));
        }
        for opened in &self.opened {
            reply = reply.with("new_page", &opened.name).line(format!(
                "opened page {} {}",
                opened.name,
                clip(&opened.page.url(), 200)
            ));
        }
        if let Some(after) = arrived {
            reply = self.loads.judge(&self.call, before, &after.snapshot, reply).await?;
        }
        Ok(reply
            .with("file_chooser", self.chooser.is_some())
            .with("still_loading", self.unfinished().any(|(request, _)| request.resource_type != "script")))
    }

    fn changes(&self, before: &Reading, after: &Reading) -> Reply {
        let delta = after.changes_since(before, DELTA_BUDGET.min(self.call.settings().budget_tokens / 2));
        let mut reply = Reply::new().with("changes", delta.changes);
        if after.snapshot.url != before.snapshot.url {
            reply = reply.line(format!("url {}", clip(&after.snapshot.url, 300)));
        }
        reply.line(delta.body).footer(
            delta.note.map(|note| format!("not shown: {note}; get_page_view() has the page")).unwrap_or_default(),
        )
    }

    fn arrival(&self, after: &Reading) -> Reply {
        if self.net.is_some() && self.before.is_some() {
            // The navigation has happened; running out shows at the next one.
            drop(self.call.spend(Spend::Navigation(Some(&self.tab.url()))));
        }
        let reply = Reply::new().with("navigated", true).with("status", self.status);
        reply
            .line(format!("# {}\nurl {}", clip(&after.snapshot.title, 150), clip(&after.snapshot.url, 300)))
            .line(crate::render::messages(&after.snapshot))
    }
}
