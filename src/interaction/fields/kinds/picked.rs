//! Native dates, times, colours and ranges. No keys work for these everywhere, so they are set by script.

use async_trait::async_trait;

use crate::browser::Caret;
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::fields::kind::{Content, Expectation, FieldKind, WENT_AWAY};
use crate::interaction::fields::meaning::{self, Match};
use crate::interaction::fields::typing::filling;
use crate::interaction::{Actor, Element, Entry, Interaction};
use crate::model::Flags;

pub struct PickedValue;

#[async_trait]
impl FieldKind for PickedValue {
    fn recognise(&self, field: &Element, _: &Entry) -> bool {
        form_of(field).is_some()
    }

    async fn read(&self, actor: &Actor, field: &Element) -> Result<Content> {
        Ok(vec![actor.page().field_content(field.node().id).await?])
    }

    async fn write(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        entry: &Entry,
        _: &Content,
    ) -> Result<Expectation> {
        let action = interaction.authorise(field.clone(), &filling(field, entry, "type")).await?;
        if interaction.run(action.set_value(entry.text().trim())).await? == Some(false) {
            let message =
                format!("The field does not take that value. It takes {}.", form_of(field).unwrap_or_default());
            return Err(Error::new(Code::ValidationFailed, message).because(Reason::BadValue).page_text(field.line()));
        }
        // Some sliders take in a value only when a key or the pointer lets go of them.
        if &*field.node().role == "slider" {
            let is_lowest = meaning::compare(&entry.text(), &field.node().extra().min, true) != Match::Different;
            let keys = if is_lowest { ["ArrowUp", "ArrowDown"] } else { ["ArrowDown", "ArrowUp"] };
            for key in keys {
                let Some(now) = interaction.afterwards(field).await? else { return Ok(WENT_AWAY) };
                interaction.edit(&now, entry, Caret::Keep, &[key]).await?;
            }
        }
        Ok(Expectation::Holds(action.target.element, vec![entry.text()]))
    }

    fn compare(&self, _: &Element, wanted: &Content, held: &Content) -> Match {
        meaning::compare(&wanted.concat(), &held.concat(), true)
    }
}

fn form_of(field: &Element) -> Option<&'static str> {
    let node = field.node();
    let is_range = &*node.role == "slider" && node.has(Flags::EDITABLE);
    node.picked_form().or(is_range.then_some("a number on one of its steps"))
}
