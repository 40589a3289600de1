//! Shell commands, and the background server behind them.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};

use crate::support::*;

const SHOP: &str = r#"<title>Shop</title><main><h1>Basket</h1><p>Free shipping over $50.</p>
    <button onclick="this.after('Wrapped ')">Wrap</button> <input aria-label=Note>
    <button onclick="this.after('Noted ')">Add note</button> <a href=/help>Help</a>
    <form onsubmit="event.preventDefault(); this.after('Quote ready: ' + new URLSearchParams(new FormData(this)))">
    <label>City <input name=city></label> <label>Speed <select name=speed><option>Standard<option>Express</select></label>
    <label><input type=checkbox name=gift> Gift wrap</label> <button>Get quote</button></form>
    <table><tr><th>Item<th>Price<tr><td>Anvil, "large"<td>120<tr><td>=1+1<td>2</table></main>"#;

/// A user's folders. Their server ends with them.
struct Shell(TempDir);

struct Ran {
    code: i32,
    out: String,
    err: String,
}

impl Shell {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// A line as a person would type it.
    fn command(&self, line: &str) -> Command {
        let binary = Path::new(env!("CARGO_BIN_EXE_porthole"));
        let mut command = Command::new("sh");
        command.args(["-c", &format!("exec {line}")]).current_dir(self.0.path()).kill_on_drop(true);
        let usual = Porthole::command(self.0.path(), &[]);
        command.envs(usual.as_std().get_envs().map(|(name, value)| (name, value.unwrap())));
        let folders = [self.0.path(), binary.parent().unwrap()].map(Path::display);
        command.env("PATH", format!("{}:{}:{}", folders[0], folders[1], std::env::var("PATH").unwrap()));
        command
    }

