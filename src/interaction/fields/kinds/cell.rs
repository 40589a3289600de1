//! An editable cell of a table. A grid ignores what is typed into its HTML, and opens an editor at the first key.

use async_trait::async_trait;

use crate::browser::Commit;
use crate::error::Result;
use crate::interaction::fields::kind::{Content, Expectation, FieldKind, WENT_AWAY};
use crate::interaction::fields::meaning::{self, Match};
use crate::interaction::{Actor, Click, Element, Entry, Format, Interaction};
use crate::model::Kind;
use crate::policy::classify::ActionKind;

pub struct Cell;

#[async_trait]
impl FieldKind for Cell {
    fn recognise(&self, field: &Element, entry: &Entry) -> bool {
        let snapshot = &field.reading.snapshot;
        let is_cell = |ix: usize| snapshot[ix].kind == Kind::Cell && snapshot.children(ix).count() == 1;
        field.node().extra().input_type == "editor"
            && snapshot.parent(field.ix).is_some_and(is_cell)
            && entry.format != Format::Markdown
    }

    async fn read(&self, actor: &Actor, field: &Element) -> Result<Content> {
        Ok(vec![actor.page().field_content(field.node().id).await?.trim().to_owned()])
    }

    async fn write(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        entry: &Entry,
        before: &Content,
    ) -> Result<Expectation> {
        let wanted = if entry.replace { entry.text() } else { before.concat() + &entry.text() };
        interaction.click(field.clone(), &Click::default()).await?;
        let Some(cell) = interaction.afterwards(field).await? else { return Ok(WENT_AWAY) };
        // Never Control+A, which would select the whole grid.
        let Some(typed) = interaction.type_over(&cell, entry, &wanted, &before.concat()).await? else {
            return Ok(WENT_AWAY);
        };
        match typed.node().id == cell.node().id {
            true => interaction.commit(Commit::Leave).await?,
            false => interaction.press(typed, "Enter", ActionKind::Enter).await?,
        }
        interaction.settle().await?;
        Ok(Expectation::Holds(cell, vec![wanted]))
    }

    fn compare(&self, _: &Element, wanted: &Content, held: &Content) -> Match {
        meaning::compare(&wanted.concat(), &held.concat(), false)
    }
}
