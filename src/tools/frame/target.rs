//! Resolves a location to one element of the page as it is now, or refuses and says what would work.

use std::ops::Range;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;

use super::Call;
use crate::error::{Code, Error, Reason, Result};
use crate::model::text::{counted, fold};
use crate::model::{Flags, Handle, Kind, Location, Node, NodeIx};
use crate::refs::{self, Anchor, Miss, Purpose};
use crate::session::Reading;

const MAX_CANDIDATES: usize = 12;
const MAX_NEAREST: usize = 4;

#[derive(Clone)]
pub struct Target {
    pub reading: Arc<Reading>,
    pub ix: NodeIx,
}

impl Target {
    pub fn node(&self) -> &Node {
        &self.reading.snapshot[self.ix]
    }

    pub fn handle(&self) -> Handle {
        self.reading.name(self.ix)
    }

    pub fn line(&self) -> String {
        self.reading.line(self.ix)
    }

    pub fn anchor(&self) -> Anchor {
        self.reading.refs.anchor(&self.reading.snapshot, self.ix)
    }

    /// Another node of the same reading.
    pub fn at(&self, ix: NodeIx) -> Self {
        Self { reading: self.reading.clone(), ix }
    }
}

/// The elements that each CSS, XPath, test id or coordinate in a location selected, outermost last.
type Selected = Vec<Option<Vec<u32>>>;

impl Call {
    /// The one element that a location of this call means. The audit records its anchor.
    pub async fn locate(&self, location: &Location, purpose: Purpose) -> Result<Target> {
        let target = self.locate_again(location, purpose).await?;
        self.record_target(&target);
        Ok(target)
    }

    pub fn record_target(&self, target: &Target) {
        let (anchor, first) = (target.anchor(), self.tab().untouched.lock().clone());
        let came_later = first.is_some_and(|first| anchor.find(&first.snapshot, &first.refs.surroundings).is_err());
        let mut notes = self.notes.lock();
        notes.anchors.push(anchor);
        notes.target_came_later |= came_later;
    }

    /// Like [`Self::locate`], for a look that the audit need not know of.
    pub async fn locate_again(&self, location: &Location, purpose: Purpose) -> Result<Target> {
        let (reading, selected) = self.read_for(location).await?;
        let found = only(&reading, location, &selected, purpose);
        let is_control = found.as_ref().is_ok_and(|&ix| reading.snapshot[ix].kind == Kind::Control);
        let Some(words) = location.text.as_ref().filter(|_| purpose == Purpose::Press && !is_control) else {
            return found.map(|ix| Target { reading, ix });
        };
        // Running text is read as one piece, but the words may have an element of their own within it.
        let tab = self.tab();
        tab.unless_dialog(tab.page.pin_words(words)).await?;
        let reading = self.read().await?;
        only(&reading, location, &selected, purpose).map(|ix| Target { reading, ix })
    }

    /// Every visible element that a location fits.
    pub async fn locate_all(&self, location: &Location) -> Result<(Arc<Reading>, Vec<NodeIx>)> {
        let (reading, selected) = self.read_for(location).await?;
        let found = matches(&reading, location, &selected, Purpose::Read)?;
        Ok((reading, found))
    }

    /// The page, and the element that an optional location narrows a read to.
    pub async fn scope(&self, location: Option<&Location>) -> Result<(Arc<Reading>, Option<NodeIx>)> {
        match location {
            None => Ok((self.read().await?, None)),
            Some(location) => {
                self.locate(location, Purpose::Read).await.map(|target| (target.reading, Some(target.ix)))
            }
        }
    }

    fn read_for<'a>(&'a self, location: &'a Location) -> BoxFuture<'a, Result<(Arc<Reading>, Selected)>> {
        async move {
            let tab = self.tab();
            let mut reading = self.read().await?;
            let mut selected = Vec::new();
            for level in std::iter::successors(Some(location), |level| level.within.as_deref()) {
                selected.push(if level.needs_query() {
                    Some(tab.unless_dialog(tab.page.query(level)).await?.ids)
                } else {
                    None
                });
            }
            if selected.iter().any(Option::is_some) {
                reading = self.read().await?;
            }
            Ok((reading, selected))
        }
        .boxed()
    }
}

fn only(reading: &Reading, location: &Location, selected: &[Option<Vec<u32>>], purpose: Purpose) -> Result<NodeIx> {
    let found = matches(reading, location, selected, purpose)?;
    let snapshot = &reading.snapshot;
    let same_link = |&ix: &NodeIx| {
        snapshot[ix].is_link()
            && snapshot[ix].value == snapshot[found[0]].value
            && snapshot.link_url(ix).is_some_and(|url| url.scheme().starts_with("http") && url.fragment() != Some(""))
    };
    match found[..] {
        [] => Err(not_found(reading, location, selected[0].as_ref().map_or(0, Vec::len))),
        [ix] => Ok(ix),
        // Links with one address are one choice.
        [first, ..]
            if purpose == Purpose::Press
                && found.iter().all(same_link)
                && snapshot[first].value.as_deref() != Some("") =>
        {
            Ok(first)
        }
        _ => Err(ambiguous(reading, &found)),
    }
}

