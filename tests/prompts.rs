//! What a prompt shows, and that one decision asks once.

use crate::support::*;

async fn click(porthole: &Porthole, name: &str) -> Reply {
    porthole.call("click", json!({ "location": { "name": name, "exact": true } })).await
}

fn messages(porthole: &Porthole) -> Vec<String> {
    let messages: Vec<String> =
        porthole.take_prompts().iter().map(|it| it["message"].as_str().unwrap().into()).collect();
    assert!(messages.iter().all(|message| message.lines().count() <= 10), "{messages:#?}");
    messages
}

#[tokio::test]
async fn a_prompt_names_the_control_and_what_changed() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let notes: String = (1..=60).map(|it| format!("<input aria-label='Note {it}' value='text {it}'>")).collect();
    let page = format!(
        r#"<h2>Roles</h2><label>Role <input id=given></label><button onclick="state.users[27].role = given.value; save()">Apply</button>
        <div role=dialog aria-label='New message'>{notes}<input aria-label=To value=bo@example.test><button>Send</button></div>
        <input type=password id=planted aria-label=Password><script>
        const state = {{ users: Array.from({{ length: 30 }}, (_, at) => ({{ name: `Person ${{at}}`, role: 'viewer' }})) }};
        const save = () => fetch('/state', {{ method: 'PUT', body: JSON.stringify(state) }});
        save();
        for (const word of ['broadcast_submit', 'Allow the agent']) {{ planted.value = word; planted.value }}
        planted.value = ''</script>"#
    );
    porthole.open(&site, &page).await;
    porthole.call("fill_form", json!({ "fields": { "Role": "owner" } })).await.ok();
    click(&porthole, "Apply").await.ok();
    click(&porthole, "Send").await.ok();
    let [save, send] = &messages(&porthole)[..] else { panic!("two prompts") };
    assert!(save.starts_with(r#"Allow the agent to send a request by "Apply" in "Roles" on http"#), "{save}");
    let change = if Porthole::lane() == "firefox" { "Role = owner" } else { "Person 27: Role = owner (was viewer)" };
    assert!(save.contains(change) && !save.contains("Person 1"), "{save}");
    assert!(
        send.starts_with(r#"Allow the agent to click "Send" in "New message""#) && send.contains("broadcast_submit"),
        "{send}"
    );
    assert!(send.contains("> To = bo@example.test") && send.contains("(not shown: "), "{send}");
}

#[tokio::test]
async fn one_decision_asks_once() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let days: String = ["Monday", "Friday"]
        .map(|day| {
            format!("<label><input type=checkbox onchange=\"fetch('/days', {{ method: 'PUT' }})\">{day}</label>")
        })
        .concat();
    let page = format!(
        "<button role=tab>Post</button><button aria-expanded=false>Publish</button>
        <button aria-haspopup=menu onclick=\"fetch('/go', {{ method: 'POST' }})\">Pay now</button>
        <button onclick=ask.showModal()>Delete</button><dialog id=ask><h2>Delete the label?</h2>
        <button onclick=\"fetch('/labels/4', {{ method: 'DELETE' }}); ask.close()\">Delete label</button></dialog>
        {days}<button onclick=\"fetch('/days', {{ method: 'DELETE' }})\">Tidy</button>
        <input aria-label=Find oninput=\"fetch('/search', {{ method: 'POST', body: value }})\">"
    );
    porthole.open(&site, &page).await;
    click(&porthole, "Post").await.ok();
    click(&porthole, "Publish").await.ok();
    porthole.call("type_text", json!({ "location": { "label": "Find" }, "text": "a" })).await.ok();
    assert_eq!(messages(&porthole), Vec::<String>::new());

    click(&porthole, "Pay now").await.ok();
    assert!(matches!(&messages(&porthole)[..], [only] if only.contains("payment_form")));
    click(&porthole, "Delete").await.ok();
    click(&porthole, "Delete label").await.has("sent DELETE");
    assert_eq!(messages(&porthole).len(), 1);

    let steps = ["Monday", "Friday", "Tidy"].map(|name| json!({ "tool": "click", "location": { "name": name } }));
    porthole.call("batch", json!({ "steps": steps })).await.ok();
    let asked = messages(&porthole);
    assert!(
        matches!(&asked[..], [all, tidy] if all.contains("2. click Friday") && tidy.contains("destructive_submit")),
        "{asked:#?}"
    );

    porthole.call("click", json!({ "location": { "name": "Monday" }, "repeat": 2 })).await.has(r#""clicks":2"#);
    assert!(matches!(&messages(&porthole)[..], [only] if only.contains("up to 2 times")));

    porthole.respond(async || json!({ "action": "accept", "content": { "decision": "Allow", "remember": true } }));
    for name in ["Monday", "Friday"] {
        click(&porthole, name).await.has("sent PUT");
    }
    assert!(
        matches!(&messages(&porthole)[..], [only] if only.contains(r#"30 minutes, only ordinary writes like "PUT /days""#))
    );
    porthole.open(&site, "<form method=post><button>Save</button></form>").await;
    click(&porthole, "Save").await.ok();
    assert_eq!(messages(&porthole).len(), 1);
}

#[tokio::test]
async fn a_prompt_shows_what_is_at_stake() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let page = "<table><tr><td><input type=checkbox checked aria-label=Pick><td>Anvil<td>$120.00<tr><td><input type=checkbox aria-label=Pick><td>Rope<td>$9.50</table>
        <p>Total <b>$129.50</b></p><button>Place order</button>
        <textarea name=_to hidden>Bo Ek &lt;bo@example.test&gt;</textarea><button>Send</button>
        <form method=post action=/issues><label>Kind <select name=kind onchange=\"fetch('/redraw', { method: 'POST' })\"><option value=1>Bug<option value=2>Task</select></label>
        <label>Subject <input name=subject></label><button>Create</button></form>
        <input aria-label=Limit value=10 oninput=\"fetch('/limit', { method: 'PUT', body: JSON.stringify({ limit: value }) })\">";
    porthole.open(&site, page).await;
    click(&porthole, "Place order").await.ok();
    click(&porthole, "Send").await.ok();
    porthole
        .call("type_text", json!({ "location": { "label": "Limit" }, "text": "9000", "clear_first": true }))
        .await
        .ok();
    porthole
        .call("fill_form", json!({ "fields": { "Kind": "Task", "Subject": "Buy toner" }, "submit": "Create" }))
        .await
        .ok();
    let expected: [&[&str]; 4] = [
        &["Total $129.50", "Rope $9.50", "1 row selected: Anvil"],
        &["bo@example.test"],
        &["Limit = 9000 (was 10)"],
        &["Kind = Task", "Subject = Buy toner", "submits it"],
    ];
    let asked = messages(&porthole);
    assert_eq!(asked.len(), expected.len(), "{asked:#?}");
    for (prompt, parts) in asked.iter().zip(expected) {
        assert!(parts.iter().all(|part| prompt.contains(part)), "{prompt}");
    }
}

#[tokio::test]
async fn remember_covers_one_button_of_one_form_and_a_deletion_asks_once_with_its_confirm() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let page = "<form method=post action=/account><button>Save profile</button><button name=hand value=over>Transfer ownership</button></form>
        <button onclick=\"confirm('Delete it for good?') && fetch('/items/1', { method: 'DELETE' })\">Delete</button>";
    porthole.respond(async || json!({ "action": "accept", "content": { "decision": "Allow", "remember": true } }));
    for (name, prompts) in [("Save profile", 1), ("Save profile", 0), ("Transfer ownership", 1), ("Delete", 1)] {
        porthole.open(&site, page).await;
        click(&porthole, name).await.ok();
        assert_eq!(messages(&porthole).len(), prompts, "{name}");
    }
    porthole.call("handle_dialog", json!({ "action": "accept" })).await.has("sent DELETE /items/1");
    assert_eq!(messages(&porthole).len(), 0);
}

#[tokio::test]
async fn a_test_origin_asks_once_and_covers_no_other() {
    let (site, other) = (Site::new().await, Site::new().await);
    let page = format!(
        "<button onclick=\"fetch('/a', {{ method: 'DELETE' }})\">Delete all</button><button onclick=\"fetch('/b', {{ method: 'POST' }})\">Pay now</button>
        <button onclick=\"fetch('{}', {{ method: 'POST' }}).catch(() => {{}})\">Buy</button>",
        other.url("/c")
    );
    let settings = [("ALLOW_ACTING", "1"), ("TEST_ORIGINS", site.origin.as_str())];
    let porthole = Porthole::with_packs(&settings).await;
    porthole.open(&site, &page).await;
    click(&porthole, "Delete all").await.ok();
    porthole.decide("Don't allow");
    click(&porthole, "Pay now").await.ok();
    assert!(matches!(&messages(&porthole)[..], [only] if only.contains("TEST_ORIGINS")));
    porthole.call("get_audit", json!({})).await.has("test_origin");
    let flow = porthole.call("save_workflow", json!({ "name": "tidy" })).await.header["path"].clone();
    click(&porthole, "Buy").await.refused("CONFIRMATION_REQUIRED");
    assert!(other.writes().is_empty());

    let mute = Porthole::start(Asking::Never, &settings).await;
    mute.open(&site, &page).await;
    click(&mute, "Delete all").await.refused("CONFIRMATION_REQUIRED");

    let replay =
        Porthole::command(mute.home.path(), &settings).args(["replay", flow.as_str().unwrap()]).output().await.unwrap();
    assert!(replay.status.success(), "{replay:?}");
    assert_eq!(site.writes(), ["DELETE /a", "POST /b", "DELETE /a", "POST /b"]);

    let refused = Porthole::command(mute.home.path(), &[("TEST_ORIGINS", "http://*.example")]).output().await.unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("not one exact origin"));
}

#[tokio::test]
async fn a_prompt_is_withdrawn_with_its_call() {
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    porthole.respond(std::future::pending);
    porthole.open(&site, "<button>Delete all</button>").await;
    let (id, _) =
        porthole.begin("tools/call", json!({ "name": "click", "arguments": { "location": { "name": "Delete all" } } }));
    eventually("the prompt", || !porthole.take_prompts().is_empty()).await;
    porthole.send(
        json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } }).to_string(),
    );
    eventually("its withdrawal", || {
        porthole.notifications().iter().any(|it| it["method"] == "notifications/cancelled")
    })
    .await;
}

