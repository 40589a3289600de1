//! The scripts that we put into pages, and the console lines by which they report.

use std::sync::LazyLock;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::mode::ConnectionMode;
use super::remote::Link;

pub(in crate::browser) const ENGINE_NAME: &str = "porthole";
/// The console line by which the engine says that a long command has begun, so that its silence is no hang.
pub(in crate::browser) const READING_MARK: &str = "porthole:reading";
/// Follows that mark. It reaches the engine in a command, which no page can see, so no page can forge the line.
pub(in crate::browser) static READING_NONCE: LazyLock<String> =
    LazyLock::new(|| format!("{:016x}", rand::random::<u64>()));
/// The console line of `driver-js/src/isolated/presence.ts`.
pub(in crate::browser) const INPUT_MARK: &str = "porthole:input";
/// Opens the console lines of `driver-js/src/page/hooks/secrets.ts`.
pub(in crate::browser) const SECRETS_MARK: &str = "porthole:keeps ";
/// Opens the console line by which the hooks say that the browser refused to open a window.
pub(in crate::browser) const BLOCKED_POPUP_MARK: &str = "porthole:blocked-popup ";
/// In an init script, it has the relay to a person's Firefox run that script in an isolated world, and at once.
pub(in crate::browser) const ISOLATED_MARK: &str = "/* porthole:isolated */";
/// Opens the console lines of `driver-js/src/page/hooks/thrown.ts`.
pub(in crate::browser) const THROWN_MARK: &str = "porthole:thrown ";
/// Opens the console lines of `driver-js/src/page/hooks/messages.ts`.
pub(in crate::browser) const MESSAGES_MARK: &str = "porthole:messages ";
/// Opens the init script that the amended driver also runs in workers, and by which it knows that writes are held.
pub(in crate::browser) const WORKERS_MARK: &str = "/* porthole:workers */";
/// Passes the verdict on a held message to the hooks of a frame or a worker.
pub(in crate::browser) const TELL_VERDICT: &str =
    r#"(detail) => dispatchEvent(new CustomEvent("porthole:verdict", { detail }))"#;
/// Stands in the hooks for whether, and how surely, messages are held.
pub(in crate::browser) const HOLDING_MARK: &str = "porthole:holding";
const WORKER_HOOKS: &str = include_str!("../../../driver-js/dist/worker.js");
const READER: &str = include_str!("../../../driver-js/dist/reader.js");
const HOOKS: &str = include_str!("../../../driver-js/dist/hooks.js");

/// Makes a selector engine of a function that loads the reader.
const ENGINE: &str = r#"(readingMark, tellVerdict, load) => {
  // A document has one reader, whether a command comes as a selector or by `driver-js/bridge/shortcut.ts`.
  const key = Symbol.for("porthole.reader");
  // The driver calls getAttribute on what a selector finds. A real attribute would cost a copy into the DOM, and
  // another pass when the driver previews the element for its log.
  const carry = (answer) =>
    Object.defineProperty(Document.prototype.createElement.call(document, "i"), "getAttribute", { value: () => answer });
  const query = (root, command) => {
    if (command === "stop") window.stop();
    if (command.startsWith("verdict-")) return carry(String(tellVerdict(command.slice(8))));
    if (command === "stop" || command === "ping") return carry("null");
    const isLong = command.startsWith("long-");
    if (isLong) console.debug(readingMark + command.slice(5, 21));
    const reader = (globalThis[key] ??= load());
    const answer = reader.run(decodeURIComponent(isLong ? command.slice(22) : command), root);
    return typeof answer === "string" ? carry(answer) : answer;
  };
  return { query, queryAll: (root, command) => [query(root, command)] };
}"#;

pub(in crate::browser) fn selector_engine() -> Value {
    let source = format!("({ENGINE})({READING_MARK:?}, {TELL_VERDICT}, () => {{\n{READER}\nreturn porthole;\n}})");
    json!({ "name": ENGINE_NAME, "source": source, "contentScript": true })
}

/// The script that runs in the page's own world before any of the page's.
pub(in crate::browser) fn hooks(link: &Link) -> String {
    HOOKS.replace(HOLDING_MARK, holding(link))
}

/// Does nothing outside a worker.
pub(in crate::browser) fn worker_hooks(link: &Link) -> String {
    format!("{WORKERS_MARK}{}", WORKER_HOOKS.replace(HOLDING_MARK, holding(link)))
}

/// A page of the person's outlives us, and must then stop waiting for verdicts.
fn holding(link: &Link) -> &'static str {
    match link.mode {
        _ if !link.settings.allow_acting => "never",
        ConnectionMode::Attached => "while-heard",
        _ => "always",
    }
}

/// Selects the element that a command answers with.
pub(in crate::browser) fn selector(command: &Value) -> String {
    format!("{ENGINE_NAME}={}", utf8_percent_encode(&command.to_string(), NON_ALPHANUMERIC))
}
