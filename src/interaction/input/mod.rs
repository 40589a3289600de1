//! The mouse and the keyboard.

pub mod dragging;
pub mod entry;
mod keyboard;
pub mod keys;
pub mod pointer;
pub mod submitting;
