//! Makes the driver's trace files into an archive for Playwright's viewer: one action for each step, and no secrets.
//!
//! It has no filmstrip, since pictures of the screen could not be masked.

use std::collections::HashMap;
use std::io::{self, Cursor, Write};

use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use crate::error::{Code, Error, Result};
use crate::policy::{MASK, Vault};
use crate::session::Session;

const OWN_LINE: &str = "porthole:";
const FIELD_VALUE: &str = "__playwright_value_";

/// The trace has a traced call before each step and one after it, which wait for 2n and 2n + 1 millionths of a second.
pub(crate) struct TracedStep {
    pub title: String,
    pub failure: Option<String>,
    /// What the page logged meanwhile may spell it key by key.
    pub types_secret: bool,
}

impl TracedStep {
    /// The wait, in milliseconds, by which a call is known for that end of that step.
    pub fn mark(step: usize, is_end: bool) -> f64 {
        (2 * step + usize::from(is_end)) as f64 / 1000.0
    }
}

/// Ends the session's trace, and packs it.
pub async fn finish(session: &Session, steps: &[TracedStep], vault: &Vault) -> Result<Vec<u8>> {
    session.gather_secrets().await;
    archive(&session.context.finish_trace().await?, steps, vault)
        .map_err(|why| Error::new(Code::UnsupportedContent, format!("The trace could not be packed: {why}.")))
}

/// `files` are the names in the archive, and where the driver has each.
fn archive(files: &[(String, String)], steps: &[TracedStep], vault: &Vault) -> io::Result<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    // The driver names resources that it did not get to write.
    let read = files.iter().filter_map(|(name, path)| Some((name, std::fs::read(path).ok()?)));
    // The network's log goes first, so that the vault has learnt its tokens.
    let mut read: Vec<_> = read.collect();
    read.sort_by_key(|(name, _)| (!name.ends_with(".network"), name.ends_with(".trace")));
    for (name, bytes) in read {
        let masked = if name.ends_with(".trace") || name.ends_with(".network") {
            let mut joiner = Joiner { steps, marks: HashMap::new(), running: None };
            let events = bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
            let lines = events.filter_map(|event| joiner.rewrite(event)).map(|mut event| {
                mask_named(&mut event, vault);
                vault.redact_json(&mut event);
                format!("{event}\n")
            });
            lines.collect::<String>().into_bytes()
        } else {
            let is_data = [".json", ".dat", ".txt", ".bin"].iter().any(|ending| name.ends_with(ending));
            match std::str::from_utf8(&bytes) {
                Ok(text) if is_data => vault.redact_traffic(text).into_bytes(),
                _ => vault.redact_bytes(&bytes),
            }
        };
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(&masked)?;
    }
    Ok(archive.finish()?.into_inner())
}

/// Joins the two calls around a step into one action.
struct Joiner<'a> {
    steps: &'a [TracedStep],
    /// Each call's step, and whether it is that step's end.
    marks: HashMap<String, (usize, bool)>,
    running: Option<usize>,
}

impl Joiner<'_> {
    /// `None` for an event that is left out.
    fn rewrite(&mut self, mut event: Value) -> Option<Value> {
        let mark_of = |id: &Value| self.marks.get(&id.to_string()).copied();
        let id_of = |step: usize| json!(format!("step@{step}"));
        match event["type"].as_str()? {
            "before" => {
                let mark = (event["params"]["waitTimeout"].as_f64()? * 1000.0).round() as usize;
                let (step, is_end) = (mark / 2, mark % 2 == 1);
                self.marks.insert(event["callId"].to_string(), (step, is_end));
                self.running = Some(step);
                let title = self.steps.get(step).filter(|_| !is_end)?.title.clone();
                // The viewer reads braces in a title as the place of a parameter.
                (event["title"], event["params"]) = (json!("{step}"), json!({ "step": title }));
                (event["callId"], event["method"]) = (id_of(step), json!("step"));
            }
            "after" => {
                let (step, _) = mark_of(&event["callId"]).filter(|(_, is_end)| *is_end)?;
                event["callId"] = id_of(step);
                if let Some(failure) = &self.steps.get(step)?.failure {
                    event["error"] = json!({ "name": "Error", "message": failure });
                }
            }
            // Later snapshots are written as changes to earlier ones, so the unused ones stay.
            "frame-snapshot" => {
                let snapshot = &mut event["snapshot"];
                if let Some((step, is_end)) = mark_of(&snapshot["callId"])
                    && snapshot["phase"] == if is_end { "after" } else { "before" }
                {
                    snapshot["callId"] = id_of(step);
                }
            }
            "console" if event["text"].as_str()?.starts_with(OWN_LINE) => return None,
            "console" => {
                event["args"] = json!([]);
                if self.running.and_then(|step| self.steps.get(step)).is_some_and(|step| step.types_secret) {
                    event["text"] = format!("{MASK} (logged while a secret was typed)").into();
                }
            }
            "context-options" => event["options"].as_object_mut()?.retain(|name, _| !is_private_option(name)),
            "log" | "input" => return None,
            _ => {}
        }
        Some(event)
    }
}

fn is_private_option(name: &str) -> bool {
    ["proxy", "storageState", "httpCredentials", "extraHTTPHeaders", "clientCertificates", "selectorEngines"]
        .contains(&name)
}

/// What is secret by its place, however short it is: cookies, headers, parameters and password fields.
fn mask_named(value: &mut Value, vault: &Vault) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| mask_named(item, vault)),
        Value::Object(fields) => {
            let attribute = |name: &str| fields.get(name).and_then(Value::as_str).unwrap_or_default().to_lowercase();
            let is_secret = attribute("type") == "password"
                || ["cc-number", "cc-csc", "one-time-code"].iter().any(|use_| attribute("autocomplete").contains(use_));
            for (key, field) in fields {
                match (key.as_str(), field) {
                    (FIELD_VALUE | "value", Value::String(text)) if is_secret && !text.is_empty() => {
                        *text = MASK.into()
                    }
                    (list @ ("cookies" | "headers" | "queryString" | "params"), Value::Array(pairs)) => {
                        for pair in pairs.iter_mut().filter(|pair| pair["value"].is_string()) {
                            let [name, text] = ["name", "value"].map(|part| pair[part].as_str().unwrap_or_default());
                            pair["value"] = Value::String(match list {
                                "cookies" => MASK.to_owned(),
                                "headers" => vault.redact_header(name, text),
                                _ => vault.redact_named(name, text),
                            });
                        }
                    }
                    ("text", Value::String(text)) => *text = vault.redact_traffic(text),
                    (_, field) => mask_named(field, vault),
                }
            }
        }
        _ => {}
    }
}
