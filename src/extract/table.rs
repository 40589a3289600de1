//! Lays a table out as a rectangle: spans are repeated into every place they cover, and stacked headers are joined.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use super::{cell, words_of};
use crate::error::{Code, Error, Result};
use crate::model::{Flags, Kind, NodeIx, Snapshot};

/// Spans multiply, so a few kilobytes of markup can ask for any amount of memory.
const MAX_PLACES: usize = 20_000_000;
const MAX_HEADER_ROWS: usize = 6;

#[derive(Debug, Default)]
pub struct Grid {
    /// Distinct and never empty.
    pub columns: Vec<String>,
    /// Whether the page named the columns.
    pub has_header: bool,
    /// A heading over all columns.
    pub title: Option<String>,
    /// Each as long as `columns`.
    pub rows: Vec<Vec<Arc<str>>>,
}

#[derive(Clone)]
struct Place {
    cell: NodeIx,
    text: Arc<str>,
}

type Row = Vec<Option<Place>>;

/// The tables of a part that hold data; all of its tables if none seems to.
pub fn tables(snapshot: &Snapshot, part: Range<NodeIx>) -> Vec<NodeIx> {
    let all = part.filter(|&ix| snapshot[ix].kind == Kind::Table && snapshot.rows(ix).next().is_some());
    let is_headed = |table| {
        snapshot.rows(table).take(2).flat_map(|row| snapshot.cells(row)).any(|ix| snapshot[ix].has(Flags::HEADER))
    };
    let (data, layout): (Vec<_>, Vec<_>) = all.partition(|&table| is_headed(table) || snapshot.is_data_table(table));
    if data.is_empty() { layout } else { data }
}

impl Grid {
    pub fn of(snapshot: &Snapshot, table: NodeIx) -> Result<Self> {
        let nodes: Vec<NodeIx> = snapshot.rows(table).collect();
        let mut rows = lay_out(snapshot, &nodes)?;
        // A span may reach past the last column in which any cell begins; browsers draw nothing there.
        let begins = |row: &Row| (0..row.len()).rfind(|&at| at == 0 || cell_at(row, at) != cell_at(row, at - 1));
        let width = rows.iter().filter_map(begins).max().map_or(0, |last| last + 1);
        check_size(width * rows.len())?;
        rows.iter_mut().for_each(|row| row.resize(width, None));

        let mut header: Vec<Row> = rows.drain(..header_height(snapshot, &nodes, &rows)).collect();
        let title = header.first().filter(|row| is_banner(row)).and_then(|row| Some(row[0].as_ref()?.text.to_string()));
        header.retain(|row| !is_banner(row));
        let blank: Arc<str> = "".into();
        let texts = |row: Row| row.into_iter().map(|place| place.map_or(blank.clone(), |place| place.text)).collect();
        let rows = rows.into_iter().filter(|row| row.iter().any(Option::is_some)).map(texts).collect();
        Ok(Self { columns: column_names(&header, width), has_header: !header.is_empty(), title, rows })
    }
}

fn lay_out(snapshot: &Snapshot, nodes: &[NodeIx]) -> Result<Vec<Row>> {
    let mut rows = Vec::with_capacity(nodes.len());
    // For each column, the cell that reaches down into it and the row before which it ends.
    let mut hanging: Vec<Option<(Place, usize)>> = Vec::new();
    let mut places = 0;
    let section = |row: NodeIx| (snapshot.parent(row), snapshot[row].has(Flags::HEADER));
    // A virtual grid draws only some of its columns.
    let declared = nodes.iter().flat_map(|&row| snapshot.cells(row)).map(|cell| snapshot[cell].extra().column);
    let mut declared: BTreeSet<u32> = declared.collect();
    let all_declare = !declared.remove(&0);
    let declared = Vec::from_iter(declared);
    for (number, &node) in nodes.iter().enumerate() {
        if number > 0 && section(node) != section(nodes[number - 1]) {
            hanging.clear();
        }
        let reaching = |above: &Option<(Place, usize)>| above.clone().filter(|(_, end)| *end > number).map(|it| it.0);
        let mut row: Row = hanging.iter().map(reaching).collect();
        let mut column = 0;
        for cell in snapshot.cells(node) {
            let extra = snapshot[cell].extra();
            let (width, height) = (extra.colspan.max(1), extra.rowspan as usize);
            // A cell that says where it is may take the place of one from above, which a grid draws again.
            let is_free = |at: &usize| row.get(*at).and_then(Option::as_ref).is_none_or(|it| it.cell < node);
            let named = declared.binary_search(&extra.column).ok().filter(is_free);
            while named.is_none() && row.get(column).is_some_and(Option::is_some) {
                column += 1;
            }
            column = named.unwrap_or(column);
            let end = match named.filter(|_| all_declare) {
                Some(_) => declared.partition_point(|other| *other < extra.column + width),
                None => column + width as usize,
            };
            let place = Place { cell, text: text_of(snapshot, cell).into() };
            check_size(places + end)?;
            row.resize(row.len().max(end), None);
            if height > 1 {
                hanging.resize(hanging.len().max(end), None);
                hanging[column..end].fill(Some((place.clone(), number + height)));
            }
            row[column..end].fill(Some(place));
            column = end;
        }
        while row.pop_if(|last| last.is_none()).is_some() {}
        places += row.len();
        rows.push(row);
    }
    Ok(rows)
}

