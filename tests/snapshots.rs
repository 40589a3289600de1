//! What the model sees, word for word. Each test's calls and results are in `tests/snapshots/`.

use axum::Router;
use axum::http::StatusCode;
use axum::response::{Html, Redirect};
use axum::routing::{get, post};

use crate::support::roster::{Design, PASSWORD, roster};
use crate::support::*;

const ACTING: (&str, &str) = ("ALLOW_ACTING", "1");
const SHOP: &str = include_str!("../fixtures/shop.html");
const WIDGETS: &str = include_str!("../fixtures/widgets.html");
const SIGN_IN: &str = "<title>Sign in</title><form method=post action=/check><label>User <input name=user></label>
    <label>Password <input type=password name=password></label><button>Sign in</button></form>";
const PEOPLE: &str = "<h1>People</h1><p id=log>Nobody is chosen</p><ul id=list>
    <li><b>Ann</b> <button>Choose</button><li><b>Bob</b> <button>Choose</button><li><b>Cy</b> <button>Choose</button></ul>
    <button onclick=list.children[1].remove()>Hide Bob</button><button onclick=list.prepend(list.lastChild)>Rotate</button>
    <button onclick=\"list.insertAdjacentHTML('beforeend', '<li><b>Di</b> <button>Choose</button>')\">More</button>
    <button onclick=\"textContent = 'Stop'\">Start</button><button>Idle</button>
    <script>list.onclick = ({ target }) => { log.textContent = target.parentNode.firstChild.textContent + ' is chosen' }</script>";

async fn site() -> Site {
    let routes = Router::new()
        .route("/report", get(|| async { ([("content-disposition", "attachment; filename=report.csv")], "a,b") }))
        .route("/orders", get(|| async { Redirect::to("/login") }))
        .route("/challenge", get(|| async { (StatusCode::FORBIDDEN, [("cf-mitigated", "challenge")], Html("Wait")) }))
        .route("/limited", get(|| async { (StatusCode::TOO_MANY_REQUESTS, Html("Slow down")) }))
        .route("/missing", get(|| async { (StatusCode::NOT_FOUND, Html("No such page")) }))
        .route("/broken", post(|| async { (StatusCode::INTERNAL_SERVER_ERROR, "Out of order") }));
    let site = Site::with_routes(routes).await;
    site.page("/login", SIGN_IN);
    site.page("/next", "<title>Next</title><h1>Next</h1><p role=status>It was saved.</p>");
    site
}

async fn acting() -> Transcript {
    Transcript::start(site().await, Asking::Elicitation, &[ACTING, ("ALL_PACKS", "1")]).await
}

fn named(name: &str) -> Value {
    json!({ "location": { "name": name } })
}

fn field(label: &str, value: impl Into<Value>) -> Value {
    json!({ "fields": [{ "label": label, "value": value.into() }] })
}

/// About 2,500 tokens, so that each budget gives another view.
fn handbook() -> String {
    let chapter = |name: &str| {
        let sentences = (1..=8).map(|rule| format!("Rule {rule} of {name} is to check the load before it is moved. "));
        let rows = (1..=4).map(|row| format!("<tr><td>{name} kit {row}<td>${row}0.00<td><button>Add</button>"));
        format!(
            "<section><h2>{name}</h2><p>{}See <a href=/{name}>more on {name}</a>.</p><table><tr><th>Item<th>Price<th>{}</table></section>",
            sentences.collect::<String>(),
            rows.collect::<String>()
        )
    };
    let chapters = ["Anvils", "Ropes", "Pulleys", "Crates", "Ladders", "Magnets", "Springs", "Wheels"].map(chapter);
    format!(
        "<title>Handbook</title><nav><a href=/>Home</a> <a href=/help>Help</a></nav><main><h1>Handbook</h1>{}</main>",
        chapters.concat()
    )
}

#[tokio::test]
async fn tool_lists() {
    let launches: [(&str, &[(&str, &str)]); 3] =
        [("tools_default", &[]), ("tools_acting", &[ACTING]), ("tools_all_packs", &[ACTING, ("ALL_PACKS", "1")])];
    for (name, settings) in launches {
        let mut it = Transcript::start(Site::new().await, Asking::Never, settings).await;
        it.list_tools().await;
        it.check(name);
    }
}

