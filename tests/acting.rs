//! Acting: twins, stale refs, false success, widgets, settling, concurrency and dialogs.

use axum::routing::get;

use crate::support::*;

/// A list of people with identical Delete buttons; `redraw` is the script of the Redraw button.
fn people(redraw: &str) -> String {
    format!(
        "<button id=redraw>Redraw</button><p id=log>none</p><ul id=list></ul><script>
        let names = ['Ann', 'Bob', 'Cy'], age = 0;
        const draw = () => {{ list.innerHTML = names.map((name, i) => `<li><b>${{name}}</b> <span>${{age}}s ago</span> <button id=b${{i}}>Delete</button>`).join('') }};
        const recycle = () => [...list.children].forEach((row, i) => names[i] ? row.firstChild.textContent = names[i] : row.remove());
        list.onclick = (event) => {{ log.textContent = 'hit ' + event.target.parentNode.firstChild.textContent }};
        document.getElementById('redraw').onclick = () => {{ {redraw} }}; draw()</script>"
    )
}

async fn click(porthole: &Porthole, name: &str) -> Reply {
    porthole.call("click", json!({ "location": { "name": name } })).await
}

async fn click_text(porthole: &Porthole, text: &str) -> Reply {
    porthole.call("click", json!({ "location": { "text": text } })).await
}

#[tokio::test]
async fn a_twins_ref_hits_its_own_row_or_refuses() {
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    porthole.decide("Allow");
    let cases = [
        ("draw()", true),
        ("names.reverse(); names.unshift('Di'); draw()", true),
        ("names.shift(); draw()", true),
        ("names.shift(); recycle()", true),
        (
            "setInterval(() => { age++; list.querySelectorAll('span').forEach((span) => span.textContent = age + 's ago') }, 20)",
            true,
        ),
        ("names = ['Bob']; draw()", true),
        ("names.splice(1, 1); draw()", false),
        ("names.splice(1, 1); recycle()", false),
        ("names[1] = 'Bobby'; recycle()", false),
        ("names = ['Cy']; draw()", false),
    ];
    for (redraw, survives) in cases {
        porthole.open(&site, &people(redraw)).await;
        let bob = porthole.view().await.find("\"Delete\" (Bob");
        click(&porthole, "Redraw").await.ok();
        let result = porthole.call("click", json!({ "location": bob })).await;
        if survives {
            result.has("hit Bob");
        } else {
            result.refused("STALE_ANCHOR");
            porthole.view().await.lacks("hit ");
        }
    }

    // Rows that only a picture without a description tells apart are recycled.
    let row = |name| format!("<tr><td><img src=/{name}.png width=20 height=20><td><button>Delete</button>");
    let swap = "const [a, b] = document.images; [a.src, b.src] = [b.src, a.src]";
    let log =
        "onclick=\"log.textContent = 'hit ' + event.target.closest('tr').querySelector('img').getAttribute('src')\"";
    let html = format!(
        "<button onclick='{swap}'>Swap</button><p id=log></p><table {log}>{}{}</table>",
        row("ann"),
        row("bob")
    );
    porthole.open(&site, &html).await;
    let first = porthole.view().await.find("\"Delete\"");
    click(&porthole, "Swap").await.ok();
    porthole.call("click", json!({ "location": first })).await.has("/ann.png");

    porthole.open(&site, &people("")).await;
    let refusal = click(&porthole, "Delete").await.refused("AMBIGUOUS_LOCATION");
    porthole.call("click", json!({ "location": refusal.find("(Cy") })).await.has("hit Cy");
    porthole
        .call("click", json!({ "location": { "name": "Delete", "within": { "text": "Ann" } } }))
        .await
        .has("hit Ann");
    porthole.call("find_and_act", json!({ "query": "Delete Bob" })).await.has("hit Bob");

    // The list is recycled as the pointer arrives, after every check that a snapshot can make.
    porthole
        .open(
            &site,
            &people("list.addEventListener('pointerover', () => { names.shift(); recycle() }, { once: true })"),
        )
        .await;
    let bob = porthole.view().await.find("(Bob");
    click(&porthole, "Redraw").await.ok();
    porthole.call("click", json!({ "location": bob })).await.has("hit Bob");
}

