//! Small programs that use each item in the table of `src/lib.rs`, as another crate would.

use std::sync::Arc;

use porthole::config::Settings;
use porthole::control::ControlPage;
use porthole::error::{Code, Error};
use porthole::mcp::{self, Handler, HttpOptions};
use porthole::session::{Client, Host};
use porthole::tools::{Answer, Caller, Outcome, Toolbox};
use rmcp::ServiceExt;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::support::*;

fn new_host(more: &[(&str, &str)]) -> (Arc<Host>, TempDir) {
    let home = TempDir::new().unwrap();
    let own = [("STATE_DIR", home.path().to_str().unwrap()), ("AUTO_INSTALL", "off"), ("PROXY", "off")];
    (Host::new(Settings::from_pairs(&[&own, more].concat()).unwrap()), home)
}

async fn get(address: &str, path: &str) -> std::io::Result<String> {
    let (mut stream, mut answer) = (TcpStream::connect(address).await?, String::new());
    stream.write_all(format!("GET {path} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n").as_bytes()).await?;
    stream.read_to_string(&mut answer).await.map(|_| answer)
}

/// The binary is a program of one line, `cli::main()`.
#[tokio::test]
async fn the_command_runs() {
    let _: fn() -> std::process::ExitCode = porthole::cli::main;
    let home = TempDir::new().unwrap();
    assert!(Porthole::command(home.path(), &[]).arg("--version").output().await.unwrap().status.success());
}

#[test]
fn bad_settings_are_an_error_with_a_code() {
    let error: Error = Settings::from_pairs(&[("CONSENT", "loose")]).unwrap_err();
    assert_eq!(error.code, Code::BadParams);
    assert!(error.message.contains("loose"), "{error}");
}

#[tokio::test]
async fn a_toolbox_calls_tools_and_its_caller_answers_the_gate() {
    let ((host, _home), site) = (new_host(&[("ALLOW_ACTING", "1")]), Site::new().await);
    let client = Client::new(host.clone());
    let tools = Toolbox::new(client.clone());
    let call = async |tool: &str, arguments: Value, caller: Caller| -> Outcome {
        tools.call(tool, arguments.as_object().unwrap().clone(), caller).await
    };
    let url = site.page("/", "<form method=post action=/note><input name=n value=1><button>Delete</button></form>");
    assert!(!call("navigate", json!({ "url": url }), Caller::default()).await.is_error);
    let delete = json!({ "location": { "role": "button", "name": "Delete" } });
    let refused = call("click", delete.clone(), Caller::default()).await;
    assert!(refused.is_error && site.writes().is_empty(), "{}", refused.text);

    let (questions, mut asked) = tokio::sync::mpsc::channel(1);
    let clicking = call("click", delete, Caller { questions: Some(questions), ..Caller::default() });
    let answering = async { asked.recv().await.unwrap().answer.send(Answer::new(true, false)).unwrap() };
    let (clicked, ()) = tokio::join!(clicking, answering);
    assert_eq!(site.writes(), ["POST /note n=1"], "{}", clicked.text);
    client.leave().await;
    host.shutdown().await;
}

#[tokio::test]
async fn a_handler_serves_any_transport() {
    let ((host, _home), (ours, theirs)) = (new_host(&[]), tokio::io::duplex(1 << 16));
    let (server, client) = tokio::join!(Handler::new(host).serve(ours), ().serve(theirs));
    let (_server, client) = (server.unwrap(), client.unwrap());
    assert!(client.list_all_tools().await.unwrap().iter().any(|tool| tool.name == "navigate"));
}

#[tokio::test]
async fn http_is_served_on_the_given_address() {
    let (host, _home) = new_host(&[("DRIVER_DIR", "none"), ("HTTP_TOKEN", "a-token-of-this-test-0123456789")]);
    let address = TcpListener::bind("127.0.0.1:0").await.unwrap().local_addr().unwrap();
    let asking = async {
        loop {
            match get(&address.to_string(), "/mcp").await {
                Ok(answer) => break answer,
                Err(_) => tokio::time::sleep(std::time::Duration::from_millis(20)).await,
            }
        }
    };
    tokio::select! {
        ended = mcp::serve_http(host, HttpOptions { address, hosts: vec![], origins: vec![] }) => panic!("{ended:?}"),
        answer = asking => assert!(answer.starts_with("HTTP/1.1 401"), "{answer}"),
    }
}

/// It needs a process's own input, so this test starts itself as the server.
#[tokio::test]
async fn stdio_is_served_until_the_client_goes() {
    const AS_SERVER: &str = "PUBLIC_API_TEST_SERVES";
    if std::env::var_os(AS_SERVER).is_some() {
        let (host, _home) = new_host(&[("DRIVER_DIR", "none")]);
        return mcp::serve_stdio(host).await;
    }
    let mut command = tokio::process::Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "public_api::stdio_is_served_until_the_client_goes"]).env(AS_SERVER, "1");
    let piped = std::process::Stdio::piped;
    let mut server = command.stdin(piped()).stdout(piped()).kill_on_drop(true).spawn().unwrap();
    let client = json!({ "name": "test", "version": "1" });
    let params = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
    server.stdin.as_mut().unwrap().write_all(format!("{request}\n").as_bytes()).await.unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    while !lines.next_line().await.unwrap().expect("an answer").contains("serverInfo") {}
    assert!(server.wait().await.unwrap().success());
}

#[tokio::test]
async fn the_control_page_is_served_until_it_is_dropped() {
    let (host, _home) = new_host(&[]);
    let page = ControlPage::start(&host).await.unwrap();
    let (address, file) = (url::Url::parse(&page.address).unwrap(), page.file.clone());
    assert!(get(address.authority(), "/").await.unwrap().starts_with("HTTP/1.1 200") && file.exists());
    drop(page);
    assert!(!file.exists());
}
