//! The two classifiers that find an action's gate class: [`action`] by what the target is, [`request`] by what it sends.
//!
//! Each collects every finding and keeps the gravest, so words on a page can raise a class and never lower one.

mod action;
mod body;
mod facts;
mod graphql;
mod lexicon;
mod message;
mod paths;
mod phrases;
mod request;
mod summary;
#[cfg(test)]
mod tests;

pub use action::action;
pub use facts::{ActionFacts, ActionKind, FieldFacts, FormFacts, RequestFacts};
pub(crate) use message::message;
pub(crate) use paths::is_live_search;
pub use request::{request, unseen_request};
pub(crate) use summary::{carries, changes, is_weighty};

use crate::config::GateClass;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Finding {
    pub class: GateClass,
    /// For the prompt, in the server's own words.
    pub reason: &'static str,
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
