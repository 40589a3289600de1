//! Widgets as component libraries draw them: selects over hidden fields, editors, split tables and placed rows.

use crate::support::*;

const SELECTS: &str = r#"<form method=post action=/trip>
    <label for=city>City</label><select id=city name=city hidden></select>
    <div><span role=combobox id=face aria-expanded=false tabindex=0><span role=textbox aria-readonly=true>Choose</span></span></div>
    <div id=list hidden><input id=search type=search><div id=found role=listbox></div></div>
    <label for=zone>Zone</label>
    <div id=zones style="cursor:pointer"><div style="opacity:0;height:0"><input id=zone role=combobox readonly></div><span>Select</span></div>
    <div id=regions role=listbox hidden><div role=option>North</div><div role=option>South</div></div>
    <label>Juice <input role=combobox onblur="value = ''"></label>
    <label>Count <input type=number onchange="value = Math.min(value, 10)"></label>
    <label>Day <input name=day onchange="value = value === '2027-01-20' ? 'January 20, 2027' : ''"></label>
    <label>Instant <input type=checkbox role=switch aria-checked=false style="width:0;height:0;opacity:0"
        onclick="ariaChecked = String(ariaChecked === 'false'); return false"></label>
    <button>Save</button></form><script>
    face.onclick = () => { list.hidden = false; search.focus() };
    search.oninput = () => { found.innerHTML = search.value === 'Oslo' ? '<div role=option>Oslo</div>' : '' };
    found.onclick = () => { city.innerHTML = '<option>Oslo'; face.firstChild.textContent = 'Oslo'; list.hidden = true };
    zones.onclick = () => { regions.hidden = false };
    regions.onclick = ({ target }) => { zones.lastChild.textContent = target.textContent; regions.hidden = true }</script>"#;

