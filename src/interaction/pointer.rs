//! Clicking, hovering and dragging.

use std::sync::Arc;

use super::authorised::AuthorisedAction;
use super::{Element, Gesture, Interaction};
use crate::browser::{Approach, Button, Point};
use crate::error::Result;
use crate::policy::Activity;
use crate::policy::classify::ActionKind;

pub struct Click {
    pub button: Button,
    pub count: u32,
    pub modifiers: Vec<String>,
}

impl Default for Click {
    fn default() -> Self {
        Self { button: Button::Left, count: 1, modifiers: Vec::new() }
    }
}

/// Where a drag ends.
pub enum Destination {
    Element(Element),
    Point(Point),
}

impl Interaction {
    pub async fn click(&mut self, element: Element, click: &Click) -> Result<()> {
        let activates = (click.button != Button::Right).then_some(ActionKind::Click);
        let gesture = Gesture::new(Approach::Click, Activity::Click, activates, "click");
        let press = |action: Arc<AuthorisedAction>| async move {
            action.click(click.button, click.count, &click.modifiers).await
        };
        let clicked = self.perform(element, &gesture, press).await?;
        let facts = &clicked.target().facts;
        if facts.submits && !facts.invalid.is_empty() {
            self.actor
                .tab
                .notify(format!("the browser does not submit a form with an invalid field. {}", facts.invalid));
        }
        Ok(())
    }

    pub async fn hover(&mut self, element: Element) -> Result<()> {
        let action = self.authorise(element, &Gesture::new(Approach::Hover, Activity::Click, None, "hover")).await?;
        self.run(action.move_pointer(action.target.point, 1)).await?;
        // Looking again begins a new action in the page, which forgets this one's timers.
        self.settle().await?;
        // Leaving the last place can close a menu there, and move the target.
        let now = self.actor.reach(action.target.element.clone(), Approach::Hover).await.ok();
        if let Some(moved) = now.filter(|now| now.point != action.target.point) {
            self.run(action.move_pointer(moved.point, 1)).await?;
        }
        Ok(())
    }

    /// `grip` is the point of the source to take it by, if that matters.
    pub async fn drag(&mut self, source: Element, grip: Option<Point>, to: Destination) -> Result<()> {
        let mut gesture = Gesture::new(Approach::Hover, Activity::Click, None, "drag");
        if let Destination::Element(destination) = &to {
            gesture.values = format!("to {}", destination.line()).into();
            self.acted_on.end_at(destination);
        }
        let action = self.authorise(source, &gesture).await?;
        let (actor, from) = (self.actor.clone(), grip.unwrap_or(action.target.point));
        let carry = async {
            action.lift(from).await?;
            // Libraries begin a drag only after the pointer has moved a little.
            action.move_pointer(Point { x: from.x + 6.0, y: from.y + 6.0 }, 2).await?;
            let point = match to {
                Destination::Point(point) => point,
                Destination::Element(destination) => actor.reach(destination, Approach::Hover).await?.point,
            };
            action.move_pointer(point, 6).await?;
            // A drop target learns of the pointer from a second event over it.
            action.move_pointer(point, 1).await?;
            action.drop_at(point).await
        };
        let dragging = async {
            action.move_pointer(from, 1).await?;
            action.press_button().await?;
            let carried = carry.await;
            if carried.is_err() {
                action.move_pointer(from, 1).await?;
                action.press("Escape").await?;
            }
            action.release_button().await.and(carried)
        };
        self.run(dragging).await.map(drop)
    }
}
