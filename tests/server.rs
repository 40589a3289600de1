//! The server's surface: protocol versions, the tool list, refusals and the command line.

use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use rmcp::transport::TokioChildProcess;

use crate::support::*;

const DEFAULT_LIST_TOKENS: usize = 1900;
const WHOLE_LIST_TOKENS: usize = 7000;

fn check_flat(schema: &Value) {
    assert!(schema["type"].is_string(), "{schema}");
    assert!(
        ["$ref", "anyOf", "oneOf", "allOf", "format", "default"].iter().all(|key| schema.get(key).is_none()),
        "{schema}"
    );
    assert_eq!(schema["type"] == "array", schema.get("items").is_some(), "{schema}");
    schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(|properties| properties.values())
        .chain(schema.get("items"))
        .for_each(check_flat);
}

#[tokio::test]
async fn lists_tools_without_a_driver_on_old_and_new_protocols() {
    for asking in [Asking::Never, Asking::Mrtr] {
        let porthole = Porthole::start(asking, &[("DRIVER_DIR", "no-such-driver")]).await;
        let tools = porthole.tools().await;
        let cost = tokens(&json!({ "tools": tools }).to_string());
        assert!(cost <= DEFAULT_LIST_TOKENS, "{cost} tokens");
        let changing =
            tools.iter().filter(|tool| tool["annotations"]["readOnlyHint"] == false).map(|tool| &tool["name"]);
        assert_eq!(
            changing.collect::<Vec<_>>(),
            ["manage_tabs", "manage_session", "handle_dialog", "ask_user", "resume", "run_script"]
        );
        assert!(!json!(tools).to_string().contains("arm_accept"));

        porthole.call("click", json!({ "location": "e1" })).await.refused("READ_ONLY_MODE").has("--allow-acting");
        porthole.call("handle_dialog", json!({ "action": "accept" })).await.refused("READ_ONLY_MODE");
        let unknown = porthole.begin("tools/call", json!({ "name": "get_pageview" })).1.await["error"].take();
        assert!(unknown["code"] == -32602 && unknown["message"].to_string().contains("get_page_view"), "{unknown}");
        porthole.call("get_page_view", json!({ "budget": 5 })).await.refused("BAD_PARAMS").has("budget_tokens");
        porthole.call("get_text", json!({ "location": "{\"colour\":1}" })).await.refused("BAD_PARAMS").has("testid");
        porthole.call("get_workflows", json!({ "topic": "find" })).await.has("find_elements(").lacks("fill_form");
        porthole.call("get_server_info", json!({})).await.has("\"mode\":\"read-only\"");
        assert!(porthole.call("navigate", json!({ "url": "about:blank" })).await.text.contains("DRIVER_DIR"));
    }
}

#[tokio::test]
async fn the_registered_tools_are_the_catalogues_and_their_schemas_are_flat() {
    let tools = Porthole::start(Asking::Never, &[("ALLOW_ACTING", "1"), ("ALL_PACKS", "1"), ("DRIVER_DIR", "none")])
        .await
        .tools()
        .await;
    tools.iter().for_each(|tool| check_flat(&tool["inputSchema"]));
    let cost = tokens(&json!({ "tools": tools }).to_string());
    assert!(cost <= WHOLE_LIST_TOKENS, "{cost} tokens");
    let reference = include_str!("../docs/tools.md");
    let in_all_packs = reference.split("\n## Pack `playwright`").next().unwrap();
    let mut declared: Vec<&str> =
        in_all_packs.lines().filter_map(|line| line.strip_prefix("### `")?.strip_suffix('`')).collect();
    let mut listed: Vec<&str> = tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    declared.sort_unstable();
    listed.sort_unstable();
    assert_eq!(listed, declared);
}

#[tokio::test]
async fn the_rust_sdks_client_reads_a_page() {
    let (home, site) = (tempfile::tempdir().unwrap(), Site::new().await);
    let client = ().serve(TokioChildProcess::new(Porthole::command(home.path(), &[])).unwrap()).await.unwrap();
    let url = json!({ "url": site.page("/", "<button>Hello</button>") });
    client
        .call_tool(CallToolRequestParams::new("navigate").with_arguments(url.as_object().unwrap().clone()))
        .await
        .unwrap();
    let view = Reply::new(json!(client.call_tool(CallToolRequestParams::new("get_page_view")).await.unwrap()))
        .has("e1 button \"Hello\"");
    assert!(view.raw.get("structuredContent").is_none());
    client.cancel().await.unwrap();
}

#[tokio::test]
async fn the_command_line_reads_a_file_and_names_bad_input() {
    let home = tempfile::tempdir().unwrap();
    let run = async |arguments: &[&str]| {
        let output = Porthole::command(home.path(), &[]).args(arguments).output().await.unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    let (code, view, _) = run(&["read", "fixtures/shop.html", "--headless", "true"]).await;
    assert!(code == 0 && view.contains("button \"Remove\" (Anvil)") && !view.contains("ten more anvils"), "{view}");
    let (code, trail, _) = run(&["audit", "--tool", "navigate"]).await;
    assert!(code == 0 && trail.lines().count() == 1 && trail.contains("→ ok"), "{trail}");
    assert!(run(&["completions", "bash"]).await.1.contains("--deny-origins"));
    assert!(matches!(run(&["read", "missing.html"]).await, (1, _, error) if error.contains("no file missing.html")));
    assert!(matches!(run(&["--consent", "loose"]).await, (2, _, error) if error.contains("consent")));
    assert!(
        matches!(run(&["--preauth", "payment_form@a.test"]).await, (2, _, error) if error.contains("payment_form"))
    );
}

#[tokio::test]
async fn a_printed_config_has_every_setting_whole_paths_and_only_the_names_of_secrets() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().canonicalize().unwrap();
    std::fs::write(folder.join(".env"), "CORS_ORIGIN=http://localhost:3000\rAPP_PASSWORD=pw-83hd72k\r").unwrap();
    let variables =
        [("DENY_ORIGINS", "bank.example"), ("SECRET_GIT", "hunter-two9"), ("SECRET_GIT_ORIGIN", "git.example")];
    let config = async |client: &str| {
        let mut command = Porthole::command(&folder, &variables);
        let output = command
            .current_dir(&folder)
            .args(["config", client, "--allow-acting", "--secrets", ".env"])
            .output()
            .await
            .unwrap();
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        assert!(output.status.success() && !printed.contains("hunter"), "{output:?}");
        printed
    };
    let server = serde_json::from_str::<Value>(&config("vscode").await).unwrap()["servers"]["porthole"].take();
    let file = format!("--secrets={}", folder.join(".env").display());
    for flag in ["--allow-acting", "--deny-origins=bank.example", "--budget-tokens=2000", &file] {
        assert!(server["args"].as_array().unwrap().contains(&flag.into()), "{flag} is not in {server}");
    }
    assert_eq!(server["env"]["PORTHOLE_SECRET_GIT"], "${env:PORTHOLE_SECRET_GIT}");
    assert!(config("codex").await.contains(r#""PORTHOLE_SECRET_GIT","PORTHOLE_SECRET_GIT_ORIGIN"]"#));
}