#[tokio::test]
async fn stale_refs_are_refused_and_deltas_are_cheap() {
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    let page = "<h1>Ann</h1><p id=state>Status: idle</p><button onclick=\"state.textContent = 'Status: done'\">Run</button>
        <button onclick=\"this.textContent = 'Stop'\">Start</button><button onclick=\"this.textContent = `Cart (${++n})`\">Cart (0)</button>
        <button onclick=\"history.pushState(0, '', '/bob'); document.querySelector('h1').textContent = 'Bob'\">Next person</button><script>n = 0</script>";
    porthole.open(&site, page).await;
    let view = porthole.view().await;
    porthole.call("click", json!({ "location": view.find("\"Run\"") })).await.has("~ Status: done");
    let delta = porthole
        .call("get_page_view", json!({ "since": view.header["read_token"] }))
        .await
        .has("Status: done")
        .lacks("Run");
    assert!(delta.tokens() <= 82, "{}", delta.text);

    porthole.call("click", json!({ "location": view.find("Start") })).await.has("button \"Stop\"");
    porthole.call("click", json!({ "location": view.find("Start") })).await.refused("TARGET_CHANGED").has("\"Stop\"");
    for count in 1..=2 {
        porthole
            .call("click", json!({ "location": view.find("Cart") }))
            .await
            .has(&format!("{} button \"Cart ({count})\"", view.find("Cart")));
    }
    click(&porthole, "Next person").await.has("/bob");
    porthole.call("click", json!({ "location": view.find("\"Run\"") })).await.refused("STALE_ANCHOR");
    porthole.open(&site, page).await;
    porthole.call("click", json!({ "location": view.find("\"Run\"") })).await.refused("STALE_ANCHOR");
    porthole.call("get_page_view", json!({ "since": view.header["read_token"] })).await.has("full_read").has("Run");
    porthole.call("click", json!({ "location": "e99999" })).await.refused("NOT_FOUND");

    site.page("/form", "<label>City <input></label><button onclick=\"this.after('saved ' + document.querySelector('input').value)\">Keep</button>");
    porthole
        .open(&site, "<iframe src=/form></iframe><div style='height:900px'></div><iframe src=/form></iframe>")
        .await;
    let view = porthole.view().await;
    let refs: Vec<&str> = view
        .body()
        .lines()
        .filter(|line| line.contains("\"City\""))
        .map(|line| line.split_whitespace().next().unwrap())
        .collect();
    assert!(refs.len() == 2 && refs[0] != refs[1], "{}", view.text);
    porthole
        .call("type_text", json!({ "location": refs[1], "text": "Oslo" }))
        .await
        .has(&format!("{} textbox \"City\" =\"Oslo\"", refs[1]));
    porthole.call("click", json!({ "location": { "name": "Keep", "nth": 1 } })).await.has("saved Oslo");
}

