//! What every kind of field can do.

use async_trait::async_trait;

use super::meaning::Match;
use crate::error::Result;
use crate::interaction::{Actor, Element, Entry, Interaction};
use crate::model::text::fold;

/// What a field holds: one text, or one for each of its choices or boxes.
pub type Content = Vec<String>;

/// What is left to check once a kind has sent its input.
pub enum Expectation {
    /// The element is the field, or the one to which the page passed its work.
    Holds(Element, Content),
    /// The kind saw the value arrive somewhere else.
    Seen,
    /// Why nothing can be read back.
    Unreadable(&'static str),
}

pub const WENT_AWAY: Expectation = Expectation::Unreadable("the page moved on");

#[async_trait]
pub trait FieldKind: Sync {
    fn recognise(&self, field: &Element, entry: &Entry) -> bool;

    async fn read(&self, actor: &Actor, field: &Element) -> Result<Content>;

    /// Sends the input, once.
    async fn write(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        entry: &Entry,
        before: &Content,
    ) -> Result<Expectation>;

    /// What a result shows of the content.
    fn text_of(&self, content: &Content) -> String {
        content.iter().filter(|text| !text.is_empty()).cloned().collect::<Vec<_>>().join(", ")
    }

    /// By default, the same choices in any order.
    fn compare(&self, _field: &Element, wanted: &Content, held: &Content) -> Match {
        let sorted = |content: &Content| {
            let mut texts: Vec<String> = content.iter().map(|text| fold(text)).filter(|it| !it.is_empty()).collect();
            texts.sort();
            texts
        };
        Match::from(sorted(wanted) == sorted(held))
    }

    /// `earlier` has what the field held before, and `held` what it holds now.
    async fn restore(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        earlier: &Entry,
        held: &Content,
    ) -> Result<()> {
        self.write(interaction, field, earlier, held).await.map(drop)
    }
}
