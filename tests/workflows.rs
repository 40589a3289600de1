//! Workflow files that are refused or replaced, and monitors.

use std::path::Path;

use crate::support::*;

pub async fn replay(folder: &Path, settings: &[(&str, &str)], arguments: &[&str]) -> (i32, String) {
    let output =
        Porthole::command(folder, settings).current_dir(folder).arg("replay").args(arguments).output().await.unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[tokio::test]
async fn a_bad_file_is_refused_by_its_place_and_a_save_replaces_whole() {
    let folder = tempfile::tempdir().unwrap();
    let step = |step: &str| format!(r#"{{"version": 1, "base_url": "http://127.0.0.1:1", "steps": [{step}]}}"#);
    let cases = [
        ("{\"version\": 1,\n \"steps\": [{\"tool\": ".to_owned(), "cut short: EOF while parsing a value at line 2"),
        ("{\"version\": 1,\n\n \"steps\": [,]}".to_owned(), "line 3 column 12"),
        (r#"{"version": 2, "stages": []}"#.to_owned(), "`version` is 2"),
        (step(r#"{"expect": {"txt": "a"}}"#), "steps[0].expect"),
        (step(r#"{"tool": "click", "location": {"name": "Pay"}, "confirm_token": "x"}"#), "never carry an approval"),
        (step(r#"{"expect": {"text": null}}"#), "expects nothing"),
        (step(r#"{"tool": "click", "location": "e1"}"#), "Step 1: It holds a ref"),
        (step(r#"{"tool": "navigate", "url": "/{{where}}"}"#), "`where`"),
    ];
    let names: Vec<String> = (0..cases.len()).map(|index| format!("{index}.json")).collect();
    names.iter().zip(&cases).for_each(|(name, (text, _))| std::fs::write(folder.path().join(name), text).unwrap());
    let (code, said) = replay(folder.path(), &[], &names.iter().map(String::as_str).collect::<Vec<_>>()).await;
    assert_eq!(code, 2);
    for (report, (_, cause)) in said.split("FAIL ").skip(1).zip(&cases) {
        assert!(report.contains(cause), "{report}");
    }
    assert!(said.contains("0 passed, 8 failed"));

    // A save never writes into the old file, so a crash at any moment leaves that one whole.
    let (porthole, site) = (Porthole::start(Asking::Never, &[("PACKS", "workflows")]).await, Site::new().await);
    porthole.open(&site, "One").await;
    let path =
        porthole.call("save_workflow", json!({ "name": "flow" })).await.header["path"].as_str().unwrap().to_owned();
    let (old, before) = (folder.path().join("old"), std::fs::read(&path).unwrap());
    std::fs::hard_link(&path, &old).unwrap();
    porthole.open(&site, "Two").await;
    porthole.call("save_workflow", json!({ "name": "flow" })).await.has("\"replaced\":true");
    assert!(std::fs::read(&old).unwrap() == before && std::fs::read(&path).unwrap() != before);
}

#[tokio::test]
async fn monitors_report_changes_once_and_failures_as_stale() {
    let (porthole, site) = (Porthole::start(Asking::Never, &[("PACKS", "workflows")]).await, Site::new().await);
    let url = site.page("/", "<p>Sold out</p><ul><li>One</ul>");
    let monitor = async |arguments: Value| porthole.call("monitor", arguments).await;
    let statuses = |reply: &Reply| {
        reply.header["monitors"]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| entry["status"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    monitor(json!({ "action": "add", "url": url })).await.ok();
    monitor(json!({ "action": "add", "url": url, "condition": "text_appears", "value": "Sale" }))
        .await
        .has("\"now\":\"absent\"");
    monitor(json!({ "action": "add", "url": url, "condition": "text_gone", "value": "sold out" })).await.ok();
    monitor(json!({ "action": "add", "url": url, "condition": "selector_count", "selector": "li" })).await.ok();
    monitor(json!({ "action": "add", "url": url, "condition": "selector_count", "selector": "li[" }))
        .await
        .refused("BAD_PARAMS");

    site.page("/", "<p>In stock</p><ul><li>One<li>Two</ul>");
    let checked = monitor(json!({ "action": "check_now" })).await.has("+ In stock").has("from 1 to 2");
    assert_eq!(statuses(&checked), ["changed", "unchanged", "changed", "changed"]);
    assert_eq!(statuses(&monitor(json!({})).await), ["unchanged"; 4]);
    monitor(json!({ "action": "remove", "url": url })).await.has("m4");

    let visits = site.received().len();
    monitor(json!({ "action": "add", "url": url, "check_interval_minutes": 0.05 })).await.ok();
    eventually("a check by the timer", || {
        site.received()[visits..].iter().filter(|request| request.path == "/").count() > 1
    })
    .await;
    drop(site);
    assert_eq!(statuses(&monitor(json!({ "action": "check_now" })).await), ["stale"]);
    porthole.call("manage_session", json!({})).await.has("\"sessions\":[]");
}