#[tokio::test]
async fn failures_are_named_and_later_steps_do_not_run() {
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    let page = "<div style='position:relative'><button onclick=\"this.after('pressed')\">Beneath</button><div style='position:absolute;inset:0'>A veil</div></div>
        <button disabled>Barred</button><input aria-label=Leaky oninput=\"this.value = ''\"><input aria-label=Short maxlength=3>
        <input aria-label=First><input aria-label=Last><input type=checkbox aria-label=Stuck onclick='return false'>
        <select aria-label=Size><option>S<option>M</select><input type=date aria-label=Day><input type=password aria-label=Password><button>Idle</button>";
    porthole.open(&site, page).await;
    click(&porthole, "Beneath").await.refused("MODAL_BLOCKED").has("A veil");
    click(&porthole, "Barred").await.refused("VALIDATION_FAILED").has("disabled");
    click(&porthole, "Benaeth").await.refused("NOT_FOUND").has("near: ");
    let fill = async |label: &str, value: Value| {
        porthole.call("fill_form", json!({ "fields": [{ "label": label, "value": value }] })).await
    };
    fill("Short", json!("abcdef")).await.refused("VALIDATION_FAILED").has("\"abc\"");
    fill("Stuck", json!(true)).await.refused("VALIDATION_FAILED");
    fill("Size", json!("XL")).await.refused("NOT_FOUND").has("S | M");
    fill("Day", json!("tomorrow")).await.refused("VALIDATION_FAILED").has("YYYY-MM-DD");
    fill("Password", json!("literal-secret")).await.refused("CREDENTIAL_REFUSED");
    porthole
        .call("press_keys", json!({ "location": { "label": "Password" }, "keys": "a" }))
        .await
        .refused("CREDENTIAL_REFUSED");

    let fields = json!([{ "label": "First", "value": "one" }, { "label": "Leaky", "value": "two" }, { "label": "Last", "value": "three" }]);
    porthole.call("fill_form", json!({ "fields": fields })).await.refused("VALIDATION_FAILED").has("Field 2 of 3");
    let steps = json!([{ "tool": "click", "location": { "name": "Barred" } }, { "tool": "type_text", "location": { "label": "Last" }, "text": "four" }]);
    porthole.call("batch", json!({ "steps": steps })).await.refused("VALIDATION_FAILED").has("Step 1 of 2");
    porthole.view().await.has("\"First\" =\"one\"").has("\"Last\" =\"\"").lacks("pressed");
    porthole.call("get_audit", json!({})).await.has("CREDENTIAL_REFUSED").lacks("literal-secret");

    let mut repeats = 0;
    while click(&porthole, "Idle").await.header["error"]["code"] != "LOOP_DETECTED" {
        repeats += 1;
        assert!(repeats < 8);
    }
}

#[tokio::test]
async fn widgets_work_as_they_do_for_a_person() {
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    porthole.open(&site, include_str!("../fixtures/widgets.html")).await;
    let fields = json!([
        { "label": "Name", "value": "Åse 🙂" }, { "label": "Phone", "value": "5551234" }, { "label": "Day", "value": "2031-04-05" },
        { "label": "Size", "value": "large" }, { "label": "Toppings", "value": ["Ham", "Olives"] }, { "label": "Styled", "value": true },
        { "label": "Speed", "value": "Express" }, { "label": "Volume", "value": 80 }, { "label": "Heat", "value": 37 },
        { "label": "Fruit", "value": "Pear" }, { "label": "Town", "value": "Bergen" }, { "label": "Story", "value": "Once upon a time" },
        { "label": "In shadow", "value": "dark" }, { "label": "Effort", "value": 30 },
    ]);
    porthole.call("fill_form", json!({ "fields": fields })).await.ok();
    let view = porthole
        .view()
        .await
        .has("=\"Åse 🙂\"")
        .has("=\"555-1234\"")
        .has("=\"2031-04-05\"")
        .has("\"Size\" =\"Large\"")
        .has("=\"Ham, Olives\"");
    let view = view
        .has("\"Styled\" checked")
        .has("\"Express\" checked")
        .has("\"Volume\" =\"80\"")
        .has("\"Heat\" =\"37\"")
        .has("\"Fruit\" =\"Pear\"");
    view.has("\"Town\" =\"Bergen\"")
        .has("\"Story\" =\"Once upon a time\"")
        .has("=\"dark\"")
        .has("\"Effort\" =\"30\"")
        .lacks("untrusted");

    porthole
        .call("type_text", json!({ "location": { "label": "Story" }, "text": ", the end" }))
        .await
        .has("Once upon a time, the end");
    porthole.call("press_keys", json!({ "keys": "mod+a Backspace" })).await.has("\"Story\" =\"\"");
    let menu = porthole.call("hover", json!({ "location": { "text": "Products" } })).await;
    porthole.call("click", json!({ "location": menu.find("Anvils") })).await.has("chose Anvils");
    porthole
        .call("drag", json!({ "location": { "text": "Card" }, "to": { "text": "Done column" } }))
        .await
        .has("dropped Card");
    porthole
        .call("drag", json!({ "location": { "text": "Knob" }, "to": { "text": "Done column" } }))
        .await
        .has("moved Knob");
    porthole
        .call("click", json!({ "location": { "text": "Twice" }, "click_count": 2, "modifiers": ["shift"] }))
        .await
        .has("double with shift");
    for _ in 0..12 {
        click(&porthole, "Previous month").await.ok();
    }
    porthole.call("click", json!({ "location": { "role": "button", "name": "15" } })).await.has("picked 2030-06-15");
    assert!(porthole.take_prompts().is_empty());
}

