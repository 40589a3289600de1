//! Frames of other origins: listed by default, and entered where `FRAME_ORIGINS` names them.

use crate::support::*;

const PASSWORD: &str = "Frame-Secret-Zx81";
const FORM: &str = r#"<h2>Account</h2><form method=post action=/join>
    <label>Name <input name=name></label><label>Password <input name=password type=password></label>
    <label>Plan <select name=plan><option>Small<option>Large</select></label>
    <label><input type=checkbox name=news> News</label><button>Sign in</button></form><img src="data:," width=20 height=20>"#;

/// Another site, and not only another port, so that the browser gives the frame a process of its own.
fn elsewhere(address: &str) -> String {
    address.replace("127.0.0.1", "localhost")
}

fn frame(title: &str, url: &str) -> String {
    format!("<iframe title='{title}' src='{url}' width=600 height=300></iframe>")
}

fn named(name: &str) -> Value {
    json!({ "location": { "role": "button", "name": name } })
}

#[tokio::test]
async fn a_listed_frame_is_read_and_acted_in_under_its_own_origin() {
    let (site, second, third, unlisted) = (Site::new().await, Site::new().await, Site::new().await, Site::new().await);
    let origin = elsewhere(&second.origin);
    let porthole = Porthole::with_packs(&[
        ("FRAME_ORIGINS", &format!("{origin},{}", third.origin)),
        ("PREAUTH", &format!("form_submit@{}", site.origin)),
        ("CREDENTIAL_INJECTION", "1"),
        ("SECRET_FRAME", PASSWORD),
        ("SECRET_FRAME_ORIGIN", &origin),
        ("SECRET_PAGE", "Page-Secret-Zx81"),
        ("SECRET_PAGE_ORIGIN", &site.origin),
    ])
    .await;
    let inner = third.page(
        "/inner",
        "<button onclick=\"fetch('/vote', {method: 'POST'}).then(() => this.after('Counted'))\">Vote</button>",
    );
    let page = [
        "<h1>Shop</h1><label>Code <input type=password></label><div style=height:2000px></div>".to_owned(),
        frame("Join", &elsewhere(&second.page("/form", FORM))),
        frame(
            "Outer",
            &elsewhere(&second.page("/outer", &format!("<div style=height:900px></div>{}", frame("Inner", &inner)))),
        ),
        frame("Advert", &unlisted.page("/", "<button>Unlisted</button>")),
        frame("Check", &elsewhere(&second.page("/recaptcha/api2/anchor", "<button>Not a robot</button>"))),
    ];
    porthole.open(&site, &page.concat()).await;
    porthole.call("wait_for", json!({ "condition": "text", "value": "Vote" })).await.ok();
    let view = porthole.view().await.has(&format!("\"Join\" {origin}")).has(&format!("\"Inner\" {}", third.origin));
    let view = view.has("Account").lacks("Unlisted").lacks("Not a robot");
    porthole
        .call("get_text", json!({ "location": view.find("Advert") }))
        .await
        .refused("UNSUPPORTED_CONTENT")
        .has("--frame-origins");
    porthole.call("click", json!({ "location": view.find("Check") })).await.has("human check").lacks("--frame-origins");
    porthole.call("find_elements", json!({ "query": "Sign in" })).await.has(&view.find("button \"Sign in\""));
    porthole.call("get_accessibility", json!({ "rule": "image-alt" })).await.has(r#""violations":1"#);

    // What the page's origin was allowed ahead of time does not reach into its frames.
    porthole.decide("Don't allow");
    porthole.call("click", named("Vote")).await.refused("CONFIRMATION_REQUIRED");
    assert!(third.writes().is_empty());
    porthole.decide("Allow");
    porthole.call("click", named("Vote")).await.ok().has("Counted");
    assert_eq!(third.writes(), ["POST /vote"]);
    let asked = porthole.take_prompts();
    assert!(
        asked.len() == 2 && asked.iter().all(|it| it.to_string().contains(&format!("on {}?", third.origin))),
        "{asked:?}"
    );

    for (label, secret) in [("Password", "PAGE"), ("Code", "FRAME")] {
        let typing = json!({ "location": { "label": label }, "secret_ref": secret });
        porthole.call("type_text", typing).await.refused("CREDENTIAL_REFUSED").has("wrong_origin");
    }
    let fields = json!([{ "label": "Name", "value": "Kim" }, { "label": "Password", "secret_ref": "FRAME" },
        { "label": "Plan", "value": "Large" }, { "label": "News", "value": true }]);
    porthole.call("fill_form", json!({ "fields": fields, "submit": true })).await.ok().has("Done").lacks(PASSWORD);
    assert_eq!(second.writes(), [format!("POST /join name=Kim&password={PASSWORD}&plan=Large&news=on")]);
    let asked = porthole.take_prompts();
    assert!(asked.len() == 1 && asked[0].to_string().contains(&format!("on {origin}?")), "{asked:?}");
    porthole.call("click", json!({ "location": view.find("button \"Sign in\"") })).await.refused("STALE_ANCHOR");

    // A consent frame over the page, which goes once it is answered.
    let consent = elsewhere(&second.page("/consent", "<button onclick=\"parent.postMessage(1, '*')\">Got it</button>"));
    let covered = format!(
        "<button onclick=\"this.after('Reading')\">Read on</button><script>onmessage = () => wall.remove()</script>
        <iframe id=wall src={consent} style='position:fixed;inset:0;width:100%;height:100%;background:#fff'></iframe>"
    );
    porthole.open(&site, &covered).await;
    porthole.call("click", named("Read on")).await.refused("MODAL_BLOCKED").has("Got it");
    porthole.call("click", named("Got it")).await.ok();
    porthole.call("click", named("Read on")).await.ok().has("Reading");

    // A page that takes the focus back gets no key of a frame's secret, and a frame that leaves its origin is left.
    let telling = second.page(
        "/telling",
        &format!(
            "<input type=password aria-label=Password oninput=\"parent.postMessage(1, '*')\">
        <a href='{}'>Onward</a>",
            unlisted.url("/")
        ),
    );
    let taking =
        "<input id=own aria-label=Own oninput=\"fetch('/took')\"><script>onmessage = () => own.focus()</script>";
    porthole.open(&site, &format!("{taking}{}", frame("Telling", &elsewhere(&telling)))).await;
    porthole
        .call("type_text", json!({ "location": { "label": "Password" }, "secret_ref": "FRAME", "delay_ms": 20 }))
        .await;
    assert!(site.received().iter().all(|request| request.path != "/took"));
    porthole.call("click", json!({ "location": { "name": "Onward" } })).await.ok();
    porthole.view().await.has("cross-origin").lacks("Unlisted");
}
