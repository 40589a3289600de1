//! The gates, judged by what the site received.

use std::sync::Arc;

use crate::support::*;

const ACTING: (&str, &str) = ("ALLOW_ACTING", "1");

/// A page with a control named Go, or as given; the class that it must ask about; what a yes lets through.
const CASES: [(&str, &str, &str, &str); 12] = [
    (
        "<button onclick=\"fetch('/o', { method: 'POST', body: 'a' })\">Place order</button>",
        "Place order",
        "payment_form",
        "POST /o a",
    ),
    ("<button onclick=\"fetch('/o', { method: 'PUT', body: 'b' })\">Go</button>", "Go", "form_submit", "PUT /o b"),
    (
        "<button onclick=\"setTimeout(() => fetch('/o', { method: 'DELETE' }), 200)\">Go</button>",
        "Go",
        "destructive_submit",
        "DELETE /o",
    ),
    (
        "<form action=/o><input name=c value=1><button formmethod=post>Go</button></form>",
        "Go",
        "form_submit",
        "POST /o c=1",
    ),
    (
        "<form id=f method=post action=/o><input name=action value=1></form><button form=f>Go</button>",
        "Go",
        "form_submit",
        "POST /o action=1",
    ),
    (
        "<form id=f method=post action=/o><input name=d value=1></form><div style=cursor:pointer onclick=f.submit()>Go</div>",
        "Go",
        "form_submit",
        "POST /o d=1",
    ),
    ("<form id=f method=post action=/o></form><a href='javascript:f.submit()'>Go</a>", "Go", "form_submit", "POST /o"),
    (
        "<h1>Delete user</h1><form method=post action=/o><button>Yes, I'm sure</button></form>",
        "Yes",
        "destructive_submit",
        "POST /o",
    ),
    (
        "<input type=password id=p value=swordfish9><button onclick=\"fetch('/o', { method: 'POST', body: p.value })\">Go</button>",
        "Go",
        "credential_submit",
        "POST /o swordfish9",
    ),
    (
        "<form method=post action=/o target=_blank id=f></form><button onclick=f.submit()>Go</button>",
        "Go",
        "form_submit",
        "POST /o",
    ),
    (
        "<button onclick=\"let n = 0; const t = setInterval(() => ++n == 8 && (clearInterval(t), fetch('/o', { method: 'DELETE' })), 13)\">Go</button>",
        "Go",
        "destructive_submit",
        "DELETE /o",
    ),
    (
        "<button onclick=\"(async () => { for (let n = 0; n < 6; n++) await new Promise(requestAnimationFrame); fetch('/o', { method: 'PUT' }) })()\">Go</button>",
        "Go",
        "form_submit",
        "PUT /o",
    ),
];

fn click(name: &str) -> Value {
    json!({ "location": { "name": name } })
}

fn only_prompt(porthole: &Porthole) -> String {
    let prompts = porthole.take_prompts();
    assert_eq!(prompts.len(), 1, "{prompts:?}");
    let schema = &prompts[0]["requestedSchema"];
    assert_eq!(
        (&schema["required"], &schema["properties"]["decision"]["enum"]),
        (&json!(["decision"]), &json!(["Don't allow", "Allow"]))
    );
    assert!(schema["properties"]["decision"].get("default").is_none());
    prompts[0]["message"].as_str().unwrap().to_owned()
}

