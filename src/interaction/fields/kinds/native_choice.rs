//! The browser's own select. Its list is no part of the page, so it is set by script.

use async_trait::async_trait;

use crate::error::{Code, Error, Reason, Result};
use crate::interaction::fields::kind::{Content, Expectation, FieldKind};
use crate::interaction::fields::options::{Picked, no_such_option, pick};
use crate::interaction::fields::typing::filling;
use crate::interaction::{Actor, Element, Entry, Interaction};
use crate::model::text::clip;
use crate::model::{Flags, Kind};

pub struct NativeChoice;

#[async_trait]
impl FieldKind for NativeChoice {
    fn recognise(&self, field: &Element, entry: &Entry) -> bool {
        entry.is_choice() && !field.node().extra().options.is_empty()
    }

    async fn read(&self, actor: &Actor, field: &Element) -> Result<Content> {
        let options = actor.page().select_options(field.node().id).await?;
        Ok(options.into_iter().filter(|option| option.selected).map(|option| option.label).collect())
    }

    async fn write(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        entry: &Entry,
        _: &Content,
    ) -> Result<Expectation> {
        let action = interaction.authorise(field.clone(), &filling(field, entry, "choose an option")).await?;
        let options = interaction.actor.page().select_options(action.target.expected.id).await?;
        let labels = || options.iter().map(|option| option.label.as_str());
        let find = |value: &str| match pick(labels(), value).filter(|picked| picked.suits(entry)) {
            exact @ Some(Picked::Exact(_)) => exact,
            partial => options.iter().position(|option| option.value == value).map(Picked::Exact).or(partial),
        };
        let is_multiple = field.node().has(Flags::MULTIPLE);
        let values: Vec<&str> = match &entry.values[..] {
            [list] if is_multiple && find(list).is_none() => {
                list.split(',').map(str::trim).filter(|it| !it.is_empty()).collect()
            }
            values => values.iter().map(String::as_str).collect(),
        };
        if values.len() != 1 && !is_multiple {
            return Err(Error::bad_params("That select takes one value.").page_text(field.line()));
        }
        let mut indexes = Vec::new();
        for value in values {
            let picked = find(value).ok_or_else(|| no_such_option(field, labels()))?;
            if options[picked.index()].disabled {
                let refusal = Error::new(Code::ValidationFailed, "That option is disabled.").because(Reason::Disabled);
                return Err(refusal.page_text(field.line()));
            }
            if let Picked::Partial(index) = picked {
                interaction.completed(field, value, &options[index].label);
            }
            indexes.push(picked.index());
        }
        indexes.sort_unstable();
        indexes.dedup();
        let wanted: Content = indexes.iter().map(|&index| options[index].label.clone()).collect();
        let field = action.target.element.clone();
        // A person who picks what is chosen sends no event.
        if options.iter().enumerate().all(|(index, option)| option.selected == indexes.contains(&index)) {
            interaction.missed().await?;
            return Ok(Expectation::Holds(field, wanted));
        }
        interaction.run(action.select(&indexes)).await?;
        // The choice often loads the next field's options.
        interaction.settle().await?;
        let is_menu = !is_multiple && options.first().is_some_and(|first| first.selected && first.value.is_empty());
        if is_menu && interaction.has_acted_and_reset(&field).await? {
            let line = format!(
                "{} acted on {:?}, and went back to its first option",
                field.handle(),
                clip(&wanted.concat(), 100)
            );
            interaction.remarks.add(line);
            return Ok(Expectation::Seen);
        }
        Ok(Expectation::Holds(field, wanted))
    }
}

impl Interaction {
    /// For a select that is a menu of commands, such as "Add filter". A mere complaint beside it is no act.
    async fn has_acted_and_reset(&mut self, field: &Element) -> Result<bool> {
        let Some(now) = self.afterwards(field).await? else { return Ok(false) };
        let page = self.actor.page().clone();
        let options = self.unless_leaving(page.select_options(now.node().id)).await?.unwrap_or_default();
        let controls =
            |it: &Element| it.reading.snapshot.nodes.iter().filter(|node| node.kind == Kind::Control).count();
        let has_sent = self.actor.cause().progress().entries.iter().any(|entry| entry.was_sent());
        let has_rearranged =
            controls(&now) != controls(field) || now.reading.snapshot.url != field.reading.snapshot.url;
        Ok(options.first().is_some_and(|first| first.selected) && (has_rearranged || has_sent))
    }
}
