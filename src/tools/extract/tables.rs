//! `get_table`.

use serde_json::{Value, json};

use crate::extract::table::{self, Grid};
use crate::interaction::sweep::{End, Swept};
use crate::model::text::{clip, counted};
use crate::model::{Kind, NodeIx, Snapshot};
use crate::render::meter;
use crate::tools::paging::listing::{Listing, same_call, shrunk};
use crate::tools::paging::sweeping::{SWEEP_TIME, stopped_short, sweep};
use crate::tools::prelude::*;

const MAX_OTHERS: usize = 12;
const MIN_ROW_TOKENS: usize = 4;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    location: Option<Location>,
    /// Which table, from 0
    index: Option<usize>,
    start_row: Option<usize>,
    max_rows: Option<usize>,
    #[schemars(extend("unlisted" = true))]
    max_columns: Option<std::num::NonZeroUsize>,
    budget_tokens: Option<usize>,
}

pub fn get_table() -> Tool {
    let spec = Spec {
        name: "get_table".into(),
        pack: Pack::Extract,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(55),
        description:
            "A table or ARIA grid as JSON columns and rows, in pages. Spans are filled in and stacked headers joined."
                .into(),
    };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    let (reading, part) = call.scope(arguments.location.as_ref()).await?;
    let snapshot = &reading.snapshot;
    let tables = tables_at(snapshot, part);
    let table = *pick(&tables, arguments.index, "table").map_err(|error| match error.code {
        Code::NotFound => error.hint("get_list()"),
        _ => error,
    })?;
    // A grid that says how long it is need only be scrolled as far as this result reaches.
    let declared = snapshot[table].extra().rows as usize;
    let fitting = call.room(arguments.budget_tokens)? / MIN_ROW_TOKENS;
    let reach = arguments.start_row.unwrap_or(0).saturating_add(arguments.max_rows.unwrap_or(fitting).min(fitting));
    let swept = sweep(&call, snapshot, table, if declared > 0 { reach } else { usize::MAX }, SWEEP_TIME).await?;
    let mut grid = swept.as_ref().map_or_else(|| Grid::of(snapshot, table), |swept| Grid::of(&swept.snapshot, 0))?;
    let columns = grid.columns.len();
    if let Some(most) = arguments.max_columns {
        grid.columns.truncate(most.get());
        grid.rows.iter_mut().for_each(|row| row.truncate(most.get()));
    }
    let unread =
        swept.as_ref().filter(|it| it.end == End::Enough).map_or(0, |it| declared.saturating_sub(it.places.len()));
    let listing = Listing {
        budget_tokens: arguments.budget_tokens,
        ..Listing::new("row", grid.rows.len() + unread, arguments.start_row, arguments.max_rows)
    };
    let room = listing.room(&call)?;
    let mut head = json!({ "table": reading.name(table).to_string(), "caption": caption(snapshot, table, grid.title.as_deref()), "columns": grid.columns });
    if arguments.index.is_none() && arguments.start_row.is_none() && tables.len() > 1 && room > 1000 {
        let describe = |(index, &other): (usize, &NodeIx)| {
            let opening = snapshot.text(snapshot.span(other), 100);
            let name = caption(snapshot, other, None).unwrap_or_default();
            Value::from(format!(
                "index {index}, {}: {} {}",
                counted(snapshot.rows(other).count(), "row"),
                clip(&name, 40),
                clip(&opening, 40)
            ))
        };
        head["other_tables"] = tables.iter().enumerate().skip(1).take(MAX_OTHERS).map(describe).collect();
    }
    head.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    let head = shrunk(head, room * 2 / 3).to_string();
    let window = listing.values(&call, meter::count(&head) + 20, |row| json!(grid.rows.get(row)))?;
    let reply = window
        .reply(&same_call(&call, "start_row"), "start_row")
        .with("total_columns", Some(columns).filter(|all| *all > grid.columns.len()))
        .with("tables", Some(tables.len()).filter(|count| *count > 1));
    Ok(shortfall(reply, snapshot, table, columns, swept.as_ref()).line(format!(
        "{},\"rows\":\n{}}}",
        &head[..head.len() - 1],
        window.array()
    )))
}

/// The tables in a part; for a part without any, the one around it.
pub fn tables_at(snapshot: &Snapshot, part: Option<NodeIx>) -> Vec<NodeIx> {
    let Some(part) = part else { return table::tables(snapshot, snapshot.all()) };
    let mut tables = table::tables(snapshot, snapshot.part(part));
    if snapshot[part].kind == Kind::Table && tables.first() != Some(&part) {
        tables.insert(0, part);
    } else if tables.is_empty() {
        tables.extend(snapshot.enclosing(part, |node| node.kind == Kind::Table));
    }
    tables
}

pub fn pick<'a, T>(found: &'a [T], index: Option<usize>, noun: &str) -> Result<&'a T> {
    found.get(index.unwrap_or(0)).ok_or_else(|| match found.len() {
        0 => Error::new(Code::NotFound, format!("There is no visible {noun} here.")),
        count => {
            Error::new(Code::RangeOutOfBounds, format!("`index` counts from 0, and here are {}.", counted(count, noun)))
                .hint(format!("get_{noun}(index={})", count - 1))
        }
    })
}

/// Says in the header why the page may hold more rows than were read, or more than its `columns`.
pub fn shortfall(reply: Reply, snapshot: &Snapshot, table: NodeIx, columns: usize, swept: Option<&Swept>) -> Reply {
    let declared = snapshot[table].extra().rows as usize;
    let read = swept.map_or_else(|| snapshot.rows(table).count(), |swept| swept.places.len());
    let undrawn = declared.checked_sub(read).filter(|rows| *rows > 0 && swept.is_none_or(|it| it.end != End::Enough));
    let was_cut = snapshot.cut && snapshot.span(table).end == snapshot.nodes.len();
    reply
        .with("rows_not_drawn", undrawn)
        .with("columns_not_drawn", (snapshot[table].extra().columns as usize).checked_sub(columns).filter(|it| *it > 0))
        .with("incomplete", was_cut.then_some("the page is too large to read to its end"))
        .with("incomplete", stopped_short(swept))
}

fn caption(snapshot: &Snapshot, table: NodeIx, title: Option<&str>) -> Option<String> {
    let own = Some(&*snapshot[table].name).filter(|name| !name.is_empty());
    // Not the heading of a card or box that ends before the table.
    let governs =
        |&heading: &NodeIx| snapshot.ancestors(heading).take(2).any(|above| snapshot.span(above).contains(&table));
    own.or(title)
        .or(snapshot.heading_over(table).filter(governs).map(|heading| &*snapshot[heading].name))
        .map(|name| clip(name, 200).into())
}
