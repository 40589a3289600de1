//! What every tool stands on: its declaration, its arguments, the pipeline, gates, targets and results.

mod action;
mod aftermath;
mod arguments;
mod asking;
mod audit;
mod call;
mod caller;
mod catalogue;
mod clock;
mod gate;
mod hangs;
mod net;
mod ownership;
mod pipeline;
mod reference;
mod reply;
mod schema;
mod target;
mod tool;
mod walls;

pub use action::Action;
pub use asking::quote;
pub use call::Call;
pub use caller::{Answer, Caller, Progress, Question};
pub use catalogue::{Catalogue, Listing};
pub use gate::Intent;
pub use pipeline::Toolbox;
pub use reference::reference;
pub use reply::{Image, Outcome, Reply, foreign_error};
pub use target::{Target, ambiguous};
pub use tool::{Dialogs, Effect, Gate, Needs, Spec, Tool};

/// What nearly every file of tools needs.
pub mod prelude {
    pub use std::time::Duration;

    pub use schemars::JsonSchema;
    pub use serde::Deserialize;

    pub use super::{Action, Call, Dialogs, Effect, Gate, Intent, Needs, Reply, Spec, Target, Tool};
    pub use crate::config::Pack;
    pub(crate) use crate::error::{Code, Error, Reason, Result};
    pub use crate::model::Location;
    pub use crate::refs::Purpose;
}
