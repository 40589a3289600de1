//! Takes a picture of a part of the page.

use crate::browser::{Rect, Scroll};
use crate::tools::common::images::{MAX_SIDE, masked};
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
    let page = masked(call).await?;
    let (png, masked) = (tab.unless_dialog(page.screenshot(part, screen)).await?, page.covered);
    page.unmask().await;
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
