//! The last stage of an action, and the one place that decides what it did.

use std::sync::Arc;

use super::remarks::Remarks;
use crate::browser::{Dialog, Download};
use crate::error::Result;
use crate::interaction::{ActedOn, Element, Observation};
use crate::model::text::clip;
use crate::policy::walls::NeedsUser;
use crate::policy::{PageText, Spend};
use crate::render::PageView;
use crate::render::delta::Delta;
use crate::session::{Reading, Tab};

/// Results, batches and workflows all read this.
#[derive(Default)]
pub struct ActionOutcome {
    pub(crate) acted_on: ActedOn,
    pub(crate) remarks: Remarks,
    pub change: PageChange,
    /// What the change is from.
    pub(crate) before: Option<Arc<Reading>>,
    /// A page or a view that is new.
    pub(crate) view: Option<NewView>,
    /// Of the document that the page went to.
    pub status: Option<u16>,
    /// A line for each write.
    pub sent: Vec<String>,
    /// The line on what went wrong in the page meanwhile.
    pub(crate) problems: Option<String>,
    pub downloads: Vec<Arc<Download>>,
    pub opened: Vec<Arc<Tab>>,
    pub needs_user: Option<NeedsUser>,
    pub opened_file_chooser: bool,
    pub is_still_loading: bool,
}

pub(crate) struct NewView {
    pub view: PageView,
    pub read_token: String,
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
        let after = self.run(actor.read()).await?;
        self.unsettled = false;
        self.drain().await?;
        self.check()?;
        let mut outcome = ActionOutcome {
            acted_on: ActedOn::default(),
            remarks: Remarks::default(),
            status: None,
            change: PageChange::None,
            before: self.before.clone(),
            view: None,
            sent: actor.sent_lines().into_iter().chain(actor.open_channel().filter(|_| self.gives_input)).collect(),
            problems: self.problems_line(),
            downloads: self.downloads.clone(),
            opened: self.opened.clone(),
            needs_user: actor.note_blocked_popup(self.began),
            opened_file_chooser: self.chooser.is_some(),
            is_still_loading: self.is_streaming
                || self.unfinished().any(|(request, _)| request.resource_type != "script"),
        };
        let showing = actor.supervisor.showing();
        match after {
            Some(after) => outcome.compare(&actor, after, showing, self.gives_input),
            None => outcome.change = actor.tab.open_dialog().map_or(PageChange::Closed, PageChange::Dialog),
        }
        if let PageChange::Navigated(after) = &outcome.change {
            outcome.status = self.status;
            outcome.is_still_loading |= after.snapshot.loading;
            if self.gives_input && self.before.is_some() {
                // The navigation has happened; running out shows at the next one.
                drop(actor.spend(Spend::Navigation(Some(&actor.tab.url()))));
            }
            let before = self.before.as_ref().map(|before| &before.snapshot);
            let judged = self.loads.judge(&actor, before, &after.snapshot).await;
            outcome.needs_user = judged.map_err(|wall| wall.page_text(actor.vault().reveal(&outcome.describe())))?;
        }
        outcome.view_new_page(&actor, showing);
        Ok(outcome)
    }
}

impl ActionOutcome {
    /// For input that went to an element without an [`crate::interaction::Interaction`].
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
            PageChange::Navigated(page) if self.view.is_some() => {
                lines.push(format!("url {}", clip(&page.snapshot.url, 300)));
            }
            PageChange::Navigated(page) => {
                lines.push(format!("# {}\nurl {}", clip(&page.snapshot.title, 150), clip(&page.snapshot.url, 300)));
                lines.push(crate::render::messages(&page.snapshot));
            }
        }
        lines.extend(self.acted_on.line(lines.last().map_or("", String::as_str)));
        lines.extend(self.remarks.lines());
        lines.extend(self.sent.iter().chain(&self.problems).cloned());
        lines.extend(self.downloads.iter().map(|download| download_line(download)));
        lines.extend(self.opened.iter().map(|tab| format!("opened page {} {}", tab.name, clip(&tab.page.url(), 200))));
        lines.extend(self.view.iter().map(|new| new.view.body.clone()));
        let mut text = PageText::default();
        lines.into_iter().filter(|line| !line.is_empty()).for_each(|line| text.push_line(line));
        text
    }
}

pub(in crate::interaction) fn download_line(download: &Download) -> String {
    let name = clip(&download.suggested_name, 100);
    let reads = if download.is_pdf() { format!(", get_text(file={name:?}) reads it") } else { String::new() };
    format!("download {name:?} was not saved; download(action=\"wait\") saves it{reads}")
}
