//! What is kept between a person's inputs, from Take over to Hand back.

use std::sync::Arc;
use std::time::Duration;

use super::deeds::{Act, Deeds, Spot};
use crate::browser::{Point, SelectOption};
use crate::error::Result;
use crate::interaction::Element;
use crate::policy::Permit;
use crate::session::{InUse, Reading, Session, Tab};

/// A page that awaits its next document answers nothing, and input must not queue behind that.
const LOOK_WAIT: Duration = Duration::from_secs(3);

/// Of one tab, and of the windows that the person opens from it.
pub(crate) struct Takeover {
    pub session: Arc<Session>,
    pub(super) permit: Permit,
    pub(super) focus: Option<Focus>,
    /// Where the button went down, and while recording, on what.
    pub(super) pressed: Option<(Point, Option<Pointed>)>,
    /// The select whose options the person is shown.
    pub(super) choosing: Option<(u32, Vec<SelectOption>, Option<Pointed>)>,
    /// While recording.
    pub(super) deeds: Option<Deeds>,
    pub(super) _in_use: InUse,
}

/// What has the keyboard's focus, and what was typed there.
pub(super) struct Focus {
    pub tab: Arc<Tab>,
    /// The document's number, and the element's id in it.
    pub place: (u64, Option<u32>),
    pub element: Option<Element>,
    pub url: String,
    /// What it held at first. Only known while recording.
    pub before: String,
    pub typed: String,
    pub is_edited: bool,
    /// Keeps what the page logs out of its console.
    pub secret: Option<Arc<()>>,
}

pub(super) struct Pointed {
    pub element: Element,
    pub spot: Spot,
}

pub(super) async fn briefly<T>(work: impl Future<Output = Result<T>>) -> Option<T> {
    tokio::time::timeout(LOOK_WAIT, work).await.ok()?.ok()
}

impl Takeover {
    /// The page as it is now, with its secrets vaulted.
    pub(super) async fn look(&mut self, tab: &Tab) -> Option<Arc<Reading>> {
        let reading = briefly(self.session.read(tab)).await?;
        self.deeds.iter_mut().for_each(|deeds| deeds.settle_doubt(&reading));
        Some(reading)
    }

    /// Before its input is sent, since that may open a dialog or leave the page.
    pub(super) fn note(&mut self, tab: &Tab, act: Act) {
        if let Some(deeds) = &mut self.deeds {
            deeds.note(tab, tab.page.url(), act);
        }
    }
}
