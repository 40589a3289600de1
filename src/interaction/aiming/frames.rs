//! Whose an element is when frames of other origins are entered, and the refusal for one that is not.

use url::Url;

use crate::error::{Code, Error, Reason, Result};
use crate::interaction::{Actor, Element};
use crate::model::{Flags, Kind, Node, NodeIx, Snapshot};
use crate::policy::walls::is_challenge_frame;

const WAY_IN: &str = "A person can relaunch with --frame-origins ORIGIN to enter it.";

impl Actor {
    /// The address that gates and secrets go by: that of the element's frame, if it has an origin of its own.
    pub fn url_of(&self, element: &Element) -> Url {
        let snapshot = &element.reading.snapshot;
        let frames = snapshot.ancestors(element.ix).filter(|&above| snapshot[above].kind == Kind::Frame);
        let mut urls = frames.filter_map(|frame| Url::parse(&snapshot[frame].extra().url).ok());
        let is_foreign = |url: &Url| Url::parse(&snapshot.url).is_ok_and(|page| page.origin() != url.origin());
        urls.find(|url| url.origin().is_tuple()).filter(is_foreign).unwrap_or_else(|| self.tab.url())
    }

    /// The same, for keys that go to whatever has the focus.
    pub(in crate::interaction) async fn url_of_focus(&self) -> Result<Url> {
        Ok(self.tab.unless_dialog(self.page().focused_frame()).await?.unwrap_or_else(|| self.tab.url()))
    }
}

pub fn not_entered(frame: &Node) -> Error {
    let message = format!("That frame belongs to another origin, and was not entered. {}", way_in(frame));
    Error::new(Code::UnsupportedContent, message).because(Reason::CrossOrigin).page_text(frame.extra().url.clone())
}

/// Adds the way in to a refusal, if one of these nodes is a frame that was not entered. `role` is what it is to the call.
pub(in crate::interaction) fn naming_the_way_in(
    mut refusal: Error,
    role: &str,
    snapshot: &Snapshot,
    mut nodes: impl Iterator<Item = NodeIx>,
) -> Error {
    if let Some(frame) = nodes.find(|&ix| snapshot[ix].has(Flags::CROSS_ORIGIN)) {
        refusal.message += &format!(" {role} a frame of another origin. {}", way_in(&snapshot[frame]));
    }
    refusal
}

fn way_in(frame: &Node) -> &'static str {
    match is_challenge_frame(&frame.extra().url, &frame.name) {
        true => "It is a human check, which only a person may pass.",
        false => WAY_IN,
    }
}
