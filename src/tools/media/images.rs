//! Pictures of a page: its secrets covered, and their size fitted to what clients accept.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageFormat};

use crate::browser::{MaskedPage, Rect, SecretPlaces};
use crate::config::Images;
use crate::pipeline::Image;
use crate::tools::prelude::*;

/// A larger image can break every later request of a conversation.
pub const MAX_SIDE: u32 = 1568;
/// 700 KB once it is base64.
const MAX_BYTES: usize = 512 * 1024;
const DEFAULT_QUALITY: u8 = 80;
const COVER: image::Rgb<u8> = image::Rgb([0x44; 3]);
/// Letters reach a little outside their boxes.
const COVER_MARGIN: f64 = 2.0;

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Png,
    #[serde(alias = "jpg")]
    Jpeg,
}

pub fn refuse_if_images_are_off(call: &Call) -> Result<()> {
    if call.settings().images == Images::Off {
        let message = "Screenshots are off. A person can relaunch with --images inline or --images file.";
        return Err(Error::new(Code::UnsupportedContent, message).because(Reason::ImagesOff));
    }
    Ok(())
}

/// Covers the page's secrets, the ones that it received a moment ago included.
pub async fn masked(call: &PageCall) -> Result<MaskedPage> {
    call.read().await?;
    call.session().gather_secrets().await;
    let tab = call.tab();
    tab.unless_dialog(tab.page.mask(call.vault())).await
}

/// In CSS pixels, as every other picture is.
pub fn cover_and_crop(
    png: &[u8],
    SecretPlaces { screen, boxes }: &SecretPlaces,
    part: Rect,
) -> image::ImageResult<Vec<u8>> {
    let mut picture = image::load_from_memory(png)?.into_rgb8();
    let scale = f64::from(picture.width()) / screen.width;
    let pixels = |start: f64, length: f64, most: u32| {
        ((start - COVER_MARGIN) * scale) as u32..(((start + length + COVER_MARGIN) * scale).ceil() as u32).min(most)
    };
    for secret in boxes {
        for y in pixels(secret.y, secret.height, picture.height()) {
            pixels(secret.x, secret.width, picture.width()).for_each(|x| picture.put_pixel(x, y, COVER));
        }
    }
    let [x, y, width, height] = [part.x, part.y, part.width, part.height].map(|it| (it * scale).round() as u32);
    let cropped = image::DynamicImage::from(picture).crop_imm(x, y, width, height);
    let mut bytes = Vec::new();
    let sized = cropped.thumbnail_exact(part.width.round() as u32, part.height.round() as u32);
    sized.write_to(std::io::Cursor::new(&mut bytes), image::ImageFormat::Png).map(|()| bytes)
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
