//! Reading PDFs.

use axum::Router;
use axum::http::header;
use axum::routing::get;

use crate::support::*;

/// Without a table of its objects, which readers rebuild.
fn pdf(pages: &[&str], trailer: &str) -> String {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 3 + page * 2)).collect();
    let mut objects =
        vec!["<</Type/Catalog/Pages 2 0 R>>".to_owned(), format!("<</Type/Pages/Kids[{kids}]/Count {}>>", pages.len())];
    for words in pages {
        let font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>";
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {} 0 R{font}>>",
            objects.len() + 2
        ));
        let stream = format!(
            "BT /F 9 Tf 12 TL 40 700 Td {} ET",
            words.lines().map(|line| format!("({line}) ' ")).collect::<String>()
        );
        objects.push(format!("<</Length {}>>\nstream\n{stream}\nendstream", stream.len()));
    }
    let body: String =
        objects.iter().zip(1..).map(|(object, number)| format!("{number} 0 obj\n{object}\nendobj\n")).collect();
    format!("%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n")
}

#[tokio::test]
async fn a_pdf_is_read_and_searched_by_page_or_refused_with_the_cause() {
    let filler = "Terms and conditions apply to every line of this order.\n".repeat(40);
    let mut pages = vec![filler.as_str(); 14];
    pages.extend(["", "The amount\ndue is 412.80"]);
    let key = "00".repeat(32);
    let lock = format!("/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>/ID[<01><01>]");
    let files = [
        ("long", pdf(&pages, "")),
        ("scan", pdf(&[""], "")),
        ("locked", pdf(&["Secret"], &lock)),
        ("broken", "%PDF-1.4\nnothing more".to_owned()),
    ];
    let routes = files.into_iter().fold(Router::new(), |routes, (name, file)| {
        routes.route(&format!("/{name}.pdf"), get(async move || ([(header::CONTENT_TYPE, "application/pdf")], file)))
    });
    let attached = || ([(header::CONTENT_DISPOSITION, "attachment; filename=bill.pdf")], pdf(&["Pay 77.10"], ""));
    let routes = routes.route("/bill", get(async move || attached()));
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::with_routes(routes).await);
    porthole.call("navigate", json!({ "url": site.url("/long.pdf") })).await;
    let first = porthole.call("get_text", json!({})).await.ok().has(r#""pages":16"#).has("1 page without text");
    assert!(first.tokens() <= 5000 && first.header["next_start_index"].is_u64(), "{}", first.text);
    let found = porthole.call("find_elements", json!({ "query": "amount due" })).await.has("page 16 (start_index=");
    let start = found.text.split("start_index=").nth(1).and_then(|rest| rest.split(')').next());
    let last = porthole.call("get_text", json!({ "start_index": start })).await;
    assert_eq!(last.body().trim(), "## Page 16\n\nThe amount\ndue is 412.80");

    porthole.open(&site, "<a href=/long.pdf download>Invoice</a>").await;
    porthole.call("click", json!({ "location": { "text": "Invoice" } })).await.has(r#"get_text(file="long.pdf")"#);
    porthole.call("find_elements", json!({ "query": "412.80", "file": "long.pdf" })).await.has("page 16");
    let opened = porthole.call("navigate", json!({ "url": site.url("/bill") })).await;
    opened.refused("UNSUPPORTED_CONTENT").has(r#""hint":"get_text(file="#).has(r#"get_text(file="bill.pdf")"#);
    porthole.call("get_text", json!({ "file": "bill.pdf" })).await.has("Pay 77.10");
    for (name, cause) in [("scan", "no text"), ("locked", "encrypted"), ("broken", "broken")] {
        let saved = porthole.call("download", json!({ "url": site.url(&format!("/{name}.pdf")) })).await.ok();
        porthole
            .call("get_text", json!({ "file": saved.header["path"] }))
            .await
            .refused("UNSUPPORTED_CONTENT")
            .has(cause);
    }
}

#[tokio::test]
async fn a_pdf_in_a_frame_is_read_and_its_viewer_logs_no_request() {
    let file = pdf(&["Amount due 412.80"], "");
    let routes =
        Router::new().route("/bill.pdf", get(async move || ([(header::CONTENT_TYPE, "application/pdf")], file)));
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::with_routes(routes).await);
    porthole.open(&site, "<h1>May</h1><embed src=/bill.pdf type=application/pdf width=500 height=300>").await;
    porthole.call("get_text", json!({})).await.has("# May").has("Amount due 412.80");
    let frame = porthole.view().await.has("a PDF (get_text(location=").find(" PDF");
    porthole.call("find_elements", json!({ "query": "412.80", "location": frame })).await.has("page 1");
    porthole.call("list_requests", json!({})).await.ok().lacks("chrome");
}
