//! A canvas, a terminal or a grid's cell: it takes keys, and has no value to read.

use async_trait::async_trait;

use crate::browser::{Caret, Stroke};
use crate::error::Result;
use crate::interaction::fields::kind::{Content, Expectation, FieldKind};
use crate::interaction::fields::meaning::with_line_feeds;
use crate::interaction::{Actor, Element, Entry, Interaction};
use crate::policy::classify::ActionKind;

pub struct KeyTarget;

#[async_trait]
impl FieldKind for KeyTarget {
    fn recognise(&self, field: &Element, entry: &Entry) -> bool {
        let node = field.node();
        node.extra().input_type == "keys"
            || !entry.fills && matches!(&*node.role, "canvas" | "application" | "gridcell")
    }

    async fn read(&self, _: &Actor, _: &Element) -> Result<Content> {
        Ok(Content::new())
    }

    async fn write(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        entry: &Entry,
        _: &Content,
    ) -> Result<Expectation> {
        for (index, line) in with_line_feeds(&entry.text()).split('\n').enumerate() {
            let now = interaction.actor.same_field(field).await?.unwrap_or(field.clone());
            if index > 0 {
                interaction.press(now.clone(), "Enter", ActionKind::Enter).await?;
            }
            if !line.is_empty() {
                let action = interaction.enter(&now, entry, Caret::Keep).await?;
                // The first key may open an editor, which the others are then meant for.
                for piece in line.chars().collect::<Vec<_>>().chunk_by(|a, b| a.is_ascii() == b.is_ascii()) {
                    let piece: String = piece.iter().collect();
                    let stroke = if piece.is_ascii() { Stroke::Keys(&piece) } else { Stroke::ForeignKeys(&piece) };
                    interaction.run(action.strike_anywhere(stroke, entry.delay)).await?;
                }
                if interaction.missed().await? {
                    return Err(crate::interaction::aiming::target::restless(&now));
                }
            }
        }
        Ok(Expectation::Unreadable("it takes keys, and has no value"))
    }
}
