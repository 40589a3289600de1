//! Real selects, pickers and masks. Each test asks the widget's own state.

use crate::support::*;

#[tokio::test]
async fn masks_may_reformat_but_not_change_a_value() {
    let page = Widgets::open("masks.js").await;
    page.fill("Phone", "5551234567").await.ok().has(r#"keeps it as "+1 (555) 123-4567""#);
    let fields =
        json!({ "Amount": "-1250.5", "Whole": 7, "Plate": "ab1234", "Price": "1250.50", "Born": "01/20/2027" });
    page.call("fill_form", json!({ "fields": fields })).await.ok();
    for (label, value, kept) in
        [("Whole", "12.50", "1250"), ("Plate", "12ab", "AB-"), ("Born", "2027-01-20", "20/27/0120")]
    {
        page.fill(label, value)
            .await
            .refused("VALIDATION_FAILED")
            .has(&format!("it kept \"{kept}"))
            .has("was put back");
    }
    let held = json!({ "phone": "15551234567", "amount": -1250.5, "whole": "7", "plate": "AB1234", "price": "1250.50", "born": "01/20/2027" });
    assert_eq!(page.held().await, held);
}

#[tokio::test]
async fn react_select() {
    let page = Widgets::open("react-select.jsx").await;
    page.fill("Kind", "good").await.has(r#"chose "good first issue" for "good""#);
    page.fill("Kind", "ugg").await.refused("NOT_FOUND").has("debugging");
    page.fill("Labels", json!(["Smith, Jo", "bug"])).await.ok().has("collapsed");
    page.fill("Labels", json!(["bug", "nope"])).await.refused("NOT_FOUND").has("was put back").lacks("Remove");
    let fields = json!({ "Plain": "debugging", "Remote": "bug", "Tags": ["bug", "fresh"] });
    page.call("fill_form", json!({ "fields": fields })).await.ok().lacks("unverified");
    let mut held = page.held().await;
    held["Labels"].as_array_mut().unwrap().sort_by_key(Value::to_string);
    let wanted = json!({ "Kind": "good first issue", "Labels": ["Smith, Jo", "bug"], "Plain": "debugging", "Remote": "bug", "Tags": ["bug", "fresh"] });
    assert_eq!(held, wanted);
}

#[tokio::test]
async fn select2() {
    let page = Widgets::open("select2.js").await;
    page.call("fill_form", json!({ "fields": { "Kind": "bug", "Labels": ["Smith, Jo", "bug"] } })).await.ok();
    page.fill("Kind", "ugg").await.refused("NOT_FOUND").has("collapsed");
    assert_eq!(page.held().await, json!({ "Kind": "bug", "Labels": ["bug", "Smith, Jo"] }));
    page.fill("Kind", "").await.refused("VALIDATION_FAILED");
    page.porthole.view().await.lacks("expanded");
}

#[tokio::test]
async fn flatpickr() {
    let page = Widgets::open("flatpickr.js").await;
    page.fill("Typed", "2027-03-04").await.ok().lacks("March");
    page.fill("Typed", "2029-03-04").await.refused("VALIDATION_FAILED");
    page.fill("Worded", "04/03/2027").await.ok();
    page.fill("Worded", "2027-06-20").await.refused("VALIDATION_FAILED");
    page.fill("Picked", "2027-01-20").await.refused("VALIDATION_FAILED").has("click it");
    let calendar = page.call("click", json!({ "location": { "label": "Picked" } })).await;
    page.call("click", json!({ "location": calendar.find("January 20, 2027") })).await.ok();
    assert_eq!(page.held().await, json!({ "Typed": "2027-03-04", "Worded": "2027-03-04", "Picked": "2027-01-20" }));
}

#[tokio::test]
async fn material_fields_and_pickers() {
    let page = Widgets::open("mui.jsx").await;
    let wanted = json!({
        "Name": "Åse", "Size": "plum", "Extras": ["plum"], "Fruit": "pear", "Search": "apple",
        "Basket": ["pear", "apple pie"], "Volume": 70, "Gift": true, "Due": "2027-01-20", "Start": "14:30",
    });
    page.call("fill_form", json!({ "fields": wanted })).await.ok().has("free text").lacks("unverified");
    page.fill("Fruit", "kiwi").await.refused("NOT_FOUND").has("pear | plum");
    page.fill("Volume", 75).await.refused("VALIDATION_FAILED");
    page.fill("Due", "2027-02-31").await.refused("VALIDATION_FAILED");
    assert_eq!(page.held().await, wanted);
}
