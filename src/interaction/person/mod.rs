//! A person's own input, passed on from the control page. No gate judges it, and none of it is logged.

mod deeds;
mod input;
mod pointing;
mod takeover;
mod turn;
mod typing;

pub(crate) use deeds::{Act, Deed, Spot};
pub(crate) use input::Input;
pub(crate) use turn::Takeover;
