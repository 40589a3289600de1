//! The pointer: coordinates, targets that move, holds, repeats, and scrolling sideways.

use crate::support::*;

async fn start(html: &str) -> (Porthole, Site) {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    porthole.open(&site, html).await;
    (porthole, site)
}

fn at(x: u32, y: u32) -> Value {
    json!({ "coordinate": { "x": x, "y": y } })
}

#[tokio::test]
async fn a_coordinate_is_that_very_point() {
    let (porthole, _site) = start(
        "<body style=margin:0><canvas width=300 height=200 style=display:block></canvas>
        <svg width=300 height=100 style=display:block><rect x=10 y=10 width=50 height=50 /></svg>
        <iframe style='display:block;border:0' srcdoc='<body style=margin:0><button style=width:200px;height:100px
          onclick=\"parent.log.push([event.type,event.clientX,event.clientY].join())\">Inner</button>'></iframe>
        <div style='height:50px;width:300px;opacity:0'></div><script>log = [];
        for (const type of ['click', 'mousemove', 'mousedown', 'mouseup'])
          addEventListener(type, (event) => log.push([type, event.clientX, event.clientY].join()))</script>",
    )
    .await;
    // A canvas, a shape in a drawing, something transparent, and the empty page.
    for (x, y) in [(40, 170), (20, 220), (30, 470), (700, 600)] {
        porthole.call("click", json!({ "location": at(x, y) })).await.ok();
        assert_eq!(porthole.evaluate("log.pop()").await, format!("click,{x},{y}"));
    }
    porthole.call("click", json!({ "location": at(15, 320) })).await.has("button \"Inner\"");
    assert_eq!(porthole.evaluate("log.pop()").await, "click,15,20");
    porthole.call("hover", json!({ "location": at(7, 9) })).await.ok();
    assert_eq!(porthole.evaluate("log.splice(0).pop()").await, "mousemove,7,9");

    porthole.call("drag", json!({ "location": at(20, 50), "to": at(250, 50) })).await.ok();
    let off_the_line = "log.filter((event) => !event.endsWith(',50') || /down|up/.test(event))";
    assert_eq!(porthole.evaluate(off_the_line).await, json!(["mousedown,20,50", "mouseup,250,50"]));
}

#[tokio::test]
async fn a_menu_that_moves_under_the_pointer_gets_the_item_that_was_asked_for() {
    let (porthole, site) = start("").await;
    for block in ["center", "start", "end", "nearest"] {
        let menu = format!(
            "<ul id=menu style='height:110px;overflow:auto;margin:0;padding:0'></ul><script>
            for (const name of 'Oak Pine Rowan Spruce Teak Walnut Willow Yew Zelkova'.split(' ')) {{
              const item = Object.assign(document.createElement('li'), {{ textContent: name, style: 'height:32px' }});
              item.onmouseenter = () => {{ window.active = name; item.scrollIntoView({{ block: '{block}' }}) }};
              menu.append(item) }}
            menu.onclick = () => window.chosen = active</script>"
        );
        porthole.open(&site, &menu).await;
        porthole.call("click", json!({ "location": { "text": "Spruce" } })).await.ok();
        assert_eq!(porthole.evaluate("[chosen]").await, json!(["Spruce"]), "{block}");
        porthole.call("hover", json!({ "location": { "text": "Walnut" } })).await.ok();
        assert_eq!(porthole.evaluate("[active]").await, json!(["Walnut"]), "{block}");
    }
}

#[tokio::test]
async fn a_drag_waits_for_a_hold() {
    let (porthole, site) = start("").await;
    let by_timer = "card.onpointerdown = () => timer = setTimeout(() => held = true, 700);
        onpointermove = () => clearTimeout(timer); bin.onpointerup = () => held && drop()";
    let by_clock = "card.onpointerdown = (event) => timer = event.timeStamp; bin.onpointerup = () => held && drop();
        onpointermove = (event) => { if (timer) held = event.timeStamp - timer > 200; timer = 0 }";
    let html5 = "card.onpointerdown = () => setTimeout(() => card.draggable = true, 500);
        card.ondragstart = (event) => { event.dataTransfer.setData('text/plain', 'x'); bin.textContent = 'Drop here' };
        bin.ondragover = (event) => event.preventDefault(); bin.ondrop = (event) => { event.preventDefault(); drop() }";
    for script in [by_timer, by_clock, html5] {
        let page = format!(
            "<div id=card style='user-select:none;cursor:grab'>Parcel</div><p id=bin style='margin-top:150px;height:80px'>Van</p>
            <script>let timer, held; const drop = () => bin.textContent = 'Loaded'; {script}</script>"
        );
        porthole.open(&site, &page).await;
        let dragged = porthole.call("drag", json!({ "location": { "text": "Parcel" }, "to": { "text": "Van" } })).await;
        dragged.has("Loaded").has("\"Parcel\" to e");
    }
}

#[tokio::test]
async fn repeated_clicks_follow_their_control_and_say_how_far_they_came() {
    let (porthole, site) = start(
        "<div id=box></div><button onclick='if (++steps == 2) this.remove()'>Step</button>
        <button onclick=\"confirm('Sure?')\">Query</button><button onclick=\"fetch('/x', { method: 'DELETE' })\">Tidy</button>
        <script>count = steps = doubles = 0; ondblclick = () => doubles++;
        const draw = () => box.innerHTML = `<p>${count} guests</p><button onclick='count++; setTimeout(draw, 30)'>More</button>`; draw()</script>",
    )
    .await;
    let click = async |name: &str, times: u32| {
        porthole.call("click", json!({ "location": { "name": name }, "repeat": times })).await
    };
    click("More", 4).await.has("\"clicks\":4").has("4 guests");
    assert_eq!(porthole.evaluate("[count, doubles]").await, json!([4, 0]));
    click("Step", 5).await.refused("NOT_FOUND").has("After 2 of 5 clicks");
    click("More", 0).await.refused("BAD_PARAMS");
    click("Tidy", 3).await.has("\"clicks\":1").has("a person's yes serves once");
    assert_eq!(site.writes(), ["DELETE /x"]);
    click("Query", 3).await.has("\"clicks\":1").has("Sure?");
}

#[tokio::test]
async fn scrolling_goes_sideways() {
    let strip = |id: &str, style: &str| {
        format!("<div id={id} style='overflow:auto;{style}'><p style='width:2000px'>Strip {id}</p></div>")
    };
    let (porthole, _site) =
        start(&(strip("wide", "width:600px;height:200px") + &strip("arabic", "width:300px;direction:rtl"))).await;
    let scroll = async |arguments: Value| porthole.call("scroll", arguments).await;
    scroll(json!({ "action": "right", "amount": 500 })).await.has(r#""moved_px":500,"left_px":500,"right_px":900"#);
    scroll(json!({ "action": "left" })).await.has(r#""moved_px":-500,"left_px":0"#);
    let inner = scroll(json!({ "action": "left", "amount": 100, "location": { "text": "Strip arabic" } })).await;
    inner.has(r#""moved_px":-100,"left_px":1600,"right_px":100"#).has("on e");
}
