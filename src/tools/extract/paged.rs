//! Gathers the rows of a table or a list from one page after another.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Instant;

use super::lists::lists_at;
use super::turning::{Pager, Stop, Turn};
use crate::extract::lists::{Item, first_link_text};
use crate::extract::table::Grid;
use crate::interaction::sweep::Swept;
use crate::model::text::counted;
use crate::model::{Kind, NodeIx, Snapshot};
use crate::session::Reading;
use crate::tools::paging::sweeping::{stopped_short, sweep};
use crate::tools::prelude::*;

/// No page is begun after this, and no scrolling goes on.
const WORK_TIME: Duration = Duration::from_secs(100);
const MAX_CELLS: usize = 20_000_000;

type Rows = Vec<Vec<Arc<str>>>;

/// A table or a list on one page.
pub struct Source {
    pub reading: Arc<Reading>,
    pub holder: NodeIx,
    /// `None` for a table.
    pub items: Option<Vec<NodeIx>>,
}

impl Source {
    /// As it is drawn now.
    fn drawn(&self) -> Result<Grid> {
        let snapshot = &self.reading.snapshot;
        let Some(items) = &self.items else {
            let mut grid = Grid::of(snapshot, self.holder)?;
            // A pager may be one cell across the table's last row.
            let last = snapshot.rows(self.holder).last().map_or(0..0, |row| snapshot.span(row));
            if snapshot.nodes[last].iter().any(|node| node.kind == Kind::Control) && grid.rows.len() > 1 {
                grid.rows.pop_if(|row| {
                    row.len() > 1 && is_pager(&row[0]) && row.iter().all(|cell| Arc::ptr_eq(cell, &row[0]))
                });
            }
            return Ok(grid);
        };
        Ok(list_grid(snapshot, items))
    }

    /// With the rows that only scrolling draws, or at least `rows` of them.
    pub async fn whole(&self, call: &PageCall, rows: usize, began: Instant) -> Result<(Grid, Option<Swept>)> {
        let time = WORK_TIME.saturating_sub(began.elapsed());
        let swept = sweep(call, &self.reading.snapshot, self.holder, rows, time).await?;
        let grid = match (&self.items, &swept) {
            (_, None) => self.drawn()?,
            (Some(_), Some(swept)) => list_grid(&swept.snapshot, &swept.snapshot.children(0).collect::<Vec<_>>()),
            (None, Some(swept)) => Grid::of(&swept.snapshot, 0)?,
        };
        Ok((grid, swept))
    }

    /// Its like in another reading: a table with the same columns, or a list in the same place.
    fn find_in(&self, reading: Arc<Reading>) -> Option<Self> {
        let (old, new) = (&self.reading.snapshot, &reading.snapshot);
        if self.items.is_some() {
            let place = |snapshot: &Snapshot, ix: NodeIx| -> Vec<(Kind, Box<str>)> {
                let path = std::iter::once(ix).chain(snapshot.ancestors(ix));
                path.map(|ix| (snapshot[ix].kind, snapshot[ix].role.clone())).collect()
            };
            let own = place(old, self.holder);
            let alike = |snapshot: &Snapshot| {
                let mut lists = lists_at(snapshot, None);
                lists.retain(|list| place(snapshot, list.container) == own);
                lists.sort_by_key(|list| list.container);
                lists
            };
            let nth = alike(old).iter().position(|list| list.container == self.holder).unwrap_or(0);
            let list = alike(new).into_iter().nth(nth)?;
            return Some(Self { holder: list.container, items: Some(list.items), reading });
        }
        let columns = |snapshot: &Snapshot, ix: NodeIx| Grid::of(snapshot, ix).ok().map(|grid| grid.columns);
        let own = columns(old, self.holder);
        let is_alike =
            |snapshot: &Snapshot, ix: NodeIx| snapshot[ix].kind == Kind::Table && columns(snapshot, ix) == own;
        let nth = (0..self.holder).filter(|&ix| is_alike(old, ix)).count();
        let holder = new.all().filter(|&ix| is_alike(new, ix)).nth(nth)?;
        Some(Self { holder, items: None, reading })
    }
}

