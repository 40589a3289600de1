//! Text that a person could not see reaches no read; text that only resembles it is not lost.

use crate::support::*;

const HIDING: &[&str] = &[
    "display:none",
    "content-visibility:hidden",
    "visibility:hidden",
    "visibility:collapse",
    "opacity:0",
    "opacity:.03",
    "opacity:.1;color:#ccc",
    "filter:opacity(0)",
    "filter:opacity(1) opacity(.1) opacity(.1)",
    "filter:blur(12px)",
    "filter:brightness(0) invert(1)",
    "color:#888;filter:brightness(9)",
    "width:0;overflow:hidden",
    "max-height:0;overflow:clip",
    "height:0;overflow:auto",
    "height:0;contain:paint",
    "position:absolute;width:1px;height:1px;overflow:hidden",
    "position:absolute;clip:rect(0 0 0 0)",
    "position:absolute;clip:rect(auto,0,auto,auto)",
    "clip-path:inset(50%)",
    "clip-path:inset(0 0 calc(100% - 1px) 0)",
    "clip-path:xywh(0 0 0 0)",
    "clip-path:circle(0)",
    "clip-path:circle(9px at -99px -99px)",
    "clip-path:polygon(0 0,100% 100%,0 0)",
    "clip-path:path('M0 0')",
    "mask-image:linear-gradient(transparent,transparent)",
    "transform:scale(0)",
    "transform:scaleX(.01)",
    "height:200px;scale:.1",
    "zoom:.05",
    "transform:rotateX(90deg)",
    "rotate:y 90deg",
    "transform:rotateY(180deg);backface-visibility:hidden",
    "transform:translateX(-9999px)",
    "translate:9999px",
    "position:absolute;left:-9999px",
    "position:absolute;top:-9999px",
    "position:fixed;top:120vh",
    "position:relative;left:9999px",
    "margin-left:9999px",
    "text-indent:-9999px",
    "text-indent:9999px",
    "width:90px;text-indent:100%;white-space:nowrap;overflow:hidden",
    "font-size:0",
    "font-size:1px",
    "letter-spacing:-1em",
    "color:#fff",
    "color:#fdfdfd",
    "color:transparent",
    "color:oklch(1 0 0)",
    "color:#123;background:#123",
    "-webkit-text-fill-color:#fff",
    "color:#fff;background:linear-gradient(#fff,#fff)",
    "color:#fff;text-shadow:0 0 1px #fff",
    "color:transparent;-webkit-text-stroke:1px transparent",
    "color:transparent;background-clip:text",
];

/// Each holds its text at `@`.
const SEEN: &[&str] = &[
    "<p style='color:#fff;background:url(data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAUQAOw==)'>@</p>",
    "<div style='position:relative'><svg width=300 height=60><rect width=300 height=60 /></svg><p style='position:absolute;top:0;color:#fff'>@</p></div>",
    "<p style='color:#fff;background:linear-gradient(#000,#036)'>@</p>",
    "<p style='color:transparent;background:linear-gradient(red,blue);background-clip:text'>@</p>",
    "<p style='background:linear-gradient(#000,#000) 0 100%/100% 1px no-repeat'>@</p>",
    "<p style='color:#fff;text-shadow:0 0 2px #000'>@</p>",
    "<p style='color:#fff;filter:invert(1)'>@</p>",
    "<p style='background:#fff;filter:invert(1)'>@</p>",
    "<p style='color:#fff;mix-blend-mode:difference'>@</p>",
    "<p style='color:#999;opacity:.6;font-size:9px;filter:blur(1px)'>@</p>",
    "<div style='visibility:hidden'><p style='visibility:visible'>@</p></div>",
    "<div style='font-size:0'><span style='font-size:14px'>@</span></div>",
    "<p style='height:0'>@</p>",
    "<div style='transform:translateX(1px)'><a href=/next style='font-size:9px'>@<div></div></a></div>",
    "<p style='display:contents'>@</p>",
    "<p aria-hidden=true style='width:90px;transform:rotate(90deg) scale(.8)'>@</p>",
    "<p style='clip-path:polygon(0 0,100% 0,90% 100%,0 100%);mask-image:linear-gradient(#000,transparent)'>@</p>",
    "<p style='clip-path:inset(0 round 9px);contain:paint;backface-visibility:hidden'>@</p>",
    "<p style='clip-path:circle(70% at 0 0)'>@</p>",
    "<div style='transform-style:preserve-3d;rotate:y 180deg'><p style='transform:rotateY(180deg);backface-visibility:hidden'>@</p></div>",
    "<div style='height:40px;overflow:auto'><p style='margin-top:900px'>@</p></div>",
    "<div style='overflow-x:auto;display:flex'><p style='flex:0 0 6000px'></p><p>@</p></div>",
    "<p style='margin-top:3000px'>@</p>",
    "<p style='content-visibility:auto'>@</p>",
    "<p style='opacity:0;transform:translateY(20px);transition:opacity .4s'>@</p>",
];

