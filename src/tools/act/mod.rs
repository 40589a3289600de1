//! Clicking, typing and filling in forms.

mod batch;
mod find_and_act;
mod form;
mod goal;
mod keyboard;
mod pointer;
mod script;
mod submit;

pub(super) use goal::by_goal;

use crate::pipeline::Tool;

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
        script::run_script(),
    ]
}
