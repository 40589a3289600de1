//! `take_screenshot`.

use super::labels;
use super::picture::{self, MAX_LEGIBLE, Subject};
use crate::browser::Rect;
use crate::config::Images;
use crate::policy::{Activity, Request};
use crate::tools::media::images::{Format, MAX_SIDE, encode, refuse_if_images_are_off};
use crate::tools::prelude::*;
use crate::tools::transfer::saving::{extension_of, refuse_other_extension, saved};

/// Browsers cannot draw a taller picture.
const MAX_SAVED_HEIGHT: f64 = 32_000.0;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    target: Option<Subject>,
    location: Option<Location>,
    /// From the viewport's top left
    rect: Option<Rect>,
    format: Option<Format>,
    quality: Option<u8>,
    /// Save at full size instead
    path: Option<String>,
    /// Draw the refs
    labels: Option<bool>,
    #[schemars(extend("unlisted" = true))]
    pad_px: Option<u16>,
    #[schemars(extend("unlisted" = true))]
    max_bytes: Option<usize>,
    #[schemars(extend("unlisted" = true))]
    max_pixels: Option<u32>,
}

pub fn take_screenshot() -> Tool {
    let spec = Spec {
        name: "take_screenshot".into(),
        pack: Pack::Capture,
        effect: Effect::Reads,
        gate: Gate::ByTarget,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(55),
        description: "A picture of the page with secrets masked. For looks only: get_page_view costs less.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    let images = call.settings().images;
    refuse_if_images_are_off(&call)?;
    let (path, quality) = (arguments.path.as_deref(), arguments.quality);
    if quality.is_some_and(|quality| !(1..=100).contains(&quality) || arguments.format == Some(Format::Png)) {
        return Err(Error::bad_params("`quality` is from 1 to 100, and only for format=jpeg."));
    }
    let implies_jpeg = quality.is_some() || ["jpg", "jpeg"].contains(&extension_of(path).as_str());
    let format = arguments.format.unwrap_or(if implies_jpeg { Format::Jpeg } else { Format::Png });
    refuse_other_extension(path, if format == Format::Png { &["png"] } else { &["jpg", "jpeg"] })?;
    call.authorise(call.intent(Request::new(Activity::Screenshot, &call.tab().url()))).await?;

    // A file that nobody named is one that the agent will open, so it keeps to the limits too.
    let bounded = path.is_none();
    let limit = if bounded { MAX_LEGIBLE } else { MAX_SAVED_HEIGHT };
    let mut picture =
        picture::take(&call, arguments.target, arguments.location.as_ref(), arguments.rect, arguments.pad_px, limit)
            .await?;
    let png = std::mem::take(&mut picture.png);
    let (labels, legend) =
        if arguments.labels == Some(true) { labels::within(&call, picture.part).await? } else { Default::default() };
    let labelled = arguments.labels.filter(|wanted| *wanted).map(|_| labels.len());
    let encoded = tokio::task::spawn_blocking(move || {
        encode(if labels.is_empty() { png } else { labels::draw(&png, &labels)? }, format, quality, bounded)
    })
    .await;
    let (image, width, height) = encoded
        .ok()
        .and_then(Result::ok)
        .ok_or_else(|| Error::new(Code::UnsupportedContent, "The picture could not be encoded."))?;
    let extension = image.mime_type.trim_start_matches("image/");
    let mut reply = Reply::new();
    let is_over_a_cap = arguments.max_bytes.is_some_and(|most| image.bytes.len() > most)
        || arguments.max_pixels.is_some_and(|most| width.max(height) > most);
    if path.is_some() || images == Images::File || is_over_a_cap {
        reply = saved(&call.new_file(path, &call.file_name(extension))?.fill(&image.bytes[..])?);
    } else {
        reply.images.push(image);
    }
    let scale = f64::from(width.max(height)) / picture.part.width.max(picture.part.height);
    let scaled = (scale < 0.98)
        .then(|| format!("scaled to {:.0}% to stay within the image limits ({MAX_SIDE} px, 700 KB)", scale * 100.0));
    let notes: Vec<String> = picture.cut_note().into_iter().chain(scaled).collect();
    let reply = reply.with("format", extension).with("width", width).with("height", height);
    let reply = reply.with("labels", labelled).line(legend);
    Ok(reply.with("masked", Some(picture.masked).filter(|count| *count > 0)).footer(notes.join("; ")))
}
