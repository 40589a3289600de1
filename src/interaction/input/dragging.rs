//! Dragging, at a pace that pointer-event libraries and HTML drag and drop can both follow.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::browser::{DropPoint, InputKind, Page, Point};
use crate::error::{Code, Error, Result};
use crate::interaction::authorising::authorised::AuthorisedAction;
use crate::interaction::{Actor, Element, Gesture, Interaction};
use crate::policy::Activity;

/// A hold that a page times with the clock cannot be seen. One that it times with a timer is waited out.
const MIN_HOLD: Duration = Duration::from_millis(300);
const MAX_HOLD: Duration = Duration::from_millis(1500);
/// Some libraries look at what lies under the pointer only every 50 ms.
const MIN_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_millis(600);
const LOOK_INTERVAL: Duration = Duration::from_millis(10);
/// Libraries begin a drag only after the pointer has moved a little.
const FIRST_MOVE_PX: f64 = 12.0;
const LAST_MOVE_PX: f64 = 1.0;
const STROKE_STEPS: u32 = 6;

/// Where a drag ends.
pub enum Destination {
    Element(Element),
    Point(Point),
}

impl Interaction {
    /// `grip` is the point of the source to take it by, if that matters.
    pub async fn drag(&mut self, source: Element, grip: Option<Point>, to: Destination) -> Result<()> {
        let mut gesture = Gesture { point: grip, ..Gesture::new(InputKind::Hover, Activity::Click, None, "drag") };
        if let Destination::Element(destination) = &to {
            if destination.node().id == source.node().id {
                return Err(Error::bad_params("Both ends of the drag are one element.").page_text(source.line()));
            }
            gesture.values = format!("to {}", destination.line()).into();
            self.acted_on.end_at(destination);
        }
        let action = self.authorise(source, &gesture).await?;
        let rested = if grip.is_none() { self.move_onto(&action).await? } else { None };
        if grip.is_none() && rested.is_none() {
            // Its own hover may cover it, but it must still be there.
            self.actor.refind(&action.target.element).await?;
        }
        let (actor, from) = (self.actor.clone(), rested.unwrap_or(action.target.point));
        let dragging = async {
            let aim = actor.drop_point(&to, None).await?;
            action.move_pointer(from, 1).await?;
            action.press_button().await?;
            let carried = carry(&actor, &action, from, &to, aim).await;
            if carried.is_err() {
                action.carry_to(from, 1).await?;
                action.cancel_drag(from).await?;
            }
            action.release_button().await.and(carried)
        };
        self.run(dragging).await.map(drop)
    }
}

/// From the press to the drop. `aim` is where the destination lay before the press.
async fn carry(actor: &Actor, action: &AuthorisedAction, from: Point, to: &Destination, aim: DropPoint) -> Result<()> {
    let page = actor.page();
    hold(page).await?;
    action.lift(from).await?;
    action.carry_to(towards(from, aim.point, FIRST_MOVE_PX), 3).await?;
    pause(page).await?;
    let travel = Point { x: aim.point.x - from.x, y: aim.point.y - from.y };
    let DropPoint { point, covered } = actor.drop_point(to, Some(travel)).await?;
    let steps = match to {
        Destination::Point(_) => STROKE_STEPS,
        Destination::Element(destination) => {
            // What covers it only now is a part of the drag.
            if covered && aim.covered {
                actor.reach(destination.clone(), InputKind::Hover).await?;
            }
            // A list makes room at each item on the way, and that would move the destination.
            1
        }
    };
    action.carry_to(towards(point, from, LAST_MOVE_PX), steps).await?;
    // A drop target learns of the pointer from a second event over it.
    action.carry_to(point, 1).await?;
    pause(page).await?;
    action.carry_to(point, 1).await?;
    action.drop_at(point).await
}

impl Actor {
    async fn drop_point(&self, to: &Destination, travel: Option<Point>) -> Result<DropPoint> {
        let element = match to {
            Destination::Point(point) => return Ok(DropPoint { point: *point, covered: false }),
            Destination::Element(element) => element,
        };
        // A page may draw itself again as the drag begins, or give the node to another row.
        let id = match self.refind(element).await {
            Ok(now) => now.node().id,
            Err(error) if travel.is_some() && error.code == Code::TargetChanged => {
                let now = self.read().await?;
                // If its words are nowhere else, they have only changed to "Drop here".
                let moved = element.anchor().find(&now.snapshot, &now.refs.surroundings);
                moved.map_or(element.node().id, |ix| now.snapshot[ix].id)
            }
            Err(error) => return Err(error),
        };
        self.page().drop_point(id, travel).await
    }
}

async fn hold(page: &Page) -> Result<()> {
    let pressed = Instant::now();
    sleep(MIN_HOLD).await;
    while page.activity().await?.timers > 0 && pressed.elapsed() < MAX_HOLD {
        sleep(LOOK_INTERVAL).await;
    }
    Ok(())
}

/// Lets the page draw what the last move did.
async fn pause(page: &Page) -> Result<()> {
    let began = Instant::now();
    sleep(MIN_PAUSE).await;
    let mut last = page.activity().await?;
    while began.elapsed() < MAX_PAUSE {
        sleep(LOOK_INTERVAL).await;
        let now = page.activity().await?;
        if now.frames != last.frames {
            if now.mutations == last.mutations && !now.animating {
                break;
            }
            last = now;
        }
    }
    Ok(())
}

/// The point that far along the straight way, or its end.
fn towards(from: Point, to: Point, distance: f64) -> Point {
    let (x, y) = (to.x - from.x, to.y - from.y);
    let share = (distance / x.hypot(y)).min(1.0);
    Point { x: from.x + x * share, y: from.y + y * share }
}