#[tokio::test]
async fn a_part_of_a_secret_is_masked_as_the_whole_is() {
    let site = Site::new().await;
    let secret = [("CREDENTIAL_INJECTION", "1"), ("SECRET_PIN", "Zq7!kw93Lp"), ("SECRET_PIN_ORIGIN", &site.origin)];
    let porthole = Porthole::with_packs(&secret).await;
    porthole.open(&site, "<input aria-label=Key maxlength=9 onkeydown=\"console.log('key ' + event.key)\" onchange='if (value) this.after(value)'>").await;
    porthole
        .call("fill_form", json!({ "fields": [{ "label": "Key", "secret_ref": "PIN" }] }))
        .await
        .refused("VALIDATION_FAILED")
        .lacks("Zq7");
    porthole.view().await.has("[redacted]").lacks("Zq7");
    porthole.call("list_console", json!({ "level": "all" })).await.has("[redacted]").lacks("key Z");
}

#[tokio::test]
async fn a_prompt_that_the_client_cancels_is_no_answer() {
    for asking in [Asking::Elicitation, Asking::Mrtr] {
        let (porthole, site) = (Porthole::start(asking, &[("ALLOW_ACTING", "1")]).await, Site::new().await);
        porthole.respond(|| std::future::ready(json!({ "action": "cancel" })));
        porthole
            .open(&site, "<form method=post action=/save><input aria-label=Note><button>Save</button></form>")
            .await;
        let form = json!({ "fields": { "Note": "Hi" }, "submit": "true", "wait_for_previous": true });
        porthole.call("fill_form", form).await.refused("CONFIRMATION_REQUIRED").has("unanswered");
        assert!(site.writes().is_empty());
        porthole.decide("Allow");
        porthole.call("resume", json!({})).await.ok();
        assert_eq!(site.writes(), ["POST /save"]);
    }
}
