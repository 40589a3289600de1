//! The last stage of an action, and the one place that decides what it did.

use std::sync::Arc;

use super::remarks::Remarks;
use super::write_review::WriteReview;
use super::{ActedOn, Element, Observation};
use crate::browser::{Dialog, Download, Verdict};
use crate::error::Result;
use crate::model::text::clip;
use crate::policy::walls::NeedsUser;
use crate::policy::{PageText, Spend};
use crate::render::delta::Delta;
use crate::session::{Reading, Tab};

const DELTA_BUDGET: usize = 450;

/// Results, batches and workflows all read this.
#[derive(Default)]
pub struct ActionOutcome {
    pub(crate) acted_on: ActedOn,
    pub(crate) remarks: Remarks,
    pub change: PageChange,
    /// Of the document that the page went to.
    pub status: Option<u16>,
    /// A line for each write.
    pub sent: Vec<String>,
    pub downloads: Vec<Arc<Download>>,
    pub opened: Vec<Arc<Tab>>,
    pub needs_user: Option<NeedsUser>,
    pub opened_file_chooser: bool,
    pub is_still_loading: bool,
}

#[derive(Default)]
pub enum PageChange {
    /// No input was needed.
    #[default]
    None,
    Updated {
        delta: Delta,
        new_url: Option<String>,
    },
    Navigated(Arc<Reading>),
    Dialog(Dialog),
    Closed,
}

impl Observation {
    /// Settles, and then says what happened.
    pub async fn finish(mut self) -> Result<ActionOutcome> {
        self.settle().await?;
        self.outcome().await
    }

    /// Like [`Self::finish`], without waiting.
    pub async fn outcome(mut self) -> Result<ActionOutcome> {
        self.check()?;
        if let Some(error) = self.load_failure() {
            return Err(error);
        }
        let actor = self.actor.clone();
        if self.review.as_ref().is_some_and(|review| review.has_channels) {
            drop(self.unless_leaving(actor.page().judge_messages(Verdict::End)).await);
        }
        let after = self.run(actor.read()).await?;
        self.unsettled = false;
        self.drain().await?;
        self.check()?;
        let change = self.change_to(after);
        let mut outcome = ActionOutcome {
            acted_on: ActedOn::default(),
            remarks: Remarks::default(),
            status: self.status.filter(|_| matches!(change, PageChange::Navigated(_))),
            change,
            sent: self.review.iter().flat_map(WriteReview::sent).collect(),
            downloads: self.downloads.clone(),
            opened: self.opened.clone(),
            needs_user: None,
            opened_file_chooser: self.chooser.is_some(),
            is_still_loading: self.is_streaming
                || self.unfinished().any(|(request, _)| request.resource_type != "script"),
        };
        if let PageChange::Navigated(after) = &outcome.change {
            let before = self.before.as_ref().map(|before| &before.snapshot);
            let judged = self.loads.judge(&actor, before, &after.snapshot).await;
            outcome.needs_user = judged.map_err(|wall| wall.page_text(actor.vault().reveal(&outcome.describe())))?;
        }
        Ok(outcome)
    }

    fn change_to(&self, after: Option<Arc<Reading>>) -> PageChange {
        match (&self.before, after) {
            (_, None) => self.actor.tab.open_dialog().map_or(PageChange::Closed, PageChange::Dialog),
            (Some(before), Some(after)) if before.snapshot.document == after.snapshot.document => PageChange::Updated {
                delta: after.changes_since(before, DELTA_BUDGET.min(self.actor.settings().budget_tokens / 2)),
                new_url: Some(after.snapshot.url.clone()).filter(|url| *url != before.snapshot.url),
            },
            (before, Some(after)) => {
                if self.review.is_some() && before.is_some() {
                    // The navigation has happened; running out shows at the next one.
                    drop(self.actor.spend(Spend::Navigation(Some(&self.actor.tab.url()))));
                }
                PageChange::Navigated(after)
            }
        }
    }
}

impl ActionOutcome {
    /// For input that went to an element without an [`super::Interaction`].
    pub(crate) fn on(self, element: Option<&Element>) -> Self {
        Self { acted_on: element.map(ActedOn::from).unwrap_or_default(), ..self }
    }

    /// All of it that holds a page's words.
    pub fn describe(&self) -> PageText {
        let mut lines = Vec::new();
        match &self.change {
            PageChange::None | PageChange::Closed => {}
            PageChange::Dialog(dialog) => lines.push(Tab::describe(dialog)),
            PageChange::Updated { delta, new_url } => {
                lines.extend(new_url.iter().map(|url| format!("url {}", clip(url, 300))));
                lines.push(delta.body.clone());
            }
            PageChange::Navigated(page) => {
                lines.push(format!("# {}\nurl {}", clip(&page.snapshot.title, 150), clip(&page.snapshot.url, 300)));
                lines.push(crate::render::messages(&page.snapshot));
            }
        }
        lines.extend(self.acted_on.line(lines.last().map_or("", String::as_str)));
        lines.extend(self.remarks.lines());
        lines.extend(self.sent.iter().cloned());
        lines.extend(self.downloads.iter().map(|download| {
            let name = clip(&download.suggested_name, 100);
            format!("download {name:?} was not saved; download(action=\"wait\") saves it")
        }));
        lines.extend(self.opened.iter().map(|tab| format!("opened page {} {}", tab.name, clip(&tab.page.url(), 200))));
        let mut text = PageText::default();
        lines.into_iter().filter(|line| !line.is_empty()).for_each(|line| text.push_line(line));
        text
    }
}
