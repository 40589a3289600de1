//! What the tools that read a virtual grid or list have in common.

use crate::interaction::sweep::{End, Limits, Missed, Swept};
use crate::model::text::counted;
use crate::model::{NodeIx, Snapshot};
use crate::tools::prelude::*;

/// Within the minute that clients give a call.
pub const SWEEP_TIME: Duration = Duration::from_secs(42);

/// All rows of a table or a list, or at least `rows` of them. `None` if the snapshot has them already.
pub async fn sweep(
    call: &PageCall,
    snapshot: &Snapshot,
    holder: NodeIx,
    rows: usize,
    time: Duration,
) -> Result<Option<Swept>> {
    let progress =
        |rows, share: f64| call.progress(format!("Read {}", counted(rows, "row")), share * 100.0, Some(100.0));
    let with_pictures = call.name() == "get_list";
    call.actor().sweep(snapshot, holder, Limits { time, rows, with_pictures, progress: &progress }).await
}

/// What a sweep missed, unless it was asked to stop.
pub fn stopped_short(swept: Option<&Swept>) -> Option<String> {
    let swept = swept?;
    let End::Short(cause) = swept.end else {
        let Missed { rows, rows_with_gaps, has_column_gap } = swept.missed;
        let notes = [
            (rows > 0).then(|| format!("the grid has room for about {} that it never drew", counted(rows, "row"))),
            (rows_with_gaps > 0).then(|| format!("in {}, some cells were never drawn", counted(rows_with_gaps, "row"))),
            has_column_gap.then(|| "some columns were never drawn".to_owned()),
        ];
        return notes.into_iter().flatten().reduce(|all, note| format!("{all}; {note}"));
    };
    Some(format!("scrolling stopped after {}: {cause}", counted(swept.places.len(), "row")))
}
