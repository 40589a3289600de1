//! Pictures and copies of a page. Each is taken through a [`MaskedPage`], which keeps secrets out of it.

use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Page;
use super::documents::Document;
use crate::browser::wire::engine::Engine;
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::error::{Code, Error, Result};
use crate::policy::Vault;

const CAPTURE_TIMEOUT: Duration = Duration::from_secs(35);
const FONT_WAIT: Duration = Duration::from_millis(3200);
const FONT_POLL: Duration = Duration::from_millis(50);
/// Dots in place of the characters, since transparent text can still be copied out of a PDF.
const COVER: &str = "-webkit-text-security:disc!important;color:transparent!important;\
    -webkit-text-fill-color:transparent!important;text-shadow:none!important;background:#444!important;transition:none!important";
/// The driver applies a screenshot's style sheet in every frame, also those that the reader never enters.
const SECRET_FIELDS: &str = "input[type=password],input[autocomplete*=cc-number],input[autocomplete*=cc-csc],input[autocomplete*=one-time-code]";

pub(in crate::browser) fn secret_fields_style() -> String {
    format!("{SECRET_FIELDS}{{{COVER}}}")
}

/// In CSS pixels.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    /// `None` if they share less than a pixel.
    pub fn within(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let width = (self.x + self.width).min(other.x + other.width) - x;
        let height = (self.y + self.height).min(other.y + other.height) - y;
        (width >= 1.0 && height >= 1.0).then_some(Self { x, y, width, height })
    }
}

/// From the top left of the page.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Areas {
    pub screen: Rect,
    pub page: Rect,
    pub element: Option<Rect>,
}

/// In the driver's words; `None` leaves a feature as it is.
#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Media {
    pub media: Option<&'static str>,
    pub color_scheme: Option<&'static str>,
    pub reduced_motion: Option<&'static str>,
}

/// While it lives, the page's secret fields are covered and vaulted values in its text are masked.
pub struct MaskedPage {
    page: Page,
    pub covered: usize,
    is_restored: bool,
}

impl Page {
    pub async fn areas(&self, element: Option<u32>) -> Result<Areas> {
        self.reader(&json!({ "op": "area", "id": element }), PROMPT_ANSWER).await
    }

    pub async fn emulate_media(&self, media: &Media) -> Result<()> {
        if self.engine() == Engine::Firefox {
            self.require_chromium("Emulating a colour scheme, motion or media")?;
        }
        self.run("emulateMedia", json!(media)).await
    }

    pub async fn mask(&self, vault: &Vault) -> Result<MaskedPage> {
        let mut page = MaskedPage { page: self.clone(), covered: 0, is_restored: false };
        for document in self.documents() {
            let masked = self.secret_texts(&document, vault).await?;
            let command = json!({ "op": "mask", "masked": masked, "cover": COVER });
            page.covered += self.reader_in::<usize>(&document, command, CAPTURE_TIMEOUT).await?;
        }
        Ok(page)
    }

    /// Each of a document's texts that holds a secret, by its number, as it should be shown.
    pub(in crate::browser) async fn secret_texts(
        &self,
        document: &Document,
        vault: &Vault,
    ) -> Result<Vec<(usize, String)>> {
        let texts: Vec<String> = self.reader_in(document, json!({ "op": "maskableTexts" }), CAPTURE_TIMEOUT).await?;
        let redacted = texts.iter().map(|text| vault.redact(text)).enumerate();
        Ok(redacted.filter(|(index, text)| *text != texts[*index]).map(|(index, text)| (index, text.into())).collect())
    }

    /// The driver would wait for ever. By then a browser has drawn the text in another font.
    async fn wait_for_fonts(&self) -> Result<()> {
        let began = Instant::now();
        while began.elapsed() < FONT_WAIT && self.reader(&json!({ "op": "fontsAreLoading" }), PROMPT_ANSWER).await? {
            tokio::time::sleep(FONT_POLL).await;
        }
        Ok(())
    }

    async fn remove_masks(&self) {
        // A page that cannot answer has no masks left to remove.
        self.reader::<Value>(&json!({ "op": "unmask" }), PROMPT_ANSWER).await.ok();
    }
}

impl MaskedPage {
    /// A PNG of a part of the page; `screen` is what shows now.
    pub async fn screenshot(&self, part: Rect, screen: Rect) -> Result<Vec<u8>> {
        let on_screen =
            part.within(screen).is_some_and(|seen| part.width - seen.width < 1.0 && part.height - seen.height < 1.0);
        let clip = if on_screen { Rect { x: part.x - screen.x, y: part.y - screen.y, ..part } } else { part };
        let style = secret_fields_style();
        self.page.wait_for_fonts().await?;
        let params = json!({ "type": "png", "fullPage": !on_screen, "clip": clip, "scale": "css", "style": style });
        // A tab behind the person's draws no frame for a picture, unless it is being filmed.
        let is_behind = !self.page.remote.owns_profile() && self.page.engine() == Engine::Chromium;
        if is_behind {
            self.page.ask_devtools("Page.startScreencast", json!({ "maxWidth": 16, "maxHeight": 16 })).await.ok();
        }
        let picture = self.binary("screenshot", params, "binary").await;
        if is_behind {
            self.page.ask_devtools("Page.stopScreencast", json!({})).await.ok();
        }
        picture
    }

    pub async fn pdf(&self, landscape: bool, scale: f64) -> Result<Vec<u8>> {
        if self.page.engine() == Engine::Webkit {
            self.page.require_chromium("A PDF")?;
        }
        let params =
            json!({ "landscape": landscape, "scale": scale, "printBackground": true, "preferCSSPageSize": !landscape });
        self.binary("pdf", params, "pdf").await
    }

    pub async fn html(&self) -> Result<String> {
        self.page.reader(&json!({ "op": "markup" }), CAPTURE_TIMEOUT).await
    }

    pub async fn mhtml(&self) -> Result<String> {
        self.page.mhtml().await
    }

    async fn binary(&self, method: &str, params: Value, field: &str) -> Result<Vec<u8>> {
        let answer: Value = self.page.call(&self.page.remote, method, params, CAPTURE_TIMEOUT).await?;
        let bytes = answer[field].as_str().and_then(|encoded| BASE64_STANDARD.decode(encoded).ok());
        bytes.ok_or_else(|| Error::new(Code::UnsupportedContent, "The browser gave an empty capture."))
    }

    /// Restores the page before the next call can read it.
    pub async fn unmask(mut self) {
        self.page.remove_masks().await;
        self.is_restored = true;
    }
}

/// For a call that was cancelled or timed out.
impl Drop for MaskedPage {
    fn drop(&mut self) {
        if !self.is_restored {
            let page = self.page.clone();
            tokio::spawn(async move { page.remove_masks().await });
        }
    }
}
