//! `run_script`: its words, its consent, its limits, and what it must not see.

use crate::support::*;

const QUOTES: &str = r#"<table><thead><tr><th>Quote<th>Total<th></thead><tbody id=rows></tbody></table><script>
    rows.innerHTML = [900, 31000, 4500, 120].map((total, n) => `<tr><td>QU-${n}<td>${total}<td>
      <button onclick="fetch('/quotes/${n}', {method: 'PUT'}).then(() => this.replaceWith('Archived'))">Archive</button>
      <button onclick="fetch('/notes/${n}', {method: 'POST', body: 'pinned=1'})">Pin</button>
      <button onclick="fetch('/quotes/${n}', {method: 'DELETE'}).then(() => this.closest('tr').remove())">Delete</button>`).join('')</script>"#;
const ARCHIVE_ALL: &str =
    "for (const button of await page.getByRole('button', {name: 'Archive'}).all()) await button.click()";

async fn run(porthole: &Porthole, code: &str) -> Reply {
    porthole.call("run_script", json!({ "code": code })).await
}

async fn value(porthole: &Porthole, code: &str) -> Value {
    let reply = run(porthole, code).await.ok();
    let line = reply.body().lines().find_map(|line| line.strip_prefix("returned ")).expect(&reply.text);
    serde_json::from_str(line).unwrap_or(line.into())
}

async fn on(html: &str) -> (Porthole, Site) {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    porthole.open(&site, html).await;
    (porthole, site)
}

