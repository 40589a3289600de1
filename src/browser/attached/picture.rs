//! A picture of the person's visible tab, for which nothing in the tab is scrolled or changed.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::browser::page::Page;
use crate::browser::page::capture::Rect;
use crate::browser::wire::engine::Engine;
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::error::{Code, Error, Reason, Result};
use crate::policy::Vault;

const TRIES: usize = 3;

#[derive(Debug, PartialEq, Deserialize)]
pub(crate) struct SecretPlaces {
    /// From the top left of the page.
    pub screen: Rect,
    /// From the top left of the screen.
    pub boxes: Vec<Rect>,
}

impl Page {
    /// The viewport as a PNG that still shows its secrets, and where they are. `None` for a tab that is not showing.
    pub(crate) async fn picture_as_it_stands(&self, vault: &Vault) -> Result<Option<(Vec<u8>, SecretPlaces)>> {
        for _ in 0..TRIES {
            let Some(before) = self.secret_places(vault).await? else { return Ok(None) };
            let png = self.bare_screenshot().await?;
            if self.secret_places(vault).await?.as_ref() == Some(&before) {
                return Ok(Some((png, before)));
            }
        }
        let message = "The tab keeps moving, so its secrets cannot be covered in a picture.";
        Err(Error::new(Code::Conflict, message).because(Reason::Restless).retryable().hint("get_page_view()"))
    }

    async fn secret_places(&self, vault: &Vault) -> Result<Option<SecretPlaces>> {
        let main = self.main();
        let masked = self.secret_texts(&main, vault).await?;
        self.reader_in(&main, json!({ "op": "secretPlaces", "masked": masked }), PROMPT_ANSWER).await
    }

    async fn bare_screenshot(&self) -> Result<Vec<u8>> {
        let encoded = if self.engine() == Engine::Chromium {
            // The driver would name a clip, for which Chromium emulates another screen for a moment.
            self.ask_devtools("Page.captureScreenshot", json!({})).await?["result"]["data"].take()
        } else {
            let params = json!({ "type": "png", "caret": "initial" });
            self.call::<Value>(&self.remote, "screenshot", params, PROMPT_ANSWER).await?["binary"].take()
        };
        let bytes = encoded.as_str().and_then(|encoded| BASE64_STANDARD.decode(encoded).ok());
        bytes.ok_or_else(|| Error::new(Code::UnsupportedContent, "The browser gave an empty capture."))
    }
}
