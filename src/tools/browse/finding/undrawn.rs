//! Searches the rows that a virtual grid or list has not drawn.

use std::collections::HashSet;
use std::ops::Range;

use crate::extract::lists::lists;
use crate::model::text::counted;
use crate::model::{Flags, Kind, NodeIx, Snapshot};
use crate::render::Layout;
use crate::render::find::{self, Closeness, Hit};
use crate::session::Reading;
use crate::tools::paging::sweeping::{SWEEP_TIME, stopped_short, sweep};
use crate::tools::prelude::*;

const MAX_SWEPT: usize = 3;
/// A page that draws this much is not one that leaves rows out.
const MAX_NODES_OF_VIRTUAL_PAGE: usize = 10_000;
const MAX_WRITTEN: usize = 500;

#[derive(Default)]
pub(super) struct Undrawn {
    pub lines: Vec<String>,
    pub total: usize,
    /// How close the best of them is.
    pub closeness: Option<Closeness>,
    pub notes: Vec<String>,
}

/// `drawn` are the hits on the page as it is. A grid that has none of them is searched only if there are no others.
pub(super) async fn search(
    call: &PageCall,
    reading: &Reading,
    part: Range<NodeIx>,
    query: &str,
    drawn: &[Hit],
) -> Result<Undrawn> {
    let snapshot = &reading.snapshot;
    let mut found = Undrawn::default();
    let best = drawn.iter().map(|hit| hit.closeness).min().map(|best| best.max(Closeness::Phrase));
    let is_found = best == Some(Closeness::Phrase);
    let holders = holders(snapshot, part.clone(), !is_found);
    for &holder in &holders {
        let own =
            drawn.iter().map(|hit| hit.node(reading.layout())).filter(|node| snapshot.span(holder).contains(node));
        let own: Vec<NodeIx> = own.collect();
        if is_found && own.is_empty() && part == snapshot.all() {
            found.notes.push(format!("not searched: undrawn rows (location=\"{}\" does)", reading.name(holder)));
            continue;
        }
        let time = SWEEP_TIME / holders.len() as u32;
        let Some(swept) = sweep(call, snapshot, holder, usize::MAX, time).await? else { continue };
        found.notes.extend(stopped_short(Some(&swept)));
        let (whole, layout) = (&swept.snapshot, Layout::of_page(&swept.snapshot));
        let rows: Vec<NodeIx> = whole.children(0).collect();
        if let Some(missing) = (snapshot[holder].extra().rows as usize).checked_sub(rows.len()).filter(|rows| *rows > 0)
        {
            found.notes.push(format!("not searched: {} that scrolling did not draw", counted(missing, "row")));
        }
        // A row that is drawn has its hit already, with a ref.
        let mut told: Vec<String> = own.iter().map(|&node| row_text(snapshot, holder, node)).collect();
        let mut rows_hit = HashSet::new();
        let scroller = swept.scroller.and_then(|id| snapshot.by_id(id));
        let now = scroller.map_or(snapshot.scroll.above, |scroller| snapshot[scroller].extra().above) as f64;
        let before = found.total;
        for hit in find::search(whole, &layout, 1..whole.nodes.len(), query, |_, _| true) {
            let row = rows.partition_point(|&row| row <= hit.node(&layout)) - 1;
            if best.is_some_and(|best| hit.closeness > best) || !rows_hit.insert(row) {
                continue;
            }
            let text = if told.is_empty() { String::new() } else { whole.text(whole.span(rows[row]), usize::MAX) };
            if let Some(at) = told.iter().position(|drawn| text.contains(drawn)) {
                told.retain({
                    let same = told[at].clone();
                    move |drawn| *drawn != same
                });
                continue;
            }
            found.total += 1;
            found.closeness = Some(found.closeness.map_or(hit.closeness, |so_far| so_far.min(hit.closeness)));
            if found.lines.len() < MAX_WRITTEN {
                let amount = (swept.places[row].0 - now - 60.0).round();
                found
                    .lines
                    .push(format!("undrawn {} amount={amount}", hit.excerpt(whole, &layout, query.chars().count())));
            }
        }
        if found.total > before {
            let location = scroller.map(|ix| format!("location=\"{}\", ", reading.name(ix))).unwrap_or_default();
            found.notes.push(format!("searched {}; scroll({location}amount=…) draws one", counted(rows.len(), "row")));
        }
    }
    Ok(found)
}

fn row_text(snapshot: &Snapshot, holder: NodeIx, node: NodeIx) -> String {
    let mut upwards = [node].into_iter().chain(snapshot.ancestors(node));
    let row = upwards.find(|&ix| snapshot[ix].kind == Kind::Row || snapshot.parent(ix) == Some(holder));
    snapshot.text(snapshot.span(row.unwrap_or(node)), usize::MAX)
}

/// The tables and lists that may have more to draw. One that scrolls with the page shows no sign of it.
fn holders(snapshot: &Snapshot, part: Range<NodeIx>, also_unmarked: bool) -> Vec<NodeIx> {
    let is_table = |&ix: &NodeIx| snapshot[ix].kind == Kind::Table;
    let main_in = |range: Range<NodeIx>| {
        range.clone().find(is_table).or_else(|| lists(snapshot, range).first().map(|it| it.container))
    };
    let marked = part.clone().filter_map(|ix| match &snapshot[ix] {
        node if node.kind == Kind::Table && node.extra().rows as usize > snapshot.rows(ix).count() => Some(ix),
        node if node.has(Flags::VIRTUAL) && node.extra().input_type != "code" => {
            snapshot.enclosing(ix, |above| above.kind == Kind::Table).or_else(|| main_in(snapshot.span(ix)))
        }
        _ => None,
    });
    let mut holders: Vec<NodeIx> = marked.collect();
    holders.dedup();
    if holders.is_empty() && also_unmarked && part.len() < MAX_NODES_OF_VIRTUAL_PAGE {
        holders.extend(main_in(part));
    }
    holders.truncate(MAX_SWEPT);
    holders
}
