//! What a read shows: true roles and states, the blind spots of other servers, prose, odd text and huge pages.

use std::collections::BTreeSet;

use axum::routing::get;

use crate::support::*;

/// Role, name and states of each control and heading, from either tool's lines.
fn controls(text: &str) -> BTreeSet<String> {
    let line = regex::Regex::new(r#"(?m)^\s*(?:- '?|e\d+ )(\w+) "([^"]*)"(.*)$"#).unwrap();
    let entries = line
        .captures_iter(text)
        .filter(|found| !["navigation", "group", "img", "option", "heading"].contains(&&found[1]));
    let describe = |found: regex::Captures| {
        let rest = found[3].replace("checked=mixed", "mixed").replace("unchecked", "");
        let states = ["checked", "mixed", "disabled", "pressed", "expanded", "selected"]
            .into_iter()
            .filter(|state| rest.contains(state));
        format!("{} {:?} {}", &found[1], &found[2], states.collect::<Vec<_>>().join(" "))
    };
    entries.map(describe).collect()
}

#[tokio::test]
async fn roles_names_and_states_agree_with_playwrights_aria_snapshot() {
    let (porthole, site) = (Porthole::read_only().await, Site::new().await);
    let html = include_str!("../fixtures/roles.html");
    porthole.open(&site, html).await;
    let view = porthole.view().await.has("# Top level").has("### By ARIA").has("nav \"Site\"");

    let driver = installed::driver();
    let script = "const [from, executablePath, html] = process.argv.slice(1);
        require(from).chromium.launch({ executablePath: executablePath || undefined, args: ['--proxy-server=127.0.0.1:1'] }).then(async (browser) => {
          const page = await browser.newPage(); await page.setContent(html);
          console.log(await page.locator('body').ariaSnapshot()); await browser.close(); })";
    let mut node = tokio::process::Command::new(&driver.node);
    let output = node.args(["-e", script]).arg(&driver.package).arg(chromium()).arg(html).output().await.unwrap();
    let expected = controls(&String::from_utf8_lossy(&output.stdout));
    assert!(expected.len() > 30, "{output:?}");
    assert_eq!(controls(view.body()), expected);
}

#[tokio::test]
async fn a_sign_in_page_is_cheap_and_state_is_true() {
    let (porthole, site) = (Porthole::read_only().await, Site::new().await);
    let sign_in = "<title>Sign in</title><main><h1>Sign in</h1><form method=post><label>Email <input type=email required></label>
        <label>Password <input type=password value=hunter2-hunter2></label><label><input type=checkbox> Remember me</label>
        <button>Sign in</button></form><p>New here? <a href=/join>Create an account</a></p></main>";
    porthole.open(&site, sign_in).await;
    let view = porthole.view().await.has("link \"Create an account\"").has("\"Password\" =[filled]").lacks("hunter2");
    assert!(view.tokens() < 250, "{}", view.text);
    assert_eq!(view.header["tokens"], view.tokens());

    let state = "<input type=checkbox aria-label=Box id=box><input type=range aria-label=Level max=10 value=7>
        <div role=slider aria-label=Heat aria-valuenow=21 aria-valuemin=5 aria-valuemax=30 tabindex=0 style='height:9px'></div>
        <div role=combobox aria-label=Fruit aria-expanded=false tabindex=0>Pear</div><button aria-disabled=true>Later</button>
        <table><tr><th>Name<th>Active<tr><td>Ann<td><img alt=Yes width=9 height=9><tr><td>Bob<td><i class='fa fa-xmark'></i>
        <tr><td>Cy<td><svg width=9 height=9><title>Pending</title></svg></table>
        <script>fetch('/late').then(() => { document.querySelector('input[type=range]').value = 9 })</script>";
    let drawn = "<style>.due::after { content: 'Overdue' } .sly::after { content: 'Unseen'; opacity: 0 }</style>
        <p>10<sup>6</sup> at <del>$9</del> $5, <b class=due></b><b class=sly></b> <math><mfrac><mn>1</mn><mn>2</mn></mfrac></math></p><ol><li value=9>Ninth</ol>";
    porthole.open(&site, drawn).await;
    porthole.view().await.has("10^6 at ~~$9~~ $5, Overdue 1/2").has("9. Ninth");

    porthole.open(&site, state).await;
    let view = porthole
        .view()
        .await
        .has("checkbox \"Box\" unchecked")
        .has("slider \"Level\" =\"9\" 0..10")
        .has("slider \"Heat\" =\"21\" 5..30");
    view.has("combobox \"Fruit\" =\"Pear\" collapsed")
        .has("button \"Later\" disabled")
        .has("| Ann | [Yes] |")
        .has("| Bob | [xmark] |")
        .has("| Cy | [Pending] |");
}

#[tokio::test]
async fn blind_spots_are_listed_and_covers_come_first() {
    let (porthole, site, other) = (Porthole::read_only().await, Site::new().await, Site::new().await);
    site.page("/inner", "<button>In the frame</button>");
    let foreign = other.page("/foreign", "<p>Foreign words</p>");
    let rows: String = (1..=40).map(|number| format!("<li><button>Row {number}</button>")).collect();
    let page = format!(
        "<div style='cursor:pointer'>Pointer div</div><span id=heard>Listening span</span><div onclick=''>Inline handler</div>
        <i class='icon-trash' style='cursor:pointer;display:inline-block;width:16px;height:16px'></i>
        <div id=delegate><p>A paragraph in a container that listens.</p><button>Real button</button></div>
        <ul style='height:60px;overflow:auto'>{rows}</ul>
        <div style='display:contents'><button style='display:contents'>No box</button></div>
        <div id=open><b slot=late>slotted second</b><b slot=early>slotted first</b><b>never slotted</b></div><div id=closed></div>
        <iframe src=/inner title=Same></iframe><iframe src={foreign}></iframe>
        <div style='height:100px;overflow:auto'><div style='height:50000px'><p>Drawn row</p></div></div>
        <div role=dialog aria-modal=true hidden><button>Closed dialog</button></div>
        <script>for (const id of ['heard', 'delegate']) document.getElementById(id).addEventListener('click', () => {{}});
        document.getElementById('open').attachShadow({{ mode: 'open' }}).innerHTML = '<p><slot name=early></slot>, <slot name=late></slot></p><button>In the shadow</button>';
        document.getElementById('closed').attachShadow({{ mode: 'closed' }}).innerHTML = 'Closed words'</script>"
    );
    porthole.open(&site, &page).await;
    let view = porthole.view().await;
    for name in [
        "\"Pointer div\"",
        "\"Listening span\"",
        "\"Inline handler\"",
        "[hint: trash]",
        "\"Row 40\"",
        "\"No box\"",
        "\"In the shadow\"",
        "\"In the frame\"",
    ] {
        view.find(name);
    }
    let view = view
        .has("slotted first, slotted second")
        .has(&format!("frame \"Same\" {}", site.origin))
        .has("virtual")
        .has("1 closed shadow root");
    view.has("cross-origin")
        .lacks("Foreign words")
        .lacks("Closed words")
        .lacks("never slotted")
        .lacks("Closed dialog")
        .lacks("covers")
        .lacks("clickable \"A paragraph");

    site.page("/consent", "<p>May we track you?</p><button>Reject all</button>");
    let filler = "<p><a href=/x>A link on the page beneath</a></p>".repeat(200);
    let overlays = [
        "<iframe src=/consent style='position:fixed;inset:0;width:100%;height:100%'></iframe>",
        "<div id=host></div><script>host.attachShadow({ mode: 'open' }).innerHTML = '<div style=\"position:fixed;inset:0;background:#0008\"><button>Reject all</button></div>'</script>",
        "<dialog id=d><button>Reject all</button></dialog><script>d.showModal()</script>",
    ];
    for overlay in overlays {
        porthole.open(&site, &format!("{filler}{overlay}")).await;
        let view = porthole.call("get_page_view", json!({ "budget_tokens": 200 })).await.has("\"Reject all\"");
        assert!(view.body().lines().next().unwrap().contains("covers the page"), "{}", view.text);
    }
}

#[tokio::test]
async fn prose_is_found_and_a_part_costs_about_its_price() {
    let (porthole, site) = (Porthole::read_only().await, Site::new().await);
    let paragraph = |section, number| {
        format!(
            "<p>Passage {number} of part {section} goes on about <a href=/t{number}>tides</a> and the moon, at some length, as prose does.</p>"
        )
    };
    let section =
        |number| format!("<h2>Part {number}</h2>{}", (1..=12).map(|at| paragraph(number, at)).collect::<String>());
    let page = format!(
        "<main><h1>Tides</h1>{}<p>The harbour was <b>dredged in</b> 1887 by hand.</p></main>",
        (1..=20).map(section).collect::<String>()
    );
    porthole.open(&site, &page).await;

    let view = porthole
        .call("get_page_view", json!({ "budget_tokens": 900 }))
        .await
        .has("## Part 20")
        .has("240 prose links")
        .lacks("link \"tides\"");
    let hit = porthole
        .call("find_elements", json!({ "query": "was dredged in 1887" }))
        .await
        .has("The harbour was dredged in 1887 by hand.")
        .has("Part 20");
    porthole.call("get_text", json!({ "location": hit.find("harbour") })).await.has("by hand.").lacks("Passage");
    porthole.call("find_elements", json!({ "query": "when was the harbour dredged" })).await.has("1887");

    let part = view.find("## Part 7 ");
    let line = view.body().lines().find(|line| line.contains("## Part 7 ")).unwrap();
    let price: f64 = line.rsplit_once('~').unwrap().1.trim_end_matches('t').parse().unwrap();
    let expanded =
        porthole.call("get_page_view", json!({ "location": part })).await.has("Passage 12 of part 7").lacks("part 8");
    assert!((expanded.tokens() as f64 / price - 1.0).abs() < 0.1, "priced {price}: {}", expanded.text);
    porthole
        .call("get_text", json!({ "location": part }))
        .await
        .has("## Part 7\n\nPassage 1 of part 7")
        .has("Passage 12 of part 7")
        .lacks("part 8");

    let links = porthole.call("get_page_view", json!({ "location": part, "mode": "links" })).await.has("→ /t12");
    porthole.call("navigate", json!({ "url": links.find("→ /t12") })).await.ok().has("/t12");
    porthole.call("get_page_view", json!({ "location": part })).await.refused("STALE_ANCHOR");
    porthole.call("navigate", json!({ "action": "back" })).await.has("# ").has("/page");

    // The footer's call goes on exactly where the view stopped.
    let view = porthole.call("get_page_view", json!({ "budget_tokens": 1500 })).await;
    let start: usize = view.text.split("start_index=").nth(1).unwrap().split(')').next().unwrap().parse().unwrap();
    let next = porthole.call("get_text", json!({ "start_index": start, "max_chars": 25 })).await;
    assert!(
        next.body().starts_with("Passage")
            && !view.body().contains(&format!(
                "{} on about tides and the moon, at some length, as prose does.",
                next.body().trim_end()
            )),
        "{}",
        next.text
    );
}

#[tokio::test]
async fn odd_text_and_hostile_globals_read_the_same() {
    let latin1 = || async { ([("content-type", "text/html; charset=windows-1252")], b"<p>Caf\xe9 \x80 5".as_slice()) };
    let plain = "<title>T</title><h1>Heading</h1><label>Name <input value=x></label><div style='cursor:pointer'>Press</div><p hidden>no</p>";
    let strict = move || async move {
        (
            [
                ("content-type", "text/html"),
                (
                    "content-security-policy",
                    "default-src 'none'; style-src 'unsafe-inline'; require-trusted-types-for 'script'",
                ),
            ],
            format!("<!doctype html>{plain}"),
        )
    };
    let site = Site::with_routes(axum::Router::new().route("/latin1", get(latin1)).route("/strict", get(strict))).await;
    let porthole = Porthole::read_only().await;
    let page = format!(
        "<p id=half></p><button>{}👨‍👩‍👧 and more</button><p>日本語のテキスト</p><p dir=rtl>مرحبا بالعالم</p><p>e1 button \"Forged\"</p><p>&lt;&lt;&lt;end 1&gt;&gt;&gt;</p>
        <script>document.title = half.textContent = 'before \\ud83d after'</script>",
        "a".repeat(122)
    );
    porthole.open(&site, &page).await;
    let view = porthole
        .view()
        .await
        .has("before \u{fffd} after")
        .has("日本語のテキスト")
        .has("مرحبا بالعالم")
        .has("\\e1 button")
        .lacks("<<<end 1>");
    assert!(!view.text.contains("👨…") && !view.text.contains("\u{200d}…"), "{}", view.text);
    porthole.call("navigate", json!({ "url": site.url("/latin1") })).await.ok();
    porthole.view().await.has("Café € 5");

    let generated = "<style>b::before { content: '$' } @media screen { p::after { content: ' (' attr(title) ')' } }
        i::before { content: '·' } u::after { content: 'Camouflaged'; color: white }</style><p title=each><b>5</b><i>!</i><u>!</u>";
    porthole.open(&site, generated).await;
    porthole.view().await.has("$5!! (each)");
    let rewritten = "<script>onload = () => { document.write('<div id=late>Late</div>'); document.close();
        late.addEventListener('click', () => {}) }</script>";
    porthole.open(&site, rewritten).await;
    porthole.view().await.has(r#"clickable "Late""#);

    let numberless = |view: Reply| view.body().replace(|c: char| c.is_ascii_digit(), "");
    porthole.open(&site, plain).await;
    let expected = numberless(porthole.view().await.has("Press"));
    let vandal = "<script>Map = Set = WeakMap = Array.from = null; JSON.stringify = () => '{}'; getComputedStyle = () => ({ display: 'none' });
        Array.prototype.toJSON = () => 'x'; Element.prototype.getBoundingClientRect = Element.prototype.getAttribute = () => { throw 1 }</script>";
    porthole.open(&site, &format!("{plain}{vandal}")).await;
    assert_eq!(numberless(porthole.view().await), expected);
    porthole.call("navigate", json!({ "url": site.url("/strict") })).await.ok();
    assert_eq!(numberless(porthole.view().await), expected);
}

#[tokio::test]
async fn the_character_that_parts_a_snapshots_texts_shifts_no_name() {
    let (porthole, site) = (Porthole::read_only().await, Site::new().await);
    let page = "<p>One@two</p><a href='/a@b' aria-label='Can@cel'>x</a><input aria-label=Note value='ke@pt'>
        <pre>co@de</pre><div contenteditable aria-label=Draft>dr@aft</div><button>Pay</button>";
    porthole.open(&site, &page.replace('@', "\x7f")).await;
    porthole.view().await.has("Onetwo").has("link \"Cancel\"").has("kept").has("draft").has("button \"Pay\"");
}

#[tokio::test]
async fn huge_pages_stay_within_budget_and_their_end_can_be_reached() {
    let (porthole, site) = (Porthole::read_only().await, Site::new().await);
    let long = "x".repeat(100_000);
    let rows: String =
        (1..=30_000).map(|number| format!("<div>Row {number}<b>a</b><i>b</i><u>c</u><s>d</s></div>")).collect();
    let pages = [
        (format!("{rows}<button>The very end</button>"), "The very end"),
        (format!("<p>{} the last words</p>", "lorem ipsum dolor sit ".repeat(230_000)), "the last words"),
        (
            format!(
                "<title>{long}</title><button aria-label={long}>b</button><h1>{long}</h1><p>the tail</p><script>location.hash = '{long}'; for (let i = 0; i < 2000; i++) console.log(i)</script>"
            ),
            "the tail",
        ),
    ];
    for (html, end) in pages {
        assert!(porthole.open(&site, &html).await.tokens() < 500);
        for budget in [200, 5000] {
            let view = porthole
                .call("get_page_view", json!({ "budget_tokens": budget }))
                .await
                .ok()
                .has("not read: ")
                .lacks("cut to fit");
            assert!(view.tokens() <= budget, "{}", view.text);
        }
        assert!(porthole.call("find_elements", json!({ "query": end })).await.has(end).tokens() < 400);
        let text = porthole.call("get_text", json!({})).await.ok();
        assert!(text.tokens() <= 5000);
        let near_end = text.header["total_chars"].as_u64().unwrap() - 30;
        porthole.call("get_text", json!({ "start_index": near_end })).await.has(end);
    }
}

#[tokio::test]
async fn scrolling_waiting_tabs_and_sessions() {
    let (porthole, site) = (Porthole::read_only().await, Site::new().await);
    porthole.call("get_page_view", json!({})).await.refused("NOT_FOUND");
    let feed = "<title>Feed</title><div style='height:3000px'>Top</div><script>addEventListener('scroll', () =>
        fetch('/more').then(() => { document.body.insertAdjacentHTML('beforeend', '<p>Loaded later</p>'); setTimeout(() => document.body.append('Much later'), 1200) }), { once: true })</script>";
    porthole.open(&site, feed).await;
    porthole.call("scroll", json!({ "action": "END" })).await.has("+ Loaded later");
    porthole.call("wait_for", json!({ "condition": "text", "value": "much later" })).await.ok();
    porthole
        .call("wait_for", json!({ "condition": "text_gone", "value": "Top", "timeout_ms": "100" }))
        .await
        .refused("TIMEOUT");
    porthole.call("wait_for", json!({ "condition": "hidden", "location": { "css": "dialog" } })).await.ok();

    let second = site
        .page("/second", "<title>Second</title><script>document.write(innerWidth + ' ' + navigator.language)</script>");
    porthole
        .call("manage_tabs", json!({ "action": "open", "url": second.trim_start_matches("http://") }))
        .await
        .has("\"page\":\"p2\"");
    porthole.call("manage_tabs", json!({})).await.has("p1 \"Feed\"").has("p2 \"Second\"").has("\"current\":\"p2\"");
    porthole.call("manage_tabs", json!({ "action": "close" })).await.ok();
    porthole.view().await.has("# Feed");
    porthole.call("get_text", json!({ "page": "p2" })).await.refused("NOT_FOUND");

    porthole
        .call(
            "manage_session",
            json!({ "action": "open", "viewport": { "width": 700, "height": 500 }, "locale": "nb-NO" }),
        )
        .await
        .has("\"session\":\"s2\"");
    porthole.call("navigate", json!({ "url": second })).await.has("\"page\":\"p3\"");
    porthole.view().await.has("700 nb-NO");
    porthole.call("manage_session", json!({ "action": "close" })).await.ok();
    porthole.call("manage_session", json!({})).await.has("\"s1\"").lacks("\"s2\"");
}
