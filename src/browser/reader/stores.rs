//! Reads an origin's local storage and IndexedDB whole, and adds to them.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::browser::page::Page;
use crate::browser::wire::failure::timed_out;
use crate::browser::wire::injected;
use crate::browser::wire::remote::{PROMPT_ANSWER, Remote};
use crate::browser::wire::storage::OriginStorage;
use crate::error::{Code, Error, Result};

const RESTORER: &str = include_str!("../../../driver-js/dist/restore.js");
/// A page that hangs or shows a dialog must not keep the others from being saved.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(25);

#[derive(Deserialize)]
struct Stores {
    digest: String,
    /// Left out if the digest is the one that was known.
    storage: Option<OriginStorage>,
}

impl Page {
    /// The storage of a frame's origin, with its digest. `None` if that is `known`.
    pub(in crate::browser) async fn stores_of(
        &self,
        frame: &Remote,
        known: Option<&str>,
    ) -> Result<Option<(String, OriginStorage)>> {
        let began = Instant::now();
        let mut command = json!({ "op": "readStores", "known": known, "start": true });
        while began.elapsed() < PROMPT_ANSWER {
            let answer = self.answer_at(frame, &injected::selector(&command), ANSWER_TIMEOUT).await?;
            if let Some(Stores { digest, storage }) = answer {
                return Ok(storage.map(|storage| (digest, storage)));
            }
            command["start"] = false.into();
            tokio::time::sleep(POLL).await;
        }
        Err(timed_out("The page's storage was not read", PROMPT_ANSWER))
    }

    pub(crate) async fn database_names(&self) -> Result<Vec<String>> {
        let databases = self.stores_of(&self.main_frame, None).await?.and_then(|(_, storage)| storage.indexed_db);
        let databases = databases.iter().filter_map(Value::as_array).flatten();
        Ok(databases.filter_map(|database| Some(database["name"].as_str()?.to_owned())).collect())
    }

    /// For a page with no script of a site's in it. A `trial` finds out whether all would fit, and changes nothing.
    pub(in crate::browser) async fn add_to_stores(&self, storage: &OriginStorage, trial: bool) -> Result<()> {
        let params = json!({
            "expression": format!("(json) => {{{RESTORER}\nreturn porthole.restore(JSON.parse(json), {trial});}}"),
            "isFunction": true,
            "arg": { "value": { "s": json!(storage).to_string() }, "handles": [] },
        });
        let answer: Value = self.call(&self.main_frame, "evaluateExpression", params, 2 * PROMPT_ANSWER).await?;
        let Some(problem) = answer["value"]["s"].as_str() else { return Ok(()) };
        let refusal = Error::new(Code::ValidationFailed, "The browser refused a part of the login's storage.");
        Err(refusal.page_text(format!("{}: {problem}", storage.origin)))
    }
}
