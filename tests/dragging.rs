//! Dragging in libraries that others wrote. Each test asks the library's own state where things ended.

use crate::support::*;

async fn drag(widgets: &Widgets, from: &str, to: Value) {
    widgets.call("drag", json!({ "location": { "text": from }, "to": to })).await.ok();
}

async fn reopen(widgets: &Widgets, query: &str) {
    widgets.call("navigate", json!({ "url": widgets.site.url(&format!("/?{query}")) })).await.ok();
}

#[tokio::test]
async fn sortable_js_moves_cards_within_and_between_lists() {
    let widgets = Widgets::open("sortable.js").await;
    for options in ["", "delay=500", "fallback", "fallback&delay=500"] {
        reopen(&widgets, options).await;
        drag(&widgets, "Alder", json!({ "text": "Cedar" })).await;
        assert_eq!(widgets.held().await[0], "Birch Cedar Alder Damson", "{options}");
        drag(&widgets, "Damson", json!({ "text": "Alder" })).await;
        assert_eq!(widgets.held().await[0], "Birch Cedar Damson Alder", "{options}");
        drag(&widgets, "Fir", json!({ "region": "Done" })).await;
        drag(&widgets, "Gum", json!({ "text": "Cedar" })).await;
        let held = widgets.held().await;
        assert_eq!((&held[1], &held[2]), (&json!("Elm"), &json!("Fir")), "{options}");
        assert_eq!(held[0], "Birch Gum Cedar Damson Alder", "{options}");
    }
}

#[tokio::test]
async fn dnd_kit_sorts_a_list_that_is_longer_than_the_screen() {
    let widgets = Widgets::open("dnd-kit.jsx").await;
    for options in ["", "delay=500&overlay"] {
        reopen(&widgets, options).await;
        drag(&widgets, "Card A", json!({ "text": "Card C" })).await;
        drag(&widgets, "Card E", json!({ "text": "Card D" })).await;
        assert_eq!(widgets.held().await, "BCAEDFGHIJKLMNOPQRSTUVWXYZ", "{options}");
        drag(&widgets, "Card B", json!({ "text": "Card R" })).await;
        assert_eq!(widgets.held().await, "CAEDFGHIJKLMNOPQRBSTUVWXYZ", "{options}");
    }
}