#[tokio::test]
async fn results_show_what_came_late() {
    let slow = || async {
        tokio::time::sleep(std::time::Duration::from_millis(600)).await;
        "From the server"
    };
    let routes = axum::Router::new().route("/slow", get(slow)).route("/poll", get(std::future::pending::<()>));
    let (porthole, site) = (Porthole::acting().await, Site::with_routes(routes).await);
    site.page("/next", "<title>Next</title><p class=success>It was saved.</p>");
    let page = "<p id=clock></p><p id=out></p><button onclick=\"fetch('/slow').then((r) => r.text()).then((text) => out.textContent = text)\">Load</button>
        <button onclick=\"setTimeout(() => out.textContent = 'Debounced', 400)\">Filter</button>
        <button onclick=\"setTimeout(() => window.open('/next'), 300)\">Pop</button><a href=/next>Onward</a>
        <script>(function tick() { clock.textContent = performance.now(); setTimeout(tick, 15) })(); onclick = () => window.polling ??= setTimeout(() => fetch('/poll'), 1100)</script>";
    porthole.open(&site, page).await;
    click(&porthole, "Load").await.has("From the server");
    eventually("the long poll", || site.received().iter().any(|request| request.path == "/poll")).await;
    click(&porthole, "Filter").await.has("Debounced").lacks("still_loading");
    click(&porthole, "Pop").await.has("\"new_page\":\"p2\"");
    click(&porthole, "Onward").await.has("\"navigated\":true").has("# Next").has("It was saved.");
}

#[tokio::test]
async fn calls_at_once_queue_and_a_cancelled_click_never_lands() {
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    let url = site.page("/", "<p id=count>0</p><button onclick='count.textContent++'>Add</button>");
    let navigations =
        futures::future::join_all((0..10).map(|_| porthole.call("navigate", json!({ "url": url })))).await;
    assert!(navigations.iter().all(|reply| reply.header["page"] == "p1"), "{navigations:?}");
    porthole.call("manage_session", json!({})).await.lacks("s2");
    futures::future::join_all((0..10).map(|_| click(&porthole, "Add")))
        .await
        .into_iter()
        .for_each(|reply| drop(reply.ok()));
    porthole.call("get_text", json!({})).await.has("10\n");

    // The wait holds the page until the test lets the text appear, so the click is still queued when it is cancelled.
    let script = "<script>const look = () => fetch('/signal').then((r) => r.text()).then((text) => text.includes('go') ? document.body.append('released') : look()); onclick = look</script>";
    porthole
        .open(&site, &format!("<p>Arm</p><p id=count>0</p><button onclick='count.textContent++'>Add</button>{script}"))
        .await;
    click_text(&porthole, "Arm").await.ok();
    let call =
        |tool: &str, arguments: Value| porthole.begin("tools/call", json!({ "name": tool, "arguments": arguments }));
    let (_, waiting) = call("wait_for", json!({ "condition": "text", "value": "released", "timeout_ms": 60_000 }));
    porthole.call("get_server_info", json!({})).await;
    let (id, _) = call("click", json!({ "location": { "name": "Add" } }));
    porthole.call("get_server_info", json!({})).await;
    porthole.send(
        json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } }).to_string(),
    );
    porthole.call("get_server_info", json!({})).await;
    site.page("/signal", "go");
    waiting.await;
    porthole.call("get_text", json!({})).await.has("Arm\n\n0\n");
}

