//! Input that must land where a person's would, and results that must say what it left behind.

use std::time::Duration;

use axum::Router;
use axum::extract::RawQuery;
use axum::routing::get;

use crate::support::*;

async fn fill(porthole: &Porthole, label: &str, value: &str) -> Reply {
    porthole.call("fill_form", json!({ "fields": [{ "label": label, "value": value }] })).await
}

async fn click(porthole: &Porthole, name: &str) -> Reply {
    porthole.call("click", json!({ "location": { "name": name } })).await
}

#[tokio::test]
async fn a_row_that_swaps_a_cell_under_the_pointer_keeps_its_refs() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let row = |day| {
        format!(
            "<tr><td><div>Bo Ek</div><div class=date>{day}</div><div class=size>2 kB</div><a href=# onclick=\"opened.push('{day}')\">Lunch?</a>"
        )
    };
    let style = "<style>.size, tr:hover .date { display: none } tr:hover .size { display: block }</style>";
    let rows = ["Sunday", "Monday", "Friday"].map(row).concat();
    porthole.open(&site, &format!("{style}<script>opened = []</script><table>{rows}</table>")).await;
    click(&porthole, "Lunch?").await.refused("AMBIGUOUS_LOCATION");
    let view = porthole.view().await;
    let links = regex::Regex::new(r#"(e\d+) link "Lunch"#).unwrap();
    let links: Vec<_> = links.captures_iter(&view.text).map(|found| found[1].to_owned()).collect();
    for index in [0, 1, 0, 2] {
        porthole.call("click", json!({ "location": links[index] })).await.ok();
    }
    assert_eq!(porthole.evaluate("opened").await, json!(["Sunday", "Monday", "Sunday", "Friday"]));
}

#[tokio::test]
async fn selects_act_once_and_namesakes_are_told_apart() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let page = r#"<div id=filters></div><select aria-label=Filter onchange="filters.innerHTML += '<input>'; value = ''"><option><option>Due</select>
        <select aria-label=Locked onchange="value = ''"><option><option>Gold</select>
        <select aria-label=Tracker onchange="fetch('/form', { method: 'POST' })"><option>Bug<option>Task</select>
        <select aria-label=Branch id=branch><option value="">Choose<optgroup label=North><option value=n>Port</optgroup>
        <optgroup label=South><option value=s>Port</optgroup></select>"#;
    porthole.open(&site, page).await;
    fill(&porthole, "Filter", "Due").await.ok().has("went back to its first option");
    assert_eq!(porthole.evaluate("filters.children.length").await, 1);
    fill(&porthole, "Locked", "Gold").await.refused("VALIDATION_FAILED");
    fill(&porthole, "Tracker", "Bug").await.ok();
    assert!(site.writes().is_empty());
    fill(&porthole, "Branch", "Port").await.refused("NOT_FOUND").has("Port (South)");
    fill(&porthole, "Branch", "Port (South)").await.ok();
    assert_eq!(porthole.evaluate("branch.value").await, "s");
}

#[tokio::test]
async fn a_date_is_read_in_its_pages_order_and_an_edit_in_place_where_it_shows() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let field = |name, order| {
        format!(
            "<input aria-label={name} onchange=\"const [y, m, d] = value.split('-'); if (d) value = [{order}, y].join('/')\">"
        )
    };
    let cell = "<p><input aria-label=Cell onchange=\"this.replaceWith(value)\"></p>";
    porthole
        .open(&site, &format!("<html lang=en-GB>{}{}{cell}", field("Right", "d, m"), field("Swapped", "m, d")))
        .await;
    fill(&porthole, "Right", "2027-02-01").await.ok().lacks("unverified");
    fill(&porthole, "Swapped", "2027-02-01").await.has("unverified").has("only if the month comes first");
    fill(&porthole, "Cell", "Oslo").await.ok().lacks("unverified");
}

#[tokio::test]
async fn a_click_on_a_phone_is_a_touch() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    porthole.call("manage_session", json!({ "action": "open", "device": "Pixel 7" })).await.ok();
    let page = "<meta name=viewport content=width=device-width><script>seen = []</script>\
        <button ontouchend=\"seen.push('touch')\" onclick=\"seen.push('click')\">Next</button>";
    porthole.open(&site, page).await;
    click(&porthole, "Next").await.ok();
    assert_eq!(porthole.evaluate("seen").await, json!(["touch", "click"]));
}

#[tokio::test]
async fn a_request_beside_a_long_poll_on_its_path_is_waited_for() {
    let api = get(async |RawQuery(query): RawQuery| {
        if query.as_deref() == Some("op=poll") {
            std::future::pending::<()>().await;
        }
        tokio::time::sleep(Duration::from_millis(600)).await;
        "Seven orders"
    });
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::with_routes(Router::new().route("/api", api)).await);
    let page = "<button onclick=\"fetch('/api?op=load').then((it) => it.text()).then((it) => this.after(it))\">Load</button>\
        <script>fetch('/api?op=poll')</script>";
    porthole.open(&site, page).await;
    click(&porthole, "Load").await.ok().has("Seven orders");
}

#[tokio::test]
async fn a_queue_of_pictures_is_no_loop() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let page = "<img id=photo alt=Photo width=99 height=99 src=/0><script>n = 0</script><button onclick=\"photo.src = '/' + ++n\">Keep</button>";
    porthole.open(&site, page).await;
    for _ in 0..12 {
        click(&porthole, "Keep").await.ok();
    }
    assert_eq!(porthole.evaluate("n").await, 12);
}