fn matches(
    reading: &Reading,
    location: &Location,
    selected: &[Option<Vec<u32>>],
    purpose: Purpose,
) -> Result<Vec<NodeIx>> {
    let snapshot = &reading.snapshot;
    let mut scope: Range<NodeIx> = match &location.within {
        Some(within) => {
            snapshot.part(only(reading, within, &selected[1..], Purpose::Read).map(|ix| widen(reading, ix, within))?)
        }
        None => snapshot.all(),
    };
    if let Some(name) = &location.frame {
        let frame = frame(reading, name)?;
        if *location == (Location { frame: location.frame.clone(), ..Location::default() }) {
            return Ok(vec![frame]);
        }
        scope = scope.start.max(frame + 1)..scope.end.min(snapshot.span(frame).end);
    }
    let chosen = match (location.handle, &location.anchor, &selected[0]) {
        (Some(handle), ..) => Some(vec![by_handle(reading, handle, purpose)?]),
        (_, Some(anchor), _) => Some(vec![by_anchor(reading, anchor)?]),
        (_, _, Some(ids)) => {
            let mut nodes: Vec<NodeIx> = ids.iter().filter_map(|&id| snapshot.by_id(id)).collect();
            nodes.sort_unstable();
            Some(nodes)
        }
        _ => None,
    };
    let found = refs::candidates(snapshot, location, scope, chosen, purpose);
    match &location.nth {
        Some(nth) if !found.is_empty() => found.get(nth.index).map(|&ix| vec![ix]).ok_or_else(|| {
            Error::new(
                Code::RangeOutOfBounds,
                format!("`nth` counts from 0, and the location fits {}.", counted(found.len(), "element")),
            )
        }),
        _ => Ok(found),
    }
}

/// `within: {text: "Anvil"}` means the row or card with that text, not the words alone.
fn widen(reading: &Reading, ix: NodeIx, within: &Location) -> NodeIx {
    let snapshot = &reading.snapshot;
    let holds_control =
        |&above: &NodeIx| snapshot.part(above).skip(1).any(|inner| snapshot[inner].kind == Kind::Control);
    if within.text.is_none() || within.role.is_some() {
        return ix;
    }
    let row = snapshot.ancestors(ix).take(3).find(|&above| snapshot[above].kind == Kind::Row);
    row.or_else(|| [ix].into_iter().chain(snapshot.ancestors(ix)).find(holds_control)).unwrap_or(ix)
}

fn frame(reading: &Reading, wanted: &str) -> Result<NodeIx> {
    let snapshot = &reading.snapshot;
    let folded = fold(wanted);
    let is_named = |&ix: &NodeIx| {
        snapshot[ix].kind == Kind::Frame
            && [&*snapshot[ix].name, &snapshot[ix].extra().url].iter().any(|text| fold(text).contains(&folded))
    };
    let found: Vec<NodeIx> = match wanted.parse() {
        Ok(handle) => vec![by_handle(reading, handle, Purpose::Read)?],
        Err(()) => snapshot.all().filter(is_named).collect(),
    };
    match found[..] {
        [] => Err(Error::new(Code::NotFound, "No frame has that ref, name or address.")),
        [ix] if snapshot[ix].has(Flags::CROSS_ORIGIN) => {
            Err(Error::new(Code::UnsupportedContent, "That frame belongs to another origin, and is never entered.")
                .because(Reason::CrossOrigin)
                .page_text(snapshot[ix].extra().url.clone()))
        }
        [ix] => Ok(ix),
        _ => Err(ambiguous(reading, &found)),
    }
}

fn by_handle(reading: &Reading, handle: Handle, purpose: Purpose) -> Result<NodeIx> {
    match reading.refs.resolve(&reading.snapshot, handle) {
        Ok(ix) => Ok(ix),
        // Reading a passage again is how one sees that it changed.
        Err(Miss::Renamed(ix)) if purpose == Purpose::Read && reading.snapshot[ix].kind != Kind::Control => Ok(ix),
        Err(miss) => Err(refusal(reading, &handle.to_string(), reading.refs.anchor_of(handle).as_ref(), miss)),
    }
}

fn by_anchor(reading: &Reading, anchor: &serde_json::Value) -> Result<NodeIx> {
    let anchor: Anchor =
        serde_json::from_value(anchor.clone()).map_err(|error| Error::bad_params(format!("`anchor`: {error}.")))?;
    anchor
        .find(&reading.snapshot, &reading.refs.surroundings)
        .map_err(|miss| refusal(reading, "The anchor", Some(&anchor), miss))
}

fn refusal(reading: &Reading, subject: &str, anchor: Option<&Anchor>, miss: Miss) -> Error {
    let was = anchor.map(|anchor| format!("was: {anchor}\n")).unwrap_or_default();
    let stale = |why: &str| Error::new(Code::StaleAnchor, format!("{subject} {why}"));
    match miss {
        Miss::Unknown => Error::new(Code::NotFound, format!("{subject} is not a ref that this session gave out.")),
        Miss::Navigated => stale("is from before a navigation, or from another page.").because(Reason::Navigated),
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

fn not_found(reading: &Reading, location: &Location, selected: usize) -> Error {
    if selected > 0 && location.within.is_none() && location.role.is_none() {
        return Error::new(
            Code::NotFound,
            format!("The selector fits {}, hidden or inside a control.", counted(selected, "element")),
        )
        .because(Reason::Hidden);
    }
    let wanted = [&location.name, &location.label, &location.text].into_iter().flatten().next();
    let near = wanted.map(|wanted| nearest(reading, wanted, location.role.as_deref())).unwrap_or_default();
    Error::new(Code::NotFound, "Nothing visible fits the location.")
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