#[tokio::test]
async fn dialogs_are_reported_and_never_hang_a_call() {
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    porthole.decide("Allow");
    let page = "<p id=out></p><button onclick=\"alert('After the click'); out.textContent = 'went on'\">Warn</button>
        <button onclick=\"out.textContent = 'said ' + confirm('Shall we?')\">Query</button><button onclick=\"out.textContent = prompt('Your name?')\">Greet</button>
        <button onclick=\"setTimeout(() => { alert('On a timer'); fetch('/alerted') }, 1200)\">Later</button>
        <script>alert('While loading'); onbeforeunload = (event) => event.preventDefault()</script>";
    porthole.open(&site, page).await.has("While loading");
    click(&porthole, "Warn").await.has("After the click").has("went on");
    click(&porthole, "Later").await.ok();
    eventually("the timer's alert", || site.received().iter().any(|request| request.path == "/alerted")).await;
    porthole.view().await.has("On a timer");

    click(&porthole, "Query").await.ok().has("confirm dialog \"Shall we?\"");
    porthole.call("get_page_view", json!({})).await.refused("MODAL_BLOCKED").has("Shall we?");
    porthole.call("handle_dialog", json!({ "action": "dismiss" })).await.has("said false");
    assert!(porthole.take_prompts().is_empty());
    click(&porthole, "Query").await.ok();
    porthole.call("handle_dialog", json!({ "action": "accept" })).await.has("said true");
    assert!(porthole.take_prompts()[0]["message"].as_str().unwrap().contains("dialog_accept"));
    porthole.call("handle_dialog", json!({ "action": "arm_accept", "prompt_text": "Kari" })).await.ok();
    click(&porthole, "Greet").await.has("Kari");

    let left = porthole.call("navigate", json!({ "url": site.url("/away") })).await;
    left.refused("MODAL_BLOCKED").has("beforeunload");
    porthole.call("handle_dialog", json!({ "action": "accept" })).await.has("/away");
    porthole.open(&site, "<script>confirm('Before anything')</script>").await.has("Before anything");
    porthole.open(&site, "<p>Free</p>").await;
}

#[tokio::test]
async fn slots_panes_and_forms_do_not_pass_for_success() {
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    let radios = |name: &str| {
        format!(
            "<fieldset><legend>{name}</legend><label><input type=radio name={name}>Yes</label><label><input type=radio name={name}>No</label></fieldset>"
        )
    };
    let page = format!(
        "<button onclick=\"slot.textContent = '11:30'; who.textContent = 'Bob Kim'\">Next</button>
        <ul><li><span id=slot>09:30</span> Dr Lee <button>Hold</button><li>10:30 Dr Ray <button>Hold</button></ul>
        <div><h2 id=who>Ann Ray</h2><p>A customer.</p><button>Suspend</button></div>{}{}
        <form><input aria-label=Zip required><input aria-label=Town></form><input aria-label=Fickle onblur=\"this.value = 'old'\">
        <input type=number aria-label=Count><div contenteditable aria-label=Notes><p>x</p></div>
        <select aria-label=Country><option>Chad<option>Guinea-Bissau<option>Equatorial Guinea</select>",
        radios("Pets"),
        radios("Kids")
    );
    porthole.open(&site, &page).await;
    let view = porthole.view().await;
    click(&porthole, "Next").await.ok();
    for stale in ["(09:30", "\"Suspend\""] {
        porthole.call("click", json!({ "location": view.find(stale) })).await.refused("STALE_ANCHOR");
    }
    let fill = async |fields: Value| porthole.call("fill_form", json!({ "fields": fields })).await;
    fill(json!({ "Kids": "No", "Notes": "one\ntwo" })).await.has("\"No\" checked").has("=\"one\\ntwo\"");
    fill(json!({ "Fickle": "new", "Town": "Oslo" })).await.refused("VALIDATION_FAILED").has("kept \"old\"");
    fill(json!({ "Count": "1,5" })).await.refused("VALIDATION_FAILED");
    fill(json!({ "Country": "Guinea" })).await.refused("NOT_FOUND");
    porthole
        .call("fill_form", json!({ "fields": { "Town": "Bergen" }, "submit": true }))
        .await
        .refused("VALIDATION_FAILED")
        .has("Zip");
}
