//! `export_data` and `read_pages` over lists of several pages.

use crate::support::*;

const ALL: &str = "Name,Sum\nMember 1-1,1\nMember 1-2,2\nMember 2-1,2\nMember 2-2,4\nMember 3-1,3\nMember 3-2,6\n";

/// Three pages that a script draws. `pager` is an expression for the pager's markup on page `n`.
fn members(pager: &str) -> String {
    format!(
        "<h1>Members</h1><table><thead><tr><th><input type=checkbox><th>Name<th>Sum<th>Actions<tbody id=b></table><div id=p></div>
        <script>let n = 1;
        const rows = n => [1, 2].map(i => `<tr><td><input type=checkbox><td>Member ${{n}}-${{i}}<td>${{n * i}}<td><a href=/e>Edit</a>`).join('');
        function go(to, adds) {{ n = to; b.innerHTML = (adds ? b.innerHTML : '') + rows(n); p.innerHTML = {pager} }}
        go(1)</script>"
    )
}

fn export(pages: usize) -> Value {
    json!({ "max_pages": pages, "columns": ["name", "Sum"] })
}

#[tokio::test]
async fn pagers_that_are_buttons_or_scripts_are_followed() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let pagers = [
        ("`<button onclick=go(n+1) ${n == 3 ? 'disabled' : ''}>Next</button>`", "last_page"),
        ("n < 3 ? `<a href='' onclick='go(n+1); return false'>Next »</a>` : ''", "no_next_link"),
        ("`<a href='javascript:void go(Math.min(3, n+1))'>›</a>`", "next_changed_nothing"),
        ("[1, 2, 3].map(i => i == n ? `<b>${i}</b>` : `<a href=# onclick=go(${i})>${i}</a>`).join(' ')", "last_page"),
        ("[1, 2, 3].map(i => `<button aria-current=${i == n} onclick=go(${i})>${i}</button>`).join('')", "last_page"),
        ("n < 3 ? `<button onclick='go(n+1, true)'>Load more</button>` : ''", "no_next_link"),
        (
            "n < 3 ? `<button onclick=\"b.innerHTML = '<tr><td colspan=4>Loading'; setTimeout(go, 900, n+1)\">Next</button>` : ''",
            "no_next_link",
        ),
    ];
    for (pager, stopped) in pagers {
        porthole.open(&site, &members(pager)).await;
        let saved = porthole.call("export_data", export(9)).await.ok();
        assert_eq!((saved.file_text().as_str(), &saved.header["stopped"]), (ALL, &json!(stopped)), "{pager}");
        porthole.open(&site, &members(pager)).await;
        let read = porthole.call("read_pages", json!({})).await.has("Member 3-2");
        assert_eq!((read.text.matches("Member 1-1").count(), &read.header["stopped"]), (1, &json!(stopped)), "{pager}");
    }
}

#[tokio::test]
async fn an_export_that_begins_after_the_first_page_says_so() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let next = "<button onclick=go(n+1) ${n == 3 ? 'disabled' : ''}>Next</button>";
    for pager in [
        format!("`<button ${{n == 1 ? 'disabled' : ''}}>« Previous</button>{next}`"),
        format!("`<button>Previous</button> Page ${{n}} of 3 {next}`"),
        format!("`${{n * 2 - 1}}–${{n * 2}} of 6 {next}`"),
        "[1, 2, 3].map(i => i == n ? `<b>${i}</b>` : `<a href=# onclick=go(${i})>${i}</a>`).join(' ')".to_owned(),
    ] {
        porthole.open(&site, &members(&pager)).await;
        assert_eq!(porthole.call("export_data", export(9)).await.lacks("earlier_pages").file_text(), ALL, "{pager}");
        for again in [export(9), json!({})] {
            porthole.call("export_data", again).await.has(r#""earlier_pages_not_read":true"#).has("open the first");
        }
    }
}

#[tokio::test]
async fn a_page_is_not_called_the_last_while_a_pager_was_not_followed() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let next = members("`<button onclick=go(n+1)>Next</button>`");
    porthole.open(&site, &next).await;
    porthole.call("export_data", json!({})).await.has("only this page").has("button \"Next\"");
    porthole
        .call("export_data", json!({ "max_pages": 3, "columns": ["Age"] }))
        .await
        .refused("NOT_FOUND")
        .has("Name | Sum");
    porthole.call("export_data", export(0)).await.refused("BAD_PARAMS");
    assert_eq!(porthole.call("export_data", export(3)).await.has(r#""stopped":"max_pages""#).file_text(), ALL);

    for pager in [
        "`Page ${n} of 3 <button onclick=go(n+1)>Onward</button>`",
        "[1, 2, 3].map(i => `<button>${i}</button>`).join('')",
    ] {
        porthole.open(&site, &members(pager)).await;
        porthole.call("read_pages", json!({})).await.has("pager_not_followed");
        porthole.call("export_data", export(9)).await.has("pager_not_followed").has("may lack later pages");
    }
    let reader = Porthole::start(Asking::Never, &[("PACKS", "extract")]).await;
    reader.open(&site, &next).await;
    reader.call("read_pages", json!({})).await.has("pager_needs_allow_acting").lacks("Member 2-1");

    // A wizard's Next asks, as any click does.
    porthole.decide("Don't allow");
    porthole.open(&site, &members("`<form method=post><input name=a value=1><button>Next</button></form>`")).await;
    porthole.call("export_data", export(9)).await.has("CONFIRMATION_REQUIRED");
    assert_eq!(site.writes(), [""; 0]);
}

#[tokio::test]
async fn each_table_has_its_own_pager_and_a_broken_page_keeps_the_rows_before_it() {
    let gone = axum::routing::get(async || (axum::http::StatusCode::BAD_GATEWAY, "Down"));
    let site = Site::with_routes(axum::Router::new().route("/3", gone)).await;
    let page = |n: usize| {
        let teams =
            "<table><tr><th>Team<th>Size<tr><td>Red<td><a href=/a>1</a><tr><td>Blue<td><a href=/b>2</a></table>";
        let people = format!("<table><tr><th>Name<th>Sum<tr><td>P{n}<td>{n}<tr><td>Q{n}<td>{n}</table>");
        site.page(&format!("/{n}"), &format!("{teams}<h2>People</h2>{people}<a href=/{}>Next</a>", n + 1))
    };
    let (porthole, first, _) = (Porthole::start(Asking::Never, &[("PACKS", "extract")]).await, page(1), page(2));
    porthole.call("navigate", json!({ "url": first })).await.ok();
    porthole.call("export_data", json!({ "max_pages": 9 })).await.has(r#""pages":1,"stopped":"no_next_link""#);
    let saved = porthole.call("export_data", json!({ "max_pages": 9, "index": 1 })).await.has("502").has("may lack");
    assert_eq!(saved.file_text(), "Name,Sum\nP1,1\nQ1,1\nP2,2\nQ2,2\n");
}
