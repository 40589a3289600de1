//! The storage, diagnostics and accessibility packs.

use crate::support::*;

#[tokio::test]
async fn a_login_is_masked_and_carries_over_to_a_new_process() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    porthole.open(&site, "<script>document.cookie='session=Kp39xxQ7cookie;max-age=3600'; document.cookie='theme=dark'; localStorage.token='Zr55yyStoredToken'</script>").await;
    porthole.call("manage_cookies", json!({})).await.has("dark").has("[redacted]").lacks("Kp39");
    porthole.call("manage_storage", json!({ "action": "set", "key": "size", "value": "XL" })).await.ok();
    porthole.call("manage_storage", json!({})).await.has("XL").has("[redacted]").lacks("Zr55");
    let saved = porthole.call("save_auth_state", json!({})).await.has("within a day");
    porthole.call("save_auth_state", json!({ "path": "../login" })).await.refused("BAD_PARAMS");
    porthole.call("upload_file", json!({ "files": [saved.header["path"]] })).await.refused("CREDENTIAL_REFUSED");
    porthole.call("manage_cookies", json!({ "action": "delete", "name": "theme" })).await.has(r#""removed":1"#);
    porthole.call("manage_cookies", json!({ "action": "get", "name": "theme" })).await.refused("NOT_FOUND");
    porthole.call("manage_storage", json!({ "action": "get" })).await.refused("BAD_PARAMS");
    porthole.decide("Don't allow");
    porthole.call("manage_storage", json!({ "action": "clear" })).await.refused("CONFIRMATION_REQUIRED");

    let later = Porthole::with_packs(&[]).await;
    let folder = later.home.path().join("downloads");
    std::fs::create_dir_all(&folder).unwrap();
    let cookie =
        json!({ "name": "extra", "value": "1", "domain": "127.0.0.1", "path": "/", "expires": -1, "sameSite": "Lax" });
    let foreign = json!({ "cookies": [cookie], "origins": [{ "origin": site.origin, "localStorage": [{ "name": "size", "value": "XS" }] }] });
    for (name, bytes) in [("login", saved.file()), ("foreign", foreign.to_string().into()), ("junk", "{}".into())] {
        std::fs::write(folder.join(name), bytes).unwrap();
    }
    later.call("manage_session", json!({ "action": "open", "auth_state": "login" })).await.has("within a day");
    later.open(&site, "<script>document.write(localStorage.size)</script>").await;
    later.view().await.has("XL");
    later.call("load_auth_state", json!({ "path": "foreign" })).await.ok();
    later.call("navigate", json!({ "url": site.url("/account") })).await.ok();
    let sent = site.received().into_iter().find(|it| it.path == "/account").unwrap().headers["cookie"]
        .to_str()
        .unwrap()
        .to_owned();
    assert!(sent.contains("Kp39xxQ7cookie") && sent.contains("extra=1"), "{sent}");
    later.call("manage_storage", json!({ "action": "get", "key": "size" })).await.has("XS");
    later.call("load_auth_state", json!({ "path": "junk" })).await.refused("VALIDATION_FAILED");
}

#[tokio::test]
async fn console_errors_scripts_and_the_accessibility_audit() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let html = "<button></button><script>for (let n = 0; n < 2000; n++) console.log('line ' + n); for (const n of 'abc') console.warn('again');
        function explode() { throw new TypeError('boom') } explode()</script><meta http-equiv=Content-Security-Policy content=\"script-src 'none'\">";
    porthole.open(&site, html).await;
    porthole.call("get_page_errors", json!({})).await.has("TypeError: boom").has("explode");
    porthole.call("list_console", json!({})).await.has("[warning ×3] again").has("line 1999").has("reads on");
    porthole.call("list_console", json!({ "level": "error" })).await.lacks("again");
    porthole.call("list_console", json!({ "level": "loud" })).await.refused("BAD_PARAMS");
    porthole.call("get_page_errors", json!({ "limit": 0 })).await.refused("BAD_PARAMS");

    let run = async |script: &str| porthole.call("evaluate_script", json!({ "script": script, "arg": 2 })).await;
    for script in ["arg * 21;", "async n => n * 21", "const n = await arg; return n * 21", "const m = 21; m * arg"] {
        assert_eq!(run(script).await.json(), 42);
    }
    let huge = run("Array(1e5).fill('word')").await;
    assert!(huge.tokens() <= 5000 && huge.json()[0] == "word");
    run("missing()").await.refused("VALIDATION_FAILED").has("missing");

    let audit = porthole.call("get_accessibility", json!({})).await.has("button-name (critical").has("html-has-lang");
    porthole.call("click", json!({ "location": audit.find("<button>") })).await.ok();
    porthole.call("get_accessibility", json!({ "rule": "button-name" })).await.has("Fix any").lacks("html-has-lang");
    porthole.call("get_accessibility", json!({ "rule": "button-nam" })).await.refused("BAD_PARAMS").has("button-name");
    run(
        "console.log('%c%s of %d', 'color:red', 'one', 2, { access_token: 'c4naryT0ken99' }); setTimeout(() => late())",
    )
    .await
    .ok();
    porthole.call("list_console", json!({})).await.has("one of 2 {access_token: [redacted]}");
    porthole.call("get_page_errors", json!({})).await.has("late is not defined").lacks("hooks");
    porthole
        .call("navigate", json!({ "url": site.url("/?api_key=c4naryKey777&pageToken=2b9x71aa") }))
        .await
        .lacks("c4nary")
        .has("2b9x71aa");
    porthole.decide("Don't allow");
    run("1").await.refused("CONFIRMATION_REQUIRED");
}
