//! Makes a result of upstream's: its files moved out, and its secrets masked.

use std::borrow::Borrow;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::Value;

use super::forward::Forward;
use crate::browser::{Block, UpstreamResult};
use crate::config::Images;
use crate::pipeline::{Image, foreign_error};
use crate::tools::media::images::within_limits;
use crate::tools::prelude::*;

impl<C: Borrow<Call>> Forward<C> {
    pub async fn reply(&self, result: UpstreamResult) -> Result<Reply> {
        let call = self.any_call();
        let mut fields = Vec::new();
        if let Some((session, tab)) = result.page.as_ref().and_then(|page| self.tab_of(page)) {
            call.client().make_current(&session);
            session.make_current(&tab);
            // Reading the page vaults what its secret fields hold; upstream's snapshots show them.
            let reading = session.read(&tab).await.ok().or_else(|| tab.latest_reading());
            fields = reading.map(|reading| reading.snapshot.secrets.clone()).unwrap_or_default();
            session.gather_secrets().await;
        }
        let (mut texts, mut reply) = (Vec::new(), Reply::verbatim());
        for block in result.content {
            match block {
                Block::Text { text } => texts.push(text),
                Block::Image { data, mime_type } if call.settings().images == Images::Inline => {
                    reply.images.extend(BASE64_STANDARD.decode(data).ok().and_then(|bytes| image(bytes, &mime_type)));
                }
                Block::Image { .. } => {}
            }
        }
        let text = self.publish(texts.join("\n"), &fields).await?;
        let text = self.mask(&text, &fields);
        if result.is_error { Err(foreign_error(text)) } else { Ok(reply.line(text)) }
    }

    /// The vault leaves out values as short as a card's code, so those are masked where a snapshot gives a value.
    pub fn mask(&self, text: &str, fields: &[String]) -> String {
        let vault = self.any_call().vault();
        vault.offer_urls(text);
        let is_traffic = self.any_call().name().contains("network_request");
        let line = |line: &str| {
            let endings =
                fields.iter().flat_map(|value| [format!(": {value}"), format!(": {}", Value::from(&**value))]);
            let is_field = ["textbox", "spinbutton", "- text:"].iter().any(|role| line.contains(role));
            match (endings.filter(|_| is_field).find_map(|ending| line.strip_suffix(&ending)), line.split_once(": ")) {
                (Some(start), _) => format!("{start}: {}", crate::policy::MASK),
                (_, Some((name, value))) if is_traffic && !name.trim().contains([' ', '"']) => {
                    format!("{name}: {}", vault.redact_header(name.trim(), value))
                }
                _ if is_traffic => vault.redact_traffic(line),
                _ => line.to_owned(),
            }
        };
        vault.redact(&text.split('\n').map(line).collect::<Vec<_>>().join("\n")).into_owned()
    }
}

/// `None` for an image that is too large for a client and cannot be scaled; its file is still there.
fn image(bytes: Vec<u8>, mime_type: &str) -> Option<Image> {
    let mime_type = ["image/png", "image/jpeg", "image/webp"].into_iter().find(|known| *known == mime_type)?;
    within_limits(Image { mime_type, bytes })
}
