//! What is about to be done to a target.

use crate::browser::{InputKind, Point};
use crate::config::GateClass;
use crate::policy::classify::ActionKind;
use crate::policy::{Activity, PageText};

pub struct Gesture {
    pub input: InputKind,
    /// The very point for the pointer, if the caller chose one.
    pub point: Option<Point>,
    pub activity: Activity,
    /// `None` for input that activates nothing by itself, such as typing or hovering.
    pub activates: Option<ActionKind>,
    pub key: String,
    /// For the prompt: "click".
    pub verb: &'static str,
    pub classes: Vec<GateClass>,
    pub values: PageText,
    /// What it gives the page in the agent's own words.
    pub text: Option<String>,
}

impl Gesture {
    pub fn new(input: InputKind, activity: Activity, activates: Option<ActionKind>, verb: &'static str) -> Self {
        Self {
            input,
            point: None,
            activity,
            activates,
            key: String::new(),
            verb,
            classes: Vec::new(),
            values: PageText::default(),
            text: None,
        }
    }
}
