//! The keys that may be pressed under the strict scope.

use crate::error::{Error, Result};

const STRICT_KEYS: &str =
    "Enter Tab Escape Space Backspace Delete ArrowUp ArrowDown ArrowLeft ArrowRight Home End PageUp PageDown";

pub(super) fn check_strict(keys: &str) -> Result<()> {
    if STRICT_KEYS.split(' ').any(|key| key.eq_ignore_ascii_case(keys.trim())) {
        return Ok(());
    }
    let message =
        format!("Under the strict scope a call presses one of these keys: {}.", STRICT_KEYS.replace(' ', ", "));
    Err(Error::bad_params(message).hint(r#"press_keys(keys="Tab")"#))
}
