//! The `submit` argument: true, or a button's name.

use serde_json::Value;

use crate::interaction::Submit;

/// "Yes" and "No" may be buttons; "yes" and "no" are answers.
pub fn requested(argument: Option<Value>) -> Option<Submit> {
    let text = argument.map(|value| value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned()))?;
    match (text.as_str(), text.to_lowercase().as_str()) {
        ("1" | "yes" | "on", _) | (_, "true") => Some(Submit::Default),
        ("0" | "no" | "off" | "", _) | (_, "false") => None,
        _ => Some(Submit::Button(text)),
    }
}
