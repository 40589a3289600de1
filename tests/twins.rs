//! Refs among twins that come later: the next empty cell, the same dialog or pane for another record.

use crate::support::*;

async fn start() -> (Porthole, Site) {
    (Porthole::with_packs(&[]).await, Site::new().await)
}

async fn click(porthole: &Porthole, name: &str) -> Reply {
    porthole.call("click", json!({ "location": { "name": name, "exact": true } })).await.ok()
}

async fn click_ref(porthole: &Porthole, handle: &str) -> Reply {
    porthole.call("click", json!({ "location": handle })).await
}

fn last_ref(view: &Reply, part: &str) -> String {
    let line = view.body().lines().rfind(|line| line.contains(part)).unwrap();
    line.split_whitespace().next().unwrap().to_owned()
}

#[tokio::test]
async fn a_ref_does_not_pass_to_the_next_empty_cell() {
    let (porthole, site) = start().await;
    for (prompt, keeps_nodes) in [("", true), ("In", true), ("", false), ("In", false)] {
        let page = format!(
            "<button onclick=draw()>Redraw</button><div id=book></div><script>const cells = ['1 + 1', ''];
            const cell = (code, at) => `<section><span>{prompt} [${{code ? at + 1 : ' '}}]:</span><input value='${{code}}'>${{code && 'Result'}}</section>`;
            const draw = () => book.innerHTML = cells.map(cell).join('');
            book.onkeydown = ({{ key, target }}) => {{ if (key != 'Enter') return;
              cells.splice(-1, 1, target.value, '');
              if (!{keeps_nodes}) return draw();
              target.previousSibling.textContent = '{prompt} [2]:'; target.after('Result'); book.insertAdjacentHTML('beforeend', cell('')) }};
            draw()</script>"
        );
        porthole.open(&site, &page).await;
        let cell = last_ref(&porthole.view().await, "textbox");
        click(&porthole, "Redraw").await;
        porthole.call("type_text", json!({ "location": cell, "text": "2 + 2", "press_enter": true })).await.ok();
        let again = porthole.call("type_text", json!({ "location": cell, "text": "0" })).await;
        let values = porthole.evaluate("[...book.querySelectorAll('input')].map((input) => input.value)").await;
        assert_eq!(values[2], "", "{prompt} {keeps_nodes}: {}", again.text);
        assert!(!keeps_nodes || values[1] == "2 + 20", "{prompt}: {}", again.text);
    }
}

#[tokio::test]
async fn a_ref_does_not_pass_to_another_records_dialog_or_form() {
    let (porthole, site) = start().await;
    let form = "<h2>Edit</h2><input aria-label=Title><button onclick=shut()>Leave</button>";
    let rebuilt = |tag: &str| {
        format!(
            "const open = (who) => {{ host.innerHTML = `<{tag}>{form}`; host.querySelector('input').value = who }}, shut = () => host.innerHTML = ''"
        )
    };
    let reused = format!(
        "host.innerHTML = `<dialog>{form}`; const shut = () => host.firstChild.close(),
        open = (who) => {{ host.querySelector('input').value = who; host.firstChild.showModal() }}"
    );
    let cases = [
        (rebuilt("div role=dialog"), true),
        (rebuilt("div role=dialog"), false),
        (rebuilt("form"), true),
        (reused, true),
    ];
    for (script, closes_first) in cases {
        let page = format!(
            "<button onclick=\"edit('Ida')\">First</button><button onclick=\"edit('Max')\">Second</button><div id=host></div>
            <script>{{ {script}; window.edit = open; window.shut = shut }}</script>"
        );
        porthole.open(&site, &page).await;
        let idas = click(&porthole, "First").await.find("\"Title\"");
        if closes_first {
            click(&porthole, "Leave").await;
        }
        assert_ne!(click(&porthole, "Second").await.find("=\"Max\""), idas, "{script}");
        porthole.call("type_text", json!({ "location": idas, "text": "!" })).await.refused("STALE_ANCHOR");
    }
}

#[tokio::test]
async fn a_ref_that_was_shown_as_gone_is_not_given_out_again() {
    let (porthole, site) = start().await;
    let page = "<button onclick=\"list.innerHTML = ''\">Empty</button><button onclick=draw()>Fill</button>
        <button onclick='list.hidden = !list.hidden'>Fold</button><p id=log></p><ul id=list></ul><script>
        const draw = () => list.innerHTML = ['Milk', 'Eggs'].map((name) => `<li>${name} <button onclick=\"log.append('opened ${name}')\">Open</button>
          <button onclick=this.parentNode.remove()>Delete</button>`).join(''); draw()</script>";
    porthole.open(&site, page).await;
    let view = porthole.view().await;
    let (milk, eggs) = (view.find("\"Open\" (Milk"), view.find("\"Open\" (Eggs"));
    click(&porthole, "Fill").await.has("\"changes\":0");
    click(&porthole, "Fold").await;
    assert_eq!(click(&porthole, "Fold").await.find("\"Open\" (Milk"), milk);

    click(&porthole, "Empty").await;
    assert_ne!(click(&porthole, "Fill").await.find("\"Open\" (Milk"), milk);
    click_ref(&porthole, &milk).await.has("opened Milk");

    click_ref(&porthole, &view.find("\"Delete\" (Eggs")).await.ok();
    click(&porthole, "Fill").await.has("(Eggs");
    click_ref(&porthole, &eggs).await.refused("STALE_ANCHOR");
}

