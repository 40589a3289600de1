//! Takes a picture of a part of the page.

use crate::browser::{Rect, Scroll};
use crate::tools::media::images::{MAX_SIDE, cover_and_crop, masked};
use crate::tools::prelude::*;

/// Below half its size, a page's text cannot be read.
pub const MAX_LEGIBLE: f64 = 2.0 * MAX_SIDE as f64;

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Viewport,
    Full,
    Element,
    Region,
}

pub struct Picture {
    pub png: Vec<u8>,
    /// What was captured, from the viewport's top left.
    pub part: Rect,
    /// What was asked for, if that was larger.
    pub cut_from: Option<Rect>,
    pub masked: usize,
}

/// Captures at most `limit` CSS pixels each way.
pub async fn take(
    call: &PageCall,
    subject: Option<Subject>,
    location: Option<&Location>,
    rect: Option<Rect>,
    pad_px: Option<u16>,
    limit: f64,
) -> Result<Picture> {
    let tab = call.tab();
    let refusal = call.begin_steering(&call.session(), &tab).await.err();
    let element = match (subject, location, rect) {
        (None | Some(Subject::Element | Subject::Region), Some(location), None) => {
            let id = call.locate(location, Purpose::Read).await?.node().id;
            if refusal.is_none() {
                tab.unless_dialog(tab.page.scroll(Scroll::Reveal, Some(id), None)).await?;
            }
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
    let pad = f64::from(pad_px.unwrap_or(0));
    let padded = |Rect { x, y, width, height }| Rect {
        x: x - pad,
        y: y - pad,
        width: width + 2.0 * pad,
        height: height + 2.0 * pad,
    };
    let wanted = match areas.element.or(region).map(padded) {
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
    let (png, masked) = match refusal {
        Some(refusal) => as_it_stands(call, part, screen, refusal).await?,
        None => {
            let page = masked(call).await?;
            let taken = (tab.unless_dialog(page.screenshot(part, screen)).await?, page.covered);
            page.unmask().await;
            taken
        }
    };
    let from_viewport = |rect: Rect| Rect { x: rect.x - screen.x, y: rect.y - screen.y, ..rect };
    Ok(Picture { png, part: from_viewport(part), cut_from: (part != wanted).then(|| from_viewport(wanted)), masked })
}

/// Of a tab that may not be changed, only what is on screen can be had. Its secrets are covered in the picture itself.
async fn as_it_stands(call: &PageCall, part: Rect, screen: Rect, refusal: Error) -> Result<(Vec<u8>, usize)> {
    let refused = |why: &str| Error { message: format!("{} {why}", refusal.message), ..refusal.clone() };
    if part.within(screen).is_none_or(|seen| part.width - seen.width >= 1.0 || part.height - seen.height >= 1.0) {
        return Err(refused("Only what is on screen can be pictured."));
    }
    call.read().await?;
    call.session().gather_secrets().await;
    let tab = call.tab();
    let taken = tab.unless_dialog(tab.page.picture_as_it_stands(call.vault())).await?;
    let (png, places) = taken.ok_or_else(|| refused("It can be pictured only while it is showing."))?;
    let (part, covered) = (Rect { x: part.x - screen.x, y: part.y - screen.y, ..part }, places.boxes.len());
    let painted = tokio::task::spawn_blocking(move || cover_and_crop(&png, &places, part)).await;
    let png = painted.ok().and_then(Result::ok);
    Ok((png.ok_or_else(|| Error::new(Code::UnsupportedContent, "The picture could not be encoded."))?, covered))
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