/// A column's head may hold a button that sorts it, whose name is no part of the column's.
fn text_of(snapshot: &Snapshot, cell: NodeIx) -> String {
    if &*snapshot[cell].role != "columnheader" {
        return cell::value_of(snapshot, cell);
    }
    if !snapshot.has_own_text(cell) {
        // The state of a box that selects every row is no name.
        let selects_all = snapshot.inside(cell).any(|inner| snapshot[inner].is_checkable());
        return if selects_all { String::new() } else { words_of(snapshot, cell) };
    }
    let (mut pieces, mut from) = (Vec::new(), cell + 1);
    for button in snapshot.outermost(snapshot.inside(cell), |node| &*node.role == "button") {
        pieces.push(snapshot.text(from..button, usize::MAX));
        from = snapshot.span(button).end;
    }
    pieces.push(snapshot.text(from..snapshot.span(cell).end, usize::MAX));
    pieces.retain(|piece| !piece.is_empty());
    pieces.join(" ")
}

fn check_size(places: usize) -> Result<()> {
    if places <= MAX_PLACES {
        return Ok(());
    }
    Err(Error::new(Code::UnsupportedContent, format!("With its spans the table has more than {MAX_PLACES} cells.")))
}

fn cell_at(row: &Row, column: usize) -> Option<NodeIx> {
    row[column].as_ref().map(|place| place.cell)
}

/// One cell across every column.
fn is_banner(row: &Row) -> bool {
    row.len() > 1 && (0..row.len()).all(|column| cell_at(row, column) == cell_at(row, 0))
}

fn header_height(snapshot: &Snapshot, nodes: &[NodeIx], rows: &[Row]) -> usize {
    let in_head = nodes.iter().take_while(|&&row| snapshot[row].has(Flags::HEADER)).count();
    if in_head > 0 {
        return in_head;
    }
    let names_columns = |row: &&Row| {
        let places = || row.iter().flatten();
        let heads = |place: &Place| &*snapshot[place.cell].role == "columnheader";
        // A lone heading beside an empty cell is a row's label.
        let is_label = row.len() == 2 && !is_banner(row) && row[1].as_ref().is_none_or(|place| !heads(place));
        places().any(heads) && places().all(|place| heads(place) || place.text.is_empty()) && !is_label
    };
    let mut height = rows.iter().take(MAX_HEADER_ROWS).take_while(names_columns).count();
    if height == rows.len() {
        return height.min(1);
    }
    // A banner under the column names heads the first group of rows.
    while height > 1 && is_banner(&rows[height - 1]) {
        height -= 1;
    }
    height
}

fn column_names(header: &[Row], width: usize) -> Vec<String> {
    let name = |column: usize| {
        let texts = header.iter().filter_map(|row| row[column].as_ref()).map(|place| &*place.text);
        let mut levels: Vec<&str> = texts.filter(|text| !text.is_empty()).collect();
        levels.dedup();
        if levels.is_empty() { format!("column {}", column + 1) } else { levels.join(" / ") }
    };
    let mut uses: HashMap<String, usize> = HashMap::new();
    let distinct = |wanted: String| {
        let mut name = wanted.clone();
        while uses.contains_key(&name) {
            let count = uses.entry(wanted.clone()).and_modify(|count| *count += 1).or_default();
            name = format!("{wanted} ({count})");
        }
        uses.insert(name.clone(), 1);
        name
    };
    (0..width).map(name).map(distinct).collect()
}

/// A cell as a spreadsheet will keep it: text that it would run as a formula gets a leading apostrophe.
pub fn inert(cell: &str) -> std::borrow::Cow<'_, str> {
    let text = cell.trim_start();
    let is_amount = |rest: &str| rest.chars().all(|c| c.is_ascii_digit() || ".,% $€£¥".contains(c));
    let is_number =
        text.strip_prefix(['+', '-']).is_some_and(is_amount) || text.parse::<f64>().is_ok_and(f64::is_finite);
    if text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && !is_number {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_stay_text_and_signed_numbers_stay_numbers() {
        for formula in ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =cmd|x", "-inf"] {
            assert_eq!(inert(formula), format!("'{formula}"));
        }
        for plain in ["-5", "+1,200.50", "-3%", "-1e5", "a=b", ""] {
            assert_eq!(inert(plain), plain);
        }
    }
}
