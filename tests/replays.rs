//! `porthole replay` and `porthole export` as a team uses them: what fails a step, reports, repairs and recordings.

use std::io::Read;
use std::path::Path;

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::{get, post};

use crate::support::*;

const PASSWORD: &str = "Tr0ub4dor-and-3";
const SESSION: &str = "s3ss10n-c00k1e-9f8e7d6c";
/// It would end a string, a template and a comment in code, and a script in a report.
const NASTY: &str = r#"Ann "`${1}`*/</script><img src=x onerror=document.title=1>"#;
const SIGN_IN: &str = r#"{"version": 1, "parameters": {"user": null}, "steps": [
  {"tool": "navigate", "url": "/private"},
  {"tool": "fill_form", "submit": true, "expect": {"path": "/notes"},
   "fields": [{"label": "User", "value": "{{user}}"}, {"label": "Password", "secret_ref": "APP"}]}]}"#;
const FLOW: &str = r#"// Adds a note, and deletes another.
{
  "version": 1, "base_url": "SITE", "parameters": {"who": "kim"}, "no_console_errors": true,
  "ignore_errors": ["slow start"],
  "steps": [
    {"use": "sign-in.json", "parameters": {"user": "{{who}}"}},
    {"tool": "fill_form", "fields": [{"label": "Title", "value": NASTY}, {"label": "Kind", "value": "bug", "match": "exact"}],
     "expect": {"location": {"label": "Title"}, "value": NASTY}},
    /* The button. */
    {"tool": "click", "location": {"anchor": {"role": "BUTTON", "name": "Save",}},
     "expect": {"request": {"method": "post", "path": "/api/*", "status": 200}, "text": "Saved"}},
    {"tool": "click", "location": {"anchor": {"role": "button", "name": "Delete", "row": ["Milk"]}}},
    {"tool": "handle_dialog", "action": "accept"},
    {"expect": {"location": {"role": "button", "name": "Delete"}, "count": 1, "no_text": "Milk", "no_failed_requests": true}},
    {"tool": "Get_Table "},
  ],
}"#;
const NOTES: &str = r#"<title>Notes</title><img src=/logo.png alt=Logo><script src=/app.js></script>
    <form onsubmit="return false"><label>Title <input></label><label>Kind <select><option>none<option>bug</select></label>
    <button type=button onclick="fetch('/api/save', {method: 'POST', body: 'x'}); said.append('Saved ' + form[0].value)">Save</button>
    <button type=button>Cancel</button></form><p id=said></p>
    <table><tr><th>Note<th>Action<tr><td>Eggs<td><button onclick=drop(this)>Delete</button>
    <tr><td>Milk<td><button onclick=drop(this)>Delete</button></table>"#;
const SCRIPT: &str = "console.error('slow start');
    function drop(button) { if (confirm('Sure?')) { const row = button.closest('tr'); row.remove();
    fetch('/api/drop', {method: 'POST', body: row.cells[0].innerText}) } }";
/// The page leaves as soon as it has read the answer, and the browser then forgets that.
const LEAVES: &str = "<button onclick=\"fetch('/answer', {method: 'POST'}).then((it) => it.text())
    .then((text) => location = text.includes('yes') ? '/yes' : '/no')\">Go</button>";

/// The notes are behind a sign-in. `change` is a replacement in their page.
async fn notes(change: (&str, &str)) -> Site {
    let mut logo = Vec::new();
    let noise =
        image::RgbImage::from_fn(120, 80, |x, y| image::Rgb([(x * y * 31) as u8, (x * x + y) as u8, (x ^ y) as u8]));
    noise.write_to(&mut std::io::Cursor::new(&mut logo), image::ImageFormat::Png).unwrap();
    let login = "<form method=post action=/session><label>User <input name=user></label>\
        <label>Password <input name=password type=password></label><button>Sign in</button></form>";
    let sign_in = async |body: String| match body == format!("user=kim&password={PASSWORD}") {
        true => ([("set-cookie", format!("sid={SESSION}; HttpOnly"))], Redirect::to("/notes")).into_response(),
        false => Redirect::to("/login").into_response(),
    };
    let private =
        async |headers: HeaderMap| Redirect::to(if headers.contains_key("cookie") { "/notes" } else { "/login" });
    let routes = Router::new()
        .route("/private", get(private))
        .route("/login", get(async move || Html(login)))
        .route("/session", post(sign_in))
        .route("/logo.png", get(async move || ([("content-type", "image/png")], logo)))
        .route("/app.js", get(async || ([("content-type", "text/javascript")], SCRIPT)))
        .route("/api/broken", post(async || (StatusCode::INTERNAL_SERVER_ERROR, "disk full")));
    let site = Site::with_routes(routes).await;
    site.page("/notes", &NOTES.replace(change.0, change.1));
    site
}

