//! Playwright MCP's flags, structured results, and a browser for each client.

use porthole::session::{Client, Host};
use porthole::tools::{Caller, Toolbox};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::support::*;

#[tokio::test]
async fn playwright_mcps_flags_variables_and_file_set_the_same_things() {
    let (home, site) = (TempDir::new().unwrap(), Site::new().await);
    let write = |name: &str, text: &str| std::fs::write(home.path().join(name), text).unwrap();
    let folder = home.path().to_owned();
    let command = |flags: &[&str]| {
        let mut command = Porthole::command(&folder, &[("SURFACE", "playwright"), ("ALLOW_ACTING", "1")]);
        command.current_dir(&folder).args(flags).kill_on_drop(true);
        command
    };
    write("a.js", "window.words = 'one'");
    write("b.js", "words += ' two'");
    write(".env", "\u{feff}shop_key='Zx81-$ecret'\r\n");
    let config = json!({ "timeouts": { "action": 321 }, "network": { "allowedOrigins": [site.origin] },
        "browser": { "userDataDir": "kept", "contextOptions": { "viewport": { "width": 500, "height": 500 }, "deviceScaleFactor": 2 } } });
    write("mcp.json", &format!("// Ours\n{config}"));
    write("bad.json", r#"{"browser":{"launchOptions":{"args":["--no-sandbox"]}}}"#);
    write("open.json", r#"{"allowUnrestrictedFileAccess":true}"#);
    for (flags, why) in [
        (["--user-agent", "a"], "disguise"),
        (["--config", "bad.json"], "sandbox"),
        (["--config", "open.json"], "--allowed-roots"),
    ] {
        let output = command(&flags).output().await.unwrap();
        assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains(why), "{output:?}");
    }
    let mut serving = command(&["--port", "0", "--allowed-hosts", "*"])
        .env("PORTHOLE_DRIVER_DIR", "none")
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let line = BufReader::new(serving.stderr.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    assert!(line.contains("http://127.0.0.1:") && line.contains("/mcp"), "{line}");
    let address = url::Url::parse(line.split_whitespace().last().unwrap()).unwrap();
    for (origin, is_refused) in [("", false), ("Origin: http://box.test\r\n", true)] {
        let mut stream = tokio::net::TcpStream::connect(address.authority()).await.unwrap();
        stream.write_all(format!("GET /mcp HTTP/1.1\r\nHost: box.test\r\n{origin}\r\n").as_bytes()).await.unwrap();
        let status = BufReader::new(stream).lines().next_line().await.unwrap().unwrap();
        assert_eq!(status.contains("403"), is_refused, "{status}");
    }

    let mut server = command(&[
        "--ignore-https-errors",
        "--init-script",
        "a.js",
        "b.js",
        "--config",
        "mcp.json",
        "--secrets",
        ".env",
    ]);
    server.env("PLAYWRIGHT_MCP_VIEWPORT_SIZE", "640x480");
    let porthole = Porthole::spawn(server, home, Asking::Elicitation).await;
    porthole.decide("Allow");
    let page = "<input type=password aria-label=Key oninput='document.title = `Typed ${value.length}`'><button disabled>Off</button>
        <script>document.title = `${words} ${innerWidth}x${devicePixelRatio}`; document.cookie = 'kept=yes'</script>";
    porthole.call("browser_navigate", json!({ "url": site.page("/", page) })).await.ok().has("one two 640x2");
    porthole.call("browser_type", json!({ "target": "input", "text": "shop_key" })).await.ok().lacks("Zx81");
    porthole.call("browser_snapshot", json!({})).await.has("Typed 11");
    porthole.call("browser_click", json!({ "target": "button" })).await.has("321ms");
    eventually("the profile is saved", || folder.join("kept/profiles/default/state.json").exists()).await;
}

#[tokio::test]
async fn repeats_channels_and_an_ini_file_become_the_right_settings() {
    let home = TempDir::new().unwrap();
    let folder = dunce::canonicalize(home.path()).unwrap();
    std::fs::create_dir(folder.join("conf")).unwrap();
    std::fs::write(folder.join("conf/first.js"), "").unwrap();
    let ini = "webmcp = false\nbrowser.initScript[] = first.js\nbrowser.contextOptions.viewport = 640x480\nsecrets.KEY = hunter2";
    std::fs::write(folder.join("conf/mcp.ini"), ini).unwrap();
    let set_up = async |line: &str| {
        let mut command = tokio::process::Command::new(env!("CARGO_BIN_EXE_porthole"));
        let output = command.current_dir(&folder).args(line.split(' ')).output().await.unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let script = format!("--init-script={}", folder.join("conf").join("first.js").display());
    for (line, wanted) in [
        ("--config x --config conf/mcp.ini", &[&*script, "--viewport-size=640x480", "webmcp=false", "KEY will be"][..]),
        ("--consent full --consent strict --isolated --isolated", &["--consent=strict"]),
        ("--browser firefox --browser webkit --mobile", &["--lane=webkit", "iPhone 17"]),
        ("--caps pdf --vision --caps storage", &["caps=vision,pdf,storage"]),
        ("--browser chrome-beta --executable-path conf/first.js", &["--lane=chromium", "--chromium-path="]),
        ("--mobile --device Nexus", &["disagree"]),
    ] {
        let said = set_up(&format!("config claude {line}")).await;
        assert!(wanted.iter().all(|part| said.contains(part)) && !said.contains("hunter2"), "{line}: {said}");
    }
    let said = set_up("--deny-origins a.test config claude --deny-origins=b.test").await;
    assert!(said.contains("--deny-origins=a.test,b.test"), "{said}");
}

/// Whether a value has only what its schema names, in the types that it names.
fn fits(value: &Value, schema: &Value) -> bool {
    match (value.as_object(), schema["properties"].as_object()) {
        (Some(fields), Some(known)) => {
            fields.iter().all(|(name, field)| known.get(name).is_some_and(|it| fits(field, it)))
        }
        _ => {
            let kinds = [
                ("string", value.is_string()),
                ("boolean", value.is_boolean()),
                ("integer", value.is_u64()),
                ("object", value.is_object()),
                ("null", value.is_null()),
            ];
            kinds.iter().any(|(kind, is)| *is && schema["type"].to_string().contains(kind))
        }
    }
}

#[tokio::test]
async fn every_surface_is_listed_without_a_driver_and_results_can_be_structured() {
    let settings = [("PACKS", "playwright"), ("DRIVER_DIR", "none"), ("STRUCTURED_RESULTS", "1")];
    let porthole = Porthole::start(Asking::Never, &settings).await;
    let tools = porthole.tools().await;
    assert!(tools.iter().any(|tool| tool["name"] == "browser_snapshot"));
    assert!(tools.iter().all(|tool| tool["outputSchema"]["additionalProperties"] == false));
    for name in ["bridge_info", "get_server_info", "get_text", "get_workflows"] {
        let reply = porthole.call(name, json!({})).await;
        let (content, tool) =
            (&reply.raw["structuredContent"], tools.iter().find(|tool| tool["name"] == name).unwrap());
        assert!(content["ok"] == reply.header["ok"] && fits(content, &tool["outputSchema"]), "{content}");
        assert_eq!(content["error"], reply.header["error"]);
    }
    let plain = Porthole::start(Asking::Never, &settings[..2]).await;
    assert!(plain.call("get_server_info", json!({})).await.raw["structuredContent"].is_null());
    let cdp = json!({ "enabled": false, "state": "disabled", "generation": 0, "bindHost": null, "port": null,
        "advertisedHost": null, "discoveryUrl": null, "activeConnections": 0 });
    assert_eq!(plain.call("bridge_info", json!({})).await.raw["structuredContent"]["cdp"], cdp);
}

#[tokio::test]
async fn a_clients_own_cdp_address_reaches_no_other_clients_pages() {
    let (site, home) = (Site::new().await, TempDir::new().unwrap());
    let settings = [
        ("ALLOW_ACTING", "1"),
        ("CDP", "on"),
        ("CDP_PER_CLIENT", "1"),
        ("AUTO_INSTALL", "off"),
        ("PROXY", "off"),
        ("STATE_DIR", home.path().to_str().unwrap()),
    ];
    let host = Host::new(porthole::config::Settings::from_pairs(&settings).unwrap());
    let visit = async |path: &str| {
        let client = Client::new(host.clone());
        let tools = Toolbox::new(client.clone());
        let url = json!({ "url": site.page(path, "Mine") });
        tools.call("navigate", url.as_object().unwrap().clone(), Caller::default()).await;
        let info: Value =
            serde_json::from_str(&tools.call("bridge_info", Default::default(), Caller::default()).await.text).unwrap();
        (client, url::Url::parse(&format!("{}/json/list", info["cdp"]["url"].as_str().unwrap())).unwrap())
    };
    let pages = async |url: &url::Url| {
        use tokio::io::AsyncReadExt;
        let (mut stream, mut text) = (tokio::net::TcpStream::connect(url.authority()).await?, String::new());
        stream
            .write_all(format!("GET {} HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n", url.path()).as_bytes())
            .await?;
        stream.read_to_string(&mut text).await.map(|_| text)
    };
    let ((first, of_first), (_second, of_second)) = tokio::join!(visit("/first"), visit("/second"));
    let listed = pages(&of_first).await.unwrap();
    assert!(listed.contains("/first") && !listed.contains("/second"), "{listed}");
    first.leave().await;
    drop(first);
    while pages(&of_first).await.is_ok_and(|text| text.contains("200 OK")) {}
    assert!(pages(&of_second).await.unwrap().contains("/second"));
    host.shutdown().await;
}
