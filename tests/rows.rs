//! A flow for each row of a file, and the offer of saved flows.

use std::path::Path;
use std::process::Stdio;

use axum::Router;
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::post;

use crate::support::*;

const FORM: &str = "<form method=post action=/add><label>Name <input name=n></label>
    <label>City <select name=c><option>Oslo<option>Ayr</select></label><button>Save</button></form>
    <script>oninput = () => onbeforeunload = () => true; onsubmit = () => { onbeforeunload = null }</script>";

/// It never answers for Slow, refuses Bad, and breaks on Crash.
async fn people() -> Site {
    let add = async |body: String| match body.split('&').next().unwrap_or_default() {
        "n=Slow" => std::future::pending().await,
        "n=Bad" => (StatusCode::UNPROCESSABLE_ENTITY, Html("No")),
        "n=Crash" => (StatusCode::INTERNAL_SERVER_ERROR, Html("Oops")),
        _ => (StatusCode::OK, Html("Added")),
    };
    let site = Site::with_routes(Router::new().route("/add", post(add))).await;
    site.page("/", FORM);
    site
}

fn flow(site: &Site) -> Value {
    let fields = json!([{ "label": "Name", "value": "{{full_name}}" }, { "label": "City", "value": "{{city}}" }]);
    let steps = json!([{ "tool": "navigate", "url": "/" }, { "tool": "fill_form", "fields": fields, "submit": true }]);
    json!({ "version": 1, "base_url": site.origin, "parameters": { "full_name": null, "city": "Oslo" }, "steps": steps })
}

fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) {
    std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    std::fs::write(folder.join(name), content).unwrap();
}

fn folder_with(flow: &Value, rows: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "add.json", flow.to_string());
    write(folder.path(), "rows.csv", rows);
    folder
}

fn command(folder: &Path, site: &Site, flags: &str) -> tokio::process::Command {
    let settings =
        [("TEST_ORIGINS", &*site.origin), ("SECRET_APP", "Tr0ub4dor-and-3"), ("SECRET_APP_ORIGIN", &site.origin)];
    let mut command = Porthole::command(folder, &settings);
    command.current_dir(folder).args(["replay", "add.json"]).args(flags.split(' ')).kill_on_drop(true);
    command
}

/// Returns what it printed.
async fn replay(folder: &Path, site: &Site, flags: &str, code: i32, part: &str) -> String {
    let output = command(folder, site, flags).output().await.unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.code() == Some(code) && said.contains(part), "{flags}: {}\n{said}", output.status);
    said
}

fn names(site: &Site) -> String {
    let writes = site.writes();
    writes
        .iter()
        .filter_map(|write| write.strip_prefix("POST /add n=")?.split('&').next())
        .collect::<Vec<_>>()
        .join(" ")
}

