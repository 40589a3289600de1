//! Presses a list's "Load more" before a search.

use std::time::Instant;

use serde_json::Map;

use crate::extract::series::LOAD_MORE;
use crate::model::text::fold;
use crate::model::{Flags, Kind, NodeIx, Snapshot};
use crate::tools::prelude::*;

const MAX_PRESSES: usize = 50;
const MAX_TIME: Duration = Duration::from_secs(35);

/// How often it was pressed, and a note if there is still more. Each press is a click, through the same gates.
pub(super) async fn load_more(
    call: &PageCall,
    location: Option<&Location>,
    most: usize,
) -> Result<(usize, Option<String>)> {
    if most > MAX_PRESSES {
        return Err(Error::bad_params(format!("`load_more` is at most {MAX_PRESSES}.")));
    }
    call.keep_steps_brief();
    let began = Instant::now();
    let mut pressed = 0;
    loop {
        let (reading, part) = call.scope(location).await?;
        let Some(button) = button(&reading.snapshot, part) else {
            return Ok((pressed, (pressed == 0).then(|| "no \"load more\" control was found".to_owned())));
        };
        let handle = reading.name(button).to_string();
        if pressed == most || began.elapsed() > MAX_TIME {
            return Ok((pressed, Some(format!("{handle} loads still more"))));
        }
        let clicked = call.nested("click", Map::from_iter([("location".into(), handle.clone().into())])).await?;
        pressed += 1;
        if clicked.header.get("changes").is_none_or(|changes| *changes == 0) {
            let how = if clicked.header.contains_key("navigated") { "went to another page" } else { "loaded nothing" };
            return Ok((pressed, Some(format!("{handle} {how}"))));
        }
    }
}

/// The last in the part, or just after it.
fn button(snapshot: &Snapshot, part: Option<NodeIx>) -> Option<NodeIx> {
    let range = part.map_or(snapshot.all(), |ix| ix..(snapshot.part(ix).end + 8).min(snapshot.nodes.len()));
    LOAD_MORE.iter().find_map(|label| {
        range.clone().rfind(|&ix| {
            let node = &snapshot[ix];
            let may_press =
                node.kind == Kind::Control && !node.is_field() && !node.has(Flags::DISABLED | Flags::COLLAPSED);
            may_press && node.name.len() < 60 && label.is_match(&fold(&node.name))
        })
    })
}
