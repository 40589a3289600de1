//! One workflow, from saving to replay and its recording. Its person answers on a pseudo-terminal.

use std::path::Path;

use crate::support::roster::{Design, PASSWORD, SESSION, roster};
use crate::support::*;
use crate::workflows::replay;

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
    porthole.call("navigate", json!({ "url": site.origin, "read": true })).await.refused("AUTH_REQUIRED");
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
    assert!(!file.contains("\"read\""), "{file}");
    (porthole, file)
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
