//! Tells a person's input from our own.

use std::time::{Duration, Instant};

/// The page may report our input a little after the browser has confirmed it.
pub const ECHO: Duration = Duration::from_millis(500);
const INPUT_METHODS: [&str; 11] =
    ["mouse", "keyboard", "touchscreen", "click", "dblclick", "fill", "type", "press", "check", "tap", "dragAndDrop"];

#[derive(Debug, Default)]
pub(in crate::browser) struct InputLog {
    pub own_under_way: usize,
    pub own_ended: Option<Instant>,
    pub persons_last: Option<Instant>,
}

impl InputLog {
    pub fn note(&mut self) {
        if self.own_under_way == 0 && self.own_ended.is_none_or(|ended| ended.elapsed() > ECHO) {
            self.persons_last = Some(Instant::now());
        }
    }
}

pub(in crate::browser) fn sends_input(method: &str) -> bool {
    INPUT_METHODS.iter().any(|name| method.starts_with(name))
}
