//! A checkbox, a switch, or one radio button that is given true.

use async_trait::async_trait;

use crate::error::{Error, Result};
use crate::interaction::fields::kind::{Content, Expectation, FieldKind};
use crate::interaction::{Actor, Click, Element, Entry, Interaction};
use crate::model::Flags;
use crate::model::text::fold;

pub struct Checkbox;

#[async_trait]
impl FieldKind for Checkbox {
    fn recognise(&self, field: &Element, entry: &Entry) -> bool {
        // "No" and "1" name a radio button's neighbours.
        let names_state = ["true", "false", "on", "checked", "check"].contains(&entry.text().as_str());
        let is_box = field.node().is_checkable() || field.node().is_drawn_switch();
        entry.is_choice() && is_box && (names_state || &*field.node().role != "radio")
    }

    async fn read(&self, _: &Actor, field: &Element) -> Result<Content> {
        let node = field.node();
        Ok(vec![if node.has(Flags::MIXED) { "mixed".into() } else { (node.is_on() == Some(true)).to_string() }])
    }

    async fn write(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        entry: &Entry,
        _: &Content,
    ) -> Result<Expectation> {
        let wanted = match fold(&entry.text()).as_str() {
            "true" | "1" | "yes" | "on" | "checked" | "check" => true,
            "false" | "0" | "no" | "off" | "unchecked" | "uncheck" | "" => false,
            _ => return Err(Error::bad_params("A checkbox takes true or false.").page_text(field.line())),
        };
        if !wanted && field.node().has(Flags::CHECKED) && &*field.node().role == "radio" {
            return Err(Error::bad_params("A radio button is cleared by choosing another.").page_text(field.line()));
        }
        interaction.set_checked(field, wanted).await?;
        Ok(Expectation::Holds(field.clone(), vec![wanted.to_string()]))
    }
}

impl Interaction {
    pub(super) async fn set_checked(&mut self, control: &Element, wanted: bool) -> Result<()> {
        let mut now = Some(control.clone());
        // A box in the mixed state may need a second click.
        for _ in 0..1 + usize::from(control.node().has(Flags::MIXED)) {
            let Some(unset) = now.filter(|now| now.node().is_on() != Some(wanted)) else { break };
            self.click(unset.clone(), &Click::default()).await?;
            now = self.afterwards(&unset).await?;
        }
        Ok(())
    }
}