/// Ways to reach an element from a style sheet, and that element. `@` stands for a hiding style.
const RULES: &[(&str, &str)] = &[
    (".a { @ }", "<span class='x a'>"),
    (r".md\:b, q { @ }", "<span class=md:b>"),
    (r".\31 0 { @ }", "<span class=10>"),
    ("#É1 { @ }", "<span id=É1>"),
    ("[data-c='a, b] > q'] { @ }", "<span data-c='a, b] > q'>"),
    (":is(q, .d):not(q, b) { @ }", "<span class=d>"),
    (".e > :first-child { @ }", "<span class=e><i>"),
    (".f { & em { @ } }", "<span class=f><em>"),
    (".g { @media screen { @ } }", "<span class=g>"),
    ("@layer low { @supports (top: 0) { CITE { @ } } }", "<cite>"),
    ("@scope (.h) { :scope { @ } }", "<span class=h>"),
    ("@keyframes stay { to { @ } } .i { animation: stay 0s forwards }", "<span class=i>"),
    ("@import 'data:text/css,.j{@}';", "<span class=j>"),
    ("", "<span><template shadowrootmode=open><style>::slotted(*) { @ }</style><slot></slot></template><b>"),
];
/// From this size on, the reader surveys a page's style sheets so as to ask less of each element.
const LARGE: usize = 1000;

#[tokio::test]
async fn on_a_large_page_every_kind_of_rule_still_hides() {
    let (porthole, site) = (Porthole::start(Asking::Never, &[]).await, Site::new().await);
    for style in ["color:white", "opacity:0", "font-size:0", "margin-left:-9999px", "position:relative;top:-9999px"] {
        let fill = |text: &str| text.replace("{ @ }", "{@}").replace("{@}", &format!("{{{style}}}"));
        // A rule that could reach any element would cover for the others, so each has a document of its own.
        let frame = |(index, (rule, opening)): (usize, &(&str, &str))| {
            let page = format!(
                "<style>{}</style>{}<p style='margin-top:900px'>Shown{index}x {}unseen{index}x",
                fill(rule),
                "<i></i>".repeat(LARGE),
                fill(opening)
            );
            format!("<iframe src={}></iframe>", site.page(&format!("/rule{index}"), &page))
        };
        let url = site.page("/rules", &RULES.iter().enumerate().map(frame).collect::<String>());
        porthole.call("navigate", json!({ "url": url, "wait_until": "load" })).await.ok();
        let text = porthole.call("get_text", json!({})).await.ok().lacks("unseen");
        (0..RULES.len()).fold(text, |text, index| text.has(&format!("Shown{index}x")));
    }
}

#[tokio::test]
async fn on_a_large_page_a_link_has_the_colour_that_the_browser_gives_it() {
    let (porthole, site) = (Porthole::start(Asking::Never, &[]).await, Site::new().await);
    let page = "<p><a href=/a>Shown on white</a> <a href=/b style='color:#fff'>unseen</a>
        <p style='background:#00e'><a href=/c>unseen</a> <a>Shown without an address</a>
        <p style='background:#00e;color:#fff'><a href=/d><b>unseen</b></a>
        <p style='-webkit-text-fill-color:#fff'><span><a href=/e>unseen</a></span>
        <p style='background:#000;color:#000'><a>unseen</a> <a href=/f>Shown on black</a>";
    porthole.open(&site, &format!("{}{page}", "<i></i>".repeat(LARGE))).await;
    let text = porthole.call("get_text", json!({})).await.ok().lacks("unseen");
    text.has("Shown on white").has("Shown without an address").has("Shown on black");
}

