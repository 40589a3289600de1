//! Sets the controls that are chosen from rather than typed in: boxes, radios, native selects and sliders.

use crate::browser::{Approach, Caret};
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::{Click, Element, Gesture, Interaction};
use crate::model::text::fold;
use crate::model::{Flags, NodeIx};
use crate::policy::Activity;
use crate::refs::Purpose;

const MAX_SLIDER_KEYS: usize = 2000;

pub fn as_switch(value: &str) -> Option<bool> {
    match fold(value).as_str() {
        "true" | "1" | "yes" | "on" | "checked" | "check" => Some(true),
        "false" | "0" | "no" | "off" | "unchecked" | "uncheck" | "" => Some(false),
        _ => None,
    }
}

/// The one label that is the wanted text, or else the only one that contains it.
pub(in crate::interaction) fn pick<'a>(labels: impl Iterator<Item = &'a str>, wanted: &str) -> Option<usize> {
    let (labels, wanted): (Vec<String>, String) = (labels.map(fold).collect(), fold(wanted));
    let only = |test: &dyn Fn(&str) -> bool| {
        let mut found = (0..labels.len()).filter(|&index| test(&labels[index]));
        found.next().filter(|_| found.next().is_none() && !wanted.is_empty())
    };
    labels.iter().position(|label| *label == wanted).or_else(|| only(&|label| label.contains(&wanted)))
}

pub(in crate::interaction) fn no_such_option<'a>(field: &Element, labels: impl Iterator<Item = &'a str>) -> Error {
    let offered: Vec<_> = labels.take(40).map(|label| crate::model::text::clip(label, 60)).collect();
    let refusal =
        Error::new(Code::NotFound, "The field has no one option that fits the value.").because(Reason::NoSuchOption);
    refusal.hint(format!(r#"get_page_view(location="{}")"#, field.handle())).page_text(format!(
        "{}\noptions: {}",
        field.line(),
        offered.join(" | ")
    ))
}

pub(in crate::interaction) fn not_taken(field: &Element) -> Error {
    Error::new(Code::ValidationFailed, "The control did not take the value: the page undid or ignored it.")
        .because(Reason::InputDiscarded)
        .page_text(field.line())
}

impl Interaction {
    /// The control after the page has answered; `None` if setting it made it go.
    pub(in crate::interaction) async fn afterwards(&mut self, control: &Element) -> Result<Option<Element>> {
        self.settled().await?;
        Ok(self.actor.refind(control).await.ok())
    }

    pub(in crate::interaction) async fn set_checked(&mut self, control: Element, wanted: bool) -> Result<()> {
        let is_set = |control: &Element| control.node().has(if wanted { Flags::CHECKED } else { Flags::UNCHECKED });
        if !wanted && !is_set(&control) && &*control.node().role == "radio" {
            return Err(Error::bad_params("A radio button is cleared by choosing another.").page_text(control.line()));
        }
        let mut control = control;
        // A box in the mixed state may need a second click.
        for _ in 0..1 + usize::from(control.node().has(Flags::MIXED)) {
            if is_set(&control) {
                return Ok(());
            }
            control.handle();
            self.click(control.clone(), &Click::default()).await?;
            let Some(now) = self.afterwards(&control).await? else { return Ok(()) };
            control = now;
        }
        if is_set(&control) { Ok(()) } else { Err(not_taken(&control)) }
    }

    /// Ticks the radio buttons or boxes of a group by their labels.
    pub(in crate::interaction) async fn choose_in_group(
        &mut self,
        group: &Element,
        members: &[NodeIx],
        values: &[String],
    ) -> Result<()> {
        let labels = || members.iter().map(|&ix| &*group.reading.snapshot[ix].name);
        let chosen: Vec<usize> = values
            .iter()
            .map(|value| pick(labels(), value).ok_or_else(|| no_such_option(group, labels())))
            .collect::<Result<_>>()?;
        let targets: Vec<Element> = members.iter().map(|&ix| group.at(ix)).collect();
        let wanted = targets.iter().enumerate().map(|(index, target)| (target, chosen.contains(&index)));
        let changes: Vec<_> = wanted
            .filter(|(target, on)| *on || &*target.node().role != "radio")
            .map(|(target, on)| (target.handle(), on))
            .collect();
        for (handle, on) in changes {
            let control = self.actor.locate_again(&handle.into(), Purpose::Fill).await?;
            self.set_checked(control, on).await?;
        }
        Ok(())
    }