#[tokio::test]
async fn locators_find_and_read_as_playwrights_do() {
    let (porthole, _site) = on(r#"<h1>Shop</h1><h2>Tools</h2><ul class=items>
        <li data-id=7><a href=/anvil title=Heavy>Anvil</a> <span class=badge>New</span> today <button>Save</button>
        <li data-testid=saw><b>Sa</b>w <button disabled>Save draft</button><li hidden>Secret offer</ul>
        <label>City <input value=Oslo placeholder=Town></label><label><input type=checkbox checked> Gift</label>
        <select aria-label=Size><option value=s>Small<option value=l selected>Large</select>
        <img alt=Logo width=9 height=9 src="data:,"><pre>a  b</pre><table><tr><td><td><p>x</p><td>y<td></table>
        <iframe srcdoc="<button>Inner</button>"></iframe><div id=host></div>
        <script>host.attachShadow({mode: 'open'}).innerHTML = '<i>Shadowed</i>'</script>"#)
    .await;
    for (code, expected) in [
        ("page.getByRole('button', {name: 'save'}).count()", json!(2)),
        ("page.getByRole('button', {name: 'Save', exact: true}).isEnabled()", json!(true)),
        ("page.getByRole('button', {name: /(?<=Save )draft$/}).isEnabled()", json!(false)),
        ("page.getByRole('heading', {level: 2}).innerText()", json!("Tools")),
        ("page.getByRole('listitem').allInnerTexts()", json!(["Anvil New today Save", "Saw Save draft"])),
        (
            "page.getByRole('listitem').filter({has: page.getByText('New', {exact: true})}).getAttribute('data-id')",
            json!(7),
        ),
        (
            "page.getByRole('listitem').filter({hasNotText: /anvil/i}).getByRole('button').innerText()",
            json!("Save draft"),
        ),
        ("page.getByText('Secret offer').isVisible()", json!(false)),
        ("page.getByText(/^New$/).locator('..').getByTitle('heavy').getAttribute('href')", json!("/anvil")),
        ("page.locator('.items > li:has-text(\"saw\") button, h1').allTextContents()", json!(["Shop", "Save draft"])),
        ("page.locator('li:not(:has-text(\"Saw\"))[data-id=\"7\"] >> text=New').count()", json!(1)),
        ("page.getByText('Anvil').locator('xpath=following-sibling::span[1]').innerText()", json!("New")),
        ("page.getByTestId('saw').or(page.getByAltText('logo')).count()", json!(2)),
        (
            "Promise.all([page.getByLabel('City').inputValue(), page.getByPlaceholder('Town').count()])",
            json!(["Oslo", 1]),
        ),
        ("Promise.all([page.getByText('Gift').isChecked(), page.getByLabel('Size').inputValue()])", json!([true, "l"])),
        ("page.getByLabel('Size').locator('option').allTextContents()", json!(["Small", "Large"])),
        ("page.locator('pre, tr').allInnerTexts()", json!(["a  b", "\tx\ty\t"])),
        ("page.frameLocator('iframe').getByRole('button').innerText()", json!("Inner")),
        ("page.locator('#host i').innerText()", json!("Shadowed")),
        (
            "page.$$eval('li', all => all.map(it => it.dataset.id ?? it.querySelector('b').textContent))",
            json!(["7", "Sa"]),
        ),
        ("async (page) => { return new URL('?a=1', page.url()).searchParams.get('a') };", json!(1)),
    ] {
        assert_eq!(value(&porthole, code).await, expected, "{code}");
    }
    let anvil = porthole.view().await.find("Anvil");
    assert_eq!(value(&porthole, &format!("page.locator('{anvil}').innerText()")).await, "Anvil");
    let several = run(&porthole, "await page.getByRole('button', {name: 'Save'}).click()").await;
    several.refused("AMBIGUOUS_LOCATION").has("button \"Save draft\"");
    run(&porthole, "\npage.getByRol('link')").await.has("line 2").has("the nearest is page.getByRole");
}

#[tokio::test]
async fn actions_wait_for_their_element_and_can_be_saved() {
    let (porthole, site) = on(r#"<form method=post action=/add><label>Name <input name=n value=Old></label>
        <label><input type=checkbox name=g> Gift</label><label>Day <input type=date name=d></label>
        <select name=s aria-label=Size><option value=s>Small<option value=l>Large</select>
        <button type=button onclick="if (confirm('Sure?')) setTimeout(() => save.hidden = false, 2500)">Check</button>
        <button id=save hidden><span>Save</span></button></form>"#)
    .await;
    let code = "await page.getByLabel('Name').fill('Ann');
        await page.getByLabel('Gift').check();
        await page.getByLabel('Day').fill('2030-01-02');
        await page.selectOption('select', 'l');
        page.once('dialog', dialog => dialog.accept());
        await page.getByText('Check').click();
        await Promise.all([page.waitForURL('**/add'), page.getByText('Save').click()]);
        console.log('at', {path: new URL(page.url()).pathname})";
    run(&porthole, code).await.ok().has("sent POST /add").has(r#"logged at {"path":"/add"}"#).lacks("getByLabel");
    assert_eq!(site.writes(), ["POST /add n=Ann&g=on&d=2030-01-02&s=l"]);
    let saved = porthole.call("save_workflow", json!({ "name": "add" })).await.ok().file_text();
    assert!(saved.contains("Ann") && saved.contains("Large") && !saved.contains("run_script"), "{saved}");
}

#[tokio::test]
async fn an_action_hovers_to_reach_a_control_that_waits_for_the_pointer() {
    let row = |name| format!("<li>{name} <span><button onclick='out.append(`{name} is starred`)'>Star</button></span>");
    let html = "<style>li span { opacity: 0 } li:hover span { opacity: 1 }</style><p id=out></p><ul>";
    let (porthole, _site) = on(&format!("{html}{}{}", row("Ann"), row("Bo"))).await;
    assert_eq!(value(&porthole, "page.getByRole('listitem').allInnerTexts()").await, json!(["Ann", "Bo"]));
    let code = "await page.locator('li', {hasText: 'Bo'}).getByRole('button', {name: 'Star'}).click();
        await page.getByText('Star', {exact: true}).first().click(); return page.innerText('#out')";
    assert_eq!(value(&porthole, code).await, "Bo is starredAnn is starred");
}

#[tokio::test]
async fn a_no_to_a_late_write_ends_the_script() {
    let (porthole, site) = on("<p id=out></p><button onclick=\"setTimeout(save, 6500)\">Later</button><script>
        const save = () => fetch('/late', {method: 'POST'}).catch(() => out.textContent = 'Failed')</script>")
    .await;
    porthole.decide("Don't allow");
    let code =
        "await page.click('button'); await page.getByText('Failed').waitFor({timeout: 30000}); await page.goto('/on')";
    run(&porthole, code).await.refused("CONFIRMATION_REQUIRED").has("was not sent");
    assert!(site.received().iter().all(|request| !["/late", "/on"].contains(&&*request.path)));
}

#[tokio::test]
async fn a_person_can_allow_a_count_of_deletions() {
    let row = |id| {
        format!(
            "<li>Row {id} <button onclick=\"fetch('/rows/{id}', {{method: 'DELETE'}}); parentNode.remove()\">Delete</button>"
        )
    };
    let (porthole, site) = on(&(1..=5).map(row).collect::<String>()).await;
    let asked = std::sync::atomic::AtomicBool::new(false);
    porthole.respond(move || {
        let decision = if asked.swap(true, std::sync::atomic::Ordering::Relaxed) { "Don't allow" } else { "Allow" };
        std::future::ready(json!({ "action": "accept", "content": { "decision": decision, "more": 2 } }))
    });
    let code = "for (const button of await page.getByRole('button').all()) await button.click()";
    run(&porthole, code).await.refused("CONFIRMATION_REQUIRED");
    assert_eq!(site.writes(), ["DELETE /rows/1", "DELETE /rows/2", "DELETE /rows/3"]);
    assert_eq!(porthole.take_prompts().len(), 2);
}

#[tokio::test]
async fn a_script_that_only_arrives_shows_the_page_and_a_dialog_comes_first() {
    let (porthole, site) = on("<h1>First</h1>").await;
    site.page("/next", "<button onclick=d.showModal()>Add</button><dialog id=d><button onclick=\"textContent += 'ed'\">Add</button></dialog>");
    run(&porthole, "await page.goto('/next')").await.ok().has(r#"button "Add""#);
    let code =
        "const add = page.locator('button'); await add.click(); await add.click(); return page.innerText('dialog')";
    assert_eq!(value(&porthole, code).await, "Added");
    site.page("/last", "<button onclick=\"fetch('/a', { method: 'POST' }); d.show()\">Save</button><dialog id=d><button onclick=e.showModal()>More</button></dialog><dialog id=e>Sure?</dialog>");
    let code =
        "await page.goto('/last'); for (const name of ['Save', 'Save', 'More']) await page.getByText(name).click()";
    run(&porthole, code).await.ok().has("sent POST /a → 200, 2 times").has("Sure?");
}

#[tokio::test]
async fn the_page_is_the_selected_tab() {
    let (porthole, site) = on("<h1>First</h1><a href=/second target=_blank>Open</a>").await;
    site.page("/second", "<h1>Second</h1>");
    let code = "const {new_page} = await tools.click({location: page.getByRole('link')});
        await tools.manage_tabs({action: 'select', page: new_page});
        const second = await page.innerText('h1');
        await tools.manage_tabs({action: 'close'});
        return [second, await page.innerText('h1')]";
    assert_eq!(value(&porthole, code).await, json!(["Second", "First"]));
}

#[tokio::test]
async fn a_yes_covers_one_shape_until_the_script_ends_and_never_a_deletion() {
    let (porthole, site) = on(QUOTES).await;
    let each = |name: &str| ARCHIVE_ALL.replace("Archive", name);
    run(&porthole, &format!("{ARCHIVE_ALL};\n{}", each("Pin"))).await.ok().has(r#""writes":8"#).has("sent 2 more");
    let asked = porthole.take_prompts();
    assert!(asked.len() == 2 && asked[0]["message"].to_string().contains("more like this may follow"), "{asked:?}");
    run(&porthole, &each("Pin")).await.ok();
    assert_eq!(porthole.take_prompts().len(), 1);
    run(&porthole, &each("Delete")).await.ok();
    assert_eq!(porthole.take_prompts().len(), 4);
    assert_eq!(site.writes()[12..], [0, 1, 2, 3].map(|n| format!("DELETE /quotes/{n}")));
}

#[tokio::test]
async fn a_form_that_is_sent_again_and_again_asks_once() {
    let (porthole, site) = on("").await;
    let form =
        site.page("/new", "<form method=post action=/add><input name=n aria-label=Name><button>Save</button></form>");
    let code = format!(
        "for (const name of ['Ann', 'Bo', 'Cy']) {{ await page.goto('{form}'); await page.fill('input', name); await page.click('button') }}"
    );
    run(&porthole, &code).await.ok();
    assert_eq!((site.writes().len(), porthole.take_prompts().len()), (3, 1));
}

#[tokio::test]
async fn a_no_cannot_be_caught() {
    let (porthole, site) = on(QUOTES).await;
    porthole.decide("Don't allow");
    let code = "for (const b of await page.getByRole('button').all()) try { await b.click() } catch {} finally { await page.goto('/on') }";
    run(&porthole, code).await.refused("CONFIRMATION_REQUIRED");
    assert_eq!((site.writes().len(), porthole.take_prompts().len()), (0, 1));
    assert!(site.received().iter().all(|request| request.path != "/on"));
}

#[tokio::test]
async fn a_paused_script_goes_on_with_its_yes_unless_the_agent_moves_on() {
    let (porthole, site) = on(QUOTES).await;
    let hasty = json!({ "code": format!("{ARCHIVE_ALL}; return 'all done'"), "timeout_ms": 1 });
    let mut reply = porthole.call("run_script", hasty.clone()).await.has("resume() goes on");
    while reply.header["paused"] == true {
        reply = porthole.call("resume", json!({ "timeout_ms": 1 })).await.ok();
    }
    reply.has("returned all done");
    assert_eq!((site.writes().len(), porthole.take_prompts().len()), (4, 1));

    porthole.open(&site, QUOTES).await;
    porthole.call("run_script", hasty).await.has(r#""paused":true"#);
    porthole.open(&site, QUOTES).await;
    porthole.call("resume", json!({})).await.has("no call is held");
}

#[tokio::test]
async fn read_only_mode_reads_computes_and_navigates() {
    let (porthole, site) = (Porthole::start(Asking::Never, &[("PACKS", "extract")]).await, Site::new().await);
    let url = site.page("/quotes", QUOTES);
    let sum = format!(
        "await page.goto('{url}'); return (await tools.get_table()).rows.reduce((sum, row) => sum + +row.Total, 0)"
    );
    assert_eq!(value(&porthole, &sum).await, 36520);
    run(&porthole, &format!("try {{ {ARCHIVE_ALL} }} catch {{}}")).await.refused("READ_ONLY_MODE");
    assert!(site.writes().is_empty());
}

#[tokio::test]
async fn a_failure_names_its_line_and_what_was_done() {
    let (porthole, _site) = on("<label>Name <input></label><label>County <input></label>").await;
    let code = "await page.getByLabel('Name').fill('Ann');\npage.getByLabel('Country').fill('Norway', {timeout: 50})";
    let failed = run(&porthole, code).await.refused("NOT_FOUND").has("at line 2, after 1 step");
    failed.has("getByLabel('Country')").has("textbox \"County\"").has("=\"Ann\"");
    run(&porthole, "let a = 1;\n\nlet b = ;").await.refused("VALIDATION_FAILED").has("line 3").has("SyntaxError");
    run(&porthole, "await new Promise(() => {})").await.has("nothing will settle");
    run(&porthole, "await tools.run_script({code: '1'})").await.refused("BAD_PARAMS");
    let caught = "try { await page.getByText('Nowhere').waitFor({timeout: 50}) } catch (error) { return error.code }";
    assert_eq!(value(&porthole, caught).await, "NOT_FOUND");
}

#[tokio::test]
async fn time_memory_and_the_result_are_bounded() {
    let (porthole, _site) = on("<h1>Here</h1>").await;
    run(&porthole, "for (;;) new Promise(() => { for (;;); })").await.refused("TIMEOUT");
    run(&porthole, "const all = []; for (;;) all.push(new Uint8Array(1e7))").await.has("memory").has(r#""ok":false"#);
    run(&porthole, "const deeper = () => deeper() + 1; deeper()").await.has("stack");
    run(&porthole, "await import('os')").await.refused("VALIDATION_FAILED");
    assert_eq!(
        value(&porthole, "[typeof process, typeof std, typeof os].join()").await,
        "undefined,undefined,undefined"
    );
    let long = json!({ "code": "console.log('z '.repeat(9999)); return 'a b '.repeat(1e6)", "budget_tokens": 400 });
    assert!(porthole.call("run_script", long).await.ok().has("the value was cut").tokens() <= 400);
}

#[tokio::test]
async fn no_selector_or_locator_can_spell_out_a_secret() {
    let (porthole, _site) = on(r#"<form><input type=password value=CANARY-word-77 aria-label=Password>
        <label>PIN <input value=4821></label><input type=hidden name=check value=hidden-check><input value=plain aria-label=Note>
        <p title=CANARY-word-77 data-note=CANARY-word-77>Yours is <b>CANARY-</b>word-77</p></form>
        <script>const kept = 'in-a-script'</script>"#)
    .await;
    let probes = [
        ("css", r#"input[value^="CAN"]"#),
        ("css", r#"form:has([\76 alue^="48"])"#),
        ("css", r#"form:has([name=check][value^="hid"])"#),
        ("css", r#"p[data-note*="word"]"#),
        ("xpath", "//form[.//@*[starts-with(., 'CAN')]]"),
        ("xpath", "//p[contains(., 'ARY-wo')]"),
        ("xpath", "//body[contains(., 'in-a-scr')]"),
    ];
    for (kind, query) in probes {
        porthole.call("find_elements", json!({ "kind": kind, "query": query })).await.has(r#""matches":0"#);
        assert_eq!(value(&porthole, &format!("page.locator({}).count()", json!(query))).await, 0, "{query}");
    }
    porthole.call("find_elements", json!({ "kind": "css", "query": "[value^=pla]" })).await.has(r#""matches":1"#);
    let seen = "const [p, pin] = [page.locator('p'), page.getByLabel('PIN')];
        const all = [p.innerText(), p.getAttribute('data-note'), pin.inputValue(), pin.getAttribute('value'), page.getByLabel('Password').inputValue()];
        const texts = (await Promise.all(all)).map(text => text.toLowerCase());
        return [...texts, await page.getByText(/CANARY|word-7/).or(page.getByTitle('CAN')).count()]";
    let hidden = "[redacted]";
    assert_eq!(value(&porthole, seen).await, json!(["yours is [redacted]", hidden, hidden, hidden, hidden, 0]));
}

#[tokio::test]
async fn a_hit_names_its_record_and_a_batch_says_a_message_once() {
    let (porthole, _site) = on("<h1>Tasks</h1><ul><li><a href=/1>Paint the fence</a><p>Due on Friday</p>
        <li><a href=/2>Oil the gate</a><p>Due in May</p></ul><p role=status id=out></p>
        <button onclick=\"out.textContent = 'All is saved'\">Go</button>")
    .await;
    porthole.call("find_elements", json!({ "query": "Friday" })).await.has("of \"Paint the fence\"");
    let batch = porthole.call("batch", json!({ "steps": [{ "tool": "click", "location": { "name": "Go" } }] })).await;
    assert_eq!(
        (batch.text.matches("All is saved").count(), batch.text.matches("changes").count()),
        (1, 1),
        "{}",
        batch.text
    );
}
