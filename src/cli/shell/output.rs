//! What a command prints, and its exit code.

use std::io::IsTerminal;
use std::process::ExitCode;

use serde_json::{Map, Value, json};

use crate::cli::{USAGE_FAILURE, print};
use crate::error::{Code, Reason};
use crate::mcp::background::{Returned, Status};

/// A result's text, taken apart again.
pub(super) struct Parts<'a> {
    pub header: Map<String, Value>,
    pub origin: &'a str,
    pub body: &'a str,
    pub footer: &'a str,
}

impl<'a> Parts<'a> {
    pub fn of(returned: &'a Returned) -> Self {
        let text = returned.text.as_str();
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        let Some(header) = serde_json::from_str::<Map<_, _>>(first).ok().filter(|header| header.contains_key("ok"))
        else {
            // Playwright MCP's tools answer in their own format.
            let header = Map::from_iter([("ok".to_owned(), json!(!returned.is_error))]);
            return Self { header, origin: "", body: text, footer: "" };
        };
        let fenced = || {
            let (opening, inside) = rest.strip_prefix("<<<page_data ")?.split_once(">>>\n")?;
            let (nonce, origin) = opening.split_once(' ').unwrap_or((opening, ""));
            let (body, footer) = inside.rsplit_once(&format!("\n<<<end {nonce}>>>"))?;
            Some((origin, body, footer.trim_start()))
        };
        let (origin, body, footer) = fenced().unwrap_or(("", "", rest));
        Self { header, origin, body, footer }
    }

    /// The body as JSON, if after its notices it is that.
    fn data(&self) -> Option<Value> {
        let notices: usize = self.body.split_inclusive('\n').take_while(|it| it.starts_with("! ")).map(str::len).sum();
        serde_json::from_str(&self.body[notices..]).ok()
    }

    pub fn into_json(self) -> Map<String, Value> {
        let (data, mut object) = (self.data(), self.header);
        let texts = [("origin", self.origin), ("footer", self.footer)].into_iter().filter(|(_, text)| !text.is_empty());
        object.extend(texts.chain([("text", self.body)]).map(|(key, text)| (key.to_owned(), text.into())));
        object.extend(data.map(|data| ("data".to_owned(), data)));
        object
    }
}

#[derive(Clone, Copy)]
pub(super) struct Printer {
    pub json: bool,
}

impl Printer {
    pub fn result(self, returned: &Returned) -> ExitCode {
        if self.json {
            let mut object = Parts::of(returned).into_json();
            object.extend((!returned.images.is_empty()).then(|| ("images".to_owned(), json!(returned.images))));
            print(&Value::from(object).to_string());
        } else {
            let images: String = returned.images.iter().map(|path| format!("\nimage: {}", path.display())).collect();
            write_page_text(&format!("{}{images}\n", returned.text));
        }
        exit_code(returned)
    }

    /// For a command whose output is data for a pipe, which a refusal must not get into.
    pub fn refusal(self, returned: &Returned) -> ExitCode {
        if self.json {
            return self.result(returned);
        }
        eprintln!("{}", harmless(&returned.text));
        exit_code(returned)
    }

    pub fn status(self, status: Option<&Status>) {
        match status {
            Some(status) if self.json => print(&json!(status).to_string()),
            None if self.json => print(&json!({ "pid": null, "sessions": [] }).to_string()),
            None => eprintln!("No server is running."),
            Some(Status { pid, version, acting, sessions }) => {
                let mode = if *acting { "may act" } else { "is read-only" };
                eprintln!("The server (version {version}, process {pid}) {mode}.");
                for session in sessions {
                    let tabs: String = session.tabs.iter().map(|tab| format!("\t{} {}", tab.page, tab.url)).collect();
                    write_page_text(&format!("{}\tidle {} s{tabs}\n", session.name, session.idle_s));
                }
            }
        }
    }

    pub fn stopped(self, was_running: bool, what: &str) {
        print(&match was_running {
            _ if self.json => json!({ "ok": true, "stopped": was_running }).to_string(),
            true => format!("The {what} has ended."),
            false => format!("There was no {what} to end."),
        });
    }
}

fn exit_code(returned: &Returned) -> ExitCode {
    if !returned.is_error {
        return ExitCode::SUCCESS;
    }
    let error = Parts::of(returned).header.shift_remove("error").unwrap_or_default();
    let is_bad_usage = error["code"] == Code::BadParams.to_string() && error["reason"] != Reason::OutsideRoots.name();
    if is_bad_usage || error["reason"] == Reason::SetupFailed.name() { USAGE_FAILURE.into() } else { ExitCode::FAILURE }
}

/// A pipe gets the text as it is.
pub(super) fn write_page_text(text: &str) {
    let shown = std::io::stdout().is_terminal().then(|| harmless(text));
    crate::cli::write_out(shown.as_deref().unwrap_or(text));
}

/// A page's words must not steer the terminal.
pub(super) fn harmless(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ")
}