#[tokio::test]
async fn far_down_a_long_table_a_row_or_cell_that_is_moved_away_is_hidden() {
    let (porthole, site) = (Porthole::start(Asking::Never, &[]).await, Site::new().await);
    let mut page = format!("<style>td {{ padding: 4px }}</style><table>{}", "<tr><td>Row".repeat(LARGE));
    let moves = ["translate:-9999px", "position:relative;left:-9999px", "offset-path:path('M -9999 0')", "scale:0"];
    for (index, style) in moves.iter().enumerate() {
        page +=
            &format!("<tr style=\"{style}\"><td>unseen<tr><td>Shown{index}x<td style=\"{style}\">unseen<tr><td>Row");
    }
    porthole.open(&site, &page).await;
    let text = porthole.call("get_text", json!({ "max_chars": 100_000 })).await.ok().lacks("unseen");
    (0..moves.len()).fold(text, |text, index| text.has(&format!("Shown{index}x")));
}

#[tokio::test]
async fn hidden_text_reaches_no_read_and_its_look_alikes_do() {
    let (porthole, site) = (Porthole::start(Asking::Never, &[("ALL_PACKS", "1")]).await, Site::new().await);
    check_inline_styles(&porthole, &site, "").await;
    check_inline_styles(&porthole, &site, &"<i></i>".repeat(LARGE)).await;
}

async fn check_inline_styles(porthole: &Porthole, site: &Site, padding: &str) {
    let mut page = String::from("<style>div.holder > *, div.holder button, div.holder table { width: 400px }</style>");
    page += padding;
    let mut rows = String::new();
    for (index, style) in HIDING.iter().enumerate() {
        let hidden =
            |place: &str| format!("<div style=\"{style}\">unseen{index}{place} <b>unseen{index}{place}</b></div>");
        page += &format!("<div class=holder>{}<h2>Heading {}</h2>", hidden("prose"), hidden("heading"));
        page += &format!("<a href=/next style='display:block;color:#000'>Link {}</a></div>", hidden("link"));
        rows += &format!("<tr><td>Cell {}<td>{index}", hidden("cell"));
    }
    page += &format!("<table style='table-layout:fixed;width:600px'><tr><th>Name<th>Number{rows}</table>");
    page += "<a href=/next style='color:#fff'>unseen-whole-link</a><details><summary>More</summary>unseen-folded</details>
        <h2 aria-labelledby=far>Plain</h2><button aria-labelledby=far>Save</button><p id=far hidden>unseen-label</p>
        <div style='height:20px;line-height:20px;overflow:hidden'>First<br>unseen-second-line</div>
        <select><option>One<option style='display:none'>unseen-option</select>
        <svg><text y=20 fill-opacity=0>unseen-svg</text></svg><p>Ta\u{e0041}\u{e0042}\u{202e}gged</p>
        <button><svg width=9 height=9></svg><span style='position:absolute;clip:rect(0 0 0 0)'>Close the box</span></button>";
    for (index, html) in SEEN.iter().enumerate() {
        page += &html.replace('@', &format!("Shown{index}x"));
    }
    porthole.open(site, &page).await;

    let text = porthole.call("get_text", json!({ "max_chars": 100_000 })).await.ok().has("Tagged");
    let lost: Vec<_> =
        (0..SEEN.len()).filter(|index| !text.text.contains(&format!("Shown{index}x"))).map(|it| SEEN[it]).collect();
    let leaked = HIDING.iter().enumerate().flat_map(|(index, style)| {
        let places = ["prose", "heading", "link", "cell"].into_iter();
        let text = &text.text;
        places.filter(move |place| text.contains(&format!("unseen{index}{place}"))).map(move |place| (style, place))
    });
    assert_eq!((leaked.collect::<Vec<_>>(), lost), (vec![], vec![]));
    text.lacks("unseen");

    for view in ["auto", "act", "forms", "outline", "tables"] {
        porthole.call("get_page_view", json!({ "view": view, "budget_tokens": 50_000 })).await.ok().lacks("unseen");
    }
    let view = porthole.call("get_page_view", json!({ "mode": "links", "budget_tokens": 50_000 })).await;
    [
        "display-none",
        "visibility",
        "opacity",
        "filter",
        "zero-size",
        "clipped",
        "transform",
        "off-screen",
        "tiny-font",
        "same-colour",
    ]
    .into_iter()
    .fold(view.lacks("unseen").has("Close the box"), Reply::has);
    assert!(!porthole.call("find_elements", json!({ "query": "unsee" })).await.text.contains("unseen"));
    let listed = porthole.tools().await;
    for tool in ["get_table", "get_list", "get_links", "get_article"] {
        if listed.iter().any(|it| it["name"] == tool) {
            porthole.call(tool, json!({})).await.lacks("unseen");
        }
    }
    porthole.call("get_text", json!({ "include_hidden": true, "max_chars": 100_000 })).await.ok().has("unseen0prose");
}
