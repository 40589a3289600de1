//! The person at the control page: the tabs that they can watch, and those that they have taken over.

mod takeover;
mod watching;
