//! The first stage of an action: an element within reach, with the facts that the gate needs and the point to aim at.

use std::time::Duration;

use tokio::time::Instant;

use super::frames::{naming_the_way_in, not_entered};
use crate::browser::{ElementFacts, Expected, InputKind, Point, Prepared, Problem};
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::{Actor, Element};
use crate::model::text::{clip, fold};
use crate::model::{Flags, Kind};
use crate::policy::classify::{ActionFacts, ActionKind};

/// Long enough for a spinner to go or a panel to slide in, and short enough to be a quick refusal.
const PATIENCE: Duration = Duration::from_millis(700);
const RETRY_INTERVAL: Duration = Duration::from_millis(50);
const MAX_REDRAWS: u32 = 12;

pub struct Target {
    pub element: Element,
    pub expected: Expected,
    pub point: Point,
    pub facts: ElementFacts,
    /// Only [`Actor::reach`] makes one.
    _reached: (),
}

impl Actor {
    pub(in crate::interaction) async fn reach(&self, element: Element, input: InputKind) -> Result<Target> {
        self.reach_at(element, input, None).await
    }

    /// Without a `point`, one is chosen at which the element would be hit.
    pub(in crate::interaction) async fn reach_at(
        &self,
        mut element: Element,
        input: InputKind,
        point: Option<Point>,
    ) -> Result<Target> {
        let (started, mut redraws) = (Instant::now(), 0);
        element.handle();
        loop {
            if element.node().has(Flags::CROSS_ORIGIN) {
                return Err(not_entered(element.node()));
            }
            let expected = expectation(&element);
            let mut prepared = self.tab.unless_dialog(self.page().prepare_at(&expected, input, point)).await?;
            if input == InputKind::Keys && is_behind_modal(&element) {
                prepared.problem = Some(Problem::Covered);
            }
            match prepared.problem {
                None => {
                    let point = prepared.point.unwrap_or(Point { x: 0.0, y: 0.0 });
                    return Ok(Target { element, expected, point, facts: prepared.facts, _reached: () });
                }
                Some(Problem::Changed) if redraws < MAX_REDRAWS => redraws += 1,
                Some(Problem::Changed) => return Err(restless(&element)),
                Some(_) if started.elapsed() < PATIENCE => tokio::time::sleep(RETRY_INTERVAL).await,
                Some(_) => return Err(obstacle(&element, &prepared)),
            }
            element = self.refind(&element).await?;
        }
    }
}

impl Target {
    pub(in crate::interaction) fn action_facts(&self, kind: ActionKind, key: &str) -> ActionFacts {
        let (snapshot, facts) = (&self.element.reading.snapshot, self.facts.clone());
        let control =
            snapshot.by_id(facts.control).filter(|&ix| snapshot[ix].kind == Kind::Control).unwrap_or(self.element.ix);
        let name = snapshot.identity_name(control);
        ActionFacts {
            kind,
            key: key.to_owned(),
            role: snapshot[control].role.to_string(),
            label: if facts.text.is_empty() || facts.text == name || snapshot[control].is_field() {
                name.to_owned()
            } else {
                format!("{name}\n{}", facts.text)
            },
            ..facts.into()
        }
    }
}

pub(in crate::interaction) fn restless(element: &Element) -> Error {
    Error::new(Code::TargetChanged, "The page keeps redrawing under the target, so nothing was done.")
        .because(Reason::Restless)
        .retryable()
        .page_text(element.line())
}

fn expectation(element: &Element) -> Expected {
    let (snapshot, anchor) =
        (&element.reading.snapshot, element.reading.refs.anchor_of(element.handle()).unwrap_or_default());
    let row = anchor
        .row_node(snapshot, &element.reading.refs.surroundings, element.ix)
        .filter(|&row| !matches!(snapshot[row].kind, Kind::Frame) && snapshot.span(row).contains(&element.ix));
    // Only words that the row itself shows can be looked for in it.
    let pieces = row
        .into_iter()
        .flat_map(|row| snapshot.inside(row).take(400))
        .filter(|&ix| snapshot[ix].kind == Kind::Text || snapshot[ix].is_link());
    let shown = fold(&pieces.map(|ix| clip(snapshot.own_words(ix), 200)).collect::<Vec<_>>().join(" "));
    let is_shown = |token: &String| {
        shown.match_indices(token.as_str()).any(|(at, _)| !shown[at + token.len()..].starts_with(char::is_alphabetic))
    };
    Expected {
        id: element.node().id,
        row: row.map(|row| snapshot[row].id),
        tokens: anchor.row_tokens().into_iter().filter(is_shown).collect(),
    }
}

/// The keyboard can reach a field behind a dialog, but a person cannot.
fn is_behind_modal(element: &Element) -> bool {
    let snapshot = &element.reading.snapshot;
    let is_modal = |ix| snapshot[ix].has(Flags::MODAL);
    let inside = is_modal(element.ix) || snapshot.enclosing(element.ix, |above| above.has(Flags::COVER)).is_some();
    !inside && !element.node().has(Flags::FOCUSED) && snapshot.all().any(is_modal)
}

fn obstacle(element: &Element, prepared: &Prepared) -> Error {
    let snapshot = &element.reading.snapshot;
    let refusal = match prepared.problem {
        Some(Problem::Disabled) => {
            Error::new(Code::ValidationFailed, "The target is disabled, so nothing was done.").because(Reason::Disabled)
        }
        Some(Problem::Covered) => {
            let parts: Vec<_> = prepared.by.iter().filter_map(|&id| snapshot.by_id(id)).collect();
            let is_cover = |ix: &usize| snapshot[*ix].has(Flags::COVER);
            let modal = || snapshot.all().find(|&ix| snapshot[ix].has(Flags::MODAL));
            let cover = parts.iter().copied().find(is_cover).or_else(modal).or(parts.first().copied());
            let refusal = Error::new(
                Code::ModalBlocked,
                "The target is covered by something else, so nothing was done. Deal with that first.",
            )
            .because(Reason::Covered);
            let Some(cover) = cover else {
                return refusal.page_text(format!("{}\ncovered by an element without text", element.line()));
            };
            let over = parts.iter().copied().chain(snapshot.span(cover));
            let refusal = naming_the_way_in(refusal, "The cover is", snapshot, over);
            let controls = snapshot
                .inside(cover)
                .filter(|&ix| snapshot[ix].kind == Kind::Control && !snapshot[ix].is_link())
                .take(5);
            let controls: String = controls.map(|ix| format!("\n {}", element.reading.line(ix))).collect();
            let hint = format!(r#"get_page_view(location="{}")"#, element.reading.name(cover));
            return refusal.hint(hint).page_text(format!(
                "{}\ncovered by {}{controls}",
                element.line(),
                element.reading.line(cover)
            ));
        }
        _ => Error::new(
            Code::ValidationFailed,
            "No point of the target can be brought under the pointer, so nothing was done.",
        )
        .because(Reason::Unreachable),
    };
    refusal.page_text(element.line())
}
