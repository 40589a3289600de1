//! The `viewport` argument.

use serde_json::Value;

use crate::browser::Viewport;
use crate::error::{Error, Result};

/// "1280x720", [1280, 720] or {width, height}.
pub fn parse_viewport(value: &Value) -> Result<Viewport> {
    let text = value
        .get("width")
        .zip(value.get("height"))
        .map_or_else(|| value.to_string(), |(width, height)| format!("{width} {height}"));
    let mut numbers: Vec<u32> =
        text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect();
    if text.find("height").zip(text.find("width")).is_some_and(|(height, width)| height < width) {
        numbers.reverse();
    }
    match numbers[..] {
        [width @ 100..=8192, height @ 100..=8192] if !text.contains('-') => Ok(Viewport { width, height }),
        _ => Err(Error::bad_params("`viewport` is WIDTHxHEIGHT, each from 100 to 8192, such as \"1280x720\".")),
    }
}
