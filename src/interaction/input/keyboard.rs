//! Pressing keys.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;

use super::entry::refuse_literal_password;
use crate::browser::{Caret, InputKind};
use crate::error::Result;
use crate::interaction::authorising::authorised::AuthorisedAction;
use crate::interaction::{Element, Gesture, Intent, Interaction, keys};
use crate::policy::classify::ActionKind;
use crate::policy::{Activity, Request};

impl Interaction {
    /// Each key is judged by what has the focus when its turn comes, so Tab and then Enter cannot slip past the gate.
    pub async fn press_keys(
        &mut self,
        mut element: Option<Element>,
        chords: &[String],
        repeat: usize,
        delay: Duration,
    ) -> Result<()> {
        if chords.len() > 1 {
            self.actor.cause().progress().plan = vec![format!("keys = {}", chords.join(" "))];
        }
        let mut last: Option<Element> = None;
        for (index, chord) in chords.iter().cycle().take(chords.len() * repeat).enumerate() {
            let activates = ["Enter", "Space"].iter().any(|key| chord.ends_with(key));
            if index > 0 && !delay.is_zero() {
                self.run(tokio::time::sleep(delay).map(Ok)).await?;
            }
            if index > 0 && activates {
                self.settle().await?;
            }
            let earlier = last.take();
            if let Some(pressed) = &earlier {
                element = self.redrawn(pressed).await?;
            }
            let receiver = match element.take() {
                None if activates || keys::types_character(chord) => self.actor.focused().await?,
                named => named,
            };
            if let Some(field) = receiver.as_ref().filter(|_| keys::types_character(chord)) {
                refuse_literal_password(field, chord)?;
            }
            // What has the focus goes on getting the keys.
            last = receiver.clone().or(earlier).filter(|_| !chord.ends_with("Tab"));
            match receiver {
                Some(receiver) => self.press(receiver, chord, ActionKind::Key).await?,
                None => self.press_on_page(chord).await?,
            }
        }
        if chords.iter().any(|chord| ["Arrow", "Home", "End", "Page", "+a", "+A"].iter().any(|key| chord.contains(key)))
        {
            let page = self.actor.page().clone();
            let focused = self.unless_leaving(page.focused()).await?.flatten();
            self.actor.tab.document().caret_in = focused;
        }
        Ok(())
    }

    /// The element again, if the page dropped the focus by drawing it anew.
    async fn redrawn(&mut self, pressed: &Element) -> Result<Option<Element>> {
        let actor = self.actor.clone();
        if self.unless_leaving(actor.page().focused()).await?.is_none_or(|focused| focused.is_some()) {
            return Ok(None);
        }
        self.settle().await?;
        let now = self.unless_leaving(actor.same_field(pressed)).await?.flatten();
        Ok(now.filter(|now| now.node().id != pressed.node().id))
    }

    pub async fn press_enter(&mut self, field: &Element) -> Result<()> {
        // Afterwards the field may rightly be empty, as in a chat.
        self.check_written().await?;
        let field = self.still_there(field).await?;
        self.press(field, "Enter", ActionKind::Enter).await
    }

    pub(in crate::interaction) async fn press(
        &mut self,
        element: Element,
        chord: &str,
        kind: ActionKind,
    ) -> Result<()> {
        let verb = if kind == ActionKind::Key { "press a key" } else { "press Enter" };
        let mut gesture = Gesture::new(InputKind::Keys, Activity::Key, Some(kind), verb);
        (gesture.key, gesture.text) = (chord.to_owned(), keys::text_of(chord));
        if kind == ActionKind::Key {
            gesture.values = format!("key = {chord}").into();
        }
        let press = |action: Arc<AuthorisedAction>| async move {
            action.focus(Caret::Keep).await?;
            action.press(chord).await
        };
        self.perform(element, &gesture, press).await.map(drop)
    }

    async fn press_on_page(&mut self, chord: &str) -> Result<()> {
        let request = Request::new(Activity::Key, &self.actor.url_of_focus().await?).carrying(keys::text_of(chord));
        let intent = Intent::new(request, "press a key");
        let action = self.authorise_keys(intent.values(format!("key = {chord}"))).await?;
        let page = self.actor.page().clone();
        self.run(async { page.start_action().await.and(action.press(chord).await) }).await.map(drop)
    }
}