    fn begin(&self, line: &str) -> Child {
        self.command(line).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    async fn run(&self, line: &str) -> Ran {
        Ran::of(self.begin(line)).await
    }

    async fn ok(&self, line: &str) -> Ran {
        self.run(line).await.exits(0)
    }

    async fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json")).await.out).unwrap()
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    async fn server(&self) -> Pid {
        Pid::from_raw(self.json("porthole sessions").await["pid"].as_i64().unwrap() as i32).unwrap()
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.command("porthole stop").into_std().output().ok();
    }
}

impl Ran {
    async fn of(child: Child) -> Self {
        let output = child.wait_with_output().await.unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    fn says(self, part: &str) -> Self {
        assert!(self.out.contains(part) || self.err.contains(part), "{part:?} is not in:\n{}{}", self.out, self.err);
        self
    }
}

#[tokio::test]
async fn every_command_of_the_skill_file_works() {
    let (shell, site) = (Shell::new(), Site::new().await);
    let skill = shell.ok("porthole skill").await.out;
    assert!(tokens(&skill) <= 900, "{} tokens", tokens(&skill));
    let installed = shell.ok("porthole skill --install claude-code --project").await.out;
    assert!(installed.ends_with(".claude/skills/porthole/SKILL.md\n"));
    assert_eq!(std::fs::read_to_string(installed.trim()).unwrap(), skill);
    shell.ok("porthole skill --install codex --project --deny-origins 'a.test;b.test'").await;
    assert!(shell.read(".agents/skills/porthole/SKILL.md").contains("start '--deny-origins=a.test;b.test'"));

    let block = skill.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    let mut seen = String::new();
    for line in block.replace("https://example.com", &site.page("/shop", SHOP)).lines() {
        seen += &shell.ok(line).await.out;
    }
    for part in ["Free shipping", "Wrapped", "Noted", "Leave at door", "city=Oslo&speed=Express&gift=on", "/help"] {
        assert!(seen.contains(part), "{part:?} is not in:\n{seen}");
    }
    assert_eq!(shell.read("rows.csv"), "Item,Price\n\"Anvil, \"\"large\"\"\",120\n'=1+1,2\n");
    assert!(std::fs::read(shell.path("page.png")).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(std::fs::read_dir(shell.path("downloads")).unwrap().count(), 0);
    assert_eq!(shell.json("porthole sessions").await["sessions"], json!([]));

    let long: String = (0..4000).map(|number| format!("<p>Paragraph {number} of the long read.")).collect();
    let controls =
        r#"<textarea aria-label=Body></textarea><button onclick="this.after(confirm('Sure?'))">Ask</button>"#;
    let url = site.page("/long", &format!("{controls}{long}"));
    shell.ok(&format!("porthole tabs open {url}")).await;
    let whole = shell.ok("porthole text --all").await.out;
    assert!(whole.matches("of the long read.").count() == 4000 && !whole.contains("<<<"));
    let first = shell.json("porthole text").await;
    let next = &first["next_start_index"];
    assert!(first["text"].as_str().unwrap().contains("Paragraph 0 ") && first["origin"] == site.origin);
    shell.ok(&format!("porthole call 'get_text(max_chars=99, start_index={next})'")).await.says("Paragraph");
    shell.ok("porthole type Body '- a = b'").await.says("- a = b");
    shell.run("porthole type Body --clear").await.exits(2).says("no flag --clear");
    std::fs::write(shell.path("call.json"), "\u{feff}{\"query\":\r\n\"Paragraph 3999\"}\r\n").unwrap();
    shell.ok("porthole call find_elements - < call.json").await.says("3999 of");
    shell.ok("porthole click Ask").await.says("confirm");
    shell.ok("porthole dialog dismiss").await.says("false");
    shell.run("porthole click e999").await.exits(1).says("NOT_FOUND");
    assert_eq!(shell.run("porthole table --csv").await.exits(1).says("NOT_FOUND").out, "");
    shell.run("porthole call get_txt").await.exits(2).says("The nearest is get_text");
    shell.run("porthole shot notes.txt").await.exits(2).says(".png");
    shell.run("porthole view --session ../x").await.exits(2).says("name");
    shell.ok("porthole completions bash").await.says("--clear-first").says("get_page_view");
}

#[tokio::test]
async fn one_server_keeps_sessions_apart_and_is_recovered() {
    let (shell, site) = (Shell::new(), Site::new().await);
    let firsts = futures::future::join_all((0..10).map(|_| shell.json("porthole start"))).await;
    assert!(firsts.iter().all(|first| first["pid"].is_u64() && first["pid"] == firsts[0]["pid"]), "{firsts:?}");
    let record: Value = serde_json::from_str(&shell.read("state/server/server.json")).unwrap();
    let socket = Path::new(record["address"].as_str().unwrap());
    assert_eq!(socket.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let url =
        site.page("/", "<script>document.write('Had: ' + document.cookie + '.'); document.cookie = 'n=1'</script>");
    for session in ["a", "b"] {
        shell.ok(&format!("porthole --session {session} open {url}")).await;
        shell.ok(&format!("env PORTHOLE_SESSION={session} porthole text")).await.says("Had: .");
    }
    shell.ok(&format!("porthole open {url} --session a")).await;
    shell.ok("porthole text --session a").await.says("Had: n=1.");
    shell.run("porthole view").await.exits(1).says("No page is open");
    shell.ok("porthole sessions").await.says("a\tidle").says(&format!("p1 {url}"));

    shell.run("porthole click e1 --session a").await.exits(1).says("READ_ONLY_MODE");
    shell.run("porthole click e1 --session a --allow-acting").await.exits(2).says("ALLOW_ACTING");
    shell.run("env PORTHOLE_DENY_ORIGINS=a.test porthole view").await.exits(2).says("DENY_ORIGINS");
    shell.ok("porthole view --session a --headless --budget-tokens 300 --mode links").await;

    kill_process(shell.server().await, Signal::KILL).unwrap();
    eventually("it has died", || std::os::unix::net::UnixStream::connect(socket).is_err()).await;
    shell.run("porthole view --session a").await.exits(1).says("was killed").says("sessions a, b");
    shell.run("porthole view --session b").await.says("was killed");
    assert_eq!(shell.run("porthole view --session b").await.err, "");

    // What a command of another version says.
    let (before, mut other) = (shell.server().await, tokio::net::UnixStream::connect(socket).await.unwrap());
    other.write_all(b"{\"version\":\"0.0.1\",\"request\":\"unheard_of\"}\n").await.unwrap();
    let mut answer = String::new();
    other.read_to_string(&mut answer).await.unwrap();
    assert_eq!(answer, "\"other_version\"\n");
    shell.ok("porthole start --idle-close-s 1").await.says("was replaced");
    eventually("the idle server ends", || !socket.exists()).await;
    shell.ok("porthole start").await.says("without a command");
    std::fs::write(shell.path("state/server/server.json"), "").unwrap();
    shell.ok("porthole start").await;
    let last = shell.server().await;
    assert!(last != before && test_kill_process(last).is_ok());
    shell.run("porthole close").await.exits(0).says("no session");
    shell.ok("porthole stop").await.says("has ended");
    assert!(!socket.exists() && shell.json("porthole sessions").await["pid"].is_null());

    // A folder too deep for a socket's path.
    let deep = format!("--state-dir {}", "deep/".repeat(25));
    shell.ok(&format!("porthole start {deep}")).await;
    shell.ok(&format!("porthole stop {deep}")).await.says("has ended");
    shell.run("porthole start --state-dir /dev/null/state").await.exits(2);
}

/// A request to the control page's API, as its script makes it.
async fn control(address: &str, request: &str, body: &str) -> String {
    let (host, key) = address.trim().trim_start_matches("http://").split_once("/#porthole-").unwrap();
    let mut stream = tokio::net::TcpStream::connect(host).await.unwrap();
    let headers =
        format!("Authorization: Bearer {key}\r\nContent-Type: application/json\r\nContent-Length: {}", body.len());
    stream.write_all(format!("{request} HTTP/1.0\r\n{headers}\r\n\r\n{body}").as_bytes()).await.unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).await.unwrap();
    response
}

#[tokio::test]
async fn only_the_control_page_answers_and_ctrl_c_cancels() {
    let (shell, site) = (Shell::new(), Site::new().await);
    let url =
        site.page("/", "<form method=post action=/orders><input name=n value=1><button>Place order</button></form>");
    shell.ok(&format!("porthole open {url} --allow-acting --confirm-tokens")).await;
    let waiting = async || {
        let mut click = shell.begin("porthole click 'Place order'");
        click.stdin.as_mut().unwrap().write_all(b"y\nAllow\n").await.unwrap();
        let notice = BufReader::new(click.stderr.as_mut().unwrap()).lines().next_line().await.unwrap().unwrap();
        (click, notice)
    };
    let (mut click, notice) = waiting().await;
    assert!(notice.contains("porthole control") && !notice.contains("#porthole-"), "{notice}");
    let file = notice.split("address in ").nth(1).unwrap().split(", which").next().unwrap();
    let address = std::fs::read_to_string(file).unwrap();
    assert!(!shell.read("state/server/log").contains(address.trim()));
    // It ends as on Ctrl-C, whose signal is ignored if these tests were started in the background.
    kill_process(Pid::from_raw(click.id().unwrap() as i32).unwrap(), Signal::TERM).unwrap();
    click.wait().await.unwrap();
    let audit = || shell.command("porthole audit --tool click").into_std().output().unwrap().stdout;
    eventually("the call is cancelled", || String::from_utf8(audit()).unwrap().contains("CONFLICT")).await;
    assert!(control(&address, "POST /api/questions/1", r#"{"agreed":true}"#).await.contains("410 Gone"));

    // An MCP client on the socket is not asked either, whatever it declares.
    let client = Porthole::spawn(shell.command("porthole connect"), TempDir::new().unwrap(), Asking::Elicitation).await;
    client.decide("Allow");
    let decline =
        async { while !control(&address, "POST /api/questions/2", r#"{"agreed":false}"#).await.contains("204 No") {} };
    let decline = tokio::time::timeout(std::time::Duration::from_secs(60), decline);
    let (declined, _) = tokio::join!(client.call("click", json!({ "location": { "name": "Place order" } })), decline);
    declined.refused("CONFIRMATION_REQUIRED");
    assert!(client.take_prompts().is_empty() && site.writes().is_empty());

    let (click, _) = waiting().await;
    control(&address, "POST /api/questions/3", r#"{"agreed":true}"#).await;
    Ran::of(click).await.exits(0);
    assert_eq!(site.writes(), ["POST /orders n=1"]);
    shell.ok("porthole audit").await.says("control_page");
}

#[tokio::test]
async fn a_start_that_a_sandbox_stops_says_so() {
    let shell = Shell::new();
    std::fs::write(shell.path("state"), "in the way of the state folder").unwrap();
    for (variable, is_blamed) in [("CODEX_SANDBOX_NETWORK_DISABLED", true), ("OTHER", false)] {
        let Ran { err, .. } = shell.run(&format!("env {variable}=1 porthole start")).await.exits(2);
        assert!(err.contains("Cannot create a folder") && err.contains("outside the sandbox") == is_blamed, "{err}");
    }
}
