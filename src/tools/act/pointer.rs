//! `click`, `hover` and `drag`.

use super::approach::{self, Gesture};
use super::{Click, Hands, acts, keys};
use crate::browser::{Approach, Button, Point};
use crate::model::Flags;
use crate::policy::Activity;
use crate::tools::frame::prelude::*;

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
    let spec = acts(
        "click",
        "Click an element. Returns what changed (+ new, - gone, ~ changed), so no second read is needed.",
    );
    Tool::new(spec, |call: Call, arguments: ClickArguments| async move {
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
        click_on(&call, target, &Click { button, count, modifiers, ..Click::default() }).await
    })
}

pub async fn click_on(call: &Call, target: Target, click: &Click) -> Result<Reply> {
    if !target.node().extra().options.is_empty() && !target.node().has(Flags::MULTIPLE) {
        let hint = format!(r#"fill_form(fields=[{{"ref":"{}","value":"an option"}}])"#, target.handle());
        return Err(Error::bad_params("A native select's list opens outside the page. Choose by value instead.")
            .hint(hint)
            .page_text(target.line()));
    }
    let mut hands = Hands::new(call, target.reading.clone());
    let clicked = hands.click(target, click).await;
    hands.finish_after(clicked.map(drop)).await
}

#[derive(Deserialize, JsonSchema)]
struct HoverArguments {
    location: Location,
}

pub fn hover() -> Tool {
    Tool::new(
        acts("hover", "Move the pointer over an element, and return what appeared."),
        |call: Call, HoverArguments { location }| async move {
            hover_on(&call, call.locate(&location, Purpose::Press).await?).await
        },
    )
}

pub async fn hover_on(call: &Call, target: Target) -> Result<Reply> {
    let mut hands = Hands::new(call, target.reading.clone());
    let (reached, permit) =
        hands.clear(target, &Gesture::new(Approach::Hover, Activity::Click, None, "hover"), None).await?;
    let page = &call.tab().page;
    hands.run(page.mouse_move(&permit, reached.point, 1)).await?;
    // Looking again begins a new action in the page, which forgets this one's timers.
    if let Some(action) = hands.action() {
        action.settle().await?;
    }
    // Leaving the last place can close a menu there, and move the target.
    let moved =
        approach::reach(call, reached.target, Approach::Hover).await.ok().filter(|now| now.point != reached.point);
    if let Some(now) = moved {
        hands.run(page.mouse_move(&permit, now.point, 1)).await?;
    }
    hands.finish().await
}

#[derive(Deserialize, JsonSchema)]
struct DragArguments {
    location: Location,
    /// Where to drop it
    to: Location,
}

pub fn drag() -> Tool {
    Tool::new(acts("drag", "Drag one element onto another, or to {coordinate:{x,y}}."), run_drag)
}

async fn run_drag(call: Call, DragArguments { location, to }: DragArguments) -> Result<Reply> {
    let source = call.locate(&location, Purpose::Press).await?;
    source.handle();
    let destination = match to.coordinate {
        Some(_) => None,
        None => Some(call.locate(&to, Purpose::Press).await?),
    };
    let mut gesture = Gesture::new(Approach::Hover, Activity::Click, None, "drag");
    gesture.values =
        destination.as_ref().map(|destination| format!("to {}", destination.line())).unwrap_or_default().into();
    let mut hands = Hands::new(&call, source.reading.clone());
    let (reached, permit) = hands.clear(source, &gesture, None).await?;
    let page = &call.tab().page;
    let dragging = async {
        let from = location.coordinate.map_or(reached.point, |at| Point { x: at.x, y: at.y });
        page.mouse_move(&permit, from, 1).await?;
        page.mouse_down(&permit, Button::Left).await?;
        let moved = async {
            page.lift_drag(&permit, from).await?;
            // Libraries begin a drag only after the pointer has moved a little.
            page.mouse_move(&permit, Point { x: from.x + 6.0, y: from.y + 6.0 }, 2).await?;
            let point = match (to.coordinate, destination) {
                (Some(at), _) => Point { x: at.x, y: at.y },
                (_, Some(destination)) => approach::reach(&call, destination, Approach::Hover).await?.point,
                _ => from,
            };
            page.mouse_move(&permit, point, 6).await?;
            // A drop target learns of the pointer from a second event over it.
            page.mouse_move(&permit, point, 1).await?;
            page.drop_drag(&permit, point).await
        };
        let moved = moved.await;
        if moved.is_err() {
            page.mouse_move(&permit, from, 1).await?;
            page.key_press(&permit, "Escape").await?;
        }
        page.mouse_up(&permit, Button::Left).await.and(moved)
    };
    let dragged = hands.run(dragging).await;
    hands.finish_after(dragged.map(drop)).await
}
