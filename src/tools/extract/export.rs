//! `export_data`.

use std::io::{self, BufWriter, Write};
use std::time::Instant;

use serde_json::Value;

use super::lists::lists_at;
use super::paged::{Gathered, Source, gather};
use super::tables::{pick, shortfall, tables_at};
use crate::extract::series::has_earlier_pages;
use crate::extract::table::{Grid, inert};
use crate::interaction::sweep::End;
use crate::model::Kind;
use crate::model::text::{clip, fold};
use crate::policy::{MASK, Vault};
use crate::tools::prelude::*;
use crate::tools::transfer::saving::{extension_of, refuse_other_extension, saved};

const MAX_PAGES: usize = 1000;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Under the download folder
    path: Option<String>,
    location: Option<Location>,
    index: Option<usize>,
    format: Option<Format>,
    max_rows: Option<usize>,
    /// Follow its pager
    max_pages: Option<usize>,
    columns: Option<Vec<String>>,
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
        gate: Gate::ByTarget,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(180),
        description: "Save a whole table, or else a list, to a file. No cell is cut.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    if arguments.max_rows == Some(0) {
        return Err(Error::bad_params("`max_rows` is at least 1."));
    }
    let (max_pages, max_rows) = (arguments.max_pages.unwrap_or(1), arguments.max_rows.unwrap_or(usize::MAX));
    if !(1..=MAX_PAGES).contains(&max_pages) {
        return Err(Error::bad_params(format!("`max_pages` is from 1 to {MAX_PAGES}.")));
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
    let (from, began) = (reading.name(source).to_string(), Instant::now());
    let first = Source { reading: reading.clone(), holder: source, items: list.map(|list| list.items.clone()) };
    let (mut grid, swept) = first.whole(&call, max_rows, began).await?;
    let kept = arguments.columns.filter(|names| !names.is_empty()).map(|names| places(&grid, &names)).transpose()?;
    let Gathered { pages, stop, incomplete } = gather(&call, first, &mut grid, (max_pages, max_rows), began).await;
    let (total, width) = (grid.rows.len(), grid.columns.len());
    grid.rows.truncate(max_rows);
    if let Some(kept) = kept {
        grid.columns = kept.iter().map(|&at| grid.columns[at].clone()).collect();
        grid.rows.iter_mut().for_each(|row| *row = kept.iter().map(|&at| row[at].clone()).collect());
    }
    let write = if is_json { write_json } else { write_csv };
    write(&grid, call.vault(), &mut file).map_err(|why| {
        Error::new(Code::ValidationFailed, format!("The file could not be written: {why}.")).because(Reason::File)
    })?;
    let reply = saved(&file.commit()?).with("from", from);
    let reply = reply.with("rows", grid.rows.len()).with("columns", grid.columns.len());
    let masked = grid.rows.iter().flatten().filter(|cell| call.vault().redact(cell).contains(MASK)).count();
    let reply = reply.with("secrets_masked", Some(masked).filter(|cells| *cells > 0));
    let written = grid.rows.iter().flatten().map(|cell| &**cell).chain(grid.columns.iter().map(String::as_str));
    let guarded = written.filter(|cell| !is_json && inert(cell).len() > cell.len()).count();
    let reply = reply.with("apostrophes_added", Some(guarded).filter(|cells| *cells > 0));
    let undrawn = (snapshot[source].extra().rows as usize).saturating_sub(total + pages);
    let total = match swept.as_ref().filter(|swept| swept.end == End::Enough) {
        Some(swept) => {
            (snapshot[source].extra().rows as usize).checked_sub(swept.places.len()).map(|unread| total + unread)
        }
        None => Some(total),
    };
    let reply = reply.with("total_rows", total.filter(|total| *total > grid.rows.len()));
    let reply = reply.with("tables", Some(tables.len()).filter(|count| *count > 1));
    let mut reply = shortfall(reply, snapshot, source, width, swept.as_ref()).with("incomplete", incomplete);
    if pages > 1 && undrawn == 0 {
        // What the first page did not draw was on the others.
        reply.header.shift_remove("rows_not_drawn");
    } else if pages > 1 {
        reply = reply.with("rows_not_drawn", undrawn);
    }
    let earlier = has_earlier_pages(snapshot, source)
        .then_some("the pager shows earlier pages, which the file lacks; for those, open the first and export again");
    let later = match stop.reason {
        _ if stop.is_end() => None,
        "max_pages" if pages == 1 => Some("the file has only this page; export_data(max_pages=100) follows the pager"),
        _ => Some("the file may lack later pages"),
    };
    reply = reply.with("earlier_pages_not_read", earlier.map(|_| true));
    if arguments.max_pages.is_some() || later.is_some() {
        reply = stop.tell(reply.with("pages", pages));
    }
    Ok(reply.footer(earlier.into_iter().chain(later).collect::<Vec<_>>().join("\n")))
}

/// Where the named columns are: by their whole names, or else by a part that only one has.
fn places(grid: &Grid, names: &[String]) -> Result<Vec<usize>> {
    let columns: Vec<String> = grid.columns.iter().map(|column| fold(column)).collect();
    let place = |name: &String| {
        let wanted = fold(name);
        let partly: Vec<usize> = (0..columns.len()).filter(|&at| columns[at].contains(&wanted)).collect();
        let whole = grid.columns.iter().position(|it| it == name).or(columns.iter().position(|it| *it == wanted));
        whole.or(partly.first().copied().filter(|_| partly.len() == 1)).ok_or_else(|| {
            let (code, many) =
                if partly.is_empty() { (Code::NotFound, "No") } else { (Code::AmbiguousLocation, "More than one") };
            let error =
                Error::new(code, format!("{many} column fits {:?}.", clip(name, 80))).hint("get_table(max_rows=1)");
            error.page_text(format!("columns: {}", grid.columns.join(" | ")))
        })
    };
    names.iter().map(place).collect()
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
