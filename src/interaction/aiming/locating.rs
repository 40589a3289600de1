//! Resolves a location to one element of the page as it is now, or refuses and says what would work.

use std::ops::Range;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;

use super::frames::not_entered;
use super::misses::{ambiguous, not_found, refusal};
use crate::error::{Code, Error, Result};
use crate::interaction::{Actor, Element};
use crate::model::text::{counted, fold};
use crate::model::{Flags, Handle, Kind, Location, NodeIx};
use crate::refs::{self, Anchor, Miss, Purpose};
use crate::session::Reading;

/// The elements that each CSS, XPath, test id or coordinate in a location selected, outermost last.
type Selected = Vec<Option<Vec<u32>>>;

impl Actor {
    /// The one element that a location means. The audit records its anchor.
    pub async fn locate(&self, location: &Location, purpose: Purpose) -> Result<Element> {
        let element = self.locate_again(location, purpose).await?;
        self.record(&element);
        Ok(element)
    }

    pub fn record(&self, element: &Element) {
        let (anchor, first) = (element.anchor(), self.tab.untouched.lock().clone());
        let came_later = first.is_some_and(|first| anchor.find(&first.snapshot, &first.refs.surroundings).is_err());
        self.supervisor.note(crate::interaction::Note::Target { anchor, came_later });
    }

    /// The same element in the page as it is now.
    pub async fn refind(&self, element: &Element) -> Result<Element> {
        self.locate_again(&element.handle().into(), Purpose::Press).await
    }

    /// What has the keyboard's focus.
    pub async fn focused(&self) -> Result<Option<Element>> {
        let Some(id) = self.tab.unless_dialog(self.page().focused()).await? else { return Ok(None) };
        let reading = self.read().await?;
        Ok(reading.snapshot.by_id(id).map(|ix| Element { reading, ix }))
    }

    /// Like [`Self::locate`], for a look that the audit need not know of.
    pub async fn locate_again(&self, location: &Location, purpose: Purpose) -> Result<Element> {
        let (reading, selected) = self.read_for(location).await?;
        let found = only(&reading, location, &selected, purpose);
        let is_control = found.as_ref().is_ok_and(|&ix| reading.snapshot[ix].kind == Kind::Control);
        let Some(words) = location.text.as_ref().filter(|_| purpose == Purpose::Press && !is_control) else {
            return found.map(|ix| Element { reading, ix });
        };
        // Running text is read as one piece, but the words may have an element of their own within it.
        let tab = &self.tab;
        tab.unless_dialog(tab.page.pin_words(words)).await?;
        let reading = self.read().await?;
        only(&reading, location, &selected, purpose).map(|ix| Element { reading, ix })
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
                self.locate(location, Purpose::Read).await.map(|element| (element.reading, Some(element.ix)))
            }
        }
    }

    fn read_for<'a>(&'a self, location: &'a Location) -> BoxFuture<'a, Result<(Arc<Reading>, Selected)>> {
        async move {
            let tab = &self.tab;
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
            && snapshot
                .link_url(ix)
                .is_some_and(|url| url.scheme().starts_with("http") && leads_away(&url, &snapshot.url))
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

/// A link to its own page is mostly a button, whose script knows its row.
fn leads_away(link: &url::Url, page: &str) -> bool {
    let is_route =
        link.fragment().is_some_and(|fragment| fragment.trim_start_matches('!').len() > 1 && fragment.contains('/'));
    is_route || page.split('#').next() != Some(&link[..url::Position::AfterQuery])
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
        // What lies at the point comes first, and then whatever holds it.
        (_, _, Some(ids)) if location.coordinate.is_some() => {
            Some(ids.iter().find_map(|&id| snapshot.by_id(id)).into_iter().collect())
        }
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
        [ix] if snapshot[ix].has(Flags::CROSS_ORIGIN) => Err(not_entered(&snapshot[ix])),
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
