//! The capture pack: screenshots, text in pictures, saved pages and emulation.

mod documents;
mod emulation;
mod labels;
mod mhtml;
mod ocr;
mod picture;
mod screenshots;

use crate::pipeline::Tool;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        screenshots::take_screenshot(),
        documents::save_page(),
        documents::export_pdf(),
        emulation::emulate(),
        ocr::read_image_text(),
    ]
}