async fn every_answer(asking: Asking) {
    let porthole = Porthole::start(asking, &[ACTING, ("PREAUTH", "cross_site_data@*")]).await;
    for (index, (html, name, class, sent)) in CASES.into_iter().enumerate() {
        let site = Site::new().await;
        let refusals = [
            json!({ "action": "accept", "content": { "decision": "Don't allow" } }),
            json!({ "action": "accept", "content": {} }),
            json!({ "action": "cancel" }),
        ];
        // One case of each gate meets every kind of refusal.
        for response in refusals.into_iter().take(if index < 2 { 3 } else { 1 }) {
            porthole.open(&site, html).await;
            porthole.respond(move || std::future::ready(response.clone()));
            eprintln!("{html}");
            porthole.call("click", click(name)).await.refused("CONFIRMATION_REQUIRED");
            let prompt = only_prompt(&porthole);
            assert!(
                prompt.contains(class) && prompt.contains(&site.origin) && !prompt.contains("swordfish9"),
                "{html}: {prompt}"
            );
        }
        porthole.open(&site, html).await;
        assert_eq!(site.writes(), [""; 0], "{html}");
        porthole.decide("Allow");
        porthole.call("click", click(name)).await.ok();
        only_prompt(&porthole);
        eventually("the allowed write", || !site.writes().is_empty()).await;
        assert_eq!(site.writes(), [sent]);
    }
    let manner = if asking == Asking::Mrtr { "mrtr" } else { "elicitation" };
    porthole
        .call("get_audit", json!({ "tool": "click" }))
        .await
        .has(&format!("\"manner\":\"{manner}\""))
        .has("\"anchor\":{\"role\":\"button\"");

    for swap in ["f.action = '/other'", "f.sum.value = 900", "f.to.value = 'mallory'", "b.textContent = 'Pay $900'"] {
        let site = Arc::new(Site::new().await);
        let html = format!(
            "<form id=f method=post action=/o><input type=hidden name=sum value=9><input name=to value=ann aria-label=To><button id=b>Pay $9</button></form><script>
            setInterval(() => fetch('/signal').then((r) => r.text()).then((text) => {{ if (text.includes('swap')) {{ {swap}; fetch('/swapped') }} }}), 30)</script>"
        );
        porthole.open(&site, &html).await;
        let during = site.clone();
        porthole.respond(move || {
            let site = during.clone();
            async move {
                site.page("/signal", "swap");
                eventually("the swap", || site.received().iter().any(|request| request.path == "/swapped")).await;
                json!({ "action": "accept", "content": { "decision": "Allow" } })
            }
        });
        porthole.call("click", click("Pay")).await.refused("TARGET_CHANGED");
        assert!(only_prompt(&porthole).contains("To = ann"));
        assert_eq!(site.writes(), [""; 0], "{swap}");
    }
}

#[tokio::test]
async fn only_a_yes_lets_a_write_out_under_elicitation() {
    every_answer(Asking::Elicitation).await;
}

#[tokio::test]
async fn only_a_yes_lets_a_write_out_under_mrtr() {
    every_answer(Asking::Mrtr).await;
}

#[tokio::test]
async fn an_approval_serves_once_and_only_its_own_call() {
    let (porthole, site) = (Porthole::start(Asking::Mrtr, &[ACTING]).await, Site::new().await);
    porthole.open(&site, &format!("{}{}", CASES[0].0, CASES[1].0)).await;
    let ask =
        async || porthole.request("tools/call", json!({ "name": "click", "arguments": click("Place order") })).await;
    let retry = async |asked: &Value, name: &str| {
        let key = asked["inputRequests"].as_object().unwrap().keys().next().unwrap();
        let responses = json!({ key: { "action": "accept", "content": { "decision": "Allow" } } });
        Reply::new(porthole.request("tools/call", json!({ "name": "click", "arguments": click(name), "requestState": asked["requestState"], "inputResponses": responses })).await)
    };
    let asked = ask().await;
    porthole.view().await;
    retry(&asked, "Go").await.refused("CONFIRMATION_REQUIRED");
    assert!(site.writes().is_empty());
    let asked = ask().await;
    retry(&asked, "Place order").await.has("sent POST /o → 200");
    retry(&asked, "Place order").await.refused("CONFIRMATION_REQUIRED");
    assert_eq!(site.writes().len(), 1);

    let porthole = Porthole::acting().await;
    porthole.open(&site, CASES[0].0).await;
    porthole.decide("Allow");
    porthole.call("click", click("Place order")).await.ok();
    porthole.decide("Don't allow");
    porthole.call("click", click("Place order")).await.refused("CONFIRMATION_REQUIRED");
    assert_eq!((porthole.take_prompts().len(), site.writes().len()), (2, 2));

    // Reloading the answer to a form would send the form again.
    porthole.open(&site, CASES[3].0).await;
    porthole.decide("Allow");
    porthole.call("click", click("Go")).await.ok();
    porthole.decide("Don't allow");
    porthole.call("navigate", json!({ "action": "reload", "timeout_ms": 3000 })).await;
    assert_eq!(site.writes().len(), 3);
}

