//! Monaco, CodeMirror and Ace. They answer keys by indenting and closing brackets, so code is pasted.
//!
//! The paste is an event in the page, and the system's clipboard is not touched. A bundled Monaco hides its model, so a
//! view has only its lines near the screen, and `get_text` lends it the focus to copy the rest.

use async_trait::async_trait;

use crate::browser::Caret;
use crate::error::Result;
use crate::interaction::fields::kind::{Content, Expectation, FieldKind, WENT_AWAY};
use crate::interaction::fields::meaning::{Match, with_line_feeds};
use crate::interaction::{Actor, Element, Entry, Interaction};

const TO_END: &str = if cfg!(target_os = "macos") { "Meta+ArrowDown" } else { "Control+End" };

pub struct CodeEditor;

#[async_trait]
impl FieldKind for CodeEditor {
    fn recognise(&self, field: &Element, _: &Entry) -> bool {
        field.node().extra().input_type == "code"
    }

    async fn read(&self, actor: &Actor, field: &Element) -> Result<Content> {
        Ok(vec![actor.page().field_content(field.node().id).await?])
    }

    async fn write(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        entry: &Entry,
        before: &Content,
    ) -> Result<Expectation> {
        let (text, before) = (entry.text(), before.concat());
        let wanted = vec![if entry.replace { text.clone() } else { format!("{before}{text}") }];
        if !before.is_empty() {
            let keys: &[&str] = if entry.replace { &["ControlOrMeta+a", "Backspace"] } else { &[TO_END] };
            interaction.edit(field, entry, Caret::Keep, keys).await?;
        }
        if !text.is_empty() {
            let now = interaction.actor.same_field(field).await?.unwrap_or(field.clone());
            interaction.paste(&now, entry, Caret::Keep, (&text, "")).await?;
        }
        let Some(now) = interaction.afterwards(field).await? else { return Ok(WENT_AWAY) };
        let held = interaction.actor.page().content_of(now.node().id).await?;
        if !held.is_exact && held.text != wanted[0] {
            return Ok(Expectation::Unreadable("the editor shows only a part of its text"));
        }
        // An editor that tidies what is pasted does so as a step of its own.
        let bare = |text: &str| text.replace(char::is_whitespace, "");
        if self.compare(&now, &wanted, &vec![held.text.clone()]) == Match::Different
            && bare(&held.text) == bare(&wanted[0])
        {
            interaction.edit(&now, entry, Caret::Keep, &["ControlOrMeta+z"]).await?;
        }
        Ok(Expectation::Holds(now, wanted))
    }

    fn compare(&self, _: &Element, wanted: &Content, held: &Content) -> Match {
        match wanted == held {
            false if with_line_feeds(&wanted.concat()) == with_line_feeds(&held.concat()) => Match::Reformatted,
            is_same => Match::from(is_same),
        }
    }
}