#[tokio::test]
async fn views_and_deltas() {
    let mut it = acting().await;
    it.open("budgets", &handbook()).await;
    for budget in [250, 900, 5000] {
        it.call("get_page_view", json!({ "budget_tokens": budget })).await;
    }
    it.call("find_elements", json!({ "query": "Ropes kit 2" })).await;
    it.call("get_text", json!({ "max_chars": 300 })).await;

    it.open("kinds of view", SHOP).await;
    for view in ["auto", "act", "forms", "outline", "tables"] {
        it.call("get_page_view", json!({ "view": view })).await;
    }
    it.call("get_page_view", json!({ "mode": "links", "location": { "role": "main" } })).await;
    it.call("get_table", json!({})).await;

    it.open("deltas", PEOPLE).await;
    let since = json!({ "since": it.call("get_page_view", json!({})).await.header["read_token"] });
    it.call("get_page_view", since.clone()).await;
    for button in ["More", "Hide Bob", "Rotate", "Start", "Idle"] {
        it.call("click", named(button)).await;
    }
    it.call("get_page_view", since.clone()).await;
    it.open("a delta across pages", "<p>Elsewhere</p>").await;
    it.call("get_page_view", since).await;
    it.check("views_and_deltas");
}

#[tokio::test]
async fn fields() {
    let mut it = acting().await;
    it.open("each kind of field", WIDGETS).await;
    let values = json!({
        "Name": "Åse 🙂", "Phone": "5551234", "Day": "2031-04-05", "Size": "large", "Toppings": ["Ham", "Olives"],
        "Styled": true, "Speed": "Express", "Volume": 80, "Effort": 30, "Heat": 37, "Fruit": "Pear", "Town": "Berg",
        "Story": "Once upon a time", "In shadow": "dark",
    });
    for (label, value) in values.as_object().unwrap() {
        it.call("fill_form", field(label, value.clone())).await;
    }
    it.call("fill_form", json!({ "fields": { "Name": "Kari", "Styled": false, "Size": "Large" } })).await;

    let digit = |place| format!("<input maxlength=1 aria-label='Digit {place}' oninput=nextElementSibling?.focus()>");
    let boxes: String = (1..=4).map(digit).collect();
    let page = format!(
        "<fieldset><legend>Code</legend>{boxes}</fieldset><label>Count <input type=number></label>
        <label>Notes <textarea></textarea></label><label>Tint <input type=color></label>
        <label for=code>Source</label><textarea id=code hidden></textarea><div class=CodeMirror>
        <div style='height:0;overflow:hidden'><textarea id=keys></textarea></div><div>1</div><pre class=CodeMirror-line id=line>old</pre></div>
        <iframe srcdoc='<label>City <input></label>'></iframe><script>
        keys.onkeydown = ({{ key }}) => {{ if (key === 'Backspace') line.textContent = '' }};
        keys.oninput = () => {{ line.textContent += keys.value; keys.value = '' }}</script>"
    );
    it.open("more kinds of field", &page).await;
    it.call("type_text", json!({ "location": { "name": "Digit 1" }, "text": "4711" })).await;
    let values = json!({ "Count": 12, "Notes": "one\ntwo", "Tint": "#336699", "Source": "f(1)", "City": "Oslo" });
    for (label, value) in values.as_object().unwrap() {
        it.call("fill_form", field(label, value.clone())).await;
    }

    let search = "<form action=/next><input type=search name=q aria-label=Search></form>";
    it.open("typing", &format!("<label>Name <input value=Ann></label><label>Town <input></label>{search}")).await;
    it.call("type_text", json!({ "location": { "label": "Name" }, "text": " Lee" })).await;
    it.call("type_text", json!({ "text": "Bob", "clear_first": true })).await;
    it.call("type_text", json!({ "text": "by", "delay_ms": 1 })).await;
    it.call("press_keys", json!({ "keys": "Backspace", "repeat": 2 })).await;
    it.call("press_keys", json!({ "keys": "Tab O s" })).await;
    it.call("press_keys", json!({ "location": { "label": "Name" }, "keys": "Control+a Backspace" })).await;
    it.call("type_text", json!({ "location": { "label": "Search" }, "text": "anvil", "submit": true })).await;
    it.open("typing and Enter", search).await;
    it.call("type_text", json!({ "location": { "label": "Search" }, "text": "rope", "press_enter": true })).await;
    it.check("fields");
}

