//! Inputs and text areas.

use async_trait::async_trait;

use crate::browser::{Caret, Commit};
use crate::error::Result;
use crate::interaction::fields::kind::{Content, Expectation, FieldKind, WENT_AWAY};
use crate::interaction::fields::meaning::{self, Match, dates};
use crate::interaction::fields::traces::newly_beside;
use crate::interaction::fields::typing::takes_text;
use crate::interaction::{Actor, Element, Entry, Format, Interaction};
use crate::model::Flags;
use crate::model::text::{clip, fold};

pub struct Text;

#[async_trait]
impl FieldKind for Text {
    fn recognise(&self, field: &Element, _: &Entry) -> bool {
        takes_text(field)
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
        let (text, before) = (meaning::with_line_feeds(&entry.text()), before.concat());
        let text = dates::in_pattern(&text, &field.node().extra().placeholder).unwrap_or(text);
        let text = dates::like(&text, &before).unwrap_or(text);
        // A mask's empty places are not content to add to.
        let kept = before.split_once("__").map_or(before.as_str(), |(kept, _)| kept);
        let adds = !entry.replace && (kept == before && !kept.is_empty() || kept.contains(char::is_alphanumeric));
        let wanted = if adds { format!("{kept}{text}") } else { text.clone() };
        let typed = match adds {
            true => interaction.type_keys(field, entry, &text, Caret::End).await?,
            false => interaction.type_over(field, entry, &text, &before).await?,
        };
        let Some(typed) = typed else { return Ok(WENT_AWAY) };
        let held = interaction.drop_completion(&typed, entry).await?;
        if let Some(held) = held.filter(|held| held.len() < wanted.len() && wanted.ends_with(held.trim_start())) {
            let moved = &wanted[..wanted.len() - held.trim_start().len()];
            if let Some(now) = interaction.shows_beside(field, moved).await? {
                let line =
                    format!("the page took {:?} out of {}, and shows it beside it", clip(moved, 200), now.handle());
                interaction.remarks.add(line);
                return Ok(Expectation::Holds(now, vec![held]));
            }
        }
        match () {
            // With the focus back, its calendar would open over what follows.
            () if entry.fills && dates::Moment::parse(&text, false).is_some() => {
                interaction.commit(Commit::Dismiss).await?
            }
            () if entry.fills && &*field.node().role == "spinbutton" => interaction.commit(Commit::Always).await?,
            () if entry.fills => interaction.commit(Commit::IfEntered).await?,
            () => {}
        }
        if entry.fills && interaction.has_made_chip(&typed, &wanted).await {
            interaction
                .remarks
                .add(format!("the page made it a chip beside {}; give a list to replace them all", typed.handle()));
            return Ok(Expectation::Seen);
        }
        Ok(Expectation::Holds(typed, vec![wanted]))
    }

    fn compare(&self, field: &Element, wanted: &Content, held: &Content) -> Match {
        match field.node().has(Flags::PASSWORD) {
            true => Match::from(wanted == held),
            false => meaning::compare(&wanted.concat(), &held.concat(), &*field.node().role == "spinbutton"),
        }
    }

    /// Pasted, since keys are what the page has just mangled; but some masks take nothing else.
    async fn restore(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        earlier: &Entry,
        held: &Content,
    ) -> Result<()> {
        let (mut field, mut held) = (field.clone(), held.clone());
        for format in [Format::Paste, Format::Text] {
            interaction
                .type_over(&field, &Entry { format, ..earlier.clone() }, &earlier.text(), &held.concat())
                .await?;
            interaction.commit(if earlier.fills { Commit::Dismiss } else { Commit::IfEntered }).await?;
            let Some(now) = interaction.afterwards(&field).await? else { break };
            (held, field) = (self.read(&interaction.actor, &now).await?, now);
            if self.compare(&field, &earlier.values, &held) != Match::Different {
                break;
            }
        }
        Ok(())
    }
}

impl Interaction {
    /// Empties the field with a key of its own first, since a page may collapse a selection that is typed over.
    pub(in crate::interaction::fields) async fn type_over(
        &mut self,
        field: &Element,
        entry: &Entry,
        text: &str,
        held: &str,
    ) -> Result<Option<Element>> {
        let mut field = field.clone();
        if !held.is_empty() {
            self.edit(&field, entry, Caret::All, &["Delete"]).await?;
            let actor = self.actor.clone();
            field = match self.unless_leaving(actor.same_field(&field)).await? {
                Some(Some(same)) => same,
                _ if text.is_empty() => return Ok(None),
                _ => field,
            };
        }
        if text.is_empty() { Ok(Some(field)) } else { self.type_keys(&field, entry, text, Caret::All).await }
    }

    /// Deletes what the page has added after the caret, selected, as its guess. Returns what is left, if the field is.
    async fn drop_completion(&mut self, field: &Element, entry: &Entry) -> Result<Option<String>> {
        let page = self.actor.page().clone();
        let Ok(Some(content)) = self.unless_leaving(page.content_of(field.node().id)).await else { return Ok(None) };
        if content.ends_in_completion {
            self.edit(field, entry, Caret::Keep, &["Delete"]).await?;
        }
        Ok(Some(content.text))
    }

    async fn has_made_chip(&mut self, field: &Element, text: &str) -> bool {
        let (page, id) = (self.actor.page().clone(), field.node().id);
        let look = async {
            Ok(page.field_content(id).await?.is_empty()
                && page.chips(id).await?.iter().any(|it| fold(it) == fold(text)))
        };
        self.unless_leaving(look).await.is_ok_and(|made| made == Some(true))
    }

    /// The field, if a separator has turned `moved` into a folder or a chip beside it.
    async fn shows_beside(&mut self, field: &Element, moved: &str) -> Result<Option<Element>> {
        if moved.ends_with(char::is_alphanumeric) || field.node().has(Flags::SECRET) {
            return Ok(None);
        }
        Ok(self.afterwards(field).await?.filter(|now| !newly_beside(field, now, moved).is_empty()))
    }
}
