//! Calls and what the model sees of them, written down to be compared with a snapshot.

use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::{Asking, Porthole, Reply, Site};

/// What differs from run to run, and what stands in its place.
const MASKS: [(&str, &str); 6] = [
    (r"(<<<(?:page_data|end)) \d{8}", "$1 [nonce]"),
    (r"127\.0\.0\.1:\d+", "127.0.0.1:[port]"),
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:[\d.]+(?:Z|\+00:00)", "[time]"),
    (r#"("waited_ms"):\d+"#, "$1:[ms]"),
    // Whether it is there depends on which Chromium the machine has.
    (r#","note":"Playwright's Chromium is not installed[^"]*""#, ""),
    (r"\bat=\d{13}", "at=[time]"),
];

/// A server and a site. Each call is noted with its prompts, its result and the writes that the site got.
pub struct Transcript {
    porthole: Porthole,
    pub site: Site,
    text: String,
    writes_noted: usize,
}

impl Transcript {
    /// Always on Chromium: other browsers lay pages out and word their errors differently.
    pub async fn start(site: Site, asking: Asking, settings: &[(&str, &str)]) -> Self {
        let porthole = Porthole::start(asking, &[settings, &[("LANE", "chromium")]].concat()).await;
        porthole.decide("Allow");
        Self { porthole, site, text: String::new(), writes_noted: 0 }
    }

    /// Begins a part of the transcript, on a page of its own.
    pub async fn open(&mut self, name: &str, html: &str) {
        writeln!(self.text, "=== {name}\n").unwrap();
        let url = self.site.page(&format!("/{}", name.replace(' ', "-")), html);
        self.porthole.call("navigate", json!({ "url": url })).await.ok();
    }

    /// The person picks this choice at every later prompt.
    pub fn decide(&mut self, choice: &str) {
        writeln!(self.text, "(the person answers {choice:?} from here on)\n").unwrap();
        self.porthole.decide(choice);
    }

    pub async fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        writeln!(self.text, "> {tool} {arguments}").unwrap();
        let reply = self.porthole.call(tool, arguments).await;
        assert_eq!(reply.raw["isError"] == true, reply.header["ok"] == false, "{}", reply.text);
        for prompt in self.porthole.take_prompts() {
            let message = prompt["message"].as_str().unwrap().lines();
            message.for_each(|line| writeln!(self.text, "{}", format!("? {line}").trim_end()).unwrap());
            writeln!(self.text, "? {}", prompt["requestedSchema"]).unwrap();
        }
        writeln!(self.text, "{}", reply.text).unwrap();
        for write in &self.site.writes()[self.writes_noted..] {
            writeln!(self.text, "(the site got {write})").unwrap();
            self.writes_noted += 1;
        }
        self.text.push('\n');
        reply
    }

    /// Notes the whole tool list, with a line for each argument so that a change shows alone.
    pub async fn list_tools(&mut self) {
        for mut tool in self.porthole.tools().await {
            let arguments = tool["inputSchema"].as_object_mut().unwrap().shift_remove("properties");
            writeln!(self.text, "{tool}").unwrap();
            for (name, schema) in arguments.iter().filter_map(Value::as_object).flatten() {
                writeln!(self.text, "    {name}: {schema}").unwrap();
            }
        }
    }

    /// Compares all of it with `tests/snapshots/{name}.snap`. `INSTA_UPDATE=always` rewrites that file.
    #[track_caller]
    pub fn check(self, name: &str) {
        static PATTERNS: LazyLock<[(Regex, &str); MASKS.len()]> =
            LazyLock::new(|| MASKS.map(|(pattern, mask)| (Regex::new(pattern).unwrap(), mask)));
        let home = self.porthole.home.path().canonicalize().unwrap();
        let text = self.text.replace(home.to_str().unwrap(), "[home]");
        let text = PATTERNS.iter().fold(text, |text, (pattern, mask)| pattern.replace_all(&text, *mask).into_owned());
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path("../snapshots");
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(name, text));
    }
}
