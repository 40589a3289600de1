//! Pressing keys.

use std::sync::Arc;

use super::authorised::AuthorisedAction;
use super::entry::refuse_literal_password;
use super::{Element, Gesture, Intent, Interaction, keys};
use crate::browser::{Approach, Caret};
use crate::error::Result;
use crate::policy::classify::ActionKind;
use crate::policy::{Activity, Request};

impl Interaction {
    /// Each key is judged by what has the focus when its turn comes, so Tab and then Enter cannot slip past the gate.
    pub async fn press_keys(&mut self, mut element: Option<Element>, chords: &[String], repeat: usize) -> Result<()> {
        for (index, chord) in chords.iter().cycle().take(chords.len() * repeat).enumerate() {
            let activates = ["Enter", "Space"].iter().any(|key| chord.ends_with(key));
            if index > 0 && activates {
                self.settle().await?;
            }
            let receiver = match element.take() {
                None if activates || keys::types_character(chord) => self.actor.focused().await?,
                named => named,
            };
            if let Some(field) = receiver.as_ref().filter(|_| keys::types_character(chord)) {
                refuse_literal_password(field, chord)?;
            }
            match receiver {
                Some(receiver) => self.press(receiver, chord, ActionKind::Key).await?,
                None => self.press_on_page(chord).await?,
            }
        }
        Ok(())
    }

    pub async fn press_enter(&mut self, field: &Element) -> Result<()> {
        self.press(self.actor.refind(field).await?, "Enter", ActionKind::Enter).await
    }

    pub(super) async fn press(&mut self, element: Element, chord: &str, kind: ActionKind) -> Result<()> {
        // A key may rightly clear the field, as Enter does in a chat.
        self.typed.clear();
        let verb = if kind == ActionKind::Key { "press a key" } else { "press Enter" };
        let mut gesture = Gesture::new(Approach::Keys, Activity::Key, Some(kind), verb);
        gesture.key = chord.to_owned();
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
        let intent = Intent::new(Request::new(Activity::Key, &self.actor.tab.url()), "press a key");
        let action = self.authorise_keys(intent.values(format!("key = {chord}"))).await?;
        let page = self.actor.page().clone();
        self.run(async { page.start_action().await.and(action.press(chord).await) }).await.map(drop)
    }
}
