//! The manual stays short, and what it shows works.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use axum::Router;
use axum::extract::Form;
use axum::response::Html;
use axum::routing::post;
use regex::Regex;

use crate::support::*;

const MAX_WORDS: usize = 14_000;
const GENERATED: [&str; 2] = ["docs/settings.md", "docs/tools.md"];
const OTHER_PROGRAMS: [&str; 8] = ["cargo ", "docker ", "jq ", "npm ", "npx ", "pipx ", "uvx ", "scripts/"];
/// What would wait for a person, serve for good or download has only its arguments checked.
const PRELUDE: &str = r#"set -euo pipefail
porthole() { case ${1-} in control|doctor|install|login|serve) "$BINARY" "$@" --help;; *) "$BINARY" "$@";; esac; }
trap '"$BINARY" stop >/dev/null 2>&1 || true' EXIT
"#;
const FORM: &str = "<form method=post action=/people><label>Name <input name=name></label>
    <label>City <input name=city></label><button>Save</button></form>";

fn with_text(paths: impl IntoIterator<Item = PathBuf>) -> Vec<(PathBuf, String)> {
    paths.into_iter().map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn manual() -> Vec<(PathBuf, String)> {
    let is_written = |path: &PathBuf| {
        path.extension().is_some_and(|it| it == "md") && !GENERATED.iter().any(|it| path.ends_with(it))
    };
    let docs = std::fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()).filter(is_written);
    with_text(docs.chain(["README.md".into()]))
}

/// Each match's first group.
fn all<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found.get(1).unwrap().as_str()).collect()
}

#[test]
fn it_is_short() {
    let words: usize = manual().iter().map(|(_, text)| text.split_whitespace().count()).sum();
    assert!(words <= MAX_WORDS, "the manual has {words} words: move a fine rule beside the code that holds it");
}

#[test]
fn its_links_lead_somewhere() {
    let beside_the_code = ["driver-js", "scripts/content", "scripts/real_apps", "tests"];
    let others = GENERATED.into_iter().chain(["ARCHITECTURE.md", "CHANGELOG.md"]).map(PathBuf::from);
    let others = others.chain(beside_the_code.map(|folder| Path::new(folder).join("README.md")));
    for (page, text) in manual().into_iter().chain(with_text(others)) {
        for link in all(r"[^!]\[[^\]\n]+\]\(([^):\s]+)\)", &text) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let target = std::fs::read_to_string(target).unwrap_or_else(|_| panic!("{page:?} links to {link}"));
            let slug = |heading: &str| {
                heading
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
            };
            let is_there = anchor.is_empty() || all(r"(?m)^#+ (.*)", &target).into_iter().any(|it| slug(it) == anchor);
            assert!(is_there, "{page:?} links to {link}");
        }
    }
}

#[tokio::test]
async fn its_calls_and_flags_exist() {
    use porthole::session::{Client, Host};
    let settings = porthole::config::Settings::from_pairs(&[("ALLOW_ACTING", "1"), ("ALL_PACKS", "1")]).unwrap();
    let tools = porthole::tools::Toolbox::new(Client::new(Host::new(settings)));
    let mut help = "--enable-features --remote-debugging-port ".to_owned();
    for command in ["", "audit", "replay", "serve", "skill", "table", "text", "export", "read"] {
        let mut asking = std::process::Command::new(env!("CARGO_BIN_EXE_porthole"));
        help +=
            &String::from_utf8(asking.args(command.split_whitespace()).arg("--help").output().unwrap().stdout).unwrap();
    }
    let (known, argument) = (all(r"(--[a-z-]+)", &help), Regex::new(r"(^|, )(\w+)=").unwrap());
    for (page, text) in manual() {
        for call in all(r"(?m)(?:^|`)([a-z_]+\((?:\w+=[^`\n]*)?\))(?:$|`)", &text) {
            let (tool, arguments) = call[..call.len() - 1].split_once('(').unwrap();
            let arguments = format!("{{{}}}", argument.replace_all(arguments, "$1\"$2\":"));
            let arguments = serde_json::from_str(&arguments).unwrap_or_else(|why| panic!("{page:?}: {call}: {why}"));
            tools.check(tool, arguments).unwrap_or_else(|error| panic!("{page:?}: {call}: {error}"));
        }
        // Those pages also name other programs' flags.
        if !["playwright-mcp.md", "performance.md"].iter().any(|name| page.ends_with(name)) {
            all(r"`(--[a-z-]+)", &text).iter().for_each(|flag| assert!(known.contains(flag), "{page:?}: {flag}"));
        }
    }
}

/// A page's `sh` blocks run as one script. A block with a `title` is a file that the scripts find.
#[tokio::test]
async fn its_commands_run() {
    let add = async |Form(fields): Form<Vec<(String, String)>>| Html(format!("Added {}", fields[0].1));
    let site = Site::with_routes(Router::new().route("/people", post(add))).await;
    let shop = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/shop.html");
    site.page("/", &std::fs::read_to_string(&shop).unwrap());
    site.page("/people/new", FORM);
    let on_loopback = |text: &str| {
        let text = text.replace("https://shop.example", &site.origin).replace("http://localhost:3000", &site.origin);
        text.replace("fixtures/shop.html", shop.to_str().unwrap())
    };
    let (home, file) = (tempfile::tempdir().unwrap(), Regex::new("(?s)```\\w+ title=\"([^\"]+)\"\n(.*?)```").unwrap());
    let pages = manual();
    for found in pages.iter().flat_map(|(_, text)| file.captures_iter(text)) {
        std::fs::write(home.path().join(&found[1]), on_loopback(&found[2])).unwrap();
    }
    for (page, text) in &pages {
        let blocks = on_loopback(&all("(?s)```sh\n(.*?)```", text).concat()).replace("\\\n", "");
        let own = blocks.lines().filter(|line| !OTHER_PROGRAMS.iter().any(|name| line.starts_with(name)));
        let usual = Porthole::command(home.path(), &[("UPDATE_CHECK", "off")]);
        let mut bash = tokio::process::Command::new("bash");
        bash.args(["-xc", &format!("{PRELUDE}{}", own.collect::<Vec<_>>().join("\n"))]).current_dir(home.path());
        bash.envs(usual.as_std().get_envs().map(|(name, value)| (name, value.unwrap())));
        let ran = bash.env("BINARY", env!("CARGO_BIN_EXE_porthole")).stdin(Stdio::null()).output().await.unwrap();
        let [out, err] = [&ran.stdout, &ran.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(ran.status.success(), "{page:?}\n{out}\n{err}");
    }
    let mut added: Vec<_> = site.writes().iter().map(|write| write.replace("POST /people name=", "")).collect();
    added.sort();
    let in_oslo = ["Eve&city=Oslo", "Fay&city=Oslo", "Gus&city=Oslo"];
    assert_eq!(added, [["Bo+Li&city=Oslo", "Cy+Ode&city=Bergen", "Di+Rao&city=Pune"], in_oslo].concat());
}
