//! A slider or a spin button that the page draws, moved with the keys that a person would use.

use async_trait::async_trait;

use crate::browser::Caret;
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::fields::kind::{Content, Expectation, FieldKind, WENT_AWAY};
use crate::interaction::fields::meaning::Match;
use crate::interaction::fields::options::no_such_option;
use crate::interaction::{Actor, Element, Entry, Interaction};
use crate::model::Flags;
use crate::model::text::fold;

const MAX_KEYS: usize = 2000;
const MAX_NAMED_STEPS: usize = 50;
const KEYS: [(&str, &str); 3] = [("PageUp", "PageDown"), ("ArrowRight", "ArrowLeft"), ("ArrowUp", "ArrowDown")];

pub struct Slider;

#[async_trait]
impl FieldKind for Slider {
    fn recognise(&self, field: &Element, entry: &Entry) -> bool {
        let node = field.node();
        entry.is_choice()
            && matches!(&*node.role, "slider" | "spinbutton")
            && (!node.has(Flags::EDITABLE) || goes_by_name(field, entry))
    }

    async fn read(&self, _: &Actor, field: &Element) -> Result<Content> {
        Ok(vec![position(field).to_string()])
    }

    async fn write(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        entry: &Entry,
        _: &Content,
    ) -> Result<Expectation> {
        let (range, wanted) = (field.node().extra(), number(&entry.text()));
        if goes_by_name(field, entry) {
            return step_to_name(interaction, field, entry).await;
        }
        let is_within = |it: &f64| {
            number(&range.min).is_none_or(|min| *it >= min) && number(&range.max).is_none_or(|max| *it <= max)
        };
        let Some(wanted) = wanted.filter(is_within) else {
            let refusal = Error::new(Code::ValidationFailed, "The value is not a number within the control's range.");
            return Err(refusal.because(Reason::BadValue).page_text(field.line()));
        };
        let (mut field, mut presses) = (field.clone(), 0);
        for (up, down) in KEYS {
            // The first press of a key shows how far it moves.
            let mut step: Option<f64> = None;
            loop {
                let (from, gap) = (position(&field), wanted - position(&field));
                let count = step.map_or(usize::from(gap.abs() > 1e-9), |step| (gap.abs() / step + 1e-6) as usize);
                let count = count.min(MAX_KEYS - presses);
                if count == 0 {
                    break;
                }
                presses += count;
                interaction.edit(&field, entry, Caret::Keep, &vec![if gap > 0.0 { up } else { down }; count]).await?;
                let Some(now) = interaction.afterwards(&field).await? else { return Ok(WENT_AWAY) };
                let moved = (position(&now) - from) * gap.signum();
                field = now;
                if moved <= 0.0 {
                    break;
                }
                step = step.or(Some(moved));
            }
        }
        Ok(Expectation::Holds(field, vec![wanted.to_string()]))
    }

    fn compare(&self, _: &Element, wanted: &Content, held: &Content) -> Match {
        Match::from(number(&wanted.concat()).zip(number(&held.concat())).is_some_and(|(a, b)| (a - b).abs() < 1e-6))
    }
}

/// Its steps have names, or numbers other than their positions.
fn goes_by_name(field: &Element, entry: &Entry) -> bool {
    let name = &field.node().extra().hint;
    let is_renumbered = number(name).is_some_and(|named| named != position(field));
    !entry.is_restored && !name.is_empty() && (number(&entry.text()).is_none() || is_renumbered)
}

/// For a slider whose steps have names: up to its end, and then down to its start.
async fn step_to_name(interaction: &mut Interaction, field: &Element, entry: &Entry) -> Result<Expectation> {
    let (mut field, mut names) = (field.clone(), Vec::new());
    for key in ["ArrowRight", "ArrowLeft"] {
        names.clear();
        while names.len() < MAX_NAMED_STEPS && !names.contains(&field.node().extra().hint) {
            names.push(field.node().extra().hint.clone());
            if fold(&field.node().extra().hint) == fold(&entry.text()) {
                return Ok(Expectation::Holds(field.clone(), vec![position(&field).to_string()]));
            }
            interaction.edit(&field, entry, Caret::Keep, &[key]).await?;
            let Some(now) = interaction.afterwards(&field).await? else { return Ok(WENT_AWAY) };
            field = now;
        }
    }
    Err(no_such_option(&field, names.iter().rev().map(String::as_str)))
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

fn position(field: &Element) -> f64 {
    field.node().value.as_deref().and_then(number).unwrap_or_default()
}
