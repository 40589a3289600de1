//! The two classifiers that find an action's gate class: [`action`] by what the target is, [`request`] by what it sends.
//!
//! Each collects every finding and keeps the gravest, so words on a page can raise a class and never lower one.

mod action;
mod body;
mod facts;
mod graphql;
mod lexicon;
mod links;
mod lookups;
mod message;
mod paths;
mod phrases;
mod request;
mod shape;
#[cfg(test)]
mod tests;

pub use action::action;
pub(super) use body::{Body, leaf};
pub use facts::{ActionFacts, ActionKind, FieldFacts, FormFacts, RequestFacts};
pub use links::link;
pub(super) use message::message;
pub use paths::TRACKERS;
pub(super) use request::{commands_of, request, secret_in};
pub use shape::{Shape, commands};

use crate::config::GateClass;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub class: GateClass,
    /// For the prompt, in the server's own words.
    pub reason: &'static str,
}

/// What a write is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nature {
    Change(Finding),
    /// A heartbeat or analytics, which has no need of what was entered.
    Upkeep,
    Lookup,
}

#[derive(Default)]
struct Gravest(Option<Finding>);

impl Gravest {
    fn raise(&mut self, class: impl Into<Option<GateClass>>, reason: &'static str) {
        if let Some(class) = class.into().filter(|class| self.0.is_none_or(|found| *class > found.class)) {
            self.0 = Some(Finding { class, reason });
        }
    }
}
