//! Draws the controls' refs on a picture. The page itself is not touched.

use font8x8::{BASIC_FONTS, UnicodeFonts};
use image::{Rgb, RgbImage};

use crate::browser::Rect;
use crate::model::Kind;
use crate::tools::prelude::*;

const MAX_MEASURED: usize = 5000;
const MAX_LABELS: usize = 300;
/// Neighbours get different ones, so that a tag is matched to its box. White is legible on each.
const COLOURS: [Rgb<u8>; 4] = [Rgb([200, 0, 60]), Rgb([0, 80, 200]), Rgb([0, 115, 50]), Rgb([130, 30, 170])];
const INK: Rgb<u8> = Rgb([255; 3]);
/// A letter's dots are this many pixels wide and high.
const DOT: (u32, u32) = (1, 2);
const PADDING: u32 = 1;

pub struct Label {
    text: String,
    /// From the picture's top left.
    rect: Rect,
}

/// The controls that show in a part of the page, and a line for each.
pub async fn within(call: &PageCall, part: Rect) -> Result<(Vec<Label>, String)> {
    let (reading, tab) = (call.read().await?, call.tab());
    let snapshot = &reading.snapshot;
    let controls: Vec<_> = snapshot.all().filter(|&ix| snapshot[ix].kind == Kind::Control).take(MAX_MEASURED).collect();
    let ids: Vec<u32> = controls.iter().map(|&ix| snapshot[ix].id).collect();
    let boxes = tab.unless_dialog(tab.page.uncovered_boxes(&ids)).await?;
    let shown = controls.into_iter().zip(boxes).filter_map(|(ix, rect)| Some((ix, rect?.within(part)?)));
    let (mut labels, mut lines) = (Vec::new(), Vec::new());
    for (ix, rect) in shown {
        if labels.len() == MAX_LABELS {
            lines.push(format!("only the first {MAX_LABELS} controls are labelled"));
            break;
        }
        let rect = Rect { x: rect.x - part.x, y: rect.y - part.y, ..rect };
        labels.push(Label { text: reading.name(ix).to_string(), rect });
        lines.push(reading.line(ix));
    }
    reading.refs.note_shown();
    Ok((labels, lines.join("\n")))
}

pub fn draw(png: &[u8], labels: &[Label]) -> image::ImageResult<Vec<u8>> {
    let mut picture = image::load_from_memory(png)?.into_rgb8();
    let coloured = || labels.iter().zip(COLOURS.into_iter().cycle());
    for (Label { rect, .. }, colour) in coloured() {
        let [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map(|it| it as u32);
        for edge in [[x, y, width, 1], [x, y + height - 1, width, 1], [x, y, 1, height], [x + width - 1, y, 1, height]]
        {
            fill(&mut picture, edge, colour);
        }
    }
    // After all the boxes, so that no line crosses a tag.
    let mut taken: Vec<Rect> = Vec::new();
    for (label, colour) in coloured() {
        let tag = place(label, &picture, labels, &taken);
        let [x, y, width, height] = [tag.x, tag.y, tag.width, tag.height].map(|it| it as u32);
        fill(&mut picture, [x, y, width, height], colour);
        for (letter, rows) in (0..).zip(label.text.chars().filter_map(|c| BASIC_FONTS.get(c))) {
            let dots =
                (0..).zip(rows).flat_map(|(row, bits)| (0..8).map(move |column| (row, column, bits >> column & 1)));
            for (row, column, _) in dots.filter(|(.., bit)| *bit == 1) {
                let (left, top) = (x + PADDING + (8 * letter + column) * DOT.0, y + PADDING + row * DOT.1);
                fill(&mut picture, [left, top, DOT.0, DOT.1], INK);
            }
        }
        taken.push(tag);
    }
    let mut bytes = Vec::new();
    picture.write_to(&mut std::io::Cursor::new(&mut bytes), image::ImageFormat::Png).map(|()| bytes)
}

/// Beside its control, where it covers no other control or tag; else on its own corner.
fn place(Label { text, rect }: &Label, picture: &RgbImage, all: &[Label], taken: &[Rect]) -> Rect {
    let width = text.len() as f64 * f64::from(8 * DOT.0) + f64::from(2 * PADDING);
    let height = f64::from(7 * DOT.1 + 2 * PADDING);
    let (right, bottom) = (rect.x + rect.width, rect.y + rect.height);
    let corners = [(rect.x - width, rect.y), (rect.x, rect.y - height), (right, rect.y), (rect.x, bottom)];
    let inside = |(x, y): (f64, f64)| Rect {
        x: x.min(f64::from(picture.width()) - width).max(0.0),
        y: y.min(f64::from(picture.height()) - height).max(0.0),
        width,
        height,
    };
    let is_free =
        |tag: &Rect| all.iter().map(|other| &other.rect).chain(taken).all(|other| tag.within(*other).is_none());
    corners.into_iter().map(inside).find(is_free).unwrap_or(inside((rect.x, rect.y)))
}

fn fill(picture: &mut RgbImage, [x, y, width, height]: [u32; 4], colour: Rgb<u8>) {
    for row in y..(y + height).min(picture.height()) {
        (x..(x + width).min(picture.width())).for_each(|column| picture.put_pixel(column, row, colour));
    }
}