#[tokio::test]
async fn files_as_spreadsheets_save_them_hold_the_same_rows() {
    let site = people().await;
    let folder = folder_with(&flow(&site), "full_name,city\n\"Zoë, Ek\",Oslo\n007,Ayr\n");
    replay(folder.path(), &site, "--rows rows.csv", 0, "2 rows: 2 done").await;
    assert_eq!(site.writes(), ["POST /add n=Zo%C3%AB%2C+Ek&c=Oslo", "POST /add n=007&c=Ayr"]);
    let tabs = "\u{feff}CITY\tFull Name\r\nAyr\t007\r\nOslo\tZoë, Ek\r\n";
    let forms: [Vec<u8>; 3] = [
        "\u{feff}sep=;\r\nPeople;;\r\n Full name ;City;Note\r\nZoë, Ek;Oslo;\"a\r\nb\"\r\n;;\r\n007; Ayr \r\n\r\n"
            .into(),
        tabs.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "full-name|city\rZoë, Ek|Oslo\r007|Ayr".into(),
    ];
    // Only the same values count as the rows that were sent.
    for form in forms {
        write(folder.path(), "rows.csv", form);
        replay(folder.path(), &site, "--rows rows.csv", 0, "2 rows: 2 done (2 in an earlier run)").await;
    }
    write(folder.path(), "rows.json", r#"[{"Full_Name": 1.50, "city": "Ayr"},]"#);
    replay(folder.path(), &site, "--rows rows.json --junit rows.xml", 0, "1 row: 1 done").await;
    assert_eq!(site.writes()[2..], ["POST /add n=1.50&c=Ayr"]);
    assert!(std::fs::read_to_string(folder.path().join("rows.xml")).unwrap().contains("add.json, row 1"));
}

#[tokio::test]
async fn a_default_that_stands_in_for_a_column_is_named() {
    let site = people().await;
    let folder = folder_with(&flow(&site), "Full name\nAnn\n");
    replay(folder.path(), &site, "--rows rows.csv --dry-run", 0, r#"has the default: city = "Oslo""#).await;
    let said = replay(folder.path(), &site, "--rows rows.csv --dry-run --param city=Ayr", 0, "1 row").await;
    assert!(!said.contains("default"), "{said}");
}

#[tokio::test]
async fn every_row_and_the_budget_are_checked_before_the_first_write() {
    let site = people().await;
    let folder = folder_with(&flow(&site), "");
    let wrong: [(&[u8], &str); 9] = [
        (b"", "is empty"),
        (b"full_name,city\n", "it has 0 rows"),
        (b"Ann,Oslo\n", "should name: city, full_name"),
        (b"full_name,town\nAnn,Ayr\n", "no column is named `city`"),
        (b"full_name,city,City\nAnn,Ayr,Ayr\n", "two columns"),
        (b"full_name,city\nAnn,Ayr\n,Ayr\n", "empty in row 2"),
        (b"full_name,city\r\nAnn,Ayr\r\n\r\nLi, Bo,Ayr\r\n", "line 4 has 3 cells"),
        (b"full_name,city\n\"Ann,Ayr\nBo,Ayr\n", "line 2 is never closed"),
        (b"full_name,city\nZo\xeb,Ayr\n", "Save the file as UTF-8"),
    ];
    for (rows, cause) in wrong {
        write(folder.path(), "rows.csv", rows);
        replay(folder.path(), &site, "--rows rows.csv", 2, cause).await;
    }
    write(folder.path(), "rows.csv", "full_name\nAnn\nBo\nCy\n");
    replay(
        folder.path(),
        &site,
        "--rows rows.csv --max-actions 2 --max-navigations 5",
        2,
        "--max-actions 3 --max-navigations 6",
    )
    .await;
    replay(folder.path(), &site, "--rows rows.csv --resend 4", 2, "from 1 to 3").await;
    replay(folder.path(), &site, "--rows rows.csv --report add.json", 2, "would replace").await;
    replay(folder.path(), &site, "--rows rows.csv --dry-run", 0, "3 of them would be sent").await;

    let mut signed_out = flow(&site);
    site.page(
        "/login",
        "<title>Sign in</title><form method=post><input name=user><input type=password><button>Sign in</button></form>",
    );
    signed_out["steps"][0]["url"] = "/login".into();
    (signed_out["steps"][1]["precheck"], signed_out["steps"][1]["expect"]) = (true.into(), json!({ "path": "/add" }));
    write(folder.path(), "add.json", signed_out.to_string());
    let said = replay(folder.path(), &site, "--rows rows.csv --dry-run", 1, "AUTH_REQUIRED").await;
    assert!(!said.contains("would be sent"), "{said}");

    let mut long = flow(&site);
    long["steps"] = [&long["steps"][0], &long["steps"][1]].repeat(2).into_iter().cloned().collect();
    write(folder.path(), "add.json", long.to_string());
    replay(folder.path(), &site, "-p full_name=Ann --max-actions 1", 2, "--max-actions 2").await;
    assert_eq!(names(&site), "");
}

#[tokio::test]
async fn after_a_kill_no_row_is_sent_twice_or_lost() {
    let site = people().await;
    let folder = folder_with(&flow(&site), "full_name\nAnn\nAnn\nSlow\nBo\n");
    let (folder, flags) = (folder.path(), "--rows rows.csv");
    let mut child = command(folder, &site, flags).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("the third row arrives", || names(&site).ends_with("Slow")).await;
    replay(folder, &site, flags, 2, "Another run").await;
    child.kill().await.unwrap();
    let report = std::fs::read_to_string(folder.join("rows.report.csv")).unwrap();
    assert!(report.contains("\n2,done,,Ann\n3,may have arrived,") && report.ends_with("4,not run,,Bo\n"), "{report}");

    let journal = std::fs::read_dir(folder.join("state/rows")).unwrap().next().unwrap().unwrap().path();
    std::fs::write(&journal, std::fs::read_to_string(&journal).unwrap() + r#"{"key":"cut sh"#).unwrap();
    replay(folder, &site, flags, 1, "4 rows: 3 done (2 in an earlier run), 1 may have arrived").await;
    assert_eq!(names(&site), "Ann Ann Slow Bo");
    replay(folder, &site, "--rows rows.csv --resend 4", 1, "--resend 3").await;
    assert_eq!(names(&site), "Ann Ann Slow Bo Bo");
    std::fs::write(&journal, "{\"version\":2}\n").unwrap();
    replay(folder, &site, flags, 2, "Update Porthole").await;
}

#[tokio::test]
async fn a_row_that_fails_is_tried_again_only_if_the_site_took_nothing() {
    let site = people().await;
    let folder = folder_with(&flow(&site), "full_name,city\nAnn,Rome\nBo,Ayr\nBad,Ayr\nCrash,Ayr\nCy,Ayr\n");
    let said = replay(folder.path(), &site, "--rows rows.csv", 1, "2 done, 2 failed, 1 may have arrived").await;
    assert!(said.contains("row 3 (Bad, Ayr) failed") && said.contains("status 422"), "{said}");
    let audit = std::fs::read_to_string(folder.path().join("state/audit/audit.jsonl")).unwrap();
    let last: Value = serde_json::from_str(audit.lines().last().unwrap()).unwrap();
    assert_eq!((&last["tool"], &last["outcome"]), (&json!("run_workflow"), &json!("VALIDATION_FAILED")));
    write(folder.path(), "rows.csv", "full_name,city\nCy,Ayr\nCrash,Ayr\nAnn,Oslo\nBo,Ayr\nBad,Ayr\n");
    replay(folder.path(), &site, "--rows rows.csv", 1, "3 done (2 in an earlier run), 1 failed").await;
    assert_eq!(names(&site), "Bo Bad Crash Cy Ann Bad");

    write(folder.path(), "bad.csv", "full_name\nBad\nBad\nBad\nDi\n");
    replay(folder.path(), &site, "--rows bad.csv", 1, "3 failed, 1 not run").await;
    replay(folder.path(), &site, "--rows bad.csv", 1, "1 done, 3 failed").await;
}

#[tokio::test]
async fn a_flow_signs_in_once_for_all_rows() {
    let site = people().await;
    site.page("/login", "<form method=post action=/><label>Password <input type=password name=p></label><button>Sign in</button></form>");
    let mut flow = flow(&site);
    let sign_in =
        json!({ "tool": "fill_form", "fields": [{ "label": "Password", "secret_ref": "APP" }], "submit": true });
    flow["steps"] = json!([{ "tool": "navigate", "url": "/login" }, sign_in, flow["steps"][1]]);
    let folder = folder_with(&flow, "full_name\nAnn\nBo\n");
    replay(folder.path(), &site, "--rows rows.csv --credential-injection", 0, "2 done").await;
    assert_eq!((site.writes().len(), names(&site).as_str()), (3, "Ann Bo"));
}

#[tokio::test]
async fn rows_ask_once_and_a_no_ends_them() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, people().await);
    write(porthole.home.path(), "state/workflows/add.json", flow(&site).to_string());
    write(porthole.home.path(), "downloads/rows.csv", "full_name,city\nAnn,Oslo\nBo,Ayr\nCy,Ayr\nDi,Ayr\n");
    porthole
        .call("run_workflow", json!({ "name": "add", "rows": "../state/workflows/add.json" }))
        .await
        .refused("BAD_PARAMS");
    porthole.call("run_workflow", json!({ "name": "add", "rows": "rows.csv" })).await.has(r#""to_send":4"#);
    let run = json!({ "name": "add", "rows": "rows.csv", "dry_run": false });
    porthole.decide("Don't allow");
    porthole.call("run_workflow", run.clone()).await.refused("CONFIRMATION_REQUIRED").has("1 failed, 3 not run");
    assert_eq!((porthole.take_prompts().len(), names(&site).as_str()), (1, ""));

    porthole.decide("Allow");
    porthole.call("manage_tabs", json!({ "action": "open" })).await.ok();
    porthole.call("run_workflow", run.clone()).await.ok().has(r#""done":4"#).has("rows.report.csv");
    let prompts = porthole.take_prompts();
    let shown = "4 rows · row 1: full_name = Ann, city = Oslo · row 2";
    assert!(prompts.len() == 1 && prompts[0].to_string().contains(shown), "{prompts:?}");
    porthole.call("run_workflow", run).await.ok().has(r#""done_earlier":4"#).has("Nothing was left");
    assert_eq!(names(&site), "Ann Bo Cy Di");

    write(porthole.home.path(), "downloads/mixed.csv", "full_name,city\nEd,Ayr\nFay,Rome\nGus,Ayr\n");
    let mixed = json!({ "name": "add", "rows": "mixed.csv", "dry_run": false });
    porthole.call("run_workflow", mixed).await.refused("VALIDATION_FAILED").has("2 done, 1 failed");
    assert_eq!(porthole.take_prompts().len(), 1, "a form that failed is left without a question");

    site.page("/", &FORM.replace("Save", "Delete account"));
    let again = json!({ "name": "add", "rows": "rows.csv", "dry_run": false, "resend": "2-3" });
    porthole.call("run_workflow", again).await.ok();
    assert_eq!(porthole.take_prompts().len(), 2, "each deletion asks");
}

#[tokio::test]
async fn a_sites_saved_flows_are_named_once_where_they_can_run() {
    let (site, other) = (people().await, Site::new().await);
    for (porthole, can_run) in [(Porthole::with_packs(&[]).await, true), (Porthole::acting().await, false)] {
        write(porthole.home.path(), "state/workflows/add.json", flow(&site).to_string());
        write(porthole.home.path(), "state/workflows/broken.json", "{");
        porthole.open(&other, &format!("<a href={}>People</a>", site.origin)).await.lacks("saved_workflows");
        let arrived = porthole.call("click", json!({ "location": { "name": "People" } })).await.ok();
        assert_eq!(arrived.header["saved_workflows"], json!(can_run.then_some(["add(city, full_name)"])));
        porthole.call("navigate", json!({ "url": site.origin })).await.ok().lacks("saved_workflows");
    }
}
