//! Typing, choosing and submitting on pages that fight back.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::support::*;

async fn page(html: &str) -> (Porthole, Site) {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    porthole.open(&site, html).await;
    (porthole, site)
}

async fn fill(porthole: &Porthole, label: &str, value: impl Into<Value>) -> Reply {
    porthole.call("fill_form", json!({ "fields": [{ "label": label, "value": value.into() }] })).await
}

async fn type_in(porthole: &Porthole, label: &str, text: &str) -> Reply {
    porthole.call("type_text", json!({ "location": { "label": label }, "text": text })).await
}

#[tokio::test]
async fn every_key_is_real_and_stays_in_its_field() {
    let (porthole, _site) = page(
        r#"<input id=city aria-label=City><textarea id=long aria-label=Long></textarea><div id=box></div>
        <input id=seek aria-label=Find><div id=palette></div><input id=town aria-label=Town>
        <canvas id=game tabindex=0 aria-label=Game></canvas><script>
        let keys = [], strays = '', count = '', played = '';
        city.onkeyup = long.onkeyup = ({ key, isTrusted }) => isTrusted && keys.push(key);
        document.onkeydown = ({ key, target }) => { if (target === document.body) strays += key };
        const draw = () => { box.innerHTML = `<input aria-label=Count value="${count}">`; box.firstChild.oninput = ({ target }) => { count = target.value; draw() } };
        draw();
        seek.oninput = () => { palette.innerHTML = `<input aria-label=Query value="${seek.value}">`; seek.value = ''; palette.firstChild.focus() };
        town.oninput = ({ data }) => { const at = town.value.length; if (data && 'Bergen'.startsWith(town.value)) { town.value = 'Bergen'; town.setSelectionRange(at, 6) } };
        game.onkeydown = ({ key }) => played += key</script>"#,
    )
    .await;
    type_in(&porthole, "City", "Oslo 2").await.ok();
    assert_eq!(porthole.evaluate("keys.splice(0).join('')").await, "Oslo 2");
    let long = format!("A{}z", "word é\n".repeat(5000));
    type_in(&porthole, "Long", &long).await.ok();
    assert_eq!(
        porthole.evaluate("[keys.splice(0), long.value.length]").await,
        json!([["A", "z"], long.chars().count()])
    );
    if Porthole::lane() == "chromium" {
        type_in(&porthole, "City", "ø").await.ok();
        assert_eq!(porthole.evaluate("keys").await, json!(["ø"]));
    }

    type_in(&porthole, "Count", "2048").await.ok();
    type_in(&porthole, "Find", "anvil").await.has(r#""Query" ="anvil""#);
    type_in(&porthole, "Town", "Berg").await.has(r#""Town" ="Berg""#);
    type_in(&porthole, "Game", "up").await.has(r#""unverified":true"#).has("could not be read back");
    assert_eq!(porthole.evaluate("[count, strays, played]").await, json!(["2048", "", "up"]));
}

#[tokio::test]
async fn one_value_goes_into_a_row_of_boxes_and_no_further() {
    let row = |name: &str, count: usize, rest: &str| {
        let boxes: String = (1..=count).map(|it| format!("<input aria-label='{name} {it}' {rest}>")).collect();
        format!("<p id={name}>{name}: {boxes}</p>")
    };
    let html = [
        row("sized", 6, "maxlength=1 value=9 oninput='if (value) this.nextSibling?.focus()'"),
        row("late", 4, "size=1 oninput='value = value.slice(0, 1); setTimeout(() => this.nextSibling?.focus(), 30)'"),
        row("amounts", 4, "size=1"),
        row("phone", 3, "maxlength=3"),
        "<input aria-label=Serial maxlength=8 oninput='if (value.length === 8) next.focus()'><input id=next aria-label=Next>".into(),
    ];
    let (porthole, _site) = page(&html.concat()).await;
    for (name, text) in [("sized", "481 516"), ("late", "2342"), ("amounts", "1200"), ("phone", "555-123-456")] {
        fill(&porthole, &format!("{name} 1"), text).await.ok().lacks("unverified");
    }
    fill(&porthole, "sized 1", "1234567").await.refused("VALIDATION_FAILED");
    fill(&porthole, "Serial", "ABCDEFGHIJ").await.refused("VALIDATION_FAILED");
    let held =
        "[sized, late, amounts, phone].map((row) => [...row.children].map((it) => it.value).join()).concat(next.value)";
    assert_eq!(porthole.evaluate(held).await, json!(["4,8,1,5,1,6", "2,3,4,2", "1200,,,", "555,123,456", ""]));
}

#[tokio::test]
async fn what_the_page_takes_out_of_a_field_is_typed_once_and_named() {
    let (porthole, _site) = page(
        r#"<span id=path></span><input id=file aria-label=File><input aria-label=Lossy oninput="value = value.split('/').pop()">
        <input id=day aria-label=Day placeholder=DD.MM.YYYY><input aria-label=Capped onblur="setTimeout(() => document.activeElement === this || (value = Math.min(value, 10)))">
        <input aria-label=Saved onchange="document.title = value"><script>
        file.oninput = () => { const parts = file.value.split('/'); file.value = parts.pop(); path.append(...parts.map((it) => `${it} / `)) }</script>"#,
    )
    .await;
    fill(&porthole, "File", "src/bin/main.rs").await.ok().has(r#"took "src/bin/" out of"#);
    fill(&porthole, "Lossy", "docs/a.md").await.refused("VALIDATION_FAILED").has(r#"it kept "a.md""#);
    fill(&porthole, "Day", "2027-01-02").await.ok();
    fill(&porthole, "Capped", "15").await.refused("VALIDATION_FAILED").has(r#"it kept "10""#);
    fill(&porthole, "Saved", "on change").await.ok();
    let held = porthole.evaluate("[path.textContent + file.value, day.value, document.title]").await;
    assert_eq!(held, json!(["src / bin / main.rs", "02.01.2027", "on change"]));
}

#[tokio::test]
async fn a_list_replaces_a_fields_chips_and_a_refusal_names_what_was_saved() {
    let (porthole, site) = page(
        r#"<ul id=chips><li>jazz <a>×</a><li>folk <a>×</a><li><input id=tags aria-label=Tags></ul><p><input id=plain aria-label=Plain>
        <p><input aria-label=Short maxlength=2 onchange="fetch('/draft', { method: 'POST', body: value })"><script>
        tags.onkeydown = (event) => {
          if (event.key === 'Backspace' && !tags.value) tags.parentNode.previousElementSibling?.remove();
          if (event.key !== ',') return;
          event.preventDefault();
          tags.parentNode.insertAdjacentHTML('beforebegin', `<li>${tags.value} <a>×</a>`);
          tags.value = '';
        }</script>"#,
    )
    .await;
    porthole.call("fill_form", json!({ "fields": { "Tags": ["rock", "jazz"], "Plain": ["a", "b"] } })).await.ok();
    let held = porthole.evaluate("[chips.innerText.match(/\\w+/g), plain.value]").await;
    assert_eq!(held, json!([["jazz", "rock"], "a, b"]));
    fill(&porthole, "Short", "abc").await.refused("VALIDATION_FAILED").has("sent POST /draft");
    assert_eq!(site.writes(), ["POST /draft ab", "POST /draft"]);
}

#[tokio::test]
async fn choices_are_exact_or_named_and_a_workflow_stores_the_whole() {
    let (porthole, _site) = page(
        r#"<select id=kind aria-label=Kind><option>none<option>debugging<option>good first issue<option>Large</select>
        <div role=listbox aria-label=Days aria-multiselectable=true id=days>
          <div role=option aria-selected=true>Mon</div><div role=option aria-selected=false>Tue</div><div role=option aria-selected=false>Wed</div></div>
        <div role=slider id=heat aria-label=Heat aria-valuenow=20 aria-valuemin=0 aria-valuemax=100 tabindex=0>Heat</div>
        <input type=range aria-label=Volume step=5 onkeyup="released = value">
        <p>Pets <label><input type=radio name=a>Yes</label><label><input type=radio name=a>No</label>
        Kids <label><input type=radio name=b>Yes</label><label><input type=radio name=b id=kids>No</label></p>
        <label><span style="position:absolute;width:1px;height:1px;clip:rect(0 0 0 0)"><input type=checkbox id=boxed></span>Insured</label>
        <div role=combobox aria-label=Deaf tabindex=0 onclick="deaf.hidden = false">One</div>
        <div role=listbox id=deaf hidden onclick="hidden = true"><div role=option>One</div><div role=option>Two</div></div><script>
        days.onclick = ({ target }) => target.ariaSelected = target.ariaSelected === 'false';
        heat.onkeydown = ({ key }) => heat.ariaValueNow = Number(heat.ariaValueNow) + ({ ArrowRight: 10, ArrowLeft: -10 }[key] ?? 0)</script>"#,
    )
    .await;
    fill(&porthole, "Kind", "bug").await.refused("NOT_FOUND");
    fill(&porthole, "Kind", "first").await.has(r#"chose "good first issue" for "first""#);
    let saved = porthole.call("save_workflow", json!({ "name": "choose" })).await.file_text();
    assert!(saved.contains(r#""value": "good first issue""#), "{saved}");

    porthole.call("click", json!({ "location": { "role": "option", "name": "Large" } })).await.ok();
    porthole
        .call("fill_form", json!({ "fields": { "Days": ["Tue", "Wed"], "Kids": "No", "Insured": true } }))
        .await
        .ok();
    fill(&porthole, "Heat", 55).await.refused("VALIDATION_FAILED").has("was put back");
    for volume in ["35", "0", "100"] {
        fill(&porthole, "Volume", volume).await.ok();
        assert_eq!(porthole.evaluate("released").await, volume);
    }
    fill(&porthole, "Deaf", "Two").await.refused("VALIDATION_FAILED");
    let held = "[kind.value, [...days.children].map((it) => it.ariaSelected).join(), heat.ariaValueNow, kids.checked, boxed.checked]";
    assert_eq!(porthole.evaluate(held).await, json!(["Large", "false,true,true", "20", true, true]));
}

#[tokio::test]
async fn submitting_presses_the_button_that_was_meant() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let submit = async |labels: &[&str], how: Value| {
        let buttons: String = labels.iter().map(|it| format!("<button name=do value='{it}'>{it}</button>")).collect();
        porthole
            .open(
                &site,
                &format!("<form method=post action=/go><textarea aria-label=Reply></textarea>{buttons}</form>"),
            )
            .await;
        porthole.call("fill_form", json!({ "fields": { "Reply": "Thanks" }, "submit": how })).await
    };
    for labels in [["Close with comment", "Comment"], ["Save and exit", "Save"], ["Back", "Next"]] {
        submit(&labels, json!(true)).await.refused("AMBIGUOUS_LOCATION").has(labels[1]);
    }
    submit(&["Close with comment", "Save and exit"], json!("Save")).await.refused("NOT_FOUND");
    assert_eq!(site.writes(), Vec::<String>::new());
    submit(&["Close with comment", "Comment"], json!("comment")).await.has(r#"button "Comment""#);
    submit(&["Save", "Save and add another", "Delete"], json!("true")).await.has(r#"button "Save""#);
    assert_eq!(site.writes(), ["POST /go do=Comment", "POST /go do=Save"]);

    let formless = "<div role=dialog><textarea aria-label=Note></textarea><button>Cancel</button><button onclick=\"this.after('Stored')\">Save note</button></div>
        <h2>Other</h2><textarea aria-label=Alone></textarea>";
    porthole.open(&site, formless).await;
    porthole.call("fill_form", json!({ "fields": { "Note": "a" }, "submit": true })).await.has("Stored");
    porthole
        .call("fill_form", json!({ "fields": { "Alone": "a" }, "submit": true }))
        .await
        .refused("AMBIGUOUS_LOCATION");
}

#[tokio::test]
async fn a_repeated_key_follows_a_redrawn_control() {
    let (porthole, _site) = page(
        "<div id=box></div><script>let place = 9;
        const draw = () => { box.innerHTML = '<button>Move</button>'; box.firstChild.onkeydown = () => { place--; draw() } };
        draw()</script>",
    )
    .await;
    for keys in ["ArrowUp", "Enter"] {
        porthole.call("press_keys", json!({ "location": { "name": "Move" }, "keys": keys, "repeat": 3 })).await.ok();
    }
    assert_eq!(porthole.evaluate("place").await, 3);
}

/// What a field does to its value `v`.
const RULES: [&str; 9] = [
    "v",
    "v.replace(/\\D/g, '')",
    "v.replace(/[^\\d.]/g, '')",
    "v.trim()",
    "v.slice(0, 4)",
    "v.toUpperCase()",
    "v.replace(/\\D/g, '').replace(/\\B(?=(\\d{3})+$)/g, ',')",
    "Number(v) > 500 ? '500' : v",
    "v.length > 3 ? '' : v",
];
const MOMENTS: [&str; 3] = ["input", "change", "later"];
const HABITS: [&str; 4] = ["none", "redraw", "redraw and focus", "move the focus"];
const VALUES: [&str; 10] = ["20", "12.50", "-40", "1250", "0042", "ab cd", " pad ", "Åse", "1234567", ""];

#[tokio::test]
async fn ok_implies_the_value_and_a_refusal_the_old_one() {
    let mut random = StdRng::seed_from_u64(7);
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let mut outcomes = [0, 0];
    for _ in 0..36 {
        let [rule, moment, habit, asked] =
            [&RULES[..], &MOMENTS, &HABITS, &VALUES].map(|all| *all.choose(&mut random).unwrap());
        let old = if random.random_bool(0.7) { "7" } else { "" };
        let script = format!(
            "let model = '{old}';
            const keep = (field) => {{ const v = field.value; model = {rule}; if (model !== v) field.value = model }};
            function draw() {{
              const field = Object.assign(document.createElement('input'), {{ ariaLabel: 'Field', value: model }});
              if (box.firstChild) box.firstChild.onblur = null;
              box.replaceChildren(field);
              field.onblur = () => '{moment}' === 'change' && keep(field);
              field.oninput = () => {{
                model = field.value;
                if ('{moment}' === 'input') keep(field);
                clearTimeout(window.timer);
                if ('{moment}' === 'later') timer = setTimeout(() => keep(box.firstChild), 250);
                if ('{habit}'.startsWith('redraw')) draw();
                if ('{habit}' === 'redraw and focus') box.firstChild.focus();
                if ('{habit}' === 'move the focus' && model.length === 2) other.focus();
              }};
            }}
            draw()"
        );
        porthole
            .open(&site, &format!("<p id=box></p><input id=other aria-label=Other><script>{script}</script>"))
            .await;
        let reply = fill(&porthole, "Field", asked).await;
        let held = porthole.evaluate("[model, other.value]").await;
        let (model, case) =
            (held[0].as_str().unwrap(), format!("{asked:?} into {rule} on {moment}, {habit}: {held}\n{}", reply.text));
        assert_eq!(held[1], "", "{case}");
        if reply.header["ok"] == true {
            let plain = |text: &str| text.trim().to_uppercase().replace(',', "");
            assert!(plain(model) == plain(asked) && reply.header["unverified"].is_null(), "{case}");
        } else {
            assert_eq!((&reply.header["error"]["code"], model), (&json!("VALIDATION_FAILED"), old), "{case}");
        }
        outcomes[usize::from(reply.header["ok"] == true)] += 1;
    }
    assert!(outcomes.iter().all(|count| *count >= 6), "{outcomes:?}");
}