#[tokio::test]
async fn actions() {
    let mut it = acting().await;
    it.open("the pointer", WIDGETS).await;
    let menu = it.call("hover", json!({ "location": { "text": "Products" } })).await;
    it.call("click", json!({ "location": menu.find("Anvils") })).await;
    it.call("click", json!({ "location": { "text": "Twice" }, "click_count": 2, "modifiers": ["Shift"] })).await;
    for dragged in ["Card", "Knob"] {
        it.call("drag", json!({ "location": { "text": dragged }, "to": { "text": "Done column" } })).await;
    }

    it.open("find and act", WIDGETS).await;
    for arguments in [
        json!({ "query": "Name", "text": "Kari" }),
        json!({ "query": "Name", "action": "fill", "text": "Ola" }),
        json!({ "query": "Name", "action": "press", "keys": "Backspace" }),
        json!({ "query": "Size", "action": "select", "text": "Large" }),
        json!({ "query": "Styled", "action": "check" }),
        json!({ "query": "Styled", "action": "uncheck" }),
        json!({ "query": "Products", "action": "hover" }),
        json!({ "query": "Anvils" }),
    ] {
        it.call("find_and_act", arguments).await;
    }

    it.open("a batch", &format!("{PEOPLE}<label>Note <input></label>")).await;
    let steps = json!([
        { "tool": "click", "location": { "name": "Choose", "nth": 1 } },
        { "tool": "type_text", "location": { "label": "Note" }, "text": "Call him" },
        { "tool": "wait_for", "condition": "text", "value": "Bob is chosen" },
        { "tool": "find_elements", "query": "chosen" },
    ]);
    it.call("batch", json!({ "steps": steps })).await;

    let feed = "<p>First</p><div style=height:3000px></div><p>Last</p>
        <script>onscroll = () => { if (scrollY > 2000) window.more ??= document.body.appendChild(new Text('Loaded later')) }</script>";
    it.open("scrolling", &format!("<style>* {{ margin: 0; font: 16px/20px serif }}</style>{feed}")).await;
    for arguments in [
        json!({ "action": "by", "amount": 300 }),
        json!({ "action": "next" }),
        json!({ "action": "end" }),
        json!({ "action": "top" }),
    ] {
        it.call("scroll", arguments).await;
    }
    it.check("actions");
}

#[tokio::test]
async fn pages_dialogs_and_downloads() {
    let mut it = acting().await;
    let links =
        "<title>Links</title><a href=/next>Onward</a> <a href=/next target=_blank>Aside</a> <a href=/report>Report</a>
        <button onclick=\"history.pushState(0, '', '/route'); document.body.append('Routed')\">Route</button>";
    it.open("navigation", links).await;
    it.call("click", named("Onward")).await;
    for action in ["back", "forward", "reload"] {
        it.call("navigate", json!({ "action": action })).await;
    }
    for path in ["/missing", "/navigation"] {
        it.call("navigate", json!({ "url": it.site.url(path) })).await;
    }
    it.call("click", named("Route")).await;

    let dialogs = "<p id=out></p><button onclick=\"alert('Mind the gap'); out.textContent = 'Went on'\">Warn</button>
        <button onclick=\"out.textContent = 'Said ' + confirm('Shall we?')\">Query</button>
        <button onclick=\"out.textContent = prompt('Your name?')\">Greet</button>";
    it.open("dialogs", dialogs).await;
    it.call("click", named("Warn")).await;
    it.call("click", named("Query")).await;
    it.call("get_page_view", json!({})).await;
    it.call("handle_dialog", json!({ "action": "status" })).await;
    it.call("handle_dialog", json!({ "action": "dismiss" })).await;
    it.call("click", named("Query")).await;
    it.call("handle_dialog", json!({ "action": "accept" })).await;
    it.call("handle_dialog", json!({ "action": "arm_accept", "prompt_text": "Kari" })).await;
    it.call("click", named("Greet")).await;

    it.open("files", &format!("{links}<label>Attachment <input type=file></label>")).await;
    it.call("download", named("Report")).await;
    it.call("click", named("Report")).await;
    it.call("download", json!({ "action": "wait", "path": "second.csv" })).await;
    it.call("upload_file", json!({ "location": { "label": "Attachment" }, "files": ["report.csv"] })).await;

    it.open("a new page", links).await;
    it.call("click", named("Aside")).await;
    it.call("get_text", json!({ "page": "p2" })).await;
    it.call("manage_tabs", json!({ "action": "list" })).await;
    it.call("manage_tabs", json!({ "action": "close", "page": "p2" })).await;
    it.check("pages_dialogs_and_downloads");
}

