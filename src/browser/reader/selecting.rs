//! What selectors and scripts' locators match on. A match says yes or no, so a loop could spell out any text that it
//! tests: all such text is masked first.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::reading::{Matches, SNAPSHOT_TIMEOUT};
use crate::browser::page::Page;
use crate::browser::page::documents::Document;
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::error::{Error, Result};

/// What a selector could test in one document.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Tested {
    /// Each a name and a value.
    attributes: Vec<(String, String)>,
    /// In the document's order.
    texts: Vec<String>,
}

/// A document's visible elements, with the wrappers that a snapshot leaves out.
#[derive(Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Mirror {
    /// The id of its frame in the document above, or 0.
    holder: u32,
    /// In the document's order: an id, the parent's id, a tag, a role and traits. Id 0 stands for the next text.
    nodes: Vec<(u32, u32, String, String, u8)>,
    texts: Vec<String>,
    /// An id, a name and a value, of those that locators ask for.
    attributes: Vec<(u32, String, String)>,
}

impl Page {
    /// Runs a `query` command that has a selector, in each document.
    pub(super) async fn select_by(&self, command: Value) -> Result<Matches> {
        let mut all = Matches::default();
        for document in self.documents() {
            let found = match self.select_in(&document, command.clone()).await {
                Err(_) if document.floor != 0 => continue,
                found => found?,
            };
            if let Some(cause) = found.invalid {
                return Err(Error::bad_params("The selector is not valid.").page_text(cause));
            }
            all.ids.extend(found.ids);
            all.total += found.total;
        }
        Ok(all)
    }

    /// A document is told only which of its own strings to mask, never what else the vault holds.
    async fn select_in(&self, document: &Document, mut command: Value) -> Result<Matches> {
        command["testIdAttributes"] = json!(self.remote.link.settings.test_id_attributes);
        let holds = |key: &str, marks: &[char]| command[key].as_str().is_some_and(|text| text.contains(marks));
        let is_by_text = command["testid"].is_string() || command["words"].is_string();
        if holds("css", &['=']) || holds("xpath", &['[', '(']) || is_by_text {
            command["op"] = "tested".into();
            let Tested { attributes, texts } = self.reader_in(document, command.clone(), PROMPT_ANSWER).await?;
            let vault = &self.remote.link.vault;
            let mut masked_texts = texts.clone();
            vault.redact_pieces(&mut masked_texts);
            let masked_values = attributes.iter().map(|(name, value)| vault.redact_attribute(name, value));
            let originals = attributes.iter().map(|(_, value)| value).chain(&texts);
            let pairs = masked_values.chain(masked_texts).zip(originals).enumerate();
            let masks = pairs.filter(|(_, (masked, original))| masked != *original);
            let masks: Map<_, _> = masks.map(|(place, (masked, _))| (place.to_string(), masked.into())).collect();
            command["masks"] = masks.into();
        }
        command["op"] = "query".into();
        self.reader_in(document, command, PROMPT_ANSWER).await
    }

    /// Hidden elements too, and without adding any to the snapshot. An XPath may start from elements of the mirror.
    pub(crate) async fn select_unpinned(
        &self,
        css: Option<&str>,
        xpath: Option<&str>,
        within: Option<&[u32]>,
    ) -> Result<Vec<u32>> {
        let mut command = json!({ "css": css, "xpath": xpath, "within": within, "onlyIds": true });
        command.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        Ok(self.select_by(command).await?.ids)
    }

    /// The main document first. Masked.
    pub(crate) async fn mirror(&self) -> Result<Vec<Mirror>> {
        let (vault, mut all) = (&self.remote.link.vault, Vec::new());
        let test_ids = &self.remote.link.settings.test_id_attributes;
        for document in self.documents() {
            let command = json!({ "op": "mirror", "holder": document.holder, "testIdAttributes": test_ids });
            let mut mirror: Mirror = match self.reader_in(&document, command, SNAPSHOT_TIMEOUT).await {
                Err(_) if document.floor != 0 => continue,
                mirror => mirror?,
            };
            vault.redact_pieces(&mut mirror.texts);
            mirror.attributes.iter_mut().for_each(|(_, name, value)| *value = vault.redact_attribute(name, value));
            all.push(mirror);
        }
        Ok(all)
    }

    /// Of an element of the mirror. Masked.
    pub(crate) async fn attribute(&self, id: u32, name: &str) -> Result<Option<String>> {
        let command = json!({ "op": "mirroredAttribute", "id": id, "name": name });
        let value: Option<String> = self.reader_in(&self.document_of(id), command, PROMPT_ANSWER).await?;
        Ok(value.map(|value| self.remote.link.vault.redact_attribute(name, &value)))
    }

    /// Makes later snapshots include these elements of the mirror.
    pub(crate) async fn pin_mirrored(&self, ids: &[u32]) -> Result<()> {
        for &id in ids {
            let command = json!({ "op": "pinMirrored", "id": id });
            self.reader_in::<()>(&self.document_of(id), command, PROMPT_ANSWER).await?;
        }
        Ok(())
    }
}
