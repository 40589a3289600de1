//! What a person can do in a tab that they have taken over.

use serde::Deserialize;

use crate::browser::{Button, Point};

/// Not `Debug`, so that it cannot be logged.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Input {
    Move {
        at: Point,
    },
    Down(Press),
    Up(Press),
    Wheel {
        at: Point,
        by: Point,
    },
    /// Key by key.
    Text {
        text: String,
    },
    Paste {
        text: String,
    },
    /// One that types nothing, such as `Enter` or `ControlOrMeta+a`.
    Key {
        chord: String,
    },
    /// An option of the select that was last pressed.
    Choose {
        index: usize,
    },
    Dialog {
        accept: bool,
        text: Option<String>,
    },
    Open {
        address: String,
    },
    Back,
    Reload,
}

#[derive(Deserialize)]
pub(crate) struct Press {
    pub at: Point,
    pub button: Button,
    /// 2 for the second half of a double click.
    pub count: u32,
    pub modifiers: Vec<String>,
}