#[tokio::test]
async fn refusals() {
    let mut it = acting().await;
    it.call("get_page_view", json!({})).await;
    it.open("targets", PEOPLE).await;
    let view = it.call("get_page_view", json!({})).await;
    it.call("click", named("Choose")).await;
    it.call("find_and_act", json!({ "query": "Choose" })).await;
    it.call("click", named("Rotaet")).await;
    it.call("click", json!({ "location": "e99999" })).await;
    it.call("click", named("Hide Bob")).await;
    it.call("click", json!({ "location": view.find("(Bob") })).await;
    for _ in 0..2 {
        it.call("click", json!({ "location": view.find("Start") })).await;
    }

    it.open("arguments", "<button>Idle</button>").await;
    it.call("click", json!({ "location": view.find("Rotate") })).await;
    it.call("click", json!({})).await;
    it.call("click", json!({ "location": "e1", "force": true })).await;
    it.call("click", json!({ "location": "e1", "button": "fourth" })).await;
    it.call("click", json!({ "location": "e1", "page": "p9" })).await;
    it.call("type_text", json!({ "location": { "name": "Idle" }, "text": "x" })).await;
    it.call("press_keys", json!({ "keys": "Hyper+q" })).await;
    it.call("navigate", json!({ "url": "javascript:void 0" })).await;
    it.call("wait_for", json!({ "condition": "text", "value": "Never", "timeout_ms": 100 })).await;

    let page = "<div style='position:relative'><button>Beneath</button><div style='position:absolute;inset:0'>A veil</div></div>
        <button disabled>Barred</button><input aria-label=Leaky oninput=\"value = ''\"><input aria-label=Short maxlength=3>
        <input aria-label=Fixed readonly><input aria-label=First><input aria-label=Last>
        <input type=checkbox aria-label=Stuck onclick='return false'><select aria-label=Size><option>S<option>M</select>
        <input type=date aria-label=Day><input type=password aria-label=Password>
        <form><input aria-label=Zip required><input aria-label=Town></form>";
    it.open("controls", page).await;
    it.call("click", named("Beneath")).await;
    it.call("click", named("Barred")).await;
    it.call("type_text", json!({ "location": { "label": "Leaky" }, "text": "lost" })).await;
    let values = json!({ "Short": "abcdef", "Fixed": "x", "Stuck": true, "Size": "XL", "Day": "soon", "Password": "in-the-open" });
    for (label, value) in values.as_object().unwrap() {
        it.call("fill_form", field(label, value.clone())).await;
    }
    it.call("fill_form", json!({ "fields": { "First": "one", "Leaky": "two", "Last": "three" } })).await;
    it.call("fill_form", json!({ "fields": { "Town": "Oslo" }, "submit": true })).await;
    let steps = json!([
        { "tool": "type_text", "location": { "label": "Last" }, "text": "four" },
        { "tool": "click", "location": { "name": "Barred" } },
        { "tool": "type_text", "location": { "label": "Last" }, "text": "five" },
    ]);
    it.call("batch", json!({ "steps": steps })).await;

    it.open("walls", "<a href=/orders>Orders</a>").await;
    it.call("click", named("Orders")).await;
    for path in ["/challenge", "/limited", "/orders", "/login"] {
        it.call("navigate", json!({ "url": it.site.url(path) })).await;
    }
    it.check("refusals");
}