fn write_flows(folder: &Path, name: &str, site: &Site) {
    std::fs::write(folder.join("sign-in.json"), SIGN_IN).unwrap();
    let flow = FLOW.replace("SITE", &site.origin).replace("NASTY", &json!(NASTY).to_string());
    std::fs::write(folder.join(name), flow).unwrap();
}

/// With no terminal. Returns the exit code and all that was printed.
async fn run(folder: &Path, sites: &[&Site], arguments: &str) -> (i32, String) {
    let origins = sites.iter().map(|site| site.origin.as_str()).collect::<Vec<_>>().join(",");
    let live = [
        ("TEST_ORIGINS", &*origins),
        ("CREDENTIAL_INJECTION", "1"),
        ("SECRET_APP", PASSWORD),
        ("SECRET_APP_ORIGIN", &origins),
    ];
    let mut command = Porthole::command(folder, if sites.is_empty() { &[] } else { &live });
    let output = command.current_dir(folder).args(arguments.split(' ')).output().await.unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

#[tokio::test]
async fn a_flow_signs_in_collects_data_and_records_the_same_small_file_twice() {
    let (folder, site) = (tempfile::tempdir().unwrap(), notes(("", "")).await);
    let folder = folder.path();
    write_flows(folder, "flow.json", &site);
    let mut recordings = Vec::new();
    for _ in 0..2 {
        let (code, said) = run(folder, &[&site], "replay flow.json --record --json report.json").await;
        assert_eq!(code, 0, "{said}");
        recordings.push(std::fs::read_to_string(folder.join("flow.recording.json")).unwrap());
    }
    assert_eq!(site.writes()[1..3], ["POST /api/save x", "POST /api/drop Milk"]);
    let steps = &read_json(&folder.join("report.json"))["workflows"][0]["steps"];
    assert!(steps[7]["result"]["text"].as_str().is_some_and(|table| table.contains("Eggs")), "{steps:#}");
    assert!(steps[3]["delta"].as_str().is_some_and(|delta| delta.contains("sent POST /api/save → 200")), "{steps:#}");
    assert_eq!(recordings[0], recordings[1]);
    let unpacked = unpacked_recording(&folder.join("flow.recording.json"));
    assert!(
        unpacked.contains(r#"width="120" height="80""#) && !unpacked.contains(PASSWORD) && !unpacked.contains(SESSION)
    );
    site.page("/leaves", LEAVES);
    site.page("/answer", "yes");
    let go = json!({ "tool": "click", "location": { "name": "Go" }, "expect": { "path": "/yes" } });
    let leaves =
        json!({ "version": 1, "base_url": site.origin, "steps": [{ "tool": "navigate", "url": "/leaves" }, go] });
    std::fs::write(folder.join("leaves.json"), leaves.to_string()).unwrap();
    assert_eq!(run(folder, &[&site], "replay leaves.json --record").await.0, 0);
    drop(site);

    for name in ["move.json", "move.recording.json"] {
        std::fs::copy(Path::new("fixtures/flows/version-1").join(name), folder.join(name)).unwrap();
    }
    let (code, said) = run(folder, &[], "replay --offline --jobs 2 flow.json move.json leaves.json").await;
    assert!(code == 0 && said.contains("3 passed"), "{said}");
}

#[tokio::test]
async fn a_broken_app_fails_the_right_step_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let breaks = [
        (("/api/save", "/api/broken"), 4, "status 500", "disk full"),
        (("form[0].value)", "form[0].value); form.gone.value"), 4, "threw an error", "uncaught TypeError"),
        (("<option>bug", "<option>bug in the docs"), 3, "no one option", "bug in the docs"),
        (("</table>", "</table><img src=/session alt=Gone>"), 7, "A request failed", "GET /session → 405"),
    ];
    let mut sites = Vec::new();
    for (index, (change, ..)) in breaks.iter().enumerate() {
        sites.push(notes(*change).await);
        write_flows(folder, &format!("{index}.json"), &sites[index]);
    }
    let walled =
        json!({ "version": 1, "base_url": sites[0].origin, "steps": [{ "tool": "navigate", "url": "/private" }] });
    std::fs::write(folder.join("walled.json"), walled.to_string()).unwrap();
    let arguments =
        "replay 0.json 1.json 2.json 3.json walled.json --jobs 2 --trace --json report.json --html report.html";
    let (code, said) = run(folder, &sites.iter().collect::<Vec<_>>(), arguments).await;
    assert!(code == 1 && said.contains("0 passed, 5 failed"), "{said}");
    let report = read_json(&folder.join("report.json"));
    for (index, (_, step, message, details)) in breaks.iter().enumerate() {
        let failure = &report["workflows"][index]["failure"];
        let has = |key: &str, part| failure[key].as_str().unwrap().contains(part);
        assert!(failure["step"] == *step && has("message", message) && has("details", details), "{failure:#}");
    }
    assert_eq!(report["workflows"][4]["failure"]["code"], "AUTH_REQUIRED");
    let (_, audit) = run(folder, &[], "audit --tool run_workflow --json").await;
    assert!(audit.contains("AUTH_REQUIRED") && audit.contains("walled") && !audit.contains(r#""ok""#), "{audit}");

    let trace = std::fs::File::open(folder.join(report["workflows"][0]["failure"]["trace"].as_str().unwrap())).unwrap();
    let (mut trace, mut bytes) = (zip::ZipArchive::new(trace).unwrap(), Vec::new());
    (0..trace.len()).for_each(|index| drop(trace.by_index(index).unwrap().read_to_end(&mut bytes)));
    let all = String::from_utf8_lossy(&bytes);
    assert!(!all.contains(PASSWORD) && !all.contains(SESSION) && !all.contains("porthole:"));
    let count = |part: &str| all.matches(part).count();
    assert_eq!((count(r#""type":"before""#), count(r#""callId":"step@3","phase""#), count("status 500")), (4, 2, 1));

    let (porthole, viewer) = (Porthole::with_packs(&[]).await, Site::new().await);
    porthole
        .open(&viewer, &std::fs::read_to_string(folder.join("report.html")).unwrap())
        .await
        .has("0 passed, 5 failed");
    porthole.call("get_text", json!({})).await.has("disk full").has("</script><img src=x");
    let pictures = porthole.evaluate("[...document.images].map((picture) => picture.naturalWidth)").await;
    assert_eq!(pictures, json!(vec![1280; 5]));
}

#[tokio::test]
async fn a_repair_is_proposed_and_only_written_when_asked_for() {
    let (folder, site) = (tempfile::tempdir().unwrap(), notes((">Save<", ">Keep note<")).await);
    let (folder, other) = (folder.path(), notes(("Milk", "Bread")).await);
    write_flows(folder, "flow.json", &site);
    write_flows(folder, "other.json", &other);
    let written = || ["flow.json", "other.json"].map(|name| std::fs::read_to_string(folder.join(name)).unwrap());
    let before = written();
    let (code, said) = run(folder, &[&site], "replay flow.json --repair --timeout-ms 1000").await;
    assert!(
        code == 1 && said.contains("\n+") && said.contains(r#""name": "Keep note""#) && written() == before,
        "{said}"
    );
    let (_, said) =
        run(folder, &[&site, &other], "replay flow.json other.json --repair --write --timeout-ms 1000").await;
    let repaired = before[0].replace(r#""BUTTON", "name": "Save""#, r#""button", "name": "Keep note""#);
    assert!(said.contains("1 passed, 1 failed") && written() == [repaired, before[1].clone()], "{said}");
    assert!(!other.writes().iter().any(|write| write.contains("/api/drop")), "another row's button was taken");
}

#[tokio::test]
async fn an_exported_flow_passes_and_fails_under_playwrights_runner() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (folder, site, broken) = (folder.path(), notes(("", "")).await, notes(("/api/save", "/api/broken")).await);
    write_flows(folder, "good.json", &site);
    write_flows(folder, "broken.json", &broken);
    let typing = json!({ "tool": "fill_form", "fields": [{ "label": "Title", "secret_ref": "CODE" }],
        "expect": { "location": { "label": "Title" }, "value": "287082" } });
    let code =
        json!({ "version": 1, "base_url": site.origin, "steps": [{ "tool": "navigate", "url": "/notes" }, typing] });
    std::fs::write(folder.join("code.json"), code.to_string()).unwrap();
    for name in ["good.json", "broken.json", "code.json"] {
        let (code, said) = run(folder, &[], &format!("export {name}")).await;
        assert_eq!(code, 0, "{said}");
    }
    let config = json!({ "outputDir": "results", "expect": { "timeout": 2000 }, "use": { "launchOptions": { "executablePath": chromium() } } });
    std::fs::write(folder.join("playwright.config.mjs"), format!("export default {config};")).unwrap();
    let modules = std::path::absolute("node_modules").unwrap();
    let mut runner = tokio::process::Command::new("node");
    runner.arg(modules.join("@playwright/test/cli.js")).args(["test", "--reporter=list", "--workers=1"]);
    let output = runner
        .current_dir(folder)
        .env("NODE_PATH", modules)
        .env("PORTHOLE_SECRET_APP", PASSWORD)
        // Until 2065 its code is RFC 4226's for the count 1.
        .env("PORTHOLE_SECRET_CODE", " OTPAUTH://TOTP/A?SECRET=GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ&PERIOD=1500000000")
        .output()
        .await
        .unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(said.contains("2 passed") && said.contains("1 failed") && said.contains("broken › click button"), "{said}");
    assert_eq!(site.writes()[1..], ["POST /api/save x", "POST /api/drop Milk"]);

    std::fs::write(folder.join("playwright.config.ts"), "export default {\n  testDir: './e2e',\n};").unwrap();
    for line in ["export good.json", "export good.json --output e2e/good.spec.ts"] {
        let (_, said) = run(folder, &[], line).await;
        let has_to_move = said.contains("porthole export good.json --output e2e/good.spec.ts &&");
        assert!(said.contains("npx playwright test e2e/good.spec.ts") && has_to_move != line.contains("e2e"), "{said}");
    }
    std::fs::write(folder.join("good.spec.ts"), "// Mine").unwrap();
    assert_eq!(run(folder, &[], "export good.json").await.0, 2);
}

#[tokio::test]
async fn the_published_schema_is_current_and_a_bad_use_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, path) = (folder.path(), "docs/workflow.schema.json");
    let (_, schema) = run(folder, &[], "schema").await;
    if std::env::var_os("PORTHOLE_BLESS").is_some() {
        std::fs::write(path, &schema).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap().replace("\r\n", "\n") == schema, "{path} is stale: bless it");

    let steps = [
        (json!({ "use": "0.json" }), "is this one"),
        (json!({ "use": "none" }), "Cannot read none.json"),
        (json!({ "use": "sign-in.json", "parameters": { "usr": "kim" } }), "no parameter `usr`"),
        (json!({ "expect": { "count": 2 } }), "need a `location`"),
    ];
    std::fs::write(folder.join("sign-in.json"), SIGN_IN).unwrap();
    for (index, (step, cause)) in steps.iter().enumerate() {
        std::fs::write(folder.join(format!("{index}.json")), json!({ "version": 1, "steps": [step] }).to_string())
            .unwrap();
        let (code, said) = run(folder, &[], &format!("export {index}.json")).await;
        assert!(code == 2 && said.contains(cause), "{said}");
    }
}

#[tokio::test]
async fn a_saved_flow_keeps_what_a_failed_form_took_and_its_reads() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    porthole.open(&site, "<input aria-label=Title><select aria-label=Owner><option>Ann<option>Bo Lee</select>").await;
    let fill = async |fields: Value| porthole.call("fill_form", json!({ "fields": fields })).await;
    fill(json!([{ "Title": "Spring plan" }, { "Owner": "Cy" }])).await.refused("NOT_FOUND");
    fill(json!([{ "Owner": "Bo" }])).await.ok();
    porthole.call("get_text", json!({})).await.ok();
    let saved = porthole.call("save_workflow", json!({ "name": "plan", "keep_reads": true })).await;
    let flow: Value = serde_json::from_slice(&saved.file()).unwrap();
    let [title, owner] =
        [("textbox", "Title"), ("combobox", "Owner")].map(|(role, name)| json!({ "role": role, "name": name }));
    assert_eq!(flow["steps"][1]["fields"], json!([{ "anchor": title, "value": "Spring plan" }]));
    assert_eq!(flow["steps"][2]["fields"], json!([{ "anchor": owner, "value": "Bo Lee", "match": "exact" }]));
    assert_eq!((&flow["steps"][3], &flow["no_uncaught_errors"]), (&json!({ "tool": "get_text" }), &json!(true)));
}
