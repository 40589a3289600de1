//! `scroll`.

use crate::browser::Scroll;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// to: bring location into view; next: one screen; container: the box at location
    action: Option<Move>,
    /// Pixels; negative is up
    amount: Option<f64>,
    location: Option<Location>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy)]
#[serde(rename_all = "snake_case")]
enum Move {
    By,
    To,
    End,
    Top,
    Container,
    Next,
    Left,
    Right,
}

pub fn scroll() -> Tool {
    let spec = Spec {
        name: "scroll".into(),
        pack: Pack::Lite,
        effect: Effect::Steers,
        gate: Gate::Free,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(55),
        description: "Scroll, and return what that loaded. Reads already cover what is off screen.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: PageCall, Arguments { action, amount, location }: Arguments) -> Result<Reply> {
    let default = if location.is_some() && amount.is_none() { Move::To } else { Move::By };
    let how = match (action.unwrap_or(default), &location) {
        (Move::To | Move::Container, None) => return Err(Error::bad_params("That scroll needs a `location`.")),
        (Move::To, _) => Scroll::Reveal,
        (Move::By | Move::Container, _) => Scroll::By,
        (Move::Next, _) => Scroll::Screen,
        (Move::End, _) => Scroll::End,
        (Move::Top, _) => Scroll::Top,
        (Move::Left, _) => Scroll::Left,
        (Move::Right, _) => Scroll::Right,
    };
    let is_sideways = matches!(how, Scroll::Left | Scroll::Right);
    let (before, part) = call.scope(location.as_ref()).await?;
    let target = part.map(|ix| Element { reading: before.clone(), ix });
    // Named now, so that the delta knows its ref.
    target.as_ref().map(Element::handle);
    let element = target.as_ref().map(|target| target.node().id);
    let page = call.tab().page.clone();
    let mut action = Observation::passive(call.actor(), Some(before));
    let scrolled = action.run(page.scroll(how, element, amount.filter(|_| how == Scroll::By || is_sideways))).await?;
    let mut reply = Reply::from(action.finish().await?.on(target.as_ref()));
    if let Some(scrolled) = scrolled {
        // What the scroll loaded may have made the page longer.
        let (look, [behind, ahead]) =
            if is_sideways { (how, ["left_px", "right_px"]) } else { (Scroll::By, ["above_px", "below_px"]) };
        let now = if how == Scroll::Reveal { None } else { page.scroll(look, element, Some(0.0)).await.ok() };
        let position = now.map_or(scrolled.position, |now| now.position);
        reply = reply.with("moved_px", scrolled.moved).with(behind, position.above).with(ahead, position.below);
    }
    Ok(reply)
}
