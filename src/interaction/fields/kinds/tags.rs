//! A text field that is given a list. Many turn each word before a comma into a chip; in others it stays text.

use async_trait::async_trait;

use crate::browser::{Caret, Commit};
use crate::error::Result;
use crate::interaction::fields::kind::{Content, Expectation, FieldKind, WENT_AWAY};
use crate::interaction::fields::typing::takes_text;
use crate::interaction::{Actor, Element, Entry, Interaction};
use crate::model::text::fold;

pub struct Tags;

#[async_trait]
impl FieldKind for Tags {
    fn recognise(&self, field: &Element, entry: &Entry) -> bool {
        entry.is_list && entry.is_choice() && takes_text(field)
    }

    /// Its chips, and then its text.
    async fn read(&self, actor: &Actor, field: &Element) -> Result<Content> {
        let mut content = actor.page().chips(field.node().id).await?;
        content.push(actor.page().field_content(field.node().id).await?);
        Ok(content)
    }

    async fn write(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        entry: &Entry,
        before: &Content,
    ) -> Result<Expectation> {
        let values: Content = entry.values.iter().filter(|value| !value.is_empty()).cloned().collect();
        let is_wanted = |chip: &String| values.iter().any(|value| fold(value) == fold(chip));
        let (mut field, mut held, mut patience) = (field.clone(), before.clone(), 2);
        // Backspace takes off the last chip, or hands its text back. A first press may only mark it.
        loop {
            let text = held.pop().unwrap_or_default();
            field = interaction.type_over(&field, entry, "", &text).await?.unwrap_or(field);
            if patience == 0 || held.iter().all(is_wanted) {
                break;
            }
            interaction.edit(&field, entry, Caret::End, &["Backspace"]).await?;
            let Some(now) = interaction.afterwards(&field).await? else { return Ok(WENT_AWAY) };
            let left = self.read(&interaction.actor, &now).await?;
            patience = if left.len() <= held.len() { 2 } else { patience - 1 };
            (field, held) = (now, left);
        }
        let missing: Vec<&String> =
            values.iter().filter(|value| held.iter().all(|chip| fold(chip) != fold(value))).collect();
        for (index, value) in missing.iter().enumerate() {
            interaction.type_keys(&field, entry, &format!("{value},"), Caret::End).await?;
            let Some(now) = interaction.afterwards(&field).await? else { return Ok(WENT_AWAY) };
            field = now;
            if index == 0 && interaction.actor.page().field_content(field.node().id).await?.ends_with(',') {
                let rest: String = missing[1..].iter().map(|value| format!(" {value},")).collect();
                interaction.type_keys(&field, entry, &rest, Caret::End).await?;
                interaction.edit(&field, entry, Caret::End, &["Backspace"]).await?;
                interaction.commit(Commit::IfEntered).await?;
                return Ok(Expectation::Holds(field, vec![values.join(", ")]));
            }
        }
        interaction.commit(Commit::Leave).await?;
        Ok(Expectation::Holds(field, values))
    }
}