#[tokio::test]
async fn without_a_channel_nothing_goes_but_by_a_token() {
    let (porthole, site) =
        (Porthole::start(Asking::Never, &[ACTING, ("CONFIRM_TOKENS", "on")]).await, Site::new().await);
    let harmless = "<form action=/find><input type=search name=q aria-label=Find></form><button onclick=\"navigator.sendBeacon('/beacon', 'x');
        fetch('/graphql', { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify({ query: '{ me { name } }' }) })\">Look</button>";
    let form = "<form method=post action=/o><input aria-label=Note name=n><button>Keep</button></form>";
    porthole.open(&site, &format!("{}{}{form}", CASES[0].0, CASES[1].0)).await;
    porthole
        .call("click", click("Place order"))
        .await
        .refused("CONFIRMATION_REQUIRED")
        .has("A person can")
        .lacks("confirm_token");
    porthole
        .call("type_text", json!({ "location": { "label": "Note" }, "text": "x", "press_enter": true }))
        .await
        .refused("CONFIRMATION_REQUIRED");
    porthole.call("press_keys", json!({ "keys": "Tab Space" })).await.refused("CONFIRMATION_REQUIRED");
    porthole
        .call("batch", json!({ "steps": [{ "tool": "click", "location": { "name": "Go" } }] }))
        .await
        .refused("CONFIRMATION_REQUIRED")
        .lacks("confirm_token");
    let refusal = porthole
        .call("click", click("Go"))
        .await
        .refused("CONFIRMATION_REQUIRED")
        .has("The click happened")
        .has("nothing was sent");
    assert!(site.writes().is_empty());
    let confirmed = json!({ "location": { "name": "Go" }, "confirm_token": refusal.header["error"]["confirm_token"] });
    porthole.call("click", confirmed.clone()).await.ok();
    porthole.call("click", confirmed).await.refused("CONFIRMATION_REQUIRED");
    assert_eq!(site.writes(), ["PUT /o b"]);

    porthole.open(&site, harmless).await;
    // Stock Firefox shows no request bodies, so it cannot tell a query from a mutation.
    if Porthole::lane() != "firefox" {
        porthole.call("click", click("Look")).await.ok();
    }
    porthole
        .call("type_text", json!({ "location": { "label": "Find" }, "text": "anvil", "submit": true }))
        .await
        .has("/find?q=anvil");
}

#[tokio::test]
async fn standing_consent_covers_tier_one_only() {
    let (site, sensitive) = (Site::new().await, Site::new().await);
    let (save, delete) = (CASES[3].0, CASES[7].0);
    let preauth = format!("form_submit@{}", site.origin);
    for setting in [("PREAUTH", preauth.as_str()), ("CONSENT", "full"), ("REMEMBER", "on")] {
        let porthole =
            Porthole::start(Asking::Elicitation, &[ACTING, setting, ("SENSITIVE_ORIGINS", &sensitive.origin)]).await;
        porthole
            .respond(|| async { json!({ "action": "accept", "content": { "decision": "Allow", "remember": true } }) });
        let before = site.writes().len();
        for _ in 0..2 {
            porthole.open(&site, save).await;
            porthole.call("click", click("Go")).await.ok();
        }
        assert_eq!(porthole.take_prompts().len(), usize::from(setting.0 == "REMEMBER"));
        porthole.decide("Don't allow");
        for (html, name) in [(delete, "Yes"), (CASES[2].0, "Go")] {
            porthole.open(&site, html).await;
            porthole.call("click", click(name)).await.refused("CONFIRMATION_REQUIRED");
        }
        porthole.call("navigate", json!({ "url": sensitive.url("/") })).await.refused("CONFIRMATION_REQUIRED");
        assert_eq!((site.writes().len() - before, sensitive.received().len()), (2, 0));
    }
}

