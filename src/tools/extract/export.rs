//! `export_data`.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use serde_json::Value;

use super::lists::lists_at;
use super::tables::{pick, shortfall, tables_at};
use crate::extract::lists::Item;
use crate::extract::table::{Grid, inert};
use crate::interaction::sweep::End;
use crate::model::{Kind, NodeIx, Snapshot};
use crate::policy::{MASK, Vault};
use crate::tools::paging::sweeping::sweep;
use crate::tools::prelude::*;
use crate::tools::transfer::saving::{extension_of, refuse_other_extension, saved};

const SWEEP_TIME: Duration = Duration::from_secs(100);

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Under the download folder
    path: Option<String>,
    location: Option<Location>,
    index: Option<usize>,
    format: Option<Format>,
    max_rows: Option<usize>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Format {
    Csv,
    Json,
}

pub fn export_data() -> Tool {
    let spec = Spec {
        name: "export_data".into(),
        pack: Pack::Extract,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(120),
        description: "Save a whole table, or else a list, to a file. No cell is cut.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    if arguments.max_rows == Some(0) {
        return Err(Error::bad_params("`max_rows` is at least 1."));
    }
    let path = arguments.path.as_deref();
    let asked = arguments.format.map(|format| if format == Format::Json { &["json"] } else { &["csv"] });
    refuse_other_extension(path, asked.map_or(&["csv", "json"], |only| only))?;
    let is_json = arguments.format.map_or(extension_of(path) == "json", |format| format == Format::Json);
    let mut file = call.new_file(path, &call.file_name(if is_json { "json" } else { "csv" }))?;
    let (reading, part) = call.scope(arguments.location.as_ref()).await?;
    let snapshot = &reading.snapshot;
    let tables = tables_at(snapshot, part);
    let is_list = tables.is_empty() || part.is_some_and(|part| snapshot[part].kind == Kind::List);
    let lists = if is_list { lists_at(snapshot, part) } else { Vec::new() };
    if is_list && lists.is_empty() {
        return Err(Error::new(Code::NotFound, "There is no visible table or list here."));
    }
    let list = is_list.then(|| pick(&lists, arguments.index, "list")).transpose()?;
    let source = match list {
        Some(list) => list.container,
        None => *pick(&tables, arguments.index, "table")?,
    };
    let swept = sweep(&call, snapshot, source, arguments.max_rows.unwrap_or(usize::MAX), SWEEP_TIME).await?;
    let mut grid = match (list, &swept) {
        (Some(_), Some(swept)) => list_grid(&swept.snapshot, &swept.snapshot.children(0).collect::<Vec<_>>()),
        (Some(list), None) => list_grid(snapshot, &list.items),
        (None, Some(swept)) => Grid::of(&swept.snapshot, 0)?,
        (None, None) => Grid::of(snapshot, source)?,
    };
    let total = grid.rows.len();
    grid.rows.truncate(arguments.max_rows.unwrap_or(total));
    let write = if is_json { write_json } else { write_csv };
    write(&grid, call.vault(), &mut file).map_err(|why| {
        Error::new(Code::ValidationFailed, format!("The file could not be written: {why}.")).because(Reason::File)
    })?;
    let reply = saved(&file.commit()?).with("from", reading.name(source).to_string());
    let reply = reply.with("rows", grid.rows.len()).with("columns", grid.columns.len());
    let masked = grid.rows.iter().flatten().filter(|cell| call.vault().redact(cell).contains(MASK)).count();
    let reply = reply.with("secrets_masked", Some(masked).filter(|cells| *cells > 0));
    let total = match swept.as_ref().filter(|swept| swept.end == End::Enough) {
        Some(swept) => {
            (snapshot[source].extra().rows as usize).checked_sub(swept.places.len()).map(|unread| total + unread)
        }
        None => Some(total),
    };
    let reply = reply.with("total_rows", total.filter(|total| *total > grid.rows.len()));
    Ok(shortfall(reply.with("tables", Some(tables.len()).filter(|count| *count > 1)), snapshot, source, swept.as_ref()))
}

fn list_grid(snapshot: &Snapshot, items: &[NodeIx]) -> Grid {
    let row =
        |item: Item| [item.title.unwrap_or_default(), item.text, item.url.unwrap_or_default()].map(Arc::from).into();
    let rows = items.iter().map(|&ix| row(Item::of(snapshot, ix))).collect();
    Grid { columns: ["title", "text", "url"].map(String::from).into(), has_header: true, title: None, rows }
}

fn write_csv(grid: &Grid, vault: &Vault, file: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(file);
    let cell = |text: &str| inert(&vault.redact(text)).into_owned();
    if grid.has_header {
        writer.write_record(grid.columns.iter().map(|name| cell(name)))?;
    }
    for row in &grid.rows {
        writer.write_record(row.iter().map(|text| cell(text)))?;
    }
    writer.flush()
}

/// An array with one object for each row, written row by row.
fn write_json(grid: &Grid, vault: &Vault, file: &mut dyn Write) -> io::Result<()> {
    let mut writer = BufWriter::new(file);
    let columns: Vec<_> = grid.columns.iter().map(|name| vault.redact(name)).collect();
    writer.write_all(b"[")?;
    for (number, row) in grid.rows.iter().enumerate() {
        let record: Value = columns.iter().zip(row).map(|(name, text)| (name.as_ref(), vault.redact(text))).collect();
        write!(writer, "{}\n{record}", if number == 0 { "" } else { "," })?;
    }
    writer.write_all(b"\n]\n")?;
    writer.flush()
}
