//! What results show of a page, and what they leave out as known.

use crate::support::*;

fn shop(title: &str, cart: u32) -> String {
    format!(
        "<title>{title}</title><nav><a href=/a>Tools</a> <a href=/b>Garden</a> <a href=/c>Paint</a> <a href=/d>Lamps</a>
         <a href=/cart>Cart ({cart})</a></nav><main><h1>{title}</h1><button onclick=\"this.textContent='Gone'\">Hide</button></main>"
    )
}

#[tokio::test]
async fn a_combined_read_folds_the_same_menu_and_keeps_only_its_refs() {
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    let first = site.page("/a", &shop("Tools", 0));
    site.page("/b", &shop("Garden", 1));
    site.page("/c", &shop("Paint", 1));
    let tools = porthole.call("navigate", json!({ "url": first, "read": true })).await.ok().has("read_token");
    let (garden, paint, hide) =
        (tools.find("link \"Garden\""), tools.find("link \"Paint\""), tools.find("button \"Hide\""));
    let next = porthole.call("click", json!({ "location": garden, "read": true })).await.ok();
    next.has("nav as before (e1-e4), and:").has("Cart (1)").has("# Garden").has("button \"Hide\"").lacks("Lamps");
    porthole.call("click", json!({ "location": hide })).await.refused("STALE_ANCHOR");
    porthole.call("click", json!({ "location": paint })).await.ok().has("# Paint").lacks("\"Hide");
    porthole.view().await.has("Lamps").lacks("as before");

    let steps = json!([{ "tool": "navigate", "url": first }, { "tool": "click", "location": { "text": "Hide" } }]);
    porthole.call("batch", json!({ "steps": steps })).await.has("button \"Gone\"").lacks("Lamps");

    let long = site.page("/long", &"<p>A sentence that goes on for a while. <button>Act</button>".repeat(300));
    assert!(
        porthole.call("navigate", json!({ "url": long, "budget_tokens": 300 })).await.lacks("cut to fit").tokens()
            <= 300
    );
}