#[tokio::test]
async fn drawn_fields_go_by_their_labels_and_a_value_that_is_undone_is_no_success() {
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    porthole.decide("Allow");
    porthole.open(&site, SELECTS).await;
    let fill = async |fields: Value, submit: bool| {
        porthole.call("fill_form", json!({ "fields": [fields], "submit": submit })).await
    };
    fill(json!({ "City": "Oslo", "Zone": "South", "Instant": true }), false).await.ok();
    let view = porthole.view().await.has(r#"combobox "City" ="Oslo""#).has(r#"combobox "Zone" ="South""#);
    view.has(r#"switch "Instant" checked"#).lacks("readonly");
    fill(json!({ "Juice": "Durian" }), false).await.refused("NOT_FOUND").has("no_such_option");
    fill(json!({ "Count": 50 }), false).await.refused("VALIDATION_FAILED").has(r#"it kept "10""#);
    fill(json!({ "Day": "soon" }), true).await.refused("VALIDATION_FAILED");
    assert_eq!(site.writes(), Vec::<String>::new());
    fill(json!({ "Day": "2027-01-20" }), true).await.ok();
    assert_eq!(site.writes(), ["POST /trip city=Oslo&day=January+20%2C+2027"]);
    assert!(porthole.take_prompts()[0].to_string().contains("City = Oslo"));

    let chips = r#"<label for=tags>Tags</label><div id=box><span class=multiValue>Red</span><input id=tags role=combobox></div>
        <div id=list></div><button id=more>More</button><p id=tip hidden>Tip</p><script>
        tags.onkeydown = ({ key }) => { if (key === 'Backspace' && !tags.value) tags.previousElementSibling?.remove() };
        tags.oninput = () => { list.innerHTML = `<div role=option>${tags.value}</div>` };
        list.onclick = () => { tags.insertAdjacentHTML('beforebegin', `<span class=multiValue>${tags.value}</span>`); list.innerHTML = tags.value = '' };
        more.onmouseenter = () => setTimeout(() => { tip.hidden = false }, 150)</script>"#;
    porthole.open(&site, chips).await;
    fill(json!({ "Tags": ["Green", "Blue"] }), false).await.has(r#"combobox "Tags" ="Green, Blue""#);
    porthole.call("hover", json!({ "location": { "name": "More" } })).await.has("+ Tip");

    let unmarked = r#"<div><div><span>Red</span><i role=button aria-label=Remove>cancel</i></div><input role=combobox aria-label=Tags>
        <select multiple hidden></select></div>"#;
    porthole.open(&site, unmarked).await;
    porthole.view().await.has(r#"combobox "Tags" ="Red" multiple"#);

    let menus = "<ul><li>Ann <button onclick='menu.hidden = !menu.hidden'>More</button><li>Bob <button onclick='menu.hidden = !menu.hidden'>More</button></ul>
        <div id=menu role=menu hidden><div role=menuitem>Pin</div></div>";
    porthole.open(&site, menus).await;
    let more = async |row: usize| porthole.call("click", json!({ "location": { "name": "More", "nth": row } })).await;
    let anns = more(0).await.find("Pin");
    more(0).await.ok();
    more(1).await.has("Pin");
    porthole.call("click", json!({ "location": anns })).await.refused("STALE_ANCHOR");

    let editors = r#"<label for=code>Code</label><textarea id=code hidden></textarea><div class=CodeMirror>
        <div style="height:0;overflow:hidden"><textarea id=keys></textarea></div><div>1</div><pre class=CodeMirror-line id=line>old</pre></div>
        <div contenteditable><p>One</p><p>Two</p></div><script>
        keys.onkeydown = ({ key }) => { if (key === 'Backspace') line.textContent = '' };
        keys.oninput = () => { line.textContent += keys.value; keys.value = '' }</script>"#;
    porthole.open(&site, editors).await;
    fill(json!({ "Code": "f(1)" }), false).await.has(r#"textbox "Code" ="f(1)""#);
    porthole.call("type_text", json!({ "text": "; g()" })).await.has("f(1); g()");
    porthole.call("get_text", json!({})).await.has("One\nTwo");
}

#[tokio::test]
async fn tables_and_lists_are_read_as_they_are_seen() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let row = |top: usize, cells: &str| {
        format!("<div role=row style='position:absolute;width:300px;top:{top}px'>{cells}</div>")
    };
    let cell =
        |column: usize, text: &str| format!("<span role=gridcell aria-colindex={column} onmousedown=1>{text}</span>");
    let head = |column: usize, rest: &str| format!("<span role=columnheader aria-colindex={column} {rest}</span>");
    let rows = [
        row(40, &(cell(4, "b") + &cell(6, "2"))),
        row(
            0,
            &(head(4, "aria-sort=ascending>Name <button aria-label='Sort by Name'>^</button>")
                + &head(5, ">Note")
                + &head(6, ">Size")),
        ),
        row(20, &(cell(4, "a") + &cell(5, "new") + &cell(6, "1"))),
    ];
    let html = format!(
        "<div role=grid style='position:relative;height:70px'>{}</div>
        <div><div><table><thead><tr><th><input type=checkbox><th>Who</table></div><div><table><tr><td>x<td>Tom</table></div></div>
        <table><thead><tr><th>Item<tfoot><tr><td>Total<tbody><tr><td>Anvil</table>
        <pre><b>def</b> f():<br>    <b>return</b></pre>
        <ul><li>One<li>Two<li id=last>Three</ul><button onclick=last.parentNode.prepend(last)>Raise</button>",
        rows.concat()
    );
    porthole.open(&site, &html).await;
    let table = async |index: usize| porthole.call("get_table", json!({ "index": index })).await.json();
    let (grid, split) = (table(0).await, table(1).await);
    assert_eq!(grid["columns"], json!(["Name", "Note", "Size"]));
    assert_eq!(grid["rows"], json!([["a", "new", "1"], ["b", "", "2"]]));
    assert_eq!((&split["columns"], &split["rows"]), (&json!(["column 1", "Who"]), &json!([["x", "Tom"]])));
    assert_eq!(table(2).await["rows"], json!([["Anvil"], ["Total"]]));
    porthole.view().await.has("| Name (ascending) |").has("def f():\n    return").lacks("clickable");
    porthole.call("click", json!({ "location": { "name": "Raise" } })).await.has("~ - Three (moved after");
    porthole.call("export_data", json!({ "path": "t.xlsx" })).await.refused("BAD_PARAMS");
}

#[tokio::test]
async fn a_label_finds_the_button_under_it_and_never_a_link_that_holds_its_words() {
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    let page = "<nav><a href=/milestones>Milestones</a></nav><div><div>Milestone</div><div>When it is due.</div>
        <button id=choice aria-expanded=false onclick='list.hidden = false'>None</button></div>
        <ul id=list role=listbox hidden onclick='choice.textContent = event.target.textContent; hidden = true'><li role=option>May<li role=option>June</ul>";
    porthole.open(&site, page).await;
    porthole.call("fill_form", json!({ "fields": { "Milestone": "June" } })).await.ok().has("June").lacks("navigated");
}