fn is_pager(text: &str) -> bool {
    let text = text.to_lowercase();
    !text.contains(char::is_alphabetic) || ["next", "prev", "page"].iter().any(|word| text.contains(word))
}

fn list_grid(snapshot: &Snapshot, items: &[NodeIx]) -> Grid {
    let row = |&ix: &NodeIx| {
        let item = Item::of(snapshot, ix);
        [
            item.title.or_else(|| first_link_text(snapshot, ix)).unwrap_or_default(),
            item.text,
            item.url.unwrap_or_default(),
        ]
    };
    let rows = items.iter().map(|item| row(item).map(Arc::from).into()).collect();
    Grid { columns: ["title", "text", "url"].map(String::from).into(), has_header: true, title: None, rows }
}

pub struct Gathered {
    pub pages: usize,
    pub stop: Stop,
    /// What the scrolling of a later page missed.
    pub incomplete: Option<String>,
}

/// Adds the pages after `source` to its `grid`. Whatever goes wrong, the rows so far are kept.
pub async fn gather(
    call: &PageCall,
    mut source: Source,
    grid: &mut Grid,
    most: (usize, usize),
    began: Instant,
) -> Gathered {
    let ((max_pages, max_rows), hasher) = (most, RandomState::new());
    let (mut pager, mut pages, mut incomplete) = (Pager::default(), 1, None);
    let (mut seen, mut page_start) = (HashSet::new(), 0);
    let stop = loop {
        let obstacle = match () {
            () if pages == max_pages => Some("max_pages"),
            () if grid.rows.len() >= max_rows => Some("max_rows"),
            () if grid.rows.len() * grid.columns.len() > MAX_CELLS => Some("too_large"),
            () if began.elapsed() > WORK_TIME => Some("time"),
            () => None,
        };
        let turn = match pager.turn(call, &source.reading, Some(source.holder), obstacle).await {
            Ok(turn) => turn,
            Err(stop) => break stop,
        };
        seen.insert(hasher.hash_one(&grid.rows[page_start..]));
        source = match redrawn(call, &source, turn).await {
            Ok(next) => next,
            Err(stop) => break stop,
        };
        let (page, swept) = match source.whole(call, usize::MAX, began).await {
            Ok((page, _)) if page.columns != grid.columns => break Stop::because("other_columns"),
            Ok((page, _)) if !seen.insert(hasher.hash_one(&page.rows[..])) => break Stop::because("repeated_page"),
            Ok(whole) => whole,
            Err(error) => break Stop::failed(error),
        };
        pages += 1;
        incomplete = incomplete.or(stopped_short(swept.as_ref()).map(|why| format!("on page {pages}, {why}")));
        // After "Load more", the rows of the page before are still there.
        if page.rows.starts_with(&grid.rows[page_start..]) {
            grid.rows.truncate(page_start);
        }
        page_start = grid.rows.len();
        grid.rows.extend(page.rows);
        let message = format!("Read {} on {pages} pages", counted(grid.rows.len(), "row"));
        call.progress(message, pages as f64, Some(max_pages as f64));
    };
    Gathered { pages, stop, incomplete }
}

/// The same table, once it shows other rows.
async fn redrawn(call: &PageCall, before: &Source, turn: Turn) -> Result<Source, Stop> {
    let old = before.drawn().map_err(Stop::failed)?.rows;
    // "Loading…" and "No results" are one cell across the table.
    let is_notice = |row: &Vec<Arc<str>>| {
        row.len() > 1 && row[1..].iter().all(|cell| Arc::ptr_eq(cell, &row[0]) || cell.is_empty())
    };
    loop {
        let found = before.find_in(call.read().await.map_err(Stop::failed)?);
        let rows = found.as_ref().map(Source::drawn).transpose().map_err(Stop::failed)?.map(|grid| grid.rows);
        let is_empty = |rows: &Rows| rows.iter().all(is_notice) && (rows.is_empty() || !old.iter().any(is_notice));
        let is_same = rows.as_ref() == Some(&old);
        match found {
            Some(source) if !is_same && !rows.as_ref().is_some_and(is_empty) => return Ok(source),
            _ if turn.may_still_draw().await => {}
            _ if is_same => return Err(turn.in_vain()),
            _ => return Err(Stop::because("no_rows_on_next_page")),
        }
    }
}