    pub(in crate::interaction) async fn select_native(&mut self, field: Element, values: &[String]) -> Result<()> {
        let mut gesture = Gesture::new(Approach::Keys, Activity::Fill, None, "choose an option");
        gesture.values = values.join(", ").into();
        let action = self.authorise(field, &gesture).await?;
        let (page, field, id) = (self.actor.page().clone(), &action.target.element, action.target.expected.id);
        let options = page.select_options(id).await?;
        let labels = || options.iter().map(|option| option.label.as_str());
        let find = |value: &str| {
            labels()
                .position(|label| fold(label) == fold(value))
                .or_else(|| options.iter().position(|option| option.value == value))
                .or_else(|| pick(labels(), value))
        };
        let values: Vec<&str> = match values {
            [list] if field.node().has(Flags::MULTIPLE) && find(list).is_none() => {
                list.split(',').map(str::trim).filter(|value| !value.is_empty()).collect()
            }
            _ => values.iter().map(String::as_str).collect(),
        };
        if values.len() != 1 && !field.node().has(Flags::MULTIPLE) {
            return Err(Error::bad_params("That select takes one value.").page_text(field.line()));
        }
        let indexes: Vec<usize> = values
            .iter()
            .map(|value| find(value).ok_or_else(|| no_such_option(field, labels())))
            .collect::<Result<_>>()?;
        if indexes.iter().any(|&index| options[index].disabled) {
            return Err(Error::new(Code::ValidationFailed, "That option is disabled.")
                .because(Reason::Disabled)
                .page_text(field.line()));
        }
        self.run(action.select(&indexes)).await?;
        // The choice often loads the next field's options.
        let Some(now) = self.afterwards(field).await? else { return Ok(()) };
        let held = page.select_options(now.node().id).await?;
        let is_kept =
            |&index: &usize| held.iter().any(|option| option.selected && option.value == options[index].value);
        if indexes.iter().all(is_kept) { Ok(()) } else { Err(not_taken(&now)) }
    }

    /// Moves an ARIA slider or spin button with the keys that a person would use.
    pub(in crate::interaction) async fn step_to(&mut self, field: Element, value: &str) -> Result<()> {
        let number = |text: &str| text.trim().parse::<f64>().ok();
        let range = field.node().extra();
        let wanted = number(value).filter(|wanted| {
            number(&range.min).is_none_or(|min| *wanted >= min) && number(&range.max).is_none_or(|max| *wanted <= max)
        });
        let wanted = wanted.ok_or_else(|| {
            Error::new(Code::ValidationFailed, "The value is not a number within the control's range.")
                .because(Reason::BadValue)
                .page_text(field.line())
        })?;
        let mut gesture = Gesture::new(Approach::Keys, Activity::Fill, None, "move a slider");
        gesture.values = value.into();
        let action = self.authorise(field, &gesture).await?;
        let mut field = action.target.element.clone();
        action.focus(Caret::Keep).await?;
        let position = |field: &Element| field.node().value.as_deref().and_then(number).unwrap_or_default();
        let mut presses = 0;
        for (up, down) in [("PageUp", "PageDown"), ("ArrowRight", "ArrowLeft"), ("ArrowUp", "ArrowDown")] {
            // The first press of a key shows how far it moves.
            let mut step: Option<f64> = None;
            loop {
                let (from, gap) = (position(&field), wanted - position(&field));
                let count = step
                    .map_or(usize::from(gap.abs() > 1e-9), |step| (gap.abs() / step + 1e-6) as usize)
                    .min(MAX_SLIDER_KEYS - presses);
                if count == 0 {
                    break;
                }
                for _ in 0..count {
                    self.run(action.press(if gap > 0.0 { up } else { down })).await?;
                }
                presses += count;
                field = self.afterwards(&field).await?.ok_or_else(|| not_taken(&field))?;
                let moved = (position(&field) - from) * gap.signum();
                if moved <= 0.0 {
                    break;
                }
                step = step.or(Some(moved));
            }
        }
        if (position(&field) - wanted).abs() < 1e-6 { Ok(()) } else { Err(not_taken(&field)) }
    }
}
