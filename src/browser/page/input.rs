//! Trusted mouse and keyboard input. A call that opens a dialog returns only once the dialog is answered.

use std::time::Duration;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Page;
use crate::browser::wire::engine::Engine;
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::error::Result;
use crate::policy::Permit;

/// What one key may take on a slow page.
const KEYSTROKE: Duration = Duration::from_millis(50);

/// CSS pixels from the top left of the viewport.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl From<crate::model::Point> for Point {
    fn from(crate::model::Point { x, y }: crate::model::Point) -> Self {
        Self { x, y }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

impl Page {
    /// `steps` is the number of move events on the way.
    pub async fn mouse_move(&self, _: &Permit, to: Point, steps: u32) -> Result<()> {
        self.run("mouseMove", json!({ "x": to.x, "y": to.y, "steps": steps.max(1) })).await
    }

    /// `count` is its click's place in a double or triple click.
    pub async fn mouse_down(&self, _: &Permit, button: Button, count: u32) -> Result<()> {
        self.run("mouseDown", json!({ "button": button, "clickCount": count })).await
    }

    pub async fn mouse_up(&self, _: &Permit, button: Button, count: u32) -> Result<()> {
        self.run("mouseUp", json!({ "button": button, "clickCount": count })).await
    }

    pub async fn mouse_click(&self, permit: &Permit, at: Point, button: Button, count: u32) -> Result<()> {
        if count > 1 && button == Button::Left {
            self.help_firefox("expectDoubleClick", at).await?;
        }
        if self.engine() == Engine::Firefox {
            // It sends no move to where the pointer already is, though something else may have scrolled under it.
            self.mouse_move(permit, Point { x: (at.x - 1.0).abs(), ..at }, 1).await?;
        }
        self.run("mouseClick", json!({ "x": at.x, "y": at.y, "button": button, "clickCount": count })).await
    }

    /// Whether it emulates a device with a touch screen.
    pub fn has_touch(&self) -> bool {
        self.remote.link.has_touch
    }

    pub async fn tap(&self, _: &Permit, at: Point) -> Result<()> {
        self.run("touchscreenTap", json!({ "x": at.x, "y": at.y })).await
    }

    /// Firefox's automation never completes an HTML drag, so there the reader sends its events. After the press.
    pub async fn lift_drag(&self, _: &Permit, at: Point) -> Result<()> {
        self.help_firefox("liftDrag", at).await
    }

    /// Takes what [`Self::lift_drag`] lifted along. After each move.
    pub(crate) async fn carry_drag(&self, _: &Permit, at: Point) -> Result<()> {
        self.help_firefox("carryDrag", at).await
    }

    /// Ends a drag without a drop.
    pub(crate) async fn cancel_drag(&self, permit: &Permit, at: Point) -> Result<()> {
        self.help_firefox("cancelDrag", at).await?;
        self.key_press(permit, "Escape").await
    }

    /// Ends what [`Self::lift_drag`] began. Before the release.
    pub async fn drop_drag(&self, _: &Permit, at: Point) -> Result<()> {
        self.help_firefox("dropDrag", at).await
    }

    async fn help_firefox(&self, op: &str, at: Point) -> Result<()> {
        if self.engine() != Engine::Firefox {
            return Ok(());
        }
        self.reader(&json!({ "op": op, "x": at.x, "y": at.y }), PROMPT_ANSWER).await
    }

    /// Turns the wheel where the mouse is. The scrolling may end after this returns.
    pub async fn mouse_wheel(&self, _: &Permit, delta_x: f64, delta_y: f64) -> Result<()> {
        self.run("mouseWheel", json!({ "deltaX": delta_x, "deltaY": delta_y })).await
    }

    /// A key such as `Enter`, or a chord such as `ControlOrMeta+A`.
    pub async fn key_press(&self, _: &Permit, key: &str) -> Result<()> {
        self.run("keyboardPress", json!({ "key": key })).await
    }

    /// Holds keys down until the result is dropped, so that a cancelled call leaves none stuck.
    pub async fn hold_keys(&self, _: &Permit, keys: &[String]) -> Result<impl Drop + use<>> {
        struct Held(Page, Vec<String>);
        impl Drop for Held {
            fn drop(&mut self) {
                self.1.iter().for_each(|key| self.0.remote.fire("keyboardUp", json!({ "key": key })));
            }
        }
        let held = Held(self.clone(), keys.to_vec());
        for key in keys {
            self.run("keyboardDown", json!({ "key": key })).await?;
        }
        Ok(held)
    }

    /// Presses a key for each character.
    pub async fn type_text(&self, _: &Permit, text: &str, delay: Duration) -> Result<()> {
        let keys = u32::try_from(text.chars().count()).unwrap_or(u32::MAX);
        let timeout = KEYSTROKE.saturating_add(delay).saturating_mul(keys).saturating_add(PROMPT_ANSWER);
        let params = json!({ "text": text, "delay": delay.as_secs_f64() * 1000.0 });
        self.call(&self.remote, "keyboardType", params, timeout).await.map(|IgnoredAny| ())
    }

    /// Enters the whole text at once, as an input method does: no key events.
    pub async fn insert_text(&self, _: &Permit, text: &str) -> Result<()> {
        let by_reader = json!({ "op": "insertText", "text": text });
        if self.engine() == Engine::Firefox && self.reader::<bool>(&by_reader, PROMPT_ANSWER).await? {
            return Ok(());
        }
        self.run("keyboardInsertText", json!({ "text": text })).await
    }
}
