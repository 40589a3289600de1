//! The acting tools of the lite pack. [`Hands`] does the work, and other packs use it too.

mod approach;
mod batch;
mod choosing;
mod drawn_select;
mod find_and_act;
mod form;
mod hands;
mod keyboard;
mod keys;
mod pointer;
mod typing;

pub use approach::Gesture;
pub use form::spelled_out;
pub use hands::{Click, Hands};
pub use keys::types_character;
pub use typing::literal_password;

use super::frame::prelude::*;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        pointer::click(),
        keyboard::type_text(),
        form::fill_form(),
        keyboard::press_keys(),
        find_and_act::find_and_act(),
        pointer::hover(),
        pointer::drag(),
        batch::batch(),
    ]
}

/// An acting tool on one page, whose gate class follows from its target.
fn acts(name: &'static str, description: &'static str) -> Spec {
    Spec {
        name: name.into(),
        pack: Pack::Lite,
        effect: Effect::Acts,
        gate: Gate::ByTarget,
        needs: Needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(58),
        description: description.into(),
    }
}