#[tokio::test]
async fn a_replaced_view_is_described_and_a_batch_tells_only_where_it_ended() {
    let html = "<button onclick=draw(++month)>Next</button><div id=days></div><script>let month = 1;
        const draw = m => days.innerHTML = [...'abcdefghij'].map(d => `<p>Month ${m}, day ${d}`).join('')
          + (m == 3 ? '<p role=alert>Closed in March' : ''); draw(1)</script>";
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    porthole.open(&site, html).await;
    let next = json!({ "tool": "click", "location": { "text": "Next" } });
    let one = porthole.call("click", json!({ "location": { "text": "Next" } })).await;
    one.has(r#""new_view":true"#).has("Month 2, day j").lacks("Month 1");
    let three = porthole.call("batch", json!({ "steps": [next, next, next] })).await;
    three.has("click message: Closed in March; on e1").has("Month 5, day j").lacks("Month 4");
    let missing = json!({ "tool": "click", "location": "e999" });
    porthole.call("batch", json!({ "steps": [next, missing] })).await.has("Step 2 of 2").has("Month 6, day a");
}

#[tokio::test]
async fn state_hints_and_labels_are_those_that_a_person_sees() {
    let html = "<style>.t { width: 40px; height: 20px; cursor: pointer; background: #ccc; position: relative }
          .t i { position: absolute; left: 2px; width: 16px; height: 16px; border-radius: 8px; background: #fff } .x i { left: 22px }
          .tab { cursor: pointer } .code td { white-space: pre }</style>
        <div><div><b>Digest</b><p>Once a week</div><div class=t onclick=\"this.classList.toggle('x')\"><i></i></div></div>
        <div><div><b>Sounds</b><p>For messages</div><div class='t x' onclick=\"this.classList.toggle('x')\"><i></i></div></div>
        <div><span class=tab onclick=0>Open</span> <span class='tab active' onclick=0>Closed</span></div>
        <table><tr><th>Event<th>Email<th>Push<th><tr><td>Comments<td><input type=checkbox><td><input type=checkbox checked>
          <td><button data-action=duplicate><svg width=9 height=9></svg></button></table>
        <table><tr><th>Who<th>Order<tr onclick=0 style=cursor:pointer><td>Ada<td>1001<tr onclick=0 style=cursor:pointer><td><a id=bo>Bo</a><td>1002</table>
        <script>addEventListener('click', ({ target }) => target == bo && bo.append(' opened'))</script>
        <table class=code><tr><td>1<td>+<td>    return total<tr><td>2<td>-<td>\treturn 0</table>
        <div inert><button>Behind</button></div><map name=m><area coords=0,0,50,50 href=#north alt=North></map>
        <img usemap=#m alt=Plan width=99 height=99 src=\"data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>\">";
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    porthole.open(&site, html).await;
    let view = porthole
        .view()
        .await
        .has("inferred:off (Digest)")
        .has("inferred:on (Sounds)")
        .has("\"Closed\" inferred:selected");
    let view = view.has("| Comments | [ ] | [x] |").has("checked (Comments, Push)").has("[hint: duplicate]");
    let view = view.has("clickable | Bo | 1002 |").has("| + |     return total |").has("\"Behind\" inert");
    assert_eq!(view.text.matches("1002").count(), 1, "{}", view.text);
    let fields = json!([{ "label": "Digest", "value": true }, { "label": "Sounds", "value": true }]);
    porthole
        .call("fill_form", json!({ "fields": fields }))
        .await
        .ok()
        .has(r#""changes":1"#)
        .has("inferred:on (Digest)");
    porthole.call("click", json!({ "location": view.find("| Bo |") })).await.has("Bo opened");
    porthole.call("click", json!({ "location": view.find("link \"North\"") })).await.ok().has("#north");
}

#[tokio::test]
async fn a_twin_is_known_by_its_own_region_and_not_by_the_one_beside_it() {
    let html = "<section aria-label='Top bar'><button>Publish</button></section>
        <div><section aria-label=Settings><h2>Paragraph</h2><p>Plain text</section>
          <section aria-label='Last check'><button>Publish</button></section></div>
        <div><h2>Anvil</h2><section aria-label=Actions><button>Buy</button></section></div>
        <div><h2>Rope</h2><section aria-label=Actions><button>Buy</button></section></div>";
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    porthole.open(&site, html).await;
    porthole.view().await.has("\"Publish\" (Last check)").lacks("(Paragraph)").lacks("(Actions)");
}

#[tokio::test]
async fn names_follow_the_specification_and_outlast_the_fields_in_their_labels() {
    let html = "<style>.new::before { content: '★' / 'New' }</style>
        <label><input type=checkbox> Remind me <select aria-label=Pace><option>daily<option>weekly</select> by mail</label>
        <label><input type=checkbox> Keep <input type=password value=hunter2-hunter2> safe</label>
        <label for=a>Flash <span role=slider aria-valuenow=3.0 aria-valuetext=three>3</span> times</label><input id=a>
        <button class=new>item</button><button><span aria-hidden=true>delete</span> Remove</button>
        <button aria-labelledby=b>×</button><p id=b hidden>Close <span hidden>the box</span></p>
        <input type=image title=Send width=30 height=30>";
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    porthole.open(&site, html).await;
    let names =
        ["Remind me daily by mail", "Keep safe", "Flash three times", "New item", "Remove", "Close the box", "Send"];
    let view = names.into_iter().fold(porthole.view().await, |view, name| view.has(&format!("{name:?}")));
    porthole.call("fill_form", json!({ "fields": [{ "label": "Pace", "value": "weekly" }] })).await.ok();
    let ticked = porthole.call("click", json!({ "location": view.find("Remind me daily") })).await;
    ticked.ok().has("\"Remind me weekly by mail\" checked");
}

#[tokio::test]
async fn what_only_styles_say_is_read_and_what_waits_out_of_sight_is_found() {
    let html = "<style>.box, .swatch { display: inline-block; width: 16px; height: 16px; border: 1px solid }
          .tools { visibility: hidden } tr:hover .tools { visibility: visible }</style>
        <p><ruby>図<rt>と</rt>書<rt>しょ</rt></ruby>館</p><ol type=a><li>No refunds<li>Refunds<ol type=I start=4><li>Cash</ol></ol>
        <div style=position:relative><p>unseen words</p><div style='position:absolute;inset:0;background:#fff'></div></div>
        <div style=position:relative><div style='position:absolute;inset:0;background:#eee'></div><p style=position:relative>On top</div>
        <div><div class='checkbox checked' onclick=0><span class=box></span> Gift wrap</div></div>
        <div><div hidden><input type=checkbox id=a checked></div><label for=a>Express</label></div>
        <div><span class='swatch selected' data-color=Navy></span><span class=swatch style=background:#f00></span></div>
        <p><button class=fill-current>Print</button><button>Share</button><p><button class=active>Start</button></p>
        <div id=panel style='height:50px;overflow:hidden'><p style=height:200px>First<p><button>Last item</button></div>
        <script>panel.addEventListener('wheel', (event) => panel.scrollTop += event.deltaY)</script>
        <table><tr><th>Name<th><tr><td>Ann<td><span class=tools><button aria-label=Archive>⌫</button></span></table>";
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    porthole.open(&site, html).await;
    let text = porthole.call("get_text", json!({})).await.has("図書館").has("b. Refunds").has("IV. Cash");
    text.has("On top").has("covered 1").lacks("unseen");
    let view = porthole.view().await.has("\"Gift wrap\" inferred:on").has("\"Express\" checked").has("[hint: #ff0000]");
    let view = view.has("[hint: Navy] inferred:selected").has("Last item");
    assert_eq!(view.text.matches("inferred:selected").count(), 1, "{}", view.text);
    let hint = porthole.call("find_elements", json!({ "query": "archive" })).await.has("only under the pointer");
    let row = hint.text.split("hover(location=\"").nth(1).and_then(|rest| rest.split('"').next());
    porthole.call("hover", json!({ "location": row })).await.has("\"Archive\"");

    porthole.open(&site, "<div id=app></div><script></script>").await.has(r#""still_loading":true"#);
}
