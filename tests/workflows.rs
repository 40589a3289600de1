//! Workflows from saving to replay, recordings, and monitors.

use std::path::Path;

use crate::support::roster::{Design, PASSWORD, SESSION, roster};
use crate::support::*;

fn launch(site: &Site) -> [(&'static str, &str); 5] {
    [
        ("ALLOW_ACTING", "1"),
        ("PACKS", "workflows"),
        ("CREDENTIAL_INJECTION", "1"),
        ("SECRET_STAFF", PASSWORD),
        ("SECRET_STAFF_ORIGIN", &site.origin),
    ]
}

/// Signs in, searches, edits and saves, as an agent would. Returns the saved file.
async fn work_out_the_flow(site: &Site) -> (Porthole, String) {
    let porthole = Porthole::start(Asking::Elicitation, &launch(site)).await;
    porthole.decide("Allow");
    porthole.call("navigate", json!({ "url": site.origin })).await.refused("AUTH_REQUIRED");
    let fields = json!([{ "label": "User", "value": "kim" }, { "label": "Password", "secret_ref": "STAFF" }]);
    porthole.call("fill_form", json!({ "fields": fields, "submit": true })).await.has("# People");
    porthole.call("find_and_act", json!({ "query": "Search", "text": "Ann", "submit": true })).await.ok();
    porthole.call("click", json!({ "location": { "name": "No such button" } })).await.refused("NOT_FOUND");
    porthole.call("click", json!({ "location": porthole.view().await.find("\"Edit\" (Ann Moe") })).await.ok();
    let steps = json!([{ "tool": "type_text", "location": { "label": "City" }, "text": "Bergen", "clear_first": true }, { "tool": "click", "location": { "name": "Save" } }]);
    porthole.call("batch", json!({ "steps": steps })).await.ok();
    porthole.call("wait_for", json!({ "condition": "text", "value": "Ann Moe now lives in Bergen" })).await.ok();
    porthole.call("click", json!({ "location": { "name": "All people" } })).await.ok();
    porthole.call("wait_for", json!({ "condition": "text", "value": "Ann Moe Bergen" })).await.ok();
    porthole.call("save_workflow", json!({ "name": "../out" })).await.refused("BAD_PARAMS");
    porthole
        .call("save_workflow", json!({ "name": "move", "parameters": { "city": "Paris" } }))
        .await
        .refused("BAD_PARAMS");
    let saved = porthole
        .call("save_workflow", json!({ "name": "move", "end_index": 10, "parameters": { "city": "Bergen" } }))
        .await
        .ok();
    let file = std::fs::read_to_string(saved.header["path"].as_str().unwrap()).unwrap();
    (porthole, file)
}

async fn replay(folder: &Path, settings: &[(&str, &str)], arguments: &[&str]) -> (i32, String) {
    let output =
        Porthole::command(folder, settings).current_dir(folder).arg("replay").args(arguments).output().await.unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

/// Runs `replay` on a pseudo-terminal, with a person who says yes.
async fn replay_with_a_person(folder: &Path, site: &Site, flags: &str) -> String {
    let command = Porthole::command(folder, &launch(site));
    let mut python = tokio::process::Command::new("python3");
    let script = "import os, pty, sys\ndef read(fd):\n  text = os.read(fd, 65536)\n  os.write(fd, b'y\\n' * text.count(b'[y/N]'))\n  return text\npty.spawn(sys.argv[1:], read)";
    python
        .args(["-c", script])
        .arg(command.as_std().get_program())
        .args(["replay", "flow.json", "--base-url", &site.origin])
        .args(flags.split_whitespace());
    python.envs(command.as_std().get_envs().filter_map(|(name, value)| Some((name, value?)))).current_dir(folder);
    String::from_utf8(python.output().await.unwrap().stdout).unwrap()
}

#[cfg(unix)]
#[tokio::test]
async fn a_saved_flow_replays_live_after_a_redesign_and_offline() {
    let first = roster(Design::First).await;
    let (porthole, file) = work_out_the_flow(&first).await;
    assert!(
        file.contains("\"secret_ref\": \"STAFF\"")
            && file.contains("{{city}}")
            && !file.contains(PASSWORD)
            && !file.contains("No such"),
        "{file}"
    );
    porthole
        .call("list_workflows", json!({ "for_origin": first.origin }))
        .await
        .has("\"name\":\"move\"")
        .has("\"city\":\"Bergen\"");
    porthole.call("manage_session", json!({ "action": "close" })).await.ok();
    let writes = first.writes().len();
    porthole.call("run_workflow", json!({ "name": "move" })).await.has("\"dry_run\":true").has(": resolves");
    porthole.decide("Don't allow");
    porthole
        .call("run_workflow", json!({ "name": "move", "dry_run": false }))
        .await
        .refused("CONFIRMATION_REQUIRED")
        .has("Step 2 of");
    assert_eq!(first.writes().len(), writes);
    porthole.decide("Allow");
    porthole
        .call("run_workflow", json!({ "name": "move", "dry_run": false, "parameters": { "city": "Bodø" } }))
        .await
        .has("\"passed\":8");

    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("flow.json"), &file).unwrap();
    let site = roster(Design::Redesigned).await;
    let (code, said) = replay(folder, &launch(&site), &["flow.json", "--base-url", &site.origin]).await;
    assert!(
        code == 1 && said.contains("at step 2") && said.contains("no terminal") && site.writes().is_empty(),
        "{said}"
    );
    let said = replay_with_a_person(folder, &site, "--param city=Tromsø").await;
    assert!(said.contains("1 passed, 0 failed"), "{said}");
    assert!(site.writes()[1].starts_with("POST /api/people/1?") && site.writes()[1].ends_with("city=Troms%C3%B8"));

    let site = roster(Design::ButtonChanged).await;
    let said = replay_with_a_person(folder, &site, "--junit report.xml --json report.json --timeout-ms 500").await;
    assert!(
        said.contains("at step 6 of") && said.contains("was: button \"Save\"") && said.contains("button \"Archive\""),
        "{said}"
    );
    assert_eq!(site.writes().len(), 1);
    let report: Value = serde_json::from_slice(&std::fs::read(folder.join("report.json")).unwrap()).unwrap();
    let failure = &report["workflows"][0]["failure"];
    assert_eq!((&failure["step"], &report["workflows"][0]["steps"][4]["verdict"]), (&json!(6), &json!("resolves")));
    assert!(
        image::load_from_memory(&std::fs::read(folder.join(failure["screenshot"].as_str().unwrap())).unwrap()).is_ok()
    );
    assert!(std::fs::read_to_string(folder.join("report.xml")).unwrap().contains("failures=\"1\""));

    let site = roster(Design::First).await;
    let said = replay_with_a_person(folder, &site, "--record").await;
    let recording = std::fs::read_to_string(folder.join("flow.recording.json")).unwrap_or_else(|_| panic!("{said}"));
    let unpacked = unpacked_recording(&folder.join("flow.recording.json"));
    assert!(unpacked.contains("Ann Moe") && !unpacked.contains(PASSWORD) && !unpacked.contains(SESSION));
    let received = site.received().len();
    let (code, said) =
        replay(folder, &[], &["flow.json", "--offline", "--base-url", &site.origin, "-p", "city=Rome"]).await;
    assert!(code == 1 && said.contains("not recorded: POST") && said.contains("city=Rome"), "{said}");
    assert_eq!(site.received().len(), received);

    drop((site, first, porthole));
    // As an editor on Windows might leave it, with its keys sorted.
    let mut sorted: Value = serde_json::from_str(&file).unwrap();
    sorted.sort_all_objects();
    std::fs::write(folder.join("flow.json"), format!("\u{feff}{sorted:#}").replace('\n', "\r\n")).unwrap();
    let (code, said) = replay(folder, &[], &["flow.json", "--offline"]).await;
    assert!(code == 0 && said.contains("PASS flow.json"), "{said}");
    if std::env::var_os("PORTHOLE_BLESS").is_some() {
        std::fs::write("fixtures/flows/move.json", file).unwrap();
        std::fs::write("fixtures/flows/move.recording.json", recording).unwrap();
    }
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
