//! Takes a picture of a part of the page, and fits it to what clients accept.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageFormat};

use crate::browser::{Rect, Scroll, Veil};
use crate::tools::frame::Image;
use crate::tools::frame::prelude::*;

/// A larger image can break every later request of a conversation.
pub const MAX_SIDE: u32 = 1568;
/// 700 KB once it is base64.
const MAX_BYTES: usize = 512 * 1024;
/// Below half its size, a page's text cannot be read.
pub const MAX_LEGIBLE: f64 = 2.0 * MAX_SIDE as f64;
const DEFAULT_QUALITY: u8 = 80;

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Viewport,
    Full,
    Element,
    Region,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Png,
    #[serde(alias = "jpg")]
    Jpeg,
}

pub struct Picture {
    pub png: Vec<u8>,
    /// What was captured, from the viewport's top left.
    pub part: Rect,
    /// What was asked for, if that was larger.
    pub cut_from: Option<Rect>,
    pub masked: usize,
}

/// Covers the page's secrets, the ones that it received a moment ago included.
pub async fn veil(call: &Call) -> Result<Veil> {
    call.read().await?;
    call.session().gather_secrets().await;
    let tab = call.tab();
    tab.unless_dialog(tab.page.veil(call.vault())).await
}

/// Captures at most `limit` CSS pixels each way.
pub async fn take(
    call: &Call,
    subject: Option<Subject>,
    location: Option<&Location>,
    rect: Option<Rect>,
    limit: f64,
) -> Result<Picture> {
    let tab = call.tab();
    let element = match (subject, location, rect) {
        (None | Some(Subject::Element | Subject::Region), Some(location), None) => {
            let id = call.locate(location, Purpose::Read).await?.node().id;
            tab.unless_dialog(tab.page.scroll(Scroll::Reveal, Some(id), None)).await?;
            Some(id)
        }
        (None | Some(Subject::Region), None, Some(_))
        | (None | Some(Subject::Viewport | Subject::Full), None, None) => None,
        _ => {
            return Err(Error::bad_params(
                "target=element needs a `location`, target=region a `rect`, and the others take neither.",
            ));
        }
    };
    let areas = tab.unless_dialog(tab.page.areas(element)).await?;
    let screen = areas.screen;
    let region = rect.map(|rect| Rect { x: rect.x + screen.x, y: rect.y + screen.y, ..rect });
    let wanted = match areas.element.or(region) {
        Some(part) => {
            part.within(screen).filter(|seen| *seen == part).or(part.within(areas.page)).ok_or_else(|| {
                let Rect { width, height, .. } = areas.page;
                Error::new(
                    Code::RangeOutOfBounds,
                    format!("That area is empty or outside the page, which is {width} by {height} pixels."),
                )
                .hint("take_screenshot()")
            })?
        }
        None if subject == Some(Subject::Full) => areas.page,
        None => screen,
    };
    let part = Rect { width: wanted.width.min(limit.min(8192.0)), height: wanted.height.min(limit), ..wanted };
    let veil = veil(call).await?;
    let (png, masked) = (tab.unless_dialog(veil.screenshot(part, screen)).await?, veil.covered);
    veil.lift().await;
    let from_viewport = |rect: Rect| Rect { x: rect.x - screen.x, y: rect.y - screen.y, ..rect };
    Ok(Picture { png, part: from_viewport(part), cut_from: (part != wanted).then(|| from_viewport(wanted)), masked })
}

impl Picture {
    /// Says what was left out, and how to get it.
    pub fn cut_note(&self) -> Option<String> {
        let (whole, part) = (self.cut_from?, self.part);
        let rest = if part.height < whole.height {
            Rect { y: part.y + part.height, height: whole.height - part.height, ..whole }
        } else {
            Rect { x: part.x + part.width, width: whole.width - part.width, ..whole }
        };
        Some(format!(
            "cut to the first {:.0}x{:.0} px of {:.0}x{:.0}; the rest is rect={{\"x\":{:.0},\"y\":{:.0},\"width\":{:.0},\"height\":{:.0}}}",
            part.width, part.height, whole.width, whole.height, rest.x, rest.y, rest.width, rest.height
        ))
    }
}

/// The image in a format and its size in pixels. With `bounded`, it is scaled and compressed until it is within limits.
pub fn encode(
    png: Vec<u8>,
    format: Format,
    quality: Option<u8>,
    bounded: bool,
) -> image::ImageResult<(Image, u32, u32)> {
    let reader = || image::ImageReader::with_format(Cursor::new(&png), ImageFormat::Png);
    let (width, height) = reader().into_dimensions()?;
    let fits = |bytes: &[u8]| !bounded || bytes.len() <= MAX_BYTES;
    let mut side = if bounded { width.max(height).min(MAX_SIDE) } else { width.max(height) };
    if format == Format::Png && fits(&png) && side == width.max(height) {
        return Ok((Image { mime_type: "image/png", bytes: png }, width, height));
    }
    let mut picture = DynamicImage::from(reader().decode()?.into_rgb8());
    let mut format = format;
    loop {
        if picture.width().max(picture.height()) > side {
            picture = picture.thumbnail(side, side);
        }
        let mut bytes = Vec::new();
        match format {
            Format::Png => picture.write_to(Cursor::new(&mut bytes), ImageFormat::Png)?,
            Format::Jpeg => picture
                .write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, quality.unwrap_or(DEFAULT_QUALITY)))?,
        }
        if fits(&bytes) {
            let mime_type = if format == Format::Png { "image/png" } else { "image/jpeg" };
            return Ok((Image { mime_type, bytes }, picture.width(), picture.height()));
        }
        if std::mem::replace(&mut format, Format::Jpeg) == Format::Jpeg {
            side = side * 3 / 4;
        }
    }
}

/// An image that another tool made, scaled if need be. `None` for one that is over the limits and cannot be decoded.
pub fn within_limits(image: Image) -> Option<Image> {
    let reader = || image::ImageReader::new(Cursor::new(&image.bytes)).with_guessed_format().ok();
    let side = reader()?.into_dimensions().map_or(0, |(width, height)| width.max(height));
    if side <= MAX_SIDE && image.bytes.len() <= MAX_BYTES {
        return Some(image);
    }
    let mut png = Vec::new();
    reader()?.decode().ok()?.thumbnail(MAX_SIDE, MAX_SIDE).write_to(Cursor::new(&mut png), ImageFormat::Png).ok()?;
    let format = if image.mime_type == "image/png" { Format::Png } else { Format::Jpeg };
    encode(png, format, None, true).ok().map(|(image, ..)| image)
}
