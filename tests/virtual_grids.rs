//! Grids and lists that draw only what is near the screen: from real libraries, and made at random.

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use crate::support::*;

fn csv(rows: usize, columns: usize) -> String {
    let line = |cell: &dyn Fn(usize) -> String| (0..columns).map(cell).collect::<Vec<_>>().join(",") + "\n";
    let body = (0..rows).map(|row| line(&|column| format!("r{row}c{column}")));
    line(&|column| format!("Col {column}")) + &body.collect::<String>()
}

#[tokio::test]
async fn ag_grid_is_read_whole_and_put_back() {
    let page = Widgets::open("grids.jsx?kind=ag&rows=300&columns=14").await;
    let cell = json!({ "text": "r2c2", "exact": true });
    page.call("scroll", json!({ "location": cell, "amount": 500 })).await.ok();
    let place = page.held().await;
    assert_ne!(place, json!([]));
    assert_eq!(page.call("export_data", json!({})).await.ok().lacks("rows_not_drawn").file_text(), csv(300, 14));
    assert_eq!(page.held().await, place);

    let table = page.call("get_table", json!({ "start_row": 40, "max_rows": 2 })).await.ok().has(r#""total_rows":300"#);
    assert_eq!(table.json()["rows"][1][13], "r41c13");
    let found = page.call("find_elements", json!({ "query": "r287c1 " })).await.ok().has(r#""matches":1"#);
    let between = |from: &str, to: char| found.text.split(from).nth(1).unwrap().split(to).next().unwrap().to_owned();
    let scroll = json!({ "location": between("scroll(location=\"", '"'), "amount": between(" amount=", '\n') });
    page.call("scroll", scroll).await.ok();
    page.call("get_text", json!({})).await.has("r287c1");
}

#[tokio::test]
async fn a_paged_mui_grid_gives_its_page_and_says_what_is_left() {
    let page = Widgets::open("grids.jsx?kind=mui&rows=130&columns=12").await;
    assert_eq!(page.call("export_data", json!({})).await.ok().has(r#""rows_not_drawn":30"#).file_text(), csv(100, 12));
}

#[tokio::test]
async fn tanstack_lists_are_read_whole_in_a_box_and_with_the_page() {
    for kind in ["box", "page"] {
        let page = Widgets::open(&format!("grids.jsx?kind={kind}&rows=300")).await;
        let saved = page.call("export_data", json!({})).await.ok().file_text();
        let texts: Vec<&str> = saved.lines().skip(1).filter_map(|line| line.split(',').nth(1)).collect();
        assert_eq!(texts, (0..300).map(|row| format!("r{row}c0 in stock")).collect::<Vec<_>>(), "{kind}");
        page.call("get_list", json!({ "start_index": 299 })).await.has(r#""total_items":300"#).has("/item/299");
        assert_eq!(page.held().await, json!([]));
    }
}

#[tokio::test]
async fn load_more_is_pressed_only_where_acting_is_allowed() {
    let html = "<ul id=list><li>Order 0</ul><button id=more>Load more</button><script>let n = 0;
        more.onclick = () => { list.insertAdjacentHTML('beforeend', `<li>Order ${++n}`); more.hidden = n == 3 }</script>";
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    porthole.open(&site, html).await;
    let find = |most: u32| json!({ "query": "Order", "load_more": most });
    porthole.call("find_elements", find(1)).await.has(r#""matches":2,"loaded_more":1"#).has("loads still more");
    porthole.call("find_elements", find(9)).await.has(r#""matches":4,"loaded_more":2"#).lacks("still more");

    let reader = Porthole::read_only().await;
    reader.open(&site, html).await;
    assert_eq!(reader.call("find_elements", find(1)).await.header["ok"], false);
    reader.call("get_text", json!({})).await.lacks("Order 1");
}

#[tokio::test]
async fn a_list_that_always_draws_as_many_rows_is_read_at_its_own_size() {
    let html = "<div id=box style='height:100px;overflow:auto'><ul id=list style='height:2600px;margin:0;position:relative'></ul></div>
        <script>(box.onscroll = () => { const first = box.scrollTop / 20 | 0;
          list.innerHTML = Array.from({ length: Math.min(12, 130 - first) }, (_, n) =>
            `<li style='position:absolute;height:20px;top:${(first + n) * 20}px'>Item ${first + n}`).join('') })()</script>";
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    porthole.open(&site, html).await;
    porthole.call("get_list", json!({})).await.has(r#""total_items":130"#).has("Item 129");
}

#[tokio::test]
async fn rows_that_are_filled_in_after_a_pause_are_read_as_they_end() {
    let html = "<div id=box style='height:200px;overflow:auto'><ul id=list style='height:1200px;margin:0;position:relative'></ul></div>
        <script>(box.onscroll = () => { const first = box.scrollTop / 20 | 0;
          list.innerHTML = Array.from({ length: Math.min(12, 60 - first) }, (_, n) =>
            `<li style='position:absolute;height:20px;top:${(first + n) * 20}px'>Item ${first + n}: …`).join('');
          setTimeout(() => [...list.children].forEach(({ firstChild: text }) => text.data = text.data.replace('…', 'paid')), 200);
        })()</script>";
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    porthole.open(&site, html).await;
    porthole.call("wait_for", json!({ "condition": "text", "value": "paid" })).await.ok();
    porthole.call("get_list", json!({})).await.has(r#""total_items":60"#).has("Item 59: paid").lacks("…");
}

fn page_of(grid: &Value) -> String {
    format!("<body><script>const grid = {grid};\n{}</script>", include_str!("../fixtures/virtual-grid.js"))
}

/// A grid for `fixtures/virtual-grid.js`, and the file that it must give.
fn random_grid(runner: &mut TestRunner, layout: &str, numbered: bool) -> (Value, String) {
    let mut pick = |range: std::ops::Range<usize>| range.new_tree(runner).unwrap().current();
    let (rows, columns) = (pick(20..50), pick(6..10));
    let (first, last) = (pick(usize::from(layout == "split")..3), if layout == "sticky" { pick(0..2) } else { 0 });
    let label = |row, column| if row == 0 { format!("Col {column}") } else { format!("r{row}c{column}") };
    let mut cells: Vec<Vec<String>> =
        (0..rows).map(|row| (0..columns).map(|column| label(row, column)).collect()).collect();
    for row in (1..rows - 1).step_by(2) {
        let column = pick(first..columns - last - 1);
        match pick(0..5) {
            0 => cells[row][column + 1] = label(row, column),
            1 => cells[row + 1][column] = label(row, column),
            2 => cells[row][column].clear(),
            _ => {}
        }
    }
    let file = cells.iter().map(|row| row.join(",") + "\n").collect();
    let grid = json!({
        "layout": layout, "numbered": numbered, "cells": cells, "pinnedFirst": first, "pinnedLast": last,
        "heights": (0..rows).map(|_| pick(22..48)).collect::<Vec<_>>(),
        "widths": (0..columns).map(|_| pick(90..150)).collect::<Vec<_>>(),
        "height": pick(250..600), "width": pick(600..800), "overscan": pick(0..3), "ignoresResize": pick(0..2) == 0,
    });
    (grid, file)
}

#[tokio::test]
async fn random_grids_are_exported_exactly_or_say_what_they_lack() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let mut runner = TestRunner::deterministic();
    for (layout, numbered) in ["sticky", "split", "table"].into_iter().flat_map(|it| [(it, true), (it, false)]) {
        let (grid, file) = random_grid(&mut runner, layout, numbered);
        porthole.open(&site, &page_of(&grid)).await;
        let saved = porthole.call("export_data", json!({})).await.ok();
        assert_eq!((saved.file_text(), &saved.header["incomplete"]), (file, &Value::Null), "{grid}");
    }
    let (mut grid, _) = random_grid(&mut runner, "sticky", true);
    grid["lost"] = json!([13, 14]);
    porthole.open(&site, &page_of(&grid)).await;
    porthole.call("export_data", json!({})).await.has("about 2 rows that it never drew");
}
