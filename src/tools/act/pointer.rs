//! `click`, `hover` and `drag`.

use crate::browser::{Button, Point};
use crate::interaction::{Click, Destination, Interaction, keys};
use crate::model::Flags;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct ClickArguments {
    /// A ref, or JSON as for get_page_view
    location: Location,
    button: Option<Which>,
    click_count: Option<u32>,
    /// Alt, Control, Meta, Shift
    modifiers: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Which {
    Left,
    Right,
    Middle,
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
        let button = match arguments.button {
            None | Some(Which::Left) => Button::Left,
            Some(Which::Right) => Button::Right,
            Some(Which::Middle) => Button::Middle,
        };
        let modifiers =
            arguments.modifiers.unwrap_or_default().iter().map(|name| keys::modifier(name)).collect::<Result<_>>()?;
        let target = call.locate(&arguments.location, Purpose::Press).await?;
        click_on(&call, target, &Click { button, count, modifiers }).await
    })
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
        hover_on(&call, call.locate(&location, Purpose::Press).await?).await
    })
}

pub async fn hover_on(call: &PageCall, target: Element) -> Result<Reply> {
    let mut interaction = Interaction::new(call.actor(), target.reading.clone());
    let hovered = interaction.hover(target).await;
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
    let destination = match to.coordinate {
        Some(at) => Destination::Point(Point { x: at.x, y: at.y }),
        None => Destination::Element(call.locate(&to, Purpose::Press).await?),
    };
    let grip = location.coordinate.map(|at| Point { x: at.x, y: at.y });
    let mut interaction = Interaction::new(call.actor(), source.reading.clone());
    let dragged = interaction.drag(source, grip, destination).await;
    interaction.finish(dragged).await.map(Reply::from)
}
