//! `click`, `hover` and `drag`.

use super::form::choose_option;
use crate::browser::{Button, Point};
use crate::interaction::{Click, Destination, Interaction, keys};
use crate::model::{Flags, Kind};
use crate::tools::prelude::*;

const MAX_REPEATS: usize = 100;

#[derive(Deserialize, JsonSchema)]
struct ClickArguments {
    /// A ref, or JSON as for get_page_view
    location: Location,
    button: Option<Which>,
    click_count: Option<u32>,
    /// Alt, Control, Meta, Shift
    modifiers: Option<Vec<String>>,
    /// Separate clicks
    repeat: Option<usize>,
    /// Read the page that it leads to
    #[expect(dead_code, reason = "the pipeline reads it")]
    read: Option<bool>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, Default)]
#[serde(rename_all = "snake_case")]
pub(super) enum Which {
    #[default]
    Left,
    Right,
    Middle,
}

impl From<Which> for Button {
    fn from(which: Which) -> Self {
        match which {
            Which::Left => Self::Left,
            Which::Right => Self::Right,
            Which::Middle => Self::Middle,
        }
    }
}

pub fn click() -> Tool {
    let spec = Spec {
        name: "click".into(),
        pack: Pack::Lite,
        effect: Effect::Acts,
        gate: Gate::ByTarget,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(58),
        description: "Click an element. Returns what changed (+ new, - gone, ~ changed), so no second read is needed."
            .into(),
    };
    Tool::new(spec, |call: PageCall, arguments: ClickArguments| async move {
        let count = arguments.click_count.unwrap_or(1);
        if !(1..=3).contains(&count) {
            return Err(Error::bad_params("`click_count` is 1, 2 or 3."));
        }
        if arguments.repeat.is_some_and(|times| !(1..=MAX_REPEATS).contains(&times)) {
            return Err(Error::bad_params(format!("`repeat` is from 1 to {MAX_REPEATS}.")));
        }
        let button = arguments.button.unwrap_or_default().into();
        let modifiers =
            arguments.modifiers.unwrap_or_default().iter().map(|name| keys::modifier(name)).collect::<Result<_>>()?;
        let click = Click { button, count, modifiers, point: point_of(&arguments.location) };
        let located = call.actor().locate_again(&arguments.location, Purpose::Press).await;
        if let Some(reply) = click_in_field(&call, &arguments.location, &located, &click).await? {
            return Ok(reply);
        }
        let target = match located {
            Err(error) if error.code == Code::NotFound => {
                return choose_option(&call, &arguments.location, error).await;
            }
            outcome => outcome?,
        };
        call.actor().record(&target);
        match arguments.repeat.filter(|times| *times > 1) {
            Some(times) => click_repeatedly(&call, target, &arguments.location, &click, times).await,
            None => click_on(&call, target, &click).await,
        }
    })
}

/// `None` unless the location's words are what a field or an editor holds.
async fn click_in_field(
    call: &PageCall,
    location: &Location,
    located: &Result<Element>,
    click: &Click,
) -> Result<Option<Reply>> {
    let only_words = |words: &&String| *location == Location { text: Some((*words).clone()), ..Location::default() };
    let (words, field) = match (&location.text, located) {
        // A part of the page fits by the text of the fields in it, too.
        (Some(words), Ok(target)) if target.node().kind != Kind::Control || target.node().has(Flags::EDITABLE) => {
            (words, Some(target))
        }
        (Some(words), Err(error)) if error.code == Code::NotFound && only_words(&words) => (words, None),
        _ => return Ok(None),
    };
    let found = match call.actor().occurrence(field, words).await {
        Err(error) if error.code != Code::AmbiguousLocation => return Ok(None),
        outcome => outcome?,
    };
    call.actor().record(&found.field);
    let mut interaction = Interaction::new(call.actor(), found.field.reading.clone());
    let clicked = interaction.click_words(found, click).await;
    interaction.finish(clicked).await.map(|outcome| Some(outcome.into()))
}

fn point_of(location: &Location) -> Option<Point> {
    location.coordinate.map(Point::from)
}

async fn click_repeatedly(
    call: &PageCall,
    target: Element,
    location: &Location,
    click: &Click,
    times: usize,
) -> Result<Reply> {
    let mut interaction = Interaction::new(call.actor(), target.reading.clone());
    let clicked = interaction.click_repeatedly(target, location, click, times).await;
    let made = *clicked.as_ref().unwrap_or(&0);
    let mut reply = Reply::from(interaction.finish(clicked.map(drop)).await?).with("clicks", made);
    if made < times && call.is_step() {
        let message = format!("Only {made} of {times} clicks were made, and later steps would count on all of them.");
        return Err(Error::new(Code::ValidationFailed, message).page_text(call.vault().reveal(&reply.body)));
    }
    if made < times {
        let why = if call.actor().has_spent_yes() { ", since a person's yes serves once" } else { "" };
        reply.footer = format!("stopped after {made} of {times} clicks{why}\n{}", reply.footer).trim_end().to_owned();
    }
    Ok(reply)
}

pub async fn click_on(call: &PageCall, target: Element, click: &Click) -> Result<Reply> {
    if !target.node().extra().options.is_empty() && !target.node().has(Flags::MULTIPLE) {
        let hint = format!(r#"fill_form(fields=[{{"ref":"{}","value":"an option"}}])"#, target.handle());
        return Err(Error::bad_params("A native select's list opens outside the page. Choose by value instead.")
            .hint(hint)
            .page_text(target.line()));
    }
    let mut interaction = Interaction::new(call.actor(), target.reading.clone());
    let clicked = interaction.click(target, click).await;
    interaction.finish(clicked).await.map(Reply::from)
}

#[derive(Deserialize, JsonSchema)]
struct HoverArguments {
    location: Location,
}

pub fn hover() -> Tool {
    let spec = Spec {
        name: "hover".into(),
        pack: Pack::Lite,
        effect: Effect::Acts,
        gate: Gate::ByTarget,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(58),
        description: "Move the pointer over an element, and return what appeared.".into(),
    };
    Tool::new(spec, |call: PageCall, HoverArguments { location }| async move {
        hover_on(&call, call.locate(&location, Purpose::Press).await?, point_of(&location)).await
    })
}

pub async fn hover_on(call: &PageCall, target: Element, point: Option<Point>) -> Result<Reply> {
    let mut interaction = Interaction::new(call.actor(), target.reading.clone());
    let hovered = interaction.hover(target, point).await;
    interaction.finish(hovered).await.map(Reply::from)
}

#[derive(Deserialize, JsonSchema)]
struct DragArguments {
    location: Location,
    /// Where to drop it
    to: Location,
}

pub fn drag() -> Tool {
    let spec = Spec {
        name: "drag".into(),
        pack: Pack::Lite,
        effect: Effect::Acts,
        gate: Gate::ByTarget,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(58),
        description: "Drag one element onto another, or to {coordinate:{x,y}}.".into(),
    };
    Tool::new(spec, run_drag)
}

async fn run_drag(call: PageCall, DragArguments { location, to }: DragArguments) -> Result<Reply> {
    let source = call.locate(&location, Purpose::Press).await?;
    source.handle();
    let destination = match point_of(&to) {
        Some(point) => Destination::Point(point),
        None => Destination::Element(call.locate(&to, Purpose::Press).await?),
    };
    let mut interaction = Interaction::new(call.actor(), source.reading.clone());
    let dragged = interaction.drag(source, point_of(&location), destination).await;
    interaction.finish(dragged).await.map(Reply::from)
}