#[tokio::test]
async fn a_toolbar_button_belongs_to_the_record_below_it() {
    let (porthole, site) = start().await;
    let list = "<ul><li><a href=# onclick=\"show('Ida Berg')\">Ida Berg</a><li><a href=# onclick=\"show('Max Roth')\">Max Roth</a></ul>";
    let buttons = "<button onclick=\"log.append('held ' + who.textContent)\">Suspend</button><button onclick=\"show('Max Roth')\">Next</button>";
    let layouts = [
        format!("{list}<div><div>{buttons}</div><div><h2 id=who>Ida Berg</h2><p>A member.</div></div>"),
        format!("<h1>People</h1>{list}<div>{buttons}</div><article><h2 id=who>Ida Berg</h2><p>A member.</article>"),
        format!("<div role=toolbar>{buttons}</div>{list}<section><h2 id=who>Ida Berg</h2><p>A member.</section>"),
        format!("{list}<div>{buttons}</div><div><b id=who>Ida Berg</b><p>A member.</div>"),
    ];
    for layout in layouts {
        let page = format!("{layout}<p id=log></p><script>const show = (name) => who.textContent = name</script>");
        porthole.open(&site, &page).await;
        let view = porthole.view().await;
        click_ref(&porthole, &view.find("Suspend")).await.has("held Ida Berg");
        let fresh = click(&porthole, "Max Roth").await.find("Suspend");
        click_ref(&porthole, &view.find("Suspend")).await.refused("STALE_ANCHOR").has(&fresh);
        click_ref(&porthole, &view.find("\"Next\"")).await.ok();
    }

    // These are there to change the title.
    let page = "<a href=/>Home</a><div><div><button onclick=\"title1.textContent = 'Plan'\">Plan</button>
        <button onclick=\"title1.textContent = 'Billing details'\">Billing</button></div><h2 id=title1>Plan</h2></div>
        <div><h2 id=month>May</h2><button onclick=\"month.textContent += 'x'\">›</button></div>";
    porthole.open(&site, page).await;
    let view = porthole.view().await;
    for name in ["Billing", "Plan", "›", "›"] {
        click_ref(&porthole, &view.find(&format!("button \"{name}\""))).await.ok();
    }
}

#[tokio::test]
async fn a_row_that_only_its_number_tells_apart_keeps_its_ref() {
    let (porthole, site) = start().await;
    let page = "<button onclick='seats.shift(); draw()'>Sell</button><button onclick='seats = [1, 2, 3]; draw()'>Renumber</button>
        <p id=log></p><table id=plan></table><script>let seats = [1, 2, 3, 4];
        const draw = () => plan.innerHTML = seats.map((n) => `<tr><td>${n}<td>Free<td><button onclick=\"log.textContent = 'took ${n} at ' + ++turn; draw()\">Take</button>`).join('');
        turn = 0; draw()</script>";
    porthole.open(&site, page).await;
    let third = porthole.view().await.find("\"Take\" (3");
    click_ref(&porthole, &third).await.has("took 3 at 1").has("\"changes\":1");
    click_ref(&porthole, &third).await.has("took 3 at 2");
    click(&porthole, "Sell").await;
    click_ref(&porthole, &third).await.has("took 3 at 3");

    // One row fewer, and no gap: any of them may be the one that went.
    porthole.open(&site, page).await;
    let third = porthole.view().await.find("\"Take\" (3");
    click(&porthole, "Renumber").await;
    click_ref(&porthole, &third).await.refused("STALE_ANCHOR");
}

#[tokio::test]
async fn a_ref_stays_with_its_record_when_numbered_panels_are_reordered() {
    let (porthole, site) = start().await;
    for swap in ["list.append(list.firstChild)", "[a.value, b.value] = [b.value, a.value]"] {
        let panel = |id: &str, name: &str| {
            format!(
                "<section><h3></h3><button onclick='gone = {id}.value'>Delete</button><input id={id} aria-label=Name value={name}></section>"
            )
        };
        let html = format!(
            "<div id=list>{}{}</div><button onclick='{swap}; number()'>Swap</button><script>let gone = '';
            const number = () => document.querySelectorAll('h3').forEach((it, index) => it.textContent = `Speaker ${{index + 1}}`);
            number()</script>",
            panel("a", "Bob"),
            panel("b", "Ann")
        );
        porthole.open(&site, &html).await;
        let anns = last_ref(&porthole.view().await, "Delete");
        click(&porthole, "Swap").await;
        let is_ok = click_ref(&porthole, &anns).await.header["ok"] == true;
        assert_eq!(
            (is_ok, porthole.evaluate("gone").await),
            if swap.starts_with('[') { (false, json!("")) } else { (true, json!("Ann")) }
        );
    }
}