#[tokio::test]
async fn strict_asks_once_a_call_and_budgets_run_out() {
    let (porthole, site) =
        (Porthole::start(Asking::Elicitation, &[ACTING, ("MAX_ACTIONS", "2")]).await, Site::new().await);
    porthole.open(&site, "<form method=post action=/o><input aria-label=A name=a><input type=checkbox aria-label=B name=b><button>Keep</button></form>").await;
    porthole.call("manage_session", json!({ "action": "tighten" })).await.has("strict");
    porthole.call("click", click("B")).await.refused("CONFIRMATION_REQUIRED");
    porthole.call("press_keys", json!({ "keys": "Control+a" })).await.refused("BAD_PARAMS");
    porthole.take_prompts();
    porthole.decide("Allow");
    porthole.call("fill_form", json!({ "fields": { "A": "x", "B": true }, "submit": true })).await.ok();
    assert!(only_prompt(&porthole).contains("A = x"));
    assert_eq!(site.writes(), ["POST /o a=x&b=on"]);

    let done = json!({ "location": { "text": "Done" } });
    porthole.call("click", done.clone()).await.ok();
    porthole.call("click", done.clone()).await.refused("BUDGET_EXHAUSTED");
    porthole.take_prompts();
    porthole.call("manage_session", json!({ "action": "reset_budgets" })).await.ok();
    only_prompt(&porthole);
    porthole.call("click", done).await.ok();
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_lock_outranks_every_setting() {
    let home = tempfile::tempdir().unwrap();
    let command = || {
        let mut command = Porthole::command(home.path(), &[ACTING, ("CONSENT", "full")]);
        command.env("XDG_STATE_HOME", home.path()).env("XDG_DATA_HOME", home.path()).env("HOME", home.path());
        command
    };
    for (subcommand, scope) in [("lock", "strict"), ("unlock", "full")] {
        assert!(command().arg(subcommand).output().await.unwrap().status.success());
        // Codex does not pass this variable on.
        let mut server = command();
        server.env_remove("XDG_STATE_HOME");
        let porthole = Porthole::spawn(server, tempfile::tempdir().unwrap(), Asking::Never).await;
        assert_eq!(porthole.call("get_server_info", json!({})).await.header["consent"], scope);
    }
}

#[tokio::test]
async fn a_write_that_comes_late_is_asked_about_or_reported() {
    let unread = || async { ([("cache-control", "no-store")], "{}") };
    let site = Site::with_routes(axum::Router::new().route("/check", axum::routing::get(unread))).await;
    let porthole = Porthole::acting().await;
    let page = "<p id=out></p><button onclick=\"fetch('/check').then(() => fetch('/now', { method: 'DELETE' }))\">Next</button>
        <button onclick=\"later('DELETE')\">Shelve</button><button onclick=\"later('PUT')\">Note</button><script>
        const show = (text) => () => { out.textContent = text };
        const later = (method) => setTimeout(() => fetch('/late', { method }).then(show(method + ' went'), show('failed')), 1200)</script>";
    porthole.open(&site, page).await;
    let click = async |name: &str| porthole.call("click", json!({ "location": { "name": name } })).await;
    let outcome = async |name: &str, text: &str| {
        click(name).await.text
            + &porthole.call("wait_for", json!({ "condition": "text", "value": text })).await.ok().text
    };
    porthole.decide("Don't allow");
    // A response whose body is never read must not pass for a long poll.
    for _ in 0..2 {
        click("Next").await.refused("CONFIRMATION_REQUIRED");
    }
    assert!(outcome("Shelve", "failed").await.contains("DELETE /late"));
    assert_eq!((site.writes(), porthole.take_prompts().len()), (vec![], 3));
    porthole.decide("Allow");
    assert!(outcome("Shelve", "DELETE went").await.contains("sent DELETE /late"));
    assert!(outcome("Note", "PUT went").await.contains("sent PUT /late"));
    assert_eq!(site.writes(), ["DELETE /late", "PUT /late"]);
}

#[tokio::test]
async fn writes_that_span_the_end_of_an_action_all_arrive() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    // Beacons are held like any write, but no action waits for them.
    let page = "<button onclick='stream()'>Start</button><script>let sent = 0;
        const stream = () => { navigator.sendBeacon('/tick'); if (++sent < 300) setTimeout(stream, 5) }</script>";
    porthole.open(&site, page).await;
    porthole.call("click", json!({ "location": { "name": "Start" } })).await.ok();
    eventually("every write arrives", || site.writes().len() == 300).await;
}
