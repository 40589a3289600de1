//! Refusals for a location that fits no element, or several. Each says what would work.

use super::frames::naming_the_way_in;
use crate::error::{Code, Error, Reason};
use crate::model::text::{counted, fold};
use crate::model::{Kind, Location, NodeIx};
use crate::refs::{self, Anchor, Miss};
use crate::session::Reading;

const MAX_CANDIDATES: usize = 12;
const MAX_NEAREST: usize = 4;

pub(in crate::interaction) fn refusal(reading: &Reading, subject: &str, anchor: Option<&Anchor>, miss: Miss) -> Error {
    let was = anchor.map(|anchor| format!("was: {anchor}\n")).unwrap_or_default();
    let stale = |why: &str| Error::new(Code::StaleAnchor, format!("{subject} {why}"));
    match miss {
        Miss::Unknown => Error::new(Code::NotFound, format!("{subject} is not a ref that this session gave out.")),
        Miss::Navigated => {
            stale("is from before a navigation, from another page, or long gone.").because(Reason::Navigated)
        }
        Miss::Gone => {
            let near =
                anchor.map(|anchor| nearest(reading, &anchor.to_string(), Some(&anchor.role))).unwrap_or_default();
            stale("is gone from the page, or hidden.")
                .because(Reason::Gone)
                .page_text(format!("{was}{near}").trim_end())
        }
        Miss::Recycled(ix) => stale("is gone: its place now shows other content.")
            .because(Reason::ContentChanged)
            .page_text(format!("{was}now: {}", reading.line(ix))),
        Miss::Renamed(ix) => Error::new(
            Code::TargetChanged,
            format!("{subject} was renamed. Use its new ref if it is still what you mean."),
        )
        .page_text(format!("{was}now: {}", reading.line(ix))),
        Miss::Ambiguous(found) => stale("was redrawn, and nothing tells it from its twins.")
            .because(Reason::Twins)
            .page_text(format!("{was}{}", listed(reading, &found))),
    }
}

pub fn ambiguous(reading: &Reading, found: &[NodeIx]) -> Error {
    let message =
        format!("The location fits {} elements. Use one of their refs, or narrow it with `within`.", found.len());
    Error::new(Code::AmbiguousLocation, message)
        .hint(format!(r#"get_page_view(location="{}")"#, reading.name(found[0])))
        .page_text(listed(reading, found))
}

fn listed(reading: &Reading, found: &[NodeIx]) -> String {
    let mut lines: Vec<String> = found.iter().take(MAX_CANDIDATES).map(|&ix| reading.line(ix)).collect();
    if found.len() > MAX_CANDIDATES {
        lines.push(format!("and {} more", found.len() - MAX_CANDIDATES));
    }
    lines.join("\n")
}

pub fn not_found(reading: &Reading, location: &Location, selected: usize) -> Error {
    if selected > 0 && location.within.is_none() && location.role.is_none() {
        return Error::new(
            Code::NotFound,
            format!("The selector fits {}, hidden or inside a control.", counted(selected, "element")),
        )
        .because(Reason::Hidden);
    }
    let wanted = [&location.name, &location.label, &location.text].into_iter().flatten().next();
    let near = wanted.map(|wanted| nearest(reading, wanted, location.role.as_deref())).unwrap_or_default();
    let (refusal, snapshot) = (Error::new(Code::NotFound, "Nothing visible fits the location."), &reading.snapshot);
    naming_the_way_in(refusal, "It may be in", snapshot, snapshot.all())
        .hint(r#"get_page_view(view="act")"#)
        .page_text(near)
}

/// The controls whose descriptions are most like what was wanted.
fn nearest(reading: &Reading, wanted: &str, role: Option<&str>) -> String {
    let snapshot = &reading.snapshot;
    let wanted = fold(wanted);
    let likeness = |ix: NodeIx| {
        let name = fold(&crate::model::text::clip(&snapshot[ix].name, 100));
        let contained = name.len() > 2 && wanted.contains(&name);
        strsim::sorensen_dice(&name, &wanted).max(if contained { 0.6 } else { 0.0 })
            + if role.is_some_and(|role| refs::has_role(&snapshot[ix], role)) { 0.3 } else { 0.0 }
    };
    let mut scored: Vec<(f64, NodeIx)> = snapshot
        .all()
        .filter(|&ix| snapshot[ix].kind == Kind::Control)
        .take(20_000)
        .map(|ix| (likeness(ix), ix))
        .filter(|(score, _)| *score >= 0.3)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.iter().take(MAX_NEAREST).map(|&(_, ix)| format!("near: {}", reading.line(ix))).collect::<Vec<_>>().join("\n")
}