const WRITES: &str = "<p id=out></p><form method=post action=/notes><label>Note <input name=note></label><button>Keep</button></form>
    <button onclick=\"send('PUT', '/draft')\">Sync</button><button onclick=\"send('DELETE', '/draft')\">Tidy</button>
    <button onclick=\"send('POST', '/broken')\">Retry</button><button onclick=\"send('POST', '/remove')\">Delete account</button>
    <script>const send = (method, path) => fetch(path, { method, body: 'id=7' })
        .then(({ status }) => out.textContent = `${method} gave ${status}`, () => out.textContent = `${method} failed`)</script>";

#[tokio::test]
async fn prompts_and_writes() {
    let site = site().await;
    let origin = site.origin.clone();
    let secret = [("CREDENTIAL_INJECTION", "1"), ("SECRET_STAFF", PASSWORD), ("SECRET_STAFF_ORIGIN", &origin)];
    let mut it = Transcript::start(site, Asking::Elicitation, &[&secret[..], &[ACTING]].concat()).await;
    for choice in ["Don't allow", "Allow"] {
        it.decide(choice);
        it.open("writes", WRITES).await;
        for button in ["Sync", "Tidy", "Retry", "Delete account"] {
            it.call("click", named(button)).await;
        }
        it.call("fill_form", json!({ "fields": { "Note": "Buy rope" }, "submit": true })).await;
        it.open("a payment", SHOP).await;
        it.call("click", named("Place order")).await;
        it.open("a secret", SIGN_IN).await;
        let fields = json!([{ "label": "User", "value": "kim" }, { "label": "Password", "secret_ref": "STAFF" }]);
        it.call("fill_form", json!({ "fields": fields, "submit": true })).await;
    }
    it.call("get_audit", json!({ "limit": 4 })).await;
    it.check("prompts_and_writes");
}

#[tokio::test]
async fn a_client_that_cannot_ask() {
    let mut it = Transcript::start(site().await, Asking::Never, &[ACTING]).await;
    it.open("writes", WRITES).await;
    for button in ["Keep", "Sync", "Delete account"] {
        it.call("click", named(button)).await;
    }
    it.call("get_table", json!({})).await;
    it.check("a_client_that_cannot_ask");
}

#[tokio::test]
async fn a_workflow() {
    let site = roster(Design::First).await;
    let origin = site.origin.clone();
    let secret = [("CREDENTIAL_INJECTION", "1"), ("SECRET_STAFF", PASSWORD), ("SECRET_STAFF_ORIGIN", &origin)];
    let settings = [&secret[..], &[ACTING, ("PACKS", "workflows")]].concat();
    let mut it = Transcript::start(site, Asking::Elicitation, &settings).await;
    it.call("navigate", json!({ "url": it.site.url("/login") })).await;
    let fields = json!([{ "label": "User", "value": "kim" }, { "label": "Password", "secret_ref": "STAFF" }]);
    it.call("fill_form", json!({ "fields": fields, "submit": true })).await;
    it.call("find_and_act", json!({ "query": "Edit Ann Moe" })).await;
    let steps = json!([
        { "tool": "type_text", "location": { "label": "City" }, "text": "Bergen", "clear_first": true },
        { "tool": "click", "location": { "name": "Save" } },
    ]);
    it.call("batch", json!({ "steps": steps })).await;
    it.call("wait_for", json!({ "condition": "text", "value": "now lives in Bergen" })).await;
    it.call("save_workflow", json!({ "name": "move", "parameters": { "city": "Bergen" } })).await;
    it.call("run_workflow", json!({ "name": "move" })).await;
    let run = json!({ "name": "move", "dry_run": false, "parameters": { "city": "Paris" } });
    it.call("run_workflow", run.clone()).await;
    it.decide("Don't allow");
    it.call("run_workflow", run).await;
    it.check("a_workflow");
}
